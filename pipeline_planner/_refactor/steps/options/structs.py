"""The structs that hold options: their fields, the variables of their type, and the code that uses a field."""

from collections.abc import Iterator
from typing import NamedTuple

from pipeline_planner._base.locations import Span, encode, indentation, line_end, line_start, starts_line
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._model.cpp.declared import is_forward
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import files_mentioning, outline
from pipeline_planner._model.cpp.symbols import symbols
from pipeline_planner._profiles.pipelines import PipelineConventions
from pipeline_planner._refactor.steps.options.batch import EditBatch
from pipeline_planner._syntax.cpp.namespaces import scope_at
from pipeline_planner._syntax.cpp.parsed import Node, declared_name, parts, text_of
from pipeline_planner._syntax.cpp.pass_calls import layout
from pipeline_planner._syntax.cpp.pass_calls.chains import CallFile, ancestors, descendants, string_of
from pipeline_planner._syntax.cpp.pass_calls.cutting import deletion, tidied
from pipeline_planner._syntax.cpp.pass_calls.variables import has_specifier, type_of, use_of
from pipeline_planner._syntax.cpp.text import comment_above

_CLASSES = ("struct_specifier", "class_specifier")


class Struct(NamedTuple):
    """A class that the tree defines."""

    qualified: str
    path: str

    @property
    def name(self) -> str:
        return self.qualified.rpartition("::")[2]

    @property
    def label(self) -> str:
        """Its name with the innermost namespace, which tells one stage's struct from another's."""
        return "::".join(self.qualified.split("::")[-2:])


class Access(NamedTuple):
    """A use of a field. One that is not certain has the field's name, on an object of an unknown type."""

    file: CallFile
    node: Node  # the whole of `variable.field`; in a method, the bare name
    is_certain: bool

    @property
    def assignment(self) -> Node | None:
        """The statement `access = value;`."""
        outer = self.node.parent
        if outer and outer.type == "assignment_expression" and outer.child_by_field_name("left") == self.node:
            return outer.parent if outer.parent and outer.parent.type == "expression_statement" else None
        return None


def struct_named(batch: EditBatch, path: str, offset: int, spelled: str) -> Struct | None:
    project = batch.draft.project
    found = symbols(project).resolve(path, scope_at(outline(project, path).namespaces, offset), spelled)
    # A name that a step wrote in full may still lack its include.
    found = found or tuple(symbols(project).named(spelled) if spelled.startswith("::") else ())
    return next((Struct(s.qualified, s.path) for s in found if s.kind == "class" and not is_forward(s)), None)


def struct_of(batch: EditBatch, file: CallFile, declaration: Node) -> Struct | None:
    """The type of a variable, parameter or field, if that is a class of the tree or a reference to one."""
    declarator, spelled = declaration.child_by_field_name("declarator"), type_of(declaration)
    if declarator is None or not spelled or text_of(declarator).startswith("*"):
        return None
    if spelled == "auto":
        value = declarator.child_by_field_name("value")
        return _struct_from_flags(batch, file, value) if value else None
    return struct_named(batch, file.path, declaration.start_byte, spelled)


def body_of_struct(batch: EditBatch, struct: Struct) -> Node:
    file = batch.file(struct.path)
    namespaces = outline(batch.draft.project, struct.path).namespaces
    bodies = [
        body
        for node in descendants(file.root)
        if node.type in _CLASSES and (body := node.child_by_field_name("body")) and _class_name(node) == struct.name
    ]
    own = (b for b in bodies if "::".join((*scope_at(namespaces, b.start_byte), struct.name)) == struct.qualified)
    return next(own, bodies[0] if bodies else file.root)


def fields_of(batch: EditBatch, struct: Struct) -> dict[str, Node]:
    """The declarations of the struct's own fields. One that declares several, or a static one, is left out."""
    found = {}
    for node in parts(body_of_struct(batch, struct)):
        declarators = node.children_by_field_name("declarator") if node.type == "field_declaration" else []
        if [each.type for each in declarators] == ["field_identifier"] and not has_specifier(node, "static"):
            found[text_of(declarators[0])] = node
    return found


def is_pipeline_options(batch: EditBatch, struct: Struct) -> bool:
    """Whether its fields can be the options of a registered pipeline."""
    clauses = (node for node in parts(body_of_struct(batch, struct).parent) if node.type == "base_class_clause")
    return any("PassPipelineOptions" in text_of(clause) for clause in clauses)


def option_name(field: Node) -> Node | None:
    """The string in `Option<T> field{*this, "name", ...}`."""
    is_option = type_of(field).partition("<")[0].endswith("Option")
    return next(filter(string_of, parts(field.child_by_field_name("default_value"))), None) if is_option else None


def with_comment(file: CallFile, node: Node) -> Span:
    """A member or a statement, with the comments above it and at the end of its line."""
    start = comment_above(file.data, node.start_byte) if starts_line(file.data, node.start_byte) else node.start_byte
    start += len(file.data[start : node.start_byte]) - len(file.data[start : node.start_byte].lstrip())
    return Span(start, node.end_byte + len(layout.trailing_comment(file.data, node.end_byte)))


def add_field(batch: EditBatch, struct: Struct, text: bytes) -> None:
    """Adds a field after the last pipeline option, or else after the last field."""
    file, body, fields = batch.file(struct.path), body_of_struct(batch, struct), fields_of(batch, struct).values()
    last = next(reversed([field for field in fields if option_name(field)] or list(fields)), None)
    if last is None or layout.next_line(file.data, last.end_byte) is None:
        batch.add(file.path, insertion(last.end_byte if last else body.start_byte + 1, b"\n  " + text + b"\n"))
        return
    place = layout.past_conditionals(file.data, body.start_byte, line_end(file.data, last.end_byte))
    gap = b"\n" if text.startswith(b"//") else b""
    batch.add(file.path, insertion(place, gap + indentation(file.data, last.start_byte) + text + b"\n"))


def delete_field(batch: EditBatch, struct: Struct, field: str) -> None:
    file, node = batch.file(struct.path), fields_of(batch, struct)[field]
    batch.add(file.path, *tidied(file.data, [deletion(file, with_comment(file, node).start, node.end_byte)]))


def is_conditional(file: CallFile, node: Node, scope: Node) -> bool:
    """Whether an `#if` inside `scope` decides if `node` is compiled."""
    return bool(layout.conditionals(file.data, line_start(file.data, scope.start_byte), node.start_byte))


def accesses(batch: EditBatch, struct: Struct, field: str) -> list[Access]:
    """Each use of a field, in the files that can see its struct."""
    project = batch.draft.project
    paths = [path for path in files_mentioning(project, field) if struct.path in include_graph(project).reached(path)]
    return [access for path in paths for access in _accesses_in(batch, batch.file(path), struct, field)]


def _accesses_in(batch: EditBatch, file: CallFile, struct: Struct, field: str) -> Iterator[Access]:
    for leaf in descendants(file.root):
        outer = leaf.parent
        if leaf.type not in ("field_identifier", "identifier") or file.text(leaf) != encode(field) or outer is None:
            continue
        if outer.type == "field_expression" and leaf.type == "field_identifier":
            node, owner = outer, _struct_of_object(batch, file, parts(outer)[0])
        elif outer.type == "field_declaration" or (leaf.type == "identifier" and use_of(leaf).declaration):
            continue
        else:
            node, owner = leaf, enclosing_struct(batch, file, leaf) if leaf.type == "identifier" else None
        if owner == struct or owner is None or field not in fields_of(batch, owner):
            yield Access(file, node, owner == struct)


def _struct_of_object(batch: EditBatch, file: CallFile, value: Node) -> Struct | None:
    if value.type == "this":
        return enclosing_struct(batch, file, value)
    if value.type == "identifier" and (declaration := use_of(value).declaration):
        return struct_of(batch, file, declaration)
    if value.type not in ("identifier", "field_expression"):
        return _struct_from_flags(batch, file, value)
    # A member of some class: all the members of that name in this file have to agree on its type.
    name = text_of(value.child_by_field_name("field") or value)
    members = (node for node in descendants(file.root) if node.type == "field_declaration")
    found = {struct_of(batch, file, node) for node in members if _declares(node, name)}
    return found.pop() if len(found) == 1 else None


def _declares(field: Node, name: str) -> bool:
    named = declared_name(field.child_by_field_name("declarator"))
    return named is not None and named.name == name and named.parameters is None


def _struct_from_flags(batch: EditBatch, file: CallFile, value: Node) -> Struct | None:
    """The struct, when `value` gets the instance of it that is bound to flags."""
    getter = batch.draft.base.profile.table(PipelineConventions).flag_getter
    spelled, found, rest = "".join(text_of(value).split()).partition(f"::{getter}()")
    return struct_named(batch, file.path, value.start_byte, spelled) if getter and found and not rest else None


def enclosing_struct(batch: EditBatch, file: CallFile, node: Node) -> Struct | None:
    """The class whose body or method holds `node`."""
    for outer in ancestors(node):
        method = declared_name(outer.child_by_field_name("declarator")) if outer.type == "function_definition" else None
        if name := _class_name(outer) if outer.type in _CLASSES else "::".join(method.qualifier if method else ()):
            return struct_named(batch, file.path, outer.start_byte, name)
    return None


def _class_name(node: Node) -> str:
    name = node.child_by_field_name("name")
    return text_of(name) if name else ""


def renaming(node: Node, name: str) -> Edit:
    return Edit(node.start_byte, node.end_byte, encode(name))
