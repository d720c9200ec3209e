import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_planner._edits.edit import apply_edits
from pipeline_planner._profiles.cpp import Cpp
from pipeline_planner._syntax.cpp.edits.includes import add_includes
from pipeline_planner._syntax.cpp.items import read_outline
from pipeline_planner._syntax.cpp.linked_names import read_linked_names
from pipeline_planner._syntax.cpp.namespaces import MAX_NESTING
from pipeline_planner._syntax.cpp.references import read_names
from pipeline_planner._syntax.cpp.scan import read_directives
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings

SETTINGS = Cpp(attribute_macros=("EXPORTED",)).settings()


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (b'#include "a.h"\n#  include <b.h> // why\n', [("a.h", 1), ("b.h", 2)]),
        (b'\xef\xbb\xbf#include "a.h"\r\n\t#include "b.h"', [("a.h", 1), ("b.h", 2)]),
        (b'// #include "a.h"\n/*\n#include "b.h"\n*/\n#include "c.h"\n', [("c.h", 5)]),
        (b'auto s = R"x(\n#include "a.h"\n)x";\n#include "b.h"\n', [("b.h", 4)]),
        (b'#if 0\n#include "a.h"\n#else\n#include "b.h"\n#endif\n', [("b.h", 4)]),
    ],
)
def test_includes(code, expected):
    assert [(include.spelled, include.line) for include in read_directives(code).includes] == expected


def test_an_include_knows_its_macros_and_that_a_guard_is_no_condition():
    scan = read_directives(
        b'#ifndef G\n#define G\n#include "a.h"\n#ifdef X\n#define GEN\n#include "b.inc"\n#endif\n#endif'
    )
    assert [(include.macros, include.conditional) for include in scan.includes] == [(("G",), False), (("GEN",), True)]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("namespace a::b { int f(int x = {}); }", [("a::b", "f", "function")]),
        ("namespace a { namespace { struct S : B<S> { int m; }; } }", [("a", "S", "class")]),
        ("class EXPORTED C {};\nenum class E { X };", [("", "C", "class"), ("", "E", "enum")]),
        ("template <typename T>\nT *A<T>::get() { return 0; }", [("", "get", "function")]),
        ("using A = int;\ntypedef int B;\nusing n::C;", [("", "A", "alias"), ("", "B", "alias"), ("", "C", "using")]),
        ('static cl::opt<bool> on("on", cl::init(1));', [("", "on", "variable")]),
        ("namespace a {\nM(X)\nint n;\n}\nint m;", [("a", "", "macro"), ("a", "n", "variable"), ("", "m", "variable")]),
        ("namespace a { int f() { ] ) @ } }\nint g();", [("a", "f", "function"), ("", "g", "function")]),
    ],
)
def test_declarations(code, expected):
    found = read_outline(code.encode(), SETTINGS).declarations
    assert [("::".join(d.scope), d.name, d.kind) for d in found] == expected


@pytest.mark.parametrize(("keyword", "is_whole"), [("decltype", True), ("decltype ", False)])
def test_a_class_is_read_whole_or_is_not_understood(keyword, is_whole):
    result = f"{keyword}(static_cast<a::B &>(p), static_cast<int>(*v), I::C())"
    body = "{\n    return [&p](S &os) { os << p; };\n  }"
    data = f"class Box {{\n  template <typename P>\n  static auto make(P &p) -> {result} {body}\n  int n;\n}};".encode()
    found = read_outline(data, SETTINGS).declarations[0]
    assert (found.understood, found.span.end == len(data)) == (is_whole, is_whole)


def test_a_declaration_takes_its_comment_and_not_a_banner():
    code = b"//===---===//\n// Title\n//===---===//\n/// Doc.\nint f(); // Tail.\nint g();\n"
    assert read_outline(code, SETTINGS).declarations[0].extent.of(code) == b"/// Doc.\nint f(); // Tail.\n"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("int f(A a) { B b; return g(a, b).h()->i; }", ["A", "B", "g"]),
        ("void f() { { int x; } use(x); }", ["use", "x"]),
        ("template <typename T> T f() { return T::make(U::make()); }", ["U::make"]),
        ("struct S { int m(); int n() { return m() + k(); } };", ["k"]),
        ("auto f() -> a::R { return ::a::\n  b<C>::d; }", ["a::R", "::a::b", "C"]),
        ("void f() { for (auto [x, y] : z) [w = x](Q q) { w(q, y); }; }", ["z", "Q"]),
        ("#define M(x) helper(1)\nint n = 1'000 + '\"' + N; // O \"P\"", ["N"]),
    ],
)
def test_references_leave_out_locals_and_members(code, expected):
    assert [reference.spelled for reference in read_names(code.encode(), SETTINGS).references] == expected


@pytest.mark.parametrize(
    ("code", "problem"),
    [
        (b"namespace a {\nvoid f() {\n", (2, "this brace is never closed")),
        (b"int n;\n}\n", (2, "this brace closes nothing")),
        (b"{" * 100_000, (1, f"braces are nested over the limit of {MAX_NESTING} deep")),
    ],
    ids=["half written", "stray brace", "too deep"],
)
def test_problems_are_located(code, problem):
    assert read_outline(code, SETTINGS).problems == (problem,)


@pytest.mark.parametrize(
    ("before", "header", "after"),
    [
        ('#include "m/a.h"\n#include "m/c.h"\n', "m/b.h", '#include "m/a.h"\n#include "m/b.h"\n#include "m/c.h"\n'),
        ('#include "own.h"\n\nint n;\n', "a.h", '#include "own.h"\n\n#include "a.h"\n\nint n;\n'),
        ('#include "a.h"\n', "optional", '#include <optional>\n\n#include "a.h"\n'),
        (
            "#ifndef G\n#define G\n\nint n;\n#endif\n",
            "a.h",
            '#ifndef G\n#define G\n\n#include "a.h"\n\nint n;\n#endif\n',
        ),
    ],
)
def test_adding_an_include(before, header, after):
    assert apply_edits(before.encode(), add_includes(before.encode(), [header], "own.h")).decode() == after


FRAGMENTS = b"""namespace|a::b|{|}|(|)|;|struct S|template <|>|::|using|enum|operator|"|'|R"(|/*|*/|//|\n|\r\n|\\|#if 0
|#endif\n|#include "|#define X|LLVM_DEBUG(|= {}|,
|\xe9|\xef\xbb\xbf|<<<<<<< x\n|typedef|int| |*|~|[|]|extern "C"|\0""".split(b"|")


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=40).map(b" ".join))
def test_any_bytes_are_read_with_spans_inside_them(data):
    assert len(blank_comments_and_strings(data)) == len(data)
    spans = [include.span for include in read_directives(data).includes]
    spans += [declaration.extent for declaration in read_outline(data, SETTINGS).declarations]
    assert all(0 <= start <= end <= len(data) for start, end in spans)
    assert all(data[r.offsets[0] :].startswith(r.parts[0].encode()) for r in read_names(data, SETTINGS).references)
    assert apply_edits(data, add_includes(data, [])) == data


@pytest.mark.parametrize(
    "code",
    [
        "#if A\nvoid f(int) {\n#elif B\nvoid f(char) {\n#else\nvoid f() {\n#endif\n}\n",
        "#if A\n#if B\nvoid f(int) {\n#else\nvoid f(char) {\n#endif\n#else\nvoid f() {\n#endif\n}\n",
        "int n = f(1\n#if A\n, 2);\n#else\n);\n#endif\n",
    ],
)
def test_a_bracket_in_each_branch_counts_once(code):
    assert read_directives(code.encode()).problems == ()
    # The parser sees all branches, so such a file must still not be edited.
    (problem,) = read_outline(code.encode(), SETTINGS).problems
    assert problem.message == "the branches of this #if share a bracket, which the parser cannot follow"
    assert len(read_directives(f"{code}void g() {{".encode()).problems) == 1


def test_a_brace_that_only_some_branches_open_is_unbalanced():
    assert len(read_directives(b"#if A\nvoid f() { {\n#else\nvoid f() {\n#endif\n}\n").problems) == 1


@pytest.mark.parametrize("default", ["';'", "'{'", "'\"'", '";"', "0 /* ; */", "0 // ;\n"])
def test_literals_and_comments_among_parameters_do_not_end_a_function_s_head(default):
    code = f'void f(T a = {default}) {{ g("x"); }}\nvoid h(T a = {default});\n'
    assert read_linked_names(code.encode()) == ((("", "f"),), ("h",))
