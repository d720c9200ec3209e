"""Layer rules that a tree keeps already, or nearly: a start for a tree that has written none down."""

import posixpath
from collections import Counter, defaultdict
from typing import NamedTuple

from pipeline_planner._base.paths import directories_above, is_within
from pipeline_planner._model.file_kinds import library_paths
from pipeline_planner._model.layering.dependencies import uses
from pipeline_planner._model.layering.layers import directories, forbidden
from pipeline_planner._model.project import Project
from pipeline_planner._profiles.layers import LayerRule

_FEWEST_INCLUDES = 5  # fewer show no intent
_MOST_AGAINST = 0.2  # as a share of the includes in the usual direction
_MOST_RULES = 8


class KeptRule(NamedTuple):
    rule: LayerRule
    following: int
    """The includes from the forbidden layers to the layer that the rule is about."""
    breaking: int


def kept_rules(project: Project) -> list[KeptRule]:
    """Finds the directories side by side whose includes nearly all point one way. The best founded come first."""
    # The headers of a C API, in include/name-c, are not those of the C++ library with the same path.
    known = {directory for directory in directories(project) if "-c/" not in f"{directory}/"}
    libraries = {each: mirror for each in known for mirror in reversed(library_paths(each)) if mirror in known}
    includes = Counter(
        pair
        for use in uses(project)
        if use.kind == "include"
        and (pair := _siblings(_directory(use.source, libraries), _directory(use.target, libraries)))
    )
    users = defaultdict(list)
    for (high, low), count in sorted(includes.items()):
        is_one_way = count >= _FEWEST_INCLUDES and includes[low, high] <= count * _MOST_AGAINST
        if is_one_way and not forbidden(project, low, high):
            users[low].append(high)

    def layers(names: list[str]) -> tuple[str, ...]:
        headers = sorted(each for each, library in libraries.items() if library in names)
        return tuple(_layer(project, directory) for directory in (*names, *headers))

    found = [
        KeptRule(
            LayerRule(layers([low]), layers(highs), f"They build on {project.profile.short(low)}."),
            sum(includes[high, low] for high in highs),
            sum(includes[low, high] for high in highs),
        )
        for low, highs in users.items()
    ]
    return sorted(found, key=lambda kept: (-kept.following, kept.rule.within))[:_MOST_RULES]


def _directory(path: str, libraries: dict[str, str]) -> str:
    """The directory of a file, with a header under `include/` counted to its library."""
    for directory in directories_above(path):
        if directory in libraries:
            return posixpath.dirname(libraries[directory] + path.removeprefix(directory))
    return posixpath.dirname(path)


def _siblings(one: str, other: str) -> tuple[str, str] | None:
    """The two directories at which the paths part; None if one holds the other."""
    left, right = one.split("/"), other.split("/")
    depth = next((i for i, pair in enumerate(zip(left, right, strict=False), 1) if pair[0] != pair[1]), 0)
    return ("/".join(left[:depth]), "/".join(right[:depth])) if depth and one and other else None


def _layer(project: Project, directory: str) -> str:
    root = project.profile.tree.source_root
    return project.profile.short(directory) if not root or is_within(directory, root) else f"/{directory}"
