"""A refused refactoring, as text."""

import re
from textwrap import wrap

from pipeline_planner._base.errors import Refusal
from pipeline_planner._render.text.terminal import style

_WIDTH = 100
_END_OF_CLAUSE = re.compile(r"[.:;] |, (?=so |but |and |which |whose |because |since )")


def refusal_text(refusal: Refusal) -> str:
    label = f"Refused ({refusal.kind}):"
    opening, rest = _opening(refusal.reason, _WIDTH - len(label) - 1)
    lines = [f"{style(label, 'bold', 'red')} {opening}", *_wrapped(rest)]
    lines += [f"  {line}" for line in refusal.evidence]
    if refusal.next_steps:
        lines += ["", style("The way forward:", "bold"), *(f"  {command}" for command in refusal.next_steps)]
    if refusal.reasons_for_steps:
        lines += [
            "",
            style("Why there:", "bold"),
            *(line for why in refusal.reasons_for_steps for line in _wrapped(why)),
        ]
    return "\n".join([*lines, "", "Nothing was changed."])


def _opening(reason: str, width: int) -> tuple[str, str]:
    """Splits a long reason after the last clause that fits the line, or else after its first."""
    ends = [found.end() for found in _END_OF_CLAUSE.finditer(reason)] if len(reason) > width else []
    end = max((end for end in ends if end <= width), default=ends[0] if ends else len(reason))
    return reason[:end].rstrip(), reason[end:]


def _wrapped(text: str) -> list[str]:
    return wrap(
        text, _WIDTH, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False, break_long_words=False
    )
