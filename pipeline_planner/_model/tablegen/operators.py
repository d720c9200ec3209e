"""TableGen's `!operators` over plain values."""

import math
import operator
from collections.abc import Iterable
from functools import reduce
from itertools import chain
from typing import Any

MAX_LENGTH = 100_000
"""The limit on the length of a string or list: a few lines that double a value could otherwise fill the memory."""


class Dag(list[object]):
    """The arguments of a dag, with their names."""

    names: tuple[str, ...] = ()


def named_dag(arguments: Iterable[object], names: Iterable[str]) -> Dag:
    dag = Dag(arguments)
    dag.names = tuple(names)
    return dag


def _range(*bounds: Any) -> list[int]:
    numbers = range(len(bounds[0])) if isinstance(bounds[0], list) else range(*bounds)
    return list(numbers[: MAX_LENGTH + 1])


def _paste(*operands: Any) -> object:
    if all(isinstance(operand, Dag) for operand in operands):
        return named_dag(chain(*operands), chain(*(operand.names for operand in operands)))
    if isinstance(operands[0], list):
        return [element for operand in operands for element in operand]
    return "".join(_as_text(operand) for operand in operands)


def _as_text(operand: Any) -> str:
    return str(operand if isinstance(operand, str | int) else operand.name)


def _subst(old: Any, new: Any, text: Any) -> object:
    if not isinstance(text, str):
        return new if text is old else text
    return text.replace(old, new) if text.count(old) * len(new) <= MAX_LENGTH else None


_OPERATORS: dict[str, Any] = {
    "#": _paste,
    "!add": lambda *numbers: sum(numbers),
    "!and": lambda *numbers: reduce(int.__and__, numbers),
    "!cast<string>": _as_text,
    "!con": _paste,
    "!empty": operator.not_,
    "!eq": operator.eq,
    "!find": lambda text, *where: text.find(*where),
    "!ge": operator.ge,
    "!gt": operator.gt,
    "!head": lambda values: values[0],
    "!interleave": lambda values, separator: separator.join(map(_as_text, values)),
    "!le": operator.le,
    "!listconcat": _paste,
    "!listflatten": lambda values: _paste([], *values),
    "!listremove": lambda values, unwanted: [value for value in values if value not in unwanted],
    "!listsplat": lambda value, count: [value] * min(count, MAX_LENGTH + 1),
    "!lt": operator.lt,
    "!mul": lambda *numbers: math.prod(map(int, numbers)) % 2**64,
    "!ne": operator.ne,
    "!not": operator.not_,
    "!or": lambda *numbers: reduce(int.__or__, numbers),
    "!range": _range,
    "!shl": lambda number, places: number << min(places, 64),
    "!size": len,
    "!strconcat": _paste,
    "!sub": operator.sub,
    "!subst": _subst,
    "!substr": lambda text, start, length=MAX_LENGTH: text[start : start + length],
    "!tail": lambda values: values[1:],
    "!tolower": str.lower,
    "!toupper": str.upper,
    "!xor": lambda *numbers: reduce(int.__xor__, numbers),
    "[]": operator.getitem,
}


def apply_operator(name: str, operands: list[object]) -> object:
    """The result, or None when the operator or an operand is unknown, or the operands do not suit it."""
    if name not in _OPERATORS or any(operand is None for operand in operands):
        return None
    try:
        result = _OPERATORS[name](*operands)
    except (AttributeError, IndexError, OverflowError, TypeError, ValueError):
        return None
    if isinstance(result, str | list) and len(result) > MAX_LENGTH:
        return None
    return int(result) if isinstance(result, bool) else result
