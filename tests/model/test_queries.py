"""The query layer: what is shared with a base, what is stored, and that neither changes an answer."""

import random
import re

import pytest

from pipeline_planner._edits.changes import ChangeSet, FileChange
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.project import open_project
from pipeline_planner._model.queries.declared import file_index, inverted, query_of
from pipeline_planner._model.queries.inputs import LISTING, Files
from pipeline_planner._source.cache import user_cache
from tests.sample_tree import sample_repository
from tests.trees import ROOT, git, planner, project, write_tree

READ = []


def counting_reader(data):
    READ.append(data)
    return len(data)


@query_of(Files((".td",)), stored=True)
def record_sizes(tree):
    READ.append("records")
    return [len(tree.read(path)) for path in tree.files(".td")]


@query_of(LISTING)
def names(tree):
    return list(tree.source.paths)


def overlaid(tree, path, data):
    change = FileChange(path if path in tree else None, path, tree.read(path) if path in tree else b"", data)
    return tree.with_changes(ChangeSet([change]))


def test_an_overlay_has_its_base_s_answer_unless_it_changes_an_input():
    base = project({"a.td": "a", "b.cpp": "b"}, profile="generic")
    assert record_sizes(overlaid(base, "b.cpp", b"bb")) is record_sizes(base)
    assert record_sizes(overlaid(base, "a.td", b"aaa")) == [3]
    assert names(overlaid(base, "a.td", b"aaa")) is names(base)
    assert names(overlaid(base, "c.h", b"")) == ["a.td", "b.cpp", "c.h"]


def test_an_overlay_has_the_last_one_s_answer_only_if_it_changes_the_inputs_alike():
    base = project({"a.td": "a", "b.cpp": "b"}, profile="generic")
    first = record_sizes(overlaid(base, "a.td", b"aaa"))
    both = ChangeSet([FileChange("a.td", "a.td", b"a", b"aaa"), FileChange("b.cpp", "b.cpp", b"b", b"")])
    assert record_sizes(base.with_changes(both)) is first
    assert record_sizes(overlaid(base, "a.td", b"aa")) == [2]
    assert record_sizes(base.with_changes(ChangeSet([FileChange("a.td", None, b"a", b"")]))) == []


def contents(tree):
    return {path: tree.read(path).decode() for path in tree.files()}


def by_word(path, text):
    return [(word, (path, position)) for position, word in enumerate(text.split())]


def test_an_overlay_s_inverted_index_is_that_of_the_same_files_read_afresh():
    base = project({"a.h": "x y", "b.h": "y z y", "d.h": "y"}, profile="generic")
    changes = [FileChange("b.h", "c.h", b"y z y", b"y w y"), FileChange("a.h", "a.h", b"x y", b"y")]
    before = dict(inverted(base, contents, by_word))
    assert inverted(base.with_changes(ChangeSet(changes)), contents, by_word) == {
        "w": [("c.h", 1)],
        "y": [("a.h", 0), ("c.h", 0), ("c.h", 2), ("d.h", 0)],
    }
    assert inverted(base, contents, by_word) == before
    assert before.keys() == {"x", "y", "z"}


def test_a_later_run_reads_only_what_changed(tmp_path, monkeypatch):
    monkeypatch.setenv("PLANNER_CACHE_DIR", str(tmp_path / "cache"))
    root = write_tree(tmp_path / "tree", {f"{n}.cpp": f"int v{n};" for n in range(40)}, {"a.td": "a"})

    def run():
        READ.clear()
        tree = open_project(root)
        answers = file_index(tree, counting_reader, Files((".cpp",)))["7.cpp"], record_sizes(tree)
        user_cache().flush()
        return answers

    assert (run(), len(READ)) == ((7, [1]), 41)
    write_tree(root, {"7.cpp": "int edited;"})
    assert (run(), READ) == ((11, [1]), [b"int edited;"])
    assert (run(), READ) == ((11, [1]), [])


QUESTIONS = [
    ("check", "--notes", "--format", "json"),
    ("passes", "--format", "json"),
    ("pipeline", "iree-transformation-pipeline", "--format", "json"),
    ("show", "iree-dispatch-creation-form-dispatch-regions", "--format", "json"),
    ("graph", "--format", "json"),
    ("move-pass", "RemoveZeroExtentTensors", "--to", "DispatchCreation", "--format", "json"),
]
# A pattern of the lines to edit, and what becomes of one.
LINE_EDITS = [
    (r".*addPass.*;\n", lambda line: ""),
    (r".*addPass\(.*\);\n", lambda line: line * 2),
    (r"#include .*\n", lambda line: ""),
    (r"#include .*\n", lambda line: f'{line}#include "iree/compiler/Dialect/Flow/IR/FlowOps.h"\n'),
    (r'.*"//compiler.*",\n', lambda line: ""),
    (r".*(true|false)\b.*\n", lambda line: re.sub("true|false", lambda w: str(w[0] != "true").lower(), line)),
    (r'.*Pass<"iree-.*\n', lambda line: line.replace('"iree-', '"iree-new-')),
    (r"// RUN: .*\n", lambda line: "\n"),
    (r"namespace .*\n", lambda line: f"\n\n{line}"),
    (r"#include .*\n", lambda line: f"#ifdef X\n{line}#endif\n"),
]


def edit_at_random(root, chance):
    files = sorted(path for path in (root / ROOT).rglob("*") if path.is_file())
    if chance.random() < 0.2:
        return chance.choice(files).unlink()
    if chance.random() < 0.15:
        return git(root, "checkout", "-q", ".")
    pattern, change = chance.choice(LINE_EDITS)
    file, found = chance.choice([(file, found) for file in files for found in re.finditer(pattern, file.read_text())])
    return file.write_text(found.string[: found.start()] + change(found[0]) + found.string[found.end() :])


@pytest.mark.parametrize("seed", [0, 2, 3])
def test_after_any_edits_a_warm_cache_gives_the_answers_of_none(seed, tmp_path, monkeypatch):
    root, chance = sample_repository(tmp_path / "sample"), random.Random(seed)

    def answers(cache):
        monkeypatch.setenv("PLANNER_CACHE_DIR", str(tmp_path / cache))
        found = [planner(*question, cwd=root) for question in QUESTIONS]
        user_cache().flush()
        return found

    seen = [answers("warm")]
    for step in range(4):
        for _ in range(2):
            edit_at_random(root, chance)
        seen.append(answers("warm"))
        assert seen[-1] == answers(f"cold-{step}")
    assert any(later != seen[0] for later in seen)


INCLUDE = '#include "iree/compiler/DispatchCreation/Passes.h"\n'
SOURCE = "~/Dialect/Flow/Transforms/Passes.cpp"


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ({SOURCE: INCLUDE}, {SOURCE: f"\n{INCLUDE}"}),
        ({SOURCE: f"\n{INCLUDE}"}, {SOURCE: f"#ifdef X\n{INCLUDE}#endif\n"}),
        ({SOURCE: INCLUDE}, {SOURCE: INCLUDE.replace("\n", " // planner: allow(layering) for now\n")}),
        ({"~/Dialect/Flow/IR/A.td": ""}, {"~/Dialect/Flow/IR/A.td": INCLUDE[1:].replace(".h", ".td")}),
        (
            {"~/X/BUILD.bazel": 'load("//outside:m.bzl", "m")\nm(name = "X")\n', "outside/m.bzl": ""},
            {"outside/m.bzl": 'def m(name):\n    native.cc_library(name = name, deps = [":X"])\n'},
        ),
    ],
)
def test_stored_findings_follow_each_kind_of_input(first, then, tmp_path, monkeypatch):
    root = write_tree(sample_repository(tmp_path / "sample"), first)

    def findings(cache):
        monkeypatch.setenv("PLANNER_CACHE_DIR", str(tmp_path / cache))
        found = planner("check", "--format", "json", cwd=root)
        user_cache().flush()
        return found

    before = findings("warm")
    write_tree(root, then)
    assert before != findings("warm") == findings("cold")


def test_an_overlay_that_removes_a_bazel_file_has_the_cmake_file_beside_it():
    bazel = b'cc_library(name = "a")\n'
    base = project({"a/BUILD.bazel": bazel, "a/CMakeLists.txt": "add_library(b b.cpp)\n"}, profile="generic")
    without = base.with_changes(ChangeSet([FileChange("a/BUILD.bazel", None, bazel, b"")]))
    assert [list(build_graph(tree).targets) for tree in (without, base)] == [["//a:b"], ["//a:a"]]
