"""Which packages Bazel lets depend on a target."""

from collections.abc import Iterable

from pipeline_planner._base.paths import is_within
from pipeline_planner._model.build.labels import split_label
from pipeline_planner._model.build.packages import Target
from pipeline_planner._model.build.targets import BuildGraph

PUBLIC = "//visibility:public"
PRIVATE = "//visibility:private"


def is_hidden_from(graph: BuildGraph, target: Target, directory: str) -> bool:
    """Whether it is certain that the package in `directory` may not depend on the target."""
    if target.is_cmake or target.directory == directory or target.visibility is None:
        return False
    if not target.visibility:
        # A tree that never gives a visibility leaves it to its macros, or does not have it checked.
        return target.rule != "config_setting" and any(other.visibility for other in graph.targets.values())
    return not _may_grant(graph, target.visibility, directory)


def _may_grant(graph: BuildGraph, labels: Iterable[str], directory: str) -> bool:
    todo, seen = [label for label in labels if label.startswith("//")], {PRIVATE}
    while todo:
        if (label := todo.pop()) in seen:
            continue
        seen.add(label)
        package, name = split_label(label)
        if name in ("__pkg__", "__subpackages__"):
            if _matches(f"//{package}/..." if name == "__subpackages__" else f"//{package}", directory):
                return True
        elif (
            label == PUBLIC or not (group := graph.targets.get(label)) or not group.complete or _lists(group, directory)
        ):
            return True
        else:
            todo += group.visibility or ()
    return False


def _lists(group: Target, directory: str) -> bool:
    left_out = any(_matches(pattern[1:], directory) for pattern in group.packages if pattern.startswith("-"))
    return not left_out and any(_matches(pattern, directory) for pattern in group.packages)


def _matches(pattern: str, directory: str) -> bool:
    if pattern in ("public", "//...", "///..."):
        return True
    below = pattern.startswith("//") and pattern.endswith("/...") and is_within(directory, pattern[2:-4])
    return below or pattern == f"//{directory}"
