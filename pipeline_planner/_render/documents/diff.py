"""What differs between two commits, as a JSON document."""

from dataclasses import dataclass
from typing import Literal

from pipeline_planner._compare.definitions import DefinitionChange
from pipeline_planner._compare.dependencies import DependencyChanges
from pipeline_planner._compare.flags import DefaultChange
from pipeline_planner._compare.passes import Redefinition
from pipeline_planner._compare.pipelines import PipelineChange
from pipeline_planner._compare.revisions import RevisionComparison, SubmoduleMove
from pipeline_planner._compare.sequences import StepChange
from pipeline_planner._compare.upstream import UpstreamChanges
from pipeline_planner._render.documents.encoding import document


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
    """The pipelines that reach it."""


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
    """What changed inside them was not analysed, but for what `upstream` has."""
    upstream: tuple[UpstreamChanges, ...]
    """For each submodule whose objects are at hand, the changes to what the tree uses."""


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
        (*comparison.definitions, *(change for each in comparison.upstream for change in each.definitions)),
        comparison.submodules,
        comparison.upstream,
    )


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
