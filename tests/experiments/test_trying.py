import json

import pytest

from pipeline_planner._refactor.engine.plan_file import save_plan
from tests.change_sets import plan_for
from tests.trees import ROOT, planner

CSE = "pm.addNestedPass<func::FuncOp>(createCSEPass());"
DCE = "pm.addPass(createSymbolDCEPass());"
INLINE = "pm.addPass(createInlinerPass());"

CSE_LATER = {"Early": (CSE, ""), "Late": (DCE, DCE + CSE)}
INLINE_LATER = {"Early": (INLINE, "{}"), "Late": (DCE, INLINE + DCE)}


def run_try(root, edits, *arguments):
    files = {f"{ROOT}/{stage}/Passes.cpp": edit for stage, edit in edits.items()}
    save_plan(
        plan_for(root, {path: (root / path).read_text().replace(*edit) for path, edit in files.items()}), root / "p"
    )
    return planner("try", "p", *arguments, cwd=root)


def tried(root, edits, *arguments):
    code, out, err = run_try(root, edits, *arguments, "--format", "json")
    assert code == 0, err
    return json.loads(out)


def verdicts(experiment):
    return [trial["verdict"] for trial in experiment["trials"]]


def test_a_harmless_relocation_runs_only_the_stages_that_change(compiler):
    experiment = tried(compiler, CSE_LATER, "call.mlir", "plain.mlir")
    assert verdicts(experiment) == ["same", "same"]
    assert experiment["pipelines"] == ["early", "late"]
    assert experiment["old_pipeline"] == "builtin.module(inline,func.func(cse),symbol-dce)"
    assert experiment["new_pipeline"] == "builtin.module(inline,symbol-dce,func.func(cse))"
    assert experiment["warnings"] == []


def test_a_relocation_that_changes_the_output_shows_the_diff(compiler):
    out = run_try(compiler, INLINE_LATER, "call.mlir", "plain.mlir", "broken.mlir").out
    assert "different  call.mlir" in out
    assert "+    %1 = arith.muli %arg0, %arg0" in out
    assert "same       plain.mlir" in out
    assert "fails      broken.mlir  (with both orders: expected" in out
    assert out.endswith("3 inputs: 1 same, 1 different, 1 fails.\n")


def test_flags_decide_the_order_and_pipelines_can_be_named(compiler):
    experiment = tried(compiler, CSE_LATER, "call.mlir", "--set", "iree-early-inline=false", "--pipeline", "all")
    assert experiment["old_pipeline"] == "builtin.module(func.func(cse),symbol-dce,strip-debuginfo)"


def test_a_flag_that_only_the_tool_reads_is_passed_on_with_a_warning(compiler):
    experiment = tried(compiler, INLINE_LATER, "call.mlir", "--set", "mlir-print-op-generic=true")
    assert '"arith.muli"' in experiment["trials"][0]["diff"]
    assert experiment["warnings"][0].startswith("--mlir-print-op-generic decides no step")


def test_a_stage_that_is_off_is_not_run_and_what_others_omit_is_not_reported(compiler):
    driver = compiler / ROOT / "Pipelines/Pipelines.cpp"
    optional = 'static llvm::cl::opt<bool> clLast("iree-last");\nvoid buildAll'
    text = driver.read_text().replace("buildLast(pm);", "").replace("void buildAll", optional)
    driver.write_text(text.replace("buildLate(pm);", "if (clLast) buildLast(pm); buildLate(pm); hook(pm);"))
    code, out, err = run_try(compiler, CSE_LATER, "plain.mlir")
    assert (code, err) == (0, "")
    assert "order of early, then late." in out


def test_a_plan_that_keeps_the_order_runs_nothing(compiler):
    [trial] = tried(compiler, {"Late": (DCE, f"{DCE} // Last.")}, "broken.mlir")["trials"]
    assert (trial["verdict"], trial["detail"]) == ("same", "the order is unchanged, so nothing was run")


@pytest.mark.parametrize(
    ("behaviour", "verdict", "detail"),
    [
        ("echo $$", "unstable", "runs of the old and of the new order disagree"),
        ('case "$*" in *"cse))"*) echo "x:1: error: no" >&2; exit 1;; esac', "fails", "only with the new order: no"),
        ('case "$*" in *"cse))"*) sleep 60;; esac', "fails", "only with the new order: ran out of time"),
    ],
)
def test_a_tool_that_misbehaves(compiler, script, behaviour, verdict, detail):
    tool = script(f'[ "$1" = --help-hidden ] && exec iree-opt "$1"\n{behaviour}')
    [trial] = tried(compiler, CSE_LATER, "plain.mlir", "--opt", tool, "--timeout", "2")["trials"]
    assert (trial["verdict"], trial["detail"]) == (verdict, detail)


@pytest.mark.parametrize(
    ("edits", "arguments", "message"),
    [
        (CSE_LATER, ["--pipeline", "all"], "go with inputs"),
        (CSE_LATER, ["gone.mlir"], "gone.mlir: no such file"),
        (CSE_LATER, ["plain.mlir", "--opt", "./gone"], "cannot run ./gone"),
        (CSE_LATER, ["plain.mlir", "--opt", "true"], "true is not an MLIR opt tool"),
        (CSE_LATER, ["plain.mlir", "--set", "iree-erly=1"], "no flag is named 'iree-erly'"),
        (CSE_LATER, ["plain.mlir", "--option", "x=1"], "has the option 'x'"),
        (CSE_LATER, ["plain.mlir", "--pipeline", "erly"], "did you mean early"),
        ({"Late": (DCE, "pm.addPass(createNewPass());")}, ["plain.mlir"], "iree-opt does not have that pass"),
    ],
)
def test_bad_input(compiler, edits, arguments, message):
    code, _, err = run_try(compiler, edits, *arguments)
    assert code == 2
    assert message in err
