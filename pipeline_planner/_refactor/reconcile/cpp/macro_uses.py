"""Pairs each word of the draft that is or was a macro with the definitions that it had, and those that it has."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pipeline_planner._base.locations import decode
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.macros import USES_DEBUG_TYPE, Definitions, Macro, macros
from pipeline_planner._model.cpp.sources import scans
from pipeline_planner._model.file_kinds import CPP_SUFFIXES, HEADER_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.provenance import Origin
from pipeline_planner._syntax.cpp.text import blank, blank_comments_and_strings

_WORD = re.compile(rb"\b[A-Za-z_]\w*")


class MacroUse(NamedTuple):
    path: str
    offset: int  # of the word, or of the macro or fragment that brings it in
    name: str
    origin: Origin
    before: Definitions
    after: Definitions
    is_implied: bool  # upstream's debug macros read it


def macro_uses(draft: Draft, path: str) -> list[MacroUse]:
    return _listed_uses(draft.project, draft, path)


@query
def _listed_uses(_: Project, draft: Draft, path: str) -> list[MacroUse]:
    return list(_uses(draft, path))


def changed_macros(draft: Draft, path: str) -> list[MacroUse]:
    """The uses that no longer mean what they did."""
    return [use for use in macro_uses(draft, path) if not _is_kept(draft, use)]


def defining_headers(draft: Draft, use: MacroUse) -> frozenset[str]:
    """The header whose include gives the macro its old meaning, if there is one."""
    homes = {macro.path for macro in use.before}
    home = draft.new_path(homes.pop()) if len(homes) == 1 else None
    if home is None or not home.endswith(HEADER_SUFFIXES):
        return frozenset()
    at_end = macros(draft.project).at(home, len(draft.text(home)), use.name)
    return frozenset([home] if _are_same(draft, use.before, at_end) else [])


def words_with_origin(draft: Draft, path: str) -> Iterator[tuple[int, str, Origin]]:
    """The words of the base's C++ in this file that are a macro's name anywhere, each with its offset and origin."""
    old, new, text = macros(draft.base), macros(draft.project), draft.text(path)
    for offset, word in _words(draft, path):
        is_macro = word in old.named or word in new.named or word in USES_DEBUG_TYPE
        if is_macro and (origin := text.origin_of(offset)) and origin.path.endswith(CPP_SUFFIXES):
            yield offset, word, origin


def _uses(draft: Draft, path: str) -> Iterator[MacroUse]:
    old, new = macros(draft.base), macros(draft.project)
    for offset, word, origin in words_with_origin(draft, path):
        names = [word]
        for name in names:
            before, after = old.at(*origin, name), new.at(path, offset, name)
            if before or after:
                is_implied = name == "DEBUG_TYPE" and not USES_DEBUG_TYPE.isdisjoint(names)
                yield MacroUse(path, offset, name, origin, before, after, is_implied)
            behind = [word for macro in before for word in old.words_behind(macro)]
            names += dict.fromkeys(w for w in (*behind, *["DEBUG_TYPE"] * (name in USES_DEBUG_TYPE)) if w not in names)


def _words(draft: Draft, path: str) -> Iterator[tuple[int, str]]:
    """Yields the words of the code and of `#if` lines; and those of each file without a guard, where it is included."""
    project, scan = draft.project, scans(draft.project)[path]
    lines = [*(each.span for each in scan.macro_directives), *(each.span for each in scan.includes)]
    for found in _WORD.finditer(blank(blank_comments_and_strings(draft.text(path)), lines)):
        if (word := decode(found[0])) != scan.guard:
            yield found.start(), word
    for include in include_graph(project).of(path):
        if (
            (header := include.header)
            and header in project
            and not (header in scans(project) and _is_guarded(draft, header))
        ):
            own = {define.name for define in scans(project)[header].defines} if header in scans(project) else set()
            words = dict.fromkeys(map(decode, _WORD.findall(blank_comments_and_strings(project.read(header)))))
            yield from ((include.span.start, word) for word in words if word not in own)


def _is_guarded(draft: Draft, header: str) -> bool:
    return bool(scans(draft.project)[header].guard) or b"#pragma once" in draft.project.read(header)


def _is_kept(draft: Draft, use: MacroUse) -> bool:
    if use.is_implied and (not use.before or (use.after and not use.path.endswith(HEADER_SUFFIXES))):
        return True  # code logs under the name of the source that it is in
    return _are_same(draft, use.before, use.after)


def _are_same(draft: Draft, before: Definitions, after: Definitions) -> bool:
    def is_same(old: Macro, new: Macro) -> bool:
        origin = draft.text(new.path).origin_of(new.define.span.start)
        is_alike = (old.define.text, old.define.has_parameters) == (new.define.text, new.define.has_parameters)
        tests = macros(draft.base).tests_of(old), macros(draft.project).tests_of(new)
        return (is_alike or origin == (old.path, old.define.span.start)) and tests[0] == tests[1]

    return len(before) == len(after) and all(map(is_same, before, after))
