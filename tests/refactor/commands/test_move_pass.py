import json
import shlex

import pytest

from pipeline_planner._base.errors import InputError, Refusal
from pipeline_planner._model.components import components
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.planning import plan
from pipeline_planner._refactor.requests.move_pass import MovePass
from pipeline_planner._refactor.steps.passes.records import rename_record
from tests import trees
from tests.refactor.planned import Planned, sample_with
from tests.sample_tree import sample_project, sample_repository
from tests.trees import path, planner

PLAIN = "RemoveZeroExtentTensors"
PLAIN_SOURCE = f"~/GlobalOptimization/{PLAIN}.cpp"
MOVED_SOURCE = f"~/DispatchCreation/{PLAIN}.cpp"
NAMESPACE = "namespace mlir::iree_compiler::GlobalOptimization {"


def moved(*passes, to="DispatchCreation", base=None, with_prerequisites=False, **options):
    base = base or sample_project()
    return Planned(base, plan(base, MovePass(passes, to, with_prerequisites=with_prerequisites, **options)))


def refusal(*passes, **options):
    with pytest.raises(Refusal) as caught:
        moved(*passes, **options)
    return caught.value


def test_everything_moves_and_the_call_stays():
    after = moved(PLAIN)
    assert PLAIN_SOURCE not in after
    assert "GlobalOptimization" not in after[MOVED_SOURCE]
    assert f"def {PLAIN}Pass" in after["~/DispatchCreation/Passes.td"]
    assert f"DispatchCreation::create{PLAIN}Pass" in after["~/GlobalOptimization/Passes.cpp"]
    assert after.naming("iree-global-opt-remove-zero-extent-tensors") == []
    assert after.plan.effects == ("Every pipeline is unchanged.",)
    assert all(step.why for step in after.plan.steps)


def test_a_hand_written_factory_moves_with_its_comment():
    after = moved("DecomposeConcat")
    declaration = "/// Shorthand for the pass's one option. std::unique_ptr<Pass> createDecomposeConcatPass(bool"
    assert declaration in after["~/DispatchCreation/Passes.h"]
    assert "DecomposeConcat" not in after["~/GlobalOptimization/Passes.h"]


def test_an_options_enum_moves_above_the_generated_code_and_is_respelled_in_tablegen():
    after = moved("DemoteMatmulInputs")
    header = after["~/DispatchCreation/Passes.h"]
    assert header.index("enum class NarrowType") < header.index("GEN_PASS_DECL")
    assert "DispatchCreation::NarrowType" in after["~/DispatchCreation/Passes.td"]
    assert after.naming("GlobalOptimization::NarrowType") == []


def test_leaving_a_dialect_qualifies_its_names_and_adds_what_the_old_header_supplied():
    base = sample_with("~/Dialect/Flow/Transforms/Passes.cpp", ("transformOptions.deduplicate", "true"))
    after = moved("DeduplicateExecutables", base=base, after="FormDispatchRegions")
    source = after["~/DispatchCreation/DeduplicateExecutables.cpp"]
    assert "IREE::Flow::ExecutableOp" in source
    assert "Flow/IR/FlowOps.h" in source
    assert "Flow/Transforms/Passes.h" not in source


def test_an_unused_include_that_would_make_a_cycle_is_dropped():
    assert (
        "FusionUtils.h"
        not in moved("DropIdentityConverts", to="Flow")["~/Dialect/Flow/Transforms/DropIdentityConverts.cpp"]
    )


def test_a_dependent_dialect_gets_the_include_that_only_tablegen_shows():
    record = f"def {PLAIN}Pass"
    td = sample_project().read(path("~/GlobalOptimization/Passes.td")).decode()
    body = td.index("{", td.index(record)) + 1
    header = sample_project().read(path("~/GlobalOptimization/Passes.h")).decode()
    dialects = '\n  let dependentDialects = ["IREE::Flow::FlowDialect"];'
    include = '#include "iree/compiler/Dialect/Flow/IR/FlowOps.h"\n'
    base = sample_project(
        {
            "~/GlobalOptimization/Passes.td": td[:body] + dialects + td[body:],
            "~/GlobalOptimization/Passes.h": header.replace('#include "mlir/IR', f'{include}#include "mlir/IR', 1),
        }
    )
    assert "Flow/IR/FlowOps.h" in moved(PLAIN, base=base)[MOVED_SOURCE]


def test_a_file_with_two_passes_is_split():
    after = moved("FoldUnitExtentDimsForFunc", to="GlobalOpt")
    old, new = (
        after["~/DispatchCreation/FoldUnitExtentDims.cpp"],
        after["~/GlobalOptimization/FoldUnitExtentDimsForFunc.cpp"],
    )
    assert "FORFUNC" not in old.upper()
    assert "GEN_PASS_DEF_FOLDUNITEXTENTDIMSPASS" in old
    assert "GEN_PASS_DEF_FOLDUNITEXTENTDIMSFORFUNCPASS" in new
    assert "FoldUnitExtentDimsPass" not in new


def test_a_public_function_that_stays_in_the_source_is_called_and_not_copied():
    source, opening = "~/DispatchCreation/FoldUnitExtentDims.cpp", "namespace mlir::iree_compiler::DispatchCreation {"
    header, user = "~/DispatchCreation/Passes.h", "~/DispatchCreation/FormDispatchRegions.cpp"
    base = sample_project(
        {
            name: sample_project().read(path(name)).decode().replace(old, new, 1)
            for name, old, new in [
                (source, "static void foldUnitTransposes", "void foldUnitTransposes"),
                (header, opening, f"{opening}\nvoid foldUnitTransposes(Operation *root);"),
                (user, opening, f"{opening}\nauto *fold = &foldUnitTransposes;"),
            ]
        }
    )
    after = moved("FoldUnitExtentDims", "FoldUnitExtentDimsForFunc", to="GlobalOptimization", base=base, relocate=True)
    arrived = after["~/GlobalOptimization/FoldUnitExtentDims.cpp"]
    assert "DispatchCreation::foldUnitTransposes(getOperation())" in arrived and "isOneByOne" not in arrived
    assert 'DispatchCreation/Passes.h"' in after[source]


def test_a_source_that_got_its_options_through_another_header_includes_the_new_one():
    source, own = "~/GlobalOptimization/RemoveZeroExtentTensors.cpp", "GlobalOptimization/Passes.h"
    records, summary = "~/GlobalOptimization/Passes.td", '  let summary = "Replaces'
    base = sample_project(
        {
            source: sample_project().read(path(source)).decode().replace(f'{own}"', 'GlobalOptimization/All.h"'),
            "~/GlobalOptimization/All.h": f'#include "iree/compiler/{own}"\n',
            records: sample_project()
            .read(path(records))
            .decode()
            .replace(summary, f'  let options = [Option<"all", "all", "bool", "false", "">];\n{summary}'),
        }
    )
    after = moved("RemoveZeroExtentTensors", base=base)
    assert 'DispatchCreation/Passes.h"' in after["~/DispatchCreation/RemoveZeroExtentTensors.cpp"]


def test_passes_that_share_state_are_offered_together():
    source = "~/DispatchCreation/FoldUnitExtentDims.cpp"
    text = sample_project().read(path(source)).decode().replace("namespace {\n", "namespace {\nint runs = 0;\n", 1)
    base = sample_project({source: text.replace("runOnOperation() override {", "runOnOperation() override { ++runs;")})
    refused = refusal("FoldUnitExtentDimsForFunc", to="Flow", base=base)
    assert refused.kind == "binding"
    assert "ForFunc iree-dispatch-creation-fold-unit-extent-dims --to Flow" in refused.next_steps[-1]


def test_both_passes_of_a_file_move_it_whole():
    after = moved("FoldUnitExtentDims", "FoldUnitExtentDimsForFunc", to="Flow")
    moves = after.plan.changes.moves
    assert moves[path("~/DispatchCreation/FoldUnitExtentDims.cpp")] == path(
        "~/Dialect/Flow/Transforms/FoldUnitExtentDims.cpp"
    )


def test_helper_files_that_serve_only_the_moved_passes_go_along():
    after = moved("SinkTransposes", "SwapMatmulOperands")
    assert "~/GlobalOptimization/Utils.h" not in after
    assert after["~/DispatchCreation/Utils.h"].startswith("#ifndef IREE_COMPILER_DISPATCHCREATION_UTILS_H_")
    assert "DispatchCreation/Utils.h" in after["~/DispatchCreation/Utils.cpp"]


def test_a_helper_that_only_the_pass_uses_becomes_its_own():
    closer = "} // namespace mlir::iree_compiler::GlobalOptimization"
    base = sample_project()
    additions = {
        "~/GlobalOptimization/Utils.h": "/// The limit.\nint limit();",
        "~/GlobalOptimization/Utils.cpp": "int limit() { return 4; }",
        PLAIN_SOURCE: "int bound = limit();",
    }
    files = {
        name: base.read(path(name)).decode().replace(closer, f"{code}\n\n{closer}") for name, code in additions.items()
    }
    files[PLAIN_SOURCE] = '#include "iree/compiler/GlobalOptimization/Utils.h"\n' + files[PLAIN_SOURCE]
    after = moved(PLAIN, base=sample_project(files))
    assert "/// The limit. static int limit() { return 4; }" in after[MOVED_SOURCE]
    assert "Utils.h" not in after[MOVED_SOURCE].replace("LinalgExt/Utils/Utils.h", "")
    assert "limit" not in after["~/GlobalOptimization/Utils.h"]


def test_nested_namespace_blocks_become_one():
    base = sample_with(
        PLAIN_SOURCE,
        (NAMESPACE, "namespace mlir {\nnamespace iree_compiler {\nnamespace GlobalOptimization {"),
        (
            f"}} // {NAMESPACE[:-2]}",
            "} // namespace GlobalOptimization\n} // namespace iree_compiler\n} // namespace mlir",
        ),
    )
    assert moved(PLAIN, base=base)[MOVED_SOURCE] == moved(PLAIN)[MOVED_SOURCE]


def test_a_file_name_that_is_taken_is_avoided():
    assert f"~/DispatchCreation/{PLAIN}Pass.cpp" in moved(PLAIN, base=sample_project({MOVED_SOURCE: ""}))


def test_renaming_and_a_chosen_flag():
    after = moved(PLAIN, rename=("DropEmpty",), flag=("drop-empty",))
    assert "impl::DropEmptyPassBase<DropEmptyPass>" in after["~/DispatchCreation/DropEmpty.cpp"]
    assert after.naming(f"create{PLAIN}Pass") == []
    assert after.plan.renamed_flags == {"iree-global-opt-remove-zero-extent-tensors": "drop-empty"}


def test_keep_flag_renames_none():
    assert moved(PLAIN, keep_flag=True).plan.renamed_flags == {}


def test_a_new_component_is_created_and_registered():
    after = moved(PLAIN, to="TensorCleanup", create=True)
    assert "iree-tensor-cleanup-remove-zero-extent-tensors" in after["~/TensorCleanup/Passes.td"]
    assert "TensorCleanup::registerTensorCleanupPasses();" in after["~/Tools/init_iree_passes.h"]
    assert "iree::compiler::TensorCleanup" in after["~/GlobalOptimization/CMakeLists.txt"]


def test_a_header_that_declares_passes_one_by_one_gains_the_macro():
    names = ("CLONEPRODUCERSINTODISPATCHREGIONS", "DROPIDENTITYCONVERTS", "FORMDISPATCHREGIONS")
    macros = "".join(f"#define GEN_PASS_DECL_{name}PASS\n" for name in names)
    base = sample_with("~/DispatchCreation/Passes.h", ("#define GEN_PASS_DECL\n", macros))
    assert (
        f"#define GEN_PASS_DECL_{PLAIN.upper()}PASS #include" in moved(PLAIN, base=base)["~/DispatchCreation/Passes.h"]
    )


@pytest.mark.parametrize(
    "save",
    [lambda d: d.replace(b"\n", b"\r\n"), lambda d: b"\xef\xbb\xbf" + d, lambda d: b"// caf\xe9\n\n" + d, bytes.rstrip],
    ids=["crlf", "byte order mark", "latin-1", "no final newline"],
)
def test_files_stay_as_they_were_saved(save):
    edited = {PLAIN_SOURCE: MOVED_SOURCE, "~/GlobalOptimization/Passes.cpp": "", "~/DispatchCreation/Passes.td": ""}
    after = moved(PLAIN, base=sample_project({name: save(sample_project().read(path(name))) for name in edited}))
    for name in (path(new or old) for old, new in edited.items()):
        assert after.project.read(name) == save(moved(PLAIN).project.read(name))


def test_lines_that_were_not_touched_are_not_formatted():
    base = sample_with(PLAIN_SOURCE, (NAMESPACE, f"{NAMESPACE}\n\nstatic   int   odd  =  1;"))
    assert b"static   int   odd  =  1;" in moved(PLAIN, base=base).project.read(path(MOVED_SOURCE))


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["SinkTransposes", "--to", "DispatchCreation"], "move-symbol"),
        (["InitializeEmptyTensors", "--to", "DispatchCreation"], "--relocate"),
        (["OptimizeExecutables", "--to", "DispatchCreation", "--relocate"], "--after"),
        (["RemoveZeroExtentTensors", "--to", "Dialect/LinalgExt/IR"], "--create"),
    ],
)
def test_a_refusals_commands_succeed_when_pasted(tmp_path, arguments, named):
    root = sample_repository(tmp_path)
    code, out, _ = planner("move-pass", *arguments, "--apply", "--format", "json", cwd=root)
    commands = json.loads(out)["refusal"]["next_steps"]
    assert code == 3
    assert trees.git(root, "status", "--porcelain") == ""
    assert named in commands[0]
    assert [planner(*shlex.split(command)[1:], cwd=root).code for command in commands] == [0] * len(commands)


def test_a_cycle_is_refused_with_the_name_and_the_path():
    refused = refusal("SinkTransposes")
    assert refused.kind == "cycle"
    assert "createTranspose" in refused.reason
    assert "after the move, DispatchCreation would depend on GlobalOptimization" in refused.evidence
    assert any(line.startswith(path("~/GlobalOptimization/SinkTransposes.cpp:")) for line in refused.evidence)


def test_prerequisites_come_first_as_parts_of_their_own():
    plan = moved("SinkTransposes", with_prerequisites=True).plan
    assert [part.title.split()[1] for part in plan.parts][-1] == "SinkTransposesPass"
    assert "createTranspose" in plan.parts[0].title


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"to": "GlobalOpt"}, "already"),
        ({"to": "DispatchCreaton"}, "did you mean DispatchCreation"),
        ({"relocate": True, "after": "FormDispatchRegions"}, "only one of"),
        ({"rename": ("FoldTransposes=X",)}, "not being moved"),
        ({"allow": ("cycle",)}, "--allow takes only layering"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    with pytest.raises(InputError, match=message):
        moved(PLAIN, **options)


def test_a_new_name_gets_no_suffix_among_passes_that_have_none():
    plain = Draft(sample_project())
    for neighbour in pass_index(plain.base).in_component(components(plain.base).find("LinalgExt")):
        rename_record(plain, neighbour, neighbour.name.removesuffix("Pass"))
    request = MovePass(("RemoveZeroExtentTensors",), "LinalgExt", rename=("DropEmpty",))
    after = plain.project.with_changes(plan(plain.project, request, trial=True).changes)
    assert pass_index(after).find("DropEmpty").name == "DropEmpty"
