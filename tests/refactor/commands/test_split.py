import shlex

import pytest

from pipeline_planner._base.errors import InputError, Refusal
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._refactor.engine.planning import plan
from pipeline_planner._refactor.requests.split import Split
from tests.refactor.planned import Planned, sample_with
from tests.sample_tree import sample_project
from tests.trees import path

GLOBAL, DISPATCH = "~/GlobalOptimization/Passes.cpp", "~/DispatchCreation/Passes.cpp"
GLOBAL_PIPELINE, DISPATCH_PIPELINE = "buildGlobalOptimizationPassPipeline", "iree-dispatch-creation-pipeline"
SAME_ORDER = "The whole compiler runs the same passes in the same order."


def after_split(pipeline, through, base=None, **options):
    base = base or sample_project()
    return Planned(base, plan(base, Split(pipeline, through, "EarlyWork", **options)))


def new_passes(after):
    return sorted(found.name for found in pass_index(after.project).all if found.component.name == "EarlyWork")


def test_the_new_stage_is_registered_and_runs_just_before_the_old():
    after = after_split(DISPATCH_PIPELINE, "DropIdentityConverts")
    assert after.plan.effects[0] == SAME_ORDER
    flags = ["iree-early-work-fold-unit-extent-dims", "iree-early-work-drop-identity-converts"]
    assert after.order("iree-early-work-pipeline") == flags
    assert "EarlyWork::registerEarlyWorkPasses();" in after["~/Tools/init_iree_passes.h"]
    assert f"--iree-early-work-pipeline --{DISPATCH_PIPELINE}" in after["~/DispatchCreation/test/pipeline_tests.mlir"]
    assert all(f"~/EarlyWork/{name}" in after for name in ("BUILD.bazel", "CMakeLists.txt", "test/BUILD.bazel"))
    assert "CODEOWNERS" in after.said


def test_a_cut_may_fall_inside_a_chain_inside_a_helper():
    after = after_split(DISPATCH_PIPELINE, "FormDispatchRegions")
    assert after.plan.effects[0] == SAME_ORDER
    assert after.order(DISPATCH_PIPELINE)[0] == "iree-dispatch-creation-clone-producers-into-dispatch-regions"
    assert "options.fuseTransposes = transformOptions.aggressiveFusion;" in after["~/EarlyWork/Passes.cpp"]
    assert (
        "static void addCleanupPatterns" in after["~/EarlyWork/Passes.cpp"] and "addCleanupPatterns" in after[DISPATCH]
    )


def test_options_move_with_the_prefix_and_cleanups_finish_a_guarded_block():
    after = after_split(GLOBAL_PIPELINE, "FoldTransposes")
    assert after.plan.effects[0] == SAME_ORDER
    assert after.plan.renamed_flags["iree-global-opt-precision"] == "iree-early-work-precision"
    assert after.order("iree-early-work-pipeline")[-1] == "canonicalize"
    assert "enum class Precision" not in after[GLOBAL]


def test_an_option_that_both_halves_read_is_declared_once():
    base = sample_with(GLOBAL, ("transformOptions.swapMatmuls", "clEnableTransposeFolding"))
    after = after_split(GLOBAL_PIPELINE, "SwapMatmulOperands", base)
    assert "extern llvm::cl::opt<bool> clEnableTransposeFolding;" in after["~/GlobalOptimization/Passes.h"]
    assert "GlobalOptimization::clEnableTransposeFolding" in after["~/EarlyWork/Passes.cpp"]
    assert len(after.naming('enable-transpose-folding",')) == 1


def test_a_registered_pipeline_goes_with_its_builder():
    registration = (
        '  PassPipelineRegistration<> regions("iree-dispatch-creation-regions-pipeline", "Regions.",\n'
        "      [](OpPassManager &pm) { addDispatchRegionCreationPasses(pm, false); });\n"
    )
    base = sample_with(
        DISPATCH,
        ("Pipelines() {\n", f"Pipelines() {{\n{registration}"),
        ("transformOptions.aggressiveFusion);\n", "false);\n  passManager.addPass(mlir::createSymbolDCEPass());\n"),
    )
    after = after_split(DISPATCH_PIPELINE, "CloneProducersIntoDispatchRegions", base)
    assert '"iree-early-work-regions-pipeline"' in after["~/EarlyWork/Passes.cpp"]
    assert "addDispatchRegionCreationPasses" not in after[DISPATCH]


def test_also_adds_a_pass_and_keep_leaves_one_behind_the_cut():
    options = {"also": ("FoldUnitExtentDimsForFunc",), "keep": ("FoldUnitExtentDims",)}
    after = after_split(DISPATCH_PIPELINE, "DropIdentityConverts", **options)
    assert new_passes(after) == ["DropIdentityConvertsPass", "FoldUnitExtentDimsForFuncPass"]
    assert after.order(DISPATCH_PIPELINE)[0] == "iree-dispatch-creation-fold-unit-extent-dims"
    assert "in the same order, apart from" in after.plan.effects[0]


def test_a_pass_that_the_old_stage_still_calls_cannot_come_along_into_a_cycle():
    base = sample_with(DISPATCH, ("= fuseTransposes;", "= fuseTransposes && clCloneProducers;"))
    with pytest.raises(Refusal, match="makes a cycle") as refused:
        after_split(DISPATCH_PIPELINE, "FormDispatchRegions", base, also=("CloneProducersIntoDispatchRegions",))
    assert refused.value.ways_forward == (Split(DISPATCH_PIPELINE, "FormDispatchRegions", "EarlyWork"),)


def test_a_stage_with_no_pass_of_its_own_still_gets_a_test():
    base = sample_with(
        DISPATCH,
        (
            "  passManager.addPass(DispatchCreation::createFold",
            "  passManager.addPass(mlir::createSCCPPass());\n  passManager.addPass(createFold",
        ),
    )
    after = after_split(DISPATCH_PIPELINE, "sccp", base)
    assert "--iree-early-work-pipeline" in after["~/EarlyWork/test/pipeline_tests.mlir"]
    assert "Passes.td" in after["~/EarlyWork/BUILD.bazel"] and not new_passes(after)


def test_a_cut_inside_a_block_is_refused_with_the_nearest_that_works():
    with pytest.raises(Refusal, match="middle of a block") as refused:
        after_split(GLOBAL_PIPELINE, "FoldExtendsIntoMatmul")
    through = shlex.split(refused.value.next_steps[0])[4]
    assert after_split(GLOBAL_PIPELINE, through).plan.effects[0] == SAME_ORDER


def test_no_cut_is_offered_that_leaves_the_new_stage_without_a_pass():
    block = (
        "  if (clCloneProducers) {\n    FIRST\n    passManager.addPass(mlir::createSymbolDCEPass());\n    LAST\n  }\n"
    )
    first = "passManager.addPass(DispatchCreation::createFoldUnitExtentDimsPass());"
    block = block.replace("FIRST", first).replace("LAST", "passManager.addPass(mlir::createInlinerPass());")
    base = sample_with(DISPATCH, (f"  {first}\n", f"  passManager.addPass(mlir::createSCCPPass());\n{block}"))
    with pytest.raises(Refusal, match="middle of a block") as refused:
        after_split(DISPATCH_PIPELINE, "FoldUnitExtentDims", base)
    assert refused.value.ways_forward == (Split(DISPATCH_PIPELINE, "inline", "EarlyWork"),)


def test_an_option_of_a_moved_source_gets_the_new_prefix():
    option = 'static llvm::cl::opt<int> clDepth("iree-dispatch-creation-depth", llvm::cl::init(1));\n\n'
    opening = "namespace mlir::iree_compiler::DispatchCreation {"
    base = sample_with("~/DispatchCreation/DropIdentityConverts.cpp", (opening, option + opening))
    after = after_split(DISPATCH_PIPELINE, "DropIdentityConverts", base)
    assert 'clDepth("iree-early-work-depth"' in after["~/EarlyWork/DropIdentityConverts.cpp"]


def test_a_header_is_not_torn_in_two_for_a_stage_that_needs_it_anyway():
    def framed(include, text):
        namespace = "mlir::iree_compiler::DispatchCreation"
        return f"{include}\n\nnamespace {namespace} {{\n\n{text}\n\n}} // namespace {namespace}\n"

    def using(name, call):
        text = sample_project().read(path(name)).decode()
        return f"{include}\n" + text.replace(
            "void runOnOperation() override {", f"void runOnOperation() override {{ {call};"
        )

    include = '#include "iree/compiler/DispatchCreation/Sizes.h"'
    build, early, late = (
        f"~/DispatchCreation/{n}" for n in ("BUILD.bazel", "DropIdentityConverts.cpp", "FormDispatchRegions.cpp")
    )
    files = {
        "~/DispatchCreation/Sizes.h": framed(
            "#pragma once", "inline int early() { return 1; }\ninline int both() { return 2; }"
        ),
        build: sample_project().read(path(build)).decode().replace('"Passes.h",', '"Passes.h",\n        "Sizes.h",'),
        early: using(early, "early(); both()"),
        late: using(late, "both()"),
    }
    after = after_split(DISPATCH_PIPELINE, "DropIdentityConverts", sample_project(files))
    assert path("~/DispatchCreation/Sizes.h") not in after.plan.changes.paths
    assert "DispatchCreation::early(); DispatchCreation::both();" in after["~/EarlyWork/DropIdentityConverts.cpp"]


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        (Split(DISPATCH_PIPELINE, "canonicalize", "New"), "nothing would be left"),
        (Split(DISPATCH_PIPELINE, "SinkTransposes", "New"), "does not run"),
        (Split(DISPATCH_PIPELINE, "DropIdentityConverts", "GlobalOpt"), "has passes already"),
        (Split(DISPATCH_PIPELINE, "DropIdentityConverts", "New", keep=("FormDispatchRegions",)), "before the cut"),
    ],
)
def test_what_cannot_be_asked(request_, message):
    with pytest.raises(InputError, match=message):
        plan(sample_project(), request_)
