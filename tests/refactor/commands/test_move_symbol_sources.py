"""Which source a moved function is defined in."""

from inline_snapshot import snapshot

from tests.build_files import build, rule
from tests.refactor.patches import check_patch, plan_of
from tests.trees import path, project

SCATTERED = {
    "~/A/BUILD": build(rule("A", srcs="Fold.cpp Sink.cpp", hdrs="Passes.h Transforms.h")),
    "~/A/Passes.h": "#pragma once\nnamespace mlir::iree_compiler {\nint fold();\nint other();\n}\n",
    "~/A/Transforms.h": "#pragma once\nnamespace mlir::iree_compiler {\nint sink();\n}\n",
    "~/A/Fold.cpp": (
        '#include "iree/compiler/A/Passes.h"\nnamespace mlir::iree_compiler {\nint fold();\n'
        "int other() { return fold(); }\nint fold() { return 1; }\n}\n"
    ),
    "~/A/Sink.cpp": '#include "iree/compiler/A/Transforms.h"\nnamespace mlir::iree_compiler {\nint sink() { return 2; }\n}\n',
    "~/B/BUILD": build(rule("B", srcs="Far.cpp", hdrs="Far.h")),
    "~/B/Far.h": "#pragma once\nnamespace mlir::iree_compiler {\nint far();\nint near();\n}\n",
    "~/B/Far.cpp": (
        '#include "iree/compiler/B/Far.h"\nnamespace mlir::iree_compiler {\n'
        "int far() { return 3; }\nint near() { return 4; }\n}\n"
    ),
}


def test_a_definition_stays_in_the_library_of_a_header_that_has_no_source():
    check_patch(
        project(SCATTERED),
        "move-symbol fold --to A/Transforms.h",
        snapshot("""\
=== A/Passes.h
 #pragma once
 namespace mlir::iree_compiler {
-int fold();
 int other();
 }
=== A/Transforms.h
 #pragma once
 namespace mlir::iree_compiler {
 int sink();
+
+int fold();
+
 }
"""),
    )


def test_a_definition_from_elsewhere_joins_the_others_of_such_a_header():
    check_patch(
        project(SCATTERED),
        "move-symbol far --to A/Transforms.h",
        snapshot("""\
=== A/Sink.cpp
 #include "iree/compiler/A/Transforms.h"
 namespace mlir::iree_compiler {
 int sink() { return 2; }
+
+int far() { return 3; }
+
 }
=== A/Transforms.h
 #pragma once
 namespace mlir::iree_compiler {
 int sink();
+
+int far();
+
 }
=== B/Far.cpp
 #include "iree/compiler/B/Far.h"
 namespace mlir::iree_compiler {
-int far() { return 3; }
 int near() { return 4; }
 }
=== B/Far.h
 #pragma once
 namespace mlir::iree_compiler {
-int far();
 int near();
 }
"""),
    )


def test_a_source_s_own_redeclaration_gives_way_to_the_header():
    check_patch(
        project(SCATTERED),
        "move-symbol fold --to B/Far.h",
        snapshot("""\
=== A/Fold.cpp
 #include "iree/compiler/A/Passes.h"
+#include "iree/compiler/B/Far.h"
 namespace mlir::iree_compiler {
-int fold();
 int other() { return fold(); }
-int fold() { return 1; }
 }
"""),
        only="Fold.cpp",
    )


def test_a_definition_moves_though_its_source_does_not_include_the_header():
    unseen = {
        "~/A/Sink.cpp": "namespace mlir::iree_compiler {\nint sink() { return 2; }\nint stay() { return 0; }\n}\n"
    }
    check_patch(
        project(SCATTERED, unseen),
        "move-symbol sink --to B/Far.h",
        snapshot("""\
=== A/Sink.cpp
 namespace mlir::iree_compiler {
-int sink() { return 2; }
 int stay() { return 0; }
 }
=== B/Far.cpp
 namespace mlir::iree_compiler {
 int far() { return 3; }
 int near() { return 4; }
+
+int sink() { return 2; }
+
 }
"""),
        only="cpp",
    )


def test_a_class_is_not_taken_along_because_it_has_a_method_of_the_same_name():
    source = (
        "namespace mlir::iree_compiler {\nnamespace {\nstruct Stays { void run(); };\nstruct Goes { void run(); };\n}\n"
        "void Stays::run() {}\nvoid Goes::run() {}\nint sink() { Goes().run(); return 2; }\n}\n"
    )
    plan = plan_of(project(SCATTERED, {"~/A/Sink.cpp": source}), "move-symbol sink --to B/Far.h")
    arrived = plan.changes.written[path("~/B/Far.cpp")].after
    assert (b"Goes::run" in arrived, b"Stays" in arrived) == (True, False)
