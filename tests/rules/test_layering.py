import pytest

from pipeline_planner._rules.run import check
from tests.trees import ROOT, project

HEADERS = """
//- ~/Dialect/Flow/Transforms/Regions.h
//- ~/Dialect/Flow/IR/FlowOps.td
//- ~/Dialect/HAL/IR/Ops.h
//- ~/Dialect/Util/IR/Ops.h
//- ~/Dialect/VMVX/IR/Ops.h
//- ~/Codegen/Common/Passes.h
//- ~/Codegen/Dialect/GPU/IR/Attrs.h
//- ~/DispatchCreation/Passes.h
"""


def found(*fixtures, scope=None):
    findings = check(project(HEADERS, *fixtures), ["layering"], scope)
    return [(f.severity, f.path.removeprefix(f"{ROOT}/"), f.line) for f in findings]


@pytest.mark.parametrize(
    ("file", "header", "severity"),
    [
        ("Dialect/LinalgExt/Utils/Utils.cpp", "Dialect/Flow/Transforms/Regions.h", "error"),
        ("Utils/Strings.cpp", "Dialect/Util/IR/Ops.h", "error"),
        ("Dialect/Util/Transforms/Hoist.cpp", "Dialect/HAL/IR/Ops.h", "error"),
        ("Dialect/Util/Transforms/Hoist.cpp", "Dialect/Util/IR/Ops.h", None),
        ("Dialect/HAL/Transforms/Passes.cpp", "Codegen/Common/Passes.h", "error"),
        ("Dialect/HAL/Transforms/Passes.cpp", "Codegen/Dialect/GPU/IR/Attrs.h", None),
        ("Dialect/VM/Transforms/Passes.cpp", "Codegen/Dialect/GPU/IR/Attrs.h", "error"),
        ("Dialect/VMVX/Transforms/Passes.cpp", "Codegen/Common/Passes.h", None),
        ("Codegen/Dialect/CPU/IR/Attrs.cpp", "Dialect/HAL/IR/Ops.h", "error"),
        ("Codegen/Dialect/CPU/Transforms/Fold.cpp", "Dialect/HAL/IR/Ops.h", None),
        ("DispatchCreation/Fuse.cpp", "Dialect/Flow/Transforms/Regions.h", None),
        ("GlobalOptimization/Fuse.cpp", "Dialect/Flow/Transforms/Regions.h", "warning"),
        ("GlobalOptimization/Passes.cpp", "DispatchCreation/Passes.h", None),
        ("Utils/unittests/StringsTest.cpp", "Dialect/Util/IR/Ops.h", None),
    ],
)
def test_the_rules_of_iree(file, header, severity):
    assert found({f"~/{file}": f'\n#include "iree/compiler/{header}"\n'}) == ([(severity, file, 2)] if severity else [])


@pytest.mark.parametrize(
    ("text", "is_reported"),
    [
        ("#  include <iree/compiler/Codegen/Common/Passes.h>", True),
        ('#include "../Codegen/Common/Passes.h"', True),
        (f'#include "{ROOT}/Codegen/Common/Passes.h"', True),
        ('\ufeff#include "iree/compiler/Codegen/Common/Passes.h"\r\n', True),
        ('// #include "iree/compiler/Codegen/Common/Passes.h"', False),
        ('/*\n#include "iree/compiler/Codegen/Common/Passes.h"\n*/', False),
    ],
)
def test_however_the_include_is_written(text, is_reported):
    assert bool(found({"~/Utils/A.cpp": text})) == is_reported


def test_a_tablegen_include():
    assert found({"~/Codegen/Ops.td": '// Ops.\ninclude "iree/compiler/Dialect/Flow/IR/FlowOps.td"\n'}) == [
        ("error", "Codegen/Ops.td", 2)
    ]


DEPS = f"""
//- ~/Codegen/Common/BUILD.bazel
iree_compiler_cc_library(name = "Common", hdrs = ["Passes.h"])
//- ~/Utils/A.cpp
#include "iree/compiler/Codegen/Common/Passes.h"
//- ~/Utils/ATest.cpp
#include "iree/compiler/Codegen/Common/Passes.h"
//- ~/Utils/BUILD.bazel
iree_compiler_cc_library(
    name = "Utils",
    srcs = ["A.cpp"],
    deps = ["//{ROOT}/Codegen/Common"],
)
iree_compiler_cc_test(name = "ATest", srcs = ["ATest.cpp"], deps = ["//{ROOT}/Codegen/Common"])
"""


def test_a_dep_names_the_includes_that_need_it_and_test_targets_are_exempt():
    include, dep = check(project(HEADERS, DEPS), ["layering"])
    assert (dep.line, dep.subject) == (4, f"//{ROOT}/Codegen/Common")
    assert dep.serves == (include.identity,)
    assert [(place.path, place.line) for place in dep.evidence] == [(f"{ROOT}/Utils/A.cpp", 1)]
    assert "Every part of the compiler uses Utils" in dep.message


def test_a_scope_limits_the_check():
    assert found(DEPS, scope=[f"{ROOT}/Utils/A.cpp"]) == [("error", "Utils/A.cpp", 1)]
    assert found(DEPS, scope=["README.md"]) == []


def test_a_rule_of_the_trees_own():
    fixture = """
    //- planner.toml
    [[layers.rules]]
    within = ["/compiler/plugins/*"]
    forbid = ["DispatchCreation"]
    severity = "warning"
    reason = "Plugins use hooks."
    //- compiler/plugins/gpu/Target.cpp
    #include "iree/compiler/DispatchCreation/Passes.h"
    """
    assert found(fixture) == [("warning", "compiler/plugins/gpu/Target.cpp", 1)]


def test_one_back_end_should_not_include_another():
    own, other = "iree/compiler/Codegen/SPIRV/Utils.h", "iree/compiler/Codegen/LLVMGPU/Utils.h"
    user = {"~/Codegen/SPIRV/Tile.cpp": f'#include "{own}"\n#include "{other}"\n'}
    tree = project(user, {"~/Codegen/SPIRV/Utils.h": "", "~/Codegen/LLVMGPU/Utils.h": ""})
    assert [(finding.severity, finding.subject) for finding in check(tree, ["layering"])] == [("warning", other)]
