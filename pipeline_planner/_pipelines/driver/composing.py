"""Fills the slots of the driver's pipeline, and adds the pipelines that its passes run."""

from collections.abc import Iterable, Iterator, Mapping

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.naming import did_you_mean
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines import terms
from pipeline_planner._pipelines.catalog import upstream_flags
from pipeline_planner._pipelines.definition_files import Found
from pipeline_planner._pipelines.driver.targets import active_plugins, chosen_backends
from pipeline_planner._pipelines.evaluator.types import struct_and_bases
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.schedule import ScheduledPass, parse_schedule
from pipeline_planner._pipelines.settings import LEVELS, assignments, default_at, flag_values
from pipeline_planner._pipelines.steps import (
    Evaluation,
    InnerPipeline,
    OptionSetting,
    Pipeline,
    PipelineStep,
    flatten,
)
from pipeline_planner._pipelines.terms import Ref, Term, Unknown
from pipeline_planner._profiles.driver import Driver
from pipeline_planner._syntax.cpp.bodies.nodes import last_name

Steps = tuple[PipelineStep, ...]

_TEXT_PARSER = "parsePassPipeline"
_MAX_PIPELINES = 5_000


class Composer:
    def __init__(self, project: Project, flags: Mapping[str, str]) -> None:
        self._project = project
        self._flags = flags
        self._index = pipelines(project)
        self._driver = project.profile.table(Driver)
        self._open: list[Pipeline] = []  # those being composed, which ends any recursion
        self.backends = chosen_backends(project, flags)
        self.evaluations: list[Evaluation] = []
        self.problems: list[str] = list(self.backends.problems)

    def compose(self, pipeline: Pipeline, given: Mapping[Ref, Term]) -> Steps:
        """A pipeline's steps under the flags, and under the options or parameters in `given`."""
        if pipeline in self._open:
            return ()
        if len(self.evaluations) > _MAX_PIPELINES:
            raise InputError(f"{pipeline.location}: the command runs more than {_MAX_PIPELINES:,} pipelines")
        symbolic = self._index.symbolic(pipeline)
        lowest = {setting.ref: default_at(setting, LEVELS[0]) for setting in symbolic.settings if setting.levels}
        evaluation = self._index.fill_in(symbolic, {**lowest, **flag_values(symbolic.settings, self._flags), **given})
        self.evaluations.append(evaluation)
        self._open.append(pipeline)
        steps = tuple(self._steps(evaluation.steps, {ref: v for ref, v in evaluation.values if ref.kind != "flag"}))
        self._open.pop()
        return steps

    def _steps(self, steps: Iterable[PipelineStep], constants: Mapping[Ref, Term]) -> Iterator[PipelineStep]:
        for written in steps:
            condition = terms.substitute(written.condition, constants) if constants else written.condition
            if condition is False or (written.kind == "slot" and written.runs is False):
                continue
            step = written._replace(condition=condition, children=tuple(self._steps(written.children, constants)))
            if step.kind == "slot":
                yield from self._filled(step)
            elif step.kind == "pass":
                yield self._with_inner(step)
            elif step.kind != "nest" or step.children:
                yield step

    def _with_inner(self, step: PipelineStep) -> PipelineStep:
        if step.runs is False:
            return step
        options = {Ref("option", option.name): option.value for option in step.options}
        composed = ((p.name, self.compose(p, options)) for p in self._index.run_by(step.name))
        # A pass decides from the IR whether to run a pipeline at all, unless it only hands over to the back ends.
        inner = (InnerPipeline(name, steps, self._reaches_backend(steps)) for name, steps in composed if steps)
        return step._replace(inner=tuple(inner))

    def _reaches_backend(self, steps: Steps) -> bool:
        return any(
            step.factory in self._driver.backend_methods or any(inner.is_certain for inner in step.inner)
            for step, *_ in flatten(steps)
        )

    def _filled(self, slot: PipelineStep) -> Iterator[PipelineStep]:
        if slot.factory in self._driver.backend_methods:
            yield self._with_backends(slot)
        elif slot.factory in self._driver.plugin_methods:
            for plugin in active_plugins(self._project, self._flags):
                yield from _under(slot, self._method(plugin, slot))
        elif slot.name.endswith(_TEXT_PARSER) and isinstance(text := slot.arguments[0], str):
            entries = parse_schedule(f"any({text})").passes
            yield from _under(slot, (step for entry in entries for step in self._from_text(entry, slot)))
        else:
            composed = ((p.name, self._called(p, slot)) for p in self._index.filling(slot))
            yield slot._replace(inner=tuple(InnerPipeline(name, steps, False) for name, steps in composed if steps))

    def _with_backends(self, slot: PipelineStep) -> PipelineStep:
        composed = ((name, self._method(struct, slot)) for name, struct in self.backends.classes.items())
        inner = tuple(InnerPipeline(name, steps, self.backends.is_certain, True) for name, steps in composed if steps)
        # What is not known here is how the pipeline is cached, not whether it runs.
        return slot._replace(inner=inner, guard=_known_part(slot.guard), condition=_known_part(slot.condition))

    def _method(self, struct: Found, slot: PipelineStep) -> Steps:
        """The steps that a class's method adds at a slot."""
        for owner in struct_and_bases(self._index.definitions, self._index.catalog, struct):
            name = f"{owner.definition.qualified}::{slot.factory}"
            if method := next((p for p in self._index.all if p.kind == "builder" and p.builder == name), None):
                return self._called(method, slot)
        return ()

    def _called(self, builder: Pipeline, slot: PipelineStep) -> Steps:
        """A builder's steps when it gets a slot's arguments. Its other parameters are not known."""
        refs = (setting.ref for setting in self._index.symbolic(builder).settings if setting.ref.kind != "flag")
        given: dict[Ref, Term] = {ref: Unknown(ref.name) for ref in refs}
        if builder.builder.endswith(f"::{slot.factory}"):
            pairs = zip(self._index.parameters(builder), slot.arguments, strict=False)
            given |= {Ref("parameter", name): value for name, value in pairs if terms.is_constant(value)}
        return self.compose(builder, given)

    def _from_text(self, entry: ScheduledPass, slot: PipelineStep) -> Steps:
        options = assignments(entry.options)
        if registered := next((p for p in self._index.all if (p.kind, p.name) == ("registered", entry.flag)), None):
            steps = self.compose(registered, self._index.given(self._index.symbolic(registered), {}, options))
        else:
            own = pass_index(self._project).by_flag
            if entry.flag not in own and entry.flag not in upstream_flags():
                self.problems.append(f"no pass `{entry.flag}` is known{did_you_mean(entry.flag, own)}")
            op = entry.nests[-1][0] if entry.nests else ""
            if entry.flag in own and op.endswith(".func") and last_name(own[entry.flag].anchor) == "ModuleOp":
                self.problems.append(f"`{entry.flag}` runs on a module, so the compiler rejects it in `{op}`")
            texts = {name: text or "true" for name, text in options.items()}
            written = tuple(OptionSetting(name, name, text, None, ((text, text),)) for name, text in texts.items())
            step = PipelineStep("pass", entry.flag, slot.location, options=written, chain=slot.chain)
            steps = (self._with_inner(step._replace(origin="tree" if entry.flag in own else "upstream")),)
        for ops in reversed(entry.nests):
            steps = (PipelineStep("nest", ops[0], slot.location, children=steps, ops=ops),)
        return steps


def _under(slot: PipelineStep, steps: Iterable[PipelineStep]) -> Iterator[PipelineStep]:
    """The steps in the place of a slot, and so under its guard."""
    for step in steps:
        yield step._replace(
            guard=terms.all_of([slot.guard, step.guard]),
            condition=terms.all_of([slot.condition, step.condition]),
            children=tuple(_under(slot, step.children)),
        )


def _known_part(guard: Term) -> Term:
    parts = terms.conjuncts(guard)
    return terms.all_of(part for part in parts if not any(isinstance(leaf, Unknown) for leaf in terms.leaves(part)))
