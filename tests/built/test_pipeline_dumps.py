"""`planner pipeline` gives what the built sample's own `--dump-pass-pipeline` prints."""

import subprocess

import pytest

from pipeline_planner._pipelines.schedule import parse_schedule
from tests.trees import planner

GLOBAL = "iree-global-optimization-transformation-pipeline"
DISPATCH = "iree-dispatch-creation-pipeline"
FLOW = "iree-flow-transformation-pipeline"
WHOLE = "iree-transformation-pipeline"

CASES = [
    (GLOBAL, "", ""),
    (GLOBAL, "iree-global-opt-precision=mixed", "swap-matmuls=true"),
    (GLOBAL, "iree-global-opt-precision=low iree-global-opt-enable-transpose-folding=false", ""),
    (DISPATCH, "", ""),
    (DISPATCH, "iree-dispatch-creation-enable-cloning=false", "aggressive-fusion=true"),
    (FLOW, "", ""),
    (FLOW, "iree-flow-zero-fill=true", "deduplicate=false"),
    (WHOLE, "", ""),
    (WHOLE, "iree-opt-level=0", ""),
    (WHOLE, "iree-opt-level=2 iree-global-opt-precision=low iree-flow-zero-fill=true", ""),
]


def by_op(text):
    """What each kind of op sees, which is the same however neighbouring nests are split or merged."""
    passes = parse_schedule(text).passes
    return {
        nests: [(entry.flag, entry.nests, options(entry)) for entry in passes if entry.nests in (nests, ())]
        for nests in {entry.nests for entry in passes}
    }


def options(entry):
    pairs = (option.split("=", 1) for option in entry.options)
    return {name: by_op(value.strip("{}")) if name == "pipeline" else value for name, value in pairs}


@pytest.mark.parametrize(("name", "flags", "settings"), CASES)
def test_same_passes_nests_and_options(built_sample, name, flags, settings):
    arguments = [*(f"--set={flag}" for flag in flags.split()), *(f"--option={option}" for option in settings.split())]
    code, ours, err = planner("pipeline", name, *arguments, "--format", "mlir", cwd=built_sample.root)
    assert code == 0, err
    theirs = built_sample.dump(f"builtin.module({name}{{{settings}}})", *(f"--{flag}" for flag in flags.split()))
    # The tool reads our text back without the flags, and fills in the options that we leave at their defaults.
    assert by_op(built_sample.dump(ours.strip())) == by_op(theirs)


@pytest.mark.parametrize("level", ["0", "1", "2"])
def test_the_runnable_form_gives_the_same_output(built_sample, level):
    source = built_sample.root / "compiler/src/iree/compiler/Pipelines/test/end_to_end.mlir"
    arguments = ("pipeline", WHOLE, f"--set=iree-opt-level={level}", "--format", "mlir", "--runnable")
    ours = planner(*arguments, cwd=built_sample.root).out.strip()
    assert "fixed-point" not in ours
    expected = subprocess.check_output([built_sample.opt, f"--{WHOLE}", f"--iree-opt-level={level}", source])
    assert subprocess.check_output([built_sample.opt, f"--pass-pipeline={ours}", source]) == expected
