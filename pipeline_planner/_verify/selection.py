"""Which sources to compile, and with whose flags."""

import posixpath
from collections.abc import Callable, Iterable

from pipeline_planner._model.build.compile_commands import Database
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.file_kinds import SOURCE_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._verify.tablegen import affected_outputs

Selection = Callable[[Project, Project, Database], Iterable[str]]
"""A function that chooses the sources to compile, given the project before and after a plan."""


def edited_sources(after: Project) -> set[str]:
    return {path for path in after.changed if path.endswith(SOURCE_SUFFIXES) and path in after}


def edits(before: Project, after: Project, database: Database) -> set[str]:
    """The edited sources, those that included a file that is gone, and one user of each other changed header."""
    graph = include_graph(after)
    chosen = edited_sources(after) | _users_of_removed_files(before, after)
    for header in _changed_headers(before, after):
        if not any(header in graph.reached(source) for source in chosen):
            users = (path for path in graph.dependents(header) if path in database)
            chosen.update(sorted(users, key=lambda user: _user_rank(user, header))[:1])
    return chosen


def all_users(before: Project, after: Project, database: Database) -> set[str]:
    """Selects what `edits` does, and every source of the build that includes a changed header, directly or not."""
    users = {path for header in _changed_headers(before, after) for path in include_graph(after).dependents(header)}
    return edits(before, after, database) | {path for path in users if path in database}


def command_source(source: str, origin: str | None, after: Project, database: Database) -> str | None:
    """The source whose command suits `source`, which was `origin`. None for one that the build leaves out."""
    if source in database or source == origin:
        return source if source in database else None
    siblings = [file for target in build_graph(after).owners(source) for file in target.files]
    alike = (path for path in (*siblings, origin) if path and path.endswith(".c") == source.endswith(".c"))
    return next((path for path in alike if path in database), database.nearest(source))


def _changed_headers(before: Project, after: Project) -> list[str]:
    written = (path for path in after.changed if path in after and not path.endswith(SOURCE_SUFFIXES))
    return sorted({*written, *affected_outputs(before, after)})


def _users_of_removed_files(before: Project, after: Project) -> set[str]:
    users = (user for path in after.changed if path not in after for user in include_graph(before).includers(path))
    return {user for user in users if user in after and user.endswith(SOURCE_SUFFIXES)}


def _user_rank(user: str, header: str) -> tuple[bool, bool, str]:
    """Ranks the sources that could check a header. A header's own source comes first: it includes the header before
    anything that could hide a fault."""
    same_stem = user.rpartition(".")[0] == header.rpartition(".")[0]
    return not same_stem, posixpath.dirname(user) != posixpath.dirname(header), user
