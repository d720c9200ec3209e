"""Accounts for each word that spells a moved, renamed or deleted name where lookup does not reach."""

import re
from collections.abc import Iterator

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import Location, Span, decode, encode, line_at
from pipeline_planner._base.naming import listed
from pipeline_planner._model.cpp.declared import Symbol
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import files_mentioning, outline, scans
from pipeline_planner._model.file_kinds import CPP_SUFFIXES
from pipeline_planner._model.queries.declared import file_index
from pipeline_planner._model.queries.inputs import Files
from pipeline_planner._refactor.reconcile.cpp.intents import Intents
from pipeline_planner._syntax.cpp.namespaces import innermost
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings

_FRAGMENT_SUFFIXES = (".def", ".inc", ".inl")
_INCLUDE = re.compile(rb'include[^"<\n]*["<]([^">\n]+)')


def check_leftovers(intents: Intents) -> None:
    """Refuses for a file that is compiled and not modelled; warns of code under `#if 0`."""
    draft = intents.draft
    gone = {symbol.name: symbol for symbol in intents.tracer.displaced if symbol.name.isidentifier()}
    if not gone:
        return
    for paths, why in (
        (_outside(intents, gone), "lies outside the profile's roots"),
        (_fragments(intents), "is a fragment"),
    ):
        for path in paths:
            if found := list(_places(draft.project.read(path), gone)):
                reason = f"{path} names {listed(name for name, _ in found)}, and {why}, so it cannot be updated"
                raise Refusal(
                    RefusalKind.UNSUPPORTED, reason, [f"{Location(path, line)}: {name}" for name, line in found]
                )
    for path in files_mentioning(draft.project, *gone):
        for branch in (branch for branch in scans(draft.project)[path].conditionals if branch.is_dead):
            for name, _ in _places(Span(branch.start, branch.end).of(draft.text(path)), gone):
                draft.warn(f"{draft.location(path, branch.start)}: code that is never compiled still names {name}")


def _outside(intents: Intents, gone: dict[str, Symbol]) -> Iterator[str]:
    """The files beyond the model that see a header which has lost a name."""
    base, graph = intents.draft.base, include_graph(intents.draft.base)
    homes = {symbol.path for symbol in gone.values()}
    spellings = {graph.spelling(header) for header in {*homes, *graph.dependents(*homes)}}
    for path, includes in file_index(base, _spelled_includes, Files(CPP_SUFFIXES, everywhere=True)).items():
        if not base.is_modelled(path) and not path.startswith("third_party/") and not spellings.isdisjoint(includes):
            yield path


def _spelled_includes(data: bytes) -> tuple[str, ...]:
    """Those in comments too, which errs on the safe side."""
    return tuple(map(decode, _INCLUDE.findall(data)))


def _fragments(intents: Intents) -> Iterator[str]:
    """The files whose text is compiled inside the namespace of another, and not inside one of its declarations."""
    project, graph = intents.draft.project, include_graph(intents.draft.project)
    names = [symbol.name for symbol in intents.tracer.displaced]
    for path in sorted({*project.files(*_FRAGMENT_SUFFIXES), *files_mentioning(project, *names)}):
        is_plain = path in scans(project) and scans(project)[path].guard
        for includer in () if is_plain else graph.includers(path):
            found = outline(project, includer)
            for start in (include.span.start for include in graph.of(includer) if include.header == path):
                is_read = path in scans(project) and not innermost(found.namespaces, start)
                if not is_read and not found.declaration_at(start):
                    yield path


def _places(data: bytes, gone: dict[str, Symbol]) -> Iterator[tuple[str, int]]:
    pattern = re.compile(rb"(?<![\w.])(?<!->)(?:%s)\b" % b"|".join(map(encode, gone)))
    return (
        (decode(word[0]), line_at(data, word.start())) for word in pattern.finditer(blank_comments_and_strings(data))
    )
