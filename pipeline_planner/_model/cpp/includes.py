"""Which file includes which."""

import posixpath
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from pipeline_planner._base.graphs import reachable
from pipeline_planner._base.locations import Span, decode
from pipeline_planner._model.cpp.sources import scans
from pipeline_planner._model.file_kinds import GENERATED_SUFFIX, library_paths
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import inverted, query, query_of
from pipeline_planner._model.queries.inputs import LISTING, REAL_TREE, Answer
from pipeline_planner._profiles.tree import TreeTable
from pipeline_planner._source.facts import digest
from pipeline_planner._syntax.cpp.conditionals import enclosing
from pipeline_planner._syntax.cpp.scan import IncludeLine, Scan

_UPSTREAM = ("llvm/", "mlir/")
_RELATIVE = "."
_FROM_LLVM_ROOT = re.compile(r"(llvm|mlir)/include/(?=\1)")


class Include(NamedTuple):
    spelled: str  # upstream's are given from its include directory, even if they are written from its root
    line: int
    span: Span  # the whole line
    angled: bool
    macros: tuple[str, ...]  # defined since the include before
    conditional: bool
    header: str | None  # its path, which for a generated file is where the build puts it; None outside the model


class IncludeGraph:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._includes: dict[str, tuple[Include, ...]] = {}
        self._reached: dict[str, frozenset[str]] = {}
        self._reached_for_certain: dict[str, frozenset[str]] = {}
        self._includers: dict[str, dict[str, list[str]]] = {}
        self._headers: dict[tuple[str, str, bool], str | None] = {}
        self._found: dict[str, str | None] = {}

    def of(self, path: str) -> tuple[Include, ...]:
        if path not in self._includes:
            self._includes[path] = self._unchanged(path) or self._resolved(path)
        return self._includes[path]

    def reached(self, path: str) -> frozenset[str]:
        """The files of the model that `path` includes, directly or not, and `path` itself."""
        if path not in self._reached:
            seen, todo = {path}, [path]
            while todo:
                for include in self.of(todo.pop()):
                    if (header := include.header) and header not in seen:
                        known = self._reached.get(header)
                        seen.update(known or [header])
                        todo += [] if known else [header]
            self._reached[path] = frozenset(seen)
        return self._reached[path]

    def visible_at(self, path: str, offset: int) -> set[str]:
        """The files that have been read when the compiler comes to `offset` of `path`, and `path` itself."""
        above = (include.header for include in self.of(path) if include.header and include.span.start < offset)
        return {path}.union(*map(self.reached, above))

    def certain_through(self, path: str, includes: Iterable[Include], offset: int) -> set[str]:
        """The files that these includes of `path` have brought in at `offset`, whatever the `#if` lines decide."""
        around = enclosing(self._scans[path].conditionals, offset) if path in self._scans else ()
        found: set[str] = set()
        for include in includes:
            under = enclosing(self._scans[path].conditionals, include.span.start) if include.conditional else ()
            if include.header and include.span.start <= offset and set(under) <= set(around):
                found |= self.certain(include.header)
        return found

    def certain(self, header: str) -> frozenset[str]:
        """Returns the files of `reached` that no `#if` can leave out."""
        if header not in self._reached_for_certain:
            plain = reachable(
                [header], lambda path: (i.header for i in self.of(path) if i.header and not i.conditional)
            )
            self._reached_for_certain[header] = frozenset(plain)
        return self._reached_for_certain[header]

    def upstream(self, path: str) -> frozenset[str]:
        """The includes from outside the model that `path` is known to reach, as they are spelled."""
        return frozenset(i.spelled for file in self.reached(path) for i in self.of(file) if i.header is None)

    def includers(self, header: str) -> list[str]:
        base = self._project.base
        if base is None:
            return self._includers_of_name(header.rpartition("/")[2]).get(header, [])
        kept = (path for path in include_graph(base).includers(header) if path not in self._resolved_anew)
        return sorted([*kept, *self._includers_anew.get(header, ())])

    def dependents(self, *headers: str) -> set[str]:
        """The files that include one of `headers`, directly or not."""
        return set(reachable((path for header in headers for path in self.includers(header)), self.includers))

    def spelling(self, header: str, includer: str = "") -> str:
        """How a new include of `header` is written: from the include directory that the tree uses for such files."""
        prefixes = (posixpath.join(directory, "") for directory in self._project.profile.tree.include_dirs)
        choices = [header.removeprefix(prefix) for prefix in prefixes if header.startswith(prefix)] or [header]
        if self._project.profile.tree.marker or self._project.profile.configured(TreeTable).include_dirs:
            return choices[0]
        is_private = includer and not library_paths(header)
        users = _real_graph(self._project)._first_directories
        for choice in (choice for choice in choices if "/" in choice):
            directories = users.get(choice.partition("/")[0], set())
            if directories and (not is_private or self._is_searched_by(includer, directories)):
                return choice
        # No include directory is known to hold it, as with the private headers of LLVM's libraries.
        return posixpath.relpath(header, posixpath.dirname(includer) or ".") if is_private else choices[0]

    def upstream_line(self, spelled: str) -> tuple[str, str]:
        """How the tree writes an include of upstream's, and the comment that it puts after it."""
        project = spelled.partition("/")[0]
        prefix, comment = _real_graph(self._project)._upstream_styles.get(project, ("", ""))
        return prefix + spelled, comment

    def _is_searched_by(self, includer: str, users: set[str]) -> bool:
        """Whether a file has the include directory that the directories of `users` have. A few libraries, such as unit
        tests, may add one for themselves alone."""
        others = _real_graph(self._project)._first_directories.get(_RELATIVE, set()) - users
        return posixpath.dirname(includer) in users or len(users) > len(others)

    @cached_property
    def _first_directories(self) -> dict[str, set[str]]:
        """The first names of the includes that find a file of the tree through an include directory, each with the
        directories that have such an include. Under `_RELATIVE`, those that name a header from where they are."""
        found = defaultdict(set)
        for path in self._scans:
            directory = posixpath.dirname(path)
            for include in (include for include in self.of(path) if include.header):
                is_relative = include.header == posixpath.normpath(f"{directory}/{include.spelled}")
                found[_RELATIVE if is_relative else include.spelled.partition("/")[0]].add(directory)
        return found

    @cached_property
    def _upstream_styles(self) -> dict[str, tuple[str, str]]:
        lines = [
            (path, line)
            for path, scan in self._scans.items()
            for line in scan.includes
            if line.spelled.startswith(_UPSTREAM)
        ]
        rooted = [(path, line, found[0]) for path, line in lines if (found := _FROM_LLVM_ROOT.match(line.spelled))]
        examples = {prefix: (path, line) for path, line, prefix in rooted} if 2 * len(rooted) > len(lines) else {}
        texts = {prefix: decode(line.span.of(self._project.read(path))) for prefix, (path, line) in examples.items()}
        return {prefix.partition("/")[0]: (prefix, text.rpartition('"')[2].rstrip()) for prefix, text in texts.items()}

    @cached_property
    def _scans(self) -> Mapping[str, Scan]:
        return scans(self._project)

    def _includers_of_name(self, name: str) -> dict[str, list[str]]:
        """The includers of each header with this file name. Only those lines are resolved."""
        if name not in self._includers:
            found: dict[str, dict[str, None]] = defaultdict(dict)
            for path, line in _lines_by_included_name(self._project).get(name, ()):
                if header := self._header(path.rpartition("/")[0], line):
                    found[header][path] = None
            self._includers[name] = {header: list(paths) for header, paths in found.items()}
        return self._includers[name]

    @cached_property
    def _includers_anew(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._resolved_anew:
            for header in dict.fromkeys(include.header for include in self.of(path) if include.header):
                found[header].append(path)
        return found

    @cached_property
    def _resolved_anew(self) -> set[str]:
        """The files whose includes may differ from those of an overlay's base."""
        base = self._project.base or self._project
        naming = (_lines_by_included_name(base).get(posixpath.basename(p), ()) for p in self._project.added_or_removed)
        return {*self._project.changed, *(path for lines in naming for path, _ in lines)}

    @cached_property
    def _directories(self) -> set[str]:
        return _directories_with_files(self._project)

    def _unchanged(self, path: str) -> tuple[Include, ...]:
        """The base's answer, where an overlay cannot have changed it."""
        base = self._project.base
        return include_graph(base).of(path) if base and path not in self._resolved_anew else ()

    def _resolved(self, path: str) -> tuple[Include, ...]:
        directory, found = path.rpartition("/")[0], []
        for line in self._scans[path].includes if path in self._scans else ():
            header = self._header(directory, line)
            if not header and "/include/" in line.spelled:
                line = line._replace(spelled=_FROM_LLVM_ROOT.sub("", line.spelled))
            found.append(Include._make((*line, header)))
        return tuple(found)

    def _header(self, directory: str, line: IncludeLine) -> str | None:
        if (key := (directory, line.spelled, line.angled)) not in self._headers:
            self._headers[key] = (None if line.angled else self._beside(directory, line)) or self._search(line.spelled)
        return self._headers[key]

    def _beside(self, directory: str, line: IncludeLine) -> str | None:
        path = f"{directory}/{line.spelled}" if directory else line.spelled
        return self._existing(posixpath.normpath(path) if "./" in path else path)

    def _search(self, spelled: str) -> str | None:
        if spelled not in self._found:
            directories = () if spelled.startswith("/") else self._project.profile.tree.include_dirs
            candidates = (posixpath.normpath(f"{directory or '.'}/{spelled}") for directory in directories)
            self._found[spelled] = next(filter(None, map(self._existing, candidates)), None) or self._by_ending(spelled)
        return self._found[spelled]

    def _by_ending(self, spelled: str) -> str | None:
        """Finds the only file whose path ends in `spelled`. A build may add include directories that the profile does
        not know."""
        directory, _, name = spelled.rpartition("/")
        if not directory or spelled.startswith(_UPSTREAM):
            return None
        homes = self._directories_by_name.get(posixpath.basename(directory), ())
        found = [
            path for home in homes if home.endswith(f"/{directory}") and (path := self._existing(f"{home}/{name}"))
        ]
        return found[0] if len(found) == 1 else None

    @cached_property
    def _directories_by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for directory in self._directories:
            found[directory.rpartition("/")[2]].append(directory)
        return found

    def _existing(self, path: str) -> str | None:
        generated = path.endswith(GENERATED_SUFFIX) and path.rpartition("/")[0] in self._directories
        return path if generated or (path in self._project and self._project.is_modelled(path)) else None


@query
def include_graph(project: Project) -> IncludeGraph:
    return IncludeGraph(project)


@query_of(REAL_TREE)
def _real_graph(project: Project) -> IncludeGraph:
    """An overlay spells includes as the real tree does."""
    return include_graph(project)


@query_of(LISTING)
def _directories_with_files(project: Project) -> set[str]:
    return {path.rpartition("/")[0] for path in project.files()}


def _lines_by_included_name(project: Project) -> Mapping[str, Sequence[tuple[str, IncludeLine]]]:
    return inverted(project, scans, _by_included_name)


def _by_included_name(path: str, scan: Scan) -> list[tuple[str, tuple[str, IncludeLine]]]:
    return [(line.spelled.rpartition("/")[2], (path, line)) for line in scan.includes]


@query
def _include_lines(project: Project) -> str:
    lines = [line for scan in scans(project).values() for line in scan.includes]
    numbers = array("q", [4 * line.line + 2 * line.angled + line.conditional for line in lines])
    numbers.extend([len(scan.includes) for scan in scans(project).values()])
    return digest("\n".join([line.spelled for line in lines]), numbers.tobytes().hex())


INCLUDES = (Answer(_include_lines), LISTING)
"""The inputs of a query that reads, of the C++, only which file includes which, at what line, and if under an `#if`."""
