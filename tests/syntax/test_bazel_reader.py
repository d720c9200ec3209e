import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_planner._syntax.bazel.cmake_mapping import read_cmake_mapping
from pipeline_planner._syntax.bazel.reader import expand_macro, read_build_file
from pipeline_planner._syntax.build.conditions import Branch

TWO_RULES = b'cc_library(\n    name = "a",\n    srcs = ["a.cpp"],\n)\n\ncc_library(\n    name = "b",\n)\n'


def srcs(value, before=""):
    return read_build_file(f'{before}\nr(name = "r", srcs = {value})'.encode()).rules[0].strings("srcs")


@pytest.mark.parametrize(
    ("value", "before", "expected"),
    [
        ('["a", "b"] + ["c"]', "", "a b c"),
        ("FILES", 'FILES = ["a"]\nFILES += ["b"]', "a b"),
        ('["%s.%s" % (n, "h") for n in ["a", "b"] if n != "b"]', "", "a.h"),
        ('["{}_{x}".format("a", x = "b")]', "", "a_b"),
        ('enforce_glob(["a"], include = ["*"])', "", "a"),
        ('["a"] + select({"x": ["b"], "y": ["c"]})', "", "a b c"),
    ],
)
def test_values_are_worked_out(value, before, expected):
    found = srcs(value, before)
    assert (found.texts, found.complete) == (expected.split(), True)


def test_an_entry_knows_its_line_and_whether_it_is_conditional():
    assert srcs('[\n"a"] + select({"x": [\n"b"]})').entries == (("a", 3, ()), ("b", 4, (Branch(("x",), "x"),)))


@pytest.mark.parametrize("value", ["LOADED", '["a"] + helper()', "[x for x in LOADED]", '["%s" % LOADED]'])
def test_what_is_unknown_is_marked(value):
    assert not srcs(value).complete


@pytest.mark.parametrize(
    "saved",
    [b"\xef\xbb\xbf" + TWO_RULES, TWO_RULES.replace(b"\n", b"\r\n"), TWO_RULES.rstrip() + b" # caf\xe9"],
)
def test_how_the_file_was_saved_does_not_matter(saved):
    assert read_build_file(saved) == read_build_file(TWO_RULES)


def test_a_half_written_rule_costs_only_itself():
    found = read_build_file(TWO_RULES.replace(b'"a.cpp"],\n)', b'"a.c'))
    assert [(rule.name, rule.line) for rule in found.rules] == [("b", 5)]
    assert [problem.line for problem in found.problems] == [3]


def test_both_sides_of_a_conflict_are_read():
    found = read_build_file(b'r(name = "r", srcs = [\n<<<<<<< HEAD\n"a",\n=======\n"b",\n>>>>>>> other\n])\n')
    assert found.rules[0].strings("srcs").texts == ["a", "b"]
    assert [problem.line for problem in found.problems] == [2]


@pytest.mark.parametrize(
    "text",
    [
        'a = ["x"]\n' + "a = a + a\n" * 60,
        'a = "xx"\n' + 'a = a.replace("x", a)\n' * 30,
        'a = ["x"]\n' + "a = [a, a]\n" * 60 + 'load(a, a)\nr(name = "r", srcs = select({"c": a}))',
        "x = " + "[" * 5000,
        "x = " + "1 + " * 50_000 + "1",
    ],
    ids=["list", "string", "shared", "brackets", "sum"],
)
def test_a_file_that_would_explode_gets_a_warning(text):
    assert read_build_file(text.encode()).problems


def test_a_macro_is_expanded_from_its_arguments():
    macro = b"""
def passes(title, td_file = None, **rest):
    if td_file == None:
        td_file = title + ".td"
    native.gentbl(name = title.lower(), td_file = td_file, **rest)
"""
    call = read_build_file(b'passes(title = "Fold", deps = [":x"])').rules[0]
    (made,) = expand_macro(macro, "passes", call.arguments()).rules
    assert (made.function, made.name, made.text("td_file")) == ("gentbl", "fold", "Fold.td")
    assert made.strings("deps").texts == [":x"]


def test_the_cmake_mapping_is_read_without_running_it():
    script = b"""
raise SystemExit
def setup(self):
    own = self.alias("@core")
    prefix = "a::b"
    self.update({f"{own}//x:y": [], "@m//:Utils": [""], "@m//:Two": ["One", f"{prefix}::Two"], "other": ["no"]})
"""
    assert read_cmake_mapping(script).targets == {"@core//x:y": (), "@m//:Utils": (), "@m//:Two": ("One", "a::b::Two")}


PIECES = st.sampled_from(
    [
        *(
            b"r(",
            b"name=",
            b"srcs=",
            b"x",
            b"x=",
            b'"a"',
            b'"%s"',
            b"[",
            b"]",
            b"(",
            b")",
            b"{",
            b"}",
            b",",
            b":",
            b"+",
        ),
        *(b"%", b"\n", b"\r", b"select(", b"glob(", b"enforce_glob(", b"load(", b" for x in ", b" if ", b" else "),
        *(b".format(", b".join(", b".get(", b".replace(", b"**", b"1", b"None", b"\xff", b"\0", b"def m(x):", b"#"),
    ]
)


@given(st.lists(PIECES, max_size=25).map(b"".join))
def test_nothing_crashes_the_readers(data):
    for found in (read_build_file(data), expand_macro(data, "m", "{}"), read_cmake_mapping(data)):
        assert all(problem.line >= 1 for problem in found.problems)
