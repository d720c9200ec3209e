"""The C++ names that each of mlir-tblgen's backends declares for a record."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pipeline_planner._base.locations import Location
from pipeline_planner._model.passes.names import (
    DECLARE_ALL,
    REGISTER_ALL,
    declaration_macro,
    definition_macro,
    registration_macro,
)
from pipeline_planner._model.tablegen.records import Records, ResolvedDef

NameKind = Literal["op", "adaptor", "type", "attr", "enum", "interface", "dialect", "class", "function"]


class GeneratedName(NamedTuple):
    name: str  # below the namespace: `FooOp`, `impl::FooPassBase`
    kind: NameKind
    namespace: str | None  # None when it takes the namespace around the include
    location: Location  # of the record
    is_announced: bool = False  # only as `class FooOp;`


class BackendName(NamedTuple):
    """A name, and when it is generated."""

    name: GeneratedName
    macros: tuple[str, ...] = ()  # any one of these must be defined, if there are any
    dialect: str = ""  # a backend that is given another dialect leaves it out


_Names = Iterator[BackendName]


def declared_by_backend(records: Records, path: str) -> dict[str, list[BackendName]]:
    """What each backend, named as in `--gen-NAME`, declares when it is run on the file `path`."""
    declared: dict[str, list[BackendName]] = defaultdict(list)
    for found in records.definitions:
        classes = found.classes
        if not (found.path and found.name):
            continue
        if "Op" in classes:
            declared["op-decls"] += _op(found)
        elif "PassBase" in classes:
            declared["pass-decls"] += _pass(found)
        elif "Dialect" in classes:
            declared["dialect-decls"] += _dialect(found)
        elif "EnumInfo" in classes:
            declared["enum-decls"] += _enum(found)
        elif "AttrDef" in classes:
            declared["attrdef-decls"] += _attr_or_type(found, "attr")
            if (enum := found.definition("enum")).classes and not enum.name:
                declared["enum-decls"] += _enum(enum)
            declared["attrdef-defs"] += _parsers(found, "Attribute", "GET_ATTRDEF_CLASSES")
        elif "TypeDef" in classes:
            declared["typedef-decls"] += _attr_or_type(found, "type")
            declared["typedef-defs"] += _parsers(found, "Type", "GET_TYPEDEF_CLASSES")
        elif "Interface" in classes and found.path == path:
            family = next((name for name in ("Attr", "Type", "Dialect") if f"{name}Interface" in classes), "Op")
            declared[f"{family.lower()}-interface-decls"] += _interface(found)
        elif not classes.isdisjoint(("Pat", "Pattern")):
            declared["rewriters"].append(BackendName(_name(found, found.name, "class", "")))
    declared["rewriters"].append(
        BackendName(GeneratedName("populateWithGenerated", "function", None, Location(path, 1)))
    )
    return dict(declared)


def op_class(op: ResolvedDef) -> GeneratedName:
    """Names an op's C++ class. The def `Flow_TensorSplatOp` gives the class `TensorSplatOp`."""
    prefix, _, rest = op.name.partition("_")
    return _name(op, rest if prefix and rest else op.name, "op", op.text("cppNamespace"))


def _name(found: ResolvedDef, name: str, kind: NameKind, namespace: str) -> GeneratedName:
    return GeneratedName(name, kind, namespace.strip(":") or None, Location(found.path, found.line))


def _op(op: ResolvedDef) -> _Names:
    own = op_class(op)
    yield BackendName(own, ("GET_OP_CLASSES",))
    yield BackendName(own._replace(is_announced=True))
    for pattern in ("{}Adaptor", "{}GenericAdaptor", "detail::{}GenericAdaptorBase"):
        yield BackendName(own._replace(name=pattern.format(own.name), kind="adaptor"), ("GET_OP_CLASSES",))


def _pass(found: ResolvedDef) -> _Names:
    name = found.name
    declaring, defining = (DECLARE_ALL, declaration_macro(name)), (definition_macro(name),)
    registering = (REGISTER_ALL, registration_macro(name))
    if found.elements("options"):
        yield BackendName(_name(found, f"{name}Options", "class", ""), declaring)
    if not found.text("constructor"):
        yield BackendName(_name(found, f"create{name}", "function", ""), declaring + defining)
        yield BackendName(_name(found, f"impl::create{name}", "function", ""), defining)
    yield BackendName(_name(found, f"impl::{name}Base", "class", ""), defining)
    yield BackendName(_name(found, f"{name}Base", "class", ""), ("GEN_PASS_CLASSES",))
    yield BackendName(_name(found, f"register{name}", "function", ""), registering)
    yield BackendName(_name(found, f"register{name}Pass", "function", ""), registering)


def _dialect(dialect: ResolvedDef) -> _Names:
    name = _name(dialect, dialect.name.replace("_", ""), "dialect", dialect.text("cppNamespace"))
    yield BackendName(name, dialect=dialect.text("name"))


def _enum(enum: ResolvedDef) -> _Names:
    namespace = enum.text("cppNamespace")
    yield BackendName(_name(enum, enum.text("className"), "enum", namespace))
    if enum.get("genSpecializedAttr"):
        yield BackendName(_name(enum, enum.text("specializedAttrClassName"), "attr", namespace))
    fields = ("underlyingToSymbolFnName", "stringToSymbolFnName", "symbolToStringFnName")
    functions = [*map(enum.text, fields), "stringifyEnum", "symbolizeEnum"]
    if "BitEnumBase" in enum.classes:
        functions += ["bitEnumContainsAll", "bitEnumContainsAny", "bitEnumClear", "bitEnumSet"]
    else:
        functions.append(enum.text("maxEnumValFnName"))
    for function in dict.fromkeys(functions):
        yield BackendName(_name(enum, function, "function", namespace))


def _attr_or_type(found: ResolvedDef, kind: NameKind) -> _Names:
    dialect = found.definition("dialect")
    namespace, name = dialect.text("cppNamespace") or found.text("cppNamespace"), found.text("cppClassName")
    if not name:
        return
    own = _name(found, name, kind, namespace)
    yield BackendName(own, (f"GET_{kind.upper()}DEF_CLASSES",), dialect.text("name"))
    yield BackendName(own._replace(is_announced=True), dialect=dialect.text("name"))
    if found.elements("parameters"):
        storage = f"{found.text('storageNamespace') or 'detail'}::{found.text('storageClass') or name + 'Storage'}"
        yield BackendName(_name(found, storage, "class", namespace), dialect=dialect.text("name"))


def _parsers(found: ResolvedDef, what: str, macro: str) -> _Names:
    for job in ("Parser", "Printer"):
        name = _name(found, f"generated{what}{job}", "function", "")
        yield BackendName(name, (macro,), found.definition("dialect").text("name"))


def _interface(interface: ResolvedDef) -> _Names:
    name, namespace = interface.text("cppInterfaceName"), interface.text("cppNamespace")
    yield BackendName(_name(interface, name, "interface", namespace))
    for helper in ("InterfaceTraits", "Trait"):
        yield BackendName(_name(interface, f"detail::{name}{helper}", "class", namespace))
