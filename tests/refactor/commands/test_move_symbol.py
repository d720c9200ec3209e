import shlex

import pytest

from pipeline_planner._base.errors import InputError, Refusal
from pipeline_planner._refactor.engine.planning import plan
from pipeline_planner._refactor.requests.move_symbol import MoveSymbol
from tests.refactor.planned import Planned
from tests.sample_tree import sample_project, sample_repository
from tests.trees import path, planner, write_tree

ORIGIN = "~/Dialect/Flow/Transforms/RegionOpUtils"
HOME = "~/Dialect/LinalgExt/Utils/Utils"
USER = "~/DispatchCreation/FormDispatchRegions.cpp"


def with_code(**code):
    """Files of the sample with code added at the end of their namespace: `h` and `cpp` of the origin, a `user`, and
    `home_h` and `home_cpp` of the destination."""
    names = {"h": f"{ORIGIN}.h", "cpp": f"{ORIGIN}.cpp", "user": USER, "home_h": f"{HOME}.h", "home_cpp": f"{HOME}.cpp"}
    files = {}
    for key, text in code.items():
        head, closer, tail = sample_project().read(path(names[key])).decode().rpartition("} // namespace")
        files[names[key]] = f"{head}{text}\n\n{closer}{tail}"
    return files


def moved(*names, to=f"{HOME}.h", origin=None, create=False, **code):
    base = sample_project(with_code(**code))
    return Planned(base, plan(base, MoveSymbol(names, path(to), create, origin=(path(origin),) if origin else ())))


def refusal(*names, **options):
    with pytest.raises(Refusal) as caught:
        moved(*names, **options)
    return caught.value


def test_the_last_use_takes_the_forbidden_include_and_dep_with_it():
    after = moved("isBitExtendOp")
    assert (
        "/// Returns true if `op` only widens the elements of its one input. bool isBitExtendOp(" in after[f"{HOME}.h"]
    )
    assert "bool isBitExtendOp(Operation *op) {" in after[f"{HOME}.cpp"]
    assert "isBitExtendOp" not in after[f"{ORIGIN}.h"]
    assert "Flow/" not in after["~/Dialect/LinalgExt/Transforms/FoldExtendsIntoMatmul.cpp"]
    assert "Flow" not in after["~/Dialect/LinalgExt/Transforms/BUILD.bazel"]
    assert "Removes the error" in after.said


def test_when_one_of_two_used_symbols_moves_the_old_include_stays():
    after = moved("one", h="int one();\nint two();", user="int sum = IREE::Flow::one() + IREE::Flow::two();")
    assert "IREE::LinalgExt::one() + IREE::Flow::two()" in after[USER]
    assert "Flow/Transforms/RegionOpUtils.h" in after[USER]
    assert "LinalgExt/Utils/Utils.h" in after[USER]


@pytest.mark.parametrize(
    ("user", "expected"),
    [
        ("using IREE::Flow::one;\nint n = one();", "using IREE::LinalgExt::one; int n = one();"),
        ("int f() {\n  using IREE::Flow::one;\n  return one();\n}", "using IREE::LinalgExt::one; return one();"),
        ("using namespace IREE::Flow;\nint n = one();", "int n = IREE::LinalgExt::one();"),
        ("namespace F = IREE::Flow;\nint n = F::one();", "int n = IREE::LinalgExt::one();"),
        ("int n = ::mlir::iree_compiler::IREE::Flow::one();", "= ::mlir::iree_compiler::IREE::LinalgExt::one();"),
        ("#define ONE IREE::Flow::one()", "#define ONE IREE::LinalgExt::one()"),
        ("void f() { LLVM_DEBUG(IREE::Flow::one()); }", "LLVM_DEBUG(IREE::LinalgExt::one());"),
        ("using namespace IREE::Flow;\nint f(int one) { return one; }", "int f(int one) { return one; }"),
        ("using namespace IREE::Flow;\nint f(Box box) { return box.one(); }", "return box.one();"),
        ('const char *text = "IREE::Flow::one()"; // IREE::Flow::one', '"IREE::Flow::one()"; // IREE::Flow::one'),
    ],
)
def test_each_way_of_naming_it_keeps_its_meaning(user, expected):
    assert expected in moved("one", h="int one();", user=user)[USER]


@pytest.mark.parametrize(
    ("names", "parameter", "expected"),
    [
        (["one"], "Box", "return GlobalOptimization::one(box)"),
        (["Box"], "Box", "return IREE::Flow::one(box)"),
        (["one", "Box"], "Box", "return one(box)"),
        # An upstream type leads to upstream's function of that name.
        (["one"], "Value", "return one(box)"),
    ],
)
def test_a_call_that_its_argument_no_longer_leads_to_the_function_names_it(names, parameter, expected):
    header = f"struct Box {{}};\nint one({parameter} box);"
    user = "int f(IREE::Flow::Box box) { return one(box); }"
    to = "~/GlobalOptimization/Utils.h" if names == ["one"] else f"{HOME}.h"
    caller = "~/GlobalOptimization/Passes.cpp"
    text = sample_project().read(path(caller)).decode()
    include = '#include "iree/compiler/Dialect/Flow/Transforms/RegionOpUtils.h"\n'
    base = sample_project(
        with_code(h=header), {caller: f"{include}{text}\nnamespace mlir::iree_compiler {{\n{user}\n}}\n"}
    )
    assert expected in Planned(base, plan(base, MoveSymbol(tuple(names), path(to))))[caller]


def test_a_directive_in_a_function_lasts_to_the_end_of_its_block():
    user = "int f() {\n  using namespace IREE::Flow;\n  return sizeof(Box) + sizeof(Bag);\n}\nint n = sizeof(Box);"
    after = moved("Box", h="struct Box {};\nstruct Bag {};", user=user)[USER]
    assert "return sizeof(IREE::LinalgExt::Box) + sizeof(Bag); } int n = sizeof(Box);" in after


def test_a_using_declaration_stays_qualified_when_the_name_comes_into_its_scope():
    after = moved("one", to="~/Utils/PassUtils.h", h="int one();", user="using IREE::Flow::one;")
    assert "using mlir::iree_compiler::one;" in after[USER]


@pytest.mark.parametrize(
    ("name", "header", "source"),
    [
        ("twice", "int twice(int n);\n\nfloat twice(float n);", "int twice(int n) { return 2 * n; }"),
        ("Box", "/// Holds one.\nstruct Box {\n  int get() const;\n};", "int Box::get() const { return 1; }"),
        ("Side", "enum class Side { Left, Right };", ""),
        ("kLimit", "constexpr int kLimit = 4;", ""),
        ("Sizes", "using Sizes = SmallVector<int64_t>;", ""),
        (
            "same",
            "template <typename T>\nT same(T t);",
            "template <typename T>\nT same(T t) {\n  return t;\n}\n\ntemplate int same<int>(int t);",
        ),
    ],
)
def test_each_kind_of_thing_moves_whole(name, header, source):
    after = moved(name, h=header, cpp=source)
    assert " ".join(header.split()) in after[f"{HOME}.h"]
    assert " ".join(source.split()) in after[f"{HOME}.cpp"]
    assert name not in after[f"{ORIGIN}.h"] + after[f"{ORIGIN}.cpp"]


def test_a_forward_declaration_follows_its_class_to_the_new_namespace():
    header = "namespace mlir::iree_compiler::IREE::Flow {\nstruct Box;\nint sizeOf(Box &box);\n}\n"
    base = sample_project(with_code(h="struct Box {};"), {"~/DispatchCreation/FusionUtils.h": header})
    after = Planned(base, plan(base, MoveSymbol(("Box",), path(f"{HOME}.h"))))["~/DispatchCreation/FusionUtils.h"]
    assert "namespace mlir::iree_compiler::IREE::LinalgExt { struct Box; }" in after
    assert "sizeOf(IREE::LinalgExt::Box &box)" in after
    assert "#include" not in after


def test_a_class_takes_its_operators_and_leaves_those_of_others():
    header = "struct Box {};\nstruct Bag {};\nbool operator==(Box a, Box b);\nbool operator==(Bag a, Bag b);"
    after = moved("Box", h=header, cpp="bool operator==(Box a, Box b) { return true; }")
    assert "bool operator==(Box a, Box b);" in after[f"{HOME}.h"]
    assert "bool operator==(Box a, Box b) {" in after[f"{HOME}.cpp"]
    assert "bool operator==(Bag a, Bag b);" in after[f"{ORIGIN}.h"]


@pytest.mark.parametrize(("inner", "expected"), [("Box", "Box"), ("Box<T>", "IREE::LinalgExt::Box<T>")])
def test_a_base_class_is_respelled_but_for_its_injected_name(inner, expected):
    header = "template <typename T>\nstruct Box {\n  Box(T t);\n};"
    user = f"using namespace IREE::Flow;\nstruct Crate : Box<int> {{\n  using {inner}::Box;\n}};"
    assert f"Crate : IREE::LinalgExt::Box<int> {{ using {expected}::Box; }};" in moved("Box", h=header, user=user)[USER]


def test_a_private_operator_is_copied_for_code_that_may_use_it():
    printers = "".join(f"static Stream &operator{sign}(Stream &s, Box box) {{ return s; }}\n" for sign in ("<<", ">>"))
    source = printers + "int one() {\n  out() << Box();\n  return 1;\n}"
    after = moved("one", h="int one();", cpp=source + "\nvoid two() { out() << Box(); }")
    assert "operator<<" in after[f"{HOME}.cpp"] and "operator>>" not in after[f"{HOME}.cpp"]
    assert "operator<<" in after[f"{ORIGIN}.cpp"]


def test_a_private_base_class_comes_along():
    source = "struct Base {\n  Base() {}\n};\nstruct Counter : Base {};\nint one() { return sizeof(Counter); }"
    assert "struct Base {" in moved("one", h="int one();", cpp=source)[f"{HOME}.cpp"]


def test_the_enumerators_of_a_plain_enum_follow_it():
    after = moved("Side", h="enum Side { Left, Right };", user="int side = IREE::Flow::Left;")
    assert "int side = IREE::LinalgExt::Left;" in after[USER]


def test_private_helpers_and_their_macros_come_along_and_shared_ones_are_copied():
    source = """#define BASE 3
namespace {
int own() { return BASE; }
} // namespace
static int shared() { return 2; }
int one() { return own() + shared(); }
int two() { return shared(); }"""
    after = moved("one", h="int one();\nint two();", cpp=source)
    assert "#define BASE 3" in after[f"{HOME}.cpp"]
    assert "namespace { int own() { return BASE; } } // namespace static int shared()" in after[f"{HOME}.cpp"]
    assert "own()" not in after[f"{ORIGIN}.cpp"]
    assert "static int shared()" in after[f"{ORIGIN}.cpp"]
    assert "shared: copied" in after.said


def test_a_private_helper_that_the_destination_has_word_for_word_is_used_there():
    helper = 'static const char *name() { return "%s"; }'
    code = {"h": "int one();", "cpp": helper % "a" + "\nint one() { return *name(); }"}
    assert moved("one", home_cpp=helper % "a", **code)[f"{HOME}.cpp"].count("static const char *name()") == 1
    assert refusal("one", home_cpp=helper % "b", **code).kind == "conflict"


def test_a_helper_that_moves_into_its_user_can_see_the_alias_that_both_files_had():
    alias = "using Count = int;\n"
    source, user = f"{alias}int one() {{ return Count(1); }}", f"{alias}Count n = IREE::Flow::one();"
    after = moved("one", to=USER, h="int one();", cpp=source, user=user)[USER]
    assert after.count("using Count") == 1
    assert after.index("using Count") < after.index("static int one()")


def test_a_type_that_a_header_announces_is_not_copied():
    header = "enum class Verdict;\nVerdict judge();\nbool one();"
    source = "enum class Verdict { Yes };\nbool one() { return judge() == Verdict::Yes; }"
    assert "definition of Verdict" in refusal("one", h=header, cpp=source).reason


def test_a_copy_in_the_same_namespace_becomes_static():
    source = "int shared() { return 2; }\nint one() { return shared(); }\nint two() { return shared(); }"
    sibling = "~/Dialect/Flow/Transforms/Counts"
    after = moved("one", to=f"{sibling}.h", create=True, h="int one();\nint two();", cpp=source)
    assert "static int shared()" in after[f"{sibling}.cpp"]
    assert "static int shared()" not in after[f"{ORIGIN}.cpp"]


@pytest.mark.parametrize(
    ("state", "use"),
    [
        ("static int calls = 0;", "calls"),
        ("static int &calls() {\n  static int count = 0;\n  return count;\n}", "calls()"),
        ("static int &calls() {\n  thread_local std::vector<int> count(1);\n  return count[0];\n}", "calls()"),
        ("struct calls {\n  static inline int count = 0;\n};", "calls::count"),
    ],
)
def test_shared_state_is_not_copied_and_its_other_users_are_offered_a_move_too(state, use):
    source = f"{state}\nstatic int peek() {{ return {use}; }}\nint one() {{ return ++{use}; }}\n"
    code = {"h": "int one();\nint two();", "cpp": source + "int two() { return peek(); }"}
    refused = refusal("one", **code)
    assert "calls holds state" in refused.reason
    assert [step.partition(" --to")[0] for step in refused.next_steps] == ["planner move-symbol one two"]
    assert "calls" not in moved("one", "two", **code)[f"{ORIGIN}.cpp"]


@pytest.mark.parametrize(
    "helper",
    [
        "static int base() {\n  static const int table[] = {1};\n  return table[0];\n}",
        "static int base() {\n  constexpr static int n = 1; // static int m;\n  return static_cast<int>(n);\n}",
        "struct base {\n  static int get(int n = 0) { return n; }\n  operator int() { return 1; }\n};",
    ],
)
def test_a_helper_whose_statics_hold_no_state_is_copied(helper):
    source = f"{helper}\nint one() {{ return base(); }}\nint two() {{ return base(); }}"
    assert "base: copied" in moved("one", h="int one();\nint two();", cpp=source).said


def test_a_class_that_was_only_announced_is_announced_again():
    announcement = "namespace mlir::iree_compiler::DispatchCreation {\nstruct Choices;\n}\n"
    code = with_code(h="int one(const DispatchCreation::Choices *choices);")
    opening = "namespace mlir::iree_compiler::IREE::Flow {"
    code[f"{ORIGIN}.h"] = code[f"{ORIGIN}.h"].replace(opening, announcement + opening, 1)
    base = sample_project(code, {"~/DispatchCreation/Choices.h": announcement.replace(";", " {};")})
    home = Planned(base, plan(base, MoveSymbol(("one",), path(f"{HOME}.h"))))[f"{HOME}.h"]
    assert "namespace mlir::iree_compiler::DispatchCreation { struct Choices; }" in home
    assert "Choices.h" not in home


def test_a_private_twin_beside_the_destination_gives_way():
    neighbour = "~/Dialect/LinalgExt/Utils/Twin.cpp"
    text = '#include "iree/compiler/Dialect/LinalgExt/Utils/Utils.h"\n\n'
    text += (
        "namespace mlir::iree_compiler::IREE::LinalgExt {\n\nstatic int one() { return %d; }\n\nint n = one();\n\n}\n"
    )
    code = with_code(h="int one();", cpp="int one() { return 1; }")
    request = MoveSymbol(("one",), path(f"{HOME}.h"), origin=(path(f"{ORIGIN}.h"),))
    base = sample_project(code, {neighbour: text % 1})
    after = Planned(base, plan(base, request))
    assert "static" not in after[neighbour] and "int n = one();" in after[neighbour]
    with pytest.raises(Refusal, match="defined twice"):
        plan(sample_project(code, {neighbour: text % 2}), request)


@pytest.mark.parametrize(
    "user",
    [
        "using namespace IREE::Tools;\n\nint n = one();",
        "namespace T = IREE::Tools;\n\nint n = T::one();",
        "int f() {\n  using namespace IREE::Tools;\n  return one();\n}",
    ],
)
def test_a_directive_goes_with_the_last_header_that_declares_its_namespace(user):
    header = "namespace mlir::iree_compiler::IREE::Tools {\nint one();\nint two();\n}\n"
    text = f'#include "iree/compiler/Utils/Tools.h"\n\nnamespace mlir::iree_compiler {{\n\n{user}\n\n}}\n'
    base = sample_project({"~/Utils/Tools.h": header, "~/DispatchCreation/User.cpp": text})
    after = Planned(base, plan(base, MoveSymbol(("one",), path(f"{HOME}.h"))))["~/DispatchCreation/User.cpp"]
    assert "Tools" not in after and "IREE::LinalgExt::one()" in after


def test_a_forbidden_edge_that_only_changes_its_header_is_carried():
    after = moved("isBitExtendOp", to="~/Dialect/Flow/Transforms/Widths.h", create=True)
    assert "Flow/Transforms/Widths.h" in after["~/Dialect/LinalgExt/Transforms/FoldExtendsIntoMatmul.cpp"]
    assert "Carried along" in after.said
    assert "Removes the error" not in after.said


def test_a_private_function_becomes_public():
    after = moved("pad", cpp="/// Rounds up.\nstatic int pad(int n, int to = 4) { return n + to; }\nint x = pad(1);")
    assert "/// Rounds up. int pad(int n, int to = 4);" in after[f"{HOME}.h"]
    assert "} int pad(int n, int to) { return n + to; }" in after[f"{HOME}.cpp"]
    assert "int x = IREE::LinalgExt::pad(1);" in after[f"{ORIGIN}.cpp"]


def test_a_helper_can_move_into_its_only_user():
    after = moved(
        "one", to=USER, h="/// One.\nint one();", cpp="int one() { return 1; }", user="int n = IREE::Flow::one();"
    )
    assert "/// One. static int one() { return 1; }" in after[USER]
    assert "int n = one();" in after[USER]


def test_an_upstream_name_is_not_captured_by_the_new_namespace():
    after = moved("one", h="int one();", cpp="int one() { return kRows; }", home_h="constexpr int kRows = 2;")
    assert "return mlir::kRows;" in after[f"{HOME}.cpp"]


def test_a_captured_call_is_refused_while_its_namespace_is_not_known():
    assert "could come to mean" in refusal("one", h="int one();", cpp="int one() { return getRowCount({}); }").reason


def test_moved_code_gets_the_upstream_includes_that_its_names_need():
    source = sample_project().read(path(f"{ORIGIN}.cpp")).decode()
    code = with_code(h="bool one(Value v);", cpp="bool one(Value v) { return matchPattern(v, m_One()); }")
    first = source.splitlines()[0]
    code[f"{ORIGIN}.cpp"] = code[f"{ORIGIN}.cpp"].replace(
        first, f'{first}\n#include "mlir/IR/Matchers.h"\n#include "mlir/IR/Dominance.h"'
    )
    base = sample_project(code)
    after = Planned(base, plan(base, MoveSymbol(("one",), path(f"{HOME}.h"))))
    assert "mlir/IR/Matchers.h" in after[f"{HOME}.cpp"]
    assert "Dominance.h" not in after[f"{HOME}.cpp"]
    assert "mlir/IR/Matchers.h" in after[f"{ORIGIN}.cpp"]


@pytest.mark.parametrize(("name", "expected"), [("iree_io_stream_t", 1), ("iree_host_size_t", 2)])
def test_moved_code_gets_includes_from_outside_upstream_too(name, expected):
    code = with_code(h=f"int one({name} *stream);")
    includes = '#include "iree/base/api.h"\n#include "iree/io/stream.h"\n#include '
    code[f"{ORIGIN}.h"] = code[f"{ORIGIN}.h"].replace("#include ", includes, 1)
    base = sample_project(code)
    home = Planned(base, plan(base, MoveSymbol(("one",), path(f"{HOME}.h"))))[f"{HOME}.h"]
    assert "iree/io/stream.h" in home
    assert home.count("iree/io/") + home.count("iree/base/") == expected


def test_a_new_header_does_not_rely_on_an_include_that_the_old_one_loses():
    code = with_code(h="enum class Side { Left };\nstruct Box {\n  Side side;\n  Lid lid;\n};")
    code[f"{ORIGIN}.h"] = code[f"{ORIGIN}.h"].replace("#include ", '#include "iree/compiler/Utils/Lid.h"\n#include ', 1)
    base = sample_project(code, {"~/Utils/Lid.h": "namespace mlir::iree_compiler {\nstruct Lid {};\n}\n"})
    home = "~/Dialect/Flow/Transforms/Box.h"
    after = Planned(base, plan(base, MoveSymbol(("Box",), path(home), create=True)))
    assert "Lid.h" in after[home] and "Lid.h" not in after[f"{ORIGIN}.h"]


def test_a_new_header_gets_a_guard_its_neighbours_namespace_and_a_build_entry():
    after = moved("isBitExtendOp", to="~/Dialect/LinalgExt/Utils/Widths.h", create=True)
    header = after["~/Dialect/LinalgExt/Utils/Widths.h"]
    assert header.startswith("#ifndef IREE_COMPILER_DIALECT_LINALGEXT_UTILS_WIDTHS_H_")
    assert "namespace mlir::iree_compiler::IREE::LinalgExt {" in header
    assert '"Widths.cpp"' in after["~/Dialect/LinalgExt/Utils/CMakeLists.txt"]


def test_a_header_left_empty_goes_with_its_source_and_includes():
    after = moved("getTransposedType", "createTranspose", to="~/DispatchCreation/FusionUtils.h")
    assert "~/GlobalOptimization/Utils.h" not in after
    assert "~/GlobalOptimization/Utils.cpp" not in after
    assert after.naming("GlobalOptimization/Utils.h") == []


def test_a_public_helper_that_cannot_stay_behind_is_named_in_a_command_that_works(tmp_path):
    code = with_code(h="struct Width {};\nWidth widthOf(Value v);\ninline bool isWide(Value v) { return widthOf(v); }")
    root = write_tree(sample_repository(tmp_path), code)
    code, _, error = planner("move-symbol", "isWide", "--to", "Dialect/LinalgExt/Utils/Utils.h", cwd=root)
    [command] = [line for line in error.splitlines() if "planner move-symbol" in line]
    assert code == 3
    assert "isWide widthOf Width" in command
    assert planner(*shlex.split(command)[1:], cwd=root).code == 0


def test_headers_of_one_target_do_not_come_to_include_each_other():
    header = "struct Box {};\nint one(Box box);\ninline int two() { return one(Box()); }"
    options = {"to": "~/Dialect/Flow/Transforms/Counts.h", "create": True, "h": header}
    refused = refusal("one", **options)
    assert refused.kind == "cycle" and "would include each other" in refused.reason
    assert "move-symbol one Box " in refused.next_steps[0]
    assert "RegionOpUtils.h" not in moved("one", "Box", **options)["~/Dialect/Flow/Transforms/Counts.h"]


def test_a_helper_that_names_its_dialects_ops_cannot_go_below_them():
    refused = refusal("wrapOpInDispatchRegion", to="~/Dialect/Util/IR/UtilOps.h")
    assert refused.kind in ("cycle", "layering")
    assert "DispatchRegionOp" in refused.reason


def test_a_name_that_the_destination_has_is_a_conflict():
    code = {
        "h": "int one();",
        "cpp": "int one() { return 1; }",
        "home_h": "int one();",
        "home_cpp": "int one() { return 2; }",
    }
    assert refusal("one", origin=f"{ORIGIN}.h", **code).kind == "conflict"


@pytest.mark.parametrize("header", ["#ifdef FAST\nint one(\n#endif\n);", "int one();\nvoid broken() {"])
def test_what_was_not_understood_is_not_edited(header):
    assert refusal("one", h=header).kind == "unsupported"


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("isBitExtendOps", {}, "did you mean isBitExtendOp"),
        ("isBitExtendOp", {"to": "~/Utils/New.h"}, "--create"),
        ("isBitExtendOp", {"to": "../Out.h", "create": True}, "inside the tree"),
        ("isBitExtendOp", {"to": f"{ORIGIN}.h"}, "already"),
        ("one", {"h": "int one();", "home_h": "int one();"}, "ambiguous"),
    ],
)
def test_bad_input_names_its_cause(name, options, message):
    with pytest.raises(InputError, match=message):
        moved(name, **options)
