"""`planner check --fix`, on the sample."""

import json
import shlex

import pytest

from tests.sample_tree import sample_repository
from tests.trees import ROOT, commit, git, planner

STAGE = f"{ROOT}/DispatchCreation"
FLAG = "iree-dispatch-creation-fold-unit-extent-dims"


def replace_in(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.fixture
def root(tmp_path):
    """The sample with its own faults accepted, a stale flag, and a source that CMake has lost."""
    sample_repository(tmp_path)
    planner("init", cwd=tmp_path)
    commit(tmp_path)
    replace_in(tmp_path / STAGE / "test/fold_unit_dims.mlir", FLAG, "iree-flow-fold-unit-extent-dims")
    replace_in(tmp_path / STAGE / "CMakeLists.txt", '    "FusionUtils.cpp"\n', "")
    return tmp_path


def test_fix_restores_the_files_and_undo_takes_that_back(root):
    broken = git(root, "diff")
    assert planner("check", "--fix", cwd=root).code == 0
    assert git(root, "diff") == ""
    assert planner("undo", cwd=root).code == 0
    assert git(root, "diff") == broken


def test_a_patch_changes_nothing_until_it_is_applied(root, tmp_path_factory):
    broken, patch = git(root, "diff"), tmp_path_factory.mktemp("out") / "fix.patch"
    assert planner("check", "--fix", "--patch", patch, cwd=root).code == 1
    assert git(root, "diff") == broken
    git(root, "apply", patch)
    assert git(root, "diff") == ""


def test_a_findings_command_mends_that_finding_alone(root):
    findings = json.loads(planner("check", "--format", "json", cwd=root).out)["findings"]
    stale = next(finding for finding in findings if finding["rule"] == "stale-flag")
    planner(*shlex.split(stale["remedy"])[1:], cwd=root)
    assert git(root, "diff", "--name-only") == f"{STAGE}/CMakeLists.txt"


def test_errors_that_remain_fail_the_command(root):
    code, out, _ = planner("check", "--fix", "--no-baseline", cwd=root)
    assert code == 1
    assert "Not fixed: " in out


def test_an_unused_dep_goes_only_when_asked_for(root):
    source = root / ROOT / "Dialect/Util/Transforms/FixedPointIterator.cpp"
    replace_in(source, '#include "iree/compiler/Dialect/Flow/IR/FlowOps.h"\n', "")
    planner("check", "--fix", cwd=root)
    assert "Dialect/Flow/IR" in source.with_name("BUILD.bazel").read_text()
    planner("check", "--fix", "--rule", "unused-dep", cwd=root)
    assert "Dialect/Flow/IR" not in source.with_name("BUILD.bazel").read_text()


def test_every_offered_fix_does_something(root):
    """The sample has a lost pass, which has a replacement and no fix. The new include's dep would be forbidden."""
    include = '#include "iree/compiler/DispatchCreation/Passes.h"\n'
    source = root / ROOT / "Dialect/Util/Transforms/Passes.cpp"
    source.write_text(include + source.read_text())
    findings = json.loads(planner("check", "--no-baseline", "--format", "json", cwd=root).out)["findings"]
    assert {"lost-passes", "missing-dep"} <= {finding["rule"] for finding in findings}
    for remedy in {finding["remedy"] for finding in findings if "--fix" in (finding["remedy"] or "")}:
        assert "diff --git" in planner(*shlex.split(remedy)[1:], "--dry-run", cwd=root).out, remedy
