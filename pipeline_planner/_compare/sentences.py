"""Changes in words, as plain text with names in backticks."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from pipeline_planner._base.locations import Location
from pipeline_planner._base.naming import counted, listed
from pipeline_planner._compare.definitions import DefinitionChange
from pipeline_planner._compare.passes import PassPair, Redefinition
from pipeline_planner._compare.pipelines import PipelineChange
from pipeline_planner._compare.revisions import SubmoduleMove
from pipeline_planner._compare.sequences import StepChange, StepChangeKind, common_start
from pipeline_planner._compare.upstream import UpstreamChanges

_MOST_NAMES = 10
_MOST_CLAUSES = 12
_LONGEST_CONDITION = 160


def quoted(names: Iterable[str], most: int = _MOST_NAMES) -> str:
    return listed((f"`{name}`" for name in names), most)


def pipeline_sentences(changes: Iterable[PipelineChange]) -> list[str]:
    """One for each group of pipelines that changed alike, as a helper and its callers do."""
    changes = list(changes)
    groups = defaultdict(list)
    for change in changes:
        steps = frozenset((step.kind, step.step) for step in change.steps)
        defaults = frozenset((default.before, default.after) for default in change.defaults)
        groups[bool(change.before), bool(change.after), steps, defaults].append(change)
    explained = {
        (pipeline.builder, step.location)
        for change in changes
        for pipeline in (change.before, change.after)
        if pipeline and pipeline.kind != "registered"
        for step in change.steps
    }
    sentences, callers = [], []
    for group in groups.values():
        first, *others = sorted(group, key=lambda change: (change.depth, change.pipeline.kind != "builder"))
        if all(_only_through_helpers(change, explained) for change in group):
            callers += [change.pipeline.name for change in group]
        else:
            likewise = f" Likewise {quoted(other.pipeline.name for other in others)}." if others else ""
            sentences.append(f"`{first.pipeline.name}` {what_changed(first)}.{likewise}")
    return sorted(sentences) + ([f"These changes also reach {quoted(sorted(callers))}."] if callers else [])


def what_changed(change: PipelineChange) -> str:
    """The predicate of a sentence about the pipeline."""
    if not change.before:
        return f"is new, with {quoted((step.step for step in change.steps), 5)}"
    if not change.after:
        return f"is gone, and had {counted(len(change.steps), 'step')}"
    defaults = (f"has `{d.name}` default to `{d.after}` instead of `{d.before}`" for d in change.defaults)
    clauses = [*step_clauses(change.steps), *defaults]
    rest = [f"and differs in {len(clauses) - _MOST_CLAUSES} more ways"] if len(clauses) > _MOST_CLAUSES + 1 else []
    return "; ".join([*clauses[:_MOST_CLAUSES], *rest] if rest else clauses)


def step_clauses(steps: Iterable[StepChange]) -> list[str]:
    alike = defaultdict(list)
    for step in steps:
        alike[step.kind, "" if step.kind == "removed" else step.before, step.after].append(step.step)
    return [_clause(*key, names) for key, names in alike.items()]


def move_sentence(pair: PassPair) -> str:
    old, new = pair
    clauses = []
    if old.component != new.component:
        clauses.append(f"moves from `{old.component}` to `{new.component}`")
    if old.name != new.name:
        clauses.append(f"is renamed from `{old.name}` to `{new.name}`")
    if old.flag != new.flag:
        clauses.append(f"becomes `{new.label}`")
    return f"`{old.label}` {' and '.join(clauses)}."


def redefinition_sentence(change: Redefinition) -> str:
    before, after = (f"`{text}`" if text else "none" for text in (change.before, change.after))
    if change.trait == "anchor":
        return f"`{change.flag}` runs on {_or(change.after, 'any op')} instead of {_or(change.before, 'any op')}."
    option = f"option `{change.trait.removeprefix('option ')}`"
    if change.before is None:
        return f"`{change.flag}` gains the {option} (default {after})."
    if change.after is None:
        return f"`{change.flag}` loses the {option}."
    return f"The default of the {option} of `{change.flag}` changes from {before} to {after}."


def definition_sentence(change: DefinitionChange) -> str:
    parts = {"gain": change.added, "lose": change.removed, "change the type of": change.retyped}
    clauses = [f"{verb} {quoted(entries)}" for verb, entries in parts.items() if entries]
    return f"The {change.field} of `{change.record}` {'; '.join(clauses) or 'are reordered'}."


def submodule_sentence(move: SubmoduleMove, is_compared: bool) -> str:
    moves = f"The submodule `{move.path}` moves from `{move.before[:10]}` to `{move.after[:10]}`."
    return f"{moves} Only its TableGen definitions were compared." if is_compared else moves


def upstream_pass_sentences(changes: UpstreamChanges) -> list[str]:
    sentences = [
        *(f"`{flag}` is removed." for flag in changes.removed_passes),
        *(f"`{old}` becomes `{new}`." for old, new in changes.renamed_passes.items()),
        *map(redefinition_sentence, changes.redefined_passes),
    ]
    return _in_submodule(changes, sentences)


def upstream_definition_sentences(changes: UpstreamChanges) -> list[str]:
    removed = (f"`{name}` is removed." for name in changes.removed_definitions)
    return _in_submodule(changes, [*map(definition_sentence, changes.definitions), *removed])


def _in_submodule(changes: UpstreamChanges, sentences: list[str]) -> list[str]:
    return [f"In `{changes.path}`, {sentence[0].lower()}{sentence[1:]}" for sentence in sentences]


def _only_through_helpers(change: PipelineChange, explained: set[tuple[str, Location]]) -> bool:
    """Whether each of its changes is also a change of a helper, which has a sentence of its own."""
    return bool(change.before and change.after and not change.defaults) and all(
        any((helper, step.location) in explained for helper in step.through) for step in change.steps
    )


def _clause(kind: StepChangeKind, before: str, after: str, steps: Sequence[str]) -> str:
    names = quoted(steps)
    match kind:
        case "added":
            return f"gains {names}" + (f" ({_when(after)})" if after else "")
        case "removed":
            return f"loses {names}"
        case "reordered":
            old, new = (f"after `{step}`" if step else "first" for step in (before, after))
            return f"runs {names} {new}" + (f" instead of {old}" if old != new else ", but at another place")
        case "guard":
            before, after = _from_first_difference(before, after)
            return f"runs {names} {_when(after)} instead of {_when(before)}"
        case "options":
            given = f"gives {names} `{after}`" + (f" instead of `{before}`" if before else "")
            return given if after else f"no longer gives {names} `{before}`"
        case "nest":
            return f"runs {names} on {_or(after, 'the outermost op')} instead of {_or(before, 'the outermost op')}"


def _from_first_difference(before: str, after: str) -> tuple[str, str]:
    """Shortens two guards to the part from their first difference on. Long guards are cut, and what is left of two must
    not be only what they share."""
    start = before.rfind(" ", 0, common_start(before, after))
    if start < _LONGEST_CONDITION // 2:
        return before, after
    return f"…{before[start:]}", f"…{after[start:]}"


def _when(guard: str) -> str:
    shown = guard if len(guard) <= _LONGEST_CONDITION else f"{guard[:_LONGEST_CONDITION]}…"
    return f"when `{shown}`" if guard else "always"


def _or(text: str | None, otherwise: str) -> str:
    return f"`{text}`" if text else otherwise
