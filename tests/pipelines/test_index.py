"""Naming pipelines, who reaches a pass, and what is remembered."""

import pytest

from pipeline_planner._base.errors import InputError
from pipeline_planner._edits.changes import ChangeSet, FileChange
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import open_project
from pipeline_planner._pipelines import evaluation
from pipeline_planner._pipelines.coverage import adding_places
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.sites import call_sites
from tests.pipelines.fixtures import SOURCE, TREE, evaluated, printed, source, tree
from tests.trees import path, write_tree

RUN_TIME = """
//- ~/Stage/B.cpp
namespace mlir::stage {
#define GEN_PASS_DEF_BPASS
#include "iree/compiler/Stage/Passes.h.inc"
struct B : impl::BPassBase<B> {
  void runOnOperation() override {
    if (!getOperation().hasBody()) return;
    OpPassManager inner(func::FuncOp::getOperationName());
    backend->buildLowering(inner);
    (void)runPipeline(inner, getOperation());
  }
};
}
//- ~/Target/Backend.cpp
namespace mlir {
struct Backend {
  void buildLowering(OpPassManager &pm) override { pm.addPass(stage::createCPass()); }
};
}
"""
HELPER = "~/Common/Helper.cpp"
CALLS_HELPER = "pm.addPass(createAPass()); addHelp(pm);"


def helper(factory):
    return {HELPER: f"namespace mlir {{\nvoid addHelp(OpPassManager &pm) {{ pm.addPass({factory}()); }}\n}}\n"}


def test_functions_of_one_name_get_names_that_tell_them_apart():
    cleanup = "namespace mlir::%s {\nstatic void clean(OpPassManager &pm) {}\n}"
    others = {"~/X/P.cpp": cleanup % "x", "~/Y/P.cpp": cleanup % "y", "~/Y/Z/P.cpp": cleanup % "y"}
    index = pipelines(tree("", "", others))
    assert [pipeline.name for pipeline in index.all] == ["build", "x::clean", "Y:clean", "Y/Z:clean"]
    assert index.find("mlir::stage::BUILD").name == "build"
    with pytest.raises(InputError, match="ambiguous"):
        index.find("clean")


def test_a_pass_is_reached_through_pipelines_that_are_built_at_run_time():
    index = pipelines(tree("pm.addPass(createAPass()); pm.addPass(createBPass());", "", RUN_TIME))
    assert [(reach.pipeline.name, reach.before, reach.via) for reach in index.reaching("c")] == [
        ("Backend::buildLowering", "", ()),
        ("B::runOnOperation", "", ("Backend::buildLowering",)),
        ("build", "a", ("B::runOnOperation", "Backend::buildLowering")),
    ]
    inner = index.symbolic(*index.run_by("b"))
    assert (inner.anchor, inner.steps[0].guard) == ("func.func", True)


def test_neighbours_skip_the_other_branch():
    body = "pm.addPass(createCPass()); if (clOn) pm.addPass(createAPass()); else pm.addPass(createBPass());"
    assert [(reach.before, reach.after) for reach in pipelines(tree(body)).reaching("b")] == [("c", "")]


def test_a_call_site_has_its_spans_guard_and_nests():
    found = tree("if (clOff) Nest(pm).addPass(createBPass).addPass(createAPass);")
    (site,) = call_sites(found, pass_index(found).find("a"))
    data = found.read(path(SOURCE))
    assert site.span.of(data) == b".addPass(createAPass)"
    assert (site.function, site.nests) == ("mlir::stage::build", (("func.func", "toy.some.kernel"),))
    assert [setting.variable for setting in site.reads] == ["clOff"]


def test_every_place_that_adds_a_pass_is_accounted_for():
    before = """
    #define ADD(pm) pm.addPass(createAPass())
    void optimise() { llvm::ModulePassManager mpm; mpm.addPass(llvm::VerifierPass()); }"""
    places = adding_places(tree("pm.addPass(createAPass());\npm.addPass(odd());", before))
    assert [place.status for place in places] == ["not-understood", "llvm", "understood", "not-understood"]


@pytest.fixture
def evaluated_names(monkeypatch):
    names, evaluate = [], evaluation.evaluate

    def recording(definitions, catalog, pipeline, given):
        names.append(pipeline.name)
        return evaluate(definitions, catalog, pipeline, given)

    monkeypatch.setattr(evaluation, "evaluate", recording)
    return names


def test_an_overlay_evaluates_only_what_its_change_reaches(evaluated_names):
    apart = {"~/Apart/P.cpp": "void apart(OpPassManager &pm) { pm.addPass(createCSEPass()); }"}
    base = tree(CALLS_HELPER, "", helper("createCSEPass"), apart)
    assert [pipeline.name for pipeline in pipelines(base).affected_by([path(HELPER)])] == ["addHelp", "build"]
    evaluated_names.clear()
    change = FileChange(
        path(HELPER), path(HELPER), base.read(path(HELPER)), helper("createInlinerPass")[HELPER].encode()
    )
    overlay = base.with_changes(ChangeSet([change]))
    pipelines(overlay).everything()
    assert (evaluated_names, printed(overlay)) == (["addHelp", "build"], "a,inline")


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, "a"),
        (helper("createCSEPass"), "a,cse"),
        ({"~/Stage/Passes.td": 'def APass : Pass<"renamed">;'}, "renamed"),
    ],
)
def test_the_disk_cache_answers_until_something_that_was_asked_changes(tmp_path, evaluated_names, change, expected):
    write_tree(tmp_path, TREE, {SOURCE: source(f"{CALLS_HELPER} // {tmp_path.name}")})
    assert printed(open_project(tmp_path)) == "a"
    assert printed(open_project(write_tree(tmp_path, change))) == expected
    assert evaluated_names == ["build"] * (2 if change else 1)


def test_a_checked_out_submodule_names_upstream_passes(tmp_path):
    write_tree(tmp_path, TREE, {SOURCE: source("pm.addPass(createNewThing({3}));")})
    assert evaluated(open_project(tmp_path)).steps[0].origin == "guessed"
    upstream = """
    //- third_party/llvm-project/.git
    //- third_party/llvm-project/mlir/include/mlir/Transforms/Passes.td
    def NewThing : Pass<"upstream-thing"> { let options = [Option<"maxDepth", "depth", "int", "1", "">]; }
    """
    assert printed(open_project(write_tree(tmp_path, upstream))) == "upstream-thing{depth=3}"


def test_a_name_that_another_file_keeps_to_itself_is_no_dependency():
    other = {"~/Other/P.cpp": "namespace mlir {\nstatic void addHelp(OpPassManager &pm) {}\n}\n"}
    base = tree(CALLS_HELPER, "", other)
    name, data = path("~/Other/P.cpp"), other["~/Other/P.cpp"].encode()
    assert [pipeline.name for pipeline in pipelines(base).affected_by([name])] == ["addHelp"]
    shared = data.replace(b"static ", b"").replace(b"{}", b"{ pm.addPass(createCSEPass()); }")
    assert printed(base.with_changes(ChangeSet([FileChange(name, name, data, shared)]))) == "a,cse"
