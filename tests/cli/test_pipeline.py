import json
from textwrap import dedent

import pytest

from tests.pipelines.fixtures import SOURCE, TREE, source
from tests.pipelines.test_index import RUN_TIME
from tests.trees import planner, write_tree

BODY = """
Nest(pm).addPredicatedPass(clOff, createAPass).addPass([] { return createTunedPass({true}); });
pm.addPass(createBPass());
"""
REGISTRATION = 'void registerAll() { PassPipelineRegistration<>("whole", "All of it.", build); }'


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return write_tree(tmp_path_factory.mktemp("tree"), TREE, RUN_TIME, {SOURCE: source(BODY, REGISTRATION)})


def test_lists_the_pipelines(root):
    def names(*arguments):
        return [
            p["name"]
            for p in json.loads(planner("pipeline", *arguments, "--format", "json", cwd=root).out)["pipelines"]
        ]

    assert names() == ["whole"]
    assert names("--all") == ["whole", "B::runOnOperation", "build", "Backend::buildLowering"]


def test_prints_a_tree(root):
    out = planner("pipeline", "whole", "--expand", cwd=root).out
    assert [line[:70].rstrip() for line in out.splitlines()] == dedent("""\
        whole  Stage/Passes.cpp:13
        All of it.
        3 passes: 2 run, 1 off

        builtin.module
        ├─ on func.func, toy.some.kernel
        │  ├─ if --off  [off]
        │  │  └─ a (off)
        │  └─ tuned
        │        go-fast = true
        └─ b
              runs B::runOnOperation
              └─ open slot: backend.buildLowering
                    may be Backend::buildLowering
                    └─ c

        Flags (--set)
          off  false  Stage/Passes.cpp:4""").splitlines()


def test_prints_the_textual_syntax(root):
    nest = "a,tuned{go-fast=true}"
    outcome = planner("pipeline", "whole", "--set", "off=true", "--format", "mlir", cwd=root)
    assert outcome == (0, f"builtin.module(func.func({nest}),toy.some.kernel({nest}),b)\n", "")


def test_json_has_structured_guards(root):
    step = json.loads(planner("pipeline", "whole", "--format", "json", cwd=root).out)["steps"][0]["steps"][0]
    assert (step["runs"], step["guard"]["term"], step["line"]) == (False, {"setting": "off", "kind": "flag"}, 16)


def test_counts_the_places_that_add_a_pass(root):
    out = planner("pipeline", "--coverage", cwd=root).out
    assert out == "4 places add a pass\n    4  understood\n    0  not understood\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["whol"], "did you mean whole"),
        (["--set", "off=true"], "need the name of a pipeline"),
        (["whole", "--runnable"], "--runnable needs --format mlir"),
        (["whole", "--set", "=1"], "expected NAME=VALUE"),
    ],
)
def test_bad_usage(root, arguments, message):
    code, _, err = planner("pipeline", *arguments, cwd=root)
    assert code == 2
    assert message in err


def test_json_lists_each_call(root):
    passes = json.loads(planner("pipeline", "whole", "--expand", "--format", "json", cwd=root).out)["passes"]
    assert [(each["flag"], each["state"], each["inside"]) for each in passes] == [
        ("a", "off", None),
        ("tuned", "runs", None),
        ("b", "runs", None),
        ("c", "undecided", "b"),
    ]
