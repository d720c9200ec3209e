"""Finds the pipelines of a tree: registrations, and the functions that fill a pass manager."""

from collections.abc import Iterator
from typing import NamedTuple

from pipeline_planner._base.locations import Location
from pipeline_planner._pipelines.catalog import Catalog
from pipeline_planner._pipelines.definition_files import Found
from pipeline_planner._pipelines.definition_index import DefinitionIndex
from pipeline_planner._pipelines.evaluator.adding import add_methods
from pipeline_planner._pipelines.evaluator.types import MANAGERS, resolve
from pipeline_planner._pipelines.steps import Pipeline
from pipeline_planner._syntax.cpp.bodies.nodes import NOTHING, BodyNode, last_name, spell, walk


class Registration(NamedTuple):
    """A pipeline's registration: `PassPipelineRegistration<Options>(name, description, function)`."""

    type: BodyNode
    name: BodyNode
    description: BodyNode
    function: BodyNode


def registrations(root: BodyNode) -> Iterator[Registration]:
    for node in walk(root):
        if node.kind in ("declare", "chain") and len(node.children) > 1:
            written, brackets = node.children[:2]
            if last_name(written.text) == "PassPipelineRegistration" and len(brackets.children) == 3:
                yield Registration(written, *brackets.children)


def pipelines_in(definitions: DefinitionIndex, catalog: Catalog, path: str) -> Iterator[Pipeline]:
    """Finds the pipelines of one file. A function's name is not yet made unique."""
    bodies = [found.definition.value for found in definitions.in_file(path) if found.definition.value]
    calls = (n for body in bodies for n in walk(body) if n.kind == "chain" and "Registration" not in n.children[0].text)
    handed_on = {a.text for call in calls for link in call.children[1:] for a in link.children if a.kind == "name"}
    for found in definitions.in_file(path):
        definition = found.definition
        if definition.value is None or last_name(definition.scope) in definitions.conventions.nests:
            continue
        registered = list(registrations(definition.value))
        for registration in registered:
            yield Pipeline(
                _string(definitions, found, registration.name),
                "registered",
                _builder_of(definitions, found, registration.function),
                Location(path, registration.name.line),
                registration.type.start,
                " ".join(_string(definitions, found, registration.description).split()),
            )
        is_builder = definition.kind == "function" and _is_builder(definitions, catalog, found)
        if is_builder or (definition.kind == "function" and _makes_manager(definitions, definition.value, registered)):
            yield Pipeline(
                _own_name(definitions, found),
                "builder" if is_builder else "runtime",
                definition.qualified,
                found.location,
                definition.start,
                is_callback=is_builder and definition.name in handed_on,
            )


def _is_builder(definitions: DefinitionIndex, catalog: Catalog, function: Found) -> bool:
    def is_target(parameter: BodyNode) -> bool:
        written = parameter.children[0]
        if last_name(written.text) not in MANAGERS and (
            parameter.kind != "bind" or last_name(written.text) not in definitions.nest_names()
        ):
            return False
        return resolve(definitions, catalog, written, function.place).sort in ("manager", "nest")

    definition = function.definition
    is_factory = any(node.text.endswith("Pass") for node in walk(definition.type))
    return not is_factory and definition.type.kind != "group" and any(map(is_target, definition.members))


def _makes_manager(definitions: DefinitionIndex, body: BodyNode, registered: list[Registration]) -> bool:
    words = (*add_methods(definitions.conventions), "runPipeline", *MANAGERS)
    lambdas = [(each.function.start, each.function.end) for each in registered]
    uses = (node for node in walk(body) if node.kind in ("name", "method") and last_name(node.text) in words)
    return any(not any(start <= use.start < end for start, end in lambdas) for use in uses)


def _string(definitions: DefinitionIndex, around: Found, node: BodyNode) -> str:
    """A string literal, or the constant that holds one."""
    for found in definitions.lookup(node.text, around.place) if node.kind == "name" else ():
        node = next((part for part in walk(found.definition.value or NOTHING) if part.kind == "string"), node)
    return node.text if node.kind == "string" else spell(node)


def _builder_of(definitions: DefinitionIndex, around: Found, function: BodyNode) -> str:
    callees = [function.children[0] if function.kind == "chain" else function]
    if function.kind == "lambda":
        manager = next((parameter.text for parameter in function.children[0].children), "")
        calls = (node.children for node in walk(function) if node.kind == "chain" and node.children[1].kind == "call")
        callees = [head for head, brackets, *_ in calls if any(a.text == manager for a in brackets.children)]
    named = (
        found for callee in callees if callee.kind == "name" for found in definitions.lookup(callee.text, around.place)
    )
    builders = {found.definition.qualified for found in named if found.definition.kind == "function"}
    return builders.pop() if len(builders) == 1 else around.definition.qualified


def _own_name(definitions: DefinitionIndex, function: Found) -> str:
    """A method's name says little without its class."""
    scope, name = function.definition.scope, function.definition.name
    is_method = any(found.definition.kind == "struct" for found in definitions.lookup(f"::{scope}", function.place))
    return f"{last_name(scope)}::{name}" if is_method else name
