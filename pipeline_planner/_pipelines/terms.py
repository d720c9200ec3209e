"""Symbolic values: what a guard or an option is, in terms of the flags and options that decide it.

A term is a constant, a `Ref` to a setting, an `Unknown`, or an operator applied to terms. Build terms with `apply`,
which folds what can be folded.
"""

import json
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

SettingKind: TypeAlias = Literal["flag", "option", "parameter"]


class Ref(NamedTuple):
    """A compiler flag, an option of the pipeline (or of the pass that runs it), or a parameter of the builder."""

    kind: SettingKind
    name: str


class Unknown(NamedTuple):
    """A value that only the running compiler knows, as its C++ text."""

    text: str
    serial: int = 0  # tells apart two values with the same text, such as the results of two calls


class Enumerator(str):
    """An enum's constant: its unqualified name, and its number where the enum's definition was read."""

    number: int | None = None


class Apply(NamedTuple):
    """An operator or function applied to terms. `operator` is one of `! && || ?: == != < <= > >= + - * / % at`, or one
    of `FUNCTIONS`."""

    operator: str
    operands: "tuple[Term, ...]"


Term: TypeAlias = bool | int | float | str | Ref | Unknown | Apply | None

# Loops and recursion can double a term at each turn; past this size it is no longer readable, only slow.
MAX_TERM_SIZE = 400
TOO_COMPLEX = Unknown("a condition too long to show")

FUNCTIONS = (
    "list",
    "empty",
    "size",
    "contains",
    "starts_with",
    "ends_with",
    "find",
    "drop_front",
    "drop_back",
    "take_front",
)

_BINARY: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: int(a / b) if isinstance(a + b, int) else a / b,
    "%": lambda a, b: abs(a) % abs(b) * (-1 if a < 0 else 1),
}
_STRING_METHODS: dict[str, Callable[[Any, Any], Term]] = {
    "contains": operator.contains,
    "starts_with": str.startswith,
    "ends_with": str.endswith,
    "find": str.find,
    "drop_front": lambda text, count: text[count:],
    "drop_back": lambda text, count: text[: len(text) - count],
    "take_front": lambda text, count: text[:count] if count >= 0 else text,
}
BINARY_OPERATORS = frozenset(_BINARY)
_OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_LARGEST_INTEGER = 1 << 64
_LONGEST_STRING = 4096


def is_constant(term: Term) -> bool:
    if isinstance(term, Apply):
        return term.operator == "list" and all(map(is_constant, term.operands))
    return not isinstance(term, tuple)


def truth(term: Term) -> bool | None:
    """Whether a condition holds; None when it is not decided."""
    if isinstance(term, tuple):
        return None
    if isinstance(term, Enumerator):
        return term.number != 0
    return isinstance(term, str) or bool(term)


def negation(term: Term) -> Term:
    if (known := truth(term)) is not None:
        return not known
    if isinstance(term, Apply):
        if term.operator == "!":
            return term.operands[0]
        if term.operator in _OPPOSITE:
            return Apply(_OPPOSITE[term.operator], term.operands)
        if term.operator == "||":
            return all_of(map(negation, term.operands))
    return Apply("!", (term,))


def conjuncts(term: Term) -> tuple[Term, ...]:
    """The conditions that must all hold for `term` to hold."""
    return () if term is True else _operands_of("&&", term)


def all_of(terms: Iterable[Term]) -> Term:
    parts = dict.fromkeys(part for term in terms for part in _operands_of("&&", term) if truth(part) is not True)
    if not parts:
        return True
    for part in parts:
        if truth(part) is False or all(opposite in parts for opposite in conjuncts(negation(part))):
            return False
    fixed = {part.operands[0]: part.operands[1] for part in parts if _tests_constant(part, "==")}  # type: ignore[union-attr]
    if fixed:
        for part in list(parts):
            if isinstance(part, Apply) and _tests_constant(part, part.operator) and part.operands[0] in fixed:
                if part.operator == "==" and fixed[part.operands[0]] != part.operands[1]:
                    return False
                if part.operator == "!=" and fixed[part.operands[0]] != part.operands[1]:
                    del parts[part]
    return _joined("&&", tuple(parts), True)


def any_of(terms: Iterable[Term]) -> Term:
    found = dict.fromkeys(part for term in terms for part in _operands_of("||", term) if truth(part) is not False)
    if any(truth(part) or negation(part) in found for part in found):
        return True
    parts = tuple(found)
    if len(parts) > 1:
        others = [set(conjuncts(part)) for part in parts[1:]]
        shared = [condition for condition in conjuncts(parts[0]) if all(condition in other for other in others)]
        if shared:
            return all_of([*shared, any_of(without(part, Apply("&&", tuple(shared))) for part in parts)])
    return _joined("||", parts, False)


def without(guard: Term, known: Term) -> Term:
    """What is left of `guard` once `known` is taken for granted."""
    granted = set(conjuncts(known))
    return _joined("&&", tuple(part for part in conjuncts(guard) if part not in granted), True)


def choice(condition: Term, then: Term, otherwise: Term) -> Term:
    if (known := truth(condition)) is not None:
        return then if known else otherwise
    if then == otherwise:
        return then
    if isinstance(then, bool):
        return any_of([condition, otherwise]) if then else all_of([negation(condition), otherwise])
    if isinstance(otherwise, bool):
        return any_of([negation(condition), then]) if otherwise else all_of([condition, then])
    return _bounded(Apply("?:", (condition, then, otherwise)))


def apply(name: str, *operands: Term) -> Term:
    """The operator `name` applied to `operands`, folded as far as they are known."""
    match name:
        case "!":
            return negation(operands[0])
        case "&&":
            return all_of(operands)
        case "||":
            return any_of(operands)
        case "?:":
            return choice(*operands)
        case "list":
            return _bounded(Apply(name, operands))
    first, rest = operands[0], operands[1:]
    if isinstance(first, Apply) and first.operator == "?:" and all(map(is_constant, rest)):
        condition, then, otherwise = first.operands
        return choice(condition, apply(name, then, *rest), apply(name, otherwise, *rest))
    if (folded := _fold(name, first, rest)) is not None:
        return folded
    if name in ("==", "!=") and isinstance(rest[0], bool):
        return first if rest[0] == (name == "==") else negation(first)
    return _bounded(Apply(name, operands))


def substitute(term: Term, values: Mapping[Ref, Term]) -> Term:
    """Fills these settings into `term`, and folds it."""
    if isinstance(term, Ref):
        return values.get(term, term)
    if isinstance(term, Apply):
        return apply(term.operator, *(substitute(operand, values) for operand in term.operands))
    return term


def renumbered(term: Term, seen: dict[str, list[int]] | None = None) -> Term:
    """Numbers the unknown values of each text from 0, so that `term` does not depend on the code around it."""
    seen = {} if seen is None else seen
    if isinstance(term, Unknown):
        serials = seen.setdefault(term.text, [])
        serials += [] if term.serial in serials else [term.serial]
        return Unknown(term.text, serials.index(term.serial))
    if isinstance(term, Apply):
        return Apply(term.operator, tuple(renumbered(operand, seen) for operand in term.operands))
    return term


def leaves(term: Term) -> Iterator[Term]:
    if isinstance(term, Apply):
        for operand in term.operands:
            yield from leaves(operand)
    else:
        yield term


def size(term: Term) -> int:
    return 1 + sum(map(size, term.operands)) if isinstance(term, Apply) else 1


def refs(term: Term) -> tuple[Ref, ...]:
    """The settings that `term` depends on, in order of appearance."""
    return tuple(dict.fromkeys(leaf for leaf in leaves(term) if isinstance(leaf, Ref)))


def describe(term: Term) -> str:
    """A readable form, free of line numbers: `--some-flag && !some-option`."""
    if isinstance(term, Ref):
        is_environment = term.name.isupper() and "_" in term.name
        return f"--{term.name}" if term.kind == "flag" and not is_environment else term.name
    if isinstance(term, Unknown | Enumerator):
        return term.text + "'" * term.serial if isinstance(term, Unknown) else str(term)
    if not isinstance(term, Apply):
        return json.dumps(term, ensure_ascii=False)
    if term.operator in FUNCTIONS:
        inside = ", ".join(map(describe, term.operands))
        return f"[{inside}]" if term.operator == "list" else f"{term.operator}({inside})"
    parts = [_describe_operand(operand, term.operator) for operand in term.operands]
    patterns = {"!": "!{}", "?:": "{} ? {} : {}", "at": "{}[{}]"}
    return patterns[term.operator].format(*parts) if term.operator in patterns else f" {term.operator} ".join(parts)


def describe_guard(guard: Term) -> str:
    """Writes a guard as text; empty for one that always holds."""
    return "" if guard is True else describe(guard)


def to_data(term: Term) -> Any:
    """A JSON form: a constant, `{"setting", "kind"}`, `{"unknown"}` or `{"op", "args"}`."""
    if isinstance(term, Ref):
        return {"setting": term.name, "kind": term.kind}
    if isinstance(term, Unknown):
        return {"unknown": describe(term)}
    if isinstance(term, Apply):
        return {"op": term.operator, "args": [to_data(operand) for operand in term.operands]}
    return term


def _describe_operand(operand: Term, parent: str) -> str:
    text = describe(operand)
    if not isinstance(operand, Apply) or operand.operator in ("!", "at", *FUNCTIONS):
        return text
    return text if parent in ("&&", "||") and operand.operator in _OPPOSITE else f"({text})"


def _fold(name: str, first: Term, rest: tuple[Term, ...]) -> Term:
    """The constant result, or None."""
    if name not in _BINARY:
        return _fold_sequence(name, first, rest)
    second = rest[0]
    if isinstance(first, tuple) or isinstance(second, tuple):
        return None
    are_numbered = all(isinstance(term, Enumerator) and term.number is not None for term in (first, second))
    if are_numbered or not (isinstance(first, str) and isinstance(second, str) and name in ("==", "!=")):
        if any(isinstance(term, Enumerator) and term.number is None for term in (first, second)):
            return None
        first, second = (term.number if isinstance(term, Enumerator) else term for term in (first, second))
    if first is None or second is None:
        return _BINARY[name](first, second) if name in ("==", "!=") else None
    if isinstance(first, str) != isinstance(second, str) or (isinstance(first, str) and name not in ("==", "!=", "+")):
        return None
    try:
        result: bool | int | float | str = _BINARY[name](first, second)
    except ArithmeticError:
        return None
    return (
        result
        if (len(result) < _LONGEST_STRING if isinstance(result, str) else abs(result) < _LARGEST_INTEGER)
        else None
    )


def _fold_sequence(name: str, sequence: Term, rest: tuple[Term, ...]) -> Term:
    items: str | tuple[Term, ...]
    if isinstance(sequence, str):
        items = sequence
    elif isinstance(sequence, Apply) and sequence.operator == "list":
        items = sequence.operands
    else:
        return None
    if name in ("empty", "size"):
        return not items if name == "empty" else len(items)
    if name == "at" and isinstance(rest[0], int):
        return items[rest[0]] if 0 <= rest[0] < len(items) else ""
    if name == "contains" and isinstance(items, tuple):
        return any_of(apply("==", item, rest[0]) for item in items)
    is_text = (
        name in _STRING_METHODS
        and isinstance(items, str)
        and isinstance(rest[0], int if name.endswith(("_front", "_back")) else str)
    )
    return _STRING_METHODS[name](items, rest[0]) if is_text else None


def _tests_constant(term: Term, name: str) -> bool:
    return isinstance(term, Apply) and term.operator == name and name in ("==", "!=") and is_constant(term.operands[1])


def _operands_of(name: str, term: Term) -> tuple[Term, ...]:
    return term.operands if isinstance(term, Apply) and term.operator == name else (term,)


def _joined(name: str, parts: tuple[Term, ...], empty: bool) -> Term:
    if len(parts) < 2:
        return parts[0] if parts else empty
    # A guard is a conjunction that grows by one bounded part at a time, and must keep them all.
    return Apply(name, parts) if name == "&&" and len(parts) < MAX_TERM_SIZE else _bounded(Apply(name, parts))


def _bounded(term: Apply) -> Term:
    pending: list[Term] = [term]
    for seen, part in enumerate(pending):
        if seen > MAX_TERM_SIZE:
            return TOO_COMPLEX
        if isinstance(part, Apply):
            pending += part.operands
    return term
