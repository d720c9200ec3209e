"""The commands of a lit test, and the flags in each."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pipeline_planner._base.locations import Lines, Span, decode, whole_lines

_DIRECTIVE = re.compile(rb"(?:RUN|DEFINE):([^\r\n]*)")
_RUN = re.compile(rb"RUN:([^\r\n]*)")  # much quicker to search for, since it starts with a literal
_SHELL_WORD = re.compile(rb"""[|;&]+|(?:"[^"]*"?|'[^']*'?|[^\s"'|;&])++""")
_OPTION = re.compile(rb"""["']?--?([A-Za-z][\w-]*)(=)?""")
_PIPELINE_TOKEN = re.compile(rb"[A-Za-z][\w.-]*\s*[(=]?|[{}()]|%\{[^{}]*\}|%\w+")


class FlagUse(NamedTuple):
    """A `--flag` argument, or a pass or pipeline named inside a textual pipeline."""

    flag: str
    in_pipeline: bool
    line: int
    span: Span  # of the name, without dashes


class RunLine(NamedTuple):
    """One `RUN:` or `DEFINE:` with its continuation lines."""

    text: str
    line: int
    span: Span  # whole lines, with the last line end
    flags: tuple[FlagUse, ...]


class LitTest(NamedTuple):
    commands: tuple[RunLine, ...]

    @property
    def flags(self) -> list[FlagUse]:
        return [use for command in self.commands for use in command.flags]


def read_lit(data: bytes) -> LitTest:
    groups = list(_continued_directives(data))
    lines = Lines(data[: groups[-1][-1].end()] if groups else b"")
    return LitTest(tuple(_command(data, group, lines) for group in groups))


def _continued_directives(data: bytes) -> Iterator[list[re.Match[bytes]]]:
    group = []
    for directive in (_DIRECTIVE if b"DEFINE:" in data else _RUN).finditer(data):
        group.append(directive)
        if not directive[1].rstrip().endswith(b"\\"):
            yield group
            group = []
    if group:
        yield group


def _command(data: bytes, group: list[re.Match[bytes]], lines: Lines) -> RunLine:
    base = group[0].start(1)
    # Blanking what lies between the pieces keeps every offset.
    text = bytearray(b" " * (group[-1].end() - base))
    for directive in group:
        piece = directive[1].rstrip().removesuffix(b"\\")
        offset = directive.start(1) - base
        text[offset : offset + len(piece)] = piece
    flags = tuple(
        FlagUse(decode(name), nested, lines.at(base + at), Span(base + at, base + at + len(name)))
        for name, at, nested in _flags(bytes(text))
    )
    span = whole_lines(data, Span(group[0].start(), group[-1].end()))
    return RunLine(decode(b" ".join(bytes(text).split())), lines.at(base), span, flags)


def _flags(command: bytes) -> Iterator[tuple[bytes, int, bool]]:
    """Each flag as (name, offset, is inside a pipeline)."""
    pipeline_follows = options_ended = False
    for word in _SHELL_WORD.finditer(command):
        options_ended = word[0] == b"--" or (options_ended and word[0][:1] not in b"|;&")
        if options_ended:
            continue
        pipeline_start = word.start() if pipeline_follows else None
        pipeline_follows = False
        if option := _OPTION.match(command, word.start(), word.end()):
            yield option[1], option.start(1), False
            if option[1].endswith(b"pass-pipeline"):
                pipeline_start, pipeline_follows = (option.end(), False) if option[2] else (None, True)
        if pipeline_start is not None:
            for name, offset in _pipeline_entries(command, pipeline_start, word.end()):
                yield name, offset, True


def _pipeline_entries(command: bytes, start: int, end: int) -> Iterator[tuple[bytes, int]]:
    """The names in a textual pipeline, and in the pipelines that are options of its passes."""
    brackets: list[bytes] = []
    option = b""
    for token in _PIPELINE_TOKEN.finditer(command, start, end):
        text = token[0].rstrip()
        if text == b"{" or text.endswith(b"("):
            brackets.append(text[-1:])
            option = b""
        elif text in (b"}", b")"):
            del brackets[-1:]
            option = b""
        elif text.endswith(b"="):
            option = text
        elif text[:1] != b"%" and (brackets[-1:] != [b"{"] or option == b"pipeline="):
            yield text, token.start()
