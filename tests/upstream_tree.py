"""Upstream's headers for tests: the installed ones, or a few that a test writes."""

from pathlib import Path

from pipeline_planner._model.project import Project
from pipeline_planner._model.upstream.directories import named_directories
from pipeline_planner._source.cache import Cache
from tests.tools import missing
from tests.trees import write_tree

# Each name is invented, so that the planner's table of well-known ones has no say.
HEADERS = """
    //- mlir/IR/Core.h
    #include "mlir/IR/Forward.h"
    namespace mlir { class Node {}; Shape *shapeOf(Node node); }
    //- mlir/IR/Forward.h
    namespace mlir { class Shape; class Knob; }
    //- mlir/IR/Shapes.h
    namespace mlir { class Shape { public: int rank(); }; }
    //- mlir/IR/Controls.h
    #include "mlir/IR/Core.h"
    #define MLIR_TURN(knob) knob.turn()
    namespace mlir { class Knob { public: void turn(); }; int twiddle(int times); }
    //- mlir/IR/Printing.h
    #include "mlir/IR/Core.h"
    namespace mlir { llvm::raw_ostream &operator<<(llvm::raw_ostream &stream, Node node); }
    //- mlir/Dialect/Toy/IR/Toy.h
    #include "mlir/IR/Core.h"
    #include "mlir/Dialect/Toy/IR/ToyEnums.h"
    #define GET_OP_CLASSES
    #include "mlir/Dialect/Toy/IR/ToyOps.h.inc"
    //- mlir/Dialect/Toy/IR/ToyEnums.h
    #include "mlir/Dialect/Toy/IR/ToyEnums.h.inc"
    //- mlir/Dialect/Toy/IR/ToyOps.td
    include "mlir/Dialect/Toy/IR/ToySpinning.td"
    def Toy_Dialect : Dialect { let cppNamespace = "::mlir::toy"; }
    //- mlir/Dialect/Toy/IR/ToySpinning.td
    def Toy_SpinOp : Op<Toy_Dialect, "spin">;
    //- mlir/Dialect/Toy/Utils/Utils.h
    #include "mlir/Dialect/Toy/IR/Toy.h"
    namespace mlir::toy { using Top = SpinOp; bool isSpinning(Node node); }
"""
GENERATED = """
    //- mlir/Dialect/Toy/IR/ToyEnums.h.inc
    namespace mlir::toy { enum class Speed { Slow }; }
    //- mlir/Dialect/Toy/IR/ToyOps.h.inc
    #ifdef GET_OP_CLASSES
    namespace mlir::toy { class SpinOp {}; }
    #endif
    #ifdef GET_OP_HELPERS
    namespace mlir::toy { class Helper {}; }
    #endif
"""


def installed_headers():
    headers = Path("/usr/lib/llvm-22/include")
    return headers if (headers / "mlir").is_dir() else missing("MLIR 22's headers are not installed")


def write_install(root):
    write_tree(root / "include", HEADERS, GENERATED)
    return root


def write_checkout(root, overlay=None):
    """It has no generated file. `overlay` is the text of MLIR's BUILD file."""
    write_tree(root / "mlir/include", HEADERS)
    return write_tree(root, {"utils/bazel/llvm-project-overlay/mlir/BUILD.bazel": overlay} if overlay else {})


def with_upstream(tree, directory):
    """The project `tree`, as `--upstream directory` would open it."""
    return Project(tree.source, tree.profile, upstream=named_directories(directory, tree.source.root, Cache(None)))
