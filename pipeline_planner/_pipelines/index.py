"""The pipelines of a project, and the questions that can be asked of them."""

import posixpath
from collections.abc import Collection, Mapping
from functools import cached_property, partial

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.naming import choose, did_you_mean
from pipeline_planner._base.progress import progress
from pipeline_planner._model.cpp.sources import CPP_FILES
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.passes.structs import uses_lists
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import file_index, query, query_of
from pipeline_planner._pipelines.catalog import Catalog
from pipeline_planner._pipelines.definition_index import definition_index
from pipeline_planner._pipelines.names import names_of, with_unique_names
from pipeline_planner._pipelines.reads import EVALUATED_FILES, PipelineQueries
from pipeline_planner._pipelines.settings import filled_in, flag_names, flag_values, parse_value
from pipeline_planner._pipelines.steps import Evaluation, Pipeline, PipelineStep, flatten
from pipeline_planner._pipelines.terms import Ref, Term, describe
from pipeline_planner._pipelines.usage import Reach, Usage, reaching, summarise
from pipeline_planner._source.facts import digest
from pipeline_planner._syntax.cpp.bodies.name_scan import read_flag_names
from pipeline_planner._syntax.cpp.bodies.nodes import last_name


class Pipelines:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.definitions = definition_index(project)
        self.catalog = Catalog(self.definitions)
        self._queries = PipelineQueries(self.definitions, self.catalog)
        self._symbolic: dict[Pipeline, Evaluation] = {}

    @property
    def files(self) -> list[str]:
        """The files that may hold a pipeline."""
        return self.definitions.builder_files

    @cached_property
    def all(self) -> list[Pipeline]:
        """Lists the registered pipelines by name; then, in the order of the files, builders with their helpers and
        functions that run a pipeline of their own."""
        paths = (path for path in self.files if not self.definitions.is_test(path))
        found = [pipeline for path in paths for pipeline in self.in_file(path)]
        named = with_unique_names(found, self._project.profile.short)
        return sorted(named, key=lambda p: (p.kind != "registered", p.name if p.kind == "registered" else ""))

    def in_file(self, path: str) -> list[Pipeline]:
        """The pipelines of one file. Unlike in `all`, two of them or of different files may have the same name."""
        return self._queries.answer(path, "pipelines", partial(self._find_in, path))

    def find(self, name: str) -> Pipeline:
        """The pipeline that a user named by its registered name or its C++ builder, qualified or not."""
        name = name.removeprefix("--")
        exact = [pipeline for pipeline in self.all if pipeline.name == name]
        return choose("pipeline", name, exact or self.all, names_of, lambda pipeline: pipeline.name)

    def symbolic(self, pipeline: Pipeline) -> Evaluation:
        """The steps under any settings. Only a branch that a constant rules out is missing."""
        if pipeline not in self._symbolic:
            self._symbolic[pipeline] = self._cached_evaluation(pipeline, None)
        return self._symbolic[pipeline]

    def evaluate(
        self, pipeline: Pipeline, flags: Mapping[str, str] | None = None, options: Mapping[str, str] | None = None
    ) -> Evaluation:
        """The steps under these settings, as a command line spells them, and the defaults. Those that are off stay."""
        evaluation = self.symbolic(pipeline)
        if evaluation.exceeded:
            raise InputError(f"{evaluation.exceeded.location}: {evaluation.exceeded.message}")
        return self.fill_in(evaluation, self.given(evaluation, flags or {}, options or {}))

    def evaluate_behind(self, step: PipelineStep, pipeline: Pipeline, flags: Mapping[str, str]) -> Evaluation:
        """One of `behind(step)`, under these flags and the options that the step gives its pass."""
        evaluation = self.symbolic(pipeline)
        given = flag_values(evaluation.settings, flags)
        given |= {Ref("option", option.name): option.value for option in step.options}
        return self.fill_in(evaluation, given)

    def parameters(self, pipeline: Pipeline) -> list[str]:
        """The names of a builder's parameters."""
        functions = (found.definition for found in self.definitions.in_file(pipeline.location.path))
        return [each.text for function in functions if function.start == pipeline.offset for each in function.members]

    def fill_in(self, evaluation: Evaluation, given: Mapping[Ref, Term]) -> Evaluation:
        """A symbolic evaluation under these values and the defaults."""
        pipeline = evaluation.pipeline
        if any(placed.step.repeats for placed in flatten(evaluation.steps)):
            unrolled = self._cached_evaluation(pipeline, given)
            if unrolled.exceeded:
                raise InputError(f"{unrolled.exceeded.location}: {unrolled.exceeded.message}")
            settings = tuple(dict.fromkeys((*evaluation.settings, *unrolled.settings)))
            evaluation = evaluation._replace(steps=unrolled.steps, settings=settings)
        for gap in evaluation.gaps:
            self._project.warn(*gap)
        return filled_in(evaluation, given)

    def given(self, evaluation: Evaluation, flags: Mapping[str, str], options: Mapping[str, str]) -> dict[Ref, Term]:
        """The values of the settings that the user named. One that exists and decides nothing here is let through."""
        read = {name for s in evaluation.settings if s.ref.kind == "flag" for name in flag_names(s)}
        own = {s.ref.name: s for s in evaluation.settings if s.ref.kind != "flag"}
        for is_flag, names, known in ((True, flags, read), (False, options, own.keys())):
            for name in names:
                if name not in known:
                    self._check_unused(evaluation, name, is_flag, known)
        values = {own[name].ref: parse_value(own[name], text) for name, text in options.items() if name in own}
        return flag_values(evaluation.settings, flags) | values

    def everything(self) -> list[Evaluation]:
        return [self.symbolic(pipeline) for pipeline in progress(self.all, "Evaluating pipelines")]

    def affected_by(self, paths: Collection[str]) -> list[Pipeline]:
        """The pipelines whose evaluation read one of these files."""
        return [p for p in progress(self.all, "Evaluating pipelines") if not self._files(p).isdisjoint(paths)]

    def evaluate_part(self, part: int, parts: int) -> None:
        """Leaves in the cache the pipelines of one of so many parts of the files."""
        paths = [path for path in self.files if not self.definitions.is_test(path)]
        for path in paths[part * len(paths) // parts : (part + 1) * len(paths) // parts]:
            for pipeline in self.in_file(path):
                self._files(pipeline)

    def _files(self, pipeline: Pipeline) -> frozenset[str]:
        return self._queries.files(pipeline.location.path, _question(pipeline, None)) or self.symbolic(pipeline).files

    def is_run_by_a_tool(self, pipeline: Pipeline) -> bool:
        """Whether it is a function beside a `main` that runs passes of its own choosing."""
        is_tool = pipeline.kind == "runtime" and "main" in self.definitions.scans[pipeline.location.path].names.split()
        return is_tool and any(placed.step.kind != "slot" for placed in flatten(self.symbolic(pipeline).steps))

    def run_by(self, flag: str) -> list[Pipeline]:
        """The pipelines that a pass builds and runs from inside itself."""
        found = pass_index(self._project).by_flag.get(flag)
        own = self._runtime_by_file.get(found.source or "", []) if found else []
        passes = pass_index(self._project).in_source(found.source) if found and found.source and own else []
        others = {other.class_name for other in passes if other is not found}
        return [p for p in own if last_name(p.builder.rpartition("::")[0]) not in others and self.symbolic(p).steps]

    @cached_property
    def _runtime_by_file(self) -> dict[str, list[Pipeline]]:
        by_file: dict[str, list[Pipeline]] = {}
        for pipeline in self.all:
            # That method builds a pipeline only to ask which dialects it needs.
            if pipeline.kind == "runtime" and last_name(pipeline.builder) != "getDependentDialects":
                by_file.setdefault(pipeline.location.path, []).append(pipeline)
        return by_file

    def filling(self, slot: PipelineStep) -> list[Pipeline]:
        """The builders that may stand behind a slot: the tree's methods of that name, and the builders of the slot's
        own directory that are handed around as callbacks."""
        methods = [p for p in self.all if p.kind == "builder" and slot.factory and last_name(p.builder) == slot.factory]
        directory = posixpath.dirname(slot.location.path)
        callbacks = [p for p in self.all if p.is_callback and posixpath.dirname(p.location.path) == directory]
        return [p for p in (callbacks if slot.factory and callbacks else methods) if self.symbolic(p).steps]

    def behind(self, step: PipelineStep) -> list[Pipeline]:
        """What may run at this step, and is built only at run time."""
        return self.run_by(step.name) if step.kind == "pass" else self.filling(step) if step.kind == "slot" else []

    def reaching(self, flag: str) -> list[Reach]:
        """Every place at which a pipeline may run the pass: directly first, then through run-time pipelines."""
        return reaching(self.usage, flag, self.symbolic)

    @property
    def usage(self) -> Usage:
        """A summary of all evaluations, which is much quicker to load than they are."""
        return _usage(self._project, self._upstream_passes)

    @cached_property
    def _upstream_passes(self) -> str:
        return digest(self.catalog.submodule)

    def _find_in(self, path: str) -> list[Pipeline]:
        from pipeline_planner._pipelines.entries import pipelines_in

        return list(pipelines_in(self.definitions, self.catalog, path))

    def _cached_evaluation(self, pipeline: Pipeline, given: Mapping[Ref, Term] | None) -> Evaluation:
        compute = partial(self._evaluate, pipeline, given)
        return self._queries.answer(pipeline.location.path, _question(pipeline, given), compute)._replace(
            pipeline=pipeline
        )

    def _evaluate(self, pipeline: Pipeline, given: Mapping[Ref, Term] | None) -> Evaluation:
        from pipeline_planner._pipelines.evaluation import evaluate

        evaluation = evaluate(self.definitions, self.catalog, pipeline, given)
        return evaluation._replace(files=frozenset(self._queries.files_read()))

    def _is_flag(self, name: str) -> bool:
        return is_compiler_flag(self._project, name)

    def _check_unused(self, evaluation: Evaluation, name: str, is_flag: bool, known: Collection[str]) -> None:
        pipeline = evaluation.pipeline
        if self._is_flag(name) if is_flag else name in evaluation.options:
            what = describe(Ref("flag" if is_flag else "option", name))
            self._project.warn(pipeline.location, f"{what} changes none of the steps that {pipeline.name} adds")
        elif is_flag:
            raise InputError(f"no flag is named {name!r}{did_you_mean(name, known)}")
        else:
            names = sorted({*known, *evaluation.options})
            hint = did_you_mean(name, names) or (f"; it has {', '.join(names)}" if names else "")
            raise InputError(f"{pipeline.name} has no option {name!r}{hint}")


@query_of(EVALUATED_FILES, stored=True)
def _usage(project: Project, _upstream_passes: str) -> Usage:
    return summarise(pipelines(project).everything(), pipelines(project).behind)


def is_compiler_flag(project: Project, name: str) -> bool:
    return any(name in names for names in file_index(project, read_flag_names, CPP_FILES).values())


def _question(pipeline: Pipeline, given: Mapping[Ref, Term] | None) -> object:
    return pipeline.kind, pipeline.offset, pipeline.is_driven, given if given is None else sorted(given.items())


@query
def pipelines(project: Project) -> Pipelines:
    if uses_lists(project):
        from pipeline_planner._pipelines.lists.index import ListPipelines

        return ListPipelines(project)
    return Pipelines(project)
