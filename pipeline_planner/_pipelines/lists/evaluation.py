"""Evaluates a function that returns a list of passes, or that runs some."""

from collections.abc import Mapping

from pipeline_planner._pipelines.catalog import Catalog
from pipeline_planner._pipelines.definition_files import Found
from pipeline_planner._pipelines.definition_index import DefinitionIndex
from pipeline_planner._pipelines.evaluation import evaluation_of, stopped
from pipeline_planner._pipelines.evaluator import functions, records, settings
from pipeline_planner._pipelines.evaluator.machine import LimitExceeded, merged
from pipeline_planner._pipelines.evaluator.values import Cell, ObjectValue, Value
from pipeline_planner._pipelines.evaluator.variables import bind, type_of
from pipeline_planner._pipelines.lists.functions import ListFunctions
from pipeline_planner._pipelines.lists.interpreter import ListInterpreter
from pipeline_planner._pipelines.steps import Evaluation, Pipeline, PipelineStep, Setting
from pipeline_planner._pipelines.terms import Ref, Term, Unknown
from pipeline_planner._syntax.cpp.bodies.nodes import BodyNode, last_name


def evaluate_list(
    definitions: DefinitionIndex,
    catalog: Catalog,
    lists: ListFunctions,
    pipeline: Pipeline,
    given: Mapping[Ref, Term] | None,
) -> Evaluation:
    in_file = definitions.in_file(pipeline.location.path)
    function = next(f for f in in_file if (f.definition.start, f.definition.kind) == (pipeline.offset, "function"))
    m = ListInterpreter(definitions, catalog, functions.frame_of(definitions, function), given, lists)
    try:
        steps = _steps(m, function, pipeline)
        # A list is a value, so a copy of one loses nothing.
        m.copies.clear()
        return evaluation_of(m, pipeline, next(iter(m.names.ir_types.values()), ""), steps)
    except (LimitExceeded, RecursionError) as error:
        return stopped(m, pipeline, error)


def _steps(m: ListInterpreter, function: Found, pipeline: Pipeline) -> tuple[PipelineStep, ...]:
    m.frame.this = _this(m, function)
    for parameter in function.definition.members:
        bind(m, parameter, Cell(_argument(m, parameter), is_pointer="pointer" in parameter.traits))
    body = m.definitions.runnable_body(function)
    functions.run_to_end(m, body)
    m.guard = True
    if pipeline.kind == "builder":
        last = body.children[-1] if body.children else body
        return tuple(m.steps_of(merged(m.frame.returns), (*last.children, last)[0]))
    for closure in m.closures:
        if not closure.was_called:
            m.call_back(closure, "other code", closure.node)
    return m.ran.steps()


def _argument(m: ListInterpreter, parameter: BodyNode) -> Value:
    """Options and plain values are settings. The IR, the device and the like are not known."""
    held = type_of(m, parameter.children[0])
    is_plain = held.sort in ("builtin", "enum") and not held.node.children
    if is_plain or held.name.lower().endswith("options"):
        return records.symbolic(m, parameter.text, held, Unknown(parameter.text), m.location(parameter))
    return Unknown(parameter.text)


def _this(m: ListInterpreter, method: Found) -> ObjectValue | None:
    """The object that a method is called on. The fields of a pass are its options."""
    scope, known = method.definition.scope, m.lists.pass_of(method)
    if known:
        owners = [Found(known.definition, d) for d in m.definitions.of_file(known.definition).by_name[last_name(scope)]]
    else:
        owners = m.definitions.lookup(f"::{scope}", method.place)
    struct = next((o for o in owners if o.definition.kind == "struct" and o.definition.qualified == scope), None)
    if struct is None:
        return None
    this = ObjectValue(struct.definition.name, struct, origin="this")
    for spec in known.options if known else ():
        if spec.kind not in ("", "list"):
            setting = Setting(Ref("option", spec.name), spec.default, spec.kind, struct.location, spec.field)
            this.fields[spec.field] = Cell(settings.register(m, setting))
    return this
