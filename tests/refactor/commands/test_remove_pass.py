import pytest

from pipeline_planner._base.errors import Refusal
from pipeline_planner._refactor.commands.remove_pass import remove_pass
from pipeline_planner._refactor.requests.remove_pass import RemovePass
from tests.refactor.planned import Planned, sample_with
from tests.sample_tree import sample_project

GLOBAL = "~/GlobalOptimization/Passes.cpp"


def removed(*names, base=None):
    base = base or sample_project()
    return Planned(base, remove_pass(base, RemovePass(names)))


def test_the_guard_and_option_go_too_wherever_they_are_named():
    script = 'FLAGS = [\n    "--iree-global-opt-enable-transpose-folding=false",\n    "--other",\n]\n'
    after = removed(
        "FoldTransposes", base=sample_project({"run.py": script, "a.md": "Try iree-global-opt-fold-transposes."})
    )
    assert not [word for word in ("FoldTransposes", "fold_transposes", "transpose-folding") if after.naming(word)]
    assert after["run.py"] == 'FLAGS = [ "--other", ]'
    assert "a.md:1 still speaks of iree-global-opt-fold-transposes" in after.plan.warnings


@pytest.mark.parametrize(
    ("names", "gone"),
    [
        (["DecomposeConcat"], "createDecomposeConcatPass"),
        (["DemoteMatmulInputs"], "NarrowType"),
        (["SinkTransposes", "SwapMatmulOperands"], "GlobalOptimization/Utils.h"),
        (["SwapMatmulOperands"], "swapMatmuls"),
        (["FormDispatchRegions"], "needsDispatch"),
        (["OptimizeExecutables"], "addExecutablePasses"),
        (["VerifyOutlined"], "VerifyOutlined"),
    ],
)
def test_what_only_the_passes_used_goes(names, gone):
    base = sample_project()
    assert any(gone.encode() in base.read(name) for name in base.source.paths)
    assert not removed(*names).naming(gone)


def test_a_stage_option_that_another_call_reads_stays():
    base = sample_with(GLOBAL, ("if (clEnableTransposeFolding)", "if (transformOptions.swapMatmuls)"))
    assert "globalOptions.swapMatmuls =" in removed("SwapMatmulOperands", base=base)["~/Pipelines/Pipelines.cpp"]


def test_what_another_pass_shares_stays():
    after = removed("FoldUnitExtentDims")
    source, test = (
        after["~/DispatchCreation/FoldUnitExtentDims.cpp"],
        after["~/DispatchCreation/test/fold_unit_dims.mlir"],
    )
    assert "foldUnitTransposes" in source and "DIMSPASS" not in source and "struct FoldUnitExtentDimsPass" not in source
    assert test.count("RUN:") == 1 and "-for-func" in test
    assert "~/GlobalOptimization/Utils.h" in removed("SinkTransposes")


@pytest.mark.parametrize(
    ("use", "expected"),
    [("", None), ("void log() { LLVM_DEBUG(log()); }", "iree-dispatch-creation-fold-unit-extent-dims-for-func")],
)
def test_a_debug_type_does_not_keep_the_removed_flag(use, expected):
    source, flag = "~/DispatchCreation/FoldUnitExtentDims.cpp", "iree-dispatch-creation-fold-unit-extent-dims"
    opening = "namespace mlir::iree_compiler::DispatchCreation {"
    base = sample_with(source, (opening, f'#define DEBUG_TYPE "{flag}"\n\n{opening}\n{use}'))
    after = removed("FoldUnitExtentDims", base=base)[source]
    assert (f'#define DEBUG_TYPE "{expected}"' in after) if expected else "DEBUG_TYPE" not in after


def test_the_pass_that_stays_in_a_source_keeps_its_header():
    source, old = "~/DispatchCreation/FoldUnitExtentDims.cpp", "FoldUnitExtentDimsPassBase<FoldUnitExtentDimsPass> {"
    base = sample_with(source, (old, old + "\n  FormDispatchRegionsPassOptions regions;"))
    assert 'DispatchCreation/Passes.h"' in removed("FoldUnitExtentDims", base=base)[source]


def test_an_option_type_that_other_code_uses_stays():
    header, closer = "~/GlobalOptimization/Passes.h", "void registerGlobalOptimizationPipeline"
    base = sample_with(header, (closer, f"int widthOf(NarrowType type);\n\n{closer}"))
    assert "enum class NarrowType" in removed("DemoteMatmulInputs", base=base)[header]


def test_a_bound_flag_that_nothing_reads_any_more_is_pointed_out():
    options = "namespace mlir::iree_compiler {\nstruct Choices {\n  bool folds = true;\n"
    options += "  void bindOptions(Binder &b);\n};\n}\n"
    binding = 'void Choices::bindOptions(Binder &binder) { binder.opt<bool>("iree-opt-folds", folds); }\n'
    include = '#include "iree/compiler/Utils/Choices.h"\n'
    builder = "void addFolding(OpPassManager &pm, const Choices &choices) {\n  if (choices.folds)\n"
    builder += "    pm.addPass(GlobalOptimization::createSinkTransposesPass());\n}\n"
    source = f'{include}#include "iree/compiler/GlobalOptimization/Passes.h"\n'
    source += f"namespace mlir::iree_compiler {{\n{binding}{builder}}}\n"
    base = sample_project({"~/Utils/Choices.h": options, "~/Pipelines/Folding.cpp": source})
    assert "so --iree-opt-folds has no effect" in removed("SinkTransposes", base=base).said
    assert "has no effect" not in removed("SwapMatmulOperands", base=base).said


def test_a_refusal_gives_the_line_as_it_is_before_the_change():
    source, closer = "~/DispatchCreation/FoldUnitExtentDims.cpp", "} // namespace mlir"
    base = sample_with(
        source, (closer, f"auto *maker = &createFoldUnitExtentDimsPass;\nint n = sizeof(maker);\n{closer}")
    )
    with pytest.raises(Refusal, match="would be gone") as refused:
        removed("FoldUnitExtentDims", base=base)
    name, line, _ = refused.value.evidence[0].split(":", 2)
    assert b"*maker" in base.read(name).splitlines()[int(line) - 1]


def test_the_passs_own_test_goes_even_if_it_chains_other_passes():
    test = "~/GlobalOptimization/test/fold_transposes.mlir"
    base = sample_project(
        {test: "// RUN: iree-opt --iree-global-opt-fold-transposes --iree-global-opt-decompose-concat\n"}
    )
    assert test not in removed("FoldTransposes", base=base)


def test_a_test_of_other_passes_stays_without_the_flag():
    run = '// RUN: iree-opt --pass-pipeline="builtin.module(func.func({}iree-global-opt-sink-transposes))" %s\n'
    test = "~/GlobalOptimization/test/sink_transposes.mlir"
    after = removed("FoldTransposes", base=sample_project({test: run.format("iree-global-opt-fold-transposes,")}))
    assert after[test] == run.format("").strip()
    assert "check what they expect" in after.said


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            ".addPass(createSinkTransposesPass)",
            ".addPass([] { return clEnableTransposeFolding ? createSinkTransposesPass() : createCSEPass(); })",
            "chooses between",
        ),
        ("  registerPasses();", "  registerPasses();\n  auto kept = createSinkTransposesPass();", "still used"),
    ],
)
def test_a_use_that_is_not_a_plain_call_is_refused(old, new, message):
    with pytest.raises(Refusal, match=message):
        removed("SinkTransposes", base=sample_with(GLOBAL, (old, new)))
