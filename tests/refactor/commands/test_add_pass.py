from datetime import date

import pytest

from pipeline_planner._base.errors import InputError, Refusal
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._refactor.commands.add_pass import add_pass
from pipeline_planner._refactor.requests.add_pass import AddPass
from pipeline_planner._refactor.steps.calls.insertion_point import Placement
from pipeline_planner._refactor.steps.passes.renaming import pass_name
from tests.refactor.planned import Planned, sample_with
from tests.sample_tree import sample_project


def added(*arguments, base=None, **options):
    base = base or sample_project()
    return Planned(base, add_pass(base, AddPass(*arguments, **options)))


def test_a_pass_gets_a_record_a_source_a_test_and_their_listings():
    source = "~/DispatchCreation/FormDispatchRegions.cpp"
    base = sample_with(
        source,
        ('#include "iree/compiler/Dialect/Flow/IR', '// Copyright 2019 us.\n\n#include "iree/compiler/Dialect/Flow/IR'),
    )
    after = added("FoldCasts", "DispatchCreation", summary='Folds "casts" \\ all.', base=base)
    new = pass_index(after.project).find("iree-dispatch-creation-fold-casts")
    assert (new.name, new.summary) == ("FoldCastsPass", 'Folds "casts" \\ all.')
    assert after[new.source].startswith(f"// Copyright {date.today().year} us. #include")
    assert "iree-opt --iree-dispatch-creation-fold-casts %s" in after["~/DispatchCreation/test/fold_casts.mlir"]
    for build in ("BUILD.bazel", "CMakeLists.txt"):
        assert "FoldCasts.cpp" in after[f"~/DispatchCreation/{build}"]
        assert "fold_casts.mlir" in after[f"~/DispatchCreation/test/{build}"]


@pytest.mark.parametrize(
    ("to", "placement", "neighbours"),
    [
        ("GlobalOpt", Placement(after="DecomposeConcat"), ("decompose-concat", "swap-matmul-operands")),
        ("GlobalOpt", Placement(before="DemoteMatmulInputs"), ("into-matmul", "demote-matmul-inputs")),
        ("Flow", Placement(before="OptimizeExecutables"), ("outline-dispatch-regions", "optimize-executables")),
        ("Flow", Placement("buildDispatchCreationPassPipeline", after="cse"), ("cse", "form-dispatch-regions")),
        ("Util", Placement(before="GlobalOptimization/Passes.cpp:64"), ("fold-transposes", "canonicalize")),
        ("Util", Placement(after="SinkTransposes"), ("sink-transposes", "fold-transposes")),
    ],
)
def test_the_call_goes_beside_its_anchor_once(to, placement, neighbours):
    order = added("Probe", to, "iree-probe", **placement._asdict()).order()
    index = order.index("iree-probe")
    assert order.count("iree-probe") == 1
    assert order[index - 1].endswith(neighbours[0]) and order[index + 1].endswith(neighbours[1])


def test_a_name_gets_no_suffix_where_the_neighbours_have_none():
    tablegen = 'include "mlir/Pass/PassBase.td"\ndef Plain : Pass<"iree-plain">;\n'
    neighbours = pass_index(sample_project({"~/A/Passes.td": tablegen})).find("Plain")
    assert (pass_name("Probe", [neighbours]), pass_name("Probe", [])) == ("Probe", "ProbePass")


def test_a_call_after_the_end_of_a_helper_stays_out_of_it():
    after = added("Probe", "GlobalOpt", after="cse")
    expected = "addCleanupPatterns(mainPassManager); mainPassManager.addPass(createProbePass());"
    assert expected in after["~/GlobalOptimization/Passes.cpp"]


def test_a_call_beside_a_guarded_one_shares_the_guard_and_says_so():
    after = added("Probe", "GlobalOpt", after="FoldTransposes")
    assert "depends on (clEnableTransposeFolding)" in after.said


@pytest.mark.parametrize(
    ("request_", "error", "message"),
    [
        (AddPass("SinkTransposes", "GlobalOpt"), Refusal, "already has a pass named"),
        (AddPass("X", "GlobalOpt", "iree-global-opt-sink-transposes"), Refusal, "already the flag"),
        (AddPass("X", "GlobalOpt", "iree-global-opt-precision"), Refusal, "already"),
        (AddPass("X", "Utils"), Refusal, "no Passes.td"),
        (AddPass("X", "Flow", pipeline="iree-flow-transformation-pipeline"), InputError, "--in needs"),
        (AddPass("X", "Flow", before="a", after="b"), InputError, "not both"),
    ],
)
def test_what_cannot_be_added(request_, error, message):
    with pytest.raises(error, match=message):
        add_pass(sample_project(), request_)
