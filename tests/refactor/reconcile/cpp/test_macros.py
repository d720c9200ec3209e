"""Moved code keeps the macros and the conditions that it had, and gives none to other code."""

from inline_snapshot import snapshot

from tests.refactor.patches import check_patch, check_refusal
from tests.refactor.small_tree import CPP, small_tree


def test_a_macro_of_the_old_source_goes_with_its_last_user():
    tree = small_tree(
        old_h="int axis();\nint stay();",
        old_cpp="""
            #define AXIS 1
            int axis() { return AXIS; }
            int stay() { return 0; }""",
        new_cpp="int there() { return 0; }",
    )
    check_patch(
        tree,
        "move-symbol axis --to New/New.h",
        snapshot("""\
=== New/New.cpp
 #include "iree/compiler/New/New.h"
+
+#define AXIS 1

 namespace mlir::iree_compiler::New {

 int there() { return 0; }

+int axis() { return AXIS; }
+
 } // namespace mlir::iree_compiler::New
=== New/New.h

 int there();

+int axis();
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.cpp

 namespace mlir::iree_compiler::Old {

-#define AXIS 1
-int axis() { return AXIS; }
 int stay() { return 0; }

 } // namespace mlir::iree_compiler::Old
=== Old/Old.h

 namespace mlir::iree_compiler::Old {

-int axis();
 int stay();

 } // namespace mlir::iree_compiler::Old
"""),
        CPP,
    )


def test_a_macro_that_the_destination_defines_otherwise_is_saved_and_restored():
    tree = small_tree(
        old_h="int axis();\nint stay();",
        old_cpp="""
            #define AXIS 1
            int axis() { return AXIS; }
            int stay() { return AXIS; }""",
        new_cpp="#define AXIS 0\nint there() { return AXIS; }",
    )
    check_patch(
        tree,
        "move-symbol axis --to New/New.h",
        snapshot("""\
=== New/New.cpp
 #define AXIS 0
 int there() { return AXIS; }

+#pragma push_macro("AXIS")
+#undef AXIS
+#define AXIS 1
+int axis() { return AXIS; }
+#pragma pop_macro("AXIS")
+
 } // namespace mlir::iree_compiler::New
=== New/New.h

 int there();

+int axis();
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.cpp
 namespace mlir::iree_compiler::Old {

 #define AXIS 1
-int axis() { return AXIS; }
 int stay() { return AXIS; }

 } // namespace mlir::iree_compiler::Old
=== Old/Old.h

 namespace mlir::iree_compiler::Old {

-int axis();
 int stay();

 } // namespace mlir::iree_compiler::Old
"""),
        CPP,
    )


def test_a_macro_of_the_destination_does_not_capture_a_moved_name():
    tree = small_tree(
        old_h="int size();\nint stay();",
        old_cpp="""
            int size() {
              int rank = 2;
              return rank;
            }
            int stay() { return 0; }""",
        new_cpp="#define rank 4\nint there() { return rank; }",
    )
    check_patch(
        tree,
        "move-symbol size --to New/New.h",
        snapshot("""\
=== New/New.cpp
 #define rank 4
 int there() { return rank; }

+#pragma push_macro("rank")
+#undef rank
+int size() {
+  int rank = 2;
+  return rank;
+}
+#pragma pop_macro("rank")
+
 } // namespace mlir::iree_compiler::New
=== New/New.h

 int there();

+int size();
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.cpp

 namespace mlir::iree_compiler::Old {

-int size() {
-  int rank = 2;
-  return rank;
-}
 int stay() { return 0; }

 } // namespace mlir::iree_compiler::Old
=== Old/Old.h

 namespace mlir::iree_compiler::Old {

-int size();
 int stay();

 } // namespace mlir::iree_compiler::Old
"""),
        CPP,
    )


def test_debug_type_does_not_leak_from_a_header():
    tree = small_tree(
        old_cpp="""
            #define DEBUG_TYPE "old"
            //^
            template <typename T> static void trace(T t) { LLVM_DEBUG(t.dump()); }

            int stay() { trace(1); }""",
    )
    check_patch(
        tree,
        "move-symbol trace --to New/New.h",
        snapshot("""\
=== New/New.h

 int there();

+#pragma push_macro("DEBUG_TYPE")
+#undef DEBUG_TYPE
+#define DEBUG_TYPE "old"
+template <typename T> void trace(T t) { LLVM_DEBUG(t.dump()); }
+#pragma pop_macro("DEBUG_TYPE")
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.cpp
 #include "iree/compiler/Old/Old.h"
+
+#include "iree/compiler/New/New.h"
 #define DEBUG_TYPE "old"

 namespace mlir::iree_compiler::Old {

-template <typename T> static void trace(T t) { LLVM_DEBUG(t.dump()); }
-
-int stay() { trace(1); }
+int stay() { New::trace(1); }

 } // namespace mlir::iree_compiler::Old
"""),
        CPP,
    )


def test_a_macro_that_only_an_if_reads_brings_its_header():
    tree = small_tree(
        base_h="#define FAST 1",
        old_h="int fast();\nint stay();",
        old_cpp="""
            #include "Base/Base.h"
            int fast() {
            #if FAST
              return 1;
            #endif
            }
            int stay() { return 0; }""",
    )
    check_patch(
        tree,
        "move-symbol fast --to New/New.h",
        snapshot("""\
=== New/New.cpp (new)
+#include "iree/compiler/New/New.h"
+
+#include "iree/compiler/Base/Base.h"
+
+namespace mlir::iree_compiler::New {
+
+int fast() {
+#if FAST
+  return 1;
+#endif
+}
+
+} // namespace mlir::iree_compiler::New
=== New/New.h

 int there();

+int fast();
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.cpp

 namespace mlir::iree_compiler::Old {

-int fast() {
-#if FAST
-  return 1;
-#endif
-}
 int stay() { return 0; }

 } // namespace mlir::iree_compiler::Old
=== Old/Old.h

 namespace mlir::iree_compiler::Old {

-int fast();
 int stay();

 } // namespace mlir::iree_compiler::Old
"""),
        CPP,
    )


def test_both_arms_of_an_if_move_under_it():
    tree = small_tree(
        old_h="int mode();\nint stay();",
        old_cpp="""
            #ifdef NDEBUG
            int mode() { return 1; }
            #else
            int mode() { return 2; }
            #endif

            int stay() { return 0; }""",
    )
    check_patch(
        tree,
        "move-symbol mode --to New/New.h",
        snapshot("""\
=== New/New.cpp (new)
+#include "iree/compiler/New/New.h"
+
+namespace mlir::iree_compiler::New {
+
+#ifdef NDEBUG
+int mode() { return 1; }
+#else
+int mode() { return 2; }
+#endif
+
+} // namespace mlir::iree_compiler::New
=== New/New.h

 int there();

+int mode();
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.cpp

 namespace mlir::iree_compiler::Old {

-#ifdef NDEBUG
-int mode() { return 1; }
-#else
-int mode() { return 2; }
-#endif
-
 int stay() { return 0; }

 } // namespace mlir::iree_compiler::Old
=== Old/Old.h

 namespace mlir::iree_compiler::Old {

-int mode();
 int stay();

 } // namespace mlir::iree_compiler::Old
"""),
        CPP,
    )


def test_nothing_lands_under_an_if():
    tree = small_tree(
        old_h="int one();\nint stay();",
        old_cpp="int one() { return 1; }\nint stay() { return 0; }",
        new_cpp="""
            int there() { return 0; }
            //$
            #ifndef NDEBUG
            namespace mlir::iree_compiler::New {
            void dump() {}
            }
            #endif""",
    )
    check_patch(
        tree,
        "move-symbol one --to New/New.h",
        snapshot("""\
=== New/New.cpp
 namespace mlir::iree_compiler::New {

 int there() { return 0; }
+
+int one() { return 1; }

 } // namespace mlir::iree_compiler::New

=== New/New.h

 int there();

+int one();
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.cpp

 namespace mlir::iree_compiler::Old {

-int one() { return 1; }
 int stay() { return 0; }

 } // namespace mlir::iree_compiler::Old
=== Old/Old.h

 namespace mlir::iree_compiler::Old {

-int one();
 int stay();

 } // namespace mlir::iree_compiler::Old
"""),
        CPP,
    )


def test_a_header_that_its_includer_configures_keeps_its_code():
    tree = small_tree(
        old_h="int stay();\ninline int width() { return WIDTH; }",
        user_cpp="""
            #define WIDTH 4
            #include "Old/Old.h"
            //^
            int use() { return Old::width(); }""",
    )
    check_refusal(
        tree,
        "move-symbol width --to New/New.h",
        snapshot("""\
binding: User/User.cpp defines the macro WIDTH before it includes Old/Old.h, which changes the moved code
Old/Old.h:7: used here
User/User.cpp:1: defined here
"""),
    )


def test_a_new_header_gets_a_guard_that_is_free():
    tree = small_tree(
        old_h="int stay();\ninline int one() { return 1; }",
        new_h="#define IREE_COMPILER_NEW_SHAPE_H_",
    )
    check_patch(
        tree,
        "move-symbol one --to New/Shape.h --create",
        snapshot("""\
=== New/Shape.h (new)
+#ifndef IREE_COMPILER_NEW_SHAPE_2_H_
+#define IREE_COMPILER_NEW_SHAPE_2_H_
+
+namespace mlir::iree_compiler::New {
+
+inline int one() { return 1; }
+
+} // namespace mlir::iree_compiler::New
+
+#endif // IREE_COMPILER_NEW_SHAPE_2_H_
=== Old/Old.h
 namespace mlir::iree_compiler::Old {

 int stay();
-inline int one() { return 1; }

 } // namespace mlir::iree_compiler::Old

"""),
        CPP,
    )


def test_a_name_that_a_test_macro_pastes_is_not_a_use():
    tree = small_tree(
        old_h="int stay();\nstruct Suite {};",
        user_cpp="""
            #include "Old/Old.h"
            using namespace Old;
            TEST(Suite, Works) { Suite suite; }""",
    )
    check_patch(
        tree,
        "move-symbol Suite --to New/New.h",
        snapshot("""\
=== New/New.h

 int there();

+struct Suite {};
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.h
 namespace mlir::iree_compiler::Old {

 int stay();
-struct Suite {};

 } // namespace mlir::iree_compiler::Old

=== User/User.cpp
-#include "iree/compiler/Old/Old.h"
+#include "iree/compiler/New/New.h"

 namespace mlir::iree_compiler::User {

-using namespace Old;
-TEST(Suite, Works) { Suite suite; }
+TEST(Suite, Works) { New::Suite suite; }

 } // namespace mlir::iree_compiler::User
"""),
        CPP,
    )


def test_code_under_if_0_is_warned_of():
    tree = small_tree(
        old_h="int stay();\nint one();",
        user_cpp="""
            #include "Old/Old.h"
            #if 0
            int n = Old::one();
            #endif""",
    )
    check_patch(
        tree,
        "move-symbol one --to New/New.h",
        snapshot("""\
=== New/New.h

 int there();

+int one();
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.h
 namespace mlir::iree_compiler::Old {

 int stay();
-int one();

 } // namespace mlir::iree_compiler::Old

warning: User/User.cpp:5: code that is never compiled still names one
"""),
        CPP,
    )
