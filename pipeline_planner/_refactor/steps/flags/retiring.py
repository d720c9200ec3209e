"""Deletes the definition of a flag whose value is fixed, with the variable or the fields that carried it."""

from collections.abc import Sequence

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.cpp.sources import outline
from pipeline_planner._pipelines.steps import Setting
from pipeline_planner._pipelines.terms import Term
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.calls.builder_files import drop_if_unused, private_declarations, quoted
from pipeline_planner._refactor.steps.calls.unused_code import remove_unused_locals
from pipeline_planner._refactor.steps.flags.definitions import (
    FlagDefinition,
    FlagReference,
    aliases_of,
    declarations_of,
    definition_of,
    is_changed,
    method_called,
    uses_of,
)
from pipeline_planner._refactor.steps.flags.fixing import fix_value, spelled
from pipeline_planner._refactor.steps.options.batch import EditBatch
from pipeline_planner._refactor.steps.options.session import binding_around, delete_statements
from pipeline_planner._refactor.steps.options.structs import (
    Access,
    Struct,
    accesses,
    delete_field,
    enclosing_struct,
    fields_of,
    option_name,
    struct_of,
)
from pipeline_planner._refactor.steps.stages.options import remove_if_unread, tests_passing
from pipeline_planner._syntax.cpp.parsed import parts, text_of
from pipeline_planner._syntax.cpp.pass_calls.chains import span_of, string_of
from pipeline_planner._syntax.cpp.pass_calls.cutting import tidied
from pipeline_planner._syntax.cpp.pass_calls.variables import use_of, words_in

# What a `cl::opt` has and its value has not.
_OWN_METHODS = ("getNumOccurrences", "getPosition", "getDefault", "getParser", "hasArgStr")


def retire_variable(draft: Draft, flag: Setting, value: Term) -> None:
    """Deletes a `cl::opt`. If its value is still read as a number, a string or an enum, it becomes a constant."""
    batch = EditBatch(draft)
    uses = uses_of(batch, definition_of(batch, flag))
    require_only_read(draft, flag, uses)
    fix_value(draft, uses, flag, value)
    definition = definition_of(batch := EditBatch(draft), flag)
    uses, file = uses_of(batch, definition), definition.file
    if uses:
        _make_constant(batch, definition, uses, value)
    delete_definitions(batch, [*aliases_of(definition), *([] if uses else [definition])])
    batch.apply()
    if not uses:
        own = (d for d in outline(draft.base, file.path).declarations if d.name == definition.variable)
        needed = private_declarations(draft.base, file.path, [found.span for found in own])
        drop_if_unused(draft, file.path, {found.name for found in needed})


def retire_field(draft: Draft, flag: Setting, value: Term) -> None:
    """Deletes a flag's binding, the field, and each stage's option that is only a copy of it."""
    definition = definition_of(batch := EditBatch(draft), flag)
    struct, field = enclosing_struct(batch, definition.file, definition.statement), text_of(definition.arguments[1])
    if definition.kind not in ("opt", "list"):
        raise definition.refusal("sets the defaults of other flags; remove those first")
    if struct is None or field not in fields_of(batch, struct):
        raise definition.refusal(f"is stored in {field}, which is not a plain field of its struct; fold it by hand")
    found = [access for access in accesses(batch, struct, field) if not binding_around(access)]
    if unclear := next((each for each in found if not each.is_certain or is_changed(each.node)), None):
        place = draft.location(unclear.file.path, unclear.node.start_byte)
        draft.warn(f"{place} may set {struct.name}::{field}, so the field stays and what reads it is not folded")
    else:
        for stage, option in filter(None, [_copied_to(batch, access) for access in found]):
            _retire_copy(draft, stage, option, flag, value)
        _fix_reads(draft, struct, field, flag, value)
    definition = definition_of(batch := EditBatch(draft), flag)
    bindings = [definition, *aliases_of(definition)]
    if all(map(binding_around, accesses(batch, struct, field))):
        delete_field(batch, struct, field)
        draft.step(f"Delete {struct.name}::{field}", "only the flag set it")
    elif value != flag.default:
        _set_default(batch, struct, field, spelled(definition, value))
    delete_definitions(batch, bindings)
    batch.apply()
    words = (word for binding in bindings for word, _ in words_in(binding.file, span_of(binding.statement)))
    remove_unused_locals(draft, definition.file, words)


def require_only_read(draft: Draft, flag: Setting, uses: Sequence[FlagReference]) -> None:
    """Refuses if code changes a `cl::opt`, or asks it for more than its value."""
    for use in uses:
        node = use.node
        method = method_called(node) if node else None
        is_member = node and node.parent and node.parent.type == "field_expression" and not method
        if node and (is_changed(node) or is_member or (method and method[0] in _OWN_METHODS)):
            code = quoted(use.file, method[1] if method else node.parent or node)
            reason = (
                f"{code} needs --{flag.ref.name} as a variable, not only its value; decide what it is to do instead"
            )
            raise Refusal(RefusalKind.UNSUPPORTED, reason, [str(draft.location(use.file.path, node.start_byte))])


def delete_definitions(batch: EditBatch, definitions: Sequence[FlagDefinition]) -> None:
    """Deletes flags of one file, with their `extern` declarations."""
    for definition in definitions:
        for path, found in [] if definition.is_bound else declarations_of(batch, definition):
            batch.add(path, *([] if found.defines else tidied(batch.file(path).data, [Edit(*found.extent)])))
    if definitions:
        delete_statements(batch, definitions[0].file, [definition.statement for definition in definitions])


def _make_constant(batch: EditBatch, definition: FlagDefinition, uses: Sequence[FlagReference], value: Term) -> None:
    held, file = definition.template_arguments, definition.file
    if definition.kind != "opt" or len(held) != 1 or len(declarations_of(batch, definition)) > 1:
        raise definition.refusal("is still read, and is a list, has a parser or is in a header; fold that by hand")
    head = b"static const " + file.quote(span_of(held[0]))
    declarator = definition.literal.parent and definition.literal.parent.prev_named_sibling
    name = file.quote(span_of(declarator or definition.literal))
    batch.add(
        file.path, Edit(*span_of(definition.statement), head + b" " + name + b" = " + spelled(definition, value) + b";")
    )
    for use in uses:
        if use.node and (method := method_called(use.node)) and method[0] == "getValue":
            batch.add(use.file.path, Edit(use.span.end, method[1].end_byte))
    batch.draft.step(f"Make {definition.variable} a constant", "code still reads its value")


def _copied_to(batch: EditBatch, read: Access) -> tuple[Struct, str] | None:
    """The struct and the field, when a read is the value in `stageOptions.field = read;`."""
    outer = read.node.parent
    target = parts(outer)[0] if outer and outer.type == "assignment_expression" else None
    if target is None or target.type != "field_expression" or parts(target)[0].type != "identifier":
        return None
    declaration = use_of(parts(target)[0]).declaration
    struct = struct_of(batch, read.file, declaration) if declaration else None
    return (struct, text_of(parts(target)[-1])) if struct else None


def _retire_copy(draft: Draft, struct: Struct, field: str, flag: Setting, value: Term) -> None:
    batch = EditBatch(draft)
    declaration, found = fields_of(batch, struct).get(field), accesses(batch, struct, field)
    option = string_of(option_name(declaration) or declaration) if declaration else ""
    writes = [access for access in found if is_changed(access.node) or not access.is_certain]
    if not option:
        return
    if tests_passing(draft.project, option) or len(writes) != 1 or not _is_unconditional(writes[0]):
        draft.step(f"Keep the pipeline option {option}", "a test or other code sets it too")
        return
    _fix_reads(draft, struct, field, flag, value)
    if remove_if_unread(draft, struct, field):
        draft.step(f"Delete the pipeline option {option}, and what sets it", "it was only a copy of the flag")


def _is_unconditional(write: Access) -> bool:
    """Whether an assignment is in the block that declares its variable."""
    declaration = use_of(parts(write.node)[0]).declaration
    return bool(write.assignment and declaration and write.assignment.parent == declaration.parent)


def _fix_reads(draft: Draft, struct: Struct, field: str, flag: Setting, value: Term) -> None:
    found = accesses(EditBatch(draft), struct, field)
    reads = (each for each in found if not is_changed(each.node) and not binding_around(each))
    fix_value(draft, [FlagReference(read.file, span_of(read.node)) for read in reads], flag, value)


def _set_default(batch: EditBatch, struct: Struct, field: str, value: bytes) -> None:
    declaration = fields_of(batch, struct)[field]
    name = declaration.child_by_field_name("declarator") or declaration
    batch.add(struct.path, Edit(name.end_byte, declaration.end_byte, b" = " + value + b";"))
