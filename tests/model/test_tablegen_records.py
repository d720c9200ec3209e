import importlib.util
from pathlib import Path

import pytest

from pipeline_planner._model.passes.records import pass_records
from pipeline_planner._model.tablegen.generated import generated_names, operations
from pipeline_planner._model.tablegen.records import Records
from pipeline_planner._syntax.tablegen.reader import read_tablegen
from tests import trees
from tests.sample_tree import sample_repository
from tests.tools import missing, require

PASSES = """
//- ~/Odd/Base.td
include "mlir/Pass/PassBase.td"
defvar stem = "my";
class OddPass<string name, string op = "ModuleOp", bit verbose = false> : Pass<stem # "-" # !tolower(name), op> {
  let summary = !if(verbose, "Runs " # name # " on " # op, name);
  list<string> spaces = ["a", "b"];
  let dependentDialects = !foreach(space, spaces, space # "::Dialect");
}
//- ~/Odd/Passes.td
include "Base.td"
def Plain : OddPass<"Plain">;
def Named : OddPass<"Named", verbose = true> { let spaces = ["c"]; }
let constructor = "make()" in {
  def Enclosed : InterfacePass<"my-enclosed", "FunctionOpInterface"> {
    let options = !listconcat([Option<"n", "n", "int", "3", "How " "many">], [ListOption<"xs", "xs", "int", [{A
      list}]>]);
  }
}
foreach width = [16, 32] in
  if !gt(width, 16) then def Widen # width : OddPass<"widen" # width>;
multiclass Both<string name> {
  def Up : OddPass<name # "-up">;
  def Down : OddPass<!subst("x", "y", name) # "-down">;
}
defm Shift : Both<"x">;
#ifdef WITH_EXTRA
def Extra : OddPass<!interleave(["a", "b"], "-")>;
#endif
"""
DIALECT = """
//- ~/Toy/ToyOps.td
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
def Toy_Dialect : Dialect { let name = "toy"; let cppNamespace = "::my::toy"; }
class Toy_Op<string mnemonic> : Op<Toy_Dialect, mnemonic>;
def Toy_AddOp : Toy_Op<"tensor.add">;
def Toy_BoxType : TypeDef<Toy_Dialect, "Box"> { let mnemonic = "box"; }
let cppNamespace = "::my::toy" in {
  def Toy_Bits : I32BitEnumAttr<"Bits", "", [I32BitEnumAttrCaseBit<"Low", 0>]>;
  def Toy_Shaped : OpInterface<"Shaped">;
}
class Toy_Enum<string name> : I32EnumAttr<name, "", [I32EnumAttrCase<"On", 1>]> {
  let cppNamespace = "::my::toy";
  let genSpecializedAttr = 0;
}
def Toy_ModeAttr : EnumAttr<Toy_Dialect, Toy_Enum<"Mode">, "mode">;
//- ~/Toy/BUILD.bazel
iree_gentbl_cc_library(
    name = "ToyGen",
    td_file = "ToyOps.td",
    tbl_outs = [
        (["--gen-op-decls"], "Ops.h.inc"),
        (["--gen-enum-decls"], "Enums.h.inc"),
        (["--gen-attrdef-decls", "--attrdefs-dialect=toy"], "Attrs.h.inc"),
        (["--gen-typedef-decls", "--typedefs-dialect=toy"], "Types.h.inc"),
        (["--gen-op-interface-decls"], "Interfaces.h.inc"),
        (["--gen-dialect-decls", "--dialect=toy"], "Dialect.h.inc"),
    ],
)
"""


def test_classes_loops_and_lets_make_passes():
    records = {record.name: record for record in pass_records(trees.project(PASSES))}
    assert {name: record.flag for name, record in records.items()} == {
        "Plain": "my-plain",
        "Named": "my-named",
        "Enclosed": "my-enclosed",
        "Widen32": "my-widen32",
        "ShiftUp": "my-x-up",
        "ShiftDown": "my-y-down",
        "Extra": "my-a-b",
    }
    assert (records["Named"].summary, records["Named"].dependent_dialects) == (
        "Runs Named on ModuleOp",
        ("c::Dialect",),
    )
    assert (records["Enclosed"].constructor, records["Extra"].conditions) == ("make()", ("WITH_EXTRA",))


@pytest.mark.parametrize(
    ("td_file", "options", "macros", "expected"),
    [
        ("Toy/ToyOps.td", "--gen-op-decls", [], "my::toy AddOp"),
        ("Toy/ToyOps.td", "-gen-dialect-decls -dialect=toy", [], "my::toy ToyDialect"),
        ("Toy/ToyOps.td", "--gen-typedef-decls --typedefs-dialect=other", [], ""),
        ("Odd/Passes.td", "--gen-pass-decls", ["GEN_PASS_DECL_PLAIN"], "None createPlain"),
        ("Odd/Passes.td", "--gen-pass-decls", ["GEN_PASS_DEF_ENCLOSED"], "None impl::EnclosedBase"),
    ],
)
def test_generated_names_follow_the_options_and_macros(td_file, options, macros, expected):
    found = generated_names(trees.project(PASSES, DIALECT), trees.path(f"~/{td_file}"), options.split(), macros)
    assert ", ".join(f"{name.namespace} {name.name}" for name in found) == expected


def test_an_op_is_found_by_its_class():
    found = operations(trees.project(DIALECT))
    assert found["my::toy::AddOp"].name == "toy.tensor.add"
    assert "my::toy::SubOp" not in found


@pytest.mark.parametrize(
    "text",
    [
        "class A : A { string x = x # x; } def D : A;",
        "class A<int n> { int x = !add(A<n>.x, A<n>.x); } def D : A<1>;",
        "multiclass M { defm a : M; defm b : M; } defm D : M; def D;",
        "foreach a = 0...9999 in foreach b = 0...9999 in foreach c = 0...9999 in def X#a#b#c; def D;",
        'def D { string x = !foldl("ab", !range(999), all, each, all # all); }',
    ],
)
def test_records_that_expand_without_bound_are_unknown(text):
    records = Records([("a.td", read_tablegen(text.encode()))])
    assert next(found for found in reversed(records.definitions) if found.name == "D").get("x") is None


def test_the_reader_agrees_with_tblgen(tmp_path, capsys):
    llvm_tblgen = require("llvm-tblgen-22")
    mlir_tblgen = require("mlir-tblgen-22")
    includes = Path(mlir_tblgen).resolve().parent.parent / "include"
    if not (includes / "mlir").is_dir():
        missing("MLIR's headers are not installed")
    trees.write_tree(sample_repository(tmp_path / "tree"), PASSES, DIALECT)
    spec = importlib.util.spec_from_file_location(
        "agreement", Path(__file__).parents[2] / "benchmarks/tablegen_agreement.py"
    )
    script = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)
    tools = ["--llvm-tblgen", llvm_tblgen, "--mlir-tblgen", mlir_tblgen]
    status = script.main([str(tmp_path / "tree"), f"-I{includes}", "--names", *tools])
    printed = capsys.readouterr().out
    assert (status, printed.count("0 differ, 0 rejected")) == (0, 2), printed
