"""The calls of a CMakeLists.txt, with the file's own variables filled in.

Conditions are not decided: what any branch sets or appends counts. A variable that the file does not set stays as
`${NAME}`, and one made by `file(GLOB)` holds its patterns.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pipeline_planner._base.locations import Problem
from pipeline_planner._syntax.cmake.lexer import Argument, Command, lex

MAX_EXPANSION = 1_000_000
"""Characters that one file's variables may expand to."""

_MAX_PROBLEMS = 10
_VARIABLE = re.compile(r"\$\{([\w.+-]+)\}")
_KEYWORD = re.compile(r"[A-Z][A-Z_]+")
_PLAIN_KEYWORDS = frozenset(
    """ALIAS ALWAYSLINK ARGS CATEGORY COPTS DATA DEFINES DEPENDS DEPS FLATTEN GROUP HDRS IDENTIFIER INCLUDES INTERFACE
    LABELS LINKOPTS MODULE NAME OBJECT OUT OUTS PRIVATE PUBLIC SETUP SHARED SOURCES SRCS STATIC TARGET TBLGEN TESTONLY
    TIMEOUT TOOLS""".split()  # noqa: SIM905
)
_GLOB_OPTIONS_WITH_VALUE = ("LIST_DIRECTORIES", "RELATIVE")

Word = tuple[str, int]
"""A text and its line."""


class Call(NamedTuple):
    name: str
    line: int
    words: tuple[Word, ...]
    conditional: bool

    def sections(self) -> dict[str, list[Word]]:
        """The words after each keyword; those before the first are under ""."""
        sections: dict[str, list[Word]] = {"": []}
        current = ""
        for word in self.words:
            if starts_section(word[0], current, empty=not sections[current]):
                current = word[0]
                sections.setdefault(current, [])
            else:
                sections[current].append(word)
        return sections


class CMakeFile(NamedTuple):
    calls: tuple[Call, ...]
    generator: str
    """The comment that says which tool wrote the file, if there is one."""
    problems: tuple[Problem, ...]


def starts_section(text: str, current: str, *, empty: bool) -> bool:
    """Whether a word is a keyword. Capitals alone do not tell: `IR` and `MLIRIR` are libraries."""
    if empty and current == "NAME":
        return False
    return text in _PLAIN_KEYWORDS or ("_" in text and _KEYWORD.fullmatch(text) is not None)


def read_cmake_file(data: bytes) -> CMakeFile:
    commands, problems = lex(data)
    variables = _Variables()
    calls = []
    conditions = 0
    for command in _outside_definitions(commands):
        conditions = max(0, conditions + {"if": 1, "endif": -1}.get(command.name, 0))
        words = variables.expand(command.arguments)
        if variables.expanded > MAX_EXPANSION:
            problems.append(Problem(command.line, "variables expand to too much; the rest of the file was not read"))
            break
        variables.follow(command.name, words, conditional=conditions > 0)
        calls.append(Call(command.name, command.line, tuple(words), conditions > 0))
    return CMakeFile(tuple(calls), _generator_line(data), tuple(problems[:_MAX_PROBLEMS]))


def _generator_line(data: bytes) -> str:
    found = re.search(rb"^# *((?:Auto-?generated|Generated) by [^\r\n#]*)", data, re.MULTILINE)
    return found[1].decode(errors="replace").strip() if found else ""


def _outside_definitions(commands: Iterable[Command]) -> Iterable[Command]:
    depth = 0
    for command in commands:
        if command.name in ("function", "macro"):
            depth += 1
        elif command.name in ("endfunction", "endmacro"):
            depth = max(0, depth - 1)
        elif not depth:
            yield command


class _Variables:
    def __init__(self) -> None:
        self._values: dict[str, list[Word]] = {}
        self.expanded = 0

    def expand(self, arguments: Sequence[Argument]) -> list[Word]:
        words: list[Word] = []
        for text, line, *_ in arguments:
            if "${" not in text:
                words.append((text, line))
            elif (whole := _VARIABLE.fullmatch(text)) and whole[1] in self._values:
                words += self._use(whole[1])
            else:
                words.append((_VARIABLE.sub(self._joined, text), line))
        return words

    def follow(self, command: str, words: list[Word], *, conditional: bool) -> None:
        texts = [text for text, _ in words]
        match command, texts:
            case "set", [name, *_]:
                kept = self._use(name) if conditional and name in self._values else []
                given = words[1 : texts.index("CACHE")] if "CACHE" in texts else words[1:]
                self._values[name] = list(dict.fromkeys(kept + [word for word in given if word[0]]))
            case "list", ["APPEND", name, *_]:
                self._values.setdefault(name, [(f"${{{name}}}", words[0][1])]).extend(words[2:])
            case "file", ["GLOB" | "GLOB_RECURSE", name, *_]:
                self._values[name] = [
                    (text.replace("*", "**/*", 1) if texts[0] == "GLOB_RECURSE" else text, line)
                    for before, (text, line) in zip(texts[1:], words[2:], strict=False)
                    if before not in _GLOB_OPTIONS_WITH_VALUE and not _KEYWORD.fullmatch(text)
                ]

    def _joined(self, use: re.Match[str]) -> str:
        return ";".join(text for text, _ in self._use(use[1])) if use[1] in self._values else use[0]

    def _use(self, name: str) -> list[Word]:
        if self.expanded > MAX_EXPANSION:
            return []
        self.expanded += sum(len(text) + 1 for text, _ in self._values[name])
        return self._values[name]
