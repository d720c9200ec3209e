import re
from functools import cache
from pathlib import Path

import pytest

from pipeline_planner._model.sources import references
from pipeline_planner._refactor.reconcile.upstream import known_headers, upstream_needs
from tests.tools import missing
from tests.trees import path, project

MLIR_HEADERS = Path("/usr/lib/llvm-22/include")


def needs(had, code, has=(), others=None):
    source = "".join(f'#include "{header}"\n' for header in had) + code
    tree = project({"~/A/a.cpp": source, **{f"~/B/{n}.cpp": "" for n in range(9)}, **(others or {})})
    return sorted(upstream_needs(tree, path("~/A/a.cpp"), references(tree, path("~/A/a.cpp")), has))


@pytest.mark.parametrize(
    ("had", "code", "has", "expected"),
    [
        (["mlir/IR/Dominance.h", "mlir/IR/IRMapping.h"], "DominanceInfo d;", [], ["mlir/IR/Dominance.h"]),
        (["mlir/IR/Builders.h"], "OpBuilder b;", ["mlir/IR/PatternMatch.h"], []),
        (["mlir/IR/PatternMatch.h"], "IRRewriter r; Value v; SmallVector<int> s;", [], ["mlir/IR/PatternMatch.h"]),
        (["mlir/Dialect/Linalg/IR/Linalg.h"], "tensor::PadOp p;", [], ["mlir/Dialect/Tensor/IR/Tensor.h"]),
        (["mlir/Odd/Gadget.h", "mlir/Odd/Other.h"], "Gadget g;", [], ["mlir/Odd/Gadget.h"]),
        (["mlir/Dialect/Odd/Utils.h", "mlir/IR/IRMapping.h"], "int n = odd::f();", [], ["mlir/Dialect/Odd/Utils.h"]),
        (["mlir/Odd/A.h", "mlir/Odd/B.h"], "Rare r;", ["mlir/Odd/B.h"], ["mlir/Odd/A.h"]),
        (["mlir/IR/IRMapping.h"], "#define LDBG(x)\nvoid f() { LDBG(1); }", [], []),
    ],
)
def test_only_what_the_names_need_is_added(had, code, has, expected):
    assert needs(had, code, has) == expected


def test_other_files_are_the_evidence_for_an_unknown_name():
    others = {f"~/C/{n}.cpp": '#include "mlir/Odd/A.h"\nint n = twiddle();' for n in range(4)}
    assert needs(["mlir/Odd/A.h", "mlir/Odd/B.h"], "int n = twiddle();", others=others) == ["mlir/Odd/A.h"]


@cache
def included_by(header):
    file = MLIR_HEADERS / header
    return re.findall(r'^#include ["<]([^">]+)', file.read_text(), re.MULTILINE) if file.is_file() else []


def test_the_table_holds_for_mlirs_own_headers():
    if not (MLIR_HEADERS / "mlir").is_dir():
        missing("MLIR 22's headers are not installed")
    wrong = []
    for header, known in known_headers().items():
        reached = [header]
        for each in reached:
            reached += [other for other in included_by(each) if other not in reached]
        wrong += [f"{header} lacks {other}" for other in known.includes if other not in reached]
        wrong += [f"{header} does not exist"] * ("/" in header and not (MLIR_HEADERS / header).is_file())
    assert wrong == []
