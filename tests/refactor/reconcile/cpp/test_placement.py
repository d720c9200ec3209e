"""What belongs with a class goes with it, and each declaration ends in the namespace that C++ requires."""

from inline_snapshot import snapshot

from tests.refactor.patches import check_patch, check_refusal
from tests.refactor.small_tree import CPP, small_tree


def test_a_specialisation_for_a_class_goes_with_it():
    tree = small_tree(
        old_h="""
            struct Tile {
              int rows;
            };
            int stay();
            //$
            namespace llvm {
            template <> struct DenseMapInfo<mlir::iree_compiler::Old::Tile> {};
            } // namespace llvm""",
        user_cpp='#include "Old/Old.h"\nllvm::DenseMap<Old::Tile, int> seen;',
    )
    check_patch(
        tree,
        "move-symbol Tile --to New/New.h",
        snapshot("""\
=== New/New.h

 int there();

+struct Tile {
+  int rows;
+};
+
 } // namespace mlir::iree_compiler::New

+namespace llvm {
+template <> struct DenseMapInfo<mlir::iree_compiler::New::Tile> {};
+} // namespace llvm
+
 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.h

 namespace mlir::iree_compiler::Old {

-struct Tile {
-  int rows;
-};
 int stay();

 } // namespace mlir::iree_compiler::Old

-namespace llvm {
-template <> struct DenseMapInfo<mlir::iree_compiler::Old::Tile> {};
-} // namespace llvm
-
 #endif // IREE_COMPILER_OLD_OLD_H_
=== User/User.cpp
-#include "iree/compiler/Old/Old.h"
+#include "iree/compiler/New/New.h"

 namespace mlir::iree_compiler::User {

-llvm::DenseMap<Old::Tile, int> seen;
+llvm::DenseMap<New::Tile, int> seen;

 } // namespace mlir::iree_compiler::User
"""),
        CPP,
    )


def test_a_specialisation_is_not_moved_from_its_class():
    tree = small_tree(
        old_h="""
            struct Tile {
              int rows;
            };
            //$
            namespace llvm {
            template <> struct DenseMapInfo<mlir::iree_compiler::Old::Tile> {};
            } // namespace llvm""",
    )
    check_refusal(
        tree,
        "move-symbol DenseMapInfo --to New/New.h",
        snapshot("""\
binding: DenseMapInfo belongs to Tile, and only moves with it
Old/Old.h:6
Old/Old.h:13
$ planner move-symbol Tile --to New/New.h
"""),
    )


def test_type_id_macros_go_with_their_class():
    tree = small_tree(
        old_h="""
            struct Tile {
              int rows;
            };
            int stay();
            //$
            MLIR_DECLARE_EXPLICIT_TYPE_ID(mlir::iree_compiler::Old::Tile)""",
        old_cpp="""
            int stay() { return 0; }
            //$
            MLIR_DEFINE_EXPLICIT_TYPE_ID(mlir::iree_compiler::Old::Tile)""",
    )
    check_patch(
        tree,
        "move-symbol Tile --to New/New.h",
        snapshot("""\
=== New/New.cpp (new)
+#include "iree/compiler/New/New.h"
+
+MLIR_DEFINE_EXPLICIT_TYPE_ID(mlir::iree_compiler::New::Tile)
=== New/New.h

 int there();

+struct Tile {
+  int rows;
+};
+
 } // namespace mlir::iree_compiler::New

+MLIR_DECLARE_EXPLICIT_TYPE_ID(mlir::iree_compiler::New::Tile)
+
 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.cpp
 int stay() { return 0; }

 } // namespace mlir::iree_compiler::Old
-
-MLIR_DEFINE_EXPLICIT_TYPE_ID(mlir::iree_compiler::Old::Tile)
=== Old/Old.h

 namespace mlir::iree_compiler::Old {

-struct Tile {
-  int rows;
-};
 int stay();

 } // namespace mlir::iree_compiler::Old

-MLIR_DECLARE_EXPLICIT_TYPE_ID(mlir::iree_compiler::Old::Tile)
-
 #endif // IREE_COMPILER_OLD_OLD_H_
"""),
        CPP,
    )


def test_a_specialisation_elsewhere_follows_its_template():
    tree = small_tree(
        old_h="template <typename T> struct Traits {};\nint stay();",
        old_Tile_h="""
            #include "Old/Old.h"
            struct Tile {
              int rows;
            };

            template <> struct Traits<Tile> {};

            int last();""",
    )
    check_patch(
        tree,
        "move-symbol Traits --to New/New.h",
        snapshot("""\
=== New/New.h

 int there();

+template <typename T> struct Traits {};
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.h

 namespace mlir::iree_compiler::Old {

-template <typename T> struct Traits {};
 int stay();

 } // namespace mlir::iree_compiler::Old
=== Old/Tile.h
 #ifndef IREE_COMPILER_OLD_TILE_H_
 #define IREE_COMPILER_OLD_TILE_H_

-#include "iree/compiler/Old/Old.h"
+#include "iree/compiler/New/New.h"

 namespace mlir::iree_compiler::Old {

@@
   int rows;
 };

-template <> struct Traits<Tile> {};
+} // namespace mlir::iree_compiler::Old
+
+namespace mlir::iree_compiler::New {
+template <> struct Traits<Old::Tile> {};
+} // namespace mlir::iree_compiler::New
+
+namespace mlir::iree_compiler::Old {

 int last();

"""),
        CPP,
    )


def test_an_operator_elsewhere_follows_its_type():
    tree = small_tree(
        old_h="""
            struct Tile {
              int rows;
            };
            int stay();""",
        old_Print_h='#include "Old/Old.h"\nint operator*(Tile tile);',
        user_cpp='#include "Old/Print.h"\nint use() { return *Old::Tile{1}; }',
    )
    check_patch(
        tree,
        "move-symbol Tile --to New/New.h",
        snapshot("""\
=== New/New.h

 int there();

+struct Tile {
+  int rows;
+};
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.h

 namespace mlir::iree_compiler::Old {

-struct Tile {
-  int rows;
-};
 int stay();

 } // namespace mlir::iree_compiler::Old
=== Old/Print.h
 #ifndef IREE_COMPILER_OLD_PRINT_H_
 #define IREE_COMPILER_OLD_PRINT_H_

-#include "iree/compiler/Old/Old.h"
+#include "iree/compiler/New/New.h"

-namespace mlir::iree_compiler::Old {
-
+namespace mlir::iree_compiler::New {
 int operator*(Tile tile);
-
-} // namespace mlir::iree_compiler::Old
+} // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_OLD_PRINT_H_
=== User/User.cpp

 namespace mlir::iree_compiler::User {

-int use() { return *Old::Tile{1}; }
+int use() { return *New::Tile{1}; }

 } // namespace mlir::iree_compiler::User
"""),
        CPP,
    )


def test_a_friend_class_stays_the_same_class():
    tree = small_tree(
        old_h="""
            class Ledger {
              friend class Auditor;
              int total;
            };

            class Auditor {
              int read(Ledger &ledger) { return ledger.total; }
            };""",
    )
    check_patch(
        tree,
        "move-symbol Ledger --to New/New.h",
        snapshot("""\
=== New/New.h
 #ifndef IREE_COMPILER_NEW_NEW_H_
 #define IREE_COMPILER_NEW_NEW_H_
+
+namespace mlir::iree_compiler::Old {
+class Auditor;
+} // namespace mlir::iree_compiler::Old

 namespace mlir::iree_compiler::New {

 int there();

+class Ledger {
+  friend class ::mlir::iree_compiler::Old::Auditor;
+  int total;
+};
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.h
 #ifndef IREE_COMPILER_OLD_OLD_H_
 #define IREE_COMPILER_OLD_OLD_H_

+#include "iree/compiler/New/New.h"
+
 namespace mlir::iree_compiler::Old {

-class Ledger {
-  friend class Auditor;
-  int total;
-};
-
 class Auditor {
-  int read(Ledger &ledger) { return ledger.total; }
+  int read(New::Ledger &ledger) { return ledger.total; }
 };

 } // namespace mlir::iree_compiler::Old
"""),
        CPP,
    )


def test_a_friend_function_goes_with_its_class():
    tree = small_tree(
        old_h="""
            class Vault {
              friend int peek(Vault &vault);
              int secret;
            };
            int peek(Vault &vault);
            int stay();""",
        old_cpp="int peek(Vault &vault) { return vault.secret; }\nint stay() { return 0; }",
    )
    check_patch(
        tree,
        "move-symbol Vault --to New/New.h",
        snapshot("""\
=== New/New.cpp (new)
+#include "iree/compiler/New/New.h"
+
+namespace mlir::iree_compiler::New {
+
+int peek(Vault &vault) { return vault.secret; }
+
+} // namespace mlir::iree_compiler::New
=== New/New.h

 int there();

+class Vault {
+  friend int peek(Vault &vault);
+  int secret;
+};
+
+int peek(Vault &vault);
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.cpp

 namespace mlir::iree_compiler::Old {

-int peek(Vault &vault) { return vault.secret; }
 int stay() { return 0; }

 } // namespace mlir::iree_compiler::Old
=== Old/Old.h

 namespace mlir::iree_compiler::Old {

-class Vault {
-  friend int peek(Vault &vault);
-  int secret;
-};
-int peek(Vault &vault);
 int stay();

 } // namespace mlir::iree_compiler::Old
"""),
        CPP,
    )


def test_a_class_with_a_macro_before_its_name_takes_its_members():
    tree = small_tree(
        old_h="""
            class LLVM_LIBRARY_VISIBILITY Counter {
              int next();
            };
            int stay();""",
        old_cpp="int Counter::next() { return 1; }\nint stay() { return 0; }",
    )
    check_patch(
        tree,
        "move-symbol Counter --to New/New.h",
        snapshot("""\
=== New/New.cpp (new)
+#include "iree/compiler/New/New.h"
+
+namespace mlir::iree_compiler::New {
+
+int Counter::next() { return 1; }
+
+} // namespace mlir::iree_compiler::New
=== New/New.h

 int there();

+class LLVM_LIBRARY_VISIBILITY Counter {
+  int next();
+};
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.cpp

 namespace mlir::iree_compiler::Old {

-int Counter::next() { return 1; }
 int stay() { return 0; }

 } // namespace mlir::iree_compiler::Old
=== Old/Old.h

 namespace mlir::iree_compiler::Old {

-class LLVM_LIBRARY_VISIBILITY Counter {
-  int next();
-};
 int stay();

 } // namespace mlir::iree_compiler::Old
"""),
        CPP,
    )


def test_names_in_a_qualified_definition_are_respelled():
    tree = small_tree(
        old_h="int one();\nint stay();",
        extra={
            "~/Old/Old.cpp": '#include "Old.h"\n\nusing namespace mlir::iree_compiler;\n\nint Old::one() { return 1; }\n\nint Old::stay() { return one(); }\n'
        },
        old_cpp="",
    )
    check_patch(
        tree,
        "move-symbol one --to New/New.h",
        snapshot("""\
=== New/New.cpp (new)
+#include "iree/compiler/New/New.h"
+
+namespace mlir::iree_compiler::New {
+
+int one() { return 1; }
+
+} // namespace mlir::iree_compiler::New
=== New/New.h

 int there();

+int one();
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.cpp
 #include "Old.h"
+
+#include "iree/compiler/New/New.h"

 using namespace mlir::iree_compiler;

-int Old::one() { return 1; }
-
-int Old::stay() { return one(); }
+int Old::stay() { return New::one(); }
=== Old/Old.h

 namespace mlir::iree_compiler::Old {

-int one();
 int stay();

 } // namespace mlir::iree_compiler::Old
"""),
        CPP,
    )


def test_a_redeclaration_gives_way_to_the_include():
    tree = small_tree(
        old_h="int one();\nint stay();",
        old_cpp="int one() { return 1; }\nint stay() { return 0; }",
        user_cpp="""
            int use();
            //$
            namespace mlir::iree_compiler::Old {
            int one();
            int two() { return one(); }
            } // namespace mlir::iree_compiler::Old""",
    )
    check_patch(
        tree,
        "move-symbol one --to New/New.h",
        snapshot("""\
=== New/New.cpp (new)
+#include "iree/compiler/New/New.h"
+
+namespace mlir::iree_compiler::New {
+
+int one() { return 1; }
+
+} // namespace mlir::iree_compiler::New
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
=== User/User.cpp
+#include "iree/compiler/New/New.h"
+
 namespace mlir::iree_compiler::User {

 int use();
@@
 } // namespace mlir::iree_compiler::User

 namespace mlir::iree_compiler::Old {
-int one();
-int two() { return one(); }
+int two() { return New::one(); }
 } // namespace mlir::iree_compiler::Old
"""),
        CPP,
    )


def test_a_using_declaration_of_what_comes_into_its_scope_goes():
    tree = small_tree(
        old_h="int one();\nint stay();",
        new_cpp="""
            #include "Old/Old.h"
            using Old::one;
            int there() { return one(); }""",
    )
    check_patch(
        tree,
        "move-symbol one --to New/New.h",
        snapshot("""\
=== New/New.cpp
 #include "iree/compiler/New/New.h"
-#include "iree/compiler/Old/Old.h"

 namespace mlir::iree_compiler::New {

-using Old::one;
 int there() { return one(); }

 } // namespace mlir::iree_compiler::New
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
"""),
        CPP,
    )
