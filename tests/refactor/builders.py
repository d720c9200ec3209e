"""A small tree of pipeline builders that run upstream's passes, for the refactorings of calls."""

from tests import trees

_NEST = """
//- ~/Utils/Nest.h
#include "mlir/Pass/PassManager.h"
namespace mlir::iree_compiler {
template <typename... Ops> struct MultiOpNest {
  MultiOpNest(OpPassManager &pm);
};
using FunctionLikeNest = MultiOpNest<func::FuncOp, IREE::Util::InitializerOp>;
}
//- .clang-format
BasedOnStyle: LLVM
SortIncludes: Never
AllowShortFunctionsOnASingleLine: Empty
"""
_FILE = """\
#include "iree/compiler/Utils/Nest.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::iree_compiler {{

{}
}} // namespace mlir::iree_compiler
"""


def builders(**stages):
    """The tree with `STAGE/Passes.cpp` for each of these stages, given by the code in its namespace."""
    files = {f"~/{name}/Passes.cpp": _FILE.format(code.lstrip("\n")) for name, code in stages.items()}
    return trees.project(_NEST, files)
