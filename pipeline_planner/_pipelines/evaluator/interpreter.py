"""Joins the parts of the evaluator, which call each other through `Machine`."""

from pipeline_planner._pipelines.definition_files import LookupContext
from pipeline_planner._pipelines.evaluator import calls, expressions, objects, statements
from pipeline_planner._pipelines.evaluator.machine import Machine
from pipeline_planner._pipelines.evaluator.values import Value
from pipeline_planner._pipelines.evaluator.variables import type_of
from pipeline_planner._syntax.cpp.bodies.nodes import BodyNode


class Interpreter(Machine):
    def evaluate(self, expression: BodyNode) -> Value:
        return expressions.evaluate(self, expression)

    def run(self, statement: BodyNode) -> None:
        statements.run(self, statement)

    def call(self, callee: Value, arguments: list[Value], site: BodyNode) -> Value:
        return calls.call_value(self, callee, arguments, site)

    def construct(
        self, type_node: BodyNode, place: LookupContext, arguments: list[tuple[str, Value]], site: BodyNode
    ) -> Value:
        return objects.construct(self, type_of(self, type_node, place), arguments, site)
