"""The explorer's data on what differs between two commits, or what a plan would change."""

from collections.abc import Mapping
from difflib import SequenceMatcher
from itertools import zip_longest

from pipeline_planner._compare.comparison import Comparison
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.steps import Pipeline, flatten
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._render.documents.findings import finding_record
from pipeline_planner._render.explorer.spelling import ValueSpelling
from pipeline_planner._render.explorer.structure import Data, FileTable, graph_data, inline_svg
from pipeline_planner._render.graphs.change_view import change_graph
from pipeline_planner._render.text.diff import notable_sections

_CONTEXT_STEPS = 2

_Line = tuple[str, str, str]  # a step's name, its nests and its guard


def changes_data(comparison: Comparison, title: str, plan: Plan | None, files: FileTable) -> Data:
    findings = comparison.findings()
    renamed = comparison.passes.renamed_flags
    picture = change_graph(comparison, title)
    evaluations = (
        (change.pipeline, _lines(comparison.before, change.before), _lines(comparison.after, change.after))
        for change in sorted(comparison.pipelines, key=lambda change: change.pipeline.kind != "registered")
    )
    return {
        "title": title,
        "steps": plan.steps if plan else (),
        "warnings": plan.warnings if plan else (),
        "sections": [section for section in notable_sections(comparison) if section.items != picture.notes],
        "aboutPipelines": picture.notes,
        "picture": inline_svg(comparison.after, picture) if picture.nodes else "",
        "graphBefore": graph_data(comparison.before, files),
        "pipelines": [
            {"name": pipeline.name, "hunks": _hunks(old, new, renamed)} for pipeline, old, new in evaluations
        ],
        "newFindings": [finding_record(finding) for finding in findings.new],
        "fixedFindings": [finding_record(finding) for finding in findings.fixed],
    }


def _lines(project: Project, pipeline: Pipeline | None) -> list[_Line]:
    if pipeline is None:
        return []
    evaluation = pipelines(project).symbolic(pipeline)
    spelling = ValueSpelling(evaluation.settings)
    return [
        (step.name, " / ".join(" | ".join(ops) for ops in nests), spelling.guard(step.guard))
        for step, nests, _ in flatten(evaluation.steps)
    ]


def _hunks(old: list[_Line], new: list[_Line], renamed: Mapping[str, str]) -> list[list[Data]]:
    """Rows of a side-by-side diff. A pass that was only renamed stands beside itself, unmarked."""
    followed = [(renamed.get(name, name), nests, guard) for name, nests, guard in old]
    return [
        [
            {"changed": tag != "equal", "before": left, "after": right}
            for tag, old_start, old_end, new_start, new_end in group
            for left, right in zip_longest(old[old_start:old_end], new[new_start:new_end])
        ]
        for group in SequenceMatcher(None, followed, new, autojunk=False).get_grouped_opcodes(_CONTEXT_STEPS)
    ]
