"""Stand-ins for MLIR's own TableGen classes, which a tree without its LLVM submodule lacks.

Each has the real class's parameters and only the fields that decide a pass or a generated C++ name.
"""

from functools import cache

from pipeline_planner._syntax.tablegen.reader import read_tablegen
from pipeline_planner._syntax.tablegen.tree import TableGenFile

_CLASSES = """
class Option<string p1, string p2, string p3, string p4, string p5, string p6 = ""> {
  string cppName = p1; string argument = p2; string type = p3; string defaultValue = p4;
  string description = p5; string additionalOptFlags = p6;
}
class ListOption<string p1, string p2, string p3, string p4, string p5 = ""> : Option<p1, p2, p3, "", p4, p5>;
class PassBase<string passArg, string base> {
  string argument = passArg; string baseClass = base; string summary = ""; string description = "";
  string constructor = ""; list<string> dependentDialects = []; list<Option> options = [];
}
class Pass<string passArg, string operation = ""> : PassBase<passArg, "::mlir::OperationPass<" # operation # ">">;
class InterfacePass<string passArg, string interface> : PassBase<passArg, "::mlir::InterfacePass<" # interface # ">">;

class Arguments<dag given> { dag arguments = given; }
class Results<dag given> { dag results = given; }
class Dialect { string name = ?; string cppNamespace = name; }
class Op<Dialect dialect, string mnemonic, list<Trait> props = []> {
  Dialect opDialect = dialect; string opName = mnemonic; string cppNamespace = dialect.cppNamespace;
  list<Trait> traits = props;
}
def Transform_Dialect : Dialect { let name = "transform"; let cppNamespace = "::mlir::transform"; }
class TransformDialectOp<string mnemonic, list<Trait> traits = []> : Op<Transform_Dialect, mnemonic, traits>;

class AttrDef<Dialect owner, string name, list<Trait> traits = [], string baseCppClass = ""> {
  Dialect dialect = owner; string cppClassName = name # "Attr"; string cppNamespace = owner.cppNamespace;
}
class TypeDef<Dialect owner, string name, list<Trait> traits = [], string baseCppClass = ""> {
  Dialect dialect = owner; string cppClassName = name # "Type"; string cppNamespace = owner.cppNamespace;
}
class LocationAttrDef<Dialect dialect, string name, list<Trait> traits = []> : AttrDef<dialect, name>;
class ArrayOfAttr<Dialect dialect, string name, string attrMnemonic, string eltName, list<Trait> traits = []>
  : AttrDef<dialect, name> { dag parameters = (ins eltName:$value); }
class EnumAttr<Dialect dialect, EnumInfo enumInfo, string name = "", list<Trait> traits = []>
  : AttrDef<dialect, enumInfo.className> { EnumInfo enum = enumInfo; dag parameters = (ins enumInfo:$value); }

class Interface<string name, list<Interface> baseInterfaces = []> {
  string cppInterfaceName = name; string cppNamespace = "";
}
class OpInterface<string name, list<Interface> baseInterfaces = []> : Interface<name>;
class AttrInterface<string name, list<Interface> baseInterfaces = []> : Interface<name>;
class TypeInterface<string name, list<Interface> baseInterfaces = []> : Interface<name>;
class DialectInterface<string name, list<Interface> baseInterfaces = []> : Interface<name>;

class EnumInfo<string name, string summary = "", list<EnumCase> cases = [], int width = 32> {
  string className = name; string cppNamespace = "";
  string underlyingToSymbolFnName = "symbolize" # name; string stringToSymbolFnName = "symbolize" # name;
  string symbolToStringFnName = "stringify" # name; string maxEnumValFnName = "getMaxEnumValFor" # name;
}
class EnumAttrInfo<string name> : EnumInfo<name> {
  bit genSpecializedAttr = 1; string specializedAttrClassName = name # "Attr";
}
class IntEnum<string name> : EnumInfo<name>;
class BitEnum<string name> : EnumInfo<name>, BitEnumBase;
class IntEnumAttr<I intType, string name> : EnumAttrInfo<name>;
class BitEnumAttr<I intType, string name> : EnumAttrInfo<name>, BitEnumBase;
"""
_ENUMS_OF_A_WIDTH = """
class I{0}Enum<string name> : IntEnum<name>;
class I{0}BitEnum<string name> : BitEnum<name>;
class I{0}EnumAttr<string name> : IntEnumAttr<?, name>;
class I{0}BitEnumAttr<string name> : BitEnumAttr<?, name>;
"""
_RECORDS = """
def IteratorType : I32EnumAttr<"IteratorType">;
"""


@cache
def upstream_classes() -> TableGenFile:
    enums = "".join(_ENUMS_OF_A_WIDTH.format(width) for width in (8, 16, 32, 64))
    return read_tablegen((_CLASSES + enums + _RECORDS).encode())
