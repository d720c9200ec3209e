"""The structs of the compiler's session, whose fields a binder method ties to flags."""

from collections import Counter
from typing import NamedTuple

from pipeline_planner._base.locations import indentation, line_start
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import files_mentioning
from pipeline_planner._profiles.pipelines import PipelineConventions
from pipeline_planner._refactor.steps.options.batch import EditBatch
from pipeline_planner._refactor.steps.options.feeds import Feed, sources_of
from pipeline_planner._refactor.steps.options.structs import (
    Access,
    Struct,
    accesses,
    add_field,
    delete_field,
    enclosing_struct,
    fields_of,
    is_conditional,
    renaming,
    struct_of,
    with_comment,
)
from pipeline_planner._syntax.cpp.parsed import Node, declared_name, parts
from pipeline_planner._syntax.cpp.pass_calls.chains import CallFile, body_of, descendants, holds, string_of
from pipeline_planner._syntax.cpp.pass_calls.cutting import deletion, tidied
from pipeline_planner._syntax.cpp.pass_calls.variables import (
    declared_names,
    parameters_of,
    type_of,
    use_of,
    uses_in,
)


class Binder(NamedTuple):
    """The method that binds a struct's fields."""

    file: CallFile
    function: Node

    @property
    def parameter(self) -> str:
        return declared_names(parameters_of(self.function)[0])[0]

    @property
    def category(self) -> str:
        """Its variable for the heading under which `--help` lists the flags; empty if it has none."""
        own = (node for node in parts(body_of(self.function)) if type_of(node).endswith("OptionCategory"))
        return next((name for node in own for name in declared_names(node)), "")

    def append(self, batch: EditBatch, statement: bytes) -> None:
        data, body = self.file.data, body_of(self.function)
        closing = line_start(data, body.end_byte - 1)
        if data[closing : body.end_byte - 1].strip():
            batch.add(self.file.path, insertion(body.end_byte - 1, b"\n" + statement + b"\n"))
        else:
            batch.add(self.file.path, insertion(closing, indentation(data, closing) + b"  " + statement + b"\n"))


class Session(NamedTuple):
    """A struct of the session, as the caller of a stage sees it."""

    struct: Struct
    variable: str
    binder: Binder


def binder_of(batch: EditBatch, struct: Struct) -> Binder | None:
    project = batch.draft.project
    method = project.profile.table(PipelineConventions).flag_binder
    naming = set(files_mentioning(project, method)) & set(files_mentioning(project, struct.name)) if method else set()
    for path in sorted(path for path in naming if struct.path in include_graph(project).reached(path)):
        file = batch.file(path)
        for node in (node for node in descendants(file.root) if node.type == "function_definition"):
            named, parameters = declared_name(node.child_by_field_name("declarator")), parameters_of(node)
            is_binder = named and named.name == method and len(parameters) == 1 and declared_names(parameters[0])
            if is_binder and enclosing_struct(batch, file, body_of(node)) == struct:
                return Binder(file, node)
    return None


def session_of(batch: EditBatch, feed: Feed, stage: Struct) -> Session | None:
    """The struct of the session that is named after the stage, or else the one that most of its options come from."""
    sources = [(struct_of(batch, feed.file, u.declaration), u.name) for u in sources_of(feed) if u.declaration]
    namespace = stage.label.partition("::")[0]
    ranked = [(struct, name) for (struct, name), _ in Counter(sources).most_common() if struct]
    for struct, name in sorted(ranked, key=lambda pair: not pair[0].name.startswith(namespace)):
        if binder := binder_of(batch, struct):
            return Session(struct, name, binder)
    return None


def binding_around(access: Access) -> Node | None:
    """The statement `binder.opt<T>("flag", field, ...);`, when the access is its field."""
    listed, before = access.node.parent, access.node.prev_named_sibling
    if listed is None or listed.type != "argument_list" or before is None or not string_of(before):
        return None
    statement = listed.parent and listed.parent.parent
    return statement if statement and statement.type == "expression_statement" else None


def arguments_of(binding: Node) -> list[Node]:
    return parts(parts(binding)[0].child_by_field_name("arguments"))


def level_defaults(binding: Node) -> Node | None:
    """The list of a binding's defaults by optimisation level."""
    return next((node for node in arguments_of(binding)[2:] if node.type == "initializer_list"), None)


def delete_statements(batch: EditBatch, file: CallFile, statements: list[Node]) -> None:
    lines = [deletion(file, with_comment(file, node).start, node.end_byte) for node in statements]
    batch.add(file.path, *tidied(file.data, lines))


def move_session_field(batch: EditBatch, feed: Feed, stage: Struct, field: str) -> None:
    """Moves the session's field that only `stage.field` is copied from, with its flags, to the session's struct for
    that stage."""
    draft, writes = batch.draft, feed.writes(field)
    value = parts(writes[0])[0].child_by_field_name("right") if len(writes) == 1 else None
    source = use_of(parts(value)[0]) if value and value.type == "field_expression" else None
    old = struct_of(batch, feed.file, source.declaration) if source and source.declaration else None
    new = session_of(batch, feed, stage)
    binder = binder_of(batch, old) if old else None
    if not (source and old and new and binder) or new.struct == old or source.field not in fields_of(batch, old):
        return
    name, others = source.field, [access for access in accesses(batch, old, source.field) if access.node != value]
    bindings = [b for b in map(binding_around, others) if b and b.parent == body_of(binder.function)]
    if why := _reason_to_stay(batch, binder, bindings, len(others), name, new):
        draft.step(f"Leave {name} in {old.name}", why)
        return
    file, declaration = batch.file(old.path), fields_of(batch, old)[name]
    add_field(batch, new.struct, file.quote(with_comment(file, declaration)))
    delete_field(batch, old, name)
    for binding in bindings:
        new.binder.append(batch, _rebound(binder, binding, new.binder))
    delete_statements(batch, binder.file, bindings)
    batch.add(feed.file.path, renaming(source.node, new.variable))
    flag = string_of(arguments_of(bindings[0])[0])
    draft.step(f"Move {name} and --{flag} from {old.name} to {new.struct.name}", "only that stage reads it now")


def _reason_to_stay(batch: EditBatch, binder: Binder, bindings: list[Node], uses: int, name: str, new: Session) -> str:
    if not bindings or len(bindings) < uses:
        return "other code uses it too"
    if any(map(level_defaults, bindings)):
        return "its default follows the optimisation level of that struct, which a flag of its own can set"
    if name in fields_of(batch, new.struct):
        return f"{new.struct.name} has another field of that name"
    known = {binder.parameter, binder.category if new.binder.category else ""}
    names = {use.name for b in bindings for use in uses_in(b) if use.declaration and not holds(b, use.declaration)}
    if not names <= known or any(is_conditional(binder.file, binding, binder.function) for binding in bindings):
        return "its flag depends on other code of that struct"
    return ""


def _rebound(old: Binder, binding: Node, new: Binder) -> bytes:
    names = {old.parameter: new.parameter, old.category: new.category}
    edits: list[Edit] = [renaming(u.node, names[u.name]) for u in uses_in(binding) if u.declaration and u.name in names]
    return old.file.quote_edited(with_comment(old.file, binding), edits)
