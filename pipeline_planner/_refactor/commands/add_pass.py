"""`add-pass`: a new pass that does nothing yet, wired into everything.

(nothing)                     ->   A/Passes.td: def FooPass : Pass<"a-foo", "">
                                   A/Foo.cpp, A/test/foo.mlir, and their build entries
Passes.cpp: addPass(createX)  ->   Passes.cpp: addPass(createX).addPass(createFooPass)
"""

from dataclasses import replace

from pipeline_planner._base.errors import InputError, Refusal, RefusalKind
from pipeline_planner._model.components import Component, components
from pipeline_planner._model.flags.prefixes import hyphenated
from pipeline_planner._model.passes.convention import flag_prefix, peers_in
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.catalog import upstream_flags
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.finish import finish, require_refactorable
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.requests.add_call import AddCall
from pipeline_planner._refactor.requests.add_pass import AddPass
from pipeline_planner._refactor.steps.calls.insertion_point import Placement, named_point
from pipeline_planner._refactor.steps.calls.pass_calls import insert_call
from pipeline_planner._refactor.steps.calls.schedule import stage_run
from pipeline_planner._refactor.steps.flags.renaming import require_free_flag
from pipeline_planner._refactor.steps.passes.components import NoPassesThere, find_component, prepare_component
from pipeline_planner._refactor.steps.passes.documentation import warn_of_pass_pages
from pipeline_planner._refactor.steps.passes.new_pass import factory_name, write_code, write_record
from pipeline_planner._refactor.steps.passes.renaming import pass_name, require_free_name
from pipeline_planner._refactor.steps.tests.lit_tests import add_test, file_stem


def add_pass(project: Project, request: AddPass, trial: bool = False) -> Plan:
    require_refactorable(project)
    _require_new(project, request)
    if not request.to:
        raise InputError("say with --to which component gets the pass")
    component, draft = find_component(project, request.to, request.create), Draft(project)
    try:
        to = prepare_component(draft, component, request.create, request.namespace)
    except NoPassesThere as refusal:
        refusal.ways_forward = (replace(request, create=True),)
        raise
    name = pass_name(request.name, peers_in(project, component))
    require_free_name(project, component, to.namespace, name)
    flag = request.flag or _usual_flag(project, request, component, name)
    require_free_flag(project, flag)
    near = ""
    if (placement := Placement(request.pipeline, request.before, request.after)).anchor:
        point = named_point(draft, placement, component, unguarded=False)
        insert_call(draft, point, f"{to.namespace}::{factory_name(to, name)}")
        neighbour = pass_index(project).by_flag.get(point.anchor[0].step.name) if point.anchor else None
        near = neighbour.name if neighbour else ""
    write_record(draft, to, name, flag, " ".join(request.summary.split()) or _usual_summary(name), near)
    write_code(draft, to, name)
    warn_of_pass_pages(draft, [to.tablegen])
    add_test(draft, component, file_stem(name), flag)
    return finish(draft, f"Add {name} to {component}", request.allow, trial)


def _require_new(project: Project, request: AddPass) -> None:
    """Whoever names a pass that exists by its flag wants a call of it."""
    index, name = pipelines(project), request.name
    flags = {*upstream_flags(), *pass_index(project).by_flag, *(each.flag for each in index.catalog.submodule.values())}
    if name in flags:
        is_placed = bool(request.before or request.after)
        stage = stage_run(project, components(project).find(request.to)) if request.to and not is_placed else None
        pipeline = request.pipeline or (stage.name if stage else None)
        call = AddCall(name, pipeline, request.before, request.after, last=not is_placed)
        reason = f"{name} is a pass already; add-call runs it at one more place"
        raise Refusal(RefusalKind.CONFLICT, reason, [], [call] if is_placed or pipeline else [])


def _usual_flag(project: Project, request: AddPass, component: Component, name: str) -> str:
    """`GPUFoo` in `a-gpu-` is `a-gpu-foo`: words that the prefix ends with are not repeated."""
    words = hyphenated(name.removesuffix("Pass")).split("-")
    if (prefix := flag_prefix(project, component)) is None:
        reason = f"the flags around {component} have no common prefix; give --flag"
        evidence = [f"{other.definition}: {other.flag}" for other in pass_index(project).in_component(component)]
        raise Refusal(RefusalKind.UNSUPPORTED, reason, evidence[:5], [replace(request, flag="-".join(words))])
    repeated = next((n for n in range(len(words) - 1, 0, -1) if f"-{prefix}".endswith(f"-{'-'.join(words[:n])}-")), 0)
    return prefix + "-".join(words[repeated:])


def _usual_summary(name: str) -> str:
    return hyphenated(name.removesuffix("Pass")).replace("-", " ").capitalize() + "."
