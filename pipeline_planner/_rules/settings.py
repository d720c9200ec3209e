"""Checks what planner.toml says about the rules against the tree, so that a typing error cannot turn a rule off."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.naming import did_you_mean
from pipeline_planner._base.records import Keys
from pipeline_planner._model.layering.layers import directories, directories_matching
from pipeline_planner._model.project import Project
from pipeline_planner._profiles.layers import Layers
from pipeline_planner._profiles.rules import RuleSettings
from pipeline_planner._rules.catalog import RULES


def require_valid_settings(project: Project) -> None:
    """Raises `InputError` with the line of each fault. Built-in rules are exempt: they also serve older revisions."""
    faults = [*_layer_faults(project), *_rule_faults(project)]
    if faults:
        raise InputError("\n".join(f"{project.profile.location_of(*keys)}: {message}" for keys, message in faults))


def _layer_faults(project: Project) -> Iterator[tuple[Keys, str]]:
    layers = project.profile.configured(Layers)
    lists: dict[Keys, tuple[str, ...]] = {("layers", "dialects"): layers.dialects}
    for index, home in enumerate(layers.helper_homes):
        lists["layers", "helper_homes", index] = (home.directory,)
    for index, rule in enumerate(layers.rules):
        lists |= {("layers", "rules", index, key): getattr(rule, key) for key in ("within", "forbid", "allow")}
        for key in ("within", "forbid", "reason"):
            if not getattr(rule, key):
                yield ("layers", "rules", index, key), f"a layer rule's {key!r} must not be empty"
    for keys, patterns in lists.items():
        for index, pattern in enumerate(patterns):
            if not directories_matching(project, pattern):
                known = map(project.profile.short, directories(project))
                yield (*keys, index), f"the layer {pattern!r} matches no directory{did_you_mean(pattern, known)}"


def _rule_faults(project: Project) -> Iterator[tuple[Keys, str]]:
    settings = project.profile.configured(RuleSettings)
    for name in settings.severity:
        if name not in RULES:
            yield ("rules", "severity", name), f"no rule is named {name!r}{did_you_mean(name, RULES)}"
    for index, pattern in enumerate(settings.exclude):
        if not any(fnmatchcase(path, pattern) for path in project.source.paths):
            yield ("rules", "exclude", index), f"the pattern {pattern!r} matches no file"
