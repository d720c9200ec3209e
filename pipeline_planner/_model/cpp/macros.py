"""The tree's macros, and which definition of one is in force at a place. Each definition is a symbol of its own."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from pipeline_planner._base.locations import Location
from pipeline_planner._model.cpp.includes import Include, include_graph
from pipeline_planner._model.cpp.sources import scans
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import inverted, query
from pipeline_planner._syntax.cpp.conditionals import enclosing
from pipeline_planner._syntax.cpp.expansion import MacroBody, macro_body
from pipeline_planner._syntax.cpp.scan import Define, Scan

# Upstream's macros that read DEBUG_TYPE.
USES_DEBUG_TYPE = frozenset({"LLVM_DEBUG", "LDBG", "LDBG_OS", "STATISTIC"})

_PASTING = "##"
_WORD = re.compile(r"[A-Za-z_]\w*")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_PASTE = re.compile(r"\w+(?:\s*##\s*\w+)+")


class Macro(NamedTuple):
    """One definition."""

    path: str
    define: Define

    @property
    def location(self) -> Location:
        return Location(self.path, self.define.line)


# The definitions that may be in force: none if it is undefined, and several if an `#if` chooses.
Definitions = tuple[Macro, ...]


class Macros:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._graph = include_graph(project)
        self._bodies: dict[Macro, MacroBody] = {}
        self._histories: dict[tuple[str, str], list[tuple[int, Definitions]]] = {}

    @cached_property
    def named(self) -> Mapping[str, Sequence[Macro]]:
        """Every directive that defines, undefines, saves or restores a macro, by the macro's name."""
        return inverted(self._project, scans, _by_name)

    def at(self, path: str, offset: int, name: str) -> Definitions:
        """What `name` is at `offset`, when `path` is compiled by itself."""
        if name not in self.named:
            return ()
        if (path, name) not in self._histories:
            self._histories[path, name] = self._history(path, name)
        return next((found for start, found in reversed(self._histories[path, name]) if start <= offset), ())

    def body(self, macro: Macro) -> MacroBody:
        if macro not in self._bodies:
            self._bodies[macro] = macro_body(self._project.read(macro.path), macro.path, macro.define.span)
        return self._bodies[macro]

    def tests_of(self, macro: Macro) -> list[tuple[str, bool]]:
        """The conditions under which it is defined."""
        branches = enclosing(scans(self._project)[macro.path].conditionals, macro.define.span.start)
        return [test for branch in branches for test in branch.tests]

    def words_behind(self, macro: Macro) -> list[str]:
        """The words of its body, but for its parameters, and those of its conditions."""
        text = macro.define.text
        parameters = _WORD.findall(text.partition(")")[0]) if macro.define.has_parameters else []
        words = _WORD.findall(" ".join([_STRING.sub(" ", text), *(test for test, _ in self.tests_of(macro))]))
        return [word for word in words if word not in parameters]

    def leading_to(self, names: Collection[str]) -> set[str]:
        """The macros whose expansion may hold one of `names`, though their user does not spell it."""
        found: set[str] = set()
        wanted, spelling = set(names), inverted(self._project, scans, _by_word)
        while wanted:
            fresh = {macro.define.name for word in wanted for macro in spelling.get(word, ())}
            fresh.update(name for name, pattern in self._pasting if any(map(pattern.fullmatch, wanted)))
            wanted = fresh - found
            found |= fresh
        return found

    @cached_property
    def _pasting(self) -> list[tuple[str, re.Pattern[str]]]:
        """Each macro that pastes, with a pattern for what that can give."""
        found = []
        for macro in inverted(self._project, scans, _by_word).get(_PASTING, ()):
            parameters = {"__VA_ARGS__", *_WORD.findall(macro.define.text.partition(")")[0])}
            for paste in _PASTE.findall(macro.define.text):
                pieces = (r"\w*" if piece in parameters else piece for piece in re.findall(r"\w+", paste))
                found.append((macro.define.name, re.compile("".join(pieces))))
        return found

    def _history(self, path: str, name: str) -> list[tuple[int, Definitions]]:
        """The offsets in `path` at which the macro's meaning changes, each with its meaning from there on."""
        files = {macro.path for macro in self.named[name]} & self._graph.reached(path)
        history: list[tuple[int, Definitions]] = []
        current: Definitions = ()
        saved: list[Definitions] = []
        for offset, macro, is_conditional in self._directives(path, name, files, set()) if files else ():
            match macro.define.action:
                case "define":
                    current = (*current, macro) if is_conditional else (macro,)
                case "undef":
                    current = current if is_conditional else ()
                case "push":
                    saved.append(current)
                case "pop":
                    current = saved.pop() if saved else current
            history.append((offset, current))
        return history

    def _directives(self, path: str, name: str, files: set[str], seen: set[str]) -> Iterator[tuple[int, Macro, bool]]:
        """Yields the directives of a macro that compiling `path` meets, in order: where in `path`, and whether under an
        `#if` of some file."""
        seen.add(path)
        own = (found for found in scans(self._project)[path].macro_directives if found.name == name)
        lines: list[Define | Include] = [*own, *self._graph.of(path)]
        for line in sorted(lines, key=lambda line: line.span.start):
            if isinstance(line, Define):
                yield line.span.end, Macro(path, line), line.conditional
            elif line.header and line.header not in seen and not files.isdisjoint(self._graph.reached(line.header)):
                inner = self._directives(line.header, name, files, seen)
                yield from ((line.span.end, macro, under or line.conditional) for _, macro, under in inner)


def _by_name(path: str, scan: Scan) -> list[tuple[str, Macro]]:
    return [(define.name, Macro(path, define)) for define in scan.macro_directives]


def _by_word(path: str, scan: Scan) -> Iterator[tuple[str, Macro]]:
    """Each macro under the words of its body, and under `_PASTING` if it pastes."""
    for define in scan.macro_directives:
        if define.text:
            words = (*_WORD.findall(define.text), *[_PASTING] * (_PASTING in define.text))
            yield from ((word, Macro(path, define)) for word in words)


@query
def macros(project: Project) -> Macros:
    return Macros(project)
