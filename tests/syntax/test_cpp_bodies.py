import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_planner._syntax.cpp.bodies.definitions import UNREAD, read_body, read_definitions
from pipeline_planner._syntax.cpp.bodies.name_scan import read_flag_names, read_name_scan, read_possible_copies
from pipeline_planner._syntax.cpp.bodies.nodes import spell, walk
from pipeline_planner._syntax.cpp.settings import CppSettings

CODE = b"""namespace a::b {
static cl::opt<bool> flag("some-flag");
struct S : Base<S> { int x = 1; static bool y; void f(); };
using Alias = c::Nest<int>;
void S::f() { Guard g(rewriter); }
namespace { enum class E { One, Two }; }
int other(Hooks hooks = {}) {
  return 1 + 2;
}
}
"""


def definitions(data, interesting="."):
    return read_definitions(data, CppSettings(), interesting)


def test_definitions_have_their_scope_and_linkage():
    found = [(d.kind, d.qualified, d.is_private) for same in definitions(CODE).by_name.values() for d in same]
    assert found == [
        ("variable", "a::b::flag", True),
        ("struct", "a::b::S", False),
        ("variable", "a::b::S::y", False),
        ("function", "a::b::S::f", False),
        ("function", "a::b::S::f", False),
        ("alias", "a::b::Alias", False),
        ("enum", "a::b::E", True),
        ("function", "a::b::other", False),
    ]


def test_what_parses_as_a_function_in_a_body_is_a_variable():
    (variable,) = (node for node in walk(definitions(CODE).by_name["f"][1].value) if node.kind == "declare")
    assert (variable.text, [spell(child) for child in variable.children]) == ("g", ["Guard", "(rewriter)"])


def test_a_body_that_is_read_later_is_the_same():
    skipped = definitions(CODE, "Guard").by_name["other"][0].value
    assert skipped.kind == UNREAD
    assert read_body(CODE, CppSettings(), skipped.start, skipped.end) == definitions(CODE).by_name["other"][0].value


@pytest.mark.parametrize(
    ("written", "spelled"),
    [
        ("p->nest<A::B>() /* c */ .add(f<int>({.x = 1}))", "p.nest<A::B>().add(f<int>({.x = 1}))"),
        ("static_cast<int>(a) && !(b || c[0])", "a && !(b || c[0])"),
    ],
)
def test_spelling(written, spelled):
    body = definitions(f"int f() {{ return {written}; }}".encode()).by_name["f"][0].value
    assert spell(body.children[0].children[0]) == spelled


def test_a_name_scan_finds_what_starts_a_line():
    assert set(read_name_scan(CODE, ("Pass",)).names.split()) == {"S", "Alias", "flag", "S::f", "other"}
    assert read_flag_names(CODE) == ("some-flag",)


@given(
    st.integers(0, len(CODE)), st.integers(0, 40), st.binary(max_size=8) | st.sampled_from([b"{", b"(", b"\n#else\n"])
)
def test_damaged_code_is_read_with_spans_inside_it(start, length, inserted):
    data = CODE[:start] + inserted + CODE[start + length :]
    values = (d.value for same in definitions(data).by_name.values() for d in same if d.value)
    assert all(0 <= node.start <= node.end <= len(data) + data.count(b"{") for value in values for node in walk(value))
    assert not read_name_scan(data, ("Pass",)).is_interesting
    assert not read_possible_copies(data)


def test_a_parse_error_does_not_lose_the_namespace():
    data = b"namespace a {\nvoid f() { ODD_MACRO(x) else [ ; }\nnamespace b {\nvoid g() {}\n}\n}\n"
    assert definitions(data).by_name["g"][0].scope == "a::b"
