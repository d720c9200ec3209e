"""What differs between two commits, as JSON and text."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from pipeline_planner._compare import sentences
from pipeline_planner._compare.comparison import Comparison
from pipeline_planner._compare.definitions import DefinitionChange
from pipeline_planner._compare.dependencies import DependencyChanges
from pipeline_planner._compare.flags import DefaultChange
from pipeline_planner._compare.passes import Redefinition
from pipeline_planner._compare.pipelines import PipelineChange
from pipeline_planner._compare.revisions import RevisionComparison, SubmoduleMove
from pipeline_planner._compare.sequences import StepChange
from pipeline_planner._model.build.labels import short_name
from pipeline_planner._render.documents import document
from pipeline_planner._render.sections import Section, sections_text


@dataclass(frozen=True)
class MovedPass:
    """`from` and `to` are flags, and are equal if only the name or the component changed."""

    from_: str
    to: str
    from_name: str
    to_name: str
    from_component: str
    to_component: str


@dataclass(frozen=True)
class EditedPass:
    flag: str
    source: str | None
    pipelines: tuple[str, ...]
    """Those that reach it."""


@dataclass(frozen=True)
class ChangedPasses:
    added: tuple[str, ...]
    removed: tuple[str, ...]
    moved: tuple[MovedPass, ...]
    redefined: tuple[Redefinition, ...]
    edited: tuple[EditedPass, ...]


@dataclass(frozen=True)
class ChangedPipeline:
    builder: str
    name: str
    kind: str
    status: Literal["changed", "new", "deleted"]
    path: str
    line: int
    added: tuple[str, ...]
    removed: tuple[str, ...]
    reordered: tuple[str, ...]
    steps: tuple[StepChange, ...]
    defaults: tuple[DefaultChange, ...]


@dataclass(frozen=True)
class RenamedFlag:
    from_: str
    to: str


@dataclass(frozen=True)
class ChangedFlags:
    """The compiler's own options; the flags of passes are under `passes`."""

    added: tuple[str, ...]
    removed: tuple[str, ...]
    renamed: tuple[RenamedFlag, ...]
    defaults: tuple[DefaultChange, ...]


@document("diff")
@dataclass(frozen=True)
class DiffDocument:
    base: str
    head: str
    passes: ChangedPasses
    pipelines: tuple[ChangedPipeline, ...]
    dependencies: DependencyChanges
    flags: ChangedFlags
    definitions: tuple[DefinitionChange, ...]
    """Ops, attributes and types whose stored form changed, so that bytecode may need regenerating."""
    submodules: tuple[SubmoduleMove, ...]
    """What changed inside them was not analysed."""


def diff_document(comparison: RevisionComparison) -> DiffDocument:
    passes, flags = comparison.passes, comparison.flags
    moved = (MovedPass(a.label, b.label, a.name, b.name, a.component.name, b.component.name) for a, b in passes.moved)
    edited = (EditedPass(found.label, found.source, reaching) for found, reaching in comparison.edited_passes)
    # A script that looks entries up by builder should find the builder's own, not a registered caller's.
    pipelines = sorted(comparison.pipelines, key=lambda change: change.pipeline.kind != "registered")
    return DiffDocument(
        comparison.base,
        comparison.head,
        ChangedPasses(
            tuple(found.label for found in passes.added),
            tuple(found.label for found in passes.removed),
            tuple(moved),
            passes.redefined,
            tuple(edited),
        ),
        tuple(map(_changed_pipeline, pipelines)),
        comparison.dependencies,
        ChangedFlags(
            flags.added, flags.removed, tuple(RenamedFlag(*pair) for pair in flags.renamed.items()), flags.defaults
        ),
        comparison.definitions,
        comparison.submodules,
    )


def diff_text(comparison: RevisionComparison) -> str:
    edited = [
        f"`{found.label}` is reached by {sentences.quoted(reaching, 6) or 'no pipeline'}."
        for found, reaching in comparison.edited_passes
    ]
    details = _sections({"Passes whose code changed": edited, "Dependencies": _dependency_items(comparison)})
    sections = (*notable_sections(comparison), *details, *unanalysed_sections(comparison))
    return sections_text(sections) or "No pass, pipeline, flag or dependency changed."


def notable_sections(comparison: Comparison) -> list[Section]:
    """The changes that a reviewer may miss in a diff of the text."""
    passes, flags = comparison.passes, comparison.flags
    return _sections(
        {
            "Passes": [
                *(f"`{found.label}` is new in `{found.component}`." for found in passes.added),
                *(f"`{found.label}` is removed from `{found.component}`." for found in passes.removed),
                *map(sentences.move_sentence, passes.moved),
                *map(sentences.redefinition_sentence, passes.redefined),
            ],
            "Pipelines": sentences.pipeline_sentences(comparison.pipelines),
            "Compiler flags": [
                *(f"`--{old}` is renamed to `--{new}`." for old, new in flags.renamed.items()),
                *(f"`--{flag}` is removed." for flag in flags.removed),
                *(f"`--{flag}` is new." for flag in flags.added),
                *(f"`--{d.name}` defaults to `{d.after}` instead of `{d.before}`." for d in flags.defaults),
            ],
            "Stored bytecode may need regenerating": map(sentences.definition_sentence, comparison.definitions),
        }
    )


def unanalysed_sections(comparison: RevisionComparison) -> list[Section]:
    short = comparison.after.profile.short
    unread = (f"`{short(path)}:{line}`: {message}" for (path, line), message in comparison.new_warnings())
    return _sections({"Not analysed": [*map(sentences.submodule_sentence, comparison.submodules), *unread]})


def _sections(items_by_title: dict[str, Iterable[str]]) -> list[Section]:
    sections = (Section(title, tuple(items)) for title, items in items_by_title.items())
    return [section for section in sections if section.items]


def _dependency_items(comparison: Comparison) -> list[str]:
    short = partial(short_name, comparison.after)
    by_target = defaultdict(list)
    for verb, dependencies in zip(("gains", "loses"), comparison.dependencies, strict=True):
        for dependency in dependencies:
            by_target[dependency.target, verb].append(short(dependency.dep))
    return [f"`{short(target)}` {verb} {sentences.quoted(deps)}." for (target, verb), deps in sorted(by_target.items())]


def _changed_pipeline(change: PipelineChange) -> ChangedPipeline:
    pipeline = change.pipeline
    return ChangedPipeline(
        pipeline.builder or pipeline.name,
        pipeline.name,
        pipeline.kind,
        "new" if not change.before else "changed" if change.after else "deleted",
        *pipeline.location,
        change.flags("added"),
        change.flags("removed"),
        change.flags("reordered"),
        change.steps,
        change.defaults,
    )
