import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_planner._base.errors import InputError
from pipeline_planner._edits.changes import ChangeSet, FileChange
from pipeline_planner._model.components import components
from pipeline_planner._model.flags.lit_tests import flags_run_by
from pipeline_planner._model.flags.lit_tests import tests_running as running
from pipeline_planner._model.flags.mentions import mentions_of
from pipeline_planner._model.flags.prefixes import common_prefix
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.passes.named_ops import ops_named_by
from pipeline_planner._syntax.cpp.passes.op_names import read_op_names
from pipeline_planner._syntax.cpp.passes.reader import read_pass_code
from tests import trees
from tests.trees import path

TREE = """
//- ~/Dialect/Flow/Transforms/Passes.td
def FoldPass : Pass<"iree-flow-fold", "ModuleOp">;
//- ~/Dialect/Flow/Transforms/Passes.h
namespace my::Flow {
#define GEN_PASS_DECL
#include "iree/compiler/Dialect/Flow/Transforms/Passes.h.inc"
}
//- ~/Dialect/Flow/Transforms/Folding.cpp
namespace my { namespace Flow {
#define GEN_PASS_DEF_FOLDPASS
#include "iree/compiler/Dialect/Flow/Transforms/Passes.h.inc"
struct Folder final : impl::FoldPassBase<Folder> { void run() { SplatOp::create(); isa<linalg::FillOp>(fillOp); } };
std::unique_ptr<Pass> createEagerFold(bool eager) { return std::make_unique<Folder>(eager); }  // tensor::PadOp
} }
//- ~/Dialect/Flow/IR/Ops.td
def D : Dialect { let name = "flow"; let cppNamespace = "::my::Flow"; }
def Flow_SplatOp : Op<D, "splat">;
//- ~/Dialect/Flow/Transforms/test/fold.mlir
// RUN: opt --iree-flow-fold --cse %s
//- ~/Old/Passes.td
def FoldPass : Pass<"iree-old-fold"> { let constructor = "my::Old::createFolding(3)"; }
//- ~/Old/PassDetail.h
#define GEN_PASS_CLASSES
#include "iree/compiler/Old/Passes.h.inc"
//- ~/Old/Fold.cpp
namespace my::Old { class Fold : public Interpreter<Fold, FoldPassBase> { void runOnOperation() override {} }; }
//- ~/Old/ByHand.cpp
namespace my { namespace {
// struct Commented : PassWrapper<Commented, OperationPass<>> {};
struct ByHand : public PassWrapper<ByHand, InterfacePass<mlir::FunctionOpInterface>> {
  StringRef getArgument() const final { return "iree-old-" "by-hand"; }
  StringRef getDescription() const override { return "Has a } in it"; }
  void getDependentDialects(DialectRegistry &registry) const override { registry.insert<scf::SCFDialect>(); }
  Option<int> depth{*this, "depth", llvm::cl::desc("How deep"), llvm::cl::init(4)};
};
}
std::unique_ptr<Pass> createByHand() { return std::make_unique<ByHand>(); }
}
//- docs/guide.md
Pass `--iree-flow-fold`, not `--iree-flow-fold-more`.
"""


@pytest.fixture(scope="module")
def project():
    return trees.project(TREE)


def test_a_def_name_that_repeats_gets_its_own_source(project):
    new, old = (pass_index(project).by_flag[flag] for flag in ("iree-flow-fold", "iree-old-fold"))
    assert (new.source, new.class_name) == (path("~/Dialect/Flow/Transforms/Folding.cpp"), "Folder")
    assert new.factories == ("my::Flow::createFoldPass", "my::Flow::createEagerFold")
    assert (old.source, old.factory) == (path("~/Old/Fold.cpp"), "my::Old::createFolding")


def test_a_hand_written_pass(project):
    found = pass_index(project).by_factory("::my::createByHand")
    assert (found.flag, found.summary, found.anchor) == (
        "iree-old-by-hand",
        "Has a } in it",
        "mlir::FunctionOpInterface",
    )
    assert [option[:5] for option in found.options] == [("depth", "depth", "int", "4", "How deep")]
    assert (found.dependent_dialects, found.definition.line, len(pass_index(project).all)) == (
        ("scf::SCFDialect",),
        3,
        3,
    )


@pytest.mark.parametrize("name", ["iree-flow-fold", "--iree-flow-fold", "Flow:Fold", "flow:foldpass"])
def test_ways_to_name_a_pass(project, name):
    assert pass_index(project).find(name).flag == "iree-flow-fold"


@pytest.mark.parametrize(("name", "message"), [("FoldPass", "Old:FoldPass"), ("ByHnd", "did you mean ByHand")])
def test_a_bad_name_offers_good_ones(project, name, message):
    with pytest.raises(InputError, match=message):
        pass_index(project).find(name)


def test_conventions_of_an_existing_and_of_a_new_component(project):
    index, flow, new = (
        pass_index(project),
        components(project).find("Flow"),
        components(project).at(path("~/GPUFooBar")),
    )
    assert (index.prefix(flow), index.namespace(flow)) == ("iree-flow-", "my::Flow")
    assert index.header(flow) == path("~/Dialect/Flow/Transforms/Passes.h")
    assert (index.prefix(new), index.namespace(new)) == ("iree-gpu-foo-bar-", "")


@pytest.mark.parametrize(
    ("flags", "component", "prefix"),
    [
        ("my-flow-fold-a my-flow-fold-b", "Flow", "my-flow-"),
        ("my-global-opt-a my-global-opt-b other", "GlobalOptimization", "my-global-opt-"),
        ("my-abi-wrap my-abi-unwrap", "Bindings", "my-abi-"),
        ("fold-a lower-b inline", "Transforms", ""),
    ],
)
def test_a_prefix_is_what_most_flags_use(flags, component, prefix):
    assert common_prefix(flags.split(), component) == prefix


def test_include_and_lib_directories_are_one_component():
    project = trees.project("//- include/my/A/Passes.td\n//- lib/A/Fold.cpp\n//- lib/A/test/T.cpp\n", profile="generic")
    index = components(project)
    assert index.all == [index.find("A")] == list({index.of(file) for file in project.files()})


def test_tests_mentions_and_ops_of_a_pass(project):
    test = path("~/Dialect/Flow/Transforms/test/fold.mlir")
    assert (running(project, "iree-flow-fold"), flags_run_by(project, test)) == ([test], ["iree-flow-fold", "cse"])
    assert [found.path.rpartition("/")[2] for found in mentions_of(project, ["iree-flow-fold"])] == [
        "Passes.td",
        "fold.mlir",
        "guide.md",
    ]
    assert ops_named_by(project, pass_index(project).find("Flow:Fold")) == {"flow": ["SplatOp"], "linalg": ["FillOp"]}


def test_an_overlay_sees_its_own_passes_tests_and_mentions(project):
    naming = [mention.path for mention in mentions_of(project, ["iree-flow-fold"])]
    changes = (FileChange(p, p, project.read(p), project.read(p).replace(b"-fold", b"-crease")) for p in naming)
    after = project.with_changes(ChangeSet(changes))
    assert "iree-flow-crease" in pass_index(after).by_flag.keys() - pass_index(project).by_flag.keys()
    assert (len(running(after, "iree-flow-crease")), mentions_of(after, ["iree-flow-fold"])) == (1, [])


@given(st.data())
def test_damaged_cpp_is_read_without_a_crash(data):
    source = (
        trees.files(TREE)[path("~/Old/ByHand.cpp")] + trees.files(TREE)[path("~/Dialect/Flow/Transforms/Folding.cpp")]
    )
    start, end = sorted(data.draw(st.tuples(*[st.integers(0, len(source))] * 2)))
    damaged = source[:start] + data.draw(st.binary(max_size=3)) + source[end:]
    code = read_pass_code(damaged)
    for found in code.classes if code else ():
        assert found.name.encode() in (found.hand_written.span.of(damaged) if found.hand_written else damaged)
        assert all(f"{base}Base".encode() in damaged for base in found.generated_bases)
    assert all(name.endswith("Op") for name in read_op_names(damaged).spelled)
