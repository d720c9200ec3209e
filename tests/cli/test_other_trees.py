"""The commands on a tree that has no profile: LLVM's layout, built with CMake alone or with Bazel alone."""

import json

import pytest

from tests.trees import planner, write_tree

SOURCES = """
    //- include/toy/Lower/Lowerings.td
    include "mlir/Pass/PassBase.td"
    class ToyPass<string flag> : Pass<"toy-" # flag, "ModuleOp">;
    def Inline : ToyPass<"inline"> {
      let constructor = "toy::createInliner()";
    }
    #ifdef TOY_GPU
    def ToGpu : ToyPass<"to-gpu">;
    #endif
    //- include/toy/Lower/Lowerings.h
    namespace toy {
    std::unique_ptr<Pass> createInliner();
    #define GEN_PASS_DECL
    #include "toy/Lower/Lowerings.h.inc"
    }
    //- include/toy/IR/Ops.h
    //- lib/IR/Ops.cpp
    #include "toy/IR/Ops.h"
    //- lib/Lower/Inline.cpp
    #include "toy/IR/Ops.h"
    #include "toy/Lower/Lowerings.h"
    namespace toy {
    #define GEN_PASS_DEF_INLINE
    #include "toy/Lower/Lowerings.h.inc"
    void build(OpPassManager &pm) {
      pm.addPass(createInliner());
      pm.addPass(createCSEPass());
    }
    static PassPipelineRegistration<> lower("toy-lower", "Lowers.", build);
    }
    """
CMAKE = """
    //- include/toy/Lower/CMakeLists.txt
    set(LLVM_TARGET_DEFINITIONS Lowerings.td)
    mlir_tablegen(Lowerings.h.inc -gen-pass-decls)
    add_public_tablegen_target(ToyLowerIncGen)
    //- lib/IR/CMakeLists.txt
    add_mlir_dialect_library(ToyIR Ops.cpp)
    //- lib/Lower/CMakeLists.txt
    add_mlir_library(ToyLower
      Inline.cpp

      DEPENDS
      ToyLowerIncGen

      LINK_LIBS PUBLIC
      MLIRPass
    )
    """
BAZEL = """
    //- include/toy/Lower/BUILD
    gentbl_cc_library(name = "inc", td_file = "Lowerings.td", tbl_outs = [(["-gen-pass-decls"], "Lowerings.h.inc")])
    //- lib/IR/BUILD
    cc_library(name = "IR", srcs = ["Ops.cpp"], hdrs = ["//include/toy/IR:Ops.h"])
    //- lib/Lower/BUILD
    cc_library(
        name = "Lower",
        srcs = ["Inline.cpp"],
        hdrs = ["//include/toy/Lower:Lowerings.h"],
        deps = ["//include/toy/Lower:inc"],
    )
    """


@pytest.fixture(params=[CMAKE, BAZEL], ids=["cmake", "bazel"])
def tree(request, tmp_path):
    return write_tree(tmp_path, SOURCES, request.param)


def answer(tree, *args):
    return json.loads(planner(*args, "--format", "json", cwd=tree).out)


def missing_deps(tree):
    return [(f["path"], f["line"]) for f in answer(tree, "check", "--rule", "missing-dep")["findings"]]


def test_the_questions_are_answered(tree):
    assert [(p["flag"], p["component"]) for p in answer(tree, "passes")["passes"]] == [
        ("toy-inline", "lib/Lower"),
        ("toy-to-gpu", "lib/Lower"),
    ]
    assert "lib/Lower/Inline.cpp" in planner("show", "toy-inline", cwd=tree).out
    assert "lib/Lower/Inline.cpp:1" in planner("why", "lib/Lower", "lib/IR", cwd=tree).out
    assert len(answer(tree, "graph")["edges"]) == 1
    assert planner("pipeline", "toy-lower", "--format", "mlir", cwd=tree).out == "builtin.module(toy-inline,cse)\n"


def test_a_missing_dep_is_found_and_fixed(tree):
    assert missing_deps(tree) == [("lib/Lower/Inline.cpp", 1)]
    planner("check", "--fix", cwd=tree)
    assert missing_deps(tree) == []


def test_the_config_can_turn_refactorings_off(tree):
    (tree / "planner.toml").write_text("version = 1\n[tree]\nrefactorable = false\n")
    outcome = planner("move-pass", "toy-inline", "--to", "lib/IR", cwd=tree)
    assert outcome.code == 3
    assert "`refactorable = false`" in outcome.out + outcome.err


def test_a_dialect_s_headers_belong_to_its_library_in_ir(tmp_path):
    fixture = """
    //- include/toy/Dialect/Wave/WaveDialect.h
    //- lib/Dialect/Wave/IR/WaveDialect.cpp
    #include "toy/Dialect/Wave/WaveDialect.h"
    //- lib/Dialect/Wave/IR/CMakeLists.txt
    add_mlir_dialect_library(ToyWave WaveDialect.cpp
      ADDITIONAL_HEADER_DIRS ${PROJECT_SOURCE_DIR}/include/toy/Dialect/Wave/IR)
    //- lib/Used/Used.cpp
    #include "toy/Dialect/Wave/WaveDialect.h"
    //- lib/Used/CMakeLists.txt
    add_mlir_library(ToyUsed Used.cpp LINK_LIBS PUBLIC ToyWave)
    //- lib/Unlinked/Unlinked.cpp
    #include "toy/Dialect/Wave/WaveDialect.h"
    //- lib/Unlinked/CMakeLists.txt
    add_mlir_library(ToyUnlinked Unlinked.cpp)
    """
    found = answer(write_tree(tmp_path, fixture), "check", "--rule", "unused-dep", "--rule", "missing-dep")["findings"]
    assert [(f["rule"], f["path"]) for f in found] == [("missing-dep", "lib/Unlinked/Unlinked.cpp")]


def test_init_proposes_the_rules_that_the_tree_nearly_keeps(tmp_path):
    files = {f"lib/Lower/{n}.cpp": '#include "toy/IR/Ops.h"\n' for n in range(6)}
    files |= {"lib/IR/Ops.cpp": "", "include/toy/Lower/Lower.h": ""}
    tree = write_tree(tmp_path, files, {"include/toy/IR/Ops.h": '#include "toy/Lower/Lower.h"\n'})
    assert "`planner init` proposes" in planner("suggest", cwd=tree).out
    planner("init", cwd=tree)
    settings, heading, proposal = (
        (tree / "planner.toml")
        .read_text()
        .partition("## Kept but for 1 include, while 6 point the other way. To adopt it, remove the `# ` below.\n")
    )
    assert heading
    assert answer(tree, "check", "--rule", "layering")["findings"] == []
    (tree / "planner.toml").write_text(settings + proposal.replace("# ", ""))
    assert [f["path"] for f in answer(tree, "check", "--rule", "layering")["findings"]] == ["include/toy/IR/Ops.h"]
