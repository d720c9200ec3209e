"""A `RUN:` line as programs joined by pipes, for running it without a shell."""

import shlex
from typing import NamedTuple

_JOINED_STREAMS = "2>&1"


class PipedCommand(NamedTuple):
    program: str
    arguments: tuple[str, ...]
    joins_streams: bool  # its standard error goes down the pipe too


class NeedsShell(Exception):
    """The line does more than pipe programs into each other. The message says what."""


def piped_commands(text: str) -> list[PipedCommand]:
    """Splits a line. Of lit's substitutions, only `%s` and `%S` may be in it."""
    lexer = shlex.shlex(text.replace(_JOINED_STREAMS, f"'{_JOINED_STREAMS}'"), posix=True, punctuation_chars="|&;<>")
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        words = list(lexer)
    except ValueError as error:
        raise NeedsShell(str(error).lower()) from error
    groups: list[list[str]] = [[]]
    for word in words:
        if word == "|":
            groups.append([])
        elif (word and not word.strip("|&;<>")) or "%" in word.replace("%s", "").replace("%S", ""):
            raise NeedsShell(f"it uses {word}")
        else:
            groups[-1].append(word)
    if not all(groups):
        raise NeedsShell("a pipe leads nowhere")
    return [
        PipedCommand(program, tuple(word for word in rest if word != _JOINED_STREAMS), _JOINED_STREAMS in rest)
        for program, *rest in groups
    ]
