from itertools import permutations

import pytest

from pipeline_planner._rules.run import check
from tests.trees import ROOT, project

TREE = """
//- ~/Dialect/Flow/Transforms/Passes.td
def OutlinePass : Pass<"iree-flow-outline-regions"> {}
def DedupPass : Pass<"iree-flow-dedup"> {}
//- ~/Dialect/Flow/Transforms/Passes.cpp
static llvm::cl::opt<bool> clTrace("iree-flow-trace-"
                                   "dispatches");
// static llvm::cl::opt<bool> clOld("iree-flow-old-option");
//- ~/Dialect/Flow/Transforms/Outline.cpp
#define DEBUG_TYPE "iree-flow-outlining"
//- ~/DispatchCreation/Passes.td
def SinkReshapesPass : Pass<"iree-dispatch-creation-sink-reshapes"> {}
def SyncPass : Pass<"iree-dispatch-creation-sync"> {}
"""
OLD, NEW = "iree-flow-sink-reshapes", "iree-dispatch-creation-sink-reshapes"


def found(path, text, scope=None):
    findings = check(project(TREE, {path: text}), ["stale-flag"], scope)
    return [(finding.severity, finding.subject, finding.replacement) for finding in findings]


@pytest.mark.parametrize(
    ("path", "text", "severity"),
    [
        ("tests/a.mlir", f"// RUN: iree-opt --{OLD} %s", "error"),
        ("tests/a.mlir", f'// RUN: iree-opt \\\n// RUN: --pass-pipeline="builtin.module({OLD}{{n=1}})"', "error"),
        ("tools/bench.py", f'passes = ["{OLD}"]', "error"),
        ("tools/model.json", f'{{"flags": ["--{OLD}"]}}', "error"),
        ("tools/bench.py", f"# Was {OLD}.", "warning"),
        ("docs/a.md", f"Run `--{OLD}` first.", "warning"),
    ],
)
def test_a_moved_flag_has_a_successor(path, text, severity):
    assert found(path, text) == [(severity, OLD, NEW)]


def test_without_a_successor_only_a_lit_command_is_certain():
    assert found("tests/a.mlir", "// RUN: iree-opt --iree-flow-gone %s") == [("error", "iree-flow-gone", None)]
    printing = "// RUN: iree-opt --mlir-print-ir-after=iree-flow-dedup,iree-flow-gone %s"
    assert found("tests/a.mlir", printing) == [("error", "iree-flow-gone", None)]
    attribute = 'func.func @f() attributes {pipeline = #util.pipeline<"iree-flow-gone">}'
    assert found("tests/a.mlir", attribute) == [("warning", "iree-flow-gone", None)]
    assert found("a.py", 'run("builtin.module(cse,iree-flow-gone)")') == [("warning", "iree-flow-gone", None)]
    assert found("run.sh", "iree-compile --iree-flow-old-option=1") == [("warning", "iree-flow-old-option", None)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("tests/a.mlir", f"// RUN: iree-opt --{NEW} --iree-flow-trace-dispatches --cse %s"),
        ("tests/a.mlir", "// RUN: iree-opt --debug-only=iree-flow-outlining %s"),
        ("tests/a.mlir", "// RUN: not iree-opt --iree-flow-gone %s"),
        ("docs/a.md", "The --iree-flow-* flags, and --iree-flow-outline{,-regions}."),
        ("docs/a.md", f"See {OLD}.png."),
        ("BUILD", 'resource_group = "iree-flow-tests"'),
        ("drivers.py", '"iree-flow-sync"'),
        ("docs/website/docs/community/blog/2023.md", f"Run --{OLD}."),
        ("planner-baseline.json", f'["{OLD}"]'),
    ],
)
def test_what_only_looks_like_a_stale_flag(path, text):
    assert found(path, text) == []


def test_a_debug_type_that_a_move_left_behind_hides_nothing():
    source = f'#define DEBUG_TYPE "{OLD}"\n#define GEN_PASS_DEF_SINKRESHAPESPASS\n#include "Passes.h.inc"\n'
    tree = project(TREE, {"~/DispatchCreation/Sink.cpp": source, "tests/a.mlir": f"// RUN: iree-opt --{OLD} %s"})
    assert [(f.severity, f.path) for f in check(tree, ["stale-flag"])] == [
        ("error", "tests/a.mlir"),
        ("warning", f"{ROOT}/DispatchCreation/Sink.cpp"),
    ]


def test_a_changed_definition_widens_the_scope_to_every_mention():
    assert found("a.sh", f"--{OLD}", scope=[f"{ROOT}/DispatchCreation/Passes.td"]) == [("error", OLD, NEW)]
    assert found("a.sh", f"--{OLD}", scope=["b.sh"]) == []


def test_a_comparison_misses_nothing_by_looking_only_at_the_words_that_a_change_bears_on():
    mentions = f"""
    //- a.sh
    iree-opt --{OLD} --iree-flow-dedup --iree-flow-su*
    //- a.md
    See {OLD}.
    """
    records = 'def APass : Pass<"iree-flow-a"> {}\ndef BPass : Pass<"iree-flow-b"> {}\ndef CPass : Pass<"%s"> {}'
    flags = (OLD, "iree-flow-dedup", "iree-flow-sum", "iree-flow-other")
    paths = ("~/Dialect/Flow/Transforms/Passes.td", "~/DispatchCreation/Passes.td")
    trees = [
        project(TREE, mentions, {paths[0]: records % flag, paths[1]: f'def SinkPass : Pass<"{later}"> {{}}'})
        for flag in flags
        for later in (NEW, "iree-dispatch-creation-other")
    ]
    changed = [path.replace("~", ROOT) for path in paths]

    def gained(old, new):
        return {(f.path, f.subject, f.severity) for f in new} - {(f.path, f.subject, f.severity) for f in old}

    expected, scoped = [], []
    for before, after in permutations(trees, 2):
        expected.append(gained(check(before, ["stale-flag"]), check(after, ["stale-flag"])))
        scoped.append(gained(*(check(a, ["stale-flag"], changed, b) for a, b in ((before, after), (after, before)))))
    assert scoped == expected
    assert {subject for each in expected for _, subject, _ in each} == {OLD, "iree-flow-dedup", "iree-flow-su"}
