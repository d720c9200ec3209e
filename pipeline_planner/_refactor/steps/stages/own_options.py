"""Gives a new stage an options struct of its own, with the fields of the old stage's that its code reads.

Old/Passes.h: struct Options { a; b; };   ->   New/Passes.h: struct Options { a; };
                                               Old/Passes.h: struct Options { b; };
driver: Old::Options old;                 ->   driver: New::Options fresh; fresh.a = x; buildNew(pm, fresh);
        old.a = x; old.b = y;                          Old::Options old; old.b = y; buildOld(pm, old);
        buildNew(pm, old); buildOld(pm, old);
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import Span, decode, encode
from pipeline_planner._base.naming import listed
from pipeline_planner._edits.edit import insertion
from pipeline_planner._model.components import components
from pipeline_planner._model.cpp.sources import files_mentioning, outline
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.provenance import Origin, joined
from pipeline_planner._refactor.steps.calls.builder_files import call_file
from pipeline_planner._refactor.steps.options.batch import EditBatch
from pipeline_planner._refactor.steps.options.feeds import Feed, feed_statements, field_read
from pipeline_planner._refactor.steps.options.parameters import fresh_name
from pipeline_planner._refactor.steps.options.structs import (
    Struct,
    body_of_struct,
    fields_of,
    is_conditional,
    option_name,
    renaming,
    struct_named,
    with_comment,
)
from pipeline_planner._refactor.steps.passes.components import NewComponent
from pipeline_planner._refactor.steps.stages.code import Head, registration_statement
from pipeline_planner._refactor.steps.stages.options import remove_if_unread
from pipeline_planner._refactor.steps.stages.wiring import drop_options_in_tests, old_calls, statement_before
from pipeline_planner._syntax.cpp.parsed import Node, declared_name, parts, text_of
from pipeline_planner._syntax.cpp.pass_calls.chains import (
    CallFile,
    concatenated,
    descendants,
    function_around,
    holds,
    span_of,
    string_of,
)
from pipeline_planner._syntax.cpp.pass_calls.copying import CopiedCalls
from pipeline_planner._syntax.cpp.pass_calls.pasting import PastePoint, paste
from pipeline_planner._syntax.cpp.pass_calls.variables import (
    declared_names,
    has_specifier,
    hidden_mentions,
    mentions_of,
    scope_of,
    use_of,
    uses_in,
)


class NewStage(NamedTuple):
    home: NewComponent
    name: str  # as in `buildNAMEPassPipeline`
    builder: str
    registered: Sequence[str]  # the pipelines that its source registers, under the names that tests have for them now


def give_own_options(draft: Draft, head: Head, stage: NewStage, callers: Sequence[Origin]) -> None:
    """Where the fields cannot be told apart, the new stage keeps the old struct, with a warning."""
    for index, parameter in enumerate(head.parameters):
        struct = _struct_at(draft, head.cut.file, parameter.child_by_field_name("type"))
        if struct is None or components(draft.base).of(struct.path) != components(draft.base).of(head.cut.file.path):
            continue
        try:
            _split_struct(draft, head, stage, struct, index, callers)
        except Refusal as refusal:
            draft.warn(
                f"left for you: give the new stage options of its own; it takes {struct.label}, since {refusal.reason}"
            )


def _split_struct(
    draft: Draft, head: Head, stage: NewStage, old: Struct, position: int, callers: Sequence[Origin]
) -> None:
    batch = EditBatch(draft)
    is_taken = old.qualified == f"{stage.home.namespace}::{old.name}" or old.label.partition("::")[0] in old.name
    new = Struct(f"{stage.home.namespace}::{f'{stage.name}Options' if is_taken else old.name}", stage.home.header)
    files = [batch.file(path) for path in (stage.home.source, stage.home.header)]
    types = [
        (file, node) for file in files for node in _type_names(file, old.name) if _struct_at(draft, file, node) == old
    ]
    read = set(_fields_read(draft, stage, types))
    fields = {name: node for name, node in _plain_fields(batch, old, read).items() if name in read}
    for file, node in types:
        batch.add(file.path, renaming(node, new.name))
    _declare(batch, old, new, list(fields.values()))
    copied: list[str] = []
    for number, (file, call) in enumerate(calls := list(old_calls(batch, callers))):
        # Each call has a variable of its own, and two of them may be in one block.
        earlier = sum(f is file and function_around(c) == function_around(call) for f, c in calls[:number])
        wanted = f"{stage.name[0].lower()}{stage.name[1:]}Options{earlier + 1 if earlier else ''}"
        copied += _feed(batch, file, statement_before(call), position, wanted, new, list(fields))
    options = {name: string_of(option_name(node) or node) for name, node in fields_of(batch, old).items()}
    batch.apply()

    for cause in copied:
        draft.warn(f"{new.label} is filled from {old.label}, since {cause}")
    gone = [name for name in fields if remove_if_unread(draft, old, name, keep_for_tests=False)]
    drop_options_in_tests(draft, stage.registered, {options[name] for name in options if name not in fields})
    drop_options_in_tests(draft, _registered_with(draft, head.cut.file.path, old), {options[name] for name in gone})
    kept = [name for name in fields if name not in gone]
    why = f"the old stage keeps its own {listed(kept)} too" if kept else "a stage has options of its own"
    draft.step(f"Create {new.label}" + f" with {listed(fields, most=12)}" * bool(fields), why)


def _type_names(file: CallFile, name: str) -> Iterator[Node]:
    """Each spelling of the name, with its qualifiers."""
    for node in descendants(file.root):
        if node.type in ("type_identifier", "namespace_identifier", "identifier") and text_of(node) == name:
            while node.parent and node.parent.type == "qualified_identifier" and node.parent.end_byte == node.end_byte:
                node = node.parent
            yield node


def _struct_at(draft: Draft, file: CallFile, name: Node | None) -> Struct | None:
    """The struct that a name meant where its text came from."""
    text = file.quote(span_of(name)) if name else b""
    origin = joined([text]).origin_of(0)
    return struct_named(EditBatch(Draft(draft.base)), *origin, decode(text)) if origin else None


def _fields_read(draft: Draft, stage: NewStage, types: Sequence[tuple[CallFile, Node]]) -> Iterator[str]:
    """Refuses unless the new code only takes the struct as a parameter, reads its fields and passes it to itself."""
    parameters = [
        (file, node.parent) for file, node in types if node.parent and node.parent.type == "parameter_declaration"
    ]
    for file, node in types:
        outer = node.parent.parent.parent if node.parent and node.parent.parent else None
        if (file, node.parent) not in parameters and not (outer and "PassPipelineRegistration" in text_of(outer)):
            raise _refusal(f"{draft.location(file.path, node.start_byte)} names it other than as a parameter's type")
    functions = {name for _, each in parameters if (name := _function_name(each))}
    for found in outline(draft.project, stage.home.source).declarations:
        is_shared = found.name in functions and found.name != stage.builder and not found.internal
        if is_shared and set(files_mentioning(draft.project, found.name)) - {stage.home.source, stage.home.header}:
            raise _refusal(f"other code hands it to {found.name}")
    for file, parameter in parameters:
        for name in declared_names(parameter):
            for offset in hidden_mentions(file, scope_of(parameter), name):
                raise _refusal(f"a macro at {draft.location(file.path, offset)} may use it")
            for use in mentions_of(parameter, name):
                if field := field_read(use):
                    yield field
                elif use.parent and use.parent.type != "lambda_capture_specifier" and _callee(use) not in functions:
                    raise _refusal(f"{draft.location(file.path, use.start_byte)} uses it as a whole")


def _function_name(parameter: Node) -> str:
    declarator = parameter.parent.parent if parameter.parent else None
    named = declared_name(declarator) if declarator and declarator.type == "function_declarator" else None
    return named.name if named else ""


def _callee(argument: Node) -> str:
    listing = argument.parent
    named = declared_name(parts(listing.parent)[0]) if listing and listing.type == "argument_list" else None
    return named.name if named else ""


def _plain_fields(batch: EditBatch, struct: Struct, read: Collection[str]) -> dict[str, Node]:
    """The struct's fields. Refuses unless it is nothing more, and those that are read need no others."""
    file, body, fields = batch.file(struct.path), body_of_struct(batch, struct), fields_of(batch, struct)
    bases = [base for node in parts(body.parent) if node.type == "base_class_clause" for base in parts(node)]
    has_base = any(base.type != "access_specifier" and "PassPipelineOptions" not in text_of(base) for base in bases)
    if has_base or len(parts(body)) != len(fields) or not set(read) <= fields.keys():
        raise _refusal("that has more than plain fields")
    for name in read:
        value = fields[name].child_by_field_name("default_value")
        others = [use.name for use in uses_in(value) if use.name in fields.keys() - {name}] if value else []
        if others or has_specifier(fields[name], "const") or is_conditional(file, fields[name], body):
            raise _refusal(f"its field {name} is constant, or depends on another or on an `#if`")
    return fields


def _declare(batch: EditBatch, old: Struct, new: Struct, fields: Sequence[Node]) -> None:
    """Writes the struct above the first function of the new header that takes it."""
    file, header, body = batch.file(old.path), batch.file(new.path), body_of_struct(batch, old)
    whole = body.parent or body
    names = [
        renaming(node, new.name) for node in _type_names(file._replace(root=whole), old.name) if not holds(body, node)
    ]
    lines = concatenated(b"\n  " + file.quote(with_comment(file, field)) for field in fields)
    text = (
        file.quote_edited(Span(whole.start_byte, body.start_byte + 1), names) + lines + b"\n" * bool(fields) + b"};\n\n"
    )
    first = next(_type_names(header, old.name))
    user = outline(batch.draft.project, new.path).declaration_at(first.start_byte)
    batch.add(new.path, insertion(user.extent.start if user else first.start_byte, text))


def _feed(
    batch: EditBatch, file: CallFile, call: Node, position: int, wanted: str, new: Struct, fields: Sequence[str]
) -> Iterator[str]:
    """Hands the new stage a variable of its own. Yields why, if that has to be filled from the old one."""
    argument = parts(parts(call)[0].child_by_field_name("arguments"))[position]
    use = use_of(argument) if argument.type == "identifier" else None
    if use is None and fields:
        raise _refusal(f"{batch.draft.location(file.path, argument.start_byte)} passes no variable")
    name = fresh_name(file, function_around(call) or call, wanted)
    place, statements = call, concatenated(encode(f"{name}.{f} = {text_of(argument)}.{f};\n") for f in fields)
    if use and use.declaration and not use.is_parameter:
        old = Feed(file, use.declaration, use.name, call)
        try:
            for field in fields:
                old.require_understood(field)
            statements = concatenated(feed_statements(batch, old, f, old._replace(name=name), f) for f in fields)
            place = use.declaration
        except Refusal as refusal:
            yield refusal.reason.partition(";")[0]
    declaration = encode(f"::{new.qualified} {name};\n")
    batch.add(
        file.path,
        *paste(file, PastePoint(place, after=False), CopiedCalls(_without_last_newline(declaration + statements))),
    )
    batch.add(file.path, renaming(argument, name))


def _without_last_newline(text: bytes) -> bytes:
    return joined([text]).part(0, len(text.rstrip()))


def _registered_with(draft: Draft, path: str, struct: Struct) -> list[str]:
    """The pipelines that a file registers with the struct as their options."""
    file = call_file(draft, path)
    own = (each for each in pipelines(draft.project).all if each.kind == "registered" and each.location.path == path)
    found = ((each.name, registration_statement(file, each)) for each in own)
    return [name for name, statement in found if statement and f"{struct.name}>" in text_of(statement)]


def _refusal(cause: str) -> Refusal:
    return Refusal(RefusalKind.UNSUPPORTED, cause)
