"""Runs a new stage wherever the old one is run: in other builders, under a name of its own, and in lit tests."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import Span, encode
from pipeline_planner._base.naming import listed
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._model.flags.lit_tests import lit_tests, tests_running
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.steps import Pipeline
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.provenance import Origin
from pipeline_planner._refactor.steps.calls.builder_files import call_file, location_in
from pipeline_planner._refactor.steps.calls.schedule import CallLink, run_of
from pipeline_planner._refactor.steps.flags.renaming import current_mentions
from pipeline_planner._refactor.steps.passes.components import NewComponent
from pipeline_planner._refactor.steps.stages.code import Head, registration_statement
from pipeline_planner._syntax.cpp.parsed import Node, declared_name, parts
from pipeline_planner._syntax.cpp.pass_calls.chains import CallFile, concatenated, descendants, span_of, statement_at
from pipeline_planner._syntax.cpp.pass_calls.copying import CopiedCalls
from pipeline_planner._syntax.cpp.pass_calls.pasting import PastePoint, paste
from pipeline_planner._syntax.cpp.pass_calls.variables import parameters_of
from pipeline_planner._syntax.lit.flag_text import value_end

_PLAIN_REGISTRATION = """\
  PassPipelineRegistration<> pipeline(
      "{name}", "{description}",
      [](OpPassManager &passManager) {{ {builder}(passManager); }});
"""


class Callers(NamedTuple):
    builders: list[Origin]  # calls of the old builder, which get a call of the new one before them
    registered: dict[Pipeline, CallLink]  # the old stage's own names for it, which now stand for its rest


def callers_of(draft: Draft, head: Head) -> Callers:
    project, file, own = draft.project, head.cut.file, span_of(head.cut.function)
    builders, registered = set(), {}
    for pipeline in pipelines(project).affected_by([file.path]):
        for entry in run_of(project, pipeline).order:
            if len(entry.frames) > 1 and entry.frames[1].path == file.path and own.covers(entry.frames[1].offset):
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
    start = draft.text(new.source).index(old := b" registerPasses(); }")
    body = b"\n  registerPasses();\n" + concatenated(b"\n" + text for text in texts) + b"}"
    draft.edit(new.source, [Edit(start, start + len(old), body)])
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


def _prefixes(project: Project, test: str, old: str, new: str, with_options: bool) -> list[Edit]:
    data, edits = project.read(test), []
    for use in (use for use in lit_tests(project)[test].flags if use.flag == old):
        options = data[use.span.end : value_end(data, use.span, use.in_pipeline)] if with_options else b""
        edits.append(insertion(use.span.start, encode(new) + options + (b"," if use.in_pipeline else b" --")))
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


def _like(head: Head, pipeline: Pipeline, call: CallLink, builder: str, strings: Sequence[str]) -> bytes:
    """The old builder's registration, with the new one's name, description and call."""
    file, registration = head.cut.file, registration_statement(head.cut, pipeline)
    if registration is None:
        return b""
    statement, new_call = _new_call(file, call.offset, head, builder)
    listing = next(node for node in descendants(registration) if node.type in ("argument_list", "initializer_list"))
    edits = [Edit(*span_of(old), encode(f'"{text}"')) for old, text in zip(parts(listing), strings, strict=False)]
    variable = declared_name(registration.child_by_field_name("declarator"))
    edits += [Edit(variable.offset, variable.offset + len(encode(variable.name)), b"pipeline")] if variable else []
    span = Span(registration.start_byte, registration.end_byte)
    return b"  " + file.quote_edited(span, [*edits, Edit(*span_of(statement), new_call)]) + b"\n"
