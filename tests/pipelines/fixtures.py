"""A tiny tree, and helpers that evaluate C++ in it."""

from pipeline_planner._pipelines import terms
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.steps import flatten
from pipeline_planner._pipelines.textual import textual
from tests.trees import project

TREE = """
//- ~/Stage/Passes.td
def APass : Pass<"a">;
def BPass : Pass<"b">;
def CPass : Pass<"c">;
def FixPass : Pass<"fix">;
def FuncPass : Pass<"on-func", "func::FuncOp">;
def TunedPass : Pass<"tuned"> {
  let options = [
    Option<"fast", "go-fast", "bool", "false", "">,
    Option<"size", "tile-size", "int", "4", "">,
    Option<"mode", "mode", "Mode", "Mode::Plain", "",
           [{llvm::cl::values(clEnumValN(Mode::Plain, "plain", ""), clEnumValN(Mode::Fancy, "fancy", ""))}]>,
    ListOption<"names", "names", "std::string", "">,
  ];
}
//- ~/Stage/Passes.h
namespace mlir::stage {
enum class Mode { Plain, Fancy, Wild };
#define GEN_PASS_DECL
#include "iree/compiler/Stage/Passes.h.inc"
}
//- ~/Stage/Ops.td
def Toy_Dialect : Dialect { let name = "toy"; let cppNamespace = "::mlir::toy"; }
def Toy_KernelOp : Op<Toy_Dialect, "some.kernel">;
//- ~/Utils/Nests.h
namespace mlir {
template <typename... Ops> struct MultiOpNest {};
}
"""

FLAGS = """
static llvm::cl::opt<bool> clOn("on", llvm::cl::init(true));
static llvm::cl::opt<bool> clOff("off", llvm::cl::desc("Off " "by default."));
static llvm::cl::opt<int> clCount{"count", llvm::cl::init(2)};
static llvm::cl::opt<std::string> clText("text");
static llvm::cl::list<std::string> clNames("names");
static llvm::cl::opt<Mode> clMode("mode", llvm::cl::init(Mode::Plain),
  llvm::cl::values(clEnumValN(Mode::Plain, "plain", ""), clEnumValN(Mode::Fancy, "fancy", ""),
                   clEnumValN(Mode::Wild, "wild", "")));
using Nest = MultiOpNest<func::FuncOp, toy::KernelOp>;
"""

SOURCE = "~/Stage/Passes.cpp"


def source(body, before=""):
    """`body` as that of the function `build`."""
    return f"namespace mlir::stage {{\n{FLAGS}\n{before}\nvoid build(OpPassManager &pm) {{\n{body}\n}}\n}}\n"


def tree(body, before="", *others):
    return project(TREE, {SOURCE: source(body, before)}, *others)


def evaluated(tree, name="build", flags=None, options=None):
    index = pipelines(tree)
    return index.evaluate(index.find(name), flags, options)


def printed(tree, name="build", options=None, **flags):
    """The textual pipeline, without its outermost op."""
    evaluation = evaluated(tree, name, flags, options)
    return textual("", evaluation.steps)[1:-1]


def guards(tree, name="build"):
    index = pipelines(tree)
    steps = (placed.step for placed in flatten(index.symbolic(index.find(name)).steps))
    return [(step.name, terms.describe(step.guard)) for step in steps]
