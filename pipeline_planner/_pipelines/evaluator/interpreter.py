"""Joins the parts of the evaluator, which call each other through `Machine`."""

from pipeline_planner._pipelines.evaluator import calls, expressions, objects, statements
from pipeline_planner._pipelines.evaluator.machine import Machine
from pipeline_planner._pipelines.evaluator.values import Value
from pipeline_planner._pipelines.evaluator.variables import type_of
from pipeline_planner._pipelines.library import Place
from pipeline_planner._syntax.cpp_bodies.nodes import Node


class Interpreter(Machine):
    def evaluate(self, expression: Node) -> Value:
        return expressions.evaluate(self, expression)

    def run(self, statement: Node) -> None:
        statements.run(self, statement)

    def call(self, callee: Value, arguments: list[Value], site: Node) -> Value:
        return calls.call_value(self, callee, arguments, site)

    def construct(self, type_node: Node, place: Place, arguments: list[tuple[str, Value]], site: Node) -> Value:
        return objects.construct(self, type_of(self, type_node, place), arguments, site)
