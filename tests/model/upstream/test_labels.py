import pytest

from pipeline_planner._model.build.header_labels import header_labels
from tests.build_files import build, includes, label, rule
from tests.trees import project
from tests.upstream_tree import with_upstream, write_checkout

OVERLAY = """
cc_library(name = "Basics", hdrs = glob(["include/mlir/IR/*.h"], exclude = ["include/mlir/IR/Shapes.h"]))
cc_library(name = "Private", hdrs = ["include/mlir/IR/Shapes.h"], visibility = ["//visibility:private"])
cc_library(name = "Compiled", srcs = ["include/mlir/IR/Shapes.h"])
cc_library(name = "Geometry", hdrs = glob(["include/mlir/Geometry/**"]) + ["include/mlir/IR/Shapes.h"])
cc_library(name = "Unused", hdrs = ["include/mlir/IR/Controls.h"])
mlir_c_api_cc_library(name = "CAPIToy", hdrs = ["include/mlir-c/Toy.h"])
"""


def tree_with(header, deps):
    return project({"~/A/BUILD": build(rule("One", srcs="1.cpp", deps=deps)), "~/A/1.cpp": includes(header)})


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("mlir/IR/Core.h", "mlir:Basics"),
        ("mlir/IR/Controls.h", "mlir:Basics"),
        ("mlir/IR/Shapes.h", "mlir:Geometry"),
        ("mlir-c/Toy.h", "mlir:CAPIToy"),
        ("mlir/Pass/Pass.h", "mlir:Pass"),  # not listed, so learned from the tree
    ],
)
def test_the_overlay_gives_the_label(tmp_path, header, expected):
    tree = with_upstream(
        tree_with("mlir/IR/Core.h", "mlir:Basics mlir:IR mlir:Pass"), write_checkout(tmp_path, OVERLAY)
    )
    assert header_labels(tree).of(header) == label(expected)


def test_an_overlay_that_does_not_parse_leaves_it_to_the_tree(tmp_path):
    tree = with_upstream(tree_with("mlir/IR/Core.h", "mlir:IR"), write_checkout(tmp_path, "cc_library(("))
    assert header_labels(tree).of("mlir/IR/Core.h") == label("mlir:IR")


@pytest.mark.parametrize("own", ["mlir:GPUToROCDLTransforms", "mlir:Lowerings"])
def test_a_word_in_a_headers_name_does_not_make_it_part_of_another_library(own):
    header = "mlir/Conversion/GPUToROCDL/GPUToROCDLPass.h"
    assert header_labels(tree_with(header, f"{own} mlir:Pass")).of(header) == label(own)
