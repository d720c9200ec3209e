"""What can be said of overloads without knowing the types of a call's arguments."""

import re

from pipeline_planner._model.cpp.declared import Symbol
from pipeline_planner._model.cpp.symbols import symbols
from pipeline_planner._model.project import Project
from pipeline_planner._syntax.cpp.outline import Declaration

_ARITHMETIC = re.compile(r"(?:(?:un)?signed|short|long|int|char|bool|float|double|u?int\d+_t|s?size_t|\s)+")


def overload_key(symbol: Symbol) -> tuple[str, tuple[str, ...]]:
    """Returns a key that is equal for the declarations of one function, and different for its overloads."""
    return symbol.qualified, symbol.declaration.signature if symbol.declaration else ()


def may_compete(project: Project, chosen: Symbol, other: Symbol) -> bool:
    """Whether a call that `chosen` takes might prefer `other`, or find the two equally good."""
    ours, theirs = chosen.declaration, other.declaration
    if ours is None or theirs is None:
        # TableGen's factories take nothing or their own options struct.
        return chosen.kind != "function" or other.kind != "function" or chosen.qualified != other.qualified
    if not chosen.kind == other.kind == "function":
        return True
    if ours.arity[0] > theirs.arity[1] or theirs.arity[0] > ours.arity[1]:
        return False
    if ours.is_template or theirs.is_template:
        return True
    given = max(ours.arity[0], theirs.arity[0])
    for own, rival in list(zip(ours.signature, theirs.signature, strict=False))[:given]:
        # A built-in conversion beats any that a class offers.
        loses = _ARITHMETIC.fullmatch(own) and (type_ := _type(project, other, rival)) and type_.kind == "class"
        if own != rival and (loses or _are_apart(_type(project, chosen, own), _type(project, other, rival))):
            return False
    return True


def _type(project: Project, function: Symbol, word: str) -> Declaration | None:
    """The definition of the tree's class or enum that a parameter's type names, if only one has that name."""
    files = symbols(project).scope_of(function.path).files.values()
    found = [s.declaration for file in files for s in file.symbols if s.name == word and s.declaration]
    defined = [each for each in found if each.defines]
    return defined[0] if len(defined) == 1 and defined[0].kind in ("class", "enum") else None


def _are_apart(own: Declaration | None, rival: Declaration | None) -> bool:
    """Whether no argument converts to both. A type that is not known may convert to or from a class of any kind."""
    known = [type_ for type_ in (own, rival) if type_]
    return bool(known) and not any(map(_converts, known))


def _converts(type_: Declaration) -> bool:
    has_conversion = any(child.name in (type_.name, "operator cast") for child in type_.children)
    return type_.leaks_members or bool(type_.bases) or has_conversion
