import pytest

from pipeline_planner._experiments.runnable import runnable_text
from tests.pipelines.fixtures import evaluated, tree

BODY = "pm.addPass(createCSEPass()); pm.addPass(createSCFForLoopCanonicalizationPass()); pm.addPass(createAPass());"
WHOLE = "builtin.module(cse,scf-for-loop-canonicalization,a)"


def runnable(body, calls):
    found = tree(body, "", {"tools/opt.cpp": f"int main() {{ {calls} }}"})
    return runnable_text(found, evaluated(found)), [message for _, message in found.warnings]


@pytest.mark.parametrize(
    "calls",
    [
        "mlir::registerAllPasses();",
        "registerTransformsPasses(); ::mlir::registerSCFPasses();",
        "registerCSEPass(); registerSCFForLoopCanonicalization();",
    ],
)
def test_registered_passes_stay(calls):
    assert runnable(BODY, calls) == (WHOLE, [])


def test_a_pass_that_the_tree_does_not_register_is_left_out_aloud():
    text, [warning] = runnable(BODY, "registerCSEPass(); /* registerSCFPasses(); */ other::registerSCFPasses();")
    assert text == "builtin.module(cse,a)"
    assert warning.startswith("scf-for-loop-canonicalization is left out, since the tree does not register it")


def test_nothing_is_left_out_when_no_registration_is_recognised():
    text, warnings = runnable(BODY, "setUp();")
    assert (text, warnings[0]) == (WHOLE, "it is not known whether the tree registers cse")


def test_it_runs_on_a_module_and_lists_are_in_braces():
    body = 'pm.addPass(createFuncPass()); TunedPassOptions o; o.names = {"x", "y"}; pm.addPass(createTunedPass(o));'
    assert runnable(body, "") == ("builtin.module(func.func(on-func,tuned{names={x,y}}))", [])
