"""The one comparison of two projects, which refactorings, `diff` and `review` share."""

from collections.abc import Iterable, Mapping
from functools import cached_property, partial

from pipeline_planner._base.locations import Location
from pipeline_planner._base.progress import progress
from pipeline_planner._compare.code import tokens
from pipeline_planner._compare.definitions import DefinitionChange, compare_definitions
from pipeline_planner._compare.dependencies import DependencyChanges, compare_dependencies
from pipeline_planner._compare.flags import FlagChanges, compare_flags
from pipeline_planner._compare.passes import PassChanges, PassPair, compare_passes
from pipeline_planner._compare.pipelines import PipelineChange, PipelineComparer
from pipeline_planner._compare.summaries import EditedBuilders
from pipeline_planner._edits.changes import ChangeSet
from pipeline_planner._model import parallel
from pipeline_planner._model.passes.index import Pass
from pipeline_planner._model.project import Project
from pipeline_planner._rules.finding import Finding, reading_order
from pipeline_planner._rules.matching import Matching, match_findings
from pipeline_planner._rules.run import check, enabled_rules, in_running_order
from pipeline_planner._source.source import changed_paths


class Comparison:
    """The differences between two projects. Each part is worked out when it is first asked for, and looks only at what
    the changed files can affect."""

    def __init__(self, before: Project, after: Project, moves: Mapping[str, str]) -> None:
        self.before = before
        self.after = after
        self.moves = moves

    @cached_property
    def changed(self) -> frozenset[str]:
        """The old and new paths of the files that differ."""
        paths: set[str] = set()
        project = self.after
        while project.base and project is not self.before:
            paths.update(project.changed)
            project = project.base
        return frozenset(paths if project is self.before else changed_paths(self.before.source, self.after.source))

    @cached_property
    def passes(self) -> PassChanges:
        return compare_passes(self.before, self.after, self.moves)

    @cached_property
    def edited_passes(self) -> tuple[tuple[Pass, tuple[str, ...]], ...]:
        """Each pass whose source file has other code, with the names of the pipelines that reach it."""
        edited = (pair.after for pair in self.passes.kept if self._is_edited(pair))
        return tuple((found, self.pipeline_comparer.reaching(found.step_name)) for found in edited)

    @cached_property
    def definitions(self) -> tuple[DefinitionChange, ...]:
        return compare_definitions(self.before, self.after, self.changed)

    @cached_property
    def flags(self) -> FlagChanges:
        return compare_flags(self.before, self.after, self.changed)

    @cached_property
    def dependencies(self) -> DependencyChanges:
        return compare_dependencies(self.before, self.after, self.changed, self.moves)

    @cached_property
    def pipeline_comparer(self) -> PipelineComparer:
        return PipelineComparer(self.before, self.after, self.moves, self.passes.renamed_flags, self.flags.renamed)

    @cached_property
    def keeps_summaries(self) -> bool:
        """Whether the builders that the edits reach show that no pipeline changed."""
        edited = EditedBuilders(self.before, self.after, self.passes, self.pipeline_comparer)
        return edited.are_unchanged(self.changed, self.moves)

    @cached_property
    def pipelines(self) -> tuple[PipelineChange, ...]:
        """The pipelines that changed, helpers and their callers alike. A pass that was only renamed changes none."""
        return () if self.keeps_summaries else self.pipeline_comparer.changes(self.changed)

    def findings(self, rules: Iterable[str] | None = None, on_two_cores: bool = False) -> Matching:
        """The new, carried and fixed findings of `rules`, by default all."""

        def run(rule: str) -> tuple[list[Finding], list[Finding]]:
            old = check(self.before, [rule], self.changed, self.after)
            return old, check(self.after, [rule], self.changed, self.before)

        tasks = [partial(run, rule) for rule in in_running_order(enabled_rules(self.after, rules))]
        if on_two_cores:
            found = parallel.on_two_cores(self.before, tasks, self.after)
        else:
            found = [task() for task in progress(tasks, "Checking")]
        old, new = (sorted((f for sides in found for f in sides[side]), key=reading_order) for side in (0, 1))
        return match_findings(old, new, {**self.moves, **self.passes.renamed_flags})

    def new_warnings(self) -> list[tuple[Location, str]]:
        """What the parts asked for so far did not understand in a changed file, and did before."""
        known = {(self.moves.get(path, path), message) for (path, _), message in self.before.warnings}
        return [w for w in self.after.warnings if w[0].path in self.changed and (w[0].path, w[1]) not in known]

    def _is_edited(self, pair: PassPair) -> bool:
        old, new = pair.before.source, pair.after.source
        if old is None or new is None or new not in self.changed:
            return False
        return tokens(self.before.read(old)) != tokens(self.after.read(new))


def compare(before: Project, after: Project, moves: Mapping[str, str]) -> Comparison:
    """Compares two projects. `moves` gives the new path of each moved file, by its old path."""
    return Comparison(before, after, moves)


def compare_planned(project: Project, changes: ChangeSet) -> Comparison:
    """The project against what it would be after `changes`."""
    return Comparison(project, project.with_changes(changes), changes.moves)
