"""Flags and options: their defaults, the values that a user gives, and their way to a guard."""

import pytest

from pipeline_planner._base.errors import InputError
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._pipelines.flags import compiler_flags, option_chain
from pipeline_planner._pipelines.settings import assignments
from pipeline_planner._pipelines.sites import call_sites
from tests.pipelines.fixtures import SOURCE, evaluated, guards, printed, tree
from tests.trees import path

DRIVER = """
//- ~/Driver/Options.h
namespace mlir {
struct DriverOptions {
  bool tiling = true;
  int level = 0;
  static bool isLoud;
  void bindOptions(OptionsBinder &binder);
};
}
//- ~/Driver/Options.cpp
namespace mlir {
bool DriverOptions::isLoud = false;
void DriverOptions::bindOptions(OptionsBinder &binder) {
  binder.opt<bool>("tiling", tiling, llvm::cl::desc("Tiles."));
  binder.opt<int>("level", level, llvm::cl::init(2));
  binder.opt<bool>("loud", isLoud);
}
}
"""
STAGE = """
struct StageOptions : PassPipelineOptions<StageOptions> {
  Option<bool> tile{*this, "tile", llvm::cl::init(false)};
  Option<int> unused{*this, "unused"};
};
void buildStage(OpPassManager &pm, const StageOptions &options) {
  if (options.tile) pm.addPass(createAPass());
}
void registerStage() {
  PassPipelineRegistration<StageOptions>("stage", "A stage.", buildStage);
}
"""
WHOLE = """
auto driver = DriverOptions::FromFlags::get();
StageOptions options;
options.tile = driver.tiling;
buildStage(pm, options);
if (driver.level == 2) pm.addPass(createBPass());
if (DriverOptions::isLoud) pm.addPass(createCPass());
"""


@pytest.fixture(scope="module")
def compiler():
    return tree(WHOLE, STAGE, DRIVER)


def test_a_registered_pipeline_reads_its_options(compiler):
    assert guards(compiler, "stage") == [("a", "tile")]
    assert (printed(compiler, "stage"), printed(compiler, "stage", {"tile": "true"})) == ("", "a")


def test_a_flag_is_followed_through_fields_to_the_guard(compiler):
    assert guards(compiler) == [("a", "--tiling"), ("b", "--level == 2"), ("c", "--loud")]
    assert (printed(compiler), printed(compiler, tiling="0", loud="")) == ("a,b", "b,c")


def test_the_chain_from_flag_to_field(compiler):
    (site,) = call_sites(compiler, pass_index(compiler).find("a"))
    assert [text for _, text in option_chain(compiler, site.reads[0])] == [
        "--tiling sets DriverOptions::tiling",
        "DriverOptions::tiling decides StageOptions::tile",
        "StageOptions::tile is the pipeline option tile",
    ]


def test_the_flags_that_files_declare(compiler):
    flags = compiler_flags(compiler, [path("~/Driver/Options.cpp"), path(SOURCE)])
    defaults = {flag.ref.name: flag.default for flag in flags if flag.type != "list"}
    assert defaults == dict(tiling=True, level=2, loud=False, on=True, off=False, count=2, text="", mode="Plain")  # noqa: C408


def test_a_flag_with_external_storage():
    before = 'static bool isWanted = true;\nstatic cl::opt<bool, true> clWanted("wanted", cl::location(isWanted));'
    found = tree("if (isWanted) pm.addPass(createAPass());", before)
    assert (printed(found), printed(found, wanted="false")) == ("a", "")


def test_a_builders_parameters_are_options():
    found = tree(
        "", "void some(OpPassManager &pm, bool early, int n = 1) { if (early && n) pm.addPass(createAPass()); }"
    )
    assert evaluated(found, "some").steps[0].runs is None
    assert evaluated(found, "some", options={"early": "true"}).steps[0].runs is True


@pytest.mark.parametrize(
    ("flags", "options", "message"),
    [
        ({"tilin": "true"}, {}, "no flag is named 'tilin'; did you mean tiling"),
        ({"tiling": "maybe"}, {}, "--tiling is true or false, not 'maybe'"),
        ({"level": "1.5"}, {}, "--level is a whole number"),
        ({}, {"tile": "true"}, "build has no option 'tile'"),
    ],
)
def test_bad_settings(compiler, flags, options, message):
    with pytest.raises(InputError, match=message):
        evaluated(compiler, "build", flags, options)


def test_a_setting_that_exists_and_decides_nothing_is_a_warning():
    found = tree(WHOLE, STAGE, DRIVER)
    assert printed(found, "stage", {"unused": "1"}, loud="true") == ""
    assert [message.split()[0] for _, message in found.warnings] == ["--loud", "unused"]


def test_assignments():
    assert assignments(["--a=1", "b", "c=x=y", "a=2"]) == {"a": "1,2", "b": "", "c": "x=y"}


LEVELLED = """
struct StageOptions {
  llvm::OptimizationLevel level = llvm::OptimizationLevel::O0;
  bool fuse = false;
  void bindOptions(OptionsBinder &binder) {
    auto at = binder.optimizationLevel("stage-level", level);
    binder.opt<bool>("old-fuse", fuse, Deprecated("use --fuse"));
    binder.opt<bool>("fuse", fuse, {at(llvm::OptimizationLevel::O0, false), at(llvm::OptimizationLevel::O2, true)});
  }
};
"""


@pytest.mark.parametrize(
    ("flags", "passes"),
    [
        ({}, ""),
        ({"iree-opt-level": "O1"}, ""),
        ({"iree-opt-level": "O3"}, "a"),
        ({"iree-opt-level": "O3", "stage-level": "O1"}, ""),
        ({"stage-level": "O2"}, "a"),
        ({"fuse": "false", "iree-opt-level": "O3"}, ""),
        ({"old-fuse": "true"}, "a"),
        ({"old-fuse": "true", "fuse": "false"}, ""),
    ],
)
def test_optimisation_levels_and_aliases(flags, passes):
    levelled = tree("if (StageOptions::FromFlags::get().fuse) pm.addPass(createAPass());", LEVELLED)
    assert printed(levelled, **flags) == passes
    assert levelled.warnings == []
