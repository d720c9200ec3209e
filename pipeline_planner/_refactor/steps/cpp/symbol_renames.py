"""Gives a function, type or constant another name. Its users are left to `reconcile`."""

import re
from collections import defaultdict
from collections.abc import Iterator

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import Span, encode
from pipeline_planner._model.cpp.declared import Part
from pipeline_planner._model.cpp.entities import Entity, entities
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import file_names, files_mentioning
from pipeline_planner._model.cpp.symbols import NameUse, symbols
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.provenance import Origin
from pipeline_planner._syntax.cpp.references import KEYWORDS
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings

_MEMBER_ACCESS = re.compile(rb"(?:\.|->)\s*$")


def rename_entity(draft: Draft, entity: Entity, name: str) -> None:
    """`entity` is the base's; the draft may have moved it."""
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) or name in KEYWORDS:
        raise InputError(f"{name!r} cannot name a function or a type")
    origins = list(_places(draft.base, entity))
    spans: dict[str, list[Span]] = defaultdict(list)
    for path in {*draft.changes().written, *filter(None, (draft.new_path(origin.path) for origin in origins))}:
        for origin in origins:
            spans[path] += (Span(start, start + len(entity.name)) for start in draft.text(path).offsets_of(origin))
    for path, found in spans.items():
        draft.edit(path, [draft.renaming(path, span, name) for span in dict.fromkeys(found)])
    current = draft.renamed_symbols.get(entity.qualified, entity.qualified)
    draft.rename_symbol(current, current.removesuffix(entity.name) + name)
    draft.step(f"Rename {entity.name} to {name}", "it was asked for")


def _places(project: Project, entity: Entity) -> Iterator[Origin]:
    """Where the name stands and lookup does not lead to it: declarations, their comments, and constructors."""
    known, word = entities(project), re.compile(rb"\b%s\b" % encode(entity.name))
    parts = [*known.parts(entity), *known.forward_declarations(entity)]
    for path, found in parts:
        comment = word.finditer(project.read(path), found.extent.start, found.span.start)
        yield from (Origin(path, each.start()) for each in comment)
        yield from [Origin(path, found.name_offset)] if found.name == entity.name else []
    if any(found.kind == "class" for _, found in parts):
        seeing = (p for p in files_mentioning(project, entity.name) if entity.home in include_graph(project).reached(p))
        for path in seeing:
            yield from _within_classes(project, entity, path, parts)


def _within_classes(project: Project, entity: Entity, path: str, parts: list[Part]) -> Iterator[Origin]:
    """A class's name is also a member of it, and of each class that derives from it."""
    code, names = blank_comments_and_strings(project.read(path)), file_names(project, path)
    uses = symbols(project).bindings_where(path, lambda reference: entity.name in reference.parts)
    looked_up = {offset for use in uses for offset in use.reference.offsets[: _looked_up_parts(project, entity, use)]}
    declared = {part.declaration.name_offset for part in entities(project).in_file(path) if part not in parts}
    for found in re.finditer(rb"\b%s\b" % encode(entity.name), code):
        start = found.start()
        is_own = any(part.path == path and part.declaration.span.covers(start) for part in parts)
        is_other = _MEMBER_ACCESS.search(code, max(start - 8, 0), start) or names.is_local((entity.name,), start)
        if start not in looked_up and start not in declared and (is_own or not is_other):
            line = code[code.rfind(b"\n", 0, start) + 1 : start]
            yield from [] if line.lstrip().startswith(b"#") else [Origin(path, start)]


def _looked_up_parts(project: Project, entity: Entity, use: NameUse) -> int:
    """How many parts of a name either mean something else, or are respelled by the repair."""
    if use.binding:
        return use.binding.length if entity in entities(project).meant_by(use) else len(use.reference.parts)
    is_in_class = use.owner is not None and bool(use.owner.bases or use.owner.qualifier)
    return 0 if is_in_class and use.reference.parts[0] == entity.name else len(use.reference.parts)
