"""The sample with structs for the compiler's session, whose fields are bound to flags and copied to the stages'."""

from tests.sample_tree import sample_project
from tests.trees import path

GLOBAL, GLOBAL_HEADER = "~/GlobalOptimization/Passes.cpp", "~/GlobalOptimization/Passes.h"
DISPATCH, DISPATCH_HEADER = "~/DispatchCreation/Passes.cpp", "~/DispatchCreation/Passes.h"
FLOW = "~/Dialect/Flow/Transforms/Passes.cpp"
DRIVER, SESSION = "~/Pipelines/Pipelines.cpp", "~/Pipelines/Pipelines.h"

_STRUCTS = """\
struct Deprecated {
  explicit Deprecated(const char *message);
};

struct GlobalOptimizationOptions {
  llvm::OptimizationLevel optLevel = llvm::OptimizationLevel::O0;

  // Whether matmuls are swapped.
  bool swap = false;

  void bindOptions(OptionsBinder &binder);
  using FromFlags = OptionsFromFlags<GlobalOptimizationOptions>;
};

struct DispatchCreationOptions {
  bool fuse = false;

  void bindOptions(OptionsBinder &binder);
  using FromFlags = OptionsFromFlags<DispatchCreationOptions>;
};

"""
_BUILDERS = """\
void GlobalOptimizationOptions::bindOptions(OptionsBinder &binder) {
  static llvm::cl::OptionCategory category("Global optimization");
  auto initAtOpt = binder.optimizationLevel("iree-global-opt-level", optLevel);
  binder.opt<bool>("iree-swap", swap, llvm::cl::desc("Swaps matmuls."),
                   llvm::cl::cat(category));
}

void DispatchCreationOptions::bindOptions(OptionsBinder &binder) {
  static llvm::cl::OptionCategory heading("Dispatch creation");
  binder.opt<bool>("iree-fuse", fuse, llvm::cl::cat(heading));
}

static void addEarlyStages(OpPassManager &passManager,
                           GlobalOptimizationOptions global) {
  GlobalOptimization::TransformOptions globalOptions;
  globalOptions.swapMatmuls = global.swap;
  GlobalOptimization::buildGlobalOptimizationPassPipeline(passManager,
                                                          globalOptions);
}

static void addStages(OpPassManager &passManager,
                      GlobalOptimizationOptions early,
                      DispatchCreationOptions dispatch) {
  addEarlyStages(passManager, early);

  DispatchCreation::TransformOptions dispatchOptions;
  dispatchOptions.aggressiveFusion = dispatch.fuse;
  DispatchCreation::buildDispatchCreationPassPipeline(passManager,
                                                      dispatchOptions);
}

void buildCompilerPassPipeline(OpPassManager &passManager) {
  addStages(passManager, GlobalOptimizationOptions::FromFlags::get(),
            DispatchCreationOptions::FromFlags::get());

"""
BY_LEVEL = (
    DRIVER,
    '"iree-swap", swap, llvm',
    '"iree-swap", swap,\n'
    "                   {initAtOpt(llvm::OptimizationLevel::O0, false),\n"
    "                    initAtOpt(llvm::OptimizationLevel::O2, true)},\n"
    "                   llvm",
)


def edited_sample(*replacements, more=None):
    """The sample after each replacement `(file, old text, new text)`."""
    texts = {}
    for name, old, new in replacements:
        text = texts.get(name) or sample_project().read(path(name)).decode()
        assert old in text, old
        texts[name] = text.replace(old, new)
    return sample_project(texts, more or {})


def session_sample(*replacements, more=None):
    driver = sample_project().read(path(DRIVER)).decode()
    option = driver[driver.index("static llvm::cl::opt<int>") : driver.index("namespace mlir")]
    builder = driver[driver.index("void buildCompilerPassPipeline") : driver.index("  IREE::Flow::TransformOptions")]
    structs = (SESSION, "/// Runs every stage", f"{_STRUCTS}/// Runs every stage")
    return edited_sample(structs, (DRIVER, option, ""), (DRIVER, builder, _BUILDERS), *replacements, more=more)
