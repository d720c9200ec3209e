"""How a file or a dep was listed where it comes from, so that it can be listed the same way at its destination."""

import posixpath
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pipeline_planner._model.build.cmake_mirror import cmake_owners
from pipeline_planner._model.build.labels import labels, short_label
from pipeline_planner._model.build.packages import Target
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.project import Project
from pipeline_planner._syntax.build.comments import NO_COMMENTS, Comments, comments_of
from pipeline_planner._syntax.build.conditions import ALWAYS, Branch, Condition, simplified


class ListingStyle(NamedTuple):
    """How one build system lists an entry."""

    comments: Comments = NO_COMMENTS
    conditions: tuple[Condition, ...] = ALWAYS
    """The alternative conditions of the entry; none if it leaves the entry out. The keys of a `select()` are full
    labels."""
    build_file: str = ""


class Precedent(NamedTuple):
    bazel: ListingStyle = ListingStyle()
    cmake: ListingStyle = ListingStyle()
    sibling: str = ""
    """The old path of a file that is renamed within its directory."""


NO_PRECEDENT = Precedent()


def file_precedent(base: Project, old_path: str, path: str) -> Precedent:
    graph = build_graph(base)
    owners = [target for target in graph.owners(old_path) if not target.is_cmake and old_path in target.files]
    written = [(t.build_file, entry.line) for t, entry in graph.listings_of(old_path) if not t.is_cmake]
    compiling = [target for target in owners if target.kind != "other"]
    conditions = [one for t in compiling for one in in_full(base, t, t.conditions_of(old_path))]
    bazel = ListingStyle(_comments(base, written), simplified(conditions) or ALWAYS)
    in_cmake = cmake_owners(base, old_path)
    lines = [(t.build_file, entry.line) for t in in_cmake for entry in t.listings if entry.path == old_path]
    conditions = [one for target in in_cmake for one in within(target, target.conditions_of(old_path))]
    cmake = cmake_style(base, lines, conditions, bazel)
    return Precedent(bazel, cmake, old_path if posixpath.dirname(old_path) == posixpath.dirname(path) else "")


def cmake_style(
    base: Project, lines: Sequence[tuple[str, int]], conditions: Sequence[Condition], bazel: ListingStyle
) -> ListingStyle:
    """An entry that Bazel always has and CMake lacks is an oversight, and not copied."""
    if not lines:
        return ListingStyle(conditions=ALWAYS if bazel.conditions == ALWAYS else ())
    return ListingStyle(_comments(base, lines), simplified(conditions), lines[0][0])


def in_full(project: Project, target: Target, conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """Rewrites conditions with the keys of each `select()` as full labels."""

    def full(branch: Branch) -> Branch:
        if not branch.is_select:
            return branch
        *tests, taken = (labels(project).full(key, target.directory) for key in (*branch.tests, branch.taken))
        return Branch(tuple(tests), taken)

    return tuple(tuple(map(full, condition)) for condition in conditions)


def as_written_in(directory: str, branch: Branch) -> Branch:
    return Branch(tuple(short_label(key, directory) for key in branch.tests), short_label(branch.taken, directory))


def within(target: Target, conditions: Iterable[Condition]) -> list[Condition]:
    """Removes the condition of the target itself, which does not single out an entry."""
    own = {branch for condition in simplified(target.conditions) for branch in condition}
    return [tuple(branch for branch in condition if branch not in own) for condition in conditions]


def _comments(base: Project, lines: Sequence[tuple[str, int]]) -> Comments:
    return comments_of(base.read(lines[0][0]), lines[0][1]) if lines else NO_COMMENTS
