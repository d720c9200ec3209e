"""A second sample compiler, laid out as LLVM's projects are: `include/` and `lib/`, CMake only, `let constructor`."""

from textwrap import dedent

from tests import trees

_FRAME = """
//- CMakeLists.txt
cmake_minimum_required(VERSION 3.21)
project(wave LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 17)
find_package(MLIR REQUIRED CONFIG)
include(cmake/AddWave.cmake)

add_subdirectory(include/wave)
add_subdirectory(lib)
add_subdirectory(tools/wave-opt)

find_program(WAVE_LIT NAMES lit llvm-lit HINTS "${LLVM_TOOLS_BINARY_DIR}" REQUIRED)
add_custom_target(check
  COMMAND "${WAVE_LIT}" --verbose "-Dscratch=${PROJECT_BINARY_DIR}/lit"
    "-Dtools=$<TARGET_FILE_DIR:wave-opt>:${LLVM_TOOLS_BINARY_DIR}" "${PROJECT_SOURCE_DIR}/test"
  DEPENDS wave-opt
  USES_TERMINAL
)
//- cmake/AddWave.cmake
list(APPEND CMAKE_MODULE_PATH "${MLIR_CMAKE_DIR}" "${LLVM_CMAKE_DIR}")
include(TableGen)
include(AddLLVM)
include(AddMLIR)

include_directories("${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/include")
include_directories(SYSTEM ${MLIR_INCLUDE_DIRS})
add_compile_options(-fPIC -fno-rtti -fno-exceptions -Wall -Werror)
find_program(WAVE_LLD ld.lld HINTS "${LLVM_TOOLS_BINARY_DIR}")
if(WAVE_LLD)
  add_link_options(-fuse-ld=lld)
endif()

file(CONFIGURE OUTPUT core_headers.cpp CONTENT "")
add_library(core_headers OBJECT "${PROJECT_BINARY_DIR}/core_headers.cpp")
target_precompile_headers(core_headers PRIVATE <mlir/IR/BuiltinOps.h> <mlir/Pass/Pass.h> <mlir/Pass/PassManager.h>)

# Each library is shared and links privately, so that it must name all that it needs.
function(add_wave_library name)
  cmake_parse_arguments(ARG "" "" "DEPENDS;LINK_LIBS" ${ARGN})
  add_library(${name} SHARED ${ARG_UNPARSED_ARGUMENTS})
  list(FILTER ARG_LINK_LIBS EXCLUDE REGEX "^(PUBLIC$|MLIR)")
  target_link_libraries(${name} PRIVATE ${ARG_LINK_LIBS} MLIR LLVM)
  target_link_options(${name} PRIVATE LINKER:-z,defs)
  target_precompile_headers(${name} REUSE_FROM core_headers)
  if(ARG_DEPENDS)
    add_dependencies(${name} ${ARG_DEPENDS})
  endif()
endfunction()
//- include/wave/CMakeLists.txt
add_subdirectory(Cleanup)
add_subdirectory(Lowering)
//- lib/CMakeLists.txt
add_subdirectory(Cleanup)
add_subdirectory(Lowering)
add_subdirectory(Pipelines)
add_subdirectory(Support)
//- include/wave/InitAllPasses.h
#ifndef WAVE_INITALLPASSES_H
#define WAVE_INITALLPASSES_H

#include "wave/Cleanup/Passes.h"
#include "wave/Lowering/Passes.h"
#include "wave/Pipelines/Pipelines.h"

namespace wave {

inline void registerAllPasses() {
  registerCleanupPasses();
  registerLoweringPasses();
  registerPipelines();
}

} // namespace wave

#endif // WAVE_INITALLPASSES_H
//- include/wave/Support/Marks.h
#ifndef WAVE_SUPPORT_MARKS_H
#define WAVE_SUPPORT_MARKS_H

#include "mlir/IR/Operation.h"

namespace wave {

/// Gives an op a unit attribute.
void mark(mlir::Operation *op, llvm::StringRef name);

/// Whether an op has the mark.
bool isMarked(mlir::Operation *op, llvm::StringRef name);

} // namespace wave

#endif // WAVE_SUPPORT_MARKS_H
//- lib/Support/Marks.cpp
#include "wave/Support/Marks.h"
#include "mlir/IR/BuiltinAttributes.h"

using namespace mlir;

void wave::mark(Operation *op, StringRef name) {
  op->setAttr(name, UnitAttr::get(op->getContext()));
}

bool wave::isMarked(Operation *op, StringRef name) { return op->hasAttr(name); }
//- lib/Support/CMakeLists.txt
add_wave_library(WaveSupport
  Marks.cpp

  LINK_LIBS PUBLIC
  MLIRIR
)
//- include/wave/Pipelines/Pipelines.h
#ifndef WAVE_PIPELINES_PIPELINES_H
#define WAVE_PIPELINES_PIPELINES_H

namespace wave {

void registerPipelines();

} // namespace wave

#endif // WAVE_PIPELINES_PIPELINES_H
//- lib/Pipelines/Pipelines.cpp
#include "wave/Pipelines/Pipelines.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "wave/Cleanup/Passes.h"
#include "wave/Lowering/Passes.h"

using namespace mlir;
using namespace wave;

static void buildCompilePipeline(OpPassManager &pm) {
  pm.addPass(createDropNotesPass());
  pm.addPass(createSortPortsPass());
  pm.addPass(createLowerClocksPass());
  pm.addPass(createLowerResetsPass());
}

void wave::registerPipelines() {
  PassPipelineRegistration<>("compile", "Runs it all.", buildCompilePipeline);
}
//- lib/Pipelines/CMakeLists.txt
add_wave_library(WavePipelines
  Pipelines.cpp

  LINK_LIBS PUBLIC
  MLIRPass
  WaveCleanup
  WaveLowering
)
//- test/Pipelines/compile.mlir
// RUN: wave-opt --compile %s | FileCheck %s

// CHECK: wave.LowerClocks
module {}
//- tools/wave-opt/wave-opt.cpp
#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "wave/InitAllPasses.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  wave::registerAllPasses();
  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "wave", registry));
}
//- tools/wave-opt/CMakeLists.txt
add_executable(wave-opt wave-opt.cpp)
target_precompile_headers(wave-opt REUSE_FROM core_headers)
target_link_libraries(wave-opt PRIVATE
  LLVM
  MLIR
  WaveCleanup
  WaveLowering
  WavePipelines
)
//- test/lit.cfg.py
import os

import lit.formats

config.name = "wave"
config.suffixes = [".mlir"]
config.test_format = lit.formats.ShTest()
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = lit_config.params["scratch"]
config.environment["PATH"] = os.pathsep.join([lit_config.params["tools"], config.environment["PATH"]])
"""

_GROUPS = {
    "Cleanup": {"DropNotes": "drop-notes", "FoldWires": "fold-wires", "SortPorts": "sort-ports"},
    "Lowering": {"LowerClocks": "lower-clocks", "LowerResets": "lower-resets"},
}


def _group(group, passes):
    records = "".join(
        f'\ndef {name} : Pass<"{flag}", "mlir::ModuleOp"> {{\n'
        f'  let summary = "Marks the module";\n  let constructor = "wave::create{name}Pass()";\n}}\n'
        for name, flag in passes.items()
    )
    factories = "".join(f"std::unique_ptr<mlir::Pass> create{name}Pass();\n" for name in passes)
    sources = "".join(f"  {name}.cpp\n" for name in passes)
    guard = f"WAVE_{group.upper()}_PASSES_H"
    return f"""
//- include/wave/{group}/Passes.td
include "mlir/Pass/PassBase.td"
{records}//- include/wave/{group}/Passes.h
#ifndef {guard}
#define {guard}

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace wave {{

{factories}
#define GEN_PASS_REGISTRATION
#include "wave/{group}/Passes.h.inc"

}} // namespace wave

#endif // {guard}
//- include/wave/{group}/CMakeLists.txt
set(LLVM_TARGET_DEFINITIONS Passes.td)
mlir_tablegen(Passes.h.inc -gen-pass-decls -name {group})
add_public_tablegen_target(Wave{group}IncGen)
//- lib/{group}/CMakeLists.txt
add_wave_library(Wave{group}
{sources}
  DEPENDS
  Wave{group}IncGen

  LINK_LIBS PUBLIC
  MLIRPass
  WaveSupport
)
"""


def _pass(group, name, flag):
    return dedent(f"""
        //- lib/{group}/{name}.cpp
        #include "wave/{group}/Passes.h"
        #include "wave/Support/Marks.h"

        namespace wave {{
        #define GEN_PASS_DEF_{name.upper()}
        #include "wave/{group}/Passes.h.inc"
        }} // namespace wave

        using namespace mlir;
        using namespace wave;

        namespace {{
        struct {name}Pass : public wave::impl::{name}Base<{name}Pass> {{
          void runOnOperation() override {{
            if (!isMarked(getOperation(), "wave.frozen"))
              mark(getOperation(), "wave.{name}");
          }}
        }};
        }} // namespace

        std::unique_ptr<Pass> wave::create{name}Pass() {{
          return std::make_unique<{name}Pass>();
        }}
        //- test/{group}/{flag}.mlir
        // RUN: wave-opt --{flag} %s | FileCheck %s

        // CHECK: module attributes {{wave.{{{{.+}}}}}}
        module {{}}
        """)


FILES = trees.files(
    _FRAME,
    *(_group(group, passes) for group, passes in _GROUPS.items()),
    *(_pass(group, name, flag) for group, passes in _GROUPS.items() for name, flag in passes.items()),
)


def library_project(*fixtures):
    """The sample in memory, with these files added or replaced."""
    return trees.project(FILES, *fixtures, profile="generic")
