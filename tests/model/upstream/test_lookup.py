import pytest

from pipeline_planner._model.upstream.lookup import upstream_declares
from tests.build_files import includes
from tests.trees import path, project
from tests.upstream_tree import with_upstream, write_checkout, write_install


def declares(name, *headers, upstream="none"):
    tree = with_upstream(project({"~/A/a.cpp": includes(*headers)}), upstream)
    return upstream_declares(tree, path("~/A/a.cpp"), name)


@pytest.mark.parametrize(
    ("name", "in_install", "in_checkout"),
    [
        ("mlir::Node", True, True),
        ("mlir::toy::isSpinning", True, True),
        ("mlir::toy", True, True),
        ("mlir::toy::SpinOp", True, None),
        ("mlir::toy::Helper", False, None),  # under a macro that the header does not define
        ("mlir::isSpinning", False, False),
        ("mlir::twiddle", False, False),  # in a header that the file does not reach
        ("mlir::Node::member", None, None),
    ],
)
def test_with_the_headers(tmp_path, name, in_install, in_checkout):
    header = "mlir/Dialect/Toy/Utils/Utils.h"
    assert declares(name, header, upstream=write_install(tmp_path / "install")) is in_install
    assert declares(name, header, upstream=write_checkout(tmp_path / "checkout")) is in_checkout


def test_a_header_that_is_not_there_may_declare_anything(tmp_path):
    assert declares("mlir::other", "mlir/IR/Core.h", "zip/archive.h", upstream=write_install(tmp_path)) is None


@pytest.mark.parametrize(
    ("name", "header", "expected"),
    [
        ("mlir::OpBuilder", "mlir/IR/PatternMatch.h", True),
        ("llvm::SmallVector", "mlir/IR/Operation.h", True),
        ("std::rotate", "algorithm", True),
        ("OpBuilder", "mlir/IR/PatternMatch.h", None),
        ("mlir::assert", "cassert", False),
        ("mlir::arith::InventedOp", "mlir/Dialect/Arith/IR/Arith.h", None),
        ("mlir::other", "mlir/IR/PatternMatch.h", None),
        ("mlir::other", "vector", False),
        ("other", "cstdio", None),
    ],
)
def test_without_the_headers(name, header, expected):
    assert declares(name, header) is expected
