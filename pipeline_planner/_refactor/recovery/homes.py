"""Ranks the places where helpers could live, by what they work on, what they are used with, and the patch's size."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from pipeline_planner._base.locations import encode
from pipeline_planner._base.naming import counted, listed
from pipeline_planner._base.paths import is_within
from pipeline_planner._model.components import components
from pipeline_planner._model.cpp.declared import Symbol, declared_in, is_forward
from pipeline_planner._model.cpp.entities import entities
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import files_mentioning
from pipeline_planner._model.cpp.symbols import NameUse, symbols
from pipeline_planner._model.cpp.usual_namespaces import namespace_for
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.layering.layers import directories_matching, forbidden, layer_of
from pipeline_planner._model.layering.reach import may_depend_on, needed_symbols
from pipeline_planner._model.project import Project
from pipeline_planner._profiles.layers import Layers
from pipeline_planner._refactor.recovery.helper_groups import HelperGroup, has_generated_code
from pipeline_planner._refactor.recovery.symbol_requests import request_for
from pipeline_planner._refactor.recovery.topics import shared_words, title_for, topic_of, topic_of_file
from pipeline_planner._refactor.requests.move_file import MoveFile
from pipeline_planner._refactor.requests.move_symbol import MoveSymbol
from pipeline_planner._syntax.cpp.linked_names import read_linked_names

_IR_NAME = re.compile(r"[A-Z]\w*(?:Op|Attr|Type|Interface)")
# A header with more names than this is not moved for the sake of a few.
_MAX_NAMES_OF_A_SMALL_HEADER = 8
_RESPELLINGS_PER_POINT = 20


class HomeKind(IntEnum):
    """The better first."""

    OWN_FILE = 0  # the helpers have a file to themselves, or the rest of it is built on them
    HEADER = 1
    FILE = 2
    NEW_HEADER = 3


class Home(NamedTuple):
    request: MoveSymbol | MoveFile
    header: str  # where the helpers would be declared, from the source root
    reason: str
    kind: HomeKind
    score: float
    is_far: bool  # it lies outside the part of the tree that has and needs the helpers


class _Directory(NamedTuple):
    path: str  # it may not exist yet
    reason: str
    score: int
    is_for_subject: bool = False  # it is for the dialect that the helpers work on
    takes_new_files: bool = True


def ranked_homes(project: Project, group: HelperGroup, user: str, is_moving: bool = False) -> list[Home]:
    """The homes, best first, from which `user` could have the helpers. Each has passed quick tests, and is not planned.

    With `is_moving`, `user` is where code that needs them is going, so its own directory is a home too.
    """
    homes = sorted(_HomeSearch(project, group, user, is_moving).homes(), key=lambda h: (h.is_far, h.kind, -h.score))
    best: dict[str, Home] = {}
    for home in homes:
        best.setdefault(home.header, home)
    return list(best.values())


def explained(home: Home, ranked: Sequence[Home]) -> str:
    """Why this home, and which comes next."""
    later = ranked[ranked.index(home) + 1 :]
    if not later:
        return home.reason
    request = later[0].request
    how = "moving the whole file to " if isinstance(request, MoveFile) else "a new " if request.create else ""
    return f"{home.reason} The runner-up is {how}{later[0].header}."


class _HomeSearch:
    def __init__(self, project: Project, group: HelperGroup, user: str, is_moving: bool) -> None:
        self._project, self._group, self._user, self._is_moving = project, group, user, is_moving
        self._short = project.profile.short
        self._layers = project.profile.table(Layers)
        self._origin = group.public[0].home
        self._names = list(dict.fromkeys(entity.name for entity in group.public))
        self._words = [word for name in self._names for word in topic_of(name)]
        self._region = posixpath.commonpath([posixpath.dirname(self._origin), posixpath.dirname(user)])
        self._it = "it" if len(self._names) == 1 else "them"

    def homes(self) -> Iterator[Home]:
        yield from self._beside_user()
        for directory in self._directories(self._group.uses):
            yield from self._existing_headers(directory)
            if directory.takes_new_files:
                yield from self._new_header(directory)
        if self._file_reason and self._files:
            uses = [use for path in self._files for use in symbols(self._project).bindings(path)]
            needs = {symbol.path for use in uses for symbol in needed_symbols(self._project, use)} - set(self._files)
            for directory in self._directories(uses):
                if directory.takes_new_files:
                    yield from self._whole_file(directory, needs, *self._file_reason)

    def _directories(self, uses: Sequence[NameUse]) -> list[_Directory]:
        found = chain(self._subject_directories(_worked_on(self._project, uses)), self._general_directories())
        return [directory for directory in found if directory.path != posixpath.dirname(self._origin)]

    def _subject_directories(self, worked_on: Collection[tuple[str, str]]) -> Iterator[_Directory]:
        project, helpers = self._project, self._layers.dialect_helpers
        names = Counter(subject for subject, _ in sorted(worked_on))
        # A dialect that the code only touches on says nothing of where it belongs.
        subjects = [subject for subject, count in names.most_common() if subject and 3 * count >= names.total()]
        for rank, subject in enumerate(subjects):
            example = min(name for other, name in worked_on if other == subject)
            about = [home.directory for home in self._layers.helper_homes if subject in home.about]
            places = [place for pattern in about for place in directories_matching(project, pattern)]
            places += self._helper_directories(subject) if "/" in subject and helpers else []
            reason = f"The code works on {example}."
            for place in places:
                yield _Directory(place, reason, 6 - rank, is_for_subject=True)
                # Patterns are kept with the dialect's other patterns.
                dialect = layer_of(project, place, self._layers.dialects)
                for other in self._subdirectories(dialect) if dialect else ():
                    yield _Directory(other, reason, 4 - rank, is_for_subject=True, takes_new_files=False)

    def _general_directories(self) -> Iterator[_Directory]:
        project, helpers = self._project, self._layers.dialect_helpers
        if self._is_moving:
            yield _Directory(posixpath.dirname(self._user), f"The code that needs {self._it} is moving there.", 3)
        shared = [f"{self._region}/{helpers}"] if helpers and project.is_directory(f"{self._region}/{helpers}") else []
        general = (home.directory for home in self._layers.helper_homes if not home.about)
        for place in (*shared, *(place for pattern in general for place in directories_matching(project, pattern))):
            yield _Directory(place, f"{self._short(place)} lies below all that use {self._it}.", 2)

    def _helper_directories(self, dialect: str) -> list[str]:
        """The dialect's own, such as TargetUtils, before a new one."""
        own = [place for place in self._subdirectories(dialect) if place.endswith(self._layers.dialect_helpers)]
        return own or [f"{dialect}/{self._layers.dialect_helpers}"]

    def _subdirectories(self, directory: str) -> list[str]:
        return directories_matching(self._project, f"/{directory}/*")

    def _existing_headers(self, directory: _Directory) -> Iterator[Home]:
        """Those whose name fits: a header is never given code that is about something else."""
        project = self._project
        headers = project.files_in(directory.path, *HEADER_SUFFIXES)
        surroundings = [*self._words, *topic_of(self._short(posixpath.splitext(self._origin)[0]))]
        for header in headers:
            topic, name = topic_of_file(header), posixpath.basename(header)
            declared = project.facts(read_linked_names, header).declared
            alike = [other for other in declared if len(shared_words(topic_of(other), self._words)) > 1]
            if not alike and not directory.takes_new_files:
                continue
            if topic and len(shared_words(topic, surroundings)) == len(set(topic)):
                why, score = f"{name} is about {' '.join(topic)} too", 2
            elif header in self._group.needs and shared_words(topic, self._words):
                why, score = f"{name} has what the code builds on", 2
            elif not topic and (alike or directory.is_for_subject or directory.path == posixpath.dirname(self._user)):
                why, score = f"{self._short(header)} is the general header there", 0
            else:
                continue
            if not has_generated_code(project, header) and self._is_possible(header, self._group.needs):
                why += f", and declares {alike[0]}." if alike else "."
                yield self._home(header, directory, why, HomeKind.HEADER, score + 3 * min(len(alike), 2))

    def _beside_user(self) -> Iterator[Home]:
        """The user's own header, if most of the other users include that already."""
        header = f"{posixpath.splitext(self._user)[0]}.h"
        if header not in self._project or has_generated_code(self._project, header) or self._is_moving:
            return
        including = self._including(header)
        if including > 1 and 2 * including >= len(self._users) and self._is_possible(header, self._group.needs):
            why = f"{including} of the {len(self._users)} files that use {self._it} include {self._short(header)}."
            yield self._home(header, _Directory(posixpath.dirname(header), "", 3), why, HomeKind.HEADER, 0)

    def _whole_file(self, directory: _Directory, needs: Collection[str], kind: HomeKind, why: str) -> Iterator[Home]:
        project, files = self._project, self._files
        header = f"{directory.path}/{posixpath.basename(self._origin)}"
        if header not in project and self._is_possible(header, needs):
            paths, is_new = tuple(map(self._short, files)), not project.is_directory(directory.path)
            request = MoveFile(paths, self._short(directory.path) + "/" * (is_new and len(files) == 1), create=is_new)
            reason = f"{directory.reason} {why}"
            yield Home(request, self._short(header), reason, kind, directory.score, self._is_far(directory))

    def _new_header(self, directory: _Directory) -> Iterator[Home]:
        if self._own_name:
            name, why = self._own_name
            header = f"{directory.path}/{name}"
            if header not in self._project and self._is_possible(header, self._group.needs):
                yield self._home(header, directory, why, HomeKind.OWN_FILE, -1)
                return
        types = {part for use in self._group.uses for part in use.reference.parts if part[0].isupper()}
        title = title_for(self._names, types - set(self._names))
        header = f"{directory.path}/{title}{'' if title.endswith('Pattern') else 'Util'}s.h"
        if header not in self._project and self._is_possible(header, self._group.needs):
            yield self._home(
                header,
                directory,
                f"No header of {self._short(directory.path)} is about {title}.",
                HomeKind.NEW_HEADER,
                0,
            )

    def _home(self, header: str, directory: _Directory, why: str, kind: HomeKind, score: float) -> Home:
        respelled = self._respellings(header)
        score += directory.score + 2 * self._including(header) / max(len(self._users), 1)
        why += f" The namespace changes, for {counted(respelled, 'use')}." if respelled > _RESPELLINGS_PER_POINT else ""
        request = request_for(self._project, self._group.public, header)
        score -= respelled / _RESPELLINGS_PER_POINT
        return Home(
            request, self._short(header), f"{directory.reason} {why}".strip(), kind, score, self._is_far(directory)
        )

    def _is_far(self, directory: _Directory) -> bool:
        """The profile may name a place for a subject, which holds wherever the helpers come from."""
        named = (home.directory for home in self._layers.helper_homes if home.about)
        dialects = {
            layer_of(self._project, self._project.profile.from_source_root(d), self._layers.dialects) for d in named
        }
        is_named = layer_of(self._project, directory.path, self._layers.dialects) in dialects
        return not is_within(directory.path, self._region) and not (directory.is_for_subject and is_named)

    def _is_possible(self, header: str, needs: Collection[str]) -> bool:
        project = self._project
        users = {self._user, *self._users} if not self._is_moving else {self._user, self._origin}
        violations = filter(None, (forbidden(project, user, header) for user in users))
        # A move that was asked for may add a warning, and one that is suggested may not.
        is_reachable = all(self._is_moving and violation.rule.severity == "warning" for violation in violations)
        return is_reachable and may_depend_on(project, header, needs, used_by=users)

    def _including(self, header: str) -> int:
        return sum(any(one.header == header for one in include_graph(self._project).of(path)) for path in self._users)

    def _respellings(self, header: str) -> int:
        """An estimate of the uses that would need another qualifier."""
        namespace = "::".join(namespace_for(self._project, header, self._group.public))
        leaving = (e.name for e in self._group.public if not e.qualified.startswith(f"{namespace}::"))
        return sum(self._project.read(path).count(encode(name)) for name in leaving for path in self._users)

    @cached_property
    def _users(self) -> list[str]:
        """The files, other than their own and tests, that may use the helpers."""
        own, graph = posixpath.splitext(self._origin)[0], include_graph(self._project)
        return [
            path
            for path in files_mentioning(self._project, *self._names)
            if posixpath.splitext(path)[0] != own and self._origin in graph.reached(path)
            if not components(self._project).is_test(path)
        ]

    @cached_property
    def _file_reason(self) -> tuple[HomeKind, str] | None:
        """Why the helpers' header should move as a whole, if it should."""
        project, name = self._project, posixpath.basename(self._origin)
        if any(entity.home != self._origin for entity in self._group.public) or has_generated_code(
            project, self._origin
        ):
            return None
        others = self._others
        built_on = [s.name for s in others if s.declaration and set(self._names) & set(s.declaration.interface.split())]
        if not topic_of_file(self._origin):
            return None
        if built_on:
            return HomeKind.OWN_FILE, f"The rest of {name}, such as {built_on[0]}, is built on {self._it}."
        if len(self._names) > len({s.name for s in others}):
            return HomeKind.OWN_FILE, f"{name} declares {'little' if others else 'nothing'} else."
        if len({s.name for s in others}) + len(self._names) <= _MAX_NAMES_OF_A_SMALL_HEADER:
            return HomeKind.FILE, f"{name} is on one topic, so {listed(s.name for s in others)} can go too."
        return None

    @cached_property
    def _own_name(self) -> tuple[str, str] | None:
        """The header's name, and why, if the helpers are most of a header on one topic or all of a source."""
        project, known, name = self._project, entities(self._project), posixpath.basename(self._origin)
        if (
            topic_of_file(self._origin)
            and not has_generated_code(project, self._origin)
            and len(self._names) > len({s.name for s in self._others})
        ):
            return name, f"{listed(self._names)} make up most of {name}."
        sources = {use.path for use in self._group.uses} - {self._origin, *self._files}
        if len(sources) != 1 or not shared_words(topic_of_file(source := sources.pop()), self._words):
            return None
        defined = (known.of(part) for part in known.in_file(source) if part.declaration.defines)
        if any(entity and not entity.is_private and entity not in self._group.public for entity in defined):
            return None
        name = posixpath.basename(source)
        return f"{posixpath.splitext(name)[0]}.h", f"The code has a source of its own, {name}."

    @cached_property
    def _others(self) -> list[Symbol]:
        """What else their header declares."""
        declared = declared_in(self._project, [self._origin])[self._origin].symbols
        written = [s for s in declared if s.declaration and not is_forward(s) and s.kind not in ("using", "enumerator")]
        return [symbol for symbol in written if entities(self._project).of_symbol(symbol) not in self._group.public]

    @cached_property
    def _files(self) -> list[str]:
        """The helpers' header with its source. Empty if the helpers are defined elsewhere."""
        project, source = self._project, f"{posixpath.splitext(self._origin)[0]}.cpp"
        files = [path for path in (self._origin, source) if path in project]
        is_whole = {use.path for use in self._group.uses} <= set(files) and not has_generated_code(project, files[-1])
        return files if is_whole else []


def _worked_on(project: Project, uses: Sequence[NameUse]) -> set[tuple[str, str]]:
    """The ops, types and attributes that the code names. Each comes after its dialect's directory, or else after
    its upstream namespace."""
    found = set()
    for use in uses:
        parts = use.reference.parts
        position = next((n for n, part in enumerate(parts) if _IR_NAME.fullmatch(part)), None)
        if position is None:
            continue
        own = [s for s in needed_symbols(project, use) if has_generated_code(project, s.path)]
        if own and (dialect := layer_of(project, own[0].path, project.profile.table(Layers).dialects)):
            found.add((dialect, f"{posixpath.basename(dialect)}::{parts[position]}"))
        elif position and not needed_symbols(project, use) and parts[position - 1] not in ("mlir", "llvm"):
            found.add((parts[position - 1], "::".join(parts[position - 1 : position + 1])))
    return found
