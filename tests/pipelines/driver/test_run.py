import pytest

from pipeline_planner._base.errors import InputError
from pipeline_planner._pipelines.driver.command_line import read_command
from pipeline_planner._pipelines.driver.run import command_run
from pipeline_planner._pipelines.textual import textual
from tests.pipelines.driver.compiler import COMPILER
from tests.trees import project


@pytest.fixture(scope="module")
def tree():
    return project(*COMPILER)


def run(tree, flags):
    return command_run(tree, read_command(tree, f"iree-compile in.mlir -o out {flags}").flags)


def passes(tree, flags):
    """The calls that are not off; one that is undecided has a question mark."""
    calls = (call for call in run(tree, flags).calls if call.runs is not False)
    return " ".join(call.step.name.removeprefix("iree-") + "?" * (call.runs is None) for call in calls)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--compile-to=input", "detect legacy? fuse? import"),
        ("--compile-to input --iree-input-type legacy", "legacy fuse import"),
        ("--compile-to=input --iree-input-type=legacy --iree-legacy-fuse=false", "legacy import"),
        ("--compile-to=input --iree-plugin=-legacy", "detect import"),
        ("--compile-to=input --iree-input-type=other --dump-compilation-phases-to=d", "import dump"),
        ("--compile-from=input --compile-to=flow", "jit split"),
        ("--compile-from=input --compile-to=flow --iree-opt-level=O3 --iree-const-eval=false", "strip split"),
        ("--compile-from=input --compile-to=flow --iree-strip-all=0 --iree-opt-level=O3", "jit split"),
        ("--compile-from=flow --iree-hal-target-backends=cpu", "translate unroll emit pack"),
        ("--compile-from=flow --iree-hal-target-device=a=card[0]", "translate lower tile? vectorize? check emit pack"),
        (
            "--compile-from=flow --iree-hal-target-device=card,cpu",
            "translate lower? tile? vectorize? check? unroll? emit pack",
        ),
        ("--compile-from=flow --compile-to=hal", "translate lower? tile? vectorize? check? unroll? emit"),
        (
            "--compile-from=flow --compile-to=hal --iree-hal-target-backends=cpu --iree-hal-target-backends=gpu",
            "translate unroll lower tile? vectorize? check emit",
        ),
    ],
)
def test_what_runs(tree, flags, expected):
    assert passes(tree, flags) == expected


def test_each_call_has_its_place(tree):
    calls = (call for call in run(tree, "--iree-hal-target-device=card").calls if call.runs is not False)
    assert [(call.step.name[5:], call.inside[5:], *call.place) for call in calls] == [
        ("detect", "", "input", "", ""),
        ("legacy", "detect", "input", "", "legacy"),
        ("fuse", "detect", "input", "", "legacy"),
        ("import", "", "input", "", ""),
        ("jit", "", "flow", "", ""),
        ("split", "", "flow", "", ""),
        ("translate", "", "hal", "", ""),
        ("lower", "translate", "hal", "gpu", ""),
        ("tile", "lower", "hal", "gpu", "Tiled"),
        ("vectorize", "lower", "hal", "gpu", "Wide"),
        ("check", "translate", "hal", "gpu", ""),
        ("emit", "", "hal", "", ""),
        ("pack", "", "output", "", ""),
    ]


def test_a_textual_pipeline_and_a_deprecated_flag(tree):
    text = "builtin.module(func.func(iree-split{ways=8}), iree-twice)"
    found = run(tree, f"--compile-from=input --compile-to=flow --iree-text='{text}' --iree-old-ways 4")
    assert textual("", found.evaluation.steps) == (
        "(func.func(iree-split{ways=8}),iree-fuse,iree-fuse,iree-jit,iree-split{ways=4})"
    )


def test_what_the_flags_name_must_exist(tree):
    found = run(tree, "--iree-hal-target-device=cart --iree-text=builtin.module(iree-fuze,a.func(iree-whole))")
    assert found.backends == {}
    assert [problem.partition(" or ")[0].rstrip("?") for problem in found.problems] == [
        "this revision has no device `cart`; did you mean card",
        "no pass `iree-fuze` is known; did you mean iree-fuse",
        "`iree-whole` runs on a module, so the compiler rejects it in `a.func`",
    ]


def test_words_that_are_not_understood(tree):
    line = read_command(tree, "iree-compile --iree-const-eval false in.mlir --iree-gone --mlir-timing")
    assert line == ({"iree-const-eval": "", "iree-gone": "", "mlir-timing": ""}, ("iree-gone",), ("false",))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--compile-to=flwo", "did you mean flow"),
        ("--compile-from=hal --compile-to=flow", "an earlier phase"),
        ("--iree-opt-level=3", "one of O0, O1, O2, O3"),
        ("--iree-ways", "needs a value"),
        ("--iree-text=builtin.module(a{)", "never closed"),
    ],
)
def test_bad_flags(tree, flags, message):
    with pytest.raises(InputError, match=message):
        run(tree, flags)
