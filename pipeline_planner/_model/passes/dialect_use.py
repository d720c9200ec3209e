"""Whether a pass works on the dialect that it lives in.

Every check asks this of every dialect's passes, so names are matched by spelling, within the one dialect, instead of
being looked up. A doubtful match counts as a use.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from pipeline_planner._base.locations import decode, encode, line_start
from pipeline_planner._base.paths import is_within
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import outline
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES, SOURCE_SUFFIXES
from pipeline_planner._model.passes.index import Pass
from pipeline_planner._model.project import Project
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings

_NAME = re.compile(rb"(?<![\w.])(?<!->)(?:(\w+)::)*+(\w+)")
_IR_NAME = re.compile(rb"(?:def\s+(?:\w+_)?|Interface<\s*\")(\w+(?:Op|Attr|Type|Interface))\b")


class DialectUse:
    def __init__(self, project: Project, dialect: str) -> None:
        self._project = project
        self._dialect = dialect
        self._namespace = encode(posixpath.basename(dialect))
        self._qualified = re.compile(rb"%s::\w+(?:Op|Attr|Type|Interface)\b" % re.escape(self._namespace))

    def is_worked_on_by(self, pass_: Pass) -> bool:
        """Whether the pass names an op, type, attribute or interface of the dialect, itself or through the helpers of
        its component, or names anything from the dialect's other components."""
        if pass_.source is None or self._qualified.search(encode(pass_.anchor)) or self._says_so(pass_.source):
            return True
        reached = include_graph(self._project).reached(pass_.source) - {pass_.header}
        headers = sorted(p for p in reached if p.endswith(HEADER_SUFFIXES) and is_within(p, self._dialect))
        todo = [(pass_.source, self._project.read(pass_.source))]
        seen: set[tuple[str, str]] = set()
        while todo:
            path, code = todo.pop()
            names = self._names_in(code)
            if not names.isdisjoint(self._ir_names):
                return True
            for file in headers if path == pass_.source else [path, *headers]:
                for name in sorted(names & self._declared_in(file)):
                    if posixpath.dirname(file) != pass_.component.directory:
                        return True
                    if (file, name) not in seen:
                        seen.add((file, name))
                        todo += self._code_of(file, name)
        return False

    def _says_so(self, source: str) -> bool:
        """Settles most passes by one search."""
        data = self._project.read(source)
        lines = (data[line_start(data, found.start()) : found.end()] for found in self._qualified.finditer(data))
        return any(self._qualified.search(blank_comments_and_strings(line)) for line in lines)

    def _names_in(self, code: bytes) -> set[str]:
        """Collects the names that no other namespace or class qualifies, and the classes that qualify any."""
        found = set(_NAME.findall(blank_comments_and_strings(code)))
        own = {name for qualifier, name in found if qualifier in (b"", self._namespace)}
        return {decode(name) for name in own.union(qualifier for qualifier, _ in found) if name}

    @cached_property
    def _ir_names(self) -> set[str]:
        definitions = (path for path in self._project.files(".td") if is_within(path, self._dialect))
        return {decode(name) for path in definitions for name in _IR_NAME.findall(self._project.read(path))}

    def _declared_in(self, path: str) -> set[str]:
        """Collects the names that a file declares, without forward declarations, which may be of upstream's classes,
        and without the dialect itself."""
        declarations = outline(self._project, path).declarations
        own = (found.name for found in declarations if found.kind == "function" or found.defines)
        return {name for name in own if not name.endswith("Dialect")}

    def _code_of(self, file: str, name: str) -> Iterator[tuple[str, bytes]]:
        """The text of a name's declarations, and for one from a header that of its definitions beside it."""
        sources = self._project.files(*SOURCE_SUFFIXES) if file.endswith(HEADER_SUFFIXES) else []
        beside = (path for path in sources if posixpath.dirname(path) == posixpath.dirname(file))
        # A definition's name stands on a line that is not indented.
        defining = re.compile(rb"^(?:\w[^\n;=]*?)?\b%s(?:\(|::)" % re.escape(encode(name)), re.MULTILINE)
        for path in (file, *beside):
            data = self._project.read(path)
            if path == file or (encode(name) in data and defining.search(data)):
                for found in outline(self._project, path).declarations:
                    if name in (found.name, *found.qualifier):
                        yield path, found.span.of(data)
