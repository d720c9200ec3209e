"""Compiler flags that were added, removed, renamed or given another default."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from pipeline_planner._compare.pairing import pair_up, same
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.flags import compiler_flags, flags_of_step
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.steps import Setting, flatten
from pipeline_planner._pipelines.terms import describe


class DefaultChange(NamedTuple):
    name: str
    before: str
    after: str


class FlagChanges(NamedTuple):
    """The changes to the compiler's own flags. Flags are named without their dashes. Those of passes are in
    `PassChanges`."""

    added: tuple[str, ...]
    removed: tuple[str, ...]
    renamed: Mapping[str, str]
    defaults: tuple[DefaultChange, ...]


def compare_flags(before: Project, after: Project, changed: Collection[str]) -> FlagChanges:
    old, new = (_flags(project, changed) for project in (before, after))
    # A flag that only lives on as the alias of a new one has been renamed.
    known = {_name(flag) for flag in old if flag.deprecation is None}
    fresh = set(map(_name, new)) - set(map(_name, old))
    new = [f for f in new if not (f.deprecation is not None and _name(f) in known and fresh.intersection(f.aliases))]
    match_keys = [same(_name), same(_variable_and_description), same(_variable), same(_description)]
    pairs, removed, added = pair_up(old, new, match_keys)
    pairs.sort(key=lambda pair: _name(pair[1]))
    defaults = (DefaultChange(_name(b), describe(a.default), describe(b.default)) for a, b in pairs)
    return FlagChanges(
        tuple(sorted(map(_name, added))),
        tuple(sorted(map(_name, removed))),
        {_name(a): _name(b) for a, b in pairs if _name(a) != _name(b)},
        tuple(change for change in defaults if change.before != change.after),
    )


def deciding_flags(project: Project, pipeline: str) -> dict[str, set[str]]:
    """The flags on which it depends whether a pipeline runs each of its passes, and with which options."""
    index = pipelines(project)
    found: dict[str, set[str]] = defaultdict(set)
    for evaluation in (index.symbolic(each) for each in index.all if each.name == pipeline):
        for step in (placed.step for placed in flatten(evaluation.steps) if placed.step.kind == "pass"):
            found[step.name].update(name for name, _ in flags_of_step(step))
    return dict(found)


def _flags(project: Project, changed: Collection[str]) -> Collection[Setting]:
    paths = sorted(path for path in changed if path in project and project.is_modelled(path))
    return {_name(flag): flag for flag in compiler_flags(project, paths)}.values()


def _name(flag: Setting) -> str:
    return flag.ref.name


def _variable(flag: Setting) -> str:
    return flag.variable


def _description(flag: Setting) -> str:
    return flag.description


def _variable_and_description(flag: Setting) -> tuple[str, str]:
    return flag.variable, flag.description
