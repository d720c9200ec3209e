"""Each refactoring, applied to the sample, builds and passes the sample's lit tests.

Refactorings are stacked and share one incremental build, since compiling is what takes the time.
"""

import json
import shlex
import subprocess

import pytest

from pipeline_planner._pipelines.schedule import parse_schedule
from tests.trees import git, planner

WHOLE = "iree-transformation-pipeline"


@pytest.fixture(scope="module")
def borrowed_sample(built_sample):
    yield built_sample
    built_sample.restore()
    built_sample.make()


@pytest.fixture
def sample(borrowed_sample):
    borrowed_sample.restore()
    return borrowed_sample


def refactor(sample, *commands):
    """Applies each command, and returns the last one's plan as printed."""
    for command in commands:
        code, out, err = planner(*shlex.split(command), "--apply", "--no-diff", cwd=sample.root)
        assert code == 0, f"{command}\n{out}{err}"
    return out


def registered(sample):
    """The words of the built tool's help, which has every pass and flag."""
    text = subprocess.check_output([sample.opt, "--help"], text=True)
    return {word.partition("=")[0].removeprefix("--") for word in text.split() if word.startswith("--")}


def passes_run(sample, pipeline):
    """The flags of the passes that a function meets in the built tool's pipeline."""
    passes = parse_schedule(sample.dump(f"builtin.module({pipeline})")).passes
    return [entry.flag for entry in passes if entry.nests in ((), (("func.func",),))]


def errors(sample):
    findings = json.loads(planner("check", "--format", "json", cwd=sample.root).out)["findings"]
    return sorted(finding["rule"] for finding in findings if finding["severity"] == "error")


def test_the_sample_as_shipped_passes_a_test_for_each_listed_file(sample):
    listed = git(sample.root, "ls-files", "*.mlir").splitlines()
    assert sample.check() == {path.removeprefix("compiler/src/iree/compiler/") for path in listed}


def test_a_missing_dep_fails_to_link(sample):
    lists = sample.root / "compiler/src/iree/compiler/Pipelines/CMakeLists.txt"
    lists.write_text(lists.read_text().replace("    iree::compiler::GlobalOptimization\n", ""))
    with pytest.raises(AssertionError, match=r"undefined .*buildGlobalOptimizationPassPipeline"):
        sample.make()


def test_files_a_directory_and_a_body_move(sample):
    refactor(
        sample,
        "move-file Dialect/LinalgExt/Transforms --to Dialect/LinalgExt/Rewrites",
        "move-file DispatchCreation/FusionUtils.h DispatchCreation/FusionUtils.cpp --to DispatchCreation/Fuse --create",
        "move-symbol getTransposedType --to GlobalOptimization/Types.cpp --create --definitions-only",
        "move-symbol createTranspose --to GlobalOptimization/Utils.h --rename buildTranspose",
    )
    assert "Dialect/LinalgExt/Rewrites/test/fold_extends_into_matmul.mlir" in sample.check()


def test_a_move_in_each_direction(sample):
    before = errors(sample)
    refactor(
        sample,
        "move-pass RemoveZeroExtentTensorsPass DecomposeConcatPass --to DispatchCreation",
        "move-pass FoldTransposesPass --to DispatchCreation --relocate",
        "move-pass DemoteMatmulInputsPass --to Flow",
        "move-pass DropIdentityConvertsPass --to GlobalOpt --relocate",
        "move-pass FoldUnitExtentDimsForFuncPass --to Flow",
        "move-pass InitializeEmptyTensorsPass --to DispatchCreation --relocate",
        "move-pass OptimizeExecutablesPass --to GlobalOpt --after SinkTransposesPass",
    )
    assert sample.check() >= {
        "DispatchCreation/test/remove_zero_extent_tensors.mlir",
        "DispatchCreation/test/decompose_concat.mlir",
        "DispatchCreation/test/fold_transposes.mlir",
        "Dialect/Flow/Transforms/test/demote_matmul_inputs.mlir",
        "GlobalOptimization/test/drop_identity_converts.mlir",
        "DispatchCreation/test/initialize_empty_tensors.mlir",
        "GlobalOptimization/test/optimize_executables.mlir",
    }
    assert registered(sample) >= {
        "iree-flow-fold-unit-extent-dims-for-func",
        "iree-dispatch-creation-enable-transpose-folding",
        "iree-dispatch-creation-zero-fill",
    }
    assert passes_run(sample, "iree-dispatch-creation-pipeline")[0] == "iree-dispatch-creation-fold-transposes"
    assert errors(sample) == before


def test_add_rename_and_remove(sample):
    plan = refactor(
        sample,
        "add-pass HoistConvertsPass --to GlobalOpt --summary 'Hoists converts.' --before SinkTransposesPass",
        "add-pass CountDispatchesPass --to Flow",
        "rename-pass DecomposeConcatPass SplitConcatPass --flag iree-global-opt-split-concat",
        "remove-pass DemoteMatmulInputsPass FoldTransposesPass FoldUnitExtentDimsForFuncPass",
    )
    # Without the pass that cancels transposes, a test that never names it fails, as the plan warns that it may.
    at_risk = "Pipelines/test/end_to_end.mlir"
    assert at_risk in plan
    passed = sample.check(failing=[at_risk])
    assert {
        "GlobalOptimization/test/hoist_converts.mlir",
        "Dialect/Flow/Transforms/test/count_dispatches.mlir",
    } < passed
    assert not [test for test in passed if "demote" in test or "fold_transposes" in test]
    assert not [flag for flag in registered(sample) if "demote" in flag or "transpose-folding" in flag]
    assert passes_run(sample, WHOLE)[:4] == [
        "iree-global-opt-remove-zero-extent-tensors",
        "iree-global-opt-split-concat",
        "iree-global-opt-hoist-converts",
        "iree-global-opt-sink-transposes",
    ]


def test_a_split_runs_the_same_passes_in_the_same_order(sample):
    sample.make()
    before = passes_run(sample, WHOLE)
    refactor(
        sample,
        "split iree-dispatch-creation-pipeline --through FormDispatchRegionsPass --into Fusion",
        "split buildGlobalOptimizationPassPipeline --through FoldTransposesPass --into Early",
    )
    assert sample.check() >= {"Fusion/test/form_dispatch_regions.mlir", "Early/test/fold_transposes.mlir"}
    after = passes_run(sample, WHOLE)
    assert {"iree-fusion-form-dispatch-regions", "iree-early-fold-transposes"} < set(after)
    assert [
        flag.replace("-fusion-", "-dispatch-creation-").replace("-early-", "-global-opt-") for flag in after
    ] == before


def test_a_move_with_its_prerequisites_and_one_to_a_new_component(sample):
    move = "move-pass SinkTransposesPass --to DispatchCreation"
    assert planner(*move.split(), cwd=sample.root).code == 3
    refactor(sample, f"{move} --with-prerequisites", "move-pass DecomposeConcatPass --to Concats --create")
    assert sample.check() >= {"DispatchCreation/test/sink_transposes.mlir", "Concats/test/decompose_concat.mlir"}


def test_options_follow_their_call_and_flags_are_renamed_removed_and_promoted(sample):
    refactor(
        sample,
        "promote-flag iree-dispatch-creation-enable-cloning",
        "promote-flag iree-global-opt-precision",
        "move-pass SwapMatmulOperandsPass --to DispatchCreation --relocate --with-prerequisites --deprecate",
        "rename-flag iree-global-opt-enable-transpose-folding iree-global-opt-cancel-transposes --deprecate",
        "remove-flag iree-flow-zero-fill",
    )
    assert "DispatchCreation/test/swap_matmul_operands.mlir" in sample.check()
    assert "iree-flow-zero-fill" not in registered(sample)

    def runs(*words):
        command = [sample.opt, "--dump-pass-pipeline", *words]
        return subprocess.run(command, input="", capture_output=True, text=True, check=True).stderr

    swap, clone = "iree-dispatch-creation-swap-matmul-operands", "iree-dispatch-creation-clone-producers"
    stage = "--iree-dispatch-creation-pipeline"
    default = runs(f"--{WHOLE}")
    assert swap not in default and clone in default and "fold-transposes" in default and "demote" not in default
    assert swap in runs(f"--{WHOLE}", "--iree-opt-level=2")
    assert swap in runs(f"{stage}=swap-matmuls=true")
    assert swap in runs("--pass-pipeline=builtin.module(func.func(iree-global-opt-swap-matmul-operands))")
    assert clone not in runs(f"--{WHOLE}", "--iree-dispatch-creation-enable-cloning=false")
    assert clone not in runs(f"{stage}=enable-cloning=false")
    assert "demote" in runs(f"--{WHOLE}", "--iree-global-opt-precision=low")
    assert "fold-transposes" not in runs(f"--{WHOLE}", "--iree-global-opt-enable-transpose-folding=false")


STEPS = """
version = 1
steps = [
    "move-symbol isBitExtendOp --to Dialect/LinalgExt/Utils/Utils.h",
    "move-symbol isInsideDispatch --to Dialect/Flow/Transforms/RegionOpUtils.h",
    "move-pass FoldExtendsIntoMatmulPass --to DispatchCreation",
]
"""


def test_each_commit_of_a_series_compiles_and_moving_helpers_mends_the_layering(sample, tmp_path):
    before = errors(sample)
    (tmp_path / "steps.toml").write_text(STEPS)
    code, _, err = planner("plan", tmp_path / "steps.toml", "--series", tmp_path / "series", cwd=sample.root)
    assert code == 0, err
    git(sample.root, "am", tmp_path / "series")
    commits = git(sample.root, "rev-list", "--reverse", "sample..").split()
    assert len(commits) == 3
    for commit in commits:
        git(sample.root, "reset", "--hard", commit)
        passed = sample.check()
    assert "DispatchCreation/test/fold_extends_into_matmul.mlir" in passed
    # Each helper stood behind one forbidden include and its dep.
    assert errors(sample).count("layering") == before.count("layering") - 4


def test_calls_move_come_and_go_and_try_names_the_test_that_breaks(sample):
    sample.make()
    removal, broken = "remove-call FoldTransposes", "Pipelines/test/end_to_end.mlir"
    tried = planner(*removal.split(), "--try", "--opt", sample.opt, "--format", "json", cwd=sample.root).out
    assert [(trial["test"], trial["verdict"]) for trial in json.loads(tried)["experiment"]["tests"]] == [
        (f"compiler/src/iree/compiler/{broken}", "needs-update")
    ]
    plan = refactor(
        sample,
        "move-call SwapMatmulOperands --before RemoveZeroExtentTensors",
        "move-call DispatchCreation/Passes.cpp:50 --before FoldUnitExtentDimsPass",
        "add-call sccp --after DecomposeConcat --if iree-global-opt-enable-constants",
        "add-call symbol-dce --after RemoveZeroExtentTensors",
        f"{removal} --build-dir {sample.build}",
    )
    sample.check(failing=[broken])
    assert passes_run(sample, WHOLE)[:4] == [
        "iree-global-opt-remove-zero-extent-tensors",
        "symbol-dce",
        "iree-global-opt-decompose-concat",
        "iree-dispatch-creation-fold-unit-extent-dims-for-func",
    ]
    assert passes_run(sample, "iree-dispatch-creation-pipeline")[:2] == ["canonicalize", "cse"]
    assert "sccp" in sample.dump(f"builtin.module({WHOLE})", "--iree-global-opt-enable-constants")
    tests = subprocess.run(plan.splitlines()[-1], shell=True, capture_output=True, text=True, check=False)
    assert f"{broken}.test (Failed)" in tests.stdout
