"""Which of the tree's files each file of the draft must see, and why."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from pipeline_planner._base.locations import encode
from pipeline_planner._model.build.targets import tablegen_outputs
from pipeline_planner._model.cpp.declared import Part, Symbol, declared_in
from pipeline_planner._model.cpp.entities import entities
from pipeline_planner._model.cpp.includes import Include, include_graph
from pipeline_planner._model.cpp.macros import macros
from pipeline_planner._model.cpp.sources import files_mentioning, outline, scans, words_of
from pipeline_planner._model.cpp.unnamed_uses import UnnamedUse, names_from_sibling_include, unnamed_uses
from pipeline_planner._model.file_kinds import CPP_SUFFIXES, SOURCE_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query
from pipeline_planner._refactor.engine.provenance import Origin
from pipeline_planner._refactor.reconcile.cpp.intents import Intent, Intents
from pipeline_planner._refactor.reconcile.cpp.macro_uses import defining_headers, macro_uses
from pipeline_planner._syntax.cpp.namespaces import innermost
from pipeline_planner._syntax.cpp.outline import Declaration


class IncludeNeed(NamedTuple):
    """A need for an include. One of `files` must have been read when the compiler comes to `offset`."""

    files: frozenset[str]
    what: str  # the name, or the thing as a sentence names it
    offset: int
    was_certain: bool  # its old place saw it under any conditions
    intent: Intent | None = None  # None for a macro, and for what is used without being named


def needs_of(intents: Intents, path: str) -> list[IncludeNeed]:
    return _needs(intents.draft.project, intents, path)


@query
def _needs(_: Project, intents: Intents, path: str) -> list[IncludeNeed]:
    kinds = (_of_names, _of_macros, _of_unnamed, _of_definitions, _of_generated_code)
    return [need for kind in kinds for need in kind(intents, path)]


def is_met(intents: Intents, path: str, need: IncludeNeed, includes: Sequence[Include]) -> bool:
    """Whether it is, if the file has only these includes."""
    graph = include_graph(intents.draft.project)
    if path in need.files or not need.was_certain:
        return path in need.files or any(i.header and need.files & graph.reached(i.header) for i in includes)
    return not need.files.isdisjoint(graph.certain_through(path, includes, need.offset))


def possibly_lost_operators(intents: Intents, path: str) -> Iterator[UnnamedUse]:
    """The operators that code from another file may have used, and no longer sees. No type shows that it does."""
    reached = include_graph(intents.draft.project).reached(path)
    for origin, code in _code_by_origin(intents, path).items():
        uses = unnamed_uses(intents.draft.base, origin, [old.declaration for old, _ in code])
        for use in (use for use in uses if use.evidence == "sign" and not _has_includes_of(intents, path, origin)):
            is_found = any(old.declaration.scope[: len(s := use.part.declaration.scope)] == s for old, _ in code)
            if is_found and all(copy.path not in reached for copy in intents.tracer.copies(use.part)):
                yield use


def reliance_of_others(intents: Intents, path: str, lost: Collection[str]) -> str | None:
    """Why the other headers of `path` need one of the `lost` files to be included before them, if they do."""
    base, short = intents.draft.base, intents.draft.base.profile.short
    graph, known = include_graph(base), macros(base)
    kept = include_graph(intents.draft.project).reached(path).intersection(scans(base)) - {path, *lost}
    for sibling in sorted(file for file in lost if file in scans(base)):
        scan = scans(base)[sibling]
        others = {header for header in kept - graph.reached(sibling) if sibling not in graph.reached(header)}
        for name in (define.name for define in scan.defines if define.name != scan.guard):
            if not known.at(sibling, len(base.read(sibling)), name) or name.startswith(("GET_", "GEN_", "DEBUG_TYPE")):
                continue
            for header in sorted(others.intersection(files_mentioning(base, name))):
                if all(
                    macro.path not in graph.reached(header) or macro.define.conditional for macro in known.named[name]
                ):
                    return f"{short(header)} reads the macro {name}, and does not include {short(sibling)} itself"
        offered = {encode(symbol.name) for symbol in declared_in(base, [sibling])[sibling].symbols}
        for header in (
            h for h, words in words_of(base, sorted(others)).items() if not offered.isdisjoint(words.split())
        ):
            if names := names_from_sibling_include(base, intents.draft.old_path(path) or sibling, header, sibling):
                return f"{short(header)} uses {names[0]}, and does not include {short(sibling)} itself"
    return None


def is_nested(intents: Intents, path: str, include: Include) -> bool:
    """Whether it stands inside a namespace or a declaration, so that the file's text is part of that."""
    found = outline(intents.draft.project, path)
    return bool(innermost(found.namespaces, include.span.start) or found.declaration_at(include.span.start))


def _of_names(intents: Intents, path: str) -> Iterator[IncludeNeed]:
    """Yields the includes that a file's names need. Each overload is a need of its own."""
    for intent in intents.in_file(path):
        before, use = intent.before, intent.use
        if not intent.targets or use.role in ("friend", "redeclared") or (before and before.role == "friend"):
            continue
        groups: dict[Sequence[str], list[Symbol]] = defaultdict(list)
        for target in intent.targets:
            groups[target.declaration.signature if target.declaration else ()].append(target)
        is_in_place = (use.role != "definition" and intent.path == use.path) or bool(use.ordinal)
        offset = use.reference.offsets[0] if is_in_place else len(intents.draft.text(path))
        had = {symbol.path for symbol in before.symbols} if before else set()
        was_certain = before is None or _was_certain(intents, Origin(before.path, before.reference.offsets[0]), had)
        for group in groups.values():
            yield IncludeNeed(frozenset(target.path for target in group), group[0].name, offset, was_certain, intent)


def _of_generated_code(intents: Intents, path: str) -> Iterator[IncludeNeed]:
    """Generated code in a moved body, such as a list of ops, needs the headers made from the same records."""
    draft = intents.draft
    outputs, before = tablegen_outputs(draft.base), include_graph(draft.base)
    for include in include_graph(draft.project).of(path):
        made, origin = outputs.get(include.header or ""), draft.text(path).origin_of(include.span.start)
        if made and origin and origin.path != draft.old_path(path) and not made.declares_passes:
            for header in sorted(before.reached(origin.path) - {origin.path}):
                others = (outputs.get(each.header or "") for each in before.of(header))
                if (new := draft.new_path(header)) and any(other and other.td_file == made.td_file for other in others):
                    yield IncludeNeed(frozenset([new]), f"what {include.spelled} names", include.span.start, True)


def _of_macros(intents: Intents, path: str) -> Iterator[IncludeNeed]:
    for use in macro_uses(intents.draft, path):
        if headers := defining_headers(intents.draft, use):
            was_certain = _was_certain(intents, use.origin, {macro.path for macro in use.before})
            yield IncludeNeed(headers, f"the macro {use.name}", use.offset, was_certain)


def _of_unnamed(intents: Intents, path: str) -> Iterator[IncludeNeed]:
    """Yields the includes that a file needs for what it uses without naming it. Code that keeps its includes needs
    whatever it may use. Code from another file needs what a type points to."""
    for origin, code in _code_by_origin(intents, path).items():
        keeps_includes, (last, end) = _has_includes_of(intents, path, origin), code[-1]
        for part, what, evidence in unnamed_uses(intents.draft.base, origin, [_arrived(*pair) for pair in code]):
            files = frozenset(copy.path for copy in intents.tracer.copies(part))
            has_stayed = part.path != origin and intents.draft.new_path(part.path) in files
            if files and (evidence == "type" or (keeps_includes and has_stayed)):
                entity = entities(intents.draft.base).of(part) if part.path.endswith(SOURCE_SUFFIXES) else None
                was_seen = part.path != origin or part.declaration.span.start < last.declaration.span.start
                # Of what a header declares, only the header is needed.
                if was_seen and (entity is None or entity.is_private):
                    was_certain = _was_certain(intents, Origin(origin, last.declaration.span.start), {part.path})
                    yield IncludeNeed(files, what, end.declaration.span.end, was_certain)


def _of_definitions(intents: Intents, path: str) -> Iterator[IncludeNeed]:
    """A definition from another file needs its declaration, or a constant would be private and a mismatch unseen."""
    known = entities(intents.draft.base)
    for origin, code in _code_by_origin(intents, path).items():
        for old, new in code if origin != intents.draft.old_path(path) and path.endswith(SOURCE_SUFFIXES) else ():
            entity = known.of(old) if old.declaration.kind in ("function", "variable") else None
            declared = [part for part in known.parts(entity) if part.path == entity.home != origin] if entity else []
            if files := frozenset(copy.path for part in declared for copy in intents.tracer.copies(part)):
                yield IncludeNeed(files, old.declaration.name, new.declaration.span.start, True)


def _code_by_origin(intents: Intents, path: str) -> dict[str, list[tuple[Part, Part]]]:
    """Each declaration as it was and as it is."""
    found = defaultdict(list)
    for declaration in outline(intents.draft.project, path).declarations:
        if (old := intents.tracer.original(new := Part(path, declaration))) and old.path.endswith(CPP_SUFFIXES):
            found[old.path].append((old, new))
    return found


def _arrived(old: Part, new: Part) -> Declaration:
    """As much of the old declaration as the new one has: a function that became a declaration left its body."""
    found = old.declaration
    if found.kind == "function" and found.body and not new.declaration.defines:
        return found._replace(span=found.span._replace(end=found.body.start))
    return found


def _has_includes_of(intents: Intents, path: str, origin: str) -> bool:
    """Whether the file is `origin`, or started as a copy of it."""
    first = intents.draft.text(path).origin_of(0)
    return origin == intents.draft.old_path(path) or (first is not None and first.path == origin)


def _was_certain(intents: Intents, place: Origin, files: set[str]) -> bool:
    graph = include_graph(intents.draft.base)
    return place.path in files or bool(files & graph.certain_through(place.path, graph.of(place.path), place.offset))
