"""What whole refactorings of the sample do to build files that are more than plain lists."""

import re

from inline_snapshot import snapshot

from pipeline_planner._demo.repository import sample_files
from pipeline_planner._rules.run import check
from tests.build_files import label
from tests.refactor.patches import check_patch, check_refusal
from tests.sample_tree import sample_project
from tests.trees import path

ORIGIN, DESTINATION = "~/GlobalOptimization/BUILD.bazel", "~/DispatchCreation/BUILD.bazel"
ENTRY = '        "RemoveZeroExtentTensors.cpp",\n'
MOVE = "move-pass RemoveZeroExtentTensors --to DispatchCreation"
LIBRARIES = r"(?<!test/)(BUILD.bazel|CMakeLists.txt)"


def edited(name, *replacements):
    """A file of the sample, with the first match of each pattern replaced."""
    text = sample_files()[path(name)].decode()
    for pattern, new in replacements:
        text, count = re.subn(pattern, new, text, count=1, flags=re.DOTALL)
        assert count, pattern
    return {name: text}


def test_a_source_that_is_appended_to_a_list_is_listed():
    rule = r'(iree_compiler_cc_library\(\n    name = "GlobalOptimization",\n    srcs = )(\[.*?\])'
    appended = edited(ORIGIN, (ENTRY, ""), (rule, r'SRCS = \2\n\nSRCS.append("RemoveZeroExtentTensors.cpp")\n\n\1SRCS'))
    tree = sample_project(appended)
    assert check(tree, ["cmake-drift", "unlisted-file"]) == []
    check_patch(
        tree,
        MOVE,
        snapshot("""\
=== DispatchCreation/BUILD.bazel
         "FormDispatchRegions.cpp",
         "FusionUtils.cpp",
         "Passes.cpp",
+        "RemoveZeroExtentTensors.cpp",
     ],
     hdrs = [
         "FusionUtils.h",
=== DispatchCreation/CMakeLists.txt
     "FormDispatchRegions.cpp"
     "FusionUtils.cpp"
     "Passes.cpp"
+    "RemoveZeroExtentTensors.cpp"
   DEPS
     ::PassHeaders
     ::PassesIncGen
=== GlobalOptimization/BUILD.bazel
         "Utils.cpp",
     ]

-SRCS.append("RemoveZeroExtentTensors.cpp")
-
 iree_compiler_cc_library(
     name = "GlobalOptimization",
     srcs = SRCS,
=== GlobalOptimization/CMakeLists.txt
     "DemoteMatmulInputs.cpp"
     "FoldTransposes.cpp"
     "Passes.cpp"
-    "RemoveZeroExtentTensors.cpp"
     "SinkTransposes.cpp"
     "SwapMatmulOperands.cpp"
     "Utils.cpp"
"""),
        only=LIBRARIES,
    )


def test_cmake_lists_what_bazel_globs():
    globbed = edited(DESTINATION, (r"srcs = \[.*?\]", 'srcs = glob(["*.cpp"])'))
    by_hand = edited("~/DispatchCreation/CMakeLists.txt", ("^# Auto.*?\n\n", ""))
    check_patch(
        sample_project(globbed, by_hand),
        MOVE,
        snapshot("""\
=== DispatchCreation/CMakeLists.txt
     "FormDispatchRegions.cpp"
     "FusionUtils.cpp"
     "Passes.cpp"
+    "RemoveZeroExtentTensors.cpp"
   DEPS
     ::PassHeaders
     ::PassesIncGen
"""),
        only=f"DispatchCreation/{LIBRARIES}",
    )


def test_a_pass_keeps_its_select_and_the_macro_that_it_reads():
    branches = '":small": ["RemoveZeroExtentTensors.cpp"],\n        "//conditions:default": [],'
    optional = rf'\1 + select({{\n        {branches}\n    }}),\n    local_defines = ["EXACT=1"]'
    rules = edited(ORIGIN, (ENTRY, ""), (r'("Utils.cpp",\n    \])', optional))
    code = edited("~/GlobalOptimization/RemoveZeroExtentTensors.cpp", ("  auto type", r"#if EXACT\n#endif\n\g<0>"))
    check_patch(
        sample_project(rules, code),
        MOVE,
        snapshot("""\
=== DispatchCreation/BUILD.bazel
         "FormDispatchRegions.cpp",
         "FusionUtils.cpp",
         "Passes.cpp",
-    ],
+    ] + select({
+        "//compiler/src/iree/compiler/GlobalOptimization:small": ["RemoveZeroExtentTensors.cpp"],
+        "//conditions:default": [],
+    }),
     hdrs = [
         "FusionUtils.h",
         "Passes.h",
     ],
+    local_defines = ["EXACT=1"],
     deps = [
         ":PassHeaders",
         ":PassesIncGen",
=== DispatchCreation/CMakeLists.txt
     "FormDispatchRegions.cpp"
     "FusionUtils.cpp"
     "Passes.cpp"
+    "RemoveZeroExtentTensors.cpp"
   DEPS
     ::PassHeaders
     ::PassesIncGen
=== GlobalOptimization/BUILD.bazel
         "SwapMatmulOperands.cpp",
         "Utils.cpp",
     ] + select({
-        ":small": ["RemoveZeroExtentTensors.cpp"],
+        ":small": [],
         "//conditions:default": [],
     }),
     local_defines = ["EXACT=1"],
=== GlobalOptimization/CMakeLists.txt
     "DemoteMatmulInputs.cpp"
     "FoldTransposes.cpp"
     "Passes.cpp"
-    "RemoveZeroExtentTensors.cpp"
     "SinkTransposes.cpp"
     "SwapMatmulOperands.cpp"
     "Utils.cpp"
"""),
        only=LIBRARIES,
    )


def test_the_comment_above_an_entry_goes_with_it():
    commented = edited(ORIGIN, (ENTRY, f"        # For empty matrices.\n{ENTRY}"))
    check_patch(
        sample_project(commented),
        MOVE,
        snapshot("""\
=== DispatchCreation/BUILD.bazel
         "FormDispatchRegions.cpp",
         "FusionUtils.cpp",
         "Passes.cpp",
+        # For empty matrices.
+        "RemoveZeroExtentTensors.cpp",
     ],
     hdrs = [
         "FusionUtils.h",
=== GlobalOptimization/BUILD.bazel
         "DemoteMatmulInputs.cpp",
         "FoldTransposes.cpp",
         "Passes.cpp",
-        # For empty matrices.
-        "RemoveZeroExtentTensors.cpp",
         "SinkTransposes.cpp",
         "SwapMatmulOperands.cpp",
         "Utils.cpp",
"""),
        only="(?<!test/)BUILD",
    )


def test_a_hidden_target_is_opened_to_its_new_user_alone():
    users = ", ".join(f'"~/{user}:__subpackages__"' for user in ("Dialect/LinalgExt", "GlobalOptimization"))
    hidden = edited("~/Dialect/LinalgExt/Utils/BUILD.bazel", ('"//visibility:public"', label(users)))
    check_patch(
        sample_project(hidden),
        "move-pass DecomposeConcat --to Flow",
        snapshot("""\
=== Dialect/LinalgExt/Utils/BUILD.bazel
     hdrs = [
         "Utils.h",
     ],
+    visibility = [
+        "//compiler/src/iree/compiler/Dialect/Flow/Transforms:__pkg__",
+        "//compiler/src/iree/compiler/Dialect/LinalgExt:__subpackages__",
+        "//compiler/src/iree/compiler/GlobalOptimization:__subpackages__",
+    ],
     deps = [
         "//compiler/src/iree/compiler/Dialect/Flow/IR",
         "@llvm-project//mlir:IR",
warning: The visibility of Dialect/LinalgExt/Utils kept Dialect/Flow/Transforms out, and is widened; ask its owners.
warning: New note: Dialect/Flow/Transforms/Passes.td: iree-flow-decompose-concat is in Dialect/Flow/Transforms, but names no op, type or attribute of Flow, even by a helper. A better home is GlobalOptimization, which alone schedules it. [placement]
"""),
        only="Utils/BUILD",
    )


def test_a_waived_dep_outlives_its_last_include():
    waived = edited(ORIGIN, ('LinalgExt/Utils",', r"\g<0>  # planner: allow(unused-dep) It registers hooks."))
    request = "move-symbol getRowCount --to Utils/Shape.h --create"
    check_patch(
        sample_project(waived),
        request,
        snapshot("""\
=== Dialect/LinalgExt/IR/BUILD.bazel
     deps = [
         ":LinalgExtOpsGen",
         "//compiler/src/iree/compiler/Dialect/LinalgExt/Utils",
+        "//compiler/src/iree/compiler/Utils",
         "@llvm-project//mlir:IR",
         "@llvm-project//mlir:SideEffectInterfaces",
     ],
=== Utils/BUILD.bazel

 iree_compiler_cc_library(
     name = "Utils",
+    srcs = ["Shape.cpp"],
     hdrs = [
         "PassUtils.h",
+        "Shape.h",
     ],
     deps = [
+        "@llvm-project//mlir:IR",
         "@llvm-project//mlir:Pass",
     ],
 )
"""),
        only="BUILD",
    )


def test_a_dep_that_is_marked_keep_is_neither_reported_nor_dropped():
    marked = edited(
        ORIGIN, ('    deps = \\[\n        ":PassHeaders",\n', label(r'\g<0>        "~/Dialect/Util/IR",  # keep\n'))
    )
    tree = sample_project(marked)
    assert check(tree, ["unused-dep"]) == []
    check_refusal(
        tree,
        "drop-dep Dialect/Util/IR --from GlobalOptimization",
        snapshot("""\
binding: GlobalOptimization keeps Dialect/Util/IR: it is marked `# keep`
GlobalOptimization/BUILD.bazel:55
"""),
    )
