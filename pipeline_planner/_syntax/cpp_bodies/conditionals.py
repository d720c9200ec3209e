"""The regions of a file that stand under `#if`. The parser sees both branches, so the evaluator must guard them."""

import re
from typing import NamedTuple

from pipeline_planner._base.locations import decode

_DIRECTIVE = re.compile(rb"^[ \t]*#[ \t]*(ifdef|ifndef|if|elif|else|endif)\b((?:\\\r?\n|[^\n])*)", re.MULTILINE)
_MAX_BRANCHES = 64


class Conditional(NamedTuple):
    """The bytes from `start` to `end` are compiled when each test has its truth value."""

    start: int
    end: int
    tests: tuple[tuple[str, bool], ...]  # `#ifdef X` is spelled `defined(X)`


def find_conditionals(data: bytes) -> tuple[Conditional, ...]:
    found: list[Conditional] = []
    opened: list[Conditional] = []
    for directive in _DIRECTIVE.finditer(data):
        word = directive[1].decode()
        test = " ".join(re.split(r"//|/\*", decode(directive[2]))[0].replace("\\", " ").split())
        earlier: tuple[tuple[str, bool], ...] = ()
        if word.startswith("e"):
            if not opened:
                continue
            closed = opened.pop()
            found.append(closed._replace(end=directive.start()))
            earlier = (*closed.tests[:-1][:_MAX_BRANCHES], *((text, not holds) for text, holds in closed.tests[-1:]))
        if word != "endif":
            own = (f"defined({test})" if word.endswith("def") else test, word != "ifndef")
            opened.append(Conditional(directive.start(), 0, earlier if word == "else" else (*earlier, own)))
    return tuple(sorted(found))
