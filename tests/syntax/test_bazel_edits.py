from textwrap import dedent, indent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_planner._edits.edit import apply_edits
from pipeline_planner._syntax.bazel import edits, rule_edits
from pipeline_planner._syntax.bazel.edited_file import NotEditableError
from pipeline_planner._syntax.bazel.reader import read_build_file
from pipeline_planner._syntax.build.comments import NO_COMMENTS, Comments, comments_of
from tests.build_files import assert_formatted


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
