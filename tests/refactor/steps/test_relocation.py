import shlex

import pytest

from pipeline_planner._base.errors import InputError, Refusal
from pipeline_planner._refactor.commands.move_pass import move_pass
from pipeline_planner._refactor.requests.move_pass import MovePass
from tests.refactor.planned import Planned, sample_with
from tests.sample_tree import sample_project, sample_repository
from tests.trees import planner

GLOBAL, DISPATCH = "~/GlobalOptimization/Passes.cpp", "~/DispatchCreation/Passes.cpp"
FLOW = "~/Dialect/Flow/Transforms/Passes.cpp"


def moved(passes, to, base=None, **placement):
    base = base or sample_project()
    request = MovePass(tuple(passes.split()), to, **(placement or {"relocate": True}))
    return Planned(base, move_pass(base, request))


def test_a_call_goes_to_the_end_of_an_earlier_stage_with_its_comment_and_option():
    after = moved("InitializeEmptyTensors", "DispatchCreation")
    assert after.order("iree-dispatch-creation-pipeline")[-1] == "iree-dispatch-creation-initialize-empty-tensors"
    assert "// Nothing after this point" in after[DISPATCH] and '"iree-dispatch-creation-zero-fill"' in after[DISPATCH]
    assert "clZeroFill" not in after[FLOW]
    assert after.plan.renamed_flags["iree-flow-zero-fill"] == "iree-dispatch-creation-zero-fill"
    assert "Dialect/Flow/Transforms/test/pipeline_tests.mlir" in after.said


def test_a_guarded_block_goes_whole_to_the_start_of_a_later_stage():
    after = moved("FoldTransposes", "DispatchCreation")
    first = after.order("iree-dispatch-creation-pipeline")[:2]
    assert first == ["iree-dispatch-creation-fold-transposes", "canonicalize"]
    assert "if (clEnableTransposeFolding)" in after[DISPATCH] and "clEnable" not in after[GLOBAL]
    assert "crosses 2 passes and now runs after canonicalize and cse" in after.said
    assert "now visits func.func, util.initializer; it visited func.func" in after.said


def test_several_calls_keep_their_order_and_split_the_chain_that_they_land_in():
    after = moved("DropIdentityConverts FoldUnitExtentDims", "GlobalOpt", after="DecomposeConcat")
    assert after.order()[1:5] == [
        "iree-global-opt-decompose-concat",
        "iree-global-opt-fold-unit-extent-dims",
        "iree-global-opt-drop-identity-converts",
        "iree-global-opt-swap-matmul-operands",
    ]
    assert "FunctionLikeNest(mainPassManager).addPass(createDropIdentityConvertsPass)" in after[GLOBAL]
    assert "functionPassManager" not in after[DISPATCH]


def test_a_call_does_not_take_on_the_guard_of_its_anchor():
    after = moved("DropIdentityConverts", "GlobalOpt", after="FoldTransposes")
    assert "createCanonicalizerPass); } mainPassManager.nest<func::FuncOp>()" in after[GLOBAL]


def test_the_guard_around_a_helper_goes_with_the_call_in_it():
    base = sample_with(
        GLOBAL,
        ("  FunctionLikeNest(mainPassManager).addPass(createSinkTransposesPass);\n", ""),
        ("      .addPass(createRemoveZeroExtentTensorsPass)\n", ""),
        ("      .addPass(mlir::createCSEPass);", "      .addPass(createRemoveZeroExtentTensorsPass);"),
        ("  addCleanupPatterns(mainPassManager);", "  if (clTidy)\n    addCleanupPatterns(mainPassManager);"),
        ("static void addCleanup", "static constexpr bool clTidy = true;\n\nstatic void addCleanup"),
    )
    after = moved("RemoveZeroExtentTensors", "DispatchCreation", base)
    assert "if (clTidy) { FunctionLikeNest(passManager).addPass(createRemoveZero" in after[DISPATCH]
    assert "constexpr bool clTidy" in after[DISPATCH] and "constexpr bool clTidy" in after[GLOBAL]


def test_a_call_in_a_switch_cannot_go():
    with pytest.raises(Refusal, match="inside a loop or a switch") as refused:
        moved("DemoteMatmulInputs", "DispatchCreation")
    assert refused.value.kind == "call"
    assert refused.value.evidence[0].endswith("GlobalOptimization/Passes.cpp:45")


def test_a_pasted_call_never_binds_to_the_other_files_option():
    base = sample_with(DISPATCH, ("clCloneProducers", "clZeroFill"))
    with pytest.raises(Refusal, match="clZeroFill, and that name means something else"):
        moved("InitializeEmptyTensors", "DispatchCreation", base)


def test_an_option_does_not_take_the_flag_of_another():
    base = sample_with(DISPATCH, ("iree-dispatch-creation-enable-cloning", "iree-dispatch-creation-zero-fill"))
    with pytest.raises(Refusal, match="iree-dispatch-creation-zero-fill is already"):
        moved("InitializeEmptyTensors", "DispatchCreation", base)


def test_a_barrier_is_crossed_only_by_the_command_that_the_refusal_gives(tmp_path):
    root = sample_repository(tmp_path / "sample")
    code, out, err = planner("move-pass", "OptimizeExecutables", "--to", "DispatchCreation", "--relocate", cwd=root)
    assert code == 3 and "outlines dispatch regions" in out + err
    command = next(line for line in (out + err).splitlines() if "planner move-pass" in line and "--after" in line)
    assert planner(*shlex.split(command)[1:], cwd=root).code == 0


def test_an_anchor_must_be_in_the_named_pipeline():
    with pytest.raises(InputError, match="does not run iree-global-opt-sink-transposes"):
        moved("FoldTransposes", "Flow", pipeline="iree-flow-transformation-pipeline", before="SinkTransposes")
