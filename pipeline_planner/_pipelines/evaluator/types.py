"""Tells what sort of thing a C++ type name stands for."""

from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from pipeline_planner._pipelines import literals
from pipeline_planner._pipelines.catalog import Catalog, KnownPass
from pipeline_planner._pipelines.definition_files import Found, LookupContext
from pipeline_planner._pipelines.definition_index import DefinitionIndex
from pipeline_planner._syntax.cpp.bodies.nodes import BodyNode, last_name

MANAGERS = ("OpPassManager", "PassManager")
_LLVM_MANAGERS = ("ModulePassManager", "FunctionPassManager", "LoopPassManager", "CGSCCPassManager", "PassManagerBase")
_HOLDERS = ("optional", "Optional", "FailureOr", "unique_ptr", "shared_ptr")
_CALLABLES = ("function", "function_ref", "unique_function")
_MAX_ALIASES = 16
_MAX_BASES = 64

Sort = Literal[
    "manager",
    "foreign",  # one of LLVM's pass managers
    "nest",
    "flag",  # cl::opt and cl::list
    "option",  # Option and ListOption
    "holder",  # an optional or a smart pointer
    "callable",
    "builtin",  # see literals.kind_of_type
    "pass-options",
    "struct",
    "enum",
    "",
]


class Type(NamedTuple):
    """A type after its aliases were followed. `place` is where the names in `node` are written."""

    sort: Sort
    node: BodyNode
    place: LookupContext
    found: Found | None = None
    known: KnownPass | None = None

    @property
    def name(self) -> str:
        return last_name(self.node.text)


def resolve(definitions: DefinitionIndex, catalog: Catalog, node: BodyNode, place: LookupContext) -> Type:
    for _ in range(_MAX_ALIASES):
        if node.kind != "name" or node.text == "auto":
            break
        sort = _sort_by_name(node.text, definitions.conventions.nests)
        if sort and sort != "nest":
            return Type(sort, node, place)
        found = next(
            (f for f in definitions.lookup(node.text, place) if f.definition.kind in ("struct", "enum", "alias")), None
        )
        if sort:
            return Type(sort, node, place, found)
        if not found:
            return _outside_type(catalog, node, place)
        if found.definition.kind != "alias":
            return Type("enum" if found.definition.kind == "enum" else "struct", node, place, found)
        node, place = found.definition.type, found.place
    return Type("", node, place)


def struct_and_bases(definitions: DefinitionIndex, catalog: Catalog, struct: Found) -> Iterator[Found]:
    """A struct, then those of the tree that it derives from."""
    structs = [struct]
    for current in structs:
        yield current
        for base in current.definition.bases:
            found = resolve(definitions, catalog, base, current.place)
            if found.sort == "struct" and found.found and found.found not in structs and len(structs) < _MAX_BASES:
                structs.append(found.found)


@cache
def _sort_by_name(spelled: str, nests: tuple[str, ...]) -> Sort:
    qualifier, _, name = spelled.removeprefix("::").rpartition("::")
    if name in _LLVM_MANAGERS or (name == "PassManager" and last_name(qualifier) in ("llvm", "legacy")):
        return "foreign"
    if name in ("opt", "list") and last_name(qualifier) == "cl":
        return "flag"
    sorts: tuple[tuple[Sort, tuple[str, ...]], ...] = (
        ("manager", MANAGERS),
        ("nest", nests),
        ("option", ("Option", "ListOption")),
        ("holder", _HOLDERS),
        ("callable", _CALLABLES),
    )
    return next((sort for sort, names in sorts if name in names), "builtin" if literals.kind_of_type(spelled) else "")


def _outside_type(catalog: Catalog, node: BodyNode, place: LookupContext) -> Type:
    """Resolves a type that the tree's C++ does not define. TableGen writes the options structs, so no file of the tree
    defines them."""
    if not (node.text.endswith("Options") and last_name(node.text)[0].isupper()):
        return Type("", node, place)
    return Type(
        "pass-options", node, place, known=catalog.in_tree(node.text, place) or catalog.upstream(last_name(node.text))
    )
