"""Checks that each file still sees all that its code uses, whether by name or not."""

from collections.abc import Iterable

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.reconcile.cpp.includers import broken_includes
from pipeline_planner._refactor.reconcile.cpp.intents import Intents
from pipeline_planner._refactor.reconcile.cpp.needs import is_met, needs_of, possibly_lost_operators, reliance_of_others


def check_includes(intents: Intents, paths: Iterable[str]) -> None:
    draft, graph = intents.draft, include_graph(intents.draft.project)
    for path in paths:
        for need in needs_of(intents, path):
            if not is_met(intents, path, need, graph.of(path)):
                home = min(need.files)
                lack = "would not include" if home.endswith(HEADER_SUFFIXES) else "cannot see into"
                reason = f"{path} needs {need.what}, and {lack} {home}"
                place = draft.location(path, min(need.offset, len(draft.text(path)) - 1))
                raise Refusal(RefusalKind.BINDING, reason, [f"{place}: needed here or above"])
        had = include_graph(draft.base).reached(draft.old_path(path) or path)
        lost = [header for header in had if draft.new_path(header) == header and header not in graph.reached(path)]
        if why := reliance_of_others(intents, path, lost):
            raise Refusal(RefusalKind.BINDING, f"{path} would lose an include that it needs: {why}")
        for use in possibly_lost_operators(intents, path):
            draft.warn(f"the code that moves to {path} saw the {use.what} at {use.part}; include that if it uses it")


def check_include_targets(draft: Draft) -> None:
    """Each include that found a file must find that file, wherever either has gone."""
    for path, include, header in broken_includes(draft):
        reason = f'in {path}, the include of "{include.spelled}" would no longer find {header}'
        raise Refusal(RefusalKind.BINDING, reason, [str(draft.location(path, include.span.start))])
