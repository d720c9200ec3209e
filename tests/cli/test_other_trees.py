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


def test_a_refactoring_says_that_the_profile_cannot_support_it(tree):
    outcome = planner("move-pass", "toy-inline", "--to", "lib/IR", cwd=tree)
    assert outcome.code == 3
    assert "generic profile" in outcome.out + outcome.err
