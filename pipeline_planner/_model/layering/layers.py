"""Answers whether one part of the tree may depend on another, by the profile's layer rules."""

import posixpath
import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from pipeline_planner._base.paths import is_within
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query_of
from pipeline_planner._model.queries.inputs import LISTING, REAL_TREE
from pipeline_planner._profiles.layers import LayerRule, Layers


class Violation(NamedTuple):
    """A forbidden edge. The layers are named from the source root."""

    rule: LayerRule
    from_layer: str
    to_layer: str

    def __str__(self) -> str:
        return f"{self.from_layer} {self.rule.verb} not depend on {self.to_layer}"


def forbidden(project: Project, from_path: str, to_path: str, *, as_dep: bool = False) -> Violation | None:
    """The gravest rule that a use of `to_path` by `from_path` breaks. Each is a file or a directory.

    `as_dep` asks about a build dep instead of an include. Tests are exempt, which the caller has to see to.
    """
    found = []
    for rule, from_layer in _rules_within(project, from_path):
        if (as_dep and rule.includes_only) or posixpath.basename(from_path) in rule.exempt_files:
            continue
        to_layer = layer_of(project, to_path, rule.forbid)
        # A pattern such as `Dialect/*` also matches the dialect that the rule is about, which may use itself.
        if to_layer and not is_within(from_path, to_layer) and not layer_of(project, to_path, rule.allow):
            found.append(Violation(rule, project.profile.short(from_layer), project.profile.short(to_layer)))
    return min(found, key=lambda violation: violation.rule.severity != "error", default=None)


def is_constrained(project: Project, path: str) -> bool:
    """Whether any rule limits what `path` may depend on."""
    return bool(_rules_within(project, path))


def layer_of(project: Project, path: str, patterns: Iterable[str]) -> str | None:
    """The directory that holds `path` and matches the first of the `patterns` that any does."""
    match = _compiled(project.profile.tree.source_root, *patterns).match(path)
    return match[0] if match else None


def directories_matching(project: Project, pattern: str) -> list[str]:
    matcher = _compiled(project.profile.tree.source_root, pattern)
    return [directory for directory in directories(project) if matcher.fullmatch(directory)]


def stage_of(project: Project, path: str) -> str | None:
    """The name of the profile's stage that holds `path`."""
    return next((s.name for s in project.profile.tree.stages if layer_of(project, path, [s.directory])), None)


@query_of(REAL_TREE)
def _rules_within(project: Project, path: str) -> list[tuple[LayerRule, str]]:
    rules = project.profile.table(Layers).rules
    return [(rule, layer) for rule in rules if (layer := layer_of(project, path, rule.within))]


@query_of(LISTING)
def directories(project: Project) -> list[str]:
    return sorted(project.directories - {""})


@cache
def _compiled(source_root: str, *patterns: str) -> re.Pattern[str]:
    """Matches the start of a path by any of the patterns. `*` takes no name with a dot, which would be a file's."""
    paths = (re.escape(posixpath.join(source_root, pattern).strip("/")) for pattern in patterns)
    return re.compile("|".join(path.replace(r"\*", "[^/.]*") + "(?=/|$)" for path in paths) or "(?!)")
