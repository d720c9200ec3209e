"""A pipeline as a flat list of passes, which is easy to shorten and to write in MLIR's textual syntax."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import Location

MAX_NESTING = 100

_NAME = re.compile(r"\s*([^\s,(){}]*)\s*")
_OPTION_TOKEN = re.compile(r""""[^"]*"|'[^']*'|[{}]|\s+""")


class ScheduledPass(NamedTuple):
    flag: str
    options: tuple[str, ...] = ()  # each as written: `name=value`
    nests: tuple[tuple[str, ...], ...] = ()  # the ops of each nest around it, outermost first
    added_at: Location | None = None

    @property
    def text(self) -> str:
        return f"{self.flag}{{{' '.join(self.options)}}}" if self.options else self.flag


class Schedule(NamedTuple):
    anchor: str
    passes: tuple[ScheduledPass, ...]

    @property
    def text(self) -> str:
        """What `--pass-pipeline` takes. No nest in it is empty, since an empty one does not parse."""
        return f"{self.anchor}({','.join(_entries(self.passes, 0))})"

    def with_passes(self, passes: Iterable[ScheduledPass]) -> "Schedule":
        return Schedule(self.anchor, tuple(passes))


def _entries(passes: Sequence[ScheduledPass], depth: int) -> Iterable[str]:
    for nest, run in groupby(passes, lambda entry: entry.nests[depth : depth + 1]):
        if nest:
            inner = ",".join(_entries(list(run), depth + 1))
            yield from (f"{op}({inner})" for op in nest[0])
        else:
            yield from (entry.text for entry in run)


def parse_schedule(text: str) -> Schedule:
    """Reads `op(pass{option=value},op(...))`, as `--pass-pipeline` takes it and `--dump-pass-pipeline` prints it."""
    open_ops: list[str] = []
    passes = []
    position = 0
    while True:
        name, position = _name_at(text, position)
        if name and text.startswith("(", position):
            if len(open_ops) == MAX_NESTING:
                raise _malformed(position, f"more than {MAX_NESTING} nests are open")
            open_ops.append(name)
            position += 1
            continue
        if not open_ops:
            raise _malformed(position, "it must start with the op that it runs on, as in `builtin.module(`")
        if name:
            options, position = read_options(text, position)
            passes.append(ScheduledPass(name, options, tuple((op,) for op in open_ops[1:])))
        while (position := _skip_space(text, position)) < len(text) and text[position] == ")":
            closed, position = open_ops.pop(), position + 1
            if not open_ops:
                if text[position:].strip():
                    raise _malformed(position, "text follows the last `)`")
                return Schedule(closed, tuple(passes))
        if not text.startswith(",", position):
            raise _malformed(position, "expected `,` or `)`")
        position += 1


def read_options(text: str, start: int) -> tuple[tuple[str, ...], int]:
    """The options in the braces that open at `start`, if any do, and the position after them."""
    if not text.startswith("{", start):
        return (), start
    options, depth, word_start = [], 0, start + 1
    for token in _OPTION_TOKEN.finditer(text, start):
        depth += (token[0] == "{") - (token[0] == "}")
        if depth == 0 or (depth == 1 and token[0].isspace()):
            options.append(text[word_start : token.start()])
            word_start = token.end()
        if depth == 0:
            return tuple(filter(None, options)), token.end()
    raise _malformed(start, "this `{` is never closed")


def _name_at(text: str, position: int) -> tuple[str, int]:
    found = _NAME.match(text, position)
    return (found[1], found.end()) if found else ("", position)


def _skip_space(text: str, position: int) -> int:
    while text[position : position + 1].isspace():
        position += 1
    return position


def _malformed(position: int, cause: str) -> InputError:
    return InputError(f"the textual pipeline is malformed at character {position + 1}: {cause}")
