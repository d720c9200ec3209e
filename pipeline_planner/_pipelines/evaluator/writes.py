"""Tells from code alone, without running it, which variables it may change."""

from collections.abc import Iterator

from pipeline_planner._base.locations import encode
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._pipelines.definition_files import Found, LookupContext
from pipeline_planner._pipelines.definition_index import DefinitionIndex
from pipeline_planner._syntax.cpp.bodies.nodes import BodyNode, last_name, walk
from pipeline_planner._syntax.cpp.passes.call_names import is_factory, is_reading_function, is_reading_method

FORWARDING = ("move", "forward", "ref")


def may_write_argument(definitions: DefinitionIndex, callee: str, position: int, place: LookupContext) -> bool:
    """Whether a function may take this argument by a reference or a pointer that is not const."""
    if is_reading_function(callee):
        return False
    found = definitions.lookup(callee, place)
    if not found:
        return not (is_factory(callee) or callee.endswith("Options"))
    return any(each.definition.kind != "function" or writes_parameter(each, position) for each in found)


def methods_named(definitions: DefinitionIndex, name: str) -> list[Found]:
    """What a call on an object of unknown class may mean, in the files that build pipelines."""
    paths = dict.fromkeys(
        path for path, _ in definitions.files_declaring(name) if definitions.scans[path].is_interesting
    )
    named = (Found(path, each) for path in paths for each in definitions.of_file(path).by_name.get(name, ()))
    return [found for found in named if found.definition.kind == "function"]


def writes_parameter(function: Found, position: int) -> bool:
    parameters = function.definition.members[position : position + 1]
    return any(parameter.kind == "bind" and "const" not in parameter.traits for parameter in parameters)


def roots(expression: BodyNode) -> Iterator[str]:
    """The variables that an expression may stand for, or for a part of: `a` for `a.b[1]` and for `*a`."""
    if expression.kind == "name":
        yield expression.text
    elif expression.kind == "conditional":
        yield from (name for branch in expression.children[1:] for name in roots(branch))
    elif expression.kind == "cast" or (expression.kind == "unary" and expression.text in "*&"):
        yield from roots(expression.children[-1])
    elif expression.kind == "chain":
        head, first = expression.children[:2]
        if all(link.kind in ("field", "index") for link in expression.children[1:]):
            yield from roots(head)
        elif last_name(head.text) in FORWARDING:
            yield from (name for argument in first.children for name in roots(argument))


def written_in(definitions: DefinitionIndex, code: BodyNode, place: LookupContext, among: set[str]) -> set[str]:
    """Finds the variables in `among` that `code` may change."""
    found: set[str] = set()
    for node in walk(code):
        found.update(among.intersection(map(last_name, _written_by(node))))
        links = node.children[1:] if node.kind in ("chain", "declare") else ()
        for link in (link for link in links if link.kind in ("call", "method", "braces")):
            arguments = link.children[1:] if link.kind == "method" else link.children
            callee = node.children[0].text if link is links[0] and link.kind != "method" else link.text
            for position, argument in enumerate(arguments):
                names = among.intersection(map(last_name, roots(argument))) - found
                if names and may_write_argument(definitions, callee, position, place):
                    found |= names
    return found


def is_written(definitions: DefinitionIndex, variable: Found) -> bool:
    """Whether any code may change a global variable. Code in other files is not searched, and so may."""
    path, name = variable.path, variable.definition.name
    if not variable.definition.is_private or path.endswith(HEADER_SUFFIXES):
        return True
    data = definitions.project.read(path)
    users = (
        found
        for found in definitions.in_file(path)
        if (value := found.definition.value) and encode(name) in data[value.start : _end(value)]
    )
    is_in_macro = any(name in definitions.macro_words(macro, path) for macro in definitions.scans[path].macros)
    return is_in_macro or any(written_in(definitions, definitions.body(user), user.place, {name}) for user in users)


def _end(declaration: BodyNode) -> int:
    return max(node.end for node in (declaration, *declaration.children))


def _written_by(node: BodyNode) -> Iterator[str]:
    is_alias = node.kind == "bind" and "const" not in node.traits and len(node.children) > 1
    if node.kind == "assign" or "writable" in node.traits or (node.kind == "unary" and node.text in ("++", "--", "&")):
        yield from roots(node.children[0])
    elif is_alias or (node.kind == "binary" and node.text == ">>"):
        yield from roots(node.children[1])
    elif node.kind in ("other", "broken", "macro"):
        yield from (child.text for child in node.children)
    elif node.kind == "chain":
        link = next((link for link in node.children[1:] if link.kind not in ("field", "index")), None)
        if link and link.kind == "method" and not is_reading_method(link.text):
            yield from roots(node.children[0])
