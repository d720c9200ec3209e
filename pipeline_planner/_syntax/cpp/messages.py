"""The messages that a C++ file can print: the string literals of each statement."""

import re
from typing import NamedTuple

from pipeline_planner._base.locations import Lines, decode

_TOKEN = re.compile(
    rb"""//[^\n]*|/\*.*?\*/|\#[ \t]*include[^\n]*|'(?:\\.|[^'\\\n])'|"((?:\\.|[^"\\\n])*)"|([;{}])|[^\s]""", re.DOTALL
)
_PLACEHOLDER = re.compile(r"\{\d*(?:[,:][^{}]*)?\}|%[-\d.lz]*[a-z]|\\[nt]")


class Message(NamedTuple):
    line: int
    offset: int
    pieces: tuple[str, ...]  # the fixed text between the values that are filled in


def read_messages(data: bytes) -> tuple[Message, ...]:
    lines, messages = Lines(data), []
    literals: list[str] = []
    start, follows_literal = 0, False
    for token in _TOKEN.finditer(data):
        if token[1] is not None:
            start = start if literals else token.start()
            literals.append((literals.pop() if follows_literal else "") + decode(token[1]))
        elif token[2] and literals:
            pieces = (piece.replace("\\", "") for literal in literals for piece in _PLACEHOLDER.split(literal))
            messages.append(Message(lines.at(start), start, tuple(filter(str.strip, pieces))))
            literals = []
        if not token[0].startswith((b"//", b"/*")):
            follows_literal = token[1] is not None
    return tuple(message for message in messages if any(" " in piece for piece in message.pieces))
