"""Environment variables, which are this convention's flags."""

from pipeline_planner._model.passes.structs import environment_variables
from pipeline_planner._pipelines import terms
from pipeline_planner._pipelines.evaluator import functions, settings
from pipeline_planner._pipelines.evaluator.machine import Machine
from pipeline_planner._pipelines.evaluator.values import UNKNOWN, Value, as_term
from pipeline_planner._pipelines.steps import Setting
from pipeline_planner._pipelines.terms import Ref, Unknown
from pipeline_planner._profiles.lists import ListConvention
from pipeline_planner._syntax.cpp.bodies.nodes import BodyNode, last_name


def switch_value(m: Machine, names: ListConvention, function: BodyNode, brackets: BodyNode) -> Value:
    """Evaluates `function(VARIABLE{})`; None if the call is about no variable.

    A function other than the convention's test is followed through its overload that takes the variable's name, since
    `disabled` may be the opposite of `enabled`, or may not.
    """
    if brackets.kind != "call" or len(brackets.children) != 1 or not (name := _variable(m, brackets.children[0])):
        return None
    if last_name(function.text) == names.variable_test:
        place = environment_variables(m.definitions.project)[name]
        m.definitions.queries.add(("file", place.path))
        return settings.register(m, Setting(Ref("flag", name), False, "bool", place, name))
    declared = (found for found in m.definitions.lookup(function.text, m.frame.place) if not found.definition.templates)
    callee = functions.overload(m, [found for found in declared if found.definition.kind == "function"], [name])
    result = as_term(functions.invoke(m, callee, [name], brackets)) if callee and callee.has_body else UNKNOWN
    is_known = terms.refs(result) and not any(isinstance(leaf, Unknown) for leaf in terms.leaves(result))
    return result if is_known else UNKNOWN


def _variable(m: Machine, argument: BodyNode) -> str:
    """The variable that an argument names: as a struct, as a string, or as a parameter that holds the string."""
    name: Value = argument.text if argument.kind == "string" else None
    if argument.kind == "chain" and argument.children[-1].kind == "braces":
        name = last_name(argument.children[0].text)
    elif argument.kind == "name" and (cell := m.frame.cell(argument.text)):
        name = cell.value
    return name if isinstance(name, str) and name in environment_variables(m.definitions.project) else ""
