import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_planner._profiles.cpp import Cpp
from pipeline_planner._syntax.cpp.headers.records import read_record_names
from pipeline_planner._syntax.cpp.headers.summary import Inclusion, read_header
from pipeline_planner._syntax.cpp.items import read_outline
from tests.upstream_tree import installed_headers


def exports(code):
    found = read_header(code.encode()).exports
    return [f"{kind} {scope}::{name}" for name in found for scope, kind, *_ in found[name] if kind != "namespace"]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("namespace a::b { class C; struct D : E<F> { int g(); }; }", ["forward a::b::C", "class a::b::D"]),
        ("namespace a { inline namespace v1 { int f(); } } int g;", ["function a::f", "value ::g"]),
        ('extern "C" { void f(void); }', ["function ::f"]),
        ("class LLVM_ABI [[nodiscard]] C final {};", ["class ::C"]),
        ("template <class T, int N = (1 > 2)> T f(T t = {}) { class Local {}; }", ["function ::f"]),
        ("template <class T> decltype(auto) first(T t);", ["function ::first"]),
        ("template <> struct Info<C> {};", ["specialization ::Info"]),
        ("enum E { A, B = 2 }; enum class F { C };", ["class ::E", "value ::A", "value ::B", "class ::F"]),
        (
            "using A = b::C; using b::D; typedef int (*F)(int); using namespace b;",
            ["alias ::A", "alias ::D", "alias ::F"],
        ),
        ("inline int C::member() { return 0; }", []),
        (
            "// class A;\n/* class B; */ auto s = R\"x(}; class C;)x\"; char c = '{'; class D;",
            ["value ::s", "value ::c", "forward ::D"],
        ),
        ("#define KEPT 1\n#define GONE {\n#undef GONE\n", ["macro ::KEPT"]),
        ("namespace a {\nDECLARE_THINGS(Widget)\n}", ["maybe a::Widget"]),
    ],
)
def test_what_a_header_declares(code, expected):
    assert exports(code) == expected


def test_only_includes_under_no_condition_count():
    code = b"""#ifndef GUARD\n#define GUARD\n#include "a.h"\n#if X\n#include "b.h"\n#else\n#include "c.h"\n#endif
        namespace n {\n#define GET_OPS\n#include <d.inc>\n}\n#endif"""
    assert read_header(code).includes == (Inclusion("a.h", "", ("GUARD",)), Inclusion("d.inc", "n", ("GET_OPS",)))


def test_results_and_extensions_leave_out_the_headers_own_types():
    found = read_header(
        b"class Own { Other get(); Own copy(); }; bool operator<(Left, Right); bool operator>(Own, Own);"
    )
    assert found.results == {"get": ("Other",), "copy": ()}
    assert found.extensions == (("<", "Left", "Right"),)


def test_the_names_that_records_may_generate():
    found = read_record_names(b"""
        include "Base.td"
        def Toy_Dialect : Dialect { let cppNamespace = "::mlir::toy"; let description = [{
        def Example_Op : Op; }]; }
        def Toy_SpinOp : Toy_Op<"spin">;
        def Unwind : Pass<"unwind">;
    """)
    assert found[:3] == (("Base.td",), ("mlir::toy",), ("SpinOp", "SpinOpAdaptor", "ToyDialect"))
    assert found.pass_names == {"createUnwind": "GEN_PASS_DECL_UNWIND", "UnwindOptions": "GEN_PASS_DECL_UNWIND"}


PIECES = ["{", "}", ";", "(", ")", "<", ">", "=", '"', "\xff", "\n#", "else", "endif", "include", "define", "namespace"]
PIECES += ["class", "enum", "template", "using", "typedef", "operator", "A_B", "x", "::", "/*", 'R"(']


@given(st.lists(st.lists(st.sampled_from(PIECES)).map(" ".join)))
def test_what_follows_does_not_change_what_was_declared(lines):
    assert exports("\n".join(["class First {};", *lines]))[0] == "class ::First"


def test_it_finds_what_the_item_tree_finds_in_mlirs_headers():
    top, missed, count = installed_headers(), [], 0
    for file in [*top.glob("mlir/Transforms/*.h"), *top.glob("mlir/Pass/*.h"), *top.glob("mlir/Dialect/SCF/*/*.h")]:
        found = read_header(data := file.read_bytes()).exports
        for item in read_outline(data, Cpp().settings()).declarations:
            if item.kind in ("function", "class", "enum", "alias") and item.name.isidentifier() and not item.qualifier:
                count += 1
                if "::".join(item.scope) not in [export[0] for export in found.get(item.name, ())]:
                    missed.append((file.name, item.name))
    assert count > 300
    assert missed == []
