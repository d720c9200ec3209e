import pytest

from pipeline_planner._base.errors import InputError, Refusal
from pipeline_planner._refactor.commands.rename_pass import rename_pass
from pipeline_planner._refactor.requests.rename_pass import RenamePass
from tests.refactor.planned import Planned, sample_with
from tests.sample_tree import sample_project


def renamed(*arguments, base=None):
    base = base or sample_project()
    return Planned(base, rename_pass(base, RenamePass(*arguments)))


def test_nothing_keeps_the_old_name():
    base = sample_project({"docs/passes.md": "`createDecomposeConcatPass` is --iree-global-opt-decompose-concat."})
    after = renamed("DecomposeConcat", "SplitConcat", "iree-global-opt-split-concat", base=base)
    assert not [word for word in ("DecomposeConcat", "DECOMPOSECONCAT", "decompose-concat") if after.naming(word)]
    assert "createSplitConcatPass(bool fromRight);" in after["~/GlobalOptimization/Passes.h"]
    assert "~/GlobalOptimization/SplitConcat.cpp" in after and "~/GlobalOptimization/test/split_concat.mlir" in after
    assert "Every pipeline is unchanged." in after.plan.effects


def test_the_flag_and_a_shared_file_stay_unless_asked():
    after = renamed("FoldUnitExtentDims", "FoldModuleDims")
    source = after["~/DispatchCreation/FoldUnitExtentDims.cpp"]
    assert "struct FoldModuleDimsPass" in source and "struct FoldUnitExtentDimsForFuncPass" in source
    assert not after.plan.renamed_flags


def test_a_new_name_does_not_capture_calls_of_an_upstream_pass():
    base = sample_with("~/Dialect/Flow/Transforms/Passes.cpp", ("mlir::createSymbolDCEPass", "createSymbolDCEPass"))
    after = renamed("OutlineDispatchRegions", "SymbolDCEPass", base=base)
    assert "passManager.addPass(mlir::createSymbolDCEPass());" in after["~/Dialect/Flow/Transforms/Passes.cpp"]


def test_a_hand_written_pass_is_renamed_too():
    after = renamed("VerifyOutlined", "CheckOutlined", "iree-check-outlined")
    assert not after.naming("VerifyOutlined") and not after.naming("iree-verify-outlined")
    assert "~/Pipelines/Pipelines.cpp" in after


@pytest.mark.parametrize(
    ("name", "error", "message"),
    [
        ("SinkTransposes", Refusal, "already has a pass named"),
        ("FoldTransposesPass", InputError, "has that name already"),
        ("fold-it", InputError, "cannot name a pass"),
    ],
)
def test_a_name_that_cannot_be_had(name, error, message):
    with pytest.raises(error, match=message):
        renamed("FoldTransposes", name)
