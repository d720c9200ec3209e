"""Brings a builder into the shape in which a split is a cut between two of its own statements."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import Span, line_start
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.cpp.sources import files_mentioning
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.calls.builder_files import call_file, location_in, required_function
from pipeline_planner._refactor.steps.calls.schedule import BuilderCall, CallLink, ScheduledStep, run_of
from pipeline_planner._refactor.steps.options.parameters import remove_unread_parameters
from pipeline_planner._syntax.cpp.parsed import Node, parts
from pipeline_planner._syntax.cpp.pass_calls import layout
from pipeline_planner._syntax.cpp.pass_calls.chains import (
    CallFile,
    ancestors,
    body_of,
    call_at,
    descendants,
    function_around,
    span_of,
)
from pipeline_planner._syntax.cpp.pass_calls.copying import CopiedCalls
from pipeline_planner._syntax.cpp.pass_calls.cutting import tidied
from pipeline_planner._syntax.cpp.pass_calls.pasting import PastePoint, paste, split_chain
from pipeline_planner._syntax.cpp.pass_calls.variables import parameters_of, uses_in, words_in

_PLAIN_ARGUMENTS = ("identifier", "field_expression", "qualified_identifier", "true", "false", "number_literal")


class Cut(NamedTuple):
    """The place at which a builder is split. The statements of `function` up to and including `last` are the head."""

    run: BuilderCall
    file: CallFile
    function: Node
    last: Node

    @property
    def statements(self) -> list[Node]:
        return [node for node in parts(body_of(self.function)) if node.start_byte <= self.last.start_byte]

    @property
    def head(self) -> Span:
        """The head's whole lines, with their comments."""
        data, opening = self.file.data, body_of(self.function).start_byte + 1
        end = layout.next_line(data, self.last.end_byte) or self.last.end_byte
        return Span(layout.next_line(data, opening) or opening, layout.past_conditionals(data, opening, end))

    def in_head(self, entry: ScheduledStep) -> bool:
        return entry.frames[len(self.run.prefix)].offset < self.last.end_byte


def outer_entries(run: BuilderCall) -> list[ScheduledStep]:
    """Lists the steps that are not inside another pass. The body of a fixed point moves with the fixed point."""
    return [entry for entry in run.entries if not entry.in_body]


def cut_after(draft: Draft, pipeline: str, count: int) -> Cut:
    """Splits a chain and hoists the first half of helpers, until `count` outer entries are exactly a head."""
    while True:
        run = run_of(draft.project, pipelines(draft.project).find(pipeline))
        entry, following = outer_entries(run)[count - 1 : count + 1]
        depth = next(d for d, frames in enumerate(zip(entry.frames, following.frames, strict=False)) if _differ(frames))
        frame = entry.frames[depth]
        file = call_file(draft, frame.path)
        function = required_function(file, frame.offset)
        cut = Cut(run, file, function, _top_statement(function, frame.offset))
        if cut.last.end_byte > following.frames[depth].offset:
            _split_chain(draft, cut, entry)
            continue
        _require_independent_halves(cut)
        if depth == len(run.prefix):
            return cut
        _hoist(draft, cut, entry.frames[depth - 1], entry.step.chain[depth - 1].function.rpartition("::")[2])


def _differ(frames: tuple[CallLink, CallLink]) -> bool:
    return frames[0] != frames[1]


def _top_statement(function: Node, offset: int) -> Node:
    return next(node for node in parts(body_of(function)) if node.end_byte > offset)


def _split_chain(draft: Draft, cut: Cut, entry: ScheduledStep) -> None:
    call = call_at(cut.file, entry.site.offset) if entry.site.path == cut.file.path else None
    if call is None or call.chain.statement != cut.last or call.link == call.chain.links[-1]:
        raise _refusal(cut, cut.last, f"{entry.step.name} is in the middle of a block, which cannot be in two stages")
    draft.edit(cut.file.path, split_chain(cut.file, call.chain, call.chain.links.index(call.link) + 1))


def _require_independent_halves(cut: Cut) -> None:
    head = cut.statements
    for node in (inner for statement in head for inner in descendants(statement)):
        if node.type == "return_statement" and function_around(node) == cut.function:
            raise _refusal(cut, node, "an early return before the cut also decides whether the rest runs")
    for use in uses_in(body_of(cut.function)):
        if use.declaration in head and use.node.start_byte >= cut.last.end_byte:
            raise _refusal(cut, use.node, f"the variable {use.name} is used on both sides of the cut")


def _hoist(draft: Draft, cut: Cut, caller: CallLink, name: str) -> None:
    """Moves the head of a helper to just before the helper's only call."""
    file = cut.file
    mentions = sum(word == name for word, _ in words_in(file, Span(0, len(file.data))))
    if caller.path != file.path or mentions > 2 or files_mentioning(draft.project, name) != [file.path]:
        raise _refusal(cut, cut.function, f"the cut is in the middle of {name}, which has other callers")
    statement = _top_statement(required_function(file, caller.offset), caller.offset)
    given = parts(statement)[0].child_by_field_name("arguments") if statement.type == "expression_statement" else None
    if given is None:
        raise _refusal(cut, statement, f"the cut is in the middle of {name}, which is called inside a block")
    text = file.quote_edited(_stripped(file.data, cut.head), _substitutions(cut, parts(given)))
    if any(node.type == "declaration" for node in cut.statements):
        text = b"{\n" + text + b"\n}"
    draft.edit(
        file.path,
        [*paste(file, PastePoint(statement, after=False), CopiedCalls(text)), *tidied(file.data, [Edit(*cut.head)])],
    )
    draft.step(f"Move the first part of {name} to its caller", "the cut is in the middle of that helper")
    read = {use.name for statement in cut.statements for use in uses_in(statement) if use.is_parameter}
    remove_unread_parameters(draft, file.path, read)


def _substitutions(cut: Cut, arguments: Sequence[Node]) -> Iterator[Edit]:
    given = dict(zip(parameters_of(cut.function), arguments, strict=False))
    for use in (use for statement in cut.statements for use in uses_in(statement)):
        if use.declaration in parameters_of(cut.function):
            argument = given.get(use.declaration) if use.declaration else None
            is_captured = any(outer.type == "lambda_capture_specifier" for outer in ancestors(use.node))
            if argument is None or argument.type not in (("identifier",) if is_captured else _PLAIN_ARGUMENTS):
                raise _refusal(cut, use.node, f"the cut is in the middle of a helper whose {use.name} is computed")
            yield Edit(*span_of(use.node), cut.file.quote(span_of(argument)))


def _stripped(data: bytes, span: Span) -> Span:
    text = span.of(data)
    return Span(max(span.end - len(text.lstrip()), line_start(data, span.start)), span.start + len(text.rstrip()))


def _refusal(cut: Cut, node: Node, reason: str) -> Refusal:
    return Refusal(RefusalKind.CALL, reason, [str(location_in(cut.file, node.start_byte))])
