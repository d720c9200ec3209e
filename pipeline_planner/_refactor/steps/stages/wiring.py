"""Runs a new stage wherever the old one is run: in other builders, under a name of its own, and in lit tests."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import Span, decode, encode, line_end, starts_line, whole_lines
from pipeline_planner._base.naming import listed
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._model.cpp.sources import outline
from pipeline_planner._model.flags.lit_tests import lit_tests, tests_running
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.steps import Pipeline
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.provenance import Origin
from pipeline_planner._refactor.steps.calls.builder_files import call_file, location_in
from pipeline_planner._refactor.steps.calls.schedule import CallLink, run_of
from pipeline_planner._refactor.steps.flags.renaming import current_mentions
from pipeline_planner._refactor.steps.options.batch import EditBatch
from pipeline_planner._refactor.steps.options.feeds import Feed
from pipeline_planner._refactor.steps.passes.components import NewComponent
from pipeline_planner._refactor.steps.stages.code import Head, registration_statement
from pipeline_planner._syntax.cpp.parsed import Node, declared_name, parts, text_of
from pipeline_planner._syntax.cpp.pass_calls import layout
from pipeline_planner._syntax.cpp.pass_calls.chains import (
    CallFile,
    concatenated,
    descendants,
    holds,
    span_of,
    statement_at,
)
from pipeline_planner._syntax.cpp.pass_calls.copying import CopiedCalls
from pipeline_planner._syntax.cpp.pass_calls.pasting import PastePoint, paste
from pipeline_planner._syntax.cpp.pass_calls.variables import parameters_of, uses_in, words_in
from pipeline_planner._syntax.cpp.text import comment_above
from pipeline_planner._syntax.lit.flag_text import value_end

_PLAIN_REGISTRATION = """\
  PassPipelineRegistration<> pipeline(
      "{name}", "{description}",
      [](OpPassManager &passManager) {{ {builder}(passManager); }});
"""
_BRACKETED = re.compile(rb"""(\{|=["'])(.*)(["'}])""", re.DOTALL)
_OPTION = re.compile(rb"""(?:\{(?:[^{}]|\{[^{}]*\})*\}|"[^"]*"|'[^']*'|\S)+""")


class Callers(NamedTuple):
    builders: list[Origin]  # calls of the old builder, which get a call of the new one before them
    # The old stage's own names for it, which now stand for its rest, each with its call unless it names the builder.
    registered: dict[Pipeline, CallLink | None]


def callers_of(draft: Draft, head: Head) -> Callers:
    project, file, own = draft.project, head.cut.file, span_of(head.cut.function)
    builders, registered = set(), dict[Pipeline, CallLink | None]()
    for pipeline in pipelines(project).affected_by([file.path]):
        for entry in run_of(project, pipeline).order:
            first = entry.frames[0]
            if pipeline.kind == "registered" and first.path == file.path and own.covers(first.offset):
                registered[pipeline] = None
            elif len(entry.frames) > 1 and entry.frames[1].path == file.path and own.covers(entry.frames[1].offset):
                call = entry.frames[0]
                if pipeline.kind == "registered" and call.path == file.path:
                    registered[pipeline] = call
                elif origin := draft.text(call.path).origin_of(call.offset):
                    builders.add(origin)
    return Callers(sorted(builders), registered)


def call_before(draft: Draft, head: Head, callers: Sequence[Origin], builder: str) -> None:
    """Makes each caller run the new builder first. `builder` is its qualified name."""
    by_path = defaultdict(list)
    for origin in callers:
        by_path[origin.path].append(origin)
    for path, origins in by_path.items():
        file, edits = call_file(draft, path), []
        for offset in (offset for origin in origins for offset in draft.text(path).offsets_of(origin)):
            statement, call = _new_call(file, offset, head, f"::{builder}")
            edits += paste(file, PastePoint(statement, after=False), CopiedCalls(call))
        draft.edit(path, edits)
        name = builder.rpartition("::")[2]
        draft.step(f"Call {name} in {draft.base.profile.short(path)}", "the new stage runs just before the old one")


def old_calls(batch: EditBatch, callers: Sequence[Origin]) -> Iterator[tuple[CallFile, Node]]:
    """The statements that call the old builder, as they stand now."""
    for origin in callers:
        file, offsets = batch.file(origin.path), batch.draft.text(origin.path).offsets_of(origin)
        yield from ((file, call) for offset in offsets if (call := statement_at(file, offset)))


def statement_before(statement: Node) -> Node:
    siblings = parts(statement.parent)
    return siblings[siblings.index(statement) - 1]


def above_old_options(file: CallFile, statement: Node, old_call: Node, new_code: Sequence[Node]) -> int:
    """The place for the new stage's code: above `statement`, and above the statements just before it that only fill the
    old stage's options."""
    siblings = parts(statement.parent)
    earlier, uses = siblings[: siblings.index(statement)], list(uses_in(old_call))
    needed = {use.declaration for node in new_code for use in uses_in(node)}
    for use in (use for use in uses if use.declaration in earlier and use.declaration not in needed):
        assert use.declaration
        filling = earlier[earlier.index(use.declaration) + 1 :]
        writes = Feed(file, use.declaration, use.name, old_call).writes()
        words = {word for node in (use.declaration, *filling) for word, _ in words_in(file, span_of(node))}
        only_fills = all(any(holds(node, write) for write in writes) for node in filling)
        is_harmless = words.isdisjoint({"return", *(other.name for other in uses)} - {use.name})
        start = use.declaration.start_byte
        is_one_branch = layout.conditionals(file.data, 0, start) == layout.conditionals(
            file.data, 0, statement.start_byte
        )
        if only_fills and is_harmless and is_one_branch and starts_line(file.data, start):
            return comment_above(file.data, start)
    return comment_above(file.data, statement.start_byte)


def lift_new_calls(draft: Draft, callers: Sequence[Origin], builder: str) -> None:
    """Keeps the old stage's call together with the statements that fill its options."""
    for file, old_call in old_calls(batch := EditBatch(draft), callers):
        call = statement_before(old_call)
        lines = whole_lines(file.data, span_of(call))
        place = above_old_options(file, call, old_call, [call])
        if (
            builder in text_of(call)
            and starts_line(file.data, call.start_byte)
            and place < comment_above(file.data, call.start_byte)
        ):
            is_spaced = not file.data[lines.end : line_end(file.data, lines.end)].strip()
            gone = Edit(lines.start, line_end(file.data, lines.end) if is_spaced else lines.end)
            batch.add(file.path, insertion(place, file.quote(lines) + b"\n"), gone)
    batch.apply()


def register(draft: Draft, head: Head, callers: Callers, new: NewComponent, builder: str, name: str) -> bool:
    """Registers the new builder as `name`, if it can be, and the pipelines that came along. Says whether it could."""
    description = f"Runs the passes of {new.component.name}"
    own = b""
    if len(head.parameters) == 1:
        own = encode(_PLAIN_REGISTRATION.format(name=name, description=description, builder=builder))
    for pipeline, call in list(callers.registered.items())[: not own]:
        own = _like(head, pipeline, call, builder, [name, description])
    if not own:
        draft.warn(f"{builder} is not registered as a pipeline, since the old builder's options are not either")
    texts = [text for text in (own, *map(head.cut.file.quote, head.registrations.values())) if text]
    data = draft.text(new.source)
    function = next(found for found in outline(draft.project, new.source).declarations if found.name == new.register)
    inside = Span(data.index(b"{", function.name_offset) + 1, data.rindex(b"}", 0, function.span.end))
    passes = b"\n  %s\n" % call_of_passes if (call_of_passes := inside.of(data).strip()) else b""
    draft.edit(new.source, [Edit(*inside, passes + concatenated(b"\n" + text for text in texts))])
    names = [name] * bool(own) + [pipeline.name for pipeline in head.registrations]
    if names:
        draft.step(f"Register {listed(names)} in {new.component.name}", "a pipeline is registered beside its builder")
    return bool(own)


def run_in_tests(draft: Draft, old: str, new: str, with_options: bool) -> None:
    """A test of the old pipeline runs the new one first, so that it tests what it did."""
    tests = tests_running(project := draft.project, old)
    for test in tests:
        draft.edit(test, _prefixes(project, test, old, new, with_options))
    if tests:
        names = listed(map(project.profile.short, tests))
        draft.step(f"Run {new} before {old} in {names}", "the old name now stands for only the second half")
    for path, mentions in current_mentions(project, [old]).items():
        if path not in tests and not project.is_modelled(path):
            draft.warn(f"{mentions[0].location} names {old}, which now needs {new} before it")


def drop_options_in_tests(draft: Draft, names: Iterable[str], options: Collection[str]) -> None:
    """Takes options that these pipelines do not have out of the tests that pass them."""
    for name in names if any(options) else ():
        for test in tests_running(draft.project, name):
            data, uses = draft.text(test), lit_tests(draft.project)[test].flags
            values = (
                Span(use.span.end, value_end(data, use.span, use.in_pipeline)) for use in uses if use.flag == name
            )
            draft.edit(test, [Edit(*value, _without_options(value.of(data), options)) for value in values])


def _without_options(value: bytes, options: Collection[str]) -> bytes:
    """`value` is `{a=1 b}`, `="a=1 b"` or `=a`."""
    found = _BRACKETED.fullmatch(value)
    opening, inner, closing = found.groups() if found else (b"=", value[1:], b"")
    given = _OPTION.findall(inner)
    kept = [each for each in given if decode(each).partition("=")[0] not in options]
    return value if kept == given else opening + b" ".join(kept) + closing if kept else b""


def _prefixes(project: Project, test: str, old: str, new: str, with_options: bool) -> list[Edit]:
    data, edits = project.read(test), []
    for use in (use for use in lit_tests(project)[test].flags if use.flag == old):
        options = data[use.span.end : value_end(data, use.span, use.in_pipeline)] if with_options else b""
        comma = b", " if data.endswith(b", ", 0, use.span.start) else b","
        edits.append(insertion(use.span.start, encode(new) + options + (comma if use.in_pipeline else b" --")))
    return edits


def _new_call(file: CallFile, offset: int, head: Head, builder: str) -> tuple[Node, bytes]:
    """The statement that calls the old builder, and a call of the new one with those of its arguments it needs."""
    statement = statement_at(file, offset)
    listing = statement and parts(statement)[0].child_by_field_name("arguments")
    given = dict(zip(parameters_of(head.cut.function), parts(listing) if listing else (), strict=False))
    if statement is None or any(parameter not in given for parameter in head.parameters):
        reason = "this call of the old builder does not spell out the arguments that the new one needs"
        raise Refusal(RefusalKind.CALL, reason, [str(location_in(file, offset))])
    arguments = [piece for parameter in head.parameters for piece in (b", ", file.quote(span_of(given[parameter])))]
    return statement, encode(f"{builder}(") + concatenated(arguments[1:]) + b");"


def _like(head: Head, pipeline: Pipeline, call: CallLink | None, builder: str, strings: Sequence[str]) -> bytes:
    """The old builder's registration, with the new one's name, description and call."""
    file, registration = head.cut.file, registration_statement(head.cut.file, pipeline)
    if registration is None or not (call or head.parameters == parameters_of(head.cut.function)):
        return b""
    listing = next(node for node in descendants(registration) if node.type in ("argument_list", "initializer_list"))
    statement, new_call = _new_call(file, call.offset, head, builder) if call else (parts(listing)[-1], encode(builder))
    edits = [Edit(*span_of(old), encode(f'"{text}"')) for old, text in zip(parts(listing), strings, strict=False)]
    variable = declared_name(registration.child_by_field_name("declarator"))
    edits += [Edit(variable.offset, variable.offset + len(encode(variable.name)), b"pipeline")] if variable else []
    span = Span(registration.start_byte, registration.end_byte)
    return b"  " + file.quote_edited(span, [*edits, Edit(*span_of(statement), new_call)]) + b"\n"
