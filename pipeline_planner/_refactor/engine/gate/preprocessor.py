"""Checks that the preprocessor treats each piece of code as it did: the same macros, under the same conditions."""

from collections.abc import Iterable, Iterator

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._model.cpp.declared import Part
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.macros import Definitions, macros
from pipeline_planner._model.cpp.sources import outline, scans
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.reconcile.cpp.guards import repeated_without_guard
from pipeline_planner._refactor.reconcile.cpp.intents import Intents
from pipeline_planner._refactor.reconcile.cpp.macro_uses import changed_macros, words_with_origin
from pipeline_planner._syntax.cpp.conditionals import enclosing


def check_macros(draft: Draft, paths: Iterable[str]) -> None:
    for path in paths:
        for use in changed_macros(draft, path):
            place = draft.location(path, use.offset)
            evidence = [
                f"{place}: used here",
                *_places(use.before, "what it was"),
                *_places(use.after, "what it would be"),
            ]
            change = "change its meaning" if use.before and use.after else "be lost" if use.before else "capture a name"
            raise Refusal(RefusalKind.BINDING, f"the macro {use.name} would {change} in {path}", evidence)
        if path in draft.changes().paths:
            _check_macros_of_includers(draft, path)


def check_conditions(intents: Intents, paths: Iterable[str]) -> None:
    draft = intents.draft
    for path in paths:
        for declaration in outline(draft.project, path).declarations:
            new = Part(path, declaration)
            if (old := intents.tracer.original(new)) and _tests(draft.base, old) != _tests(draft.project, new):
                reason = f"{declaration.name or 'code'} would be compiled under other conditions in {path}"
                raise Refusal(RefusalKind.BINDING, reason, [f"{old}: defined here"])


def check_guards(draft: Draft, paths: Iterable[str]) -> None:
    for header in repeated_without_guard(draft):
        raise Refusal(RefusalKind.CONFLICT, f"{header} has no guard, and would be included twice")
    for path in paths:
        guard, old_path = scans(draft.project)[path].guard, draft.old_path(path)
        is_new = guard and not (old_path and scans(draft.base)[old_path].guard == guard)
        if is_new and (others := [macro for macro in macros(draft.project).named[guard] if macro.path != path]):
            reason = f"{path} would have the guard {guard}, which is taken"
            raise Refusal(RefusalKind.CONFLICT, reason, [str(macro.location) for macro in others])


def _check_macros_of_includers(draft: Draft, path: str) -> None:
    """Checks a header under the macros of the files that include it. A header's code also means what the macros of each
    includer make of it."""
    old, new = macros(draft.base), macros(draft.project)
    for offset, name, origin in words_with_origin(draft, path):
        if origin.path == draft.old_path(path) or name == "DEBUG_TYPE" or old.at(*origin, name):
            continue
        for project, known, header in ((draft.base, old, origin.path), (draft.project, new, path)):
            graph = include_graph(project)
            for includer in sorted(graph.dependents(header)) if header.endswith(HEADER_SUFFIXES) else ():
                first = next(i for i in graph.of(includer) if i.header and header in graph.reached(i.header))
                if found := known.at(includer, first.span.start, name):
                    reason = (
                        f"{includer} defines the macro {name} before it includes {header}, which changes the moved code"
                    )
                    evidence = [f"{draft.location(path, offset)}: used here", *_places(found, "defined here")]
                    raise Refusal(RefusalKind.BINDING, reason, evidence)


def _places(definitions: Definitions, what: str) -> Iterator[str]:
    return (f"{macro.location}: {what}" for macro in definitions)


def _tests(project: Project, part: Part) -> set[tuple[str, bool]]:
    branches = enclosing(scans(project)[part.path].conditionals, part.declaration.span.start)
    return {test for branch in branches for test in branch.tests}
