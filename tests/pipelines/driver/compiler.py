"""A tiny compiler with a driver, two back ends and a plugin, wired as the `iree` profile says."""

PASSES = ("Import", "Detect", "Legacy", "Fuse", "Strip", "Jit", "Dump", "Translate", "Lower", "Tile", "Vectorize")
PASSES += ("Check", "Unroll", "Emit", "Pack")
RECORDS = "".join(f'def {name}Pass : Pass<"iree-{name.lower()}">;\n' for name in PASSES)
RECORDS += 'def WholePass : Pass<"iree-whole", "ModuleOp">;\n'
RECORDS += """def SplitPass : Pass<"iree-split"> { let options = [Option<"ways", "ways", "int", "2", "">]; }\n"""

CODE = """
//- ~/Stage/Passes.h
namespace mlir {
#define GEN_PASS_DECL
#include "iree/compiler/Stage/Passes.h.inc"
enum class Phase { Start, Input, Flow, HAL, End };
inline void enumerateIREEVMPipelinePhases(Callback callback) {
  callback(Phase::Start, "start", "");
  callback(Phase::Input, "input", "");
  callback(Phase::Flow, "flow", "");
  callback(Phase::HAL, "hal", "");
  callback(Phase::End, "end", "");
}
struct Hooks {
  std::function<void(OpPassManager &)> constEval;
  std::function<void(OpPassManager &)> afterPhase;
  Extensions *extensions = nullptr;
};
template <typename Derived, typename Own, Policy policy = Policy::Explicit>
class PluginSession {
  Own options;
};
}
//- ~/Stage/Options.h
namespace mlir {
struct StageOptions {
  llvm::OptimizationLevel level = llvm::OptimizationLevel::O0;
  bool strip = false;
  bool constEval = true;
  int ways = 2;
  std::string inputType = "auto";
  std::string text;
  std::vector<std::string> devices;
  std::vector<std::string> backends;
  void bindOptions(OptionsBinder &binder) {
    binder.topLevelOpt("iree-opt-level", level, llvm::cl::desc("The level."));
    auto at = binder.optimizationLevel("iree-stage-level", level);
    binder.opt<bool>("iree-strip-all", strip, {at(OptimizationLevel::O0, false), at(OptimizationLevel::O2, true)});
    binder.opt<bool>("iree-const-eval", constEval);
    binder.opt<int>("iree-ways", ways);
    binder.opt<int>("iree-old-ways", ways, Deprecated("use --iree-ways"));
    binder.opt<std::string>("iree-input-type", inputType);
    binder.opt<std::string>("iree-text", text);
    binder.list<std::string>("iree-hal-target-device", devices);
    binder.list<std::string>("iree-hal-target-backends", backends);
  }
};
}
//- ~/Stage/Main.cpp
static llvm::cl::opt<std::string> from("compile-from");
static llvm::cl::opt<std::string> to("compile-to");
static llvm::cl::opt<std::string> dumpTo("dump-compilation-phases-to");
static llvm::cl::list<std::string> plugins("iree-plugin");
namespace mlir {
struct Invocation {
  Invocation(Session &session) {
    pipelineHooks.constEval = [](OpPassManager &pm) { pm.addPass(createJitPass()); };
    pipelineHooks.afterPhase = [this](OpPassManager &pm) {
      if (parsedModule && !dumpCompilationPhasesTo.empty()) pm.addPass(createDumpPass());
    };
    pipelineHooks.extensions = &session.plugins;
  }
  Hooks pipelineHooks;
  Operation *parsedModule = nullptr;
  std::string dumpCompilationPhasesTo;
};
}
//- ~/Stage/Pipelines.cpp
namespace mlir {
static void addText(OpPassManager &pm, StringRef text) {
  size_t open = text.find_first_of("(");
  if (text.substr(0, open) != "builtin.module" || text.back() != ')') return;
  parsePassPipeline(text.substr(open + 1).drop_back(), pm);
}
void buildIREEVMTransformPassPipeline(const StageOptions &options, Hooks &hooks, OpPassManager &pm,
                                      Phase compileFrom = Phase::Start, Phase compileTo = Phase::End) {
  if (compileFrom < Phase::Input) {
    if (options.inputType == "auto") pm.addPass(createDetectPass());
    else if (hooks.extensions) hooks.extensions->extendCustomInputConversionPassPipeline(pm, options.inputType);
    pm.addPass(createImportPass());
    if (hooks.afterPhase) hooks.afterPhase(pm);
  }
  if (compileTo == Phase::Input) return;
  if (compileFrom < Phase::Flow) {
    if (!options.text.empty()) addText(pm, options.text);
    if (options.strip) pm.addPass(createStripPass());
    if (options.constEval && hooks.constEval) hooks.constEval(pm);
    pm.addPass(createSplitPass({options.ways}));
  }
  if (compileTo == Phase::Flow) return;
  if (compileFrom < Phase::HAL) {
    pm.addPass(createTranslatePass());
    pm.addPass(createEmitPass());
  }
}
void registerAll() {
  PassPipelineRegistration<>("iree-twice", "", [](OpPassManager &pm) {
    pm.addPass(createFusePass());
    pm.addPass(createFusePass());
  });
}
}
//- ~/Stage/Detect.cpp
namespace mlir {
#define GEN_PASS_DEF_DETECTPASS
#include "iree/compiler/Stage/Passes.h.inc"
struct DetectPass : impl::DetectPassBase<DetectPass> {
  void runOnOperation() override {
    OpPassManager pm;
    extensions->extendCustomInputConversionPassPipeline(pm, detect(getOperation()));
    runPipeline(pm, getOperation());
  }
};
}
//- ~/Stage/Translate.cpp
namespace mlir {
#define GEN_PASS_DEF_TRANSLATEPASS
#include "iree/compiler/Stage/Passes.h.inc"
struct TranslatePass : impl::TranslatePassBase<TranslatePass> {
  void runOnOperation() override {
    OpPassManager pm;
    backendOf(getOperation())->buildTranslationPassPipeline(pm);
    runPipeline(pm, getOperation());
  }
};
}
//- ~/Stage/Lower.cpp
namespace mlir {
#define GEN_PASS_DEF_LOWERPASS
#include "iree/compiler/Stage/Passes.h.inc"
struct LowerPass : impl::LowerPassBase<LowerPass> {
  void runOnOperation() override {
    OpPassManager pm;
    switch (strategyOf(getOperation())) {
    case Strategy::Tiled: pm.addPass(createTilePass()); break;
    case Strategy::Wide: pm.addPass(createVectorizePass()); break;
    }
    runPipeline(pm, getOperation());
  }
};
}
//- ~/Stage/Check.cpp
namespace mlir {
#define GEN_PASS_DEF_CHECKPASS
#include "iree/compiler/Stage/Passes.h.inc"
struct CheckPass : impl::CheckPassBase<CheckPass> {
  void runOnOperation() override { checkScratch(getOperation()); }
};
}
//- ~/Stage/Limits.cpp
namespace mlir {
void checkScratch(Operation *op) {
  // "needs many bytes of scratch space" would be vague.
  op->emitOpError("needs ") << size(op) << " bytes of scratch "
                                           "space; the limit is " << limit(op);
}
}
//- ~/Dialect/VM/Target/Bytecode/Writer.cpp
namespace mlir {
void write(Operation *op) {
  PassManager pm(op->getContext());
  pm.addPass(createPackPass());
  pm.run(op);
}
}
//- compiler/plugins/Targets.cpp
namespace mlir {
class GpuBackend : public TargetBackend {
  void buildTranslationPassPipeline(OpPassManager &pm) {
    pm.addPass(createLowerPass());
    pm.addPass(createCheckPass());
  }
};
class CpuBackend : public TargetBackend {
  void buildTranslationPassPipeline(OpPassManager &pm) { pm.addPass(createUnrollPass()); }
};
class CardDevice : public TargetDevice {
  void describe(Registry &registry) { registry.getTargetBackend("gpu")->describe(); }
};
class HostDevice : public TargetDevice {};
struct LegacyOptions {
  bool fuse = true;
  void bindOptions(OptionsBinder &binder) { binder.opt<bool>("iree-legacy-fuse", fuse, llvm::cl::desc("")); }
};
struct LegacySession : PluginSession<LegacySession, LegacyOptions, Policy::DefaultActivated> {
  void populateHALTargetDevices(List &targets) {
    targets.add("card", [] { return std::make_shared<CardDevice>(); });
    targets.add("cpu", [] { return std::make_shared<HostDevice>(); });
  }
  void populateHALTargetBackends(List &targets) {
    targets.add("gpu", [] { return std::make_shared<GpuBackend>(); });
    targets.add("cpu", [] { return std::make_shared<CpuBackend>(); });
  }
  bool extendCustomInputConversionPassPipeline(OpPassManager &pm, std::string_view type) {
    if (type != "legacy") return false;
    pm.addPass(createLegacyPass());
    if (options.fuse) pm.addPass(createFusePass());
    return true;
  }
};
}
extern "C" bool registerLegacy(Registrar *registrar) {
  registrar->registerPlugin<mlir::LegacySession>("legacy");
  return true;
}
"""

COMPILER = ({"~/Stage/Passes.td": RECORDS}, CODE)
