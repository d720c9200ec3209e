"""Gives a new stage a compile phase, modelled on the one that the old stage runs in.

if (from < Phase::Old) {          ->   if (from < Phase::New) { begin("New"); buildNew(pm); end("New"); }
  begin("Old");                        if (to == Phase::New) return;
  buildNew(pm); buildOld(pm);
  end("Old");                          if (from < Phase::Old) { begin("Old"); buildOld(pm); end("Old"); }
}                                      if (to == Phase::Old) return;
if (to == Phase::Old) return;
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import Span, encode, indentation, line_end, line_start, starts_line
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._model.cpp.sources import files_mentioning
from pipeline_planner._model.flags.prefixes import hyphenated
from pipeline_planner._profiles.lifecycle import Lifecycle, Phases
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.provenance import Origin
from pipeline_planner._refactor.steps.calls.builder_files import call_file
from pipeline_planner._refactor.steps.options.batch import EditBatch
from pipeline_planner._refactor.steps.stages.wiring import above_old_options, old_calls
from pipeline_planner._syntax.cpp.parsed import Node, parts, text_of
from pipeline_planner._syntax.cpp.pass_calls import layout
from pipeline_planner._syntax.cpp.pass_calls.chains import (
    CallFile,
    ancestors,
    concatenated,
    descendants,
    span_of,
    statement_at,
)
from pipeline_planner._syntax.cpp.pass_calls.variables import uses_in, words_in
from pipeline_planner._syntax.cpp.text import comment_above


class _PhaseBlock(NamedTuple):
    """The code that runs one phase."""

    file: CallFile
    phase: str
    entry: Node  # the `if` that skips it
    exit: Node  # the `if` that stops after it
    before: list[Node]  # the statements up to the new stage's call
    after: list[Node]
    call: Node  # of the old stage


def add_phase(draft: Draft, callers: Sequence[Origin], name: str, builder: str) -> None:
    """Splits the phase around each of these calls of the old builder, after that of the new `builder`. Warns instead if
    the driver has phases, and they are not written as the profile says."""
    phases = draft.base.profile.table(Lifecycle).phases
    if not phases.enum or not files_mentioning(draft.base, phases.enum):
        return
    try:
        blocks = list(_blocks(draft, phases, callers, builder))
        if len({block.phase for block in blocks}) != 1:
            raise Refusal(RefusalKind.UNSUPPORTED, "the old stage does not run in exactly one phase")
        edits = _edits(draft, phases, blocks, name)
    except Refusal as refusal:
        draft.warn(f"left for you: give the new stage a compile phase in {phases.enum}, since {refusal.reason}")
        return
    for path, own in edits.items():
        draft.edit(path, own)
    old = blocks[0].phase
    draft.step(f"Add the phase {hyphenated(name)} before {hyphenated(old)}", "a compilation can stop or resume there")


def _blocks(draft: Draft, phases: Phases, callers: Sequence[Origin], builder: str) -> Iterator[_PhaseBlock]:
    for file, call in old_calls(EditBatch(draft), callers):
        guards = ((outer, _phase_tested(phases, outer)) for outer in ancestors(call))
        entry, phase = next(((outer, phase) for outer, phase in guards if phase), (call, ""))
        if not phase:
            continue
        place, stop = draft.location(file.path, entry.start_byte), entry.next_named_sibling
        if call.parent != entry.child_by_field_name("consequence") or entry.child_by_field_name("alternative"):
            raise Refusal(RefusalKind.UNSUPPORTED, f"the phase at {place} does not always run the old stage")
        if stop is None or _phase_tested(phases, stop) != phase:
            raise Refusal(RefusalKind.UNSUPPORTED, f"no early exit follows the phase at {place}")
        statements = parts(call.parent)
        cut = max(at for at, node in enumerate(statements[: statements.index(call)], 1) if builder in text_of(node))
        before, after = statements[:cut], statements[cut:]
        is_on_own_lines = all(starts_line(file.data, node.start_byte) for node in (entry, *statements, stop))
        if layout.has_directive(file.data, entry.start_byte, stop.end_byte) or not is_on_own_lines:
            raise Refusal(RefusalKind.UNSUPPORTED, f"the phase at {place} has an `#if`, or a line with two statements")
        if shared := [use.name for node in after for use in uses_in(node) if use.declaration in before]:
            raise Refusal(RefusalKind.UNSUPPORTED, f"both halves of the phase at {place} would need {shared[0]}")
        yield _PhaseBlock(file, phase, entry, stop, before, after, call)


def _edits(draft: Draft, phases: Phases, blocks: Sequence[_PhaseBlock], name: str) -> dict[str, list[Edit]]:
    old, edits = blocks[0].phase, defaultdict[str, list[Edit]](list)
    for block in blocks:
        edits[block.file.path] += _split(phases, block, name)
    done = [(block.file.path, Span(block.entry.start_byte, block.exit.end_byte)) for block in blocks]
    is_declared, others = False, []
    for file in (call_file(draft, path) for path in files_mentioning(draft.project, phases.enum)):
        for enumerators in _enumerator_lists(phases, file):
            edits[file.path].append(_enumerator(file, enumerators, old, name))
            is_declared = True
        for mention in (each for each in _mentions(phases, file.root) if _phase_of(each) == old):
            if any(path == file.path and span.covers(mention.start_byte) for path, span in done):
                continue
            if entry := _listing_entry(phases, file, mention, name):
                edits[file.path].append(entry)
            elif not _covers_earlier_phases(mention):
                others.append(draft.location(file.path, mention.start_byte))
    if not is_declared:
        raise Refusal(RefusalKind.UNSUPPORTED, "its definition was not found")
    for path in (path for path in phases.tables if path in draft):
        edits[path] += _table_rows(phases, draft.text(path), old, name)
    for place in others:
        draft.warn(f"{place} names the phase {old}, which now begins later; see if it should name {name} too")
    return edits


def _split(phases: Phases, block: _PhaseBlock, name: str) -> list[Edit]:
    """The statements that mark the phase are copied, and the others up to the new stage's call are moved."""
    file, data = block.file, block.file.data

    def is_marker(statement: Node) -> bool:
        words = {word for word, _ in words_in(file, span_of(statement))}
        return not words.isdisjoint((phases.enum, *phases.markers))

    def lines(node: Node) -> Span:
        return Span(line_start(data, node.start_byte), line_end(data, node.end_byte))

    def renamed(node: Node, span: Span) -> bytes:
        return file.quote_edited(span, (e for e in _renamings(phases, node, block.phase, name) if span.covers(e.start)))

    moving = {node: lines(node)._replace(start=comment_above(data, node.start_byte)) for node in block.before}
    moving = {node: span for node, span in moving.items() if not is_marker(node)}
    statements = [*block.before, *filter(is_marker, block.after)]
    start, closing = line_start(data, block.entry.start_byte), block.entry.end_byte - 1
    text = [
        renamed(block.entry, Span(start, line_end(data, parts(block.entry)[-1].start_byte))),
        *(file.quote(moving[node]) if node in moving else renamed(node, lines(node)) for node in statements),
        indentation(data, block.entry.start_byte) + file.quote(Span(closing, line_end(data, closing))),
        renamed(block.exit, lines(block.exit)),
    ]
    place = above_old_options(file, block.entry, block.call, [parts(block.entry)[0], *statements, block.exit])
    deletions = [
        Edit(span.start, line_start(data, len(data) - len(data[span.end :].lstrip()))) for span in moving.values()
    ]
    return [insertion(place, concatenated(text) + b"\n"), *deletions]


def _renamings(phases: Phases, node: Node, old: str, new: str) -> Iterator[Edit]:
    """Each name is written anew as a whole, so that it is not taken to mean the old phase."""
    for mention in (each for each in _mentions(phases, node) if _phase_of(each) == old):
        yield Edit(*span_of(mention), encode(text_of(mention).removesuffix(old) + new))
    for text in (each for each in descendants(node) if each.type == "string_content"):
        if text_of(text).startswith(old):
            yield Edit(text.start_byte, text.start_byte + len(old), encode(new))


def _mentions(phases: Phases, node: Node) -> Iterator[Node]:
    for inner in descendants(node):
        is_whole = inner.type == "qualified_identifier" and inner.parent and inner.parent.type != inner.type
        if is_whole and text_of(inner).split("::")[-2:-1] == [phases.enum]:
            yield inner


def _phase_of(mention: Node) -> str:
    return text_of(mention).rpartition("::")[2]


def _phase_tested(phases: Phases, statement: Node) -> str:
    """The one phase that the condition of an `if` names."""
    condition = statement.child_by_field_name("condition") if statement.type == "if_statement" else None
    found = set(map(_phase_of, _mentions(phases, condition))) if condition else set()
    return found.pop() if len(found) == 1 else ""


def _covers_earlier_phases(mention: Node) -> bool:
    """Whether it stands in `x <= Old` or `x > Old`, which treat the new phase as they do the old."""
    outer = mention.parent
    operator = outer.child_by_field_name("operator") if outer and outer.type == "binary_expression" else None
    return operator is not None and operator.type in ("<=", ">") and operator.start_byte < mention.start_byte


def _enumerator_lists(phases: Phases, file: CallFile) -> Iterator[list[Node]]:
    for node in (each for each in descendants(file.root) if each.type == "enum_specifier"):
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name and body and text_of(name) == phases.enum:
            yield parts(body)


def _enumerator(file: CallFile, enumerators: Sequence[Node], old: str, name: str) -> Edit:
    names = [text_of(enumerator) for enumerator in enumerators]
    if name in names or old not in names or not all(each.isidentifier() for each in names[1:]):
        cause = f"the name {name} is taken" if name in names else "its phases are numbered by hand"
        raise Refusal(RefusalKind.UNSUPPORTED, cause)
    return _before(file, enumerators[names.index(old)], encode(f"{name},"))


def _listing_entry(phases: Phases, file: CallFile, mention: Node, name: str) -> Edit | None:
    """Adds an entry before `callback(Phase::Old, "old", "description");` in the function that lists the phases."""
    statement, arguments = statement_at(file, mention.start_byte), parts(mention.parent)
    function = next((outer for outer in ancestors(mention) if outer.type == "function_definition"), None)
    head = function.child_by_field_name("declarator") if function else None
    if not (statement and head and len(arguments) == 3 and text_of(head).partition("(")[0] == phases.listing):
        return None
    values = [f"{text_of(mention).rpartition('::')[0]}::{name}", f'"{hyphenated(name)}"', f'"{_summary(phases, name)}"']
    return _before(file, statement, encode(f"{text_of(parts(parts(statement)[0])[0])}({', '.join(values)});"))


def _before(file: CallFile, node: Node, text: bytes) -> Edit:
    if not starts_line(file.data, node.start_byte):
        return insertion(node.start_byte, text + b" ")
    return insertion(comment_above(file.data, node.start_byte), indentation(file.data, node.start_byte) + text + b"\n")


def _table_rows(phases: Phases, page: bytes, old: str, name: str) -> Iterator[Edit]:
    """Adds a row above that of the old phase, in a Markdown table of names and descriptions."""
    for row in re.finditer(rb"(?m)^([ |]*`)%s(` *\| *)[^|\n]*?( *\|?)\r?$" % encode(hyphenated(old)), page):
        summary = _summary(phases, name).removesuffix(".")
        yield insertion(row.start(), row[1] + encode(hyphenated(name)) + row[2] + encode(summary) + row[3] + b"\n")


def _summary(phases: Phases, name: str) -> str:
    return phases.description.replace("{}", hyphenated(name).replace("-", " "))
