"""An include stays while the file may use anything that it supplies, by name or not."""

from inline_snapshot import snapshot

from tests.refactor.patches import check_patch, check_refusal
from tests.refactor.small_tree import CPP, small_tree


def test_an_include_that_supplies_nothing_used_goes():
    tree = small_tree(
        old_h="""
            struct Tile {
              int rows;
            };""",
        old_Print_h='#include "Old/Old.h"\nint operator*(Tile tile);',
        user_cpp="""
            #include "Old/Old.h"
            #include "Old/Print.h"
            int use() { return 2 * 3; }""",
    )
    check_patch(
        tree,
        "drop-include Old/Print.h --from User/User.cpp",
        snapshot("""\
=== User/User.cpp
 #include "iree/compiler/Old/Old.h"
-#include "iree/compiler/Old/Print.h"

 namespace mlir::iree_compiler::User {

"""),
        CPP,
    )


def test_an_operator_keeps_its_include():
    tree = small_tree(
        old_h="""
            struct Tile {
              int rows;
            };""",
        old_Print_h='#include "Old/Old.h"\nint operator*(Tile tile);',
        user_cpp="""
            #include "Old/Old.h"
            #include "Old/Print.h"
            int use() { return *Old::Tile{1}; }""",
    )
    check_refusal(
        tree,
        "drop-include Old/Print.h --from User/User.cpp",
        snapshot("""\
binding: User/User.cpp uses operator*, which Old/Print.h declares
User/User.cpp:2
"""),
    )


def test_a_specialisation_keeps_its_include():
    tree = small_tree(
        old_h="""
            struct Tile {
              int rows;
            };""",
        old_Info_h="""
            #include "Old/Old.h"
            int unused();
            //$
            namespace llvm {
            template <> struct DenseMapInfo<mlir::iree_compiler::Old::Tile> {};
            }""",
        user_cpp="""
            #include "Old/Info.h"
            #include "Old/Old.h"
            llvm::DenseMap<Old::Tile, int> seen;""",
    )
    check_refusal(
        tree,
        "drop-include Old/Info.h --from User/User.cpp",
        snapshot("""\
binding: User/User.cpp uses a specialisation of DenseMapInfo, which Old/Info.h declares
User/User.cpp:1
"""),
    )


def test_a_function_that_a_template_finds_keeps_its_include():
    tree = small_tree(
        old_h="""
            struct Tile {
              int rows;
            };
            template <typename T> int total(T item) { return costOf(item); }""",
        old_Cost_h='#include "Old/Old.h"\nint costOf(Tile tile);',
        user_cpp="""
            #include "Old/Cost.h"
            #include "Old/Old.h"
            int use() { return Old::total(Old::Tile{1}); }""",
    )
    check_refusal(
        tree,
        "drop-include Old/Cost.h --from User/User.cpp",
        snapshot("""\
binding: User/User.cpp uses costOf (through a template), which Old/Cost.h declares
User/User.cpp:1
"""),
    )


def test_the_type_behind_auto_keeps_its_include():
    tree = small_tree(
        old_h="struct Tile;\nTile *first();",
        old_Tile_h="""
            struct Tile {
              int rows;
            };""",
        user_cpp="""
            #include "Old/Old.h"
            #include "Old/Tile.h"
            int use() { return Old::first()->rows; }""",
    )
    check_refusal(
        tree,
        "drop-include Old/Tile.h --from User/User.cpp",
        snapshot("""\
binding: User/User.cpp uses the definition of Tile, which Old/Tile.h declares
User/User.cpp:2
"""),
    )


def test_a_macro_that_an_if_reads_keeps_its_include():
    tree = small_tree(
        old_Config_h="#define FAST 1",
        user_cpp="""
            #include "Old/Config.h"
            #if FAST
            int use();
            #endif""",
    )
    check_refusal(
        tree,
        "drop-include Old/Config.h --from User/User.cpp",
        snapshot("""\
binding: User/User.cpp uses the macro FAST, which Old/Config.h declares
User/User.cpp:1
"""),
    )


def test_a_macro_that_a_later_header_reads_keeps_its_include():
    tree = small_tree(
        old_Config_h="#define FAST 1",
        old_h="""
            #if FAST
            int stay();
            #endif""",
        user_cpp="""
            #include "Old/Config.h"
            #include "Old/Old.h"
            int use();""",
    )
    check_refusal(
        tree,
        "drop-include Old/Config.h --from User/User.cpp",
        snapshot("""\
binding: Old/Old.h reads the macro FAST, and does not include Old/Config.h itself
User/User.cpp:1
"""),
    )


def test_a_name_that_a_later_header_borrows_keeps_its_include():
    tree = small_tree(
        old_Base_h="""
            struct Tile {
              int rows;
            };""",
        old_h="int rows(Tile *tile);",
        user_cpp="""
            #include "Old/Base.h"
            #include "Old/Old.h"
            int use();""",
    )
    check_refusal(
        tree,
        "drop-include Old/Base.h --from User/User.cpp",
        snapshot("""\
binding: Old/Old.h uses Tile, and does not include Old/Base.h itself
User/User.cpp:1
"""),
    )


def test_a_registration_keeps_its_include():
    tree = small_tree(
        old_Hook_h="static Registration hook(1);",
        user_cpp='#include "Old/Hook.h"\nint use();',
    )
    check_refusal(
        tree,
        "drop-include Old/Hook.h --from User/User.cpp",
        snapshot("""\
binding: User/User.cpp uses the initialiser of hook, which Old/Hook.h declares
User/User.cpp:1
"""),
    )


def test_an_include_inside_an_enum_stays():
    tree = small_tree(
        extra={"~/Old/Kinds.h": "KIND(Dense)\n"},
        user_cpp="""
            enum Kind {
            #define KIND(name) name,
            #include "Old/Kinds.h"
            };""",
    )
    check_refusal(
        tree,
        "drop-include Old/Kinds.h --from User/User.cpp",
        snapshot("""\
binding: the text of Old/Kinds.h is part of the code of User/User.cpp
User/User.cpp:5
"""),
    )


def test_moved_code_gets_the_type_behind_auto():
    tree = small_tree(
        base_h="struct Tile;\nTile *first();",
        base_Tile_h="""
            struct Tile {
              int rows;
            };""",
        old_h="int rows();\nint stay();",
        old_cpp="""
            #include "Base/Base.h"
            #include "Base/Tile.h"
            int rows() { return Base::first()->rows; }
            int stay() { return 0; }""",
    )
    check_patch(
        tree,
        "move-symbol rows --to New/New.h",
        snapshot("""\
=== New/New.cpp (new)
+#include "iree/compiler/New/New.h"
+
+#include "iree/compiler/Base/Base.h"
+#include "iree/compiler/Base/Tile.h"
+
+namespace mlir::iree_compiler::New {
+
+int rows() { return Base::first()->rows; }
+
+} // namespace mlir::iree_compiler::New
=== New/New.h

 int there();

+int rows();
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.cpp
 #include "iree/compiler/Old/Old.h"
-#include "iree/compiler/Base/Base.h"
 #include "iree/compiler/Base/Tile.h"

 namespace mlir::iree_compiler::Old {

-int rows() { return Base::first()->rows; }
 int stay() { return 0; }

 } // namespace mlir::iree_compiler::Old
=== Old/Old.h

 namespace mlir::iree_compiler::Old {

-int rows();
 int stay();

 } // namespace mlir::iree_compiler::Old
"""),
        CPP,
    )


def test_an_include_under_an_if_does_not_serve_moved_code():
    tree = small_tree(
        base_h="int base();",
        old_h="int one();\nint stay();",
        old_cpp="""
            #include "Base/Base.h"
            int one() { return Base::base(); }
            int stay() { return 0; }""",
        new_cpp="""
            #ifndef NDEBUG
            #include "Base/Base.h"
            #endif
            //^
            int there() { return 0; }""",
    )
    check_patch(
        tree,
        "move-symbol one --to New/New.h",
        snapshot("""\
=== New/New.cpp
 #include "iree/compiler/New/New.h"
+
+#include "iree/compiler/Base/Base.h"
 #ifndef NDEBUG
 #include "iree/compiler/Base/Base.h"
 #endif
@@

 int there() { return 0; }

+int one() { return Base::base(); }
+
 } // namespace mlir::iree_compiler::New
=== New/New.h

 int there();

+int one();
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.cpp
 #include "iree/compiler/Old/Old.h"
-#include "iree/compiler/Base/Base.h"

 namespace mlir::iree_compiler::Old {

-int one() { return Base::base(); }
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


def test_an_operator_of_the_old_namespace_gets_a_using_declaration():
    tree = small_tree(
        old_h='int size();\nconstexpr int operator""_kb(unsigned long long n) { return n << 10; }',
        old_cpp="int size() { return 4_kb; }",
    )
    check_patch(
        tree,
        "move-symbol size --to New/New.h",
        snapshot("""\
=== Old/Old.cpp (deleted)
=== New/New.cpp (new)
+#include "iree/compiler/New/New.h"
+
+#include "iree/compiler/Old/Old.h"
+
+namespace mlir::iree_compiler::New {
+
+int size() {
+  using ::mlir::iree_compiler::Old::operator""_kb;
+  return 4_kb;
+}
+
+} // namespace mlir::iree_compiler::New
=== New/New.h

 int there();

+int size();
+
 } // namespace mlir::iree_compiler::New

 #endif // IREE_COMPILER_NEW_NEW_H_
=== Old/Old.h

 namespace mlir::iree_compiler::Old {

-int size();
 constexpr int operator""_kb(unsigned long long n) { return n << 10; }

 } // namespace mlir::iree_compiler::Old
"""),
        CPP,
    )


def test_a_file_outside_the_roots_is_not_left_broken():
    tree = small_tree(
        extra={"samples/main.cpp": '#include "iree/compiler/Old/Old.h"\nint n = Old::one();\n'},
        old_h="int one();\nint stay();",
    )
    check_refusal(
        tree,
        "move-symbol one --to New/New.h",
        snapshot("""\
unsupported: samples/main.cpp names one, and lies outside the profile's roots, so it cannot be updated
samples/main.cpp:2: one
"""),
    )


def test_an_outside_file_that_a_function_includes_is_not_given_to_other_code():
    table = 'int stay() {\n#include "tables/bits.h"\n}'
    tree = small_tree(
        old_h="int one();\nint stay();", old_cpp=f'#include "tool/api.h"\nint one() {{ return api_one(); }}\n{table}'
    )
    check_patch(
        tree,
        "move-symbol one --to New/New.h",
        snapshot("""\
=== New/New.cpp (new)
+#include "iree/compiler/New/New.h"
+
+#include "tool/api.h"
+
+namespace mlir::iree_compiler::New {
+
+int one() { return api_one(); }
+
+} // namespace mlir::iree_compiler::New
"""),
        "New.cpp",
    )


def test_code_does_not_leave_a_namespace_of_upstream_while_its_names_are_not_known():
    tree = small_tree(
        old_h='#include "mlir/Toy.h"\n'
        "int stay();\n//$\nnamespace mlir::toy {\ninline int one() { return getWidth(); }\n}"
    )
    check_refusal(
        tree,
        "move-symbol one --to New/New.h --namespace New",
        snapshot("""\
binding: New/New.h could no longer see the declaration of getWidth
Old/Old.h:13: getWidth may mean mlir::toy::getWidth, which is not in scope in New/New.h
"""),
    )
