"""What was private to a source can go to a header, and the program still has it once."""

from inline_snapshot import snapshot

from tests.refactor.patches import check_patch, check_refusal
from tests.refactor.small_tree import CPP, small_tree


def test_a_static_variable_becomes_extern():
    tree = small_tree(
        old_cpp="""
            /// Skips checks.
            static llvm::cl::opt<bool> clFast("fast");

            int stay() { return clFast; }""",
    )
    check_patch(
        tree,
        "move-symbol clFast --to New/New.h",
        snapshot("""\
=== New/New.cpp (new)
+#include "iree/compiler/New/New.h"
+
+namespace mlir::iree_compiler::New {
+
+llvm::cl::opt<bool> clFast("fast");
+
+} // namespace mlir::iree_compiler::New
=== New/New.h

 int there();

+/// Skips checks.
+extern llvm::cl::opt<bool> clFast;
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.cpp
 #include "iree/compiler/Old/Old.h"
+
+#include "iree/compiler/New/New.h"

 namespace mlir::iree_compiler::Old {

-/// Skips checks.
-static llvm::cl::opt<bool> clFast("fast");
-
-int stay() { return clFast; }
+int stay() { return New::clFast; }

 } // namespace mlir::iree_compiler::Old
"""),
        CPP,
    )


def test_a_variable_that_another_initialiser_reads_becomes_inline():
    tree = small_tree(
        old_cpp="""
            static int first = compute();
            static int second = first + 1;

            int stay() { return second; }""",
    )
    check_patch(
        tree,
        "move-symbol first --to New/New.h",
        snapshot("""\
=== New/New.h

 int there();

+inline int first = compute();
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.cpp
 #include "iree/compiler/Old/Old.h"
+
+#include "iree/compiler/New/New.h"

 namespace mlir::iree_compiler::Old {

-static int first = compute();
-static int second = first + 1;
+static int second = New::first + 1;

 int stay() { return second; }

"""),
        CPP,
    )


def test_a_public_variable_is_not_parted_from_an_initialiser_that_reads_it():
    tree = small_tree(
        old_h="extern int first;\nint stay();",
        old_cpp="""
            int first = compute();
            static int second = first + 1;

            int stay() { return second; }""",
    )
    check_refusal(
        tree,
        "move-symbol first --to New/New.h",
        snapshot("""\
binding: second could be initialised before first, which it reads
Old/Old.cpp:5: defined here
Old/Old.cpp:6: defined here
"""),
    )


def test_static_overloads_get_a_declaration_each():
    tree = small_tree(
        old_cpp="""
            /// Doubles.
            static int twice(int n = 1) { return 2 * n; }
            static float twice(float n) { return 2 * n; }

            int stay() { return twice(1); }""",
    )
    check_patch(
        tree,
        "move-symbol twice --to New/Twice.h --create",
        snapshot("""\
=== New/Twice.cpp (new)
+#include "iree/compiler/New/Twice.h"
+
+namespace mlir::iree_compiler::New {
+
+int twice(int n) { return 2 * n; }
+
+float twice(float n) { return 2 * n; }
+
+} // namespace mlir::iree_compiler::New
=== New/Twice.h (new)
+#ifndef IREE_COMPILER_NEW_TWICE_H_
+#define IREE_COMPILER_NEW_TWICE_H_
+
+namespace mlir::iree_compiler::New {
+
+/// Doubles.
+int twice(int n = 1);
+
+float twice(float n);
+
+} // namespace mlir::iree_compiler::New
+
+#endif // IREE_COMPILER_NEW_TWICE_H_
=== Old/Old.cpp
 #include "iree/compiler/Old/Old.h"
+
+#include "iree/compiler/New/Twice.h"

 namespace mlir::iree_compiler::Old {

-/// Doubles.
-static int twice(int n = 1) { return 2 * n; }
-static float twice(float n) { return 2 * n; }
-
-int stay() { return twice(1); }
+int stay() { return New::twice(1); }

 } // namespace mlir::iree_compiler::Old
"""),
        CPP,
    )


def test_a_template_makes_its_private_helper_public():
    tree = small_tree(
        old_cpp="""
            static int factor() { return 2; }
            template <typename T> static T scaled(T n) { return n * factor(); }

            int stay() { return scaled(1); }""",
    )
    check_patch(
        tree,
        "move-symbol scaled --to New/New.h",
        snapshot("""\
=== New/New.cpp (new)
+#include "iree/compiler/New/New.h"
+
+namespace mlir::iree_compiler::New {
+
+int factor() { return 2; }
+
+} // namespace mlir::iree_compiler::New
=== New/New.h

 int there();

+int factor();
+
+template <typename T> T scaled(T n) { return n * factor(); }
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.cpp
 #include "iree/compiler/Old/Old.h"
+
+#include "iree/compiler/New/New.h"

 namespace mlir::iree_compiler::Old {

-static int factor() { return 2; }
-template <typename T> static T scaled(T n) { return n * factor(); }
-
-int stay() { return scaled(1); }
+int stay() { return New::scaled(1); }

 } // namespace mlir::iree_compiler::Old
"""),
        CPP,
    )


def test_a_deduced_function_with_state_goes_whole_and_inline():
    tree = small_tree(
        old_cpp="""
            static auto next() {
              static int last = 0;
              return ++last;
            }

            int stay() { return next(); }""",
    )
    check_patch(
        tree,
        "move-symbol next --to New/New.h",
        snapshot("""\
=== New/New.h

 int there();

+inline auto next() {
+  static int last = 0;
+  return ++last;
+}
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.cpp
 #include "iree/compiler/Old/Old.h"
+
+#include "iree/compiler/New/New.h"

 namespace mlir::iree_compiler::Old {

-static auto next() {
-  static int last = 0;
-  return ++last;
-}
-
-int stay() { return next(); }
+int stay() { return New::next(); }

 } // namespace mlir::iree_compiler::Old
"""),
        CPP,
    )


def test_code_that_uses_a_static_variable_of_a_header_keeps_its_source():
    tree = small_tree(
        old_h="""
            static int ticks = 0;
            int tick();
            int stay();""",
        old_cpp="int tick() { return ++ticks; }\nint stay() { return ticks; }",
    )
    check_refusal(
        tree,
        "move-symbol tick --to New/New.h",
        snapshot("""\
binding: each source has its own ticks, and the moved code would use that of New/New.cpp
Old/Old.cpp:5: used here
"""),
    )


def test_the_specialisation_of_a_template_that_becomes_private_is_not_static():
    tree = small_tree(
        old_h="template <typename T> int code() { return 0; }\ntemplate <> inline int code<char>() { return 1; }",
        user_cpp='#include "Old/Old.h"\nint n = Old::code<char>();',
    )
    check_patch(
        tree,
        "move-symbol code --to User/User.cpp",
        snapshot("""\
=== User/User.cpp
-#include "iree/compiler/Old/Old.h"

 namespace mlir::iree_compiler::User {

-int n = Old::code<char>();
+template <typename T> static int code() { return 0; }
+
+template <> inline int code<char>() { return 1; }
+
+int n = code<char>();

 } // namespace mlir::iree_compiler::User
"""),
        "User.cpp",
    )
