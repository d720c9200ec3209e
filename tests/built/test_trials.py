"""`planner try` on real plans, with the sample's own tool, which knows only the flags from before the move."""

import json

import pytest

from tests.trees import ROOT, planner


@pytest.mark.parametrize(
    ("move", "verdict"),
    [
        ("FoldTransposesPass --to DispatchCreation --relocate", "same"),
        ("SinkTransposesPass --to DispatchCreation --relocate --with-prerequisites", "different"),
    ],
)
def test_tells_a_harmless_relocation_from_one_that_changes_the_output(built_sample, tmp_path, move, verdict):
    plan, source = tmp_path / "plan.json", f"{ROOT}/Pipelines/test/end_to_end.mlir"
    assert planner("move-pass", *move.split(), "--plan", plan, cwd=built_sample.root).code == 0
    out = planner("try", plan, source, "--opt", built_sample.opt, "--format", "json", cwd=built_sample.root).out
    experiment = json.loads(out)
    assert [trial["verdict"] for trial in experiment["trials"]] == [verdict]
    assert experiment["old_pipeline"] != experiment["new_pipeline"]
    assert experiment["pipelines"] == [
        "iree-global-optimization-transformation-pipeline",
        "iree-dispatch-creation-pipeline",
    ]
    assert experiment["warnings"] == []
