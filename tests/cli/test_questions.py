"""`passes`, `show`, `why` and `graph` on the sample compiler."""

import json
import sys
from importlib.machinery import PathFinder
from xml.etree import ElementTree

import pytest

from pipeline_planner._model.flags.mentions import mentions_of
from pipeline_planner._model.project import open_project
from pipeline_planner._render.graphs import drawing
from tests import trees
from tests.sample_tree import sample_repository
from tests.tools import missing

MARKUP = r"""</b>"&\N<i>`x`"""
WITH_MARKUP = {
    f"~/{MARKUP.replace('/', '')}/Passes.td": f"def OddPass : Pass<[{{{MARKUP}}}]>;".encode() + b"// caf\xe9",
    "~/Utils/Latin.td": b'def LatinPass : Pass<"caf\xe9">;',
}


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return sample_repository(tmp_path_factory.mktemp("sample"))


def ask(tree, *arguments):
    outcome = trees.planner(*arguments, "--format", "json", cwd=tree)
    assert outcome.code == 0, outcome.err
    return json.loads(outcome.out)


def texts_of(svg):
    return [element.text for element in ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_passes_of_a_component(sample):
    listed = ask(sample, "passes", "--in", "LinalgExt")["passes"]
    assert [(entry["name"], entry["component"]) for entry in listed] == [
        ("FoldExtendsIntoMatmulPass", "Dialect/LinalgExt/Transforms")
    ]
    assert trees.planner("passes", cwd=sample).out.endswith("18 passes in 6 components.\n")


def test_show_has_the_source_tests_calls_and_neighbours(sample):
    shown = ask(sample, "show", "CloneProducersIntoDispatchRegions")
    assert shown["source"].endswith("DispatchCreation/CloneProducersIntoDispatchRegions.cpp")
    assert shown["tests"] and "flow" in shown["dialects"]
    assert [site["guard"] for site in shown["call_sites"]] == ["--iree-dispatch-creation-enable-cloning"]
    reaches = {reach["pipeline"]: (reach["before"], reach["after"]) for reach in shown["pipelines"]}
    assert reaches["iree-transformation-pipeline"] == ("iree-dispatch-creation-form-dispatch-regions", "canonicalize")
    text = trees.planner("show", shown["flag"], cwd=sample).out
    assert "iree-dispatch-creation-form-dispatch-regions -> this -> canonicalize" in text


def test_why_gives_each_hop_with_its_line_and_rule(sample):
    chains = ask(sample, "why", "LinalgExt", "Flow")["chains"]
    assert [chain["kind"] for chain in chains] == ["include", "include", "dep", "dep"]
    for (hop,) in (chain["hops"] for chain in chains):
        assert hop["written"] in (sample / hop["path"]).read_text().splitlines()[hop["line"] - 1]
        assert hop["severity"] == "error"


CHAIN = """
//- ~/A/A.cpp
#include "iree/compiler/B/Unrelated.h"
#include "iree/compiler/B/B.h"
//- ~/B/B.h
#include "Inner.h"
//- ~/B/Inner.h
#include "iree/compiler/C/C.h"
//- ~/B/Unrelated.h
//- ~/B/B.cpp
#include "iree/compiler/D/D.h"
//- ~/C/C.h
//- ~/D/D.h
"""


@pytest.mark.parametrize(
    ("names", "hops"),
    [("A C", ["A.cpp:2", "B.h:1", "Inner.h:1"]), ("B/B.h c", ["B.h:1", "Inner.h:1"]), ("A D", []), ("C A", [])],
)
def test_why_follows_files_not_directories(tmp_path, names, hops):
    chains = ask(trees.write_tree(tmp_path, CHAIN), "why", *names.split())["chains"]
    assert [f"{hop['path'].rpartition('/')[2]}:{hop['line']}" for chain in chains for hop in chain["hops"]] == hops


def test_the_overview_has_stages_in_order_and_keeps_forbidden_edges(sample):
    graph = ask(sample, "graph")
    stages = [(node["stage"], node["id"], node["passes"]) for node in graph["nodes"] if node["stage"]]
    assert stages == [(1, "GlobalOptimization", 6), (2, "DispatchCreation", 5), (3, "Flow", 4)]
    edges = {(edge["from"], edge["to"]): (edge["severity"], edge["implied"]) for edge in graph["edges"]}
    assert edges["LinalgExt", "Flow"] == ("error", False)
    assert edges["DispatchCreation", "Flow"] == (None, False)
    assert edges["DispatchCreation", "LinalgExt"] == (None, True)


@pytest.mark.parametrize(
    ("arguments", "label"),
    [
        ("", "forbidden: 3 includes, 3 deps"),
        ("--focus Flow", "Transforms"),
        ("--view targets", "Dialect/LinalgExt/Utils"),
        ("--view targets --focus //compiler/src/iree/compiler/Dialect/Flow/IR", "Dialect/LinalgExt/Utils"),
        ("--view passes", "iree-global-opt-decompose-concat"),
        ("--view passes --focus FoldExtendsIntoMatmul", "Flow   1"),
        ("--view pipeline", "if --iree-dispatch-creation-enable-cloning"),
    ],
)
def test_each_view_is_drawn(sample, tmp_path, arguments, label):
    picture = tmp_path / "deep" / "picture.svg"
    assert trees.planner("graph", *arguments.split(), "-o", picture, cwd=sample)[:2] == (0, f"{picture}\n")
    assert label in [text.replace("\xa0", " ").strip() for text in texts_of(picture)]


def test_a_pipeline_is_drawn_under_the_given_settings(sample):
    view = ["graph", "--view", "pipeline", "--focus", "iree-dispatch-creation-pipeline"]
    graph = ask(sample, *view, "--set", "iree-dispatch-creation-enable-cloning=false")
    off = [node["label"] for node in graph["nodes"] if not node["runs"]]
    assert off == ["iree-dispatch-creation-clone-producers-into-dispatch-regions"]
    assert len(graph["edges"]) == len(graph["nodes"]) - 1


@pytest.mark.parametrize(
    ("name", "start"),
    [("g.dot", b"// Generated by pipeline-planner\ndigraph"), ("g.mmd", b"flowchart"), ("g.PNG", b"\x89PNG")],
)
def test_the_ending_chooses_the_type(sample, tmp_path, name, start):
    outcome = trees.planner("graph", "--render", "-o", tmp_path / name, cwd=sample)
    if "cannot draw PNG" in outcome.err:
        missing(outcome.err)
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.skipif(sys.platform != "linux", reason="only the Linux wheel needs libraries of the system")
def test_svg_needs_neither_dot_nor_the_libraries_that_png_needs(tmp_path, monkeypatch):
    tree = sample_repository(tmp_path / "tree")
    monkeypatch.setattr(drawing, "_with_program", lambda *_: None)
    monkeypatch.setattr(sys, "meta_path", [_Unloadable(), *sys.meta_path])
    monkeypatch.delitem(sys.modules, "pygraphviz", raising=False)
    assert trees.planner("graph", "--render", cwd=tree).out == "reports/components.svg\n"
    assert "Components" in texts_of(tree / "reports/components.svg")
    code, _, err = trees.planner("graph", "-o", "g.png", cwd=tree)
    assert (code, "libglib" in err, "write SVG" in err) == (2, True, True)


class _Unloadable:
    """Finds pygraphviz, and fails to load it as a machine without glib does."""

    def find_spec(self, name, path=None, target=None):
        if name == "pygraphviz":
            spec = PathFinder.find_spec(name)
            spec.loader.exec_module = self.fail
            return spec
        return None

    def fail(self, _):
        raise ImportError("libglib-2.0.so.0: cannot open shared object file")


def test_what_the_planner_writes_into_the_tree_mentions_no_flag(tmp_path):
    tree, flags = sample_repository(tmp_path), ["iree-global-opt-remove-zero-extent-tensors"]
    before = mentions_of(open_project(tree), flags)
    commands = [f"graph --view passes -o g.{ending}" for ending in ("svg", "dot", "mmd", "json")]
    commands += ["report --no-suggestions", f"move-pass {flags[0]} --to DispatchCreation --plan p.json --patch p.patch"]
    assert [trees.planner(*command.split(), cwd=tree).code for command in commands] == [0] * len(commands)
    assert mentions_of(open_project(tree), flags) == before != []


def test_text_from_the_tree_stays_text(tmp_path):
    tree = trees.write_tree(tmp_path, WITH_MARKUP)
    for view, expected in (("passes", {MARKUP, "café"}), ("components", {MARKUP.replace("/", "")})):
        assert trees.planner("graph", "--view", view, "-o", "g.svg", cwd=tree).code == 0
        assert expected <= set(texts_of(tree / "g.svg"))
        assert not set("<`&\\") & set(
            trees.planner("graph", "--view", view, "--format", "mermaid", cwd=tree).out.replace("<br>", "")
        )


@pytest.mark.parametrize("view", ["components", "targets", "passes"])
def test_an_empty_tree_is_drawn(tmp_path, view):
    assert trees.planner("graph", "--view", view, "-o", "g.svg", cwd=tmp_path)[:2] == (0, "g.svg\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("show DecomposeConcta", "did you mean DecomposeConcat"),
        ("passes --in Flwo", "did you mean Flow"),
        ("why Transforms Flow", "Dialect/Util/Transforms"),
        ("why Flow Dialect/Flow", "the same part"),
        ("graph --focus Nowhere", "no component, layer, pass or file"),
        ("graph --view passes --focus Utils", "holds no pass"),
        ("graph --set a=b", "--view pipeline"),
        ("graph -o compiler", "is a directory"),
    ],
)
def test_bad_input_names_the_cause(sample, arguments, message):
    code, out, err = trees.planner(*arguments.split(), cwd=sample)
    assert (code, out, message in err) == (2, "", True), err
