"""Text for a terminal. rich is not used here: its import alone would take a good part of a quick question's time."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Literal, TextIO

from pipeline_planner._base.locations import printable

Style = Literal["bold", "dim", "red", "green", "yellow", "blue", "cyan"]

_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "blue": 34, "cyan": 36}
_DIFF_COLOURS: dict[str, Style] = {"+": "green", "-": "red", "@": "cyan"}
# Styles travel as private-use characters until `emit`, so an escape sequence in the tree's own text stays inert.
_MARK_BASE = 0x10F000
_MARK = re.compile("[\U0010f000-\U0010f0ff]")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n|$)")


def style(text: str, *styles: Style) -> str:
    """Marks `text` for `emit`, which decides whether to colour it."""
    return "".join(chr(_MARK_BASE + _CODES[name]) for name in styles) + text + chr(_MARK_BASE)


def warning_text(message: str) -> str:
    return f"{style('warning:', 'yellow')} {message}"


def diff_line_text(line: str) -> str:
    """A line of a unified diff's hunk."""
    return style(line, _DIFF_COLOURS[line[0]]) if line[:1] in _DIFF_COLOURS else line


def unstyled(text: str) -> str:
    return _MARK.sub("", text)


def table(rows: Iterable[Sequence[str]], indent: str = "") -> str:
    """Rows of equal length, in aligned columns."""
    rows = list(rows)
    widths = [max(len(unstyled(cell)) for cell in column) for column in zip(*rows, strict=True)]
    padded = ([cell + " " * (w - len(unstyled(cell))) for cell, w in zip(row, widths, strict=True)] for row in rows)
    return "\n".join((indent + "  ".join(row)).rstrip() for row in padded)


def emit(text: str, stream: TextIO | None = None) -> None:
    """Prints `text`, in colour only on a terminal and never with NO_COLOR."""
    stream = stream or sys.stdout
    text = _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", printable(text))
    if stream.isatty() and not os.environ.get("NO_COLOR"):
        text = _MARK.sub(lambda match: f"\x1b[{ord(match[0]) - _MARK_BASE}m", text)
    print(unstyled(text), file=stream)
