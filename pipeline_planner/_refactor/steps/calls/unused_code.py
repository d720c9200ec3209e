"""Cuts code out of a builder, and then whatever only that code used."""

from collections.abc import Collection, Iterable

from pipeline_planner._base.locations import Span
from pipeline_planner._edits.edit import Edit
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.calls.builder_files import (
    call_file,
    drop_if_unused,
    option_flag,
    private_declarations,
    quoted,
)
from pipeline_planner._syntax.cpp.outline import Declaration
from pipeline_planner._syntax.cpp.parsed import Node
from pipeline_planner._syntax.cpp.pass_calls.chains import CallFile, ancestors, span_of
from pipeline_planner._syntax.cpp.pass_calls.cutting import cut
from pipeline_planner._syntax.cpp.pass_calls.selection import Selection
from pipeline_planner._syntax.cpp.pass_calls.unused import Unused, unused_names
from pipeline_planner._syntax.cpp.pass_calls.variables import words_in


def cut_out(
    draft: Draft, file: CallFile, selections: Collection[Selection], *, keep_options: bool = False
) -> list[Declaration]:
    """Deletes the selected code, and what only it used. `file` is as the draft has it now. Returns the namespace-level
    declarations that were deleted too."""
    if not selections:
        return []
    before = draft.base if file.path in draft.base and file.data == draft.base.read(file.path) else draft.project
    edits = [edit for selection in selections for edit in cut(file, selection)]
    draft.edit(file.path, edits)
    gone = remove_unused_locals(draft, file, _words(file, edits))
    functions = {_outermost(selection.function) for selection in selections}
    spans = [span for function in functions for word, span in words_in(file, span_of(function)) if word in gone]
    needed = private_declarations(before, file.path, spans)
    needed = [found for found in needed if not (keep_options and option_flag(file.data, found))]
    dropped = drop_if_unused(draft, file.path, {declaration.name for declaration in needed})
    return [declaration for declaration in needed if declaration.name in dropped]


def remove_unused_locals(draft: Draft, before: CallFile, names: Iterable[str]) -> set[str]:
    """Deletes the locals and captures of these names that are unused now and were not in `before`, then those that
    only they used. Returns `names` with the words of what it deleted."""
    names = set(names)
    while True:
        file = call_file(draft, before.path)
        found = list(unused_names(file, names))
        earlier = {_identity(before, unused) for unused in unused_names(before, names)} if found else set()
        unused = next((each for each in found if _identity(file, each) not in earlier), None)
        if unused is None:
            return names
        if unused.kept_for:
            place = draft.location(file.path, unused.node.start_byte)
            cause = f"{quoted(file, unused.kept_for)} may have another effect"
            draft.warn(f"{place}: nothing reads {unused.name} any more; it stays, since {cause}")
        names |= _words(file, unused.edits)
        draft.edit(file.path, unused.edits)


def _identity(file: CallFile, unused: Unused) -> tuple[str, bytes, frozenset[str]]:
    """Identifies a local by its name and its function's head, which the edits leave as they are."""
    function = _outermost(unused.node)
    return unused.name, file.text(function.child_by_field_name("declarator") or function), unused.possible_members


def _outermost(node: Node) -> Node:
    """The function around `node`, whatever lambdas lie between."""
    around = [node, *ancestors(node)]
    return next((outer for outer in around if outer.type == "function_definition"), around[max(len(around) - 2, 0)])


def _words(file: CallFile, edits: Iterable[Edit]) -> set[str]:
    return {word for edit in edits for word, _ in words_in(file, Span(edit.start, edit.end))}
