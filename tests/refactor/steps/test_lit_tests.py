import pytest

from pipeline_planner._model.components import components
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.tests.lit_tests import move_tests
from tests.trees import path, project

TREE = """
//- ~/A/Passes.td
include "mlir/Pass/PassBase.td"
def FoldDimsPass : Pass<"iree-a-fold-dims">;
def SinkPass : Pass<"iree-a-sink">;
//- ~/B/Passes.td
"""


def moved(tests, name="FoldDimsPass"):
    base = project(TREE, {test: f"// RUN: iree-opt {flags} %s\n" if flags else "data" for test, flags in tests.items()})
    draft, pass_ = Draft(base), pass_index(base).find("FoldDims")
    move_tests(draft, [pass_], components(base).find("B"), {pass_: name})
    return draft


@pytest.mark.parametrize(
    ("test", "flags", "travels"),
    [
        ("~/A/test/any.mlir", "--iree-a-fold-dims --canonicalize", True),
        ("~/A/test/fold_dims.mlir", "--iree-a-sink --iree-a-fold-dims", True),
        ("~/A/test/sink.mlir", "--iree-a-fold-dims --iree-a-sink", False),
        ("~/A/test/both.mlir", "--iree-a-fold-dims --iree-a-sink", False),
        ("~/A/test/fold_dims.mlir", "--iree-a-fold-dims --iree-a-pipeline", False),
        ("compiler/plugins/target/X/test/fold_dims.mlir", "--iree-a-fold-dims", False),
    ],
)
def test_a_test_travels_with_the_pass_that_it_is_about(test, flags, travels):
    assert (path(test) in moved({test: flags}).changes().moves) == travels


def test_a_test_is_renamed_with_its_pass_and_steps_aside_from_a_collision():
    tests = {
        "~/A/test/fold_dims.mlir": "--iree-a-fold-dims",
        "~/A/test/x.mlir": "--iree-a-fold-dims",
        "~/B/test/x.mlir": "-y",
    }
    assert set(moved(tests, "DropDimsPass").changes().moves.values()) == {
        path("~/B/test/drop_dims.mlir"),
        path("~/B/test/a_x.mlir"),
    }


def test_data_is_moved_or_else_copied():
    draft = moved(
        {
            "~/A/test/fold.mlir": "--iree-a-fold-dims=%p/own.txt,%S/shared.txt",
            "~/A/test/sink.mlir": "--iree-a-sink=%p/shared.txt",
            "~/A/test/own.txt": "",
            "~/A/test/shared.txt": "",
            "~/B/test/own.txt": "",
        }
    )
    assert b"%p/a_own.txt,%S/shared.txt" in draft.text(path("~/B/test/fold.mlir"))
    assert path("~/A/test/own.txt") not in draft
    assert all(path(name) in draft for name in ("~/A/test/shared.txt", "~/B/test/shared.txt", "~/B/test/a_own.txt"))
