"""The pipelines of a tree that keeps its passes in lists."""

from collections.abc import Mapping
from functools import cached_property

from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.passes.structs import environment_variables
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines import terms
from pipeline_planner._pipelines.index import Pipelines
from pipeline_planner._pipelines.lists.functions import ListFunctions
from pipeline_planner._pipelines.literals import EMPTY_LIST
from pipeline_planner._pipelines.steps import Evaluation, Pipeline, PipelineStep, Setting
from pipeline_planner._pipelines.terms import Apply, Ref, Term, Unknown


class ListPipelines(Pipelines):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._run_by_flag: dict[str, list[Pipeline]] = {}

    @cached_property
    def _lists(self) -> ListFunctions:
        return ListFunctions(self.definitions, self.catalog)

    @property
    def files(self) -> list[str]:
        return self._lists.files

    @cached_property
    def disabling(self) -> Setting | None:
        """The variable that skips passes by name; None in a revision without one."""
        name = self._lists.convention.disabling_variable
        place = environment_variables(self._project).get(name)
        return Setting(Ref("flag", name), EMPTY_LIST, "list", place, name) if place else None

    def symbolic(self, pipeline: Pipeline) -> Evaluation:
        evaluation = super().symbolic(pipeline)
        return evaluation._replace(settings=(*evaluation.settings, self.disabling)) if self.disabling else evaluation

    def run_by(self, flag: str) -> list[Pipeline]:
        """The pass's apply method, and the functions of its source that run passes and that no method there is seen to
        call."""
        if flag not in self._run_by_flag:
            self._run_by_flag[flag] = self._run_by(flag)
        return self._run_by_flag[flag]

    def evaluate_behind(self, step: PipelineStep, pipeline: Pipeline, flags: Mapping[str, str]) -> Evaluation:
        evaluation = super().evaluate_behind(step, pipeline, flags)
        found = pass_index(self._project).by_flag[step.name]
        if pipeline.builder == f"{found.factories[0]}::{self._lists.convention.apply_method}":
            return evaluation
        called = Unknown(f"the pass calls {pipeline.name}")
        steps = (
            each._replace(guard=terms.all_of([called, each.guard]), condition=terms.all_of([called, each.condition]))
            for each in evaluation.steps
        )
        return evaluation._replace(steps=tuple(steps))

    def _run_by(self, flag: str) -> list[Pipeline]:
        found = pass_index(self._project).by_flag.get(flag)
        if not found or not found.source:
            return []
        in_source = self._runtime_by_file.get(found.source, [])
        called = {call.function for each in in_source for step in self.symbolic(each).steps for call in step.chain}
        passes = {name for each in pass_index(self._project).in_source(found.source) for name in each.factories}
        others = passes.difference(found.factories)
        own = (p for p in in_source if p.builder not in called and p.builder.rpartition("::")[0] not in others)
        return [pipeline for pipeline in own if self.symbolic(pipeline).steps]

    def fill_in(self, evaluation: Evaluation, given: Mapping[Ref, Term]) -> Evaluation:
        filled = super().fill_in(evaluation, given)
        if not self.disabling or not isinstance(names := given.get(ref := self.disabling.ref), Apply):
            return filled
        for name in names.operands:
            if name not in pass_index(self._project).by_flag:
                self._project.warn(self.disabling.location, f"{ref.name} takes exact names, and no pass is {name!r}")

        def skipped(step: PipelineStep) -> PipelineStep:
            absent = terms.negation(terms.apply("contains", ref, step.name))
            return step._replace(guard=False, condition=terms.all_of([step.condition, absent]))

        steps = (
            skipped(step) if step.name in names.operands and can_be_skipped(step) else step for step in filled.steps
        )
        return filled._replace(steps=tuple(steps))

    def _is_flag(self, name: str) -> bool:
        return name in environment_variables(self._project)

    def _find_in(self, path: str) -> list[Pipeline]:
        return list(self._lists.pipelines_in(path))

    def _evaluate(self, pipeline: Pipeline, given: Mapping[Ref, Term] | None) -> Evaluation:
        from pipeline_planner._pipelines.lists.evaluation import evaluate_list

        evaluation = evaluate_list(self.definitions, self.catalog, self._lists, pipeline, given)
        return evaluation._replace(files=frozenset(self._queries.files_read()))


def can_be_skipped(step: PipelineStep) -> bool:
    """Whether a pass manager runs the step, which is what looks at the disabling variable."""
    return step.kind == "pass" and not step.factory
