"""Tells whether two pieces of IR differ only in the order of independent ops and the names of values.

The IR must be printed with `GENERIC_FORM`: one op a line, with no aliases, whose numbers would depend on the order.
A value stands for the op that makes it and all that op's inputs, so a block can be compared as a bag of ops, apart
from those that may have effects: ops with no result, ops named by an effect word, and ops that hold either.
Ops that only read may swap with each other, but not with those.
"""

import hashlib
import re
from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass, field

from pipeline_planner._profiles.experiments import Experiments

GENERIC_FORM = ("--mlir-print-op-generic", "--mlir-print-local-scope")

_STRING_OR_VALUE = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|%[\w$.-]+')
_OP_START = re.compile(r'(?:(%[^="]+) = )?("[^"]*")?')
_SYMBOL = re.compile(r'\bsym_name = "')


@dataclass
class _Block:
    label: str = ""
    ordered: list[str] = field(default_factory=list)
    unordered: list[str] = field(default_factory=list)
    reads: bool = False


@dataclass
class _OpenOp:
    """An op whose regions are being read."""

    head: str
    values: ChainMap[str, str]
    blocks: list[_Block] = field(default_factory=lambda: [_Block()])


def fingerprint(generic_ir: str, settings: Experiments) -> str:
    """Computes a digest that is equal for two texts that hold the same program."""
    stack = [_OpenOp("", ChainMap())]
    for line in filter(None, map(str.strip, generic_ir.splitlines())):
        inside = stack[-1]
        if line.endswith("({"):
            stack.append(_OpenOp(line, inside.values.new_child()))
        elif line == "}, {":
            inside.blocks.append(_Block("region"))
            inside.values.maps[0].clear()
        elif line.startswith("})") and len(stack) > 1:
            stack.pop()
            _add_op(stack[-1], inside.head + line, inside.blocks, settings)
        elif line.startswith("^"):
            _start_block(inside, line, len(stack))
        else:
            _add_op(inside, line, [], settings)
    return _digest([_contents(op.blocks) for op in stack])


def _start_block(op: _OpenOp, header: str, depth: int) -> None:
    header = header.partition("  //")[0]
    for position, name in enumerate(_value_names(header)):
        op.values[name] = f"argument {depth}.{len(op.blocks)}.{position}"
    op.blocks.append(_Block(_with_values(header, op)))


def _add_op(parent: _OpenOp, text: str, body: list[_Block], settings: Experiments) -> None:
    start = _OP_START.match(text)
    results, name = (start[1] or "", start[2] or "") if start else ("", "")
    identity = _digest([_with_values(text.removeprefix(results), parent), _contents(body)])
    block = parent.blocks[-1]
    if _SYMBOL.search(text):
        block.unordered.append(identity)
    elif not results or _holds_effects(body) or any(word in name for word in settings.effect_words):
        identity = _digest([identity, len(block.ordered)])
        block.ordered.append(identity)
    else:
        if any(inner.reads for inner in body) or any(word in name for word in settings.read_words):
            identity, block.reads = _digest([identity, len(block.ordered)]), True
        block.unordered.append(identity)
    for position, result in enumerate(_value_names(results)):
        parent.values[result] = f"{identity}.{position}"


def _holds_effects(body: list[_Block]) -> bool:
    # The last ordered op of a block is its terminator, which is no effect.
    return any(len(block.ordered) > 1 for block in body)


def _value_names(text: str) -> list[str]:
    return [token for token in _STRING_OR_VALUE.findall(text) if token.startswith("%")]


def _with_values(text: str, scope: _OpenOp) -> str:
    return _STRING_OR_VALUE.sub(lambda token: scope.values.get(token[0], token[0]), text)


def _contents(blocks: list[_Block]) -> list[object]:
    return [(block.label, block.ordered, sorted(block.unordered)) for block in blocks]


def _digest(parts: Sequence[object]) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=16).hexdigest()
