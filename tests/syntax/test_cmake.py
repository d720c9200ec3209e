import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_planner._edits.edit import apply_edits
from pipeline_planner._syntax.cmake import edits
from pipeline_planner._syntax.cmake.lexer import lex
from pipeline_planner._syntax.cmake.reader import read_cmake_file
from tests.build_files import call

ORDER = ("NAME", "HDRS", "SRCS", "DEPS")


def words(text):
    return [word for word, _ in read_cmake_file(text.encode()).calls[-1].words]


def declaration(data):
    return edits.declarations(data, lambda command: command.endswith("library"))["A"]


def added(text, keyword, word):
    data = text.encode()
    return apply_edits(data, declaration(data).add(keyword, word, quoted=keyword == "HDRS", order=ORDER)).decode()


def removed(text, keyword, word, **options):
    data = text.encode()
    return apply_edits(data, declaration(data).remove(keyword, word, **options)).decode()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('F (a "b c" [=[d)]=] # e)\n #[[ f) ]] -DG="h i" (j))', ["a", "b c", "d)", '-DG="h i"', "j"]),
        ("set(X a b)\nlist(APPEND X c)\nf(${X} ${Y} p/${X})", ["a", "b", "c", "${Y}", "p/a;b;c"]),
        ("set(X a)\nif(C)\nset(X b)\nendif()\nf(${X})", ["a", "b"]),
        ('file(GLOB X LIST_DIRECTORIES false RELATIVE ${D} CONFIGURE_DEPENDS *.mlir)\nf("${X}")', ["*.mlir"]),
        ("f(a)\nfunction(g)\nf(b)\nendfunction()", ["a"]),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


def test_libraries_in_capitals_are_not_keywords():
    sections = read_cmake_file(call("IR", DEPS="MLIRIR").encode()).calls[0].sections()
    assert sections == {"": [], "NAME": [("IR", 3)], "DEPS": [("MLIRIR", 5)], "PUBLIC": []}


@pytest.mark.parametrize(
    ("data", "line"),
    [
        (b"a()\nb(\n", 2),
        (b'a()\n\nb("x)\n', 3),
        (b"a(\n<<<<<<< HEAD\nx\n=======\n>>>>>>> b\n)\n", 2),
        (b"set(X aaaaaaaa)\n" + b"set(X ${X}${X})\n" * 40, 17),
    ],
)
def test_damage_is_located(data, line):
    assert read_cmake_file(data).problems[0].line == line


def test_lists_stay_as_the_generator_writes_them():
    small, large = call("A", SRCS="b.cpp", DEPS=""), call("A", HDRS="a.h", SRCS="a.cpp b.cpp c.cpp", DEPS="X")
    changes = (("SRCS", "c.cpp"), ("SRCS", "a.cpp"), ("HDRS", "a.h"), ("DEPS", "X"))
    text = small
    for keyword, word in changes:
        text = added(text, keyword, word)
    assert text == large
    for keyword, word in changes:
        text = removed(text, keyword, word, keep_keyword=keyword == "DEPS")
    assert text == small


@pytest.mark.parametrize(
    ("without", "keyword", "word", "expected"),
    [
        ("add_library(A a.cpp c.cpp)", "", "b.cpp", "add_library(A a.cpp b.cpp c.cpp)"),
        ("add_library(A\n\tb.cpp # why\n)", "", "c.cpp", "add_library(A\n\tb.cpp # why\n\tc.cpp\n)"),
        ("add_library(A\n  a.cpp\n  PUBLIC\n  X)", "PUBLIC", "Y", "add_library(A\n  a.cpp\n  PUBLIC\n  X\n  Y)"),
    ],
)
def test_hand_written_layouts_are_followed(without, keyword, word, expected):
    assert added(without, keyword, word) == expected
    assert removed(expected, keyword, word) == without


def test_a_word_leaves_every_branch_of_a_variable():
    branches = 'set(V "")\nif(C)\n  list(APPEND V X)\n  list(APPEND V Y)\nelse()\n  list(APPEND V X)\nendif()\n'
    library = call("A", DEPS="${V}")
    assert removed(branches + library, "DEPS", "X") == 'set(V "")\nif(C)\n  list(APPEND V Y)\nendif()\n' + library


def test_subdirectories_are_added_in_order_unless_all_are():
    def with_b(data):
        return apply_edits(data, edits.add_subdirectory(data, "b", lambda command: command == "all"))

    two = b"add_subdirectory(a)\nadd_subdirectory(c)\n"
    assert with_b(two) == b"add_subdirectory(a)\nadd_subdirectory(b)\nadd_subdirectory(c)\n"
    assert apply_edits(with_b(two), edits.remove_subdirectory(with_b(two), "b")) == two
    assert with_b(b"all()\n") == b"all()\n"


PIECES = [
    b"set",
    b"list",
    b"file",
    b"GLOB",
    b"APPEND",
    b"${a}",
    b"a",
    b"\xff",
    *(bytes([c]) for c in b'() \n\r"#[]=\\'),
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map(b"".join))
def test_every_argument_is_where_the_lexer_says(data):
    read_cmake_file(data)
    for argument in (argument for command in lex(data)[0] for argument in command.arguments):
        assert argument.text.encode(errors="surrogateescape") in data[argument.start : argument.end]
        assert argument.line == data.count(b"\n", 0, argument.start) + 1
