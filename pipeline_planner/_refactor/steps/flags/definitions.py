"""The code that defines a compiler flag: a `cl::opt` variable, or a binder's call that ties it to a field."""

from typing import NamedTuple

from pipeline_planner._base.errors import InputError, Refusal, RefusalKind
from pipeline_planner._base.locations import Span
from pipeline_planner._model.cpp.sources import files_mentioning, outline
from pipeline_planner._model.cpp.symbols import symbols
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.flags import find_flag
from pipeline_planner._pipelines.steps import Setting
from pipeline_planner._refactor.steps.calls.builder_files import location_in
from pipeline_planner._refactor.steps.options.batch import EditBatch
from pipeline_planner._syntax.cpp.outline import Declaration
from pipeline_planner._syntax.cpp.parsed import Node, declared_name, parts, text_of
from pipeline_planner._syntax.cpp.pass_calls.chains import (
    CallFile,
    ancestors,
    descendants,
    function_around,
    span_of,
    string_of,
)
from pipeline_planner._syntax.cpp.pass_calls.variables import declared_names, hidden_mentions, mentions_of, scope_of
from pipeline_planner._syntax.cpp.passes.call_names import FILLING_METHODS, starts_with_word

_STATEMENTS = ("declaration", "field_declaration", "expression_statement")
_CLASSES = ("opt", "list", "alias")


class FlagDefinition(NamedTuple):
    file: CallFile
    statement: Node
    literal: Node  # the flag's name

    @property
    def flag(self) -> str:
        return string_of(self.literal)

    @property
    def arguments(self) -> list[Node]:
        return parts(self.literal.parent)

    @property
    def is_bound(self) -> bool:
        return self.statement.type == "expression_statement"

    @property
    def variable(self) -> str:
        """The name of a `cl::opt`."""
        return declared_names(self.statement)[0]

    @property
    def kind(self) -> str:
        """The class or the binder's method, such as `opt` or `list`."""
        named = declared_name(self._template)
        return named.name if named else ""

    @property
    def template_arguments(self) -> list[Node]:
        lists = (node for node in descendants(self._template) if node.type == "template_argument_list")
        return parts(next(lists, None))

    def modifier(self, name: str) -> Node | None:
        """The argument `cl::name(...)` or `cl::name`."""
        heads = ((node, declared_name(node.child_by_field_name("function") or node)) for node in self.arguments)
        return next((node for node, named in heads if named and named.name == name), None)

    def refusal(self, reason: str) -> Refusal:
        place = location_in(self.file, self.literal.start_byte)
        return Refusal(RefusalKind.UNSUPPORTED, f"--{self.flag} {reason}", [str(place)])

    @property
    def _template(self) -> Node:
        callee = parts(self.statement)[0].child_by_field_name("function") if self.is_bound else None
        found = callee.child_by_field_name("field") if callee else self.statement.child_by_field_name("type")
        return found or self.statement


class FlagReference(NamedTuple):
    """A place that names a flag's variable or field."""

    file: CallFile
    span: Span

    @property
    def node(self) -> Node | None:
        """None inside a macro's arguments, which are not parsed."""
        node = self.file.root.descendant_for_byte_range(*self.span)
        return node if node and span_of(node) == self.span else None


def required_flag(project: Project, name: str, instead: str) -> Setting:
    """The compiler flag that a user named. `instead` says what to do for the flag of a pass."""
    if owner := pass_index(project).by_flag.get(name.lstrip("-")):
        raise InputError(f"{owner.flag} is the flag of the pass {owner.name}, not an option; {instead}")
    return find_flag(project, name)


def definitions_in(file: CallFile) -> list[FlagDefinition]:
    found = []
    for node in descendants(file.root):
        if node.type in ("argument_list", "initializer_list") and (first := parts(node)[:1]) and string_of(first[0]):
            statement = node.parent and node.parent.parent
            statement = node.parent if node.parent and node.parent.type == "field_declaration" else statement
            if statement and statement.type in _STATEMENTS:
                definition = FlagDefinition(file, statement, first[0])
                is_variable = definition.kind in _CLASSES and "cl::" in text_of(statement).partition("<")[0]
                is_binding = definition.is_bound and definition.kind and len(parts(node)) > 1
                found += [definition] if is_binding or (is_variable and not definition.is_bound) else []
    return found


def definition_of(batch: EditBatch, flag: Setting) -> FlagDefinition:
    """The one definition of a flag, in the file that it had."""
    found = [each for each in definitions_in(batch.file(flag.location.path)) if each.flag == flag.ref.name]
    if len(found) != 1 or found[0].statement.has_error:
        cause = "is defined more than once" if found[1:] else "is defined by code that was not understood"
        raise Refusal(RefusalKind.UNSUPPORTED, f"--{flag.ref.name} {cause}", [str(flag.location)])
    return found[0]


def aliases_of(definition: FlagDefinition) -> list[FlagDefinition]:
    """The other flags of its file that set the same variable or field."""
    others = [other for other in definitions_in(definition.file) if other != definition]
    if definition.is_bound:
        function, field = function_around(definition.statement), text_of(definition.arguments[1])
        bound = (other for other in others if other.is_bound and function_around(other.statement) == function)
        return [other for other in bound if text_of(other.arguments[1]) == field]
    targets = ((other, other.modifier("aliasopt")) for other in others)
    wanted = f"({definition.variable})"
    return [other for other, target in targets if target and "".join(text_of(target).split()).endswith(wanted)]


def declarations_of(batch: EditBatch, definition: FlagDefinition) -> list[tuple[str, Declaration]]:
    """The definition of a `cl::opt` and its `extern` declarations, by file. None if it is local to a function."""
    project, path = batch.draft.project, definition.file.path
    own = outline(project, path).declaration_at(definition.literal.start_byte)
    if own is None or own.kind != "variable":
        return []
    paths = [path] if own.internal else files_mentioning(project, own.name)
    found = ((other, each) for other in paths for each in outline(project, other).declarations)
    return [(other, d) for other, d in found if (d.name, d.scope, d.internal) == (own.name, own.scope, own.internal)]


def uses_of(batch: EditBatch, definition: FlagDefinition) -> list[FlagReference]:
    """Where code names a `cl::opt`, apart from its declarations and aliases."""
    project, file, name = batch.draft.project, definition.file, definition.variable
    if definition.statement.type != "declaration" or len(declared_names(definition.statement)) > 1:
        raise definition.refusal("is a member of a class or shares its declaration; give it one of its own first")
    if definition.modifier("location") or definition.modifier("callback") or definition.modifier("cb"):
        raise definition.refusal("reaches other code through a location or a callback; make that code read it first")
    declarations = declarations_of(batch, definition)
    if not declarations:
        if any(hidden_mentions(file, scope_of(definition.statement), name)):
            raise definition.refusal("is read inside a macro; make that code read it outside first")
        uses = [FlagReference(file, span_of(node)) for node in mentions_of(definition.statement, name)]
    else:
        uses = []
        for path in [file.path] if declarations[0][1].internal else files_mentioning(project, name):
            for use in symbols(project).bindings_where(path, lambda reference: reference.parts[-1] == name):
                is_meant = any((symbol.path, symbol.declaration) in declarations for symbol in use.symbols)
                if is_meant and not any(
                    path == other and d.span.covers(use.reference.start) for other, d in declarations
                ):
                    owner, reference = use.spelled_at or (path, use.reference)
                    uses.append(FlagReference(batch.file(owner), Span(reference.start, reference.end)))
    aliases = [span_of(alias.statement) for alias in aliases_of(definition)]
    return [u for u in dict.fromkeys(uses) if u.file != file or not any(a.covers(u.span.start) for a in aliases)]


def method_called(node: Node) -> tuple[str, Node] | None:
    """The method and the whole call, when `node` is the object in `node.method(...)`."""
    member, call, *_ = *ancestors(node), None, None
    if member and call and member.type == "field_expression" and call.type == "call_expression":
        return (text_of(parts(member)[-1]), call) if parts(call)[0] == member else None
    return None


def is_changed(node: Node) -> bool:
    """Whether the code around a variable assigns it or takes its address."""
    outer = node.parent
    if outer is None:
        return False
    if outer.type in ("assignment_expression", "update_expression"):
        return parts(outer)[0] == node
    is_address = outer.type == "pointer_expression" and outer.children[0].type == "&"
    method = method_called(node)
    return is_address or bool(method and (method[0] in FILLING_METHODS or starts_with_word(method[0], "set", "reset")))
