"""The explorer's data on pipelines. Guards stay symbolic, so that the page can decide them as switches change."""

from collections.abc import Iterable

from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.steps import Evaluation, PipelineStep, Setting, flatten
from pipeline_planner._pipelines.terms import Apply, Enumerator, Term, refs, to_data, without
from pipeline_planner._render.explorer.spelling import Choices, ValueSpelling
from pipeline_planner._render.explorer.structure import Data, FileTable


def pipelines_data(project: Project, files: FileTable) -> Data:
    """Pipelines share most of their steps and settings, so they refer to them by number."""
    tables = _Tables(project, files)
    listed = [tables.pipeline(evaluation) for evaluation in pipelines(project).everything() if evaluation.steps]
    return {"all": listed, "steps": tables.steps, "settings": tables.settings}


def term_data(term: Term) -> object:
    """Converts a term to JSON data. Unlike in `to_data`, an enumerator keeps its number, by which guards order it."""
    if isinstance(term, Enumerator):
        return {"enumerator": str(term), "number": term.number}
    return (
        {"op": term.operator, "args": list(map(term_data, term.operands))} if isinstance(term, Apply) else to_data(term)
    )


def _choices_data(choices: Choices) -> list[tuple[str, object]]:
    return [(spelled, term_data(value)) for spelled, value in choices]


class _Tables:
    def __init__(self, project: Project, files: FileTable) -> None:
        self.steps: list[Data] = []
        self.settings: list[Data] = []
        self._index = pipelines(project)
        self._files = files
        self._numbers: dict[str, int] = {}
        self._behind: dict[tuple[object, ...], list[str]] = {}

    def pipeline(self, evaluation: Evaluation) -> Data:
        pipeline = evaluation.pipeline
        guarding = {ref for placed in flatten(evaluation.steps) for ref in refs(placed.step.guard)}
        return {
            "name": pipeline.name,
            "kind": pipeline.kind,
            "builder": pipeline.builder,
            "description": pipeline.description,
            "at": self._files.at(*pipeline.location),
            "anchor": evaluation.anchor,
            "steps": self._steps(evaluation.steps, True, ValueSpelling(evaluation.settings)),
            "settings": [self._setting(setting, setting.ref in guarding) for setting in evaluation.settings],
        }

    def _steps(self, steps: Iterable[PipelineStep], granted: Term, spelling: ValueSpelling) -> list[int]:
        return [self._numbered(self.steps, self._step(step, granted, spelling)) for step in steps]

    def _step(self, step: PipelineStep, granted: Term, spelling: ValueSpelling) -> Data:
        guard = without(step.guard, granted)
        key = (step.kind, step.name, step.factory, step.location)
        if key not in self._behind:
            self._behind[key] = [pipeline.name for pipeline in self._index.behind(step)]
        optional = {
            "guard": guard is not True and {"text": spelling.guard(guard), "term": term_data(guard)},
            "ops": step.ops,
            "repeats": step.repeats,
            "options": [
                {
                    "name": option.name or option.field,
                    "text": spelling.value(option.value, option.choices),
                    "term": term_data(option.value),
                    "choices": _choices_data(option.choices),
                }
                for option in step.options
                if option.is_changed
            ],
            "behind": self._behind[key],
            "steps": self._steps(step.children, step.guard, spelling),
        }
        required = {"kind": step.kind, "name": step.name, "at": self._files.at(*step.location)}
        return required | {name: value for name, value in optional.items() if value}

    def _setting(self, setting: Setting, is_guarding: bool) -> int:
        entry = {
            "kind": setting.ref.kind,
            "name": setting.ref.name,
            "variable": setting.variable,
            "type": setting.type,
            "default": term_data(setting.default),
            "choices": _choices_data(setting.choices),
            "description": setting.description,
            "guards": is_guarding,
        }
        return self._numbered(self.settings, entry)

    def _numbered(self, table: list[Data], entry: Data) -> int:
        number = self._numbers.setdefault(repr(entry), len(table))
        if number == len(table):
            table.append(entry)
        return number
