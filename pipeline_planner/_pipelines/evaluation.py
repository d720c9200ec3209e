"""Evaluates one pipeline, with every flag, option and parameter left symbolic."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping

from pipeline_planner._pipelines import terms
from pipeline_planner._pipelines.catalog import FUNCTION_OP, MODULE_OP, Catalog
from pipeline_planner._pipelines.definition_files import Found
from pipeline_planner._pipelines.definition_index import DefinitionIndex
from pipeline_planner._pipelines.entries import Registration, registrations
from pipeline_planner._pipelines.evaluator import adding, calls, functions, objects, records, unseen
from pipeline_planner._pipelines.evaluator.declarations import changed_statics
from pipeline_planner._pipelines.evaluator.driver_arguments import driver_argument
from pipeline_planner._pipelines.evaluator.interpreter import Interpreter
from pipeline_planner._pipelines.evaluator.machine import MAX_STEPS, LimitExceeded, Machine
from pipeline_planner._pipelines.evaluator.managers import ANY_OP, Manager
from pipeline_planner._pipelines.evaluator.types import struct_and_bases
from pipeline_planner._pipelines.evaluator.values import Cell, Closure, ObjectValue, Value, text_of
from pipeline_planner._pipelines.evaluator.variables import bind, copy_manager, type_of
from pipeline_planner._pipelines.steps import Evaluation, Gap, LostPasses, Pipeline, PipelineStep, flatten
from pipeline_planner._pipelines.terms import Ref, Term, Unknown
from pipeline_planner._syntax.cpp.bodies.nodes import NOTHING, name_node

MAX_NEST_DEPTH = 32


def evaluate(
    definitions: DefinitionIndex, catalog: Catalog, pipeline: Pipeline, given: Mapping[Ref, Term] | None = None
) -> Evaluation:
    """Evaluates a pipeline into its steps. With `given`, loops that depend on settings are unrolled for those values
    and the defaults."""
    around, registration = _source_of(definitions, pipeline)
    m = Interpreter(definitions, catalog, functions.frame_of(definitions, around), given)
    try:
        if registration:
            root = _run_registered(m, registration)
        elif pipeline.kind == "builder":
            root = _run_builder(m, around, pipeline.is_driven)
        else:
            root = _run_runtime(m, around)
        steps = root.steps()
        _check_size(steps)
        if pipeline.kind != "runtime":
            _warn_of_unseen_managers(m)
        anchor = root.anchor if root.anchor != ANY_OP or pipeline.kind == "runtime" else _infer_anchor(m, steps)
        return evaluation_of(m, pipeline, anchor, _nest_implicitly(m, steps) if anchor == MODULE_OP else steps)
    except (LimitExceeded, RecursionError) as error:
        return stopped(m, pipeline, error)


def stopped(m: Machine, pipeline: Pipeline, error: Exception) -> Evaluation:
    """The result of an evaluation that hit a limit."""
    cause = str(error) if isinstance(error, LimitExceeded) else "its code or its values nest too deeply"
    where = m.location(m.statement) if m.statement.line else pipeline.location
    gap = Gap(where, f"evaluation of {pipeline.builder} stopped: {cause}")
    return Evaluation(pipeline, ANY_OP, (PipelineStep("unknown", cause, where),), gaps=(gap,), exceeded=gap)


def _source_of(definitions: DefinitionIndex, pipeline: Pipeline) -> tuple[Found, Registration | None]:
    in_file = definitions.in_file(pipeline.location.path)
    for position in reversed(range(bisect_right(in_file, pipeline.offset, key=lambda f: f.definition.start))):
        found = in_file[position]
        if pipeline.kind != "registered" and found.definition.kind == "function":
            return found, None
        if any(each.type.start == pipeline.offset for each in registrations(found.definition.value or NOTHING)):
            marked = registrations(definitions.runnable_body(found))
            return found, next(each for each in marked if each.type.start == pipeline.offset)
    raise LookupError(f"{pipeline.name} is a pipeline of another project")


def _run_registered(m: Machine, registration: Registration) -> Manager:
    function = registration.function
    parameters = function.children[0].children if function.kind == "lambda" else ()
    root = Manager(m.conventions.anchors.get(parameters[0].text, ANY_OP) if parameters else ANY_OP)
    arguments: list[Value] = [root]
    for written in registration.type.children[:1]:
        if (held := type_of(m, written)).name != "EmptyPipelineOptions":
            arguments.append(options := ObjectValue(held.name, held.found, held.known, "parameter", "options."))
            for owner in struct_and_bases(m.definitions, m.catalog, held.found) if held.found else ():
                for member in owner.definition.members:
                    records.field(m, options, member.text)
    m.statement = function
    m.each(m.evaluate(function), lambda callee: calls.call_value(m, callee, arguments, function, text_of(function)))
    return root


def _run_builder(m: Machine, function: Found, is_driven: bool) -> Manager:
    """Evaluates a builder function. Its first pass manager is the result; any other parameter is a setting."""
    definition = function.definition
    declarations = m.definitions.lookup(f"::{definition.qualified}", function.place)
    declared = functions.overloads(
        [function, *(found for found in declarations if found.definition.kind == "function")]
    )
    roots: list[Manager] = []
    for parameter, default in zip(definition.members, declared[0].defaults, strict=True):
        held = type_of(m, parameter.children[0])
        value: Value
        if held.sort in ("manager", "nest"):
            roots.append(
                Manager(m.conventions.anchors.get(parameter.text, ANY_OP) if held.sort == "manager" else ANY_OP)
            )
            value = adding.new_nest(m, held, roots[-1], parameter) if held.sort == "nest" else roots[-1]
            if held.sort == "manager" and parameter.kind != "bind":
                value = copy_manager(m, roots[-1], parameter)
        else:
            initial = m.evaluate_at(default[1], default[0]) if default else Unknown(parameter.text)
            value = driver_argument(m, parameter, held, initial) if is_driven else None
            value = value or records.symbolic(m, parameter.text, held, initial, m.location(parameter))
        bind(m, parameter, Cell(value, is_pointer="pointer" in parameter.traits))
    _run_function(m, function)
    return roots[0]


def _run_runtime(m: Machine, function: Found) -> Manager:
    """Evaluates a function that runs a pipeline of its own. The result is what it runs, or else the pass managers that
    it fills."""
    for parameter in function.definition.members:
        held = type_of(m, parameter.children[0])
        value = objects.construct(m, held, [], parameter) if held.sort == "foreign" else Unknown(parameter.text)
        m.frame.scopes[-1][parameter.text] = m.new_cell(records.filled_from_flags(m, held) or value)
    _run_function(m, function)
    copies = [copy.manager for copy in m.copies]
    runs = dict(m.runs) or {manager: True for manager in m.managers if manager not in copies}
    filled = [
        (manager, steps) for manager, guard in runs.items() if (steps := _taking_for_granted(manager.steps(), guard))
    ]
    root = Manager(filled[0][0].anchor if filled else ANY_OP)
    for manager, steps in filled:
        is_apart = manager.anchor not in (root.anchor, ANY_OP)
        root.entries += (
            [PipelineStep("nest", manager.anchor, steps[0].location, True, steps, (manager.anchor,))]
            if is_apart
            else steps
        )
    return root


def _run_function(m: Machine, function: Found) -> None:
    owner = type_of(m, name_node(f"::{function.definition.scope}"))
    if owner.found and owner.sort in ("struct", "nest"):
        m.frame.this = ObjectValue(owner.name, owner.found, objects.pass_of_class(m, owner.found), "this")
    functions.run_to_end(m, m.definitions.runnable_body(function))
    for _, value in m.frame.returns:
        if isinstance(value, Manager):
            value.is_used = True
    m.guard = True
    # A lambda that is stored for later, as a hook is, still holds places that add passes.
    for closure in m.closures:
        if _is_stored_builder(m, closure):
            unseen.call_unseen(m, closure, closure.node)


def _is_stored_builder(m: Machine, closure: Closure) -> bool:
    takes_manager = any(p.children[0].text.endswith("PassManager") for p in closure.node.children[0].children)
    return takes_manager and not closure.was_called and closure.frame.function == m.root_function


def _taking_for_granted(steps: Iterable[PipelineStep], reached: Term) -> tuple[PipelineStep, ...]:
    """Drops what a pass checks about the IR before it runs a pipeline at all."""
    checks = (c for c in terms.conjuncts(reached) if any(isinstance(leaf, Unknown) for leaf in terms.leaves(c)))
    granted = terms.all_of(checks)
    return tuple(
        step._replace(guard=terms.without(step.guard, granted), children=_taking_for_granted(step.children, granted))
        for step in steps
    )


def _check_size(steps: tuple[PipelineStep, ...]) -> None:
    """Limits the size of the tree of steps. A body can be given to several passes, so the tree may be far larger than
    the steps that were made."""
    level, total = list(steps), 0
    for _ in range(MAX_NEST_DEPTH):
        total += len(level)
        if total > MAX_STEPS:
            raise LimitExceeded(f"it has more than {MAX_STEPS:,} steps")
        level = [child for step in level for child in step.children]
    if level:
        raise LimitExceeded(f"its steps nest more than {MAX_NEST_DEPTH} deep")


def _infer_anchor(m: Machine, steps: tuple[PipelineStep, ...]) -> str:
    """The one op that the outermost passes can all run on, or else a module."""
    known = [m.passes[step.name] for step in steps if step.kind == "pass"]
    ops = {m.catalog.anchor_of(k) or (FUNCTION_OP if k.anchor.endswith("FunctionOpInterface") else "") for k in known}
    ops.discard("")
    nested = {op for step in steps if step.kind == "nest" for op in step.ops}
    return ops.pop() if len(ops) == 1 and not ops & nested else MODULE_OP


def _nest_implicitly(m: Machine, steps: tuple[PipelineStep, ...]) -> tuple[PipelineStep, ...]:
    """Nests each pass that is bound to another op than its pass manager, as `opt` tools do."""

    def nested(step: PipelineStep) -> PipelineStep:
        op = m.catalog.anchor_of(m.passes[step.name]) if step.kind == "pass" else ""
        if op in ("", MODULE_OP):
            return step
        return PipelineStep("nest", op, step.location, step.guard, (step,), (op,), chain=step.chain, offset=step.offset)

    return tuple(map(nested, steps))


def _lost(m: Machine) -> Iterator[LostPasses]:
    for copy in m.copies:
        added = copy.manager.steps()[copy.inherited :]
        if not copy.manager.is_used and any(placed.step.kind == "pass" for placed in flatten(added)):
            yield LostPasses(copy.variable, copy.location, _renumbered(added))


def _warn_of_unseen_managers(m: Machine) -> None:
    for manager in m.managers:
        if manager.unseen_at and manager.steps() and not manager.is_used:
            m.gaps.append(Gap(manager.unseen_at, "cannot tell which pass manager this is, so its passes are not shown"))


def _renumbered(steps: Iterable[PipelineStep]) -> tuple[PipelineStep, ...]:
    return tuple(
        step._replace(
            guard=terms.renumbered(step.guard),
            children=_renumbered(step.children),
            options=tuple(option._replace(value=terms.renumbered(option.value)) for option in step.options),
        )
        for step in steps
    )


def _terms_in(steps: Iterable[PipelineStep]) -> Iterator[Term]:
    for placed in flatten(steps):
        yield placed.step.guard
        yield from placed.step.arguments
        yield from (option.value for option in placed.step.options)


def evaluation_of(m: Machine, pipeline: Pipeline, anchor: str, steps: tuple[PipelineStep, ...]) -> Evaluation:
    own = pipeline.location.path
    places = sorted((*place, place in m.foreign) for place in m.understood | m.foreign if place[0] == own)
    return Evaluation(
        pipeline,
        anchor,
        _renumbered(steps),
        settings=m.settings_of(*dict.fromkeys(_terms_in(steps))),
        gaps=tuple(dict.fromkeys((*m.gaps, *changed_statics(m)))),
        lost=tuple({lost.location: lost for lost in _lost(m)}.values()),
        hands_on_a_copy=any(p.step.kind == "slot" for copy in m.copies for p in flatten(copy.manager.steps())),
        sites=tuple(
            {
                (site.span, site.flag): site._replace(guard=terms.renumbered(site.guard)) for site in reversed(m.sites)
            }.values()
        )[::-1],
        assignments=tuple(dict.fromkeys(m.assignments)),
        options=tuple(ref.name for ref in m.settings if ref.kind == "option"),
        places=tuple(places),
    )
