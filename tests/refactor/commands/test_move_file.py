import pytest
from inline_snapshot import snapshot

from pipeline_planner._base.errors import InputError
from tests.refactor.patches import check_patch, check_refusal, plan_of
from tests.refactor.small_tree import small_tree
from tests.sample_tree import sample_project
from tests.trees import ROOT

USER = '#include "Old/Old.h"\nint n = Old::stay();'
NOTES = f"""\
See {ROOT}/Old/Old.h, or Old/Old.h for short, or [this](../{ROOT}/Old/Old.h).
Not Old/Old.hpp, nor Bold/Old.h, nor https://example.org/blob/0123abc/{ROOT}/Old/Old.h.
"""


def test_a_header_takes_its_guard_its_users_and_the_paths_in_docs():
    tree = small_tree({"docs/notes.md": NOTES}, user_cpp=USER, old_Rest_h="int rest();")
    check_patch(
        tree,
        "move-file Old/Old.h --to New/Stay.h",
        snapshot("""\
=== New/BUILD.bazel
 iree_compiler_cc_library(
     name = "New",
     srcs = [],
-    hdrs = ["New.h"],
+    hdrs = [
+        "New.h",
+        "Stay.h",
+    ],
     deps = [],
 )
=== Old/Old.h -> New/Stay.h
-#ifndef IREE_COMPILER_OLD_OLD_H_
-#define IREE_COMPILER_OLD_OLD_H_
+#ifndef IREE_COMPILER_NEW_STAY_H_
+#define IREE_COMPILER_NEW_STAY_H_

 namespace mlir::iree_compiler::Old {

@@

 } // namespace mlir::iree_compiler::Old

-#endif // IREE_COMPILER_OLD_OLD_H_
+#endif // IREE_COMPILER_NEW_STAY_H_
=== Old/BUILD.bazel
 iree_compiler_cc_library(
     name = "Old",
     srcs = [],
-    hdrs = ["Old.h", "Rest.h"],
+    hdrs = ["Rest.h"],
     deps = [],
 )
=== User/BUILD.bazel
     name = "User",
     srcs = ["User.cpp"],
     hdrs = [],
-    deps = ["//compiler/src/iree/compiler/Old"],
+    deps = [
+        "//compiler/src/iree/compiler/New",
+    ],
 )
=== User/User.cpp
-#include "iree/compiler/Old/Old.h"
+#include "iree/compiler/New/Stay.h"

 namespace mlir::iree_compiler::User {

=== docs/notes.md
-See compiler/src/iree/compiler/Old/Old.h, or Old/Old.h for short, or [this](../compiler/src/iree/compiler/Old/Old.h).
+See compiler/src/iree/compiler/New/Stay.h, or New/Stay.h for short, or [this](../compiler/src/iree/compiler/New/Stay.h).
 Not Old/Old.hpp, nor Bold/Old.h, nor https://example.org/blob/0123abc/compiler/src/iree/compiler/Old/Old.h.
"""),
    )


def test_a_header_and_its_source_move_into_a_new_directory():
    tree = small_tree(user_cpp=USER, old_cpp="int stay() { return 0; }", old_Rest_h="int rest();")
    check_patch(
        tree,
        "move-file Old/Old.h Old/Old.cpp --to Old/Inner --create",
        snapshot("""\
=== Old/BUILD.bazel
 iree_compiler_cc_library(
     name = "Old",
-    srcs = ["Old.cpp"],
-    hdrs = ["Old.h", "Rest.h"],
+    hdrs = ["Rest.h"],
     deps = [],
 )
=== Old/Inner/BUILD.bazel (new)
+iree_compiler_cc_library(
+    name = "Inner",
+    srcs = ["Old.cpp"],
+    hdrs = ["Old.h"],
+)
=== Old/Old.cpp -> Old/Inner/Old.cpp
-#include "iree/compiler/Old/Old.h"
+#include "iree/compiler/Old/Inner/Old.h"

 namespace mlir::iree_compiler::Old {

=== Old/Old.h -> Old/Inner/Old.h
-#ifndef IREE_COMPILER_OLD_OLD_H_
-#define IREE_COMPILER_OLD_OLD_H_
+#ifndef IREE_COMPILER_OLD_INNER_OLD_H_
+#define IREE_COMPILER_OLD_INNER_OLD_H_

 namespace mlir::iree_compiler::Old {

@@

 } // namespace mlir::iree_compiler::Old

-#endif // IREE_COMPILER_OLD_OLD_H_
+#endif // IREE_COMPILER_OLD_INNER_OLD_H_
=== User/BUILD.bazel
     name = "User",
     srcs = ["User.cpp"],
     hdrs = [],
-    deps = ["//compiler/src/iree/compiler/Old"],
+    deps = [
+        "//compiler/src/iree/compiler/Old/Inner",
+    ],
 )
=== User/User.cpp
-#include "iree/compiler/Old/Old.h"
+#include "iree/compiler/Old/Inner/Old.h"

 namespace mlir::iree_compiler::User {

"""),
    )


def test_a_directory_takes_its_labels_and_generated_files():
    request = "move-file Dialect/LinalgExt/Transforms --to Dialect/LinalgExt/Rewrites"
    check_patch(sample_project(), request, snapshot())


def test_a_renamed_test_keeps_its_suite():
    request = "move-file GlobalOptimization/test/sink_transposes.mlir --to GlobalOptimization/test/a_sink.mlir"
    check_patch(
        sample_project(),
        request,
        snapshot("""\
=== GlobalOptimization/test/BUILD.bazel
     srcs = enforce_glob(
         # keep sorted
         [
+            "a_sink.mlir",
             "decompose_concat.mlir",
             "demote_matmul_inputs.mlir",
             "fold_transposes.mlir",
             "remove_zero_extent_tensors.mlir",
-            "sink_transposes.mlir",
             "swap_matmul_operands.mlir",
         ],
         include = ["*.mlir"],
=== GlobalOptimization/test/CMakeLists.txt
   NAME
     lit
   SRCS
+    "a_sink.mlir"
     "decompose_concat.mlir"
     "demote_matmul_inputs.mlir"
     "fold_transposes.mlir"
     "remove_zero_extent_tensors.mlir"
-    "sink_transposes.mlir"
     "swap_matmul_operands.mlir"
   TOOLS
     FileCheck
=== GlobalOptimization/test/sink_transposes.mlir -> GlobalOptimization/test/a_sink.mlir
"""),
    )


def test_the_source_of_a_pass_is_left_to_move_pass():
    check_refusal(
        sample_project(),
        "move-file GlobalOptimization/DecomposeConcat.cpp --to DispatchCreation",
        snapshot("""\
unsupported: GlobalOptimization/DecomposeConcat.cpp belongs to DecomposeConcatPass, whose record, flag and tests move too
$ planner move-pass iree-global-opt-decompose-concat --to DispatchCreation
"""),
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("Old/Old.h --to Nowhere/Old.h", "--create makes it"),
        ("Old --to Old/Inner", "lies inside it"),
        ("Old/Old.h --to New/Old.cpp", "not the same kind"),
        ("Old/Old.h New/New.h --to New/Both.h", "several paths move into a directory"),
        ("Old/Old.h --to ../Old.h", "not a path inside the tree"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        plan_of(small_tree(), f"move-file {arguments}")
