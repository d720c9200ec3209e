"""The calls of a CMakeLists.txt, with the file's own variables filled in.

Conditions are not decided: what any branch sets or appends counts, and is noted with its condition. A variable
that the file does not set stays as `${NAME}`, and one made by `file(GLOB)` holds its patterns.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pipeline_planner._base.locations import Problem, decode
from pipeline_planner._syntax.build.conditions import ALWAYS, OTHERWISE, Branch, Condition, negated
from pipeline_planner._syntax.cmake.lexer import CMakeArgument, CMakeCommand, lex

MAX_EXPANSION = 1_000_000
"""Characters that one file's variables may expand to."""

_MAX_PROBLEMS = 10
_MAX_NESTING = 8
_MAX_ARMS = 32
_COMMENT = re.compile(rb"(?<!\S)#.*")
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


class CMakeCall(NamedTuple):
    name: str
    line: int
    words: tuple[Word, ...]
    condition: Condition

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
    calls: tuple[CMakeCall, ...]
    generator: str
    """The comment that says which tool wrote the file, if there is one."""
    problems: tuple[Problem, ...]
    conditions: dict[Word, tuple[Condition, ...]]
    """The branches in which a variable holds the word, if it does not in all."""
    exclusions: dict[Word, tuple[str, ...]]
    """The files that are removed from the result, if the word is a glob's pattern."""

    def conditions_of(self, word: Word, call: CMakeCall) -> list[Condition]:
        """The alternatives under which a call is made with this word."""
        return [tuple(dict.fromkeys((*call.condition, *own))) for own in self.conditions.get(word, ALWAYS)]


def starts_section(text: str, current: str, *, empty: bool) -> bool:
    """Whether a word is a keyword. Capitals alone do not tell: `IR` and `MLIRIR` are libraries."""
    if empty and current == "NAME":
        return False
    return text in _PLAIN_KEYWORDS or ("_" in text and _KEYWORD.fullmatch(text) is not None)


def read_cmake_file(data: bytes) -> CMakeFile:
    commands, problems = lex(data)
    variables = _Variables()
    calls = []
    for command, condition in with_conditions(data, _outside_definitions(commands)):
        words = variables.expand(command.arguments)
        if variables.expanded > MAX_EXPANSION:
            problems.append(Problem(command.line, "variables expand to too much; the rest of the file was not read"))
            break
        words = variables.loop_words(words) if command.name == "foreach" else words
        variables.follow(command.name, words, condition)
        calls.append(CMakeCall(command.name, command.line, tuple(words), condition))
    found = tuple(problems[:_MAX_PROBLEMS])
    return CMakeFile(tuple(calls), _generator_line(data), found, variables.conditions, variables.exclusions)


def with_conditions(data: bytes, commands: Iterable[CMakeCommand]) -> list[tuple[CMakeCommand, Condition]]:
    """Each command, with the arms of `if` that it is in. Those nested deeper than _MAX_NESTING are not told apart."""
    arms: list[tuple[list[str], str]] = []
    found = []
    for command in commands:
        if command.name in ("if", "elseif", "else"):
            written = data[command.start : command.end - 1].partition(b"(")[2]
            test = OTHERWISE if command.name == "else" else " ".join(decode(_COMMENT.sub(b"", written)).split())
            tests = arms.pop()[0] if arms and command.name != "if" else []
            tests += [test] if test else []
            arms.append((tests, test))
        elif command.name == "endif":
            del arms[-1:]
        found.append((command, arms[:_MAX_NESTING]))
    return [(command, tuple(Branch((*t[:_MAX_ARMS], OTHERWISE), test) for t, test in at)) for command, at in found]


def _generator_line(data: bytes) -> str:
    found = re.search(rb"^# *((?:Auto-?generated|Generated) by [^\r\n#]*)", data, re.MULTILINE)
    return found[1].decode(errors="replace").strip() if found else ""


def _outside_definitions(commands: Iterable[CMakeCommand]) -> Iterable[CMakeCommand]:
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
        self._absolute: set[Word] = set()
        self.conditions: dict[Word, tuple[Condition, ...]] = {}
        self.exclusions: dict[Word, tuple[str, ...]] = {}
        self.expanded = 0

    def expand(self, arguments: Sequence[CMakeArgument]) -> list[Word]:
        words: list[Word] = []
        for text, line, *_ in arguments:
            if "${" not in text:
                words.append((text, line))
            elif (whole := _VARIABLE.fullmatch(text)) and whole[1] in self._values:
                words += self._use(whole[1])
            else:
                words.append((_VARIABLE.sub(self._joined, text), line))
        return words

    def loop_words(self, words: list[Word]) -> list[Word]:
        """The words of a `foreach` as its variable and its items, however they are given."""
        if [text for text, _ in words[1:2]] != ["IN"]:
            return words
        listed, mode = words[:1], ""
        for text, line in words[2:]:
            if text in ("LISTS", "ITEMS"):
                mode = text
            elif mode == "LISTS":
                listed += self._use(text) if text in self._values else [(f"${{{text}}}", line)]
            else:
                listed.append((text, line))
        return listed

    def follow(self, command: str, words: list[Word], condition: Condition) -> None:
        texts = [text for text, _ in words]
        match command, texts:
            case (("set" | "unset"), [name, *_]) if "PARENT_SCOPE" not in texts:
                given = words[1 : texts.index("CACHE")] if "CACHE" in texts else words[1:]
                self._set(name, [word for word in given if word[0]], condition)
            case "list", ["APPEND" | "PREPEND" | "INSERT" as how, name, *_]:
                added = self._noted(words[3 if how == "INSERT" else 2 :], condition)
                self._values.setdefault(name, [(f"${{{name}}}", words[0][1])]).extend(added)
            case "list", ["REMOVE_ITEM", name, *removed] if name in self._values:
                self._exclude(name, removed, condition)
                self._take_out(name, {word for word in self._use(name) if word[0] in removed}, condition)
            case "list", ["FILTER" | "POP_BACK" | "POP_FRONT" | "REMOVE_AT" | "TRANSFORM", name, *_]:
                self._values.setdefault(name, []).append((f"${{{name}}}", words[0][1]))
            case "file", ["GLOB" | "GLOB_RECURSE", name, *_]:
                patterns = [
                    (text.replace("*", "**/*", 1) if texts[0] == "GLOB_RECURSE" else text, line)
                    for before, (text, line) in zip(texts[1:], words[2:], strict=False)
                    if before not in _GLOB_OPTIONS_WITH_VALUE and not _KEYWORD.fullmatch(text)
                ]
                self._absolute.update(() if "RELATIVE" in texts else patterns)
                self._set(name, patterns, condition)

    def _set(self, name: str, given: list[Word], condition: Condition) -> None:
        old = self._use(name) if name in self._values else []
        kept = set(old)
        self._take_out(name, kept.difference(given), condition)
        self._values[name] += self._noted([word for word in dict.fromkeys(given) if word not in kept], condition)

    def _noted(self, words: list[Word], condition: Condition) -> list[Word]:
        for word in words if condition else ():
            self.conditions.setdefault(word, (condition,))
        return words

    def _take_out(self, name: str, words: set[Word], condition: Condition) -> None:
        """Removes words from a variable. Under a condition, the words stay for the other branches."""
        gone = set()
        for word in words:
            before = self.conditions.get(word, ALWAYS)
            left = [rest for own in before for rest in _without(own, condition)][:_MAX_ARMS]
            if left:
                self.conditions[word] = tuple(left)
            else:
                gone.add(word)
        self._values[name] = [word for word in self._values.get(name, ()) if word not in gone]

    def _exclude(self, name: str, removed: Sequence[str], condition: Condition) -> None:
        """Removes files from a variable's globs. A glob gives whole paths unless it is RELATIVE, and only the same
        spelling removes one."""
        for pattern in (word for word in self._use(name) if "*" in word[0] and not condition):
            same = (text for text in removed if text.startswith("${") == (pattern in self._absolute))
            self.exclusions[pattern] = (*self.exclusions.get(pattern, ()), *same)

    def _joined(self, use: re.Match[str]) -> str:
        return ";".join(text for text, _ in self._use(use[1])) if use[1] in self._values else use[0]

    def _use(self, name: str) -> list[Word]:
        if self.expanded > MAX_EXPANSION:
            return []
        self.expanded += sum(len(text) + 1 for text, _ in self._values[name])
        return self._values[name]


def _without(own: Condition, other: Condition) -> list[Condition]:
    """The alternatives in which `own` holds and `other` does not."""
    taken = {branch.tests: branch for branch in own}
    if any(taken.get(branch.tests, branch) != branch for branch in other):
        return [own]
    return [(*own, *rest) for rest in negated(tuple(branch for branch in other if branch not in own))]
