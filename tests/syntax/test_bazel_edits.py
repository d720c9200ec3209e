import subprocess
import sys
from textwrap import dedent, indent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_planner._edits.edit import apply_edits, insertion
from pipeline_planner._syntax.bazel import edits, rule_edits
from pipeline_planner._syntax.bazel.edited_file import NotEditableError
from pipeline_planner._syntax.bazel.reader import read_build_file
from pipeline_planner._syntax.build.comments import NO_COMMENTS, Comments, comments_of
from tests.build_files import assert_formatted
from tests.cli.test_check import REPOSITORY


def rule(body):
    return f'cc_library(\n    name = "r",\n{indent(dedent(body).lstrip(), "    ")})\n'.encode()


def deps(*lines):
    return rule("deps = [\n" + "".join(f"    {line}\n" for line in lines) + "],\n")


def added(data, text, attribute="deps", comments=NO_COMMENTS):
    result = apply_edits(data, edits.add_entry(data, "r", attribute, text, comments))
    assert_formatted(result)
    return result


def removed(data, text, attribute="deps"):
    result = apply_edits(data, edits.remove_entry(data, "r", attribute, text))
    assert_formatted(result)
    return result


def test_labels_sort_as_buildifier_sorts_them():
    ordered = ["a.cpp", "a_b.cpp", ":b", "//a", "//a:z", "//a/b", "@x//a"]
    data = rule("")
    for text in sorted(ordered, reverse=True):
        data = added(data, text)
    assert data == deps(*(f'"{text}",' for text in ordered))


def test_an_entry_keeps_its_trailing_comment():
    data = deps('":a",  # why a', '":c",  # why c')
    assert added(data, ":b", comments=Comments((), b"# why b")) == deps(
        '":a",  # why a', '":b",  # why b', '":c",  # why c'
    )
    assert removed(data, ":a") == deps('":c",  # why c')
    assert comments_of(data, 4) == Comments((), b"# why a")


def test_a_list_marked_do_not_sort_keeps_its_order():
    data = deps("# do not sort", '":z",', '":a",')
    assert added(data, ":m") == deps("# do not sort", '":z",', '":a",', '":m",')
    assert removed(data, ":z") == deps("# do not sort", '":a",')


def test_a_comment_above_an_entry_stays_with_it():
    data = deps("# about b", '":b",', "# tools", '":x",', '":y",')
    assert added(data, ":a") == deps('":a",', "# about b", '":b",', "# tools", '":x",', '":y",')
    assert removed(data, ":b") == deps("# tools", '":x",', '":y",')
    assert removed(data, ":x") == deps("# about b", '":b",', "# tools", '":y",')


SELECT = """
    deps = %sselect({
        ":linux": [
            ":a",%s
        ],
        "//conditions:default": [%s],
    }),
    """


def test_a_dep_in_two_select_branches_leaves_both():
    data = rule(SELECT % ("", '\n            ":b",', '":b"'))
    assert removed(data, ":b") == rule(SELECT % ("", "", ""))


def test_a_new_dep_goes_outside_the_select():
    assert added(rule(SELECT % ("", "", "")), ":n") == rule(SELECT % ('[":n"] + ', "", ""))


def test_attributes_come_and_go_in_their_place():
    without = rule('srcs = ["a.cpp"],\ndeps = [":a"],\n')
    with_header = rule('srcs = ["a.cpp"],\nhdrs = ["a.h"],\ndeps = [":a"],\n')
    assert added(without, "a.h", "hdrs") == with_header
    assert removed(with_header, "a.h", "hdrs") == without


def test_a_glob_gains_and_loses_its_exclude():
    glob = 'srcs = enforce_glob(\n    ["a.mlir"],\n    include = ["*.mlir"],\n%s),\n'
    excluding = rule(glob % '    exclude = ["b.mlir"],\n')
    assert added(rule(glob % ""), "b.mlir", edits.EXCLUDE) == excluding
    assert removed(excluding, "b.mlir", edits.EXCLUDE) == rule(glob % "")


def test_a_variable_is_edited_only_if_no_other_rule_uses_it():
    own = b'DEPS = [\n    ":a",\n    ":b",\n]\n\n' + rule("deps = DEPS,\n")
    assert removed(own, ":a") == own.replace(b'    ":a",\n', b"")
    shared = own + b'\ncc_library(\n    name = "other",\n    deps = DEPS,\n)\n'
    assert b'deps = [":n"] + DEPS' in added(shared, ":n")
    with pytest.raises(NotEditableError):
        removed(shared, ":a")


@pytest.mark.parametrize("data", [b'[r(name = n, deps = [":a"]) for n in ["r"]]\n', deps('":a",') + b"broken(\n"])
def test_what_is_not_written_out_is_refused(data):
    with pytest.raises(NotEditableError):
        edits.remove_entry(data, "r", "deps", ":a")


def test_offsets_hold_after_a_byte_order_mark_and_other_encodings():
    data = b'\xef\xbb\xbfr(name = "r", tags = ["\xe9\xc3\xa9"], deps = [":a", ":b"])'
    assert apply_edits(data, edits.remove_entry(data, "r", "deps", ":a")) == data.replace(b'":a", ', b"")


def test_an_emptied_rule_keeps_its_glob_and_the_attributes_asked_for():
    model = b'suite(name = "a", srcs = enforce_glob(["a.x"], include = ["*.x"]), cfg = "c", tags = ["t"])'
    expected = 'srcs = enforce_glob(\n    [],\n    include = ["*.x"],\n),\ncfg = "c",\n'
    assert rule_edits.emptied(model, "r", ["cfg"]) + b"\n" == rule(expected).replace(b"cc_library", b"suite")


def test_loads_come_and_go():
    bare = b"# Licence\n\npackage()\n"
    data = bare
    for module, name in (("//b:x.bzl", "z"), ("//a:x.bzl", "m"), ("//b:x.bzl", "y")):
        data = apply_edits(data, rule_edits.add_load(data, module, name))
    assert data == b'# Licence\n\nload("//a:x.bzl", "m")\nload("//b:x.bzl", "y", "z")\n\npackage()\n'
    assert apply_edits(data, rule_edits.remove_unused_loads(data, ["m", "y", "z"])) == bare


@given(st.lists(st.text("ab.:/@", min_size=1, max_size=4), unique=True, min_size=1, max_size=6))
def test_adding_entries_and_removing_them_gives_the_same_bytes(texts):
    data = rule("")
    for text in texts:
        data = apply_edits(data, edits.add_entry(data, "r", "deps", text))
    listed = read_build_file(data).rules[0].strings("deps").texts
    assert [edits.sort_key(text) for text in listed] == sorted(map(edits.sort_key, texts))
    for text in texts:
        data = apply_edits(data, edits.remove_entry(data, "r", "deps", text))
    assert data == rule("")


def edited(data, edit, *arguments):
    return apply_edits(data, edit(data, *arguments))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('[\n  ":a"  # last\n]', '[\n  ":a",  # last\n  ":b",\n]'),
        ('[\n\t":a",\n\n\t# end\n]', '[\n\t":a",\n\t":b",\n\n\t# end\n]'),
        ('[\n  ":a",  # a\rb\n]', '[\n  ":a",  # a\rb\n  ":b",\n]'),
        ("(['#c', ':a'])", "([\n    '#c',\n    ':a',\n    \":b\",\n])"),
        ('(f() if x else [":a"])', '([":b"] + f() if x else [\n    ":a",\n    ":b",\n])'),
    ],
)
def test_a_list_that_buildifier_did_not_print_keeps_its_manner(before, after):
    template = 'r(name = "r", deps = %s)'
    assert edited((template % before).encode(), edits.add_entry, "r", "deps", ":b").decode() == template % after


def test_an_attribute_follows_a_last_argument_without_a_comma():
    data = b'r(\r\n  name = "r"  # why\r\n)\r\n'
    assert (
        edited(data, edits.add_entry, "r", "deps", ":a") == b'r(\r\n  name = "r",  # why\r\n  deps = [":a"],\r\n)\r\n'
    )
    assert edited(b'r(name = "r")', edits.add_entry, "r", "deps", ":a") == b'r(name = "r", deps = [":a"])'


def test_a_load_keeps_its_comments_and_aliases():
    data = b'load(\n    ":x.bzl",\n    "a",  # why a\n    "c",\n    d = "e",\n)\n\nr(a, d)\n'
    with_b = edited(data, rule_edits.add_load, ":x.bzl", "b")
    assert with_b == data.replace(b'    "c"', b'    "b",\n    "c"')
    assert edited(with_b, rule_edits.remove_unused_loads, ["a", "b", "c"]) == data.replace(b'    "c",\n', b"")


def test_a_statement_is_deleted_with_its_comment_and_never_with_its_neighbour():
    data = b'D = [":a"]\n\n# why\nD.append(":b")\n\nr(name = "r", deps = D)\n'
    assert edited(data, edits.remove_entry, "r", "deps", ":b") == b'D = [":a"]\n\nr(name = "r", deps = D)\n'
    with pytest.raises(NotEditableError, match="line 1 has several statements"):
        rule_edits.remove_rule(b'r(name = "r"); r(name = "s")\n', "r")


def test_an_edit_covers_only_the_lines_that_change():
    data = deps('":a",', '":c",')
    assert edits.add_entry(data, "r", "deps", ":b") == [insertion(data.index(b'        ":c"'), b'        ":b",\n')]


def test_libcst_is_imported_only_to_edit():
    script = "import sys, pipeline_planner._syntax.bazel.edits, pipeline_planner._syntax.bazel.rule_edits\n"
    script += "print('libcst' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=REPOSITORY, text=True) == "False\n"
