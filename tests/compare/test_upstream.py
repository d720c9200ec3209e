import json

import pytest
from inline_snapshot import snapshot

from tests.trees import commit, git, planner

SUBMODULE = "third_party/llvm-project"
OPS = "mlir/include/mlir/Dialect/Up/UpOps.td"
PASSES = "mlir/include/mlir/Dialect/Up/Passes.td"
UPSTREAM = {
    OPS: """
def Up_Dialect : Dialect { let name = "up"; let cppNamespace = "::mlir::up"; }
class Up_Binary<string name> : Op<Up_Dialect, name>, Arguments<!con((ins F32:$lhs), (ins F32:$rhs))>;
def Up_AddOp : Up_Binary<"add">;
def Up_MulOp : Up_Binary<"mul">;
def Up_UnusedOp : Up_Binary<"unused">;
def Up_OldOp : Op<Up_Dialect, "old">;
def Up_ModeAttr : AttrDef<Up_Dialect, "Mode"> { let mnemonic = "mode"; let parameters = (ins "int":$kind); }
""",
    PASSES: """
def FoldPass : Pass<"up-fold"> { let options = [Option<"deep", "deep", "bool", "false", "">]; }
def IdlePass : Pass<"up-idle"> { let options = [Option<"deep", "deep", "bool", "false", "">]; }
def GonePass : Pass<"up-gone">;
""",
}
EDITS = {"F32:$rhs": "F32:$rhs, UnitAttr:$exact", '"int"': '"long"', "false": "true", '"up-fold"': '"up-folding"'}
TREE = """
//- ~/Stage/Passes.cpp
void build(OpPassManager &pm) {
  pm.addPass(up::createFoldPass());
  pm.addPass(up::createGonePass());
}
void rewrite(up::AddOp add, up::OldOp old, other::UnusedOp unused) {}
//- ~/Stage/test/mul.mlir
%0 = up.mul %a, %b {mode = #up.mode<1>}
"""


@pytest.fixture
def root(tmp_path):
    commit(tmp_path / SUBMODULE, UPSTREAM)
    commit(tmp_path, TREE)
    edited = {}
    for name, text in UPSTREAM.items():
        edited[name] = "\n".join(line for line in text.splitlines() if "Old" not in line and "Gone" not in line)
        for old, new in EDITS.items():
            edited[name] = edited[name].replace(old, new)
    commit(tmp_path / SUBMODULE, edited)
    commit(tmp_path)
    return tmp_path


def changes(root):
    return planner("diff", "HEAD~", "HEAD", cwd=root).out.partition("Not analysed")[0]


def test_only_what_the_tree_uses_is_compared(root):
    assert changes(root) == snapshot("""\
Passes
  In third_party/llvm-project, up-gone is removed.
  In third_party/llvm-project, up-fold becomes up-folding.
  In third_party/llvm-project, the default of the option deep of up-folding changes from false to true.

Stored bytecode may need regenerating
  In third_party/llvm-project, the parameters of Up_ModeAttr change the type of kind.
  In third_party/llvm-project, the arguments of Up_AddOp gain exact.
  In third_party/llvm-project, the arguments of Up_MulOp gain exact.
  In third_party/llvm-project, up.old is removed.

""")
    answer = json.loads(planner("diff", "HEAD~", "HEAD", "--format", "json", cwd=root).out)
    assert answer["definitions"][1]["location"] == {"path": f"{SUBMODULE}/{OPS}", "line": 4}


def test_a_review_says_it_too(root):
    summary = json.loads(planner("review", "HEAD~", "HEAD", "--format", "json", cwd=root).out)["summary"]
    assert "`Up_AddOp` gain `exact`" in summary
    assert "Only its TableGen definitions were compared" in summary


def test_a_submodule_that_is_not_checked_out(root):
    expected = changes(root)
    git(root, "config", "--file", ".gitmodules", "submodule.llvm.path", SUBMODULE)
    git(root, "add", ".gitmodules")
    git(root, "commit", "--quiet", "--amend", "--no-edit")
    (root / ".git/modules").mkdir()
    (root / SUBMODULE / ".git").rename(root / ".git/modules/llvm")
    assert changes(root) == expected

    (root / ".git/modules/llvm").rename(root / "elsewhere")
    out = planner("diff", "HEAD~", "HEAD", cwd=root).out
    assert out.startswith("Not analysed\n")
    assert "compared" not in out
