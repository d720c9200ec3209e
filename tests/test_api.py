import json

import pytest

from pipeline_planner.api import InputError, Refusal, Tree
from tests.sample_tree import sample_repository
from tests.trees import commit, git, planner, write_tree

DRIVER = "iree-transformation-pipeline"
EMPTY = "RemoveZeroExtentTensors"


@pytest.fixture
def root(tmp_path):
    return sample_repository(tmp_path / "sample")


@pytest.mark.parametrize(
    ("ask", "command"),
    [
        (lambda tree: tree.passes("Flow"), ["passes", "--in", "Flow"]),
        (lambda tree: tree.show("DecomposeConcat"), ["show", "DecomposeConcat"]),
        (lambda tree: tree.why("GlobalOpt", "Flow"), ["why", "GlobalOpt", "Flow"]),
        (lambda tree: tree.pipeline(DRIVER), ["pipeline", DRIVER]),
        (lambda tree: tree.check(rules=["layering"]), ["check", "--rule", "layering"]),
        (lambda tree: tree.suggest(), ["suggest"]),
        (lambda tree: tree.review("HEAD", "HEAD"), ["review", "HEAD", "HEAD"]),
        (lambda tree: tree.remove_pass("SinkTransposes").describe(), ["remove-pass", "SinkTransposes"]),
        (
            lambda tree: tree.rename_pass("SinkTransposes", "Sink", flag="iree-sink").describe(),
            ["rename-pass", "SinkTransposes", "Sink", "--flag", "iree-sink"],
        ),
        (
            lambda tree: tree.move_pass(EMPTY, to="Flow", rename={EMPTY: "DropEmpty"}, keep_flag=True).describe(),
            ["move-pass", EMPTY, "--to", "Flow", "--rename", "DropEmpty", "--keep-flag"],
        ),
        (
            lambda tree: tree.move_symbol("isBitExtendOp", to="Dialect/LinalgExt/Utils/Utils.h").describe(),
            ["move-symbol", "isBitExtendOp", "--to", "Dialect/LinalgExt/Utils/Utils.h"],
        ),
    ],
)
def test_an_answer_is_what_the_command_prints(root, ask, command):
    assert ask(Tree(root)) == json.loads(planner(*command, "--format", "json", cwd=root).out)


def test_a_remedy_reaches_a_finding_that_the_baseline_accepts(root):
    write_tree(root, {"~/DispatchCreation/Unlisted.cpp": ""})
    assert planner("check", "--update-baseline", cwd=root).code == 0
    (finding,) = Tree(root).check(rules=["unlisted-file"], baseline=False)["findings"]
    assert "--no-baseline" in finding["remedy"]


@pytest.mark.parametrize("ask", [Tree.check, Tree.suggest])
def test_a_layer_rule_that_matches_nothing_is_an_error(root, ask):
    write_tree(root, {"planner.toml": '[[layers.rules]]\nwithin = ["Typo"]\nforbid = ["Pipelines"]\nreason = "No."'})
    with pytest.raises(InputError, match="matches no directory"):
        ask(Tree(root))


def test_a_change_can_be_patched_saved_applied_and_compared(root):
    change = Tree(root).move_pass("RemoveZeroExtentTensors", to="DispatchCreation")
    (root.parent / "patch").write_bytes(change.patch())
    git(root, "apply", "--check", "../patch")
    change.save(root.parent / "plan.json")
    change.apply()
    commit(root)
    assert len(Tree(root).diff("HEAD~", "HEAD")["passes"]["moved"]) == 1
    assert len(Tree(root).suspects("HEAD~", "HEAD", pass_=EMPTY)["suspects"]) == 1
    assert Tree(root, rev="HEAD~").show("RemoveZeroExtentTensors") != Tree(root).show("RemoveZeroExtentTensors")
    assert planner("apply", "../plan.json", cwd=root).code == 3


def test_failures_are_exceptions(root):
    with pytest.raises(InputError):
        Tree(root).show("Nothing")
    with pytest.raises(Refusal) as caught:
        Tree(root).move_pass("SinkTransposes", to="DispatchCreation")
    assert caught.value.next_steps
