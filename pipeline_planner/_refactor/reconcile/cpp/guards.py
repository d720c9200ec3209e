"""Gives a guard to a header that has none, and that a change makes some source include twice."""

from collections.abc import Iterator

from pipeline_planner._base.locations import encode, line_start
from pipeline_planner._edits.edit import insertion
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import outline, scans
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.cpp.new_files import free_guard
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings


def guard_repeated_headers(draft: Draft) -> None:
    for header in list(repeated_without_guard(draft)):
        text, guard = draft.text(header), free_guard(draft.project, header)
        code = blank_comments_and_strings(text)
        start = line_start(text, len(code) - len(code.lstrip()))
        ending = b"" if text.endswith(b"\n") else b"\n"
        opening, closing = encode(f"#ifndef {guard}\n#define {guard}\n\n"), encode(f"\n#endif // {guard}\n")
        draft.edit(header, [insertion(start, opening), insertion(len(text), ending + closing)])
        draft.step(f"Give {draft.base.profile.short(header)} a guard", "a source now includes it twice")


def repeated_without_guard(draft: Draft) -> Iterator[str]:
    """The headers that define something, have no guard, and are newly read twice by one file."""
    project, graph = draft.project, include_graph(draft.project)
    reached = {file for path in draft.changes().written if path in scans(project) for file in graph.reached(path)}
    for header in sorted(file for file in reached if file.endswith(HEADER_SUFFIXES) and file in scans(project)):
        is_open = not scans(project)[header].guard and b"#pragma once" not in project.read(header)
        if is_open and any(found.defines for found in outline(project, header).declarations):
            old = draft.old_path(header)
            if _is_repeated(project, header) and not (old and _is_repeated(draft.base, old)):
                yield header


def _is_repeated(project: Project, header: str) -> bool:
    graph = include_graph(project)
    includers = set(graph.includers(header))
    return len(includers) > 1 and any(len(includers & graph.reached(path)) > 1 for path in graph.dependents(header))
