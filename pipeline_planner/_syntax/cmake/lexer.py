"""Splits a CMake file into commands and arguments, each with its byte span."""

import re
from typing import NamedTuple

from pipeline_planner._base.locations import Problem, decode, line_start

_TOKEN = re.compile(
    rb"""[ \t\r]*(?:
      (?P<conflict>^(?:<{7}|={7}|>{7}|\|{7})(?:[ ][^\n]*)?\r?$)
    | (?P<bracket>\#?\[(?P<level>=*+)\[(?s:.*?)(?:\](?P=level)\]|(?P<unclosed>\Z)))
    | (?P<word>(?:[^\s()\#"\\]++|\\.)(?:[^\s()"\\]++|\\.|"[^"\n]*+")*+)
    | (?P<newline>\n)
    | (?P<quoted>"(?:[^"\\]++|\\(?s:.))*+(?:"|(?P<unquoted>\\?\Z)))
    | (?P<open>\() | (?P<close>\))
    | \#[^\n]* | (?s:.) | \Z
    )""",
    re.VERBOSE | re.MULTILINE,
)


class CMakeArgument(NamedTuple):
    text: str
    """The text without its quotes or brackets."""
    line: int
    start: int
    end: int
    quoted: bool


class CMakeCommand(NamedTuple):
    name: str
    """The command's name in lower case, as CMake ignores the case of commands."""
    line: int
    start: int
    end: int
    arguments: tuple[CMakeArgument, ...]


def lex(data: bytes) -> tuple[list[CMakeCommand], list[Problem]]:
    commands: list[CMakeCommand] = []
    problems: list[Problem] = []
    name: CMakeArgument | None = None
    arguments: list[CMakeArgument] = []
    line, depth = 1, 0
    for token in _TOKEN.finditer(data, line_start(data, 0)):
        kind = token.lastgroup
        if kind == "newline":
            line += 1
        elif kind in ("word", "quoted", "bracket"):
            if argument := _argument(token, kind, line, problems):
                if depth:
                    arguments.append(argument)
                else:
                    name = argument
            line += token[kind].count(b"\n")
        elif kind == "open":
            depth += 1
        elif kind == "close" and depth:
            depth -= 1
            if not depth:
                if name:
                    commands.append(
                        CMakeCommand(name.text.lower(), name.line, name.start, token.end(), tuple(arguments))
                    )
                name, arguments = None, []
        elif kind == "close":
            problems.append(Problem(line, "`)` closes nothing"))
        elif kind == "conflict" and token[kind].startswith(b"<"):
            problems.append(Problem(line, "unresolved merge conflict"))
    if depth:
        problems.append(Problem(name.line if name else line, "`(` is never closed"))
    return commands, problems


def _argument(token: re.Match[bytes], kind: str, line: int, problems: list[Problem]) -> CMakeArgument | None:
    """Makes an argument from a token; None for a bracket comment."""
    text = token[kind]
    if kind == "word":
        return CMakeArgument(decode(text), line, token.start(kind), token.end(), False)
    if token["unclosed"] is not None or token["unquoted"] is not None:
        problems.append(Problem(line, "a quote or bracket is never closed"))
    if text.startswith(b"#"):
        return None
    width = 1 if kind == "quoted" else len(token["level"]) + 2
    return CMakeArgument(decode(text[width:-width]), line, token.start(kind), token.end(), True)
