"""`promote-flag`: turns a stage's `cl::opt` into an option of its pipeline and of the compiler's session.

A/Passes.cpp: static cl::opt<bool> clFoo("a-foo");   ->   A/Passes.h: Option<bool> foo{*this, "foo"};
A/Passes.cpp: if (clFoo)                             ->   A/Passes.cpp: if (transformOptions.foo)
                                                          session: bool foo; binder.opt<bool>("a-foo", foo);
                                                          driver: aOptions.foo = session.foo;
"""

import re
import textwrap
from collections.abc import Iterable

from pipeline_planner._base.errors import InputError, Refusal, RefusalKind
from pipeline_planner._base.locations import Span, encode
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._model.components import components
from pipeline_planner._model.cpp.sources import outline
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.steps import Setting
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.finish import finish, require_refactorable
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.requests.promote_flag import PromoteFlag
from pipeline_planner._refactor.steps.calls.builder_files import private_declarations
from pipeline_planner._refactor.steps.calls.schedule import stage_run
from pipeline_planner._refactor.steps.flags.aliases import bound_alias
from pipeline_planner._refactor.steps.flags.definitions import (
    FlagDefinition,
    FlagReference,
    aliases_of,
    definition_of,
    required_flag,
    uses_of,
)
from pipeline_planner._refactor.steps.flags.retiring import delete_definitions, require_only_read
from pipeline_planner._refactor.steps.options.batch import EditBatch
from pipeline_planner._refactor.steps.options.feeds import Feed, StageOptions, assignment, stage_options
from pipeline_planner._refactor.steps.options.parameters import variable_at
from pipeline_planner._refactor.steps.options.pipeline_tests import pass_as_option
from pipeline_planner._refactor.steps.options.session import Session, session_of
from pipeline_planner._refactor.steps.options.structs import (
    Struct,
    add_field,
    body_of_struct,
    fields_of,
    option_name,
    with_comment,
)
from pipeline_planner._syntax.cpp.parsed import Node, parts
from pipeline_planner._syntax.cpp.pass_calls.chains import concatenated, span_of, string_of
from pipeline_planner._syntax.cpp.pass_calls.cutting import tidied

_COMMENT_WIDTH = 75


def promote_flag(project: Project, request: PromoteFlag, trial: bool = False) -> Plan:
    require_refactorable(project)
    flag = required_flag(project, request.flag, "a pass has nothing to promote")
    batch = EditBatch(draft := Draft(project))
    definition = definition_of(batch, flag)
    if definition.is_bound:
        raise InputError(f"--{flag.ref.name} is an option of the session already: {flag.variable}")
    if definition.kind != "opt" or len(definition.template_arguments) != 1:
        raise definition.refusal("is a list or has a parser of its own; decide how a pipeline is to take it")
    uses = uses_of(batch, definition)
    require_only_read(draft, flag, uses)
    stage, feed = _stage_of(batch, definition)
    field = request.field or re.sub(
        r"^(?:cl(?=[A-Z]))?([A-Z]+(?![a-z])|.)", lambda m: m[1].lower(), definition.variable
    )
    option = flag.ref.name.removeprefix(pass_index(project).prefix(components(project).of(definition.file.path)))
    session = session_of(batch, feed, stage.struct)
    _require_free(batch, field, option, stage, session)

    for use in uses:
        _read_from_options(batch, definition, use, stage, field)
    add_field(batch, stage.struct, _pipeline_option(definition, field, option))
    draft.step(
        f"Add the option {option} to {stage.struct.label}", f"the stage reads it in place of {definition.variable}"
    )
    if session:
        _bind(batch, definition, flag, session, field)
        feed.insert(batch, assignment(feed, field, encode(f"{session.variable}.{field}")))
    else:
        _move_to_driver(batch, definition, feed, field)
    delete_definitions(batch, [definition, *aliases_of(definition)])
    _publish_types(batch, definition, stage.struct)
    batch.apply()
    names = [definition.flag, *(alias.flag for alias in aliases_of(definition))]
    pass_as_option(draft, flag, names, option, components(project).of(definition.file.path))
    return finish(draft, f"Make --{flag.ref.name} an option of its pipeline", request.allow, trial)


def _stage_of(batch: EditBatch, definition: FlagDefinition) -> tuple[StageOptions, Feed]:
    project = batch.draft.project
    component = components(project).of(definition.file.path)
    run = stage_run(project, component)
    stage = stage_options(batch, run.entries[0].frames[: len(run.prefix) + 1]) if run else None
    if stage is None or stage.feed is None:
        cause = f"the compiler hands no struct of pipeline options to {component}"
        raise definition.refusal(f"has no pipeline to take it, since {cause}; give its builder one first")
    return stage, stage.feed


def _require_free(batch: EditBatch, field: str, option: str, stage: StageOptions, session: Session | None) -> None:
    if not re.fullmatch(r"[A-Za-z_]\w*", field, re.ASCII):
        raise InputError(f"--field takes a C++ name, not {field!r}")
    for struct in (stage.struct, *([session.struct] if session else [])):
        fields = fields_of(batch, struct)
        if field in fields:
            raise Refusal(RefusalKind.CONFLICT, f"{struct.label} has a {field} already; give another --field")
        if option in (string_of(name) for name in map(option_name, fields.values()) if name):
            raise Refusal(
                RefusalKind.CONFLICT, f"{struct.label} has the option {option} already; rename the flag first"
            )


def _read_from_options(
    batch: EditBatch, definition: FlagDefinition, use: FlagReference, stage: StageOptions, field: str
) -> None:
    node = use.file.root.descendant_for_byte_range(*use.span) or use.file.root
    component_of = components(batch.draft.project).of
    if component_of(use.file.path) != component_of(definition.file.path):
        raise definition.refusal(f"is also read in {use.file.path}, outside its stage; decide which stage is to own it")
    name = variable_at(batch, use.file, node, stage.struct, stage.name)
    batch.add(use.file.path, Edit(*use.span, encode(f"{name}.{field}")))


def _publish_types(batch: EditBatch, definition: FlagDefinition, struct: Struct) -> None:
    """Puts the enums and aliases that the option needs, and only its source knew, before the options struct."""
    project, file = batch.draft.project, definition.file
    needed = private_declarations(project, file.path, [span_of(definition.statement)])
    owner = outline(project, struct.path).declaration_at(body_of_struct(batch, struct).start_byte)
    for found in (found for found in needed if found.kind in ("enum", "alias")):
        if owner and struct.path != file.path:
            batch.add(struct.path, insertion(owner.extent.start, file.quote(found.extent) + b"\n"))
            batch.add(file.path, *tidied(file.data, [Edit(*found.extent)]))
            batch.draft.step(f"Move {found.name} to {project.profile.short(struct.path)}", "the option needs it")


def _modifiers(definition: FlagDefinition, nodes: Iterable[Node | None]) -> bytes:
    return concatenated(b", " + definition.file.quote(span_of(node)) for node in nodes if node)


def _held(definition: FlagDefinition) -> bytes:
    return definition.file.quote(span_of(definition.template_arguments[0]))


def _pipeline_option(definition: FlagDefinition, field: str, option: str) -> bytes:
    modifiers = _modifiers(definition, map(definition.modifier, ("desc", "values", "init")))
    return b"Option<" + _held(definition) + encode(f'> {field}{{*this, "{option}"') + modifiers + b",};"


def _bind(batch: EditBatch, definition: FlagDefinition, flag: Setting, session: Session, field: str) -> None:
    """Adds the session's field, which takes the variable's comment, and binds the flag and its aliases to it."""
    file, binder, initial = definition.file, session.binder, definition.modifier("init")
    default = b" = " + file.quote(span_of(parts(parts(initial)[-1])[0])) if initial else b" = {}"
    own = file.quote(Span(with_comment(file, definition.statement).start, definition.statement.start_byte))
    comment = own or encode("".join(f"// {line}\n  " for line in textwrap.wrap(flag.description, _COMMENT_WIDTH)))
    add_field(batch, session.struct, comment + _held(definition) + encode(f" {field}") + default + b";")
    others = _modifiers(definition, (node for node in definition.arguments[1:] if node != initial))
    category = (
        encode(f", llvm::cl::cat({binder.category})") if binder.category and not definition.modifier("cat") else b""
    )
    callee = encode(f"{binder.parameter}.opt<") + _held(definition) + b">"
    binder.append(batch, callee + encode(f'("{definition.flag}", {field}') + others + category + b");")
    for alias in aliases_of(definition):
        rest = _modifiers(definition, [definition.modifier("values")]) + category
        binder.append(batch, bound_alias(batch.draft.project, callee, field, alias.flag, definition.flag, rest))
    batch.draft.step(
        f"Bind --{definition.flag} to {session.struct.name}::{field}", "each session then has its own value"
    )


def _move_to_driver(batch: EditBatch, definition: FlagDefinition, feed: Feed, field: str) -> None:
    """With no struct of the session for the stage, the flag stays a `cl::opt`, beside the code that runs the stage."""
    draft, file, name = batch.draft, feed.file, definition.variable
    declared = outline(draft.project, file.path)
    function = declared.declaration_at(feed.variable.start_byte)
    if function is None or any(found.name == name for found in declared.declarations):
        raise Refusal(RefusalKind.CONFLICT, f"{file.path} has a {name} already; rename one of them first")
    moved = [definition, *aliases_of(definition)]
    text = concatenated(each.file.quote(with_comment(each.file, each.statement)) + b"\n" for each in moved)
    batch.add(file.path, insertion(function.extent.start, text + b"\n"))
    feed.insert(batch, assignment(feed, field, encode(name)))
    why = "no struct of the session sets this stage's options"
    draft.step(f"Move {name} to {draft.base.profile.short(file.path)}, which sets the option from it", why)
