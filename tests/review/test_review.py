import json
import shlex

import pytest

from tests.sample_tree import sample_repository
from tests.trees import ROOT, commit, git, path, planner

UTILS = "~/Dialect/LinalgExt/IR/LinalgExtOps.cpp"
FLOW_HEADER = "iree/compiler/Dialect/Flow/IR/FlowOps.h"
BUILDERS = '#include "mlir/IR/Builders.h"\n'
FLOW_PIPELINE = "~/Dialect/Flow/Transforms/Passes.cpp"


@pytest.fixture
def repository(tmp_path):
    root = sample_repository(tmp_path / "sample")
    git(root, "branch", "target")
    return root


def edit(root, name, old, new):
    text = (root / path(name)).read_text()
    assert old in text
    return commit(root, {name: text.replace(old, new, 1)})


def include_flow(root):
    return edit(root, UTILS, BUILDERS, f'#include "{FLOW_HEADER}"\n{BUILDERS}')


def reviewed(root, base="target"):
    code, out, _ = planner("review", base, "HEAD", "--format", "json", cwd=root)
    return code, json.loads(out)


def comment_of(review, rule):
    [comment] = [comment for comment in review["comments"] if comment["rule"] == rule]
    return comment


def test_a_harmless_change_gets_no_comment_though_the_file_has_old_faults(repository):
    edit(repository, "~/Dialect/LinalgExt/Utils/Utils.cpp", "#include", "// Shapes.\n\n#include")
    edit(repository, "~/GlobalOptimization/SinkTransposes.cpp", "convert.erase();", "convert->erase();")
    code, review = reviewed(repository)
    assert (code, review["summary"], review["comments"], review["other_findings"]) == (0, "", [], [])


def test_a_forbidden_include_gets_a_comment_on_its_line(repository):
    include_flow(repository)
    code, review = reviewed(repository)
    comment = comment_of(review, "layering")
    assert (code, comment["path"], comment["line"], comment["subject"]) == (1, path(UTILS), 4, FLOW_HEADER)
    assert "new errors" in review["summary"]
    assert f"{path(UTILS)}:4: error: " in planner("review", "target", "HEAD", cwd=repository).out
    assert comment["body"] in planner("review", "target", "HEAD", "--format", "markdown", cwd=repository).out


def test_the_change_is_measured_from_the_merge_base(repository):
    include_flow(repository)
    git(repository, "branch", "-f", "target")
    start = git(repository, "rev-parse", "HEAD")
    commit(repository, {"README.md": "Hello"})
    git(repository, "checkout", "-q", "target")
    edit(repository, UTILS, f'#include "{FLOW_HEADER}"\n', "")
    git(repository, "checkout", "-q", "-")
    code, review = reviewed(repository)
    assert (code, review["merge_base"], review["summary"]) == (0, start, "")


def test_a_moved_file_carries_its_findings(repository):
    directory = "~/Dialect/LinalgExt/Utils"
    git(repository, "mv", path(f"{directory}/Utils.cpp"), path(f"{directory}/Shapes.cpp"))
    for name in ("BUILD.bazel", "CMakeLists.txt"):
        edit(repository, f"{directory}/{name}", "Utils.cpp", "Shapes.cpp")
    assert reviewed(repository)[1]["summary"] == ""


def test_the_rules_come_from_the_base(repository):
    include_flow(repository)
    commit(repository, {"planner.toml": '[rules.severity]\nlayering = "off"\n'})
    review = reviewed(repository)[1]
    assert comment_of(review, "layering") and "rules of the base" in review["summary"]

    git(repository, "checkout", "-q", "target")
    commit(repository, {"planner.toml": '[rules.severity]\nlayering = "note"\n'})
    git(repository, "checkout", "-q", "-")
    commit(repository, {"planner.toml": "not even [toml"})
    assert comment_of(reviewed(repository)[1], "layering")["severity"] == "note"


def test_a_fix_on_the_line_is_a_suggestion(repository):
    test = "~/GlobalOptimization/test/sink_transposes.mlir"
    edit(repository, test, "iree-global-opt-sink-transposes", "iree-flow-sink-transposes")
    original = git(repository, "show", f"target:{path(test)}").split("\n")
    comment = comment_of(reviewed(repository)[1], "stale-flag")
    assert comment["body"].endswith(f"```suggestion\n{original[comment['line'] - 1]}\n```")


def test_a_fix_elsewhere_is_a_command(repository):
    edit(repository, "~/GlobalOptimization/Utils.cpp", "\n\n", f'\n\n#include "{FLOW_HEADER}"\n')
    comment = comment_of(reviewed(repository)[1], "missing-dep")
    assert comment["suggestion"] is None
    assert "```sh\nplanner check --fix" in comment["body"]


def test_a_finding_outside_the_diff_is_in_the_summary(repository):
    (repository / ROOT / "GlobalOptimization/test/sink_transposes.mlir").unlink()
    commit(repository)
    code, review = reviewed(repository)
    assert (code, review["comments"]) == (1, [])
    assert "error (`missing-file`)" in review["summary"]


def test_a_changed_pipeline_gets_a_summary_and_no_inline_comment(repository):
    edit(repository, FLOW_PIPELINE, "  passManager.addPass(mlir::createSymbolDCEPass());\n", "")
    code, review = reviewed(repository)
    assert (code, review["comments"]) == (0, [])
    assert "loses `symbol-dce`. Likewise `buildFlowTransformPassPipeline`" in review["summary"]


def test_a_pass_that_arrives_in_flow_and_works_on_no_flow_op_gets_the_placement_note(repository):
    assert planner("move-pass", "RemoveZeroExtentTensors", "--to", "Flow", "--apply", cwd=repository).code == 0
    commit(repository)
    code, review = reviewed(repository)
    comment = comment_of(review, "placement")
    assert (code, comment["severity"], comment["subject"]) == (0, "note", "iree-flow-remove-zero-extent-tensors")
    assert "GlobalOptimization" in comment["body"]


@pytest.mark.parametrize("branches", ["--single-branch", "--no-single-branch"])
def test_a_shallow_clone_is_told_what_to_fetch(repository, tmp_path, branches):
    include_flow(repository)
    git(tmp_path, "clone", "-q", "--depth=1", branches, repository.as_uri(), "shallow")
    code, _, err = planner("review", "origin/target", "HEAD", cwd=tmp_path / "shallow")
    assert code == 2 and "fetch-depth: 0" in err
    git(tmp_path / "shallow", *shlex.split(err.split("`")[1])[1:])
    assert reviewed(tmp_path / "shallow", "origin/target")[0] == 1


def test_diff_notes_ops_dependencies_and_submodules(repository):
    edit(repository, "~/Dialect/Flow/IR/FlowOps.td", "(ins AnyType:$value)", "(ins AnyType:$value, UnitAttr:$last)")
    edit(repository, "~/GlobalOptimization/BUILD.bazel", '        "@llvm-project//mlir:Transforms",\n', "")
    for digit in "12":
        git(repository, "update-index", "--add", "--cacheinfo", f"160000,{digit * 40},third_party/llvm-project")
        git(repository, "commit", "-qm", "Integrate")
    assert planner("diff", "target", "HEAD~2", cwd=repository).out == (
        "Stored bytecode may need regenerating\n"
        "  The arguments of Flow_ReturnOp gain last.\n\n"
        "Dependencies\n"
        "  GlobalOptimization loses @llvm-project//mlir:Transforms.\n"
    )
    assert planner("diff", "HEAD~", "HEAD", cwd=repository).out == (
        "Not analysed\n  The submodule third_party/llvm-project moves from 1111111111 to 2222222222.\n"
    )
    assert reviewed(repository, "HEAD~")[1]["summary"] == ""


def test_an_unused_forbidden_include_is_deleted_by_a_suggestion_and_gets_no_advice_to_add_its_dep(repository):
    include_flow(repository)
    review = reviewed(repository)[1]
    assert comment_of(review, "layering")["suggestion"] == {"first_line": 4, "last_line": 4, "text": ""}
    assert comment_of(review, "missing-dep")["command"] is None


def test_drift_in_the_diff_is_mended_by_a_suggestion(repository):
    edit(
        repository,
        "~/GlobalOptimization/CMakeLists.txt",
        "    MLIRPass\n    MLIRTransforms\n",
        "    MLIRPass\n    MLIRTransforms\n    MLIRParser\n",
    )
    comment = comment_of(reviewed(repository)[1], "cmake-drift")
    assert comment["suggestion"] == {"first_line": comment["line"], "last_line": comment["line"], "text": ""}


def test_a_file_that_is_no_longer_understood_is_not_called_harmless(repository):
    edit(repository, "~/Dialect/Flow/IR/FlowOps.td", "def Flow_ReturnOp", "<<<<<<< HEAD\ndef Flow_ReturnOp")
    assert "#### Not analysed\n\n- `Dialect/Flow/IR/FlowOps.td:" in reviewed(repository)[1]["summary"]


def test_a_copied_pass_manager_gets_the_missing_ampersand(repository):
    copy = "  auto functions = passManager.nest<func::FuncOp>();\n"
    anchor = "  if (!transformOptions.deduplicate) {\n"
    edit(repository, FLOW_PIPELINE, anchor, f"{copy}  functions.addPass(mlir::createCSEPass());\n{anchor}")
    comment = comment_of(reviewed(repository)[1], "lost-passes")
    assert comment["suggestion"]["text"] == copy.replace("functions", "&functions")
