from pipeline_planner._compare.comparison import compare
from tests import trees

NO_FLAG = """
//- ~/Stage/Passes.cpp
namespace mlir::iree_compiler {
struct CountPass : PassWrapper<CountPass, OperationPass<>> {
  void runOnOperation() override { count(1); }
};
void buildStage(OpPassManager &pm) { pm.addPass(std::make_unique<CountPass>()); }
}
"""


def test_an_edited_pass_without_a_flag_is_reached_by_its_pipelines():
    comparison = compare(trees.project(NO_FLAG), trees.project(NO_FLAG.replace("count(1)", "count(2)")), {})
    assert [(found.name, reaching) for found, reaching in comparison.edited_passes] == [("CountPass", ("buildStage",))]
