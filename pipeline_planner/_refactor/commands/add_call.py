"""`add-call`: runs a pass that exists at one more place.

Nest(pm).addPass(createA);   ->   Nest(pm).addPass(createA).addPass(mlir::createCSEPass);
"""

from dataclasses import replace

from pipeline_planner._base.errors import InputError
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.finish import finish
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.requests.add_call import AddCall
from pipeline_planner._refactor.steps.calls.call_placement import (
    Position,
    point_at_end,
    point_by,
    warn_of_guarded_helpers,
)
from pipeline_planner._refactor.steps.calls.factories import factory_of, include_header
from pipeline_planner._refactor.steps.calls.insertion_point import InsertionPoint
from pipeline_planner._refactor.steps.calls.named_calls import (
    call_index,
    only_call,
    reached_from,
    step_named,
    warn_of_sharing,
    written_calls,
)
from pipeline_planner._refactor.steps.calls.new_calls import condition_for, receiver_for, written_call
from pipeline_planner._refactor.steps.calls.new_order import repetitions, require_none_lost, require_placed
from pipeline_planner._refactor.steps.calls.pass_calls import warn_of_conditions, warn_of_tests
from pipeline_planner._refactor.steps.calls.schedule import named_run, run_of, stage_run
from pipeline_planner._syntax.cpp.pass_calls.chains import span_of
from pipeline_planner._syntax.cpp.pass_calls.pasting import paste


def add_call(project: Project, request: AddCall, trial: bool = False) -> Plan:
    position, draft = Position.of(request.before, request.after, request.first, request.last), Draft(project)
    flag = _pass_named(project, request.name)
    point = _point(draft, request, position, flag)
    file, factory = point.file, factory_of(draft, flag, point.file)
    receiver = receiver_for(draft, point, flag, factory, request.on)
    condition, declaring = condition_for(draft, point, request.condition, flag) if request.condition else (b"", [])
    draft.edit(file.path, [*declaring, *paste(file, point.place, written_call(draft, receiver, factory, condition))])
    draft.step(f"Call {flag} {point.described}", f"it visits {', '.join(point.run.ops_at(receiver.level))}")
    include_header(draft, file.path, factory.header, "it declares the pass's factory")
    if declaring and b"cl::" not in file.data:
        include_header(draft, file.path, "llvm/Support/CommandLine.h", "it declares cl::opt")
    warn_of_sharing(draft, [point.neighbours[0].frames[len(point.prefix)]])
    warn_of_guarded_helpers(draft, point)
    warn_of_conditions(draft, point)
    warn_of_tests(draft, [(file.path, range(*span_of(point.function)))])
    plan = finish(draft, f"Add a call of {flag}", request.allow, trial)
    require_placed(draft, point, [flag])
    require_none_lost(draft)
    return replace(plan, warnings=(*plan.warnings, *repetitions(draft)))


def _pass_named(project: Project, name: str) -> str:
    flag = step_named(project, name)
    for call in call_index(project).by_name.get(flag, [])[:1]:
        steps = (entry.step for entry in run_of(project, call.holder).order if entry.frames == (call.site,))
        if not any(step.kind == "pass" for step in steps):
            raise InputError(f"{name} is a helper or a hook; add-call adds a pass")
    return flag


def _point(draft: Draft, request: AddCall, position: Position, flag: str) -> InsertionPoint:
    project = draft.base
    run = named_run(project, request.pipeline) if request.pipeline else None
    if position.anchor:
        anchor = only_call(project, position.anchor, written_calls(project, position.anchor, run), run)
        side = "after" if position.after else "before"
        return point_by(draft, reached_from(project, anchor, run), position, lambda at: replace(request, **{side: at}))  # type: ignore[arg-type]
    own = pass_index(project).by_flag.get(flag)
    if (run := run or (own and stage_run(project, own.component))) is None:
        raise InputError("say with --in which pipeline --first or --last means")
    return point_at_end(draft, run, last=position.after)
