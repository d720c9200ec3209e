"""`drop-include` and `drop-dep`."""

import pytest

from pipeline_planner._base.errors import InputError, Refusal
from pipeline_planner._refactor.commands.drop_dep import drop_dep
from pipeline_planner._refactor.commands.drop_include import drop_include
from pipeline_planner._refactor.requests.drop_dep import DropDep
from pipeline_planner._refactor.requests.drop_include import DropInclude
from tests.trees import ROOT, project

TREE = f"""
//- ~/Low/Low.h
namespace mlir::iree_compiler {{ int low(); }}
//- ~/Low/BUILD.bazel
iree_compiler_cc_library(name = "Low", hdrs = ["Low.h"])
//- ~/High/High.h
#include "iree/compiler/Low/Low.h"
namespace mlir::iree_compiler {{ int high(); }}
//- ~/High/BUILD.bazel
iree_compiler_cc_library(name = "High", hdrs = ["High.h"], deps = ["//{ROOT}/Low"])
//- ~/User/User.h
#include "iree/compiler/High/High.h"
//- ~/User/User.cpp
#include "iree/compiler/User/User.h"
//- ~/User/BUILD.bazel
iree_compiler_cc_library(
    name = "User",
    srcs = ["User.cpp"],
    hdrs = ["User.h"],
    deps = [
        "//{ROOT}/High",
        "@llvm-project//mlir:IR",
    ],
)
"""


def calling(function, header="User/User.h"):
    return f'#include "iree/compiler/{header}"\n\nint x = mlir::iree_compiler::{function}();\n'


def after(plan):
    return {change.path.removeprefix(f"{ROOT}/"): change.after.decode() for change in plan.changes}


def test_the_dep_goes_with_the_include():
    changed = after(drop_include(project(TREE), DropInclude("iree/compiler/High/High.h", ("User/User.h",))))
    assert changed["User/User.h"] == ""
    assert "High" not in changed["User/BUILD.bazel"]


def test_a_file_that_had_a_name_through_the_dropped_include_gets_its_own():
    tree = project(TREE, {"~/User/User.cpp": calling("low")})
    changed = after(drop_include(tree, DropInclude("High/High.h", ("User/User.h",))))
    assert '#include "iree/compiler/Low/Low.h"' in changed["User/User.cpp"]
    assert f'"//{ROOT}/Low"' in changed["User/BUILD.bazel"]


def test_an_include_that_is_used_stays():
    tree = project(TREE, {"~/User/User.cpp": calling("high", "High/High.h")})
    with pytest.raises(Refusal, match="uses mlir::iree_compiler::high") as raised:
        drop_include(tree, DropInclude("High/High.h", ("User/User.cpp",)))
    assert raised.value.evidence == (f"{ROOT}/User/User.cpp:3: mlir::iree_compiler::high",)


def test_an_include_that_is_not_there():
    with pytest.raises(InputError, match="does not include"):
        drop_include(project(TREE), DropInclude("Low/Low.h", ("User/User.cpp",)))


@pytest.mark.parametrize("dep", ["High", f"//{ROOT}/High", f"//{ROOT}/High:High"])
def test_an_unneeded_dep_goes(dep):
    changed = after(drop_dep(project(TREE, {"~/User/User.h": ""}), DropDep(dep, ("User",))))
    assert list(changed) == ["User/BUILD.bazel"]
    assert "High" not in changed["User/BUILD.bazel"]


@pytest.mark.parametrize(
    ("dep", "error", "message"),
    [
        ("High", Refusal, "User includes its headers"),
        ("@llvm-project//mlir:IR", Refusal, "from outside the tree"),
        ("Hihg", InputError, "no dep of User is named 'Hihg'; did you mean High?"),
    ],
)
def test_a_dep_that_cannot_go(dep, error, message):
    with pytest.raises(error, match=message):
        drop_dep(project(TREE), DropDep(dep, ("User",)))
