"""The code with which the caller of a stage's builder fills the stage's options struct.

Stage::TransformOptions stageOptions;          the variable
stageOptions.tile = sessionOptions.tile;       the statements that feed `tile`
if (clQuick) stageOptions.tile = false;
Stage::buildPipeline(pm, stageOptions);        the call
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import Span, encode, indentation, line_end
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._model.components import components
from pipeline_planner._refactor.steps.calls.builder_files import location_in, quoted
from pipeline_planner._refactor.steps.calls.schedule import CallLink
from pipeline_planner._refactor.steps.options.batch import EditBatch
from pipeline_planner._refactor.steps.options.parameters import argument_for, parameters_at, variable_at
from pipeline_planner._refactor.steps.options.structs import (
    Struct,
    is_conditional,
    is_pipeline_options,
    renaming,
    struct_of,
    with_comment,
)
from pipeline_planner._syntax.cpp.parsed import Node, parts, text_of
from pipeline_planner._syntax.cpp.pass_calls import layout
from pipeline_planner._syntax.cpp.pass_calls.chains import (
    CallFile,
    ancestors,
    concatenated,
    function_around,
    holds,
    span_of,
)
from pipeline_planner._syntax.cpp.pass_calls.effects import effects_of, root_of
from pipeline_planner._syntax.cpp.pass_calls.selection import branches
from pipeline_planner._syntax.cpp.pass_calls.variables import (
    VariableUse,
    declarator_of,
    declared_names,
    mentions_of,
    scope_of,
    use_of,
    uses_in,
)
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings


class Feed(NamedTuple):
    """A local variable that is filled, and then handed to a builder."""

    file: CallFile
    variable: Node  # its declaration
    name: str
    call: Node

    def writes(self, field: str = "") -> list[Node]:
        """The statements before the call that change a field, or any field."""
        found = []
        for mention in self._mentions():
            statement = next((outer for outer in ancestors(mention) if outer.type.endswith("statement")), None)
            change = parts(statement)[0] if statement and statement.type == "expression_statement" else None
            is_change = change and change.type in ("assignment_expression", "update_expression", "call_expression")
            if statement and change and is_change and root_of(parts(change)[0]) == mention:
                found += [statement] if field in ("", field_read(mention)) else []
        return found

    def require_understood(self, field: str) -> None:
        """Refuses if anything but its own statements may give a field its value."""
        declarator = declarator_of(self.variable, self.name)
        value = declarator and declarator.child_by_field_name("value")
        whole = [mention for mention in self._mentions() if not field_read(mention) and not _is_built(mention)]
        for node in (*([value] if value and text_of(value) != "{}" else []), *whole):
            raise self.refusal(node, f"{self.name} is set as a whole, so it is not known what sets {field}")
        for statement in self.writes(field):
            if is_conditional(self.file, statement, scope_of(self.variable)):
                raise self.refusal(statement, f"an `#if` decides what sets {self.name}.{field}")

    def statements(self, field: str, spell: Callable[[VariableUse], Edit | None]) -> bytes:
        """The statements that set a field, inside the `if`s around them. `spell` may rewrite each variable's use."""
        writes = self.writes(field)

        def quote(node: Node, span: Span) -> bytes:
            uses = (use for use in uses_in(node) if use.declaration and not holds(node, use.declaration))
            return self.file.quote_edited(span, filter(None, map(spell, uses)))

        def pruned(node: Node | None) -> bytes:
            if node is None or not any(holds(node, write) for write in writes):
                return b""
            if node in writes:
                return quote(node, with_comment(self.file, node)) + b"\n"
            if node.type == "compound_statement":
                return concatenated(map(pruned, parts(node)))
            condition = node.child_by_field_name("condition")
            if node.type != "if_statement" or condition is None or effects_of(self.file, condition):
                raise self.refusal(node, f"{self.name}.{field} is set in a loop, a switch or a condition with effects")
            then, otherwise = map(pruned, branches(node))
            head = quote(condition, Span(with_comment(self.file, node).start, condition.end_byte))
            return head + b" {\n" + then + (b"} else {\n" + otherwise if otherwise else b"") + b"}\n"

        return concatenated(map(pruned, parts(scope_of(self.variable))))

    def insert(self, batch: EditBatch, statements: bytes) -> None:
        """Adds statements after those that fill the variable."""
        scope, writes, data = scope_of(self.variable), self.writes(), self.file.data
        filling = [s for s in parts(scope) if any(holds(s, write) for write in writes) and not holds(s, self.call)]
        last = [self.variable, *filling][-1]
        indent = indentation(data, last.start_byte)
        if layout.next_line(data, last.end_byte) is None:
            batch.add(self.file.path, insertion(last.end_byte, b"\n" + indent + statements))
        else:
            place = layout.past_conditionals(data, self.variable.start_byte, line_end(data, last.end_byte))
            batch.add(self.file.path, insertion(place, indent + statements))

    def refusal(self, node: Node, cause: str) -> Refusal:
        reason = f"{cause}; decide what the option's value is to be at its new place"
        return Refusal(RefusalKind.CALL, reason, [str(location_in(self.file, node.start_byte))])

    def _mentions(self) -> list[Node]:
        return [node for node in mentions_of(self.variable, self.name) if node.end_byte <= self.call.start_byte]


class StageOptions(NamedTuple):
    """The struct in which a stage's builder takes its options."""

    struct: Struct
    name: str  # of the builder's parameter
    feed: Feed | None


def stage_options(batch: EditBatch, frames: Sequence[CallLink]) -> StageOptions | None:
    """The options of the stage that holds the last frame: those of the outermost builder in its component."""
    component_of = components(batch.draft.project).of
    home = component_of(frames[-1].path)
    for frame in (frame for frame in frames if component_of(frame.path) == home):
        file = batch.file(frame.path)
        for parameter in parameters_at(file, frame.offset):
            if (struct := struct_of(batch, file, parameter)) and is_pipeline_options(batch, struct):
                name = next(iter(declared_names(parameter)), "options")
                return StageOptions(struct, name, feed_of(batch, frames, file.path, parameter))
    return None


def feed_of(batch: EditBatch, frames: Sequence[CallLink], path: str, parameter: Node) -> Feed | None:
    """Follows a parameter outwards, through the callers that only pass it on, to the local that it stands for."""
    while (argument := argument_for(batch, frames, path, parameter)) and argument.value:
        use = use_of(argument.value) if argument.value.type == "identifier" else None
        if use is None or use.declaration is None:
            return None
        if not use.is_parameter:
            return Feed(argument.file, use.declaration, use.name, argument.call)
        frames, path, parameter = frames[: argument.depth + 1], argument.file.path, use.declaration
    return None


def field_read(variable: Node) -> str:
    """`field`, when the variable stands in `variable.field`."""
    outer = variable.parent
    field = outer.child_by_field_name("field") if outer and outer.type == "field_expression" else None
    return text_of(field) if field else ""


def meaning_of(batch: EditBatch, feed: Feed, field: str) -> bytes:
    """What sets a field, in a form that is equal for two fields that always have the same value."""

    def spell(use: VariableUse) -> Edit | None:
        assert use.declaration
        if use.declaration == feed.variable and field_read(use.node) == field and use.node.parent:
            return renaming(use.node.parent, "@")
        struct = struct_of(batch, feed.file, use.declaration) if _is_unchanged(feed, use) else None
        return renaming(use.node, struct.qualified if struct else f"{feed.file.path}@{use.declaration.start_byte}")

    text = bytes(feed.statements(field, spell))
    blanked = blank_comments_and_strings(text)
    return b"".join((text if b'"' in blanked else blanked).split())


def copy_feed(batch: EditBatch, old: Feed, field: str, new: Feed, new_field: str) -> None:
    """Makes `new` set its field as `old` does."""
    if statements := feed_statements(batch, old, field, new, new_field):
        new.insert(batch, statements)


def feed_statements(batch: EditBatch, old: Feed, field: str, new: Feed, new_field: str) -> bytes:
    """The statements that set a field of `old`, rewritten to set one of `new`."""

    def spell(use: VariableUse) -> Edit | None:
        assert use.declaration
        if use.declaration == old.variable and field_read(use.node) == field and use.node.parent:
            return renaming(use.node.parent, f"{new.name}.{new_field}")
        if _is_unchanged(old, use) and _is_in_scope(old, use, new):
            return None
        struct = struct_of(batch, old.file, use.declaration) if use.is_parameter and _is_unchanged(old, use) else None
        if struct is None:
            code = quoted(old.file, use.node.parent if field_read(use.node) and use.node.parent else use.node)
            raise old.refusal(use.node, f"{old.name}.{field} depends on {code}, which is not known beside {new.name}")
        return renaming(use.node, variable_at(batch, new.file, new.variable, struct, use.name))

    return old.statements(field, spell)


def assignment(feed: Feed, field: str, value: bytes) -> bytes:
    return encode(f"{feed.name}.{field} = ") + value + b";\n"


def sources_of(feed: Feed) -> Iterator[VariableUse]:
    """The variable `session` of each `stage.field = session.other;`."""
    for statement in feed.writes():
        value = parts(statement)[0].child_by_field_name("right")
        if value and value.type == "field_expression" and parts(value)[0].type == "identifier":
            yield use_of(parts(value)[0])


def is_plain_copy(feed: Feed, field: str) -> bool:
    """Whether a field is only ever given the value of one variable or field."""
    values = [parts(statement)[0].child_by_field_name("right") for statement in feed.writes(field)]
    return [value and value.type for value in values] in (["identifier"], ["field_expression"])


def _is_built(mention: Node) -> bool:
    """Whether the variable is handed to a call that also takes a pass manager, as a builder does."""
    listed = mention.parent
    others = (use_of(n).declaration for n in parts(listed) if n.type == "identifier") if listed else ()
    return any(declaration and "PassManager" in text_of(declaration) for declaration in others)


def _is_unchanged(feed: Feed, use: VariableUse) -> bool:
    """Whether nothing in the feed's function changes what is read of a variable."""
    function, field = function_around(feed.variable), field_read(use.node)
    changes = (e for e in effects_of(feed.file, function.child_by_field_name("body") or function)) if function else ()
    own = [effect.node for effect in changes if effect.is_certain and effect.variable == use.declaration]
    if not use.is_parameter and use.declaration:
        statements = (s for s in parts(scope_of(use.declaration)) if s != use.declaration)
        own += [e.node for s in statements for e in effects_of(feed.file, s) if e.variable == use.declaration]
    targets = (root_of(parts(node)[0]) for node in own)
    return not any(not field or field_read(target) in ("", field) for target in targets)


def _is_in_scope(old: Feed, use: VariableUse, new: Feed) -> bool:
    declaration = use.declaration
    if declaration is None or old.file.path != new.file.path:
        return False
    return holds(scope_of(declaration), new.variable) and span_of(declaration) < span_of(new.variable)
