"""The answers of `planner pipeline`, as documents."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from pipeline_planner._base.locations import Location
from pipeline_planner._pipelines import terms
from pipeline_planner._pipelines.index import Pipelines
from pipeline_planner._pipelines.settings import flag_values
from pipeline_planner._pipelines.steps import Evaluation, OptionSetting, Pipeline, PipelineStep, Setting, flatten
from pipeline_planner._pipelines.terms import Ref, Term
from pipeline_planner._pipelines.textual import option_text, value_text
from pipeline_planner._render.documents.encoding import document

State = Literal["runs", "off", "undecided"]

STATES: dict[bool | None, State] = {True: "runs", False: "off", None: "undecided"}


@dataclass(frozen=True)
class ListedPipeline:
    name: str
    kind: Literal["registered", "builder", "runtime"]
    builder: str
    path: str
    line: int
    description: str
    passes: int
    """How many it may run, under any settings."""
    is_complete: bool
    """False when evaluation stopped at a limit, so that `passes` says nothing."""


@document("pipelines")
@dataclass(frozen=True)
class PipelineList:
    pipelines: list[ListedPipeline]


@dataclass(frozen=True)
class ShownSetting:
    kind: Literal["flag", "option", "parameter"]
    name: str
    type: str
    value: str | None
    default: str | None
    is_given: bool
    choices: list[str]
    description: str
    variable: str
    path: str
    line: int


@dataclass(frozen=True)
class ShownOption:
    name: str
    """The name as a textual pipeline spells it; empty when that is not known."""
    field: str
    value: str
    is_known: bool
    is_default: bool


@dataclass(frozen=True)
class ShownCondition:
    text: str
    holds: bool | None


@dataclass(frozen=True)
class ShownGuard:
    text: str
    term: Any
    """A constant, `{"setting", "kind"}`, `{"unknown"}` or `{"op", "args"}`."""
    conditions: list[ShownCondition]
    """The parts that must all hold."""


@dataclass(frozen=True)
class ShownCall:
    function: str
    path: str
    line: int


@dataclass(frozen=True)
class ShownStep:
    kind: Literal["pass", "nest", "slot", "unknown"]
    name: str
    runs: bool | None
    """Whether the step runs; null when only the running compiler can tell."""
    guard: ShownGuard | None
    """The step's condition, beyond that of the step around it."""
    repeats: str
    path: str
    line: int
    ops: list[str]
    options: list[ShownOption]
    factory: str
    origin: str
    """Where a pass's flag comes from: `tree`, `upstream` or `guessed`."""
    called_through: list[ShownCall]
    at_run_time: "list[RunTimePipeline]"
    """The pipelines that may be built and run at this step."""
    steps: "list[ShownStep]"


@dataclass(frozen=True)
class RunTimePipeline:
    name: str
    steps: list[ShownStep] | None
    """The pipeline's steps; null unless `--expand` asks for them."""
    is_certain: bool = False
    """Whether it is known to run whenever its step does."""


@dataclass(frozen=True)
class ShownGap:
    path: str
    line: int
    message: str


@dataclass(frozen=True)
class ListedCall:
    flag: str
    state: State
    inside: str | None
    """The flag of the pass that runs it from within itself."""
    path: str
    line: int
    phase: str = ""
    backend: str = ""
    strategy: str = ""
    """With `--command`: the phase, the back end, and what the IR must select for it to run."""


@document("pipeline")
@dataclass(frozen=True)
class PipelineAnswer:
    pipeline: ListedPipeline
    anchor: str
    settings: list[ShownSetting]
    steps: list[ShownStep]
    warnings: list[ShownGap]
    passes: list[ListedCall] = field(default_factory=list)
    """Each call of `steps`, in order."""


@document("pipeline-coverage")
@dataclass(frozen=True)
class Coverage:
    places: int
    counts: dict[str, int]
    not_understood: list[ShownGap]


def listing(index: Pipelines, with_functions: bool) -> PipelineList:
    """Where nothing is registered, the functions are all that there is to list."""
    with_functions = with_functions or not any(pipeline.kind == "registered" for pipeline in index.all)
    wanted = [p for p in index.all if with_functions or p.kind == "registered" or index.is_run_by_a_tool(p)]
    evaluations = [index.symbolic(pipeline) for pipeline in wanted]
    return PipelineList([_listed(each) for each in evaluations if each.steps or each.pipeline.kind == "registered"])


def pipeline_answer(
    index: Pipelines, pipeline: Pipeline, flags: Mapping[str, str], options: Mapping[str, str], expand: bool
) -> PipelineAnswer:
    evaluation = index.evaluate(pipeline, flags, options)
    tree = _Tree(index, flags, expand, [pipeline], dict(evaluation.values))
    return _answer(evaluation, index.given(evaluation, flags, options), tree)


def composed_answer(index: Pipelines, evaluation: Evaluation, flags: Mapping[str, str]) -> PipelineAnswer:
    """The answer for an evaluation whose steps hold their inner pipelines already."""
    tree = _Tree(index, flags, True, [], dict(evaluation.values), is_composed=True)
    return _answer(evaluation, flag_values(evaluation.settings, flags), tree)


def _answer(evaluation: Evaluation, given: Mapping[Ref, Term], tree: "_Tree") -> PipelineAnswer:
    steps = tree.steps(evaluation.steps, True)
    return PipelineAnswer(
        _listed(tree.index.symbolic(evaluation.pipeline)),
        evaluation.anchor,
        [_setting(setting, given) for setting in evaluation.settings],
        steps,
        [ShownGap(*location, message) for location, message in evaluation.warnings],
        list(listed_calls(steps)),
    )


def listed_calls(
    steps: Iterable[ShownStep], inside: str | None = None, reached: bool | None = True
) -> Iterator[ListedCall]:
    """Lists the passes in order, each before those that it runs. `reached` is whether the steps around them run."""
    for step in steps:
        runs = reached and step.runs if step.runs is not False else False
        holder = step.name if step.kind == "pass" else inside
        if step.kind == "pass":
            yield ListedCall(step.name, STATES[runs], inside, step.path, step.line)
        for inner in step.at_run_time:
            yield from listed_calls(inner.steps or (), holder, runs if inner.is_certain else None)
        yield from listed_calls(step.steps, holder, runs)


def coverage(places: Iterable[tuple[Location, str, str]]) -> Coverage:
    places = list(places)
    counts = Counter(status for _, status, _ in places)
    gaps = [ShownGap(*location, reason) for location, status, reason in places if status == "not-understood"]
    return Coverage(len(places), {"not-understood": 0} | dict(sorted(counts.items())), gaps)


def _listed(evaluation: Evaluation) -> ListedPipeline:
    pipeline = evaluation.pipeline
    count = sum(placed.step.kind == "pass" for placed in flatten(evaluation.steps))
    return ListedPipeline(
        pipeline.name,
        pipeline.kind,
        pipeline.builder,
        *pipeline.location,
        pipeline.description,
        count,
        not evaluation.exceeded,
    )


def _setting(setting: Setting, given: Mapping[Ref, Term]) -> ShownSetting:
    def text(value: Term) -> str | None:
        return value_text(value, setting.choices) or (terms.describe(value) if terms.is_constant(value) else None)

    return ShownSetting(
        *setting.ref,
        setting.type,
        text(given.get(setting.ref, setting.default)),
        text(setting.default),
        setting.ref in given,
        [spelled for spelled, _ in setting.choices],
        setting.description,
        setting.variable,
        *setting.location,
    )


def _option(option: OptionSetting) -> ShownOption:
    text = option_text(option)
    value = text or terms.describe(option.value)
    return ShownOption(option.name, option.field, value, text is not None, not option.is_changed)


@dataclass
class _Tree:
    index: Pipelines
    flags: Mapping[str, str]
    expand: bool
    expanded: list[Pipeline]
    """The pipelines expanded so far. Each is expanded where it first occurs, which also ends any recursion."""
    values: Mapping[Ref, Term]
    is_composed: bool = False

    def steps(self, steps: Iterable[PipelineStep], outer: Term) -> list[ShownStep]:
        return [self._step(step, terms.without(step.condition, outer)) for step in steps]

    def _step(self, step: PipelineStep, guard: Term) -> ShownStep:
        return ShownStep(
            step.kind,
            step.name,
            step.runs,
            None if guard is True else self._guard(guard),
            step.repeats,
            *step.location,
            list(step.ops),
            [_option(option) for option in step.options],
            step.factory,
            step.origin,
            [ShownCall(call.function, *call.location) for call in step.chain],
            self._at_run_time(step),
            self.steps(step.children, step.condition),
        )

    def _guard(self, guard: Term) -> ShownGuard:
        parts = [
            ShownCondition(terms.describe(c), terms.truth(terms.substitute(c, self.values)))
            for c in terms.conjuncts(guard)
        ]
        return ShownGuard(terms.describe(guard), terms.to_data(guard), parts)

    def _at_run_time(self, step: PipelineStep) -> list[RunTimePipeline]:
        if self.is_composed:
            return [RunTimePipeline(each.name, self.steps(each.steps, True), each.is_certain) for each in step.inner]
        return [self._inner(step, pipeline) for pipeline in self.index.behind(step)]

    def _inner(self, step: PipelineStep, pipeline: Pipeline) -> RunTimePipeline:
        if not self.expand or step.runs is False or pipeline in self.expanded:
            return RunTimePipeline(pipeline.name, None)
        self.expanded.append(pipeline)
        evaluation = self.index.evaluate_behind(step, pipeline, self.flags)
        return RunTimePipeline(
            pipeline.name, replace(self, values=dict(evaluation.values)).steps(evaluation.steps, True)
        )
