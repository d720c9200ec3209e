import json
import shlex
import subprocess

import pytest

from tests.sample_tree import sample_repository
from tests.trees import planner

CULPRIT = "iree-verify-input-legality"


def long_pipeline(position):
    passes = ["cse", "func.func(canonicalize)", "symbol-dce"] * 40
    passes.insert(position, CULPRIT)
    return f"builtin.module({','.join(passes)})"


def reduced(root, *arguments):
    code, out, err = planner("reduce", *arguments, "--format", "json", cwd=root)
    assert code == 0, err
    return json.loads(out)


@pytest.mark.parametrize(("position", "symptom"), [(0, []), (77, ["--error", "illegal op"]), (120, [])])
def test_one_pass_among_121_is_found_in_a_dozen_runs(compiler, position, symptom):
    reduction = reduced(compiler, long_pipeline(position), "illegal.mlir", *symptom)
    assert reduction["pipeline"] == f"builtin.module({CULPRIT})"
    assert (reduction["started_with"], reduction["minimal"]) == (121, True)
    assert reduction["runs"] <= 12
    again = subprocess.run(shlex.split(reduction["command"]), cwd=compiler, capture_output=True, text=True, check=False)
    assert reduction["failure"] in again.stderr


@pytest.mark.parametrize("pipeline", ["all", "builtin.module(inline,func.func(canonicalize,cse),symbol-dce)"])
def test_a_test_command_finds_passes_that_act_together(compiler, script, pipeline):
    merged = script('[ "$PLANNER_STATUS" = 0 ] && grep -q "return %0, %0" "$1"')
    assert (
        reduced(compiler, pipeline, "call.mlir", "--test", merged)["pipeline"]
        == "builtin.module(inline,func.func(cse))"
    )


def test_says_where_a_pass_is_defined_and_that_the_tool_is_another_compiler(compiler, script):
    root = sample_repository(compiler / "sample")
    culprit = "iree-flow-outline-dispatch-regions"
    test = script(f'case "$PLANNER_PIPELINE" in *{culprit}*) exit 0;; esac; exit 1')
    pipeline = "builtin.module(cse,iree-flow-transformation-pipeline{deduplicate=false})"
    _, out, err = planner("reduce", pipeline, compiler / "plain.mlir", "--test", test, cwd=root)
    assert f"{culprit}\n  defined   compiler/src/iree/compiler/Dialect/Flow/Transforms/Passes.td:" in out
    assert "added at  compiler/src/iree/compiler/Dialect/Flow/Transforms/Passes.cpp:" in out
    assert "iree-opt does not match this tree" in err
    assert "left out 1 pass that iree-opt does not know: iree-flow-optimize-executables" in err
    assert "not the real pipeline: it ran without iree-flow-optimize-executables, which the tool lacks" in out


def test_an_input_that_fails_by_itself_needs_no_pass(compiler):
    assert "with no pass at all" in planner("reduce", "all", "broken.mlir", cwd=compiler).out


def test_the_time_limit_leaves_a_pipeline_that_still_fails(compiler, script):
    slow_when_short = script('case "$*" in --help-hidden | *cse*) exec iree-opt "$@";; esac; sleep 60')
    reduction = reduced(compiler, long_pipeline(50), "illegal.mlir", "--opt", slow_when_short, "--time-limit", "3")
    assert not reduction["minimal"]
    assert CULPRIT in reduction["pipeline"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["all", "plain.mlir"], "nothing to reduce: the whole pipeline succeeds on plain.mlir"),
        (["all", "broken.mlir", "--error", "oops"], "does not print 'oops'; it fails on broken.mlir with: expected"),
        (["all", "plain.mlir", "--test", "false"], "`false` does not exit with 0"),
        (["all", "plain.mlir", "--test", "'"], "No closing quotation"),
        (["all", "plain.mlir", "--test", "true", "--error", "x"], "give one"),
        (["builtin.module(cse,inlne)", "plain.mlir"], "no pass named 'inlne'; did you mean inline"),
        (["all", "plain.mlir", "--timeout", "0"], "--timeout"),
    ],
)
def test_bad_input(compiler, arguments, message):
    code, _, err = planner("reduce", *arguments, cwd=compiler)
    assert code == 2
    assert message in err
