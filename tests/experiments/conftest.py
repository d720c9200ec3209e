import pytest

from tests import tools, trees

COMPILER = """
//- ~/Early/Passes.cpp
namespace mlir::iree_compiler {
static llvm::cl::opt<bool> clInline("iree-early-inline", llvm::cl::init(true));
void buildEarly(OpPassManager &pm) {
  if (clInline) pm.addPass(createInlinerPass());
  pm.addNestedPass<func::FuncOp>(createCSEPass());
}
static PassPipelineRegistration<> early("early", "", [](OpPassManager &pm) { buildEarly(pm); });
}
//- ~/Late/Passes.cpp
namespace mlir::iree_compiler {
void buildLate(OpPassManager &pm) {
  pm.addPass(createSymbolDCEPass());
}
void buildLast(OpPassManager &pm) { pm.addPass(createStripDebugInfoPass()); }
static PassPipelineRegistration<> late("late", "", [](OpPassManager &pm) { buildLate(pm); });
static PassPipelineRegistration<> last("last", "", [](OpPassManager &pm) { buildLast(pm); });
}
//- ~/Pipelines/Stages.h
namespace mlir::iree_compiler {
void buildEarly(OpPassManager &pm);
void buildLate(OpPassManager &pm);
void buildLast(OpPassManager &pm);
}
//- ~/Pipelines/Pipelines.cpp
#include "iree/compiler/Pipelines/Stages.h"
namespace mlir::iree_compiler {
void buildAll(OpPassManager &pm) {
  buildEarly(pm);
  buildLate(pm);
  buildLast(pm);
}
static PassPipelineRegistration<> all("all", "", [](OpPassManager &pm) { buildAll(pm); });
}
//- call.mlir
func.func private @square(%a: i32) -> i32 {
  %0 = arith.muli %a, %a : i32
  return %0 : i32
}
func.func @twice(%a: i32) -> (i32, i32) {
  %0 = call @square(%a) : (i32) -> i32
  %1 = call @square(%a) : (i32) -> i32
  return %0, %1 : i32, i32
}
//- plain.mlir
func.func @plain() {
  return
}
//- broken.mlir
func.func @broken(
//- illegal.mlir
func.func @illegal(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.add %a, %a : tensor<4xf32>
  return %0 : tensor<4xf32>
}
"""


@pytest.fixture
def compiler(tmp_path):
    """A tree whose pipelines hold only upstream passes, so the released iree-opt can run them."""
    tools.require("iree-opt")
    return trees.write_tree(tmp_path, COMPILER)


@pytest.fixture
def script(tmp_path):
    def write(body):
        path = tmp_path / "script.sh"
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return str(path)

    return write
