"""Hands an options struct to the functions that come to need it, and takes away the parameters that nothing reads.

static void addFoo(OpPassManager &pm)   ->   static void addFoo(OpPassManager &pm, const TransformOptions &options)
addFoo(pm);                             ->   addFoo(pm, options);
[] { return createFooPass(); }          ->   [&] { return createFooPass(options.size); }
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import encode
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._model.cpp.sources import files_mentioning, outline
from pipeline_planner._model.cpp.symbols import symbols
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.calls.builder_files import location_in
from pipeline_planner._refactor.steps.calls.schedule import CallLink
from pipeline_planner._refactor.steps.calls.unused_code import remove_unused_locals
from pipeline_planner._refactor.steps.options.batch import EditBatch
from pipeline_planner._refactor.steps.options.structs import Struct, struct_of
from pipeline_planner._syntax.cpp.parsed import Node, declared_name, parts, text_of
from pipeline_planner._syntax.cpp.pass_calls.chains import (
    FUNCTIONS,
    CallFile,
    ancestors,
    body_of,
    descendants,
    function_around,
    holds,
    span_of,
)
from pipeline_planner._syntax.cpp.pass_calls.effects import effects_of
from pipeline_planner._syntax.cpp.pass_calls.variables import (
    declared_names,
    hidden_mentions,
    manager_parameter,
    mentions_of,
    parameters_of,
    uses_in,
    words_in,
)


class CallArgument(NamedTuple):
    """What a caller gives a parameter."""

    depth: int  # of the caller, among the frames
    file: CallFile
    call: Node
    value: Node | None  # None when it leaves the default


def argument_for(batch: EditBatch, frames: Sequence[CallLink], path: str, parameter: Node) -> CallArgument | None:
    """Finds the argument of a parameter in `path`. `frames` are the calls that lead to its function, and may go on."""
    function = function_around(parameter)
    if function is None:
        return None
    is_inside = [frame.path == path and span_of(function).covers(frame.offset) for frame in frames]
    depth = (is_inside.index(True) if any(is_inside) else len(frames)) - 1
    if function.type == "lambda_expression" and depth >= 0 and frames[depth].path != path:
        return None
    file = batch.file(frames[depth].path) if depth >= 0 else None
    leaf = file and file.root.descendant_for_byte_range(frames[depth].offset, frames[depth].offset + 1)
    call = next((outer for outer in ancestors(leaf) if outer.type == "call_expression"), None) if leaf else None
    if file is None or call is None or (function.type == "function_definition" and _callee(call) != _name(function)):
        return None
    given, index = parts(call.child_by_field_name("arguments")), parameters_of(function).index(parameter)
    return CallArgument(depth, file, call, given[index] if index < len(given) else None)


def parameters_at(file: CallFile, offset: int) -> list[Node]:
    """The parameters of the function and the lambdas around `offset`."""
    leaf = file.root.descendant_for_byte_range(offset, offset + 1)
    functions = (outer for outer in ancestors(leaf) if outer.type in FUNCTIONS) if leaf else ()
    return [parameter for function in functions for parameter in parameters_of(function)]


def variable_at(batch: EditBatch, file: CallFile, node: Node, struct: Struct, name: str) -> str:
    """The name of a parameter of the struct's type that can be read at `node`. If there is none, the function gets one,
    if possible called `name`, which its callers pass on."""
    functions = [outer for outer in (node, *ancestors(node)) if outer.type in FUNCTIONS]
    for index, function in enumerate(functions):
        own = [parameter for parameter in parameters_of(function) if struct_of(batch, file, parameter) == struct]
        if len(own) > 1:
            raise _cannot_pass(file, function, struct, "has two of them")
        is_callback = any(map(manager_parameter, functions[:index])) and not manager_parameter(function)
        if own:
            name = _named(batch, file, function, own[0], name)
        elif function.type == "lambda_expression":
            continue
        elif is_callback:
            break
        else:
            name = _add_parameter(batch, file, function, struct, name)
        for inner in functions[:index]:
            _capture(batch, file, inner, name)
        if any(use.name == name and _hides(use.declaration, node) for use in uses_in(body_of(function))):
            raise _cannot_pass(file, node, struct, f"has another {name}, which hides it")
        return name
    raise _cannot_pass(file, node, struct, "has none to pass")


def remove_unread_parameters(draft: Draft, path: str, names: Collection[str]) -> None:
    """Deletes the parameters of these names that a file's own functions no longer read, with their arguments."""
    while found := _unread_parameter(batch := EditBatch(draft), path, names):
        function, parameter, lists = found
        index, file = parameters_of(function).index(parameter), batch.file(path)
        gone = [items[index] for items in lists if index < len(items)]
        names = {*names, *(word for item in gone for word, _ in words_in(file, span_of(item)))}
        draft.edit(path, [_without(items, index) for items in lists if index < len(items)])
        draft.step(f"Delete the parameter {declared_names(parameter)[0]} of {_name(function)}", "nothing reads it now")
        remove_unused_locals(draft, file, names)


def fresh_name(file: CallFile, function: Node, wanted: str, *others: str) -> str:
    """The first of the names that the function does not use, with a number if it uses them all."""
    used = {word for word, _ in words_in(file, span_of(function))}
    names = (wanted, *others, *(f"{wanted}{number}" for number in range(2, len(used) + 3)))
    return next(name for name in names if name not in used)


def _unread_parameter(
    batch: EditBatch, path: str, names: Collection[str]
) -> tuple[Node, Node, list[list[Node]]] | None:
    file, declared = batch.file(path), outline(batch.draft.project, path)
    for function in (node for node in descendants(file.root) if node.type == "function_definition"):
        found = declared.declaration_at(function.start_byte)
        for parameter in parameters_of(function) if found and found.internal and found.kind == "function" else ():
            name = next(iter(declared_names(parameter)), "")
            if name not in names or parameter == manager_parameter(function) or mentions_of(parameter, name):
                continue
            lists = None if any(hidden_mentions(file, function, name)) else _lists_of(batch, file, function)
            index = parameters_of(function).index(parameter)
            items = [parts(listed) for _, listed in lists or ()]
            if items and not any(effects_of(file, each) for own in items for each in own[index : index + 1]):
                return function, parameter, items
    return None


def _named(batch: EditBatch, file: CallFile, function: Node, parameter: Node, wanted: str) -> str:
    if names := declared_names(parameter):
        return names[0]
    name = fresh_name(file, function, wanted)
    batch.add(file.path, insertion(parameter.end_byte, encode(f" {name}")))
    return name


def _add_parameter(batch: EditBatch, file: CallFile, function: Node, struct: Struct, wanted: str) -> str:
    """Adds it before the first parameter that has a default."""
    lists = _lists_of(batch, file, function)
    if lists is None:
        raise _cannot_pass(file, function, struct, "is a method, is overloaded or is not only called")
    name = fresh_name(file, function, wanted, "stageOptions")
    declared = [parts(listed) for _, listed in lists if listed.type == "parameter_list"]
    index = min(sum(item.type == "parameter_declaration" for item in items) for items in declared)
    parameter = f"const ::{struct.qualified} &{name}"
    heads = [(other, listed) for other, listed in lists if listed.type == "parameter_list"]
    added = [batch.add(other.path, _with(listed, index, parameter)) for other, listed in heads]
    if any(added):
        for other, listed in (each for each in lists if each not in heads):
            batch.add(other.path, _with(listed, index, variable_at(batch, other, listed, struct, wanted)))
        batch.draft.step(f"Pass {struct.label} to {_name(function)}", "code in it now reads an option")
    return name


def _lists_of(batch: EditBatch, file: CallFile, function: Node) -> list[tuple[CallFile, Node]] | None:
    """The parameter lists of a function's declarations and the argument lists of its calls. None unless that is all
    that names it."""
    project, name = batch.draft.project, _name(function)
    found = outline(project, file.path).declaration_at(function.start_byte)
    if found is None or found.kind != "function" or found.qualifier or found.name != name:
        return None
    qualified = "::".join((*found.scope, name))
    lists = {(file.path, span_of(own)): own for own in _list_named_at(file, found.name_offset)}
    for path in [file.path] if found.internal else files_mentioning(project, name):
        declared = (d for d in outline(project, path).declarations if (d.name, d.scope) == (name, found.scope))
        places = [(d.name_offset, [d]) for d in declared if d.internal == found.internal]
        for use in symbols(project).bindings_where(path, lambda reference: reference.parts[-1] == name):
            meant = [s.declaration for s in use.symbols if s.qualified == qualified and s.declaration]
            places += [(use.reference.offsets[-1], meant)] if any(d.internal == found.internal for d in meant) else []
        for offset, declarations in places:
            listed = _list_named_at(batch.file(path), offset)
            if not listed or any(declaration.signature != found.signature for declaration in declarations):
                return None
            lists[path, span_of(listed[0])] = listed[0]
    return [(batch.file(path), listed) for (path, _), listed in lists.items()]


def _list_named_at(file: CallFile, offset: int) -> list[Node]:
    """The brackets that follow the name at `offset`, if any."""
    node = file.root.descendant_for_byte_range(offset, offset + 1)
    while node and node.parent and node.parent.type == "qualified_identifier":
        node = node.parent
    following = node.next_named_sibling if node and node.type.endswith("identifier") else None
    return [following] if following and following.type in ("argument_list", "parameter_list") else []


def _capture(batch: EditBatch, file: CallFile, function: Node, name: str) -> None:
    """Captures by reference, since a struct of pipeline options cannot be copied."""
    listed = function.child_by_field_name("captures")
    written = [each.strip() for each in text_of(listed)[1:-1].split(",") if each.strip()] if listed else []
    if listed and {"&", name, f"&{name}"}.isdisjoint(written):
        batch.add(file.path, insertion(listed.end_byte - 1, encode(f", &{name}" if written else "&")))


def _hides(declaration: Node | None, node: Node) -> bool:
    is_local = declaration is not None and declaration.type == "declaration" and declaration.parent is not None
    return bool(is_local and declaration and declaration.parent and holds(declaration.parent, node))


def _with(listed: Node, index: int, text: str) -> Edit:
    items = parts(listed)
    if index and items:
        return insertion(items[:index][-1].end_byte, encode(f", {text}"))
    return insertion(listed.start_byte + 1, encode(f"{text}, " if items else text))


def _without(items: list[Node], index: int) -> Edit:
    if index:
        return Edit(items[index - 1].end_byte, items[index].end_byte)
    return Edit(items[0].start_byte, items[1].start_byte if items[1:] else items[0].end_byte)


def _name(function: Node) -> str:
    named = declared_name(function.child_by_field_name("declarator"))
    return named.name if named else ""


def _callee(call: Node) -> str:
    callee = parts(call)[0]
    named = declared_name(callee.child_by_field_name("field") or callee)
    return named.name if named else ""


def _cannot_pass(file: CallFile, node: Node, struct: Struct, cause: str) -> Refusal:
    function = next((outer for outer in (node, *ancestors(node)) if outer.type == "function_definition"), None)
    who = _name(function) if function else "the code there"
    reason = f"{struct.label} is needed in {who}, which {cause}; decide where its value is to come from"
    return Refusal(RefusalKind.CALL, reason, [str(location_in(file, node.start_byte))])
