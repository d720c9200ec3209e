"""Pipelines that a tool builds beside its `main`."""

from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._render.documents.pipeline import listing
from tests.pipelines.fixtures import guards, printed, tree

TOOL = """
//- ~/Tool/Tool.h
namespace mlir::tool {
class ToolOptions {
public:
  ToolOptions();
  bool shouldTidy() const { return !noTidy; }
private:
  bool noTidy;
};
LogicalResult populate(PassManager &pm, const ToolOptions &opt);
}
//- ~/Tool/Tool.cpp
using namespace mlir;
class Flags {
public:
  llvm::cl::opt<bool> noTidy{"no-tidy", llvm::cl::init(false)};
};
static llvm::ManagedStatic<Flags> flags;
mlir::tool::ToolOptions::ToolOptions() : noTidy(true) {
  if (!flags.isConstructed()) return;
  noTidy = flags->noTidy;
}
LogicalResult tool::populate(PassManager &pm, const ToolOptions &opt) {
  if (opt.shouldTidy()) pm.addPass(stage::createAPass());
  return success();
}
//- ~/Tool/main.cpp
using namespace mlir;
enum Format { Text, Binary };
static llvm::cl::opt<Format> format(llvm::cl::values(clEnumValN(Text, "text", ""), clEnumValN(Binary, "binary", "")),
                                    llvm::cl::init(Binary));
static LogicalResult process(tool::ToolOptions &options) {
  std::optional<std::unique_ptr<File>> output;
  output.emplace(open());
  if (!output.value()) return failure();
  PassManager pm(&context);
  if (failed(tool::populate(pm, options))) return failure();
  if (format == Binary) pm.addPass(stage::createBPass());
  return pm.run(module);
}
int main() {}
"""


def test_guards_lead_to_the_flags_of_the_tool():
    tool = tree("", "", TOOL)
    assert guards(tool, "process") == [("a", "!--no-tidy"), ("b", "--format == Binary")]
    assert printed(tool, "process") == "a,b"
    assert printed(tool, "process", **{"no-tidy": "true", "format": "text"}) == ""


def test_the_default_list_has_it():
    registered = tree("", 'void add() { PassPipelineRegistration<>("whole", "", build); }', TOOL)
    assert [each.name for each in listing(pipelines(registered), False).pipelines] == ["whole", "process"]


def test_a_loop_that_may_end_at_any_turn_is_not_unrolled_to_the_limit():
    steps = guards(tree("do { pm.addPass(createAPass()); if (isDone()) break; } while (true);"))
    assert [name for name, _ in steps] == ["a"] * 9


def test_a_pipeline_beyond_the_limits_is_not_listed_as_empty():
    [listed] = listing(pipelines(tree("build(pm);")), True).pipelines
    assert not listed.is_complete
