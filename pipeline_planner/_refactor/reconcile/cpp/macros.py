"""Gives code the macros that it had, and no others, without changing what they mean to the code around it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from pipeline_planner._base.locations import Span, encode, line_start
from pipeline_planner._base.naming import listed
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.macros import macros
from pipeline_planner._model.cpp.sources import outline, scans, words_of
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES, SOURCE_SUFFIXES
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.provenance import Text, joined
from pipeline_planner._refactor.reconcile.cpp.macro_uses import MacroUse, changed_macros, defining_headers, macro_uses
from pipeline_planner._syntax.cpp.conditionals import enclosing
from pipeline_planner._syntax.cpp.edits.conditions import under_conditions
from pipeline_planner._syntax.cpp.edits.includes import below_includes
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings, comment_above, with_blank_line


def reconcile_macros(draft: Draft, paths: Iterable[str], includes_are_final: bool) -> None:
    """Gives these files the macros that their code needs. Until the includes are final, a macro that an include can
    give is left to that."""
    edits = {}
    for path in paths:
        uses = changed_macros(draft, path)
        uses = [use for use in uses if includes_are_final or (use.before and not defining_headers(draft, use))]
        edits[path] = list(_edits(draft, path, uses)) if uses else []
    for path, found in edits.items():
        draft.edit(path, found)


def delete_unused_macros(draft: Draft) -> None:
    """Deletes the macros that a source defined only for code that has left it."""
    for path in [p for p in draft.changes().written if p.endswith(SOURCE_SUFFIXES) and p in scans(draft.project)]:
        if (old_path := draft.old_path(path)) is None or not scans(draft.project)[path].defines:
            continue
        data, scan = draft.text(path), scans(draft.project)[path]
        used = {use.name for use in macro_uses(draft, path)}
        own = {define.name for define in scan.defines if not define.conditional} - {"DEBUG_TYPE", *used}
        selecting = {name for include in scan.includes for name in include.macros}
        lost = {n for n in own - selecting if data.count(encode(n)) < draft.base.read(old_path).count(encode(n))}
        spans = [Span(comment_above(data, d.span.start), d.span.end) for d in scan.macro_directives if d.name in lost]
        draft.edit(path, [Edit(*with_blank_line(data, span)) for span in spans])
        if lost:
            draft.step(f"Delete {listed(sorted(lost))} from {draft.base.profile.short(path)}", "nothing uses it now")


def _edits(draft: Draft, path: str, uses: Sequence[MacroUse]) -> Iterator[Edit]:
    short = draft.base.profile.short(path)
    by_name = defaultdict(list)
    for use in uses:
        by_name[use.name].append(use)
    for_file = [same[0] for same in by_name.values() if _may_define_for_file(draft, same)]
    if for_file:
        at, is_below = below_includes(draft.text(path))
        text = _definitions(draft, for_file)
        yield insertion(at, b"\n" + text if is_below else text + b"\n")
        draft.step(f"Define {listed(use.name for use in for_file)} in {short}", "code there needs the macro")
    by_region: dict[Span, dict[str, MacroUse]] = defaultdict(dict)
    for use in uses:
        if by_name[use.name][0] not in for_file and (region := _region(draft, use)):
            by_region[region].setdefault(use.name, use)
    for region, named in by_region.items():
        saving = b"".join(encode(f'#pragma push_macro("{name}")\n#undef {name}\n') for name in named)
        restoring = b"".join(encode(f'#pragma pop_macro("{name}")\n') for name in named)
        yield insertion(region.start, saving + _definitions(draft, named.values()))
        yield insertion(region.end, restoring)
        why = "the macro must mean there what it meant before, and stay as it is for other code"
        draft.step(f"Save and restore {listed(named)} around its use in {short}", why)


def _may_define_for_file(draft: Draft, uses: Sequence[MacroUse]) -> bool:
    """Whether a definition at the top of a source serves all its uses, and touches nothing else."""
    path, name, before = uses[0].path, uses[0].name, uses[0].before
    if path.endswith(HEADER_SUFFIXES) or not before or any(use.before != before for use in uses):
        return False
    reached = include_graph(draft.project).reached(path)
    if any(macro.path in reached for macro in macros(draft.project).named.get(name, ())):
        return False
    had, offsets = macros(draft.base), {use.offset for use in uses}
    spelled = words_of(draft.project, [path])[path]
    others = (offset for offset in _places(draft.text(path), name) if offset not in offsets)
    origins = (draft.text(path).origin_of(offset) for offset in others) if encode(f" {name} ") in spelled else ()
    return all(origin is None or had.at(*origin, name) == before for origin in origins)


def _places(data: bytes, word: str) -> Iterator[int]:
    return (found.start() for found in re.finditer(rb"\b%s\b" % encode(word), blank_comments_and_strings(data)))


def _region(draft: Draft, use: MacroUse) -> Span | None:
    """The lines of the declaration that holds the use, with each `#if` around it that came from the same file."""
    data, found = draft.text(use.path), outline(draft.project, use.path)
    owner = found.declaration_at(use.offset)
    for branch in scans(draft.project)[use.path].conditionals:
        origin = data.origin_of(branch.whole.start)
        is_carried = origin is not None and origin.path == use.origin.path != draft.old_path(use.path)
        if branch.whole.covers(use.offset) and (is_carried or owner is None) and not found.declaration_at(branch.start):
            return branch.whole
    return owner.extent if owner and line_start(data, owner.extent.start) == owner.extent.start else None


def _definitions(draft: Draft, uses: Iterable[MacroUse]) -> Text:
    """The old definitions, in their order and each under its conditions."""
    found = sorted({macro for use in uses for macro in use.before}, key=lambda macro: (macro.path, macro.define.line))
    texts = []
    for path, define in found:
        data = Text.original(path, draft.base.read(path))
        branches = enclosing(scans(draft.base)[path].conditionals, define.span.start)
        texts.append((data, branches, data.part(*define.span)))
    return joined(under_conditions(texts, Text.part))
