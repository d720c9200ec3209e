import pytest

from pipeline_planner._base.errors import Refusal
from pipeline_planner._refactor.commands.move_symbol import move_symbol
from pipeline_planner._refactor.requests.move_symbol import MoveSymbol
from tests import trees

SHARING = """
//- ~/Stage/Utils.h
namespace mlir::iree_compiler {
int leaves();
int stays();
}
//- ~/Stage/Utils.cpp
#include "iree/compiler/Stage/Utils.h"
namespace mlir::iree_compiler {
static TYPE seen;
int leaves() { return seen.size(); }
int stays() { return seen.size(); }
}
//- ~/Stage/Other.h
namespace mlir::iree_compiler {}
//- ~/Stage/Other.cpp
#include "iree/compiler/Stage/Other.h"
"""


@pytest.mark.parametrize("type_", ["std::vector<int>", "std::vector<const char *>", "constraint_set"])
def test_a_variable_that_both_sides_use_is_not_copied(type_):
    with pytest.raises(Refusal, match="seen holds state"):
        move_symbol(trees.project(SHARING.replace("TYPE", type_)), MoveSymbol(("leaves",), "Stage/Other.h"))


@pytest.mark.parametrize("type_", ["const std::vector<int>", "std::vector<int> const"])
def test_a_constant_that_both_sides_use_is_copied(type_):
    plan = move_symbol(trees.project(SHARING.replace("TYPE", type_)), MoveSymbol(("leaves",), "Stage/Other.h"))
    for name in ("Utils", "Other"):
        assert f"static {type_} seen;".encode() in plan.changes.written[trees.path(f"~/Stage/{name}.cpp")].after
