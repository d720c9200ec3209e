"""`add-pass`: a new pass that does nothing yet, wired into everything.

(nothing)                     ->   A/Passes.td: def FooPass : Pass<"a-foo", "">
                                   A/Foo.cpp, A/test/foo.mlir, and their build entries
Passes.cpp: addPass(createX)  ->   Passes.cpp: addPass(createX).addPass(createFooPass)
"""

import json

from pipeline_planner._base.errors import InputError, Refusal, RefusalKind
from pipeline_planner._base.locations import encode
from pipeline_planner._model.components import Component, components
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.file_kinds import generated_header
from pipeline_planner._model.flags.prefixes import hyphenated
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
from pipeline_planner._refactor.steps.cpp.new_files import in_namespace, licence_header
from pipeline_planner._refactor.steps.flags.renaming import require_free_flag
from pipeline_planner._refactor.steps.passes.code import Destination
from pipeline_planner._refactor.steps.passes.records import insert_record
from pipeline_planner._refactor.steps.passes.renaming import pass_name, require_free_name
from pipeline_planner._refactor.steps.tests.lit_tests import add_test, file_stem

_RECORD = """\
def {name} :
    Pass<"{flag}", ""> {{
  let summary = {summary};
}}
"""
_CODE = """\
#define GEN_PASS_DEF_{macro}
#include "{generated}"

namespace {{

struct {name} final : impl::{name}Base<{name}> {{
  void runOnOperation() override {{
    // TODO: Transform getOperation().
  }}
}};

}} // namespace
"""


def add_pass(project: Project, request: AddPass, trial: bool = False) -> Plan:
    require_refactorable(project)
    _require_new(project, request)
    if not request.to:
        raise InputError("say with --to which component gets the pass")
    component, draft = components(project).find(request.to), Draft(project)
    name = pass_name(request.name, pass_index(project).in_component(component))
    to = _destination(project, component)
    require_free_name(project, component, to.namespace, name)
    flag = request.flag or _usual_flag(pass_index(project).prefix(component), name)
    require_free_flag(project, flag)
    near = ""
    if (placement := Placement(request.pipeline, request.before, request.after)).anchor:
        point = named_point(draft, placement, component, unguarded=False)
        insert_call(draft, point, f"{to.namespace}::create{name}")
        neighbour = pass_index(project).by_flag.get(point.anchor[0].step.name) if point.anchor else None
        near = neighbour.name if neighbour else ""
    summary = json.dumps(" ".join(request.summary.split()) or _usual_summary(name), ensure_ascii=False)
    insert_record(draft, to.tablegen, name, encode(_RECORD.format(name=name, flag=flag, summary=summary)), near)
    draft.step(f"Add the record {name} with the flag {flag}", "it runs on any op; narrow that once you know its needs")
    _write_source(draft, to, name)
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


def _destination(project: Project, component: Component) -> Destination:
    index = pass_index(project)
    tablegen, header = index.tablegen_file(component), index.header(component)
    if not (tablegen and header):
        reason = (
            f"{component} has no Passes.td with passes; `move-pass --create` and `split` make a component for passes"
        )
        raise Refusal(RefusalKind.UNSUPPORTED, reason)
    if neighbours := [pass_ for pass_ in index.in_component(component) if pass_.definition.path == tablegen]:
        header = neighbours[0].header or header
    return Destination(component, index.namespace(component), tablegen, header)


def _write_source(draft: Draft, to: Destination, name: str) -> None:
    spelling = include_graph(draft.base).spelling
    generated = spelling(generated_header(to.tablegen))
    code = in_namespace(to.namespace, _CODE.format(name=name, macro=name.upper(), generated=generated))
    sources = [pass_.source for pass_ in pass_index(draft.base).in_component(to.component)]
    licence = licence_header(draft.project, *sources, to.header)
    plain = f"{to.component.directory}/{name.removesuffix('Pass')}.cpp"
    path = f"{to.component.directory}/{name}.cpp" if plain in draft else plain
    draft.create(path, encode(f'{licence}#include "{spelling(to.header)}"\n\n{code}'))
    draft.step(f"Write {draft.base.profile.short(path)}", "it compiles, and leaves the IR as it is")


def _usual_flag(prefix: str, name: str) -> str:
    """`GPUFoo` in `a-gpu-` is `a-gpu-foo`: words that the prefix ends with are not repeated."""
    words = hyphenated(name.removesuffix("Pass")).split("-")
    repeated = next((n for n in range(len(words) - 1, 0, -1) if f"-{prefix}".endswith(f"-{'-'.join(words[:n])}-")), 0)
    return prefix + "-".join(words[repeated:])


def _usual_summary(name: str) -> str:
    return hyphenated(name.removesuffix("Pass")).replace("-", " ").capitalize() + "."
