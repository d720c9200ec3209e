"""Puts the explorer's data, styles and scripts into one HTML file."""

import base64
import hashlib
import html
import json
from collections.abc import Callable, Iterable
from importlib.resources import files as package_files
from string import Template
from typing import NamedTuple

from pipeline_planner._advice.suggestions import RankedCandidate
from pipeline_planner._compare.comparison import Comparison
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._render.documents.encoding import plain
from pipeline_planner._render.documents.findings import finding_record
from pipeline_planner._render.explorer.changes import changes_data
from pipeline_planner._render.explorer.origin import ReportedCommit
from pipeline_planner._render.explorer.pipelines import pipelines_data
from pipeline_planner._render.explorer.structure import FileTable, graph_data, passes_data, targets_data
from pipeline_planner._render.text.suggestions import gain_text
from pipeline_planner._rules.baseline import BaselinedCheck

_SCRIPTS = (
    "model",
    "dom",
    "terms",
    "places",
    "graph",
    "lane",
    "pipelines",
    "passes",
    "search",
    "findings",
    "changes",
    "main",
)


class ChangeView(NamedTuple):
    title: str
    comparison: Comparison
    plan: Plan | None = None


def explorer_page(
    project: Project,
    origin: ReportedCommit,
    outcome: BaselinedCheck,
    suggestions: Callable[[], Iterable[RankedCandidate] | None],
    change: ChangeView | None,
) -> bytes:
    """Builds the explorer's HTML file. `suggestions` is called last, and gives None if they were not looked for. With a
    change, `project` is the tree after it."""
    files = FileTable()
    data = {
        "origin": origin,
        "graph": graph_data(project, files),
        "targets": targets_data(project, files),
        "passes": passes_data(project, files),
        "pipelines": pipelines_data(project, files),
        "findings": [finding_record(finding) for finding in outcome.findings],
        "accepted": len(outcome.accepted),
        "changes": change and changes_data(change.comparison, change.title, change.plan, files),
        "files": list(files.numbers),
        "suggestions": None if (found := suggestions()) is None else list(map(_suggestion, found)),
    }
    script = "\n".join(['"use strict";', *(_asset(f"{name}.js") for name in _SCRIPTS)])
    page = Template(_asset("page.html")).substitute(
        title=html.escape(plain(origin.name)),
        style=_asset("explorer.css"),
        # No `<` is left, so nothing from the tree can end the element or open a comment in it.
        data=json.dumps(plain(data), separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page.encode()


def _suggestion(suggestion: RankedCandidate) -> dict[str, str]:
    candidate = suggestion.candidate
    return {"command": str(candidate.action), "why": candidate.why, "gain": gain_text(suggestion.gain)}


def _asset(name: str) -> str:
    return (package_files("pipeline_planner._render.explorer") / "assets" / name).read_text(encoding="utf-8")
