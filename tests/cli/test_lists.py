"""The commands in a tree whose pipelines are lists of structs, and in one that follows no convention."""

import json
import shlex
import subprocess
import sys

import pytest
from inline_snapshot import snapshot

from tests.list_tree import TREE, header, in_namespace, target
from tests.trees import commit, planner, write_tree

# Fails once `fold`, which `fuse` runs, has been followed by `gpu::lowering`.
DRIVER = """
import os, sys
skipped = os.environ.get("MIGRAPHX_DISABLE_PASSES", "").split(",")
ran = [name for name in ("tidy", "fuse", "tidy", "gpu::lowering") if name not in skipped]
if "fuse" in ran and "fold" not in skipped and "gpu::lowering" in ran:
    sys.exit("bad shape")
sys.exit("not lowered" if "gpu::lowering" not in ran else 0)
"""


@pytest.fixture
def root(tmp_path):
    commit(tmp_path, TREE, {"driver.py": DRIVER, "test/fold.cpp": "void t() { run(migraphx::fold{}); }"})
    return tmp_path


def answer(root, *args):
    outcome = planner(*args, "--format", "json", cwd=root)
    assert (outcome.code, outcome.err) == (0, "")
    return json.loads(outcome.out)


def test_the_profile_is_recognised(root):
    assert planner("pipeline", "gpu::target::get_passes", "--expand", cwd=root).out == snapshot("""\
get_passes  targets/gpu/target.cpp:4
5 passes: 4 run, 1 off

module
├─ tidy                                                                 target.cpp:6
├─ fuse                                                                 target.cpp:6
│     twice = true
│     runs fuse::apply
│     ├─ fold                                                           fuse.cpp:5
│     └─ if twice  [on]
│        └─ split                                                       fuse.cpp:6
├─ if MIGRAPHX_SPLIT  [off]
│  └─ split (off)                                                       target.cpp:6
├─ tidy                                                                 target.cpp:6
└─ gpu::lowering                                                        target.cpp:6

Flags (--set)
  MIGRAPHX_SPLIT           false  env.cpp:2
  MIGRAPHX_DISABLE_PASSES  {}     pass_manager.cpp:2
""")
    nodes = answer(root, "graph", "--view", "pipeline")["nodes"]
    assert [node["label"] for node in nodes] == ["tidy", "fuse", "split", "tidy", "gpu::lowering"]
    assert answer(root, "check")["findings"] == []
    assert planner("pipeline", "get_passes", "--format", "mlir", cwd=root).code == 2


def test_show(root):
    assert planner("show", "fold", cwd=root).out == snapshot("""\
fold

  name        fold (written by hand)
  component   src
  definition  include/migraphx/fold.hpp:2
  source      fold.cpp
  runs on     module
  made by     migraphx::fold

Options
  depth: int = 2
  fast: bool = false

Tests
  test/fold.cpp

Call sites
  fuse.cpp:5  in apply

Pipelines
  (start) -> this -> split
    in fuse::apply
  through a pipeline that is built at run time
    in get_passes
""")


def test_diff_and_suspects(root):
    inner = commit(root, {"src/fold.cpp": in_namespace("\nvoid fold::apply(module& m) const { m.fold(2); }")})
    commit(root, {"README.md": "Words.\n"})
    listed = target("return {tidy{}, fuse{true}, pad{}, tidy{}, lowering{}};")
    outer = commit(root, listed, {"src/include/migraphx/pad.hpp": header("pad")})
    changes = answer(root, "diff", "HEAD~3", "HEAD")
    assert changes["passes"]["added"] == ["pad"]
    assert [(each["added"], each["removed"]) for each in changes["pipelines"]] == [(["pad"], ["split"])]
    suspects = answer(root, "suspects", "HEAD~3", "HEAD", "--pipeline", "get_passes")["suspects"]
    assert [suspect["commit"] for suspect in suspects] == [outer, inner]
    assert [each["commit"] for each in answer(root, "suspects", "HEAD~3", "HEAD", "--pass", "fold")["suspects"]] == [
        inner
    ]


def driver():
    return shlex.join([sys.executable, "driver.py"])


def test_reduce_finds_the_passes_and_a_command_that_reproduces(root):
    reduction = answer(root, "reduce", "get_passes", "--test", driver(), "--error", "bad shape")
    assert [each["flag"] for each in reduction["passes"]] == ["fuse", "fold", "gpu::lowering"]
    assert (reduction["started_with"], reduction["minimal"]) == (5, True)
    assert reduction["command"] == f"MIGRAPHX_DISABLE_PASSES=tidy,split {driver()}"
    assert (
        subprocess.run(reduction["command"], shell=True, cwd=root, capture_output=True, check=False).stderr
        == b"bad shape\n"
    )


def test_reduce_takes_a_test_that_succeeds_and_keeps_what_is_disabled(root):
    test = shlex.join(["sh", "-c", f"{driver()} 2>&1 | grep -q shape"])
    reduction = answer(root, "reduce", "get_passes", "--test", test, "--set", "MIGRAPHX_DISABLE_PASSES=split")
    assert (reduction["started_with"], reduction["pipeline"]) == (4, "fuse,fold,gpu::lowering")
    assert reduction["command"].startswith("MIGRAPHX_DISABLE_PASSES=split,tidy ")


def test_reduce_says_why_it_cannot(root):
    assert (
        "does not fail with 'other'"
        in planner("reduce", "get_passes", "--test", driver(), "--error", "other", cwd=root).err
    )
    assert "with --test" in planner("reduce", "get_passes", cwd=root).err
    assert "skipping every pass changed nothing" in planner("reduce", "get_passes", "--test", "true", cwd=root).err
    write_tree(root, {"src/pass_manager.cpp": ""})
    refused = planner("reduce", "get_passes", "--test", "true", cwd=root)
    assert (refused.code, "this revision has no MIGRAPHX_DISABLE_PASSES" in refused.err) == (2, True)


OTHER_NAMES = """
//- lib/passes.cpp
struct Inline { const char* id() const { return "inline"; } void run(Graph& graph); };
std::vector<AnyPass> standard(bool optimise) { return {when(optimise, Inline{})}; }
"""


@pytest.mark.parametrize(
    ("command", "code"),
    [("passes", 2), ("pipeline", 2), ("show inline", 2), ("graph --view passes", 0), ("diff HEAD HEAD", 0)],
)
def test_a_tree_with_no_convention_says_so(tmp_path, command, code):
    commit(tmp_path, OTHER_NAMES)
    outcome = planner(*command.split(), cwd=tmp_path)
    assert (outcome.code, "no convention for passes is recognised" in outcome.err) == (code, True)


def test_the_names_come_from_the_profile(tmp_path):
    config = """[lists]
        pass_type = "AnyPass"
        name_method = "id"
        apply_method = "run"
        ir_types = { Graph = "graph" }
        conditional_calls = ["when"]"""
    commit(tmp_path, OTHER_NAMES, {"planner.toml": config})
    listed = answer(tmp_path, "pipeline", "standard", "--option", "optimise=false")["passes"]
    assert [(each["flag"], each["state"]) for each in listed] == [("inline", "off")]
