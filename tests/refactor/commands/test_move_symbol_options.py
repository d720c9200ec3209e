"""`move-symbol` with `--rename`, `--namespace`, `--definitions-only` and several `--from`."""

from inline_snapshot import snapshot

from tests.refactor.patches import check_patch, check_refusal
from tests.refactor.small_tree import CPP, small_tree


def test_a_renamed_function_is_renamed_in_its_users():
    tree = small_tree(
        old_h="""
            /// one is 1.
            int one();
            int stay();""",
        old_cpp="int one() { return 1; }\nint stay() { return one() + box.one; }",
    )
    check_patch(
        tree,
        "move-symbol one --to New/New.h --rename first",
        snapshot("""\
=== New/New.cpp (new)
+#include "iree/compiler/New/New.h"
+
+namespace mlir::iree_compiler::New {
+
+int first() { return 1; }
+
+} // namespace mlir::iree_compiler::New
=== New/New.h

 int there();

+/// first is 1.
+int first();
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.cpp
 #include "iree/compiler/Old/Old.h"
+
+#include "iree/compiler/New/New.h"

 namespace mlir::iree_compiler::Old {

-int one() { return 1; }
-int stay() { return one() + box.one; }
+int stay() { return New::first() + box.one; }

 } // namespace mlir::iree_compiler::Old
=== Old/Old.h

 namespace mlir::iree_compiler::Old {

-/// one is 1.
-int one();
 int stay();

 } // namespace mlir::iree_compiler::Old
"""),
        CPP,
    )


def test_a_renamed_class_takes_its_constructors_and_those_of_derived_classes():
    tree = small_tree(
        old_h="""
            /// A Box holds one.
            struct Box {
              Box();
              ~Box();
              Box *next;
            };
            int stay();""",
        old_cpp="""
            Box::Box() {}
            Box::~Box() {}
            int stay() { return 0; }""",
        user_cpp="""
            #include "Old/Old.h"
            struct Big : Old::Box {
              using Box::Box;
              Big() : Box() {}
            };""",
    )
    check_patch(
        tree,
        "move-symbol Box --to New/New.h --rename Box=Crate",
        snapshot("""\
=== New/New.cpp (new)
+#include "iree/compiler/New/New.h"
+
+namespace mlir::iree_compiler::New {
+
+Crate::Crate() {}
+
+Crate::~Crate() {}
+
+} // namespace mlir::iree_compiler::New
=== New/New.h

 int there();

+/// A Crate holds one.
+struct Crate {
+  Crate();
+  ~Crate();
+  Crate *next;
+};
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.cpp

 namespace mlir::iree_compiler::Old {

-Box::Box() {}
-Box::~Box() {}
 int stay() { return 0; }

 } // namespace mlir::iree_compiler::Old
=== Old/Old.h

 namespace mlir::iree_compiler::Old {

-/// A Box holds one.
-struct Box {
-  Box();
-  ~Box();
-  Box *next;
-};
 int stay();

 } // namespace mlir::iree_compiler::Old
=== User/User.cpp
-#include "iree/compiler/Old/Old.h"
+#include "iree/compiler/New/New.h"

 namespace mlir::iree_compiler::User {

-struct Big : Old::Box {
-  using Box::Box;
-  Big() : Box() {}
+struct Big : New::Crate {
+  using Crate::Crate;
+  Big() : Crate() {}
 };

 } // namespace mlir::iree_compiler::User
"""),
        CPP,
    )


def test_a_symbol_can_be_renamed_where_it_is():
    tree = small_tree(
        user_cpp='#include "Old/Old.h"\nint n = Old::stay();',
    )
    check_patch(
        tree,
        "move-symbol stay --to Old/Old.h --rename remain",
        snapshot("""\
=== Old/Old.h

 namespace mlir::iree_compiler::Old {

-int stay();
+int remain();

 } // namespace mlir::iree_compiler::Old

=== User/User.cpp

 namespace mlir::iree_compiler::User {

-int n = Old::stay();
+int n = Old::remain();

 } // namespace mlir::iree_compiler::User
"""),
        CPP,
    )


def test_a_new_name_that_is_taken_is_refused():
    tree = small_tree(
        old_h="int stay();\ninline int one() { return 1; }",
        new_h="inline int there() { return 2; }",
    )
    check_refusal(
        tree,
        "move-symbol one --to New/New.h --rename there",
        snapshot("""\
conflict: mlir::iree_compiler::New::there would be defined twice
Old/Old.h:7: the one that moves
New/New.h:6: the one that is there
"""),
    )


def test_the_namespace_can_be_kept():
    tree = small_tree(
        old_h="int stay();\ninline int one() { return 1; }",
        user_cpp='#include "Old/Old.h"\nint n = Old::one();',
    )
    check_patch(
        tree,
        "move-symbol one --to New/New.h --namespace Old",
        snapshot("""\
=== New/New.h

 } // namespace mlir::iree_compiler::New

+namespace mlir::iree_compiler::Old {
+
+inline int one() { return 1; }
+
+} // namespace mlir::iree_compiler::Old
+
 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.h
 namespace mlir::iree_compiler::Old {

 int stay();
-inline int one() { return 1; }

 } // namespace mlir::iree_compiler::Old

=== User/User.cpp
-#include "iree/compiler/Old/Old.h"
+#include "iree/compiler/New/New.h"

 namespace mlir::iree_compiler::User {

"""),
        CPP,
    )


def test_each_name_is_sought_in_the_files_given():
    tree = small_tree(
        old_h="int one();\nint stay();",
        old_Two_h="int two();\nint rest();",
        user_h="int one();\nint two();",
    )
    check_patch(
        tree,
        "move-symbol one two --from Old/Old.h --from Old/Two.h --to New/New.h",
        snapshot("""\
=== New/New.h

 int there();

+int one();
+
+int two();
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.h

 namespace mlir::iree_compiler::Old {

-int one();
 int stay();

 } // namespace mlir::iree_compiler::Old
=== Old/Two.h

 namespace mlir::iree_compiler::Old {

-int two();
 int rest();

 } // namespace mlir::iree_compiler::Old
"""),
        CPP,
    )


def test_a_using_declaration_leads_to_the_real_one():
    tree = small_tree(
        old_h="int one();\nint stay();",
        user_cpp='#include "Old/Old.h"\nusing Old::one;',
    )
    check_patch(
        tree,
        "move-symbol one --from User/User.cpp --to New/New.h",
        snapshot("""\
=== New/New.h

 int there();

+int one();
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.h

 namespace mlir::iree_compiler::Old {

-int one();
 int stay();

 } // namespace mlir::iree_compiler::Old
=== User/User.cpp
-#include "iree/compiler/Old/Old.h"
+#include "iree/compiler/New/New.h"

 namespace mlir::iree_compiler::User {

-using Old::one;
+using New::one;

 } // namespace mlir::iree_compiler::User
"""),
        CPP,
    )


def test_a_members_body_moves_with_its_private_helper():
    tree = small_tree(
        old_h="""
            struct Box {
              int size();
              int rank();
            };""",
        old_cpp="""
            static int unit() { return 1; }
            int Box::size() { return unit(); }
            int Box::rank() { return 2; }""",
    )
    check_patch(
        tree,
        "move-symbol Box::size --to Old/Size.cpp --create --definitions-only",
        snapshot("""\
=== Old/Old.cpp

 namespace mlir::iree_compiler::Old {

-static int unit() { return 1; }
-int Box::size() { return unit(); }
 int Box::rank() { return 2; }

 } // namespace mlir::iree_compiler::Old
=== Old/Size.cpp (new)
+#include "iree/compiler/Old/Old.h"
+
+namespace mlir::iree_compiler::Old {
+
+static int unit() { return 1; }
+
+int Box::size() { return unit(); }
+
+} // namespace mlir::iree_compiler::Old
"""),
        CPP,
    )


def test_a_functions_body_brings_its_header():
    tree = small_tree(
        old_h="int one();\nint stay();",
        old_cpp="int one() { return 1; }\nint stay() { return 0; }",
        old_Other_h="int other();",
        old_Other_cpp="int other() { return 0; }",
    )
    check_patch(
        tree,
        "move-symbol one --to Old/Other.cpp --definitions-only",
        snapshot("""\
=== Old/Old.cpp

 namespace mlir::iree_compiler::Old {

-int one() { return 1; }
 int stay() { return 0; }

 } // namespace mlir::iree_compiler::Old
=== Old/Other.cpp
 #include "iree/compiler/Old/Other.h"
+
+#include "iree/compiler/Old/Old.h"

 namespace mlir::iree_compiler::Old {

 int other() { return 0; }

+int one() { return 1; }
+
 } // namespace mlir::iree_compiler::Old
"""),
        CPP,
    )


def test_a_body_stays_where_its_users_link_it():
    tree = small_tree(
        old_h="int one();",
        old_cpp="int one() { return 1; }",
        new_cpp="int there() { return 0; }",
    )
    check_refusal(
        tree,
        "move-symbol one --to New/New.cpp --definitions-only",
        snapshot("""\
binding: the users of one would not link New/New.cpp; move its declaration too
Old/BUILD.bazel:1: what they link
"""),
    )


def test_a_namespace_that_the_destination_has_too_is_kept():
    inner = "namespace Inner {\nint %s();\n}\nint %s();\nint rest();"
    tree = small_tree(new_h=inner % ("there", "beside"), new_Big_h=inner % ("one", "two"))
    check_patch(
        tree,
        "move-symbol one --to New/One.h --create",
        snapshot("""\
=== New/One.h (new)
+#ifndef IREE_COMPILER_NEW_ONE_H_
+#define IREE_COMPILER_NEW_ONE_H_
+
+namespace mlir::iree_compiler::New::Inner {
+
+int one();
+
+} // namespace mlir::iree_compiler::New::Inner
+
+#endif // IREE_COMPILER_NEW_ONE_H_
"""),
        "One.h",
    )


def test_moved_code_includes_the_dialect_that_it_names():
    tree = small_tree(
        old_h="int one();\nint stay();",
        old_cpp='#include "mlir/Dialect/Arith/IR/Arith.h"\nint one() { return sizeof(arith::AddIOp); }',
        new_cpp='#include "mlir/Dialect/SCF/IR/SCF.h"\nint there();',
    )
    check_patch(
        tree,
        "move-symbol one --to New/New.h",
        snapshot("""\
=== New/New.cpp
 #include "iree/compiler/New/New.h"
+#include "mlir/Dialect/Arith/IR/Arith.h"
 #include "mlir/Dialect/SCF/IR/SCF.h"

 namespace mlir::iree_compiler::New {

 int there();

+int one() { return sizeof(arith::AddIOp); }
+
 } // namespace mlir::iree_compiler::New
warning: The tree does not tell which target has mlir/Dialect/Arith/IR/Arith.h. New may need a dep for it.
"""),
        "New.cpp",
    )
