"""`remove-call`: takes calls out of pipelines, with what only they used. The passes stay.

static cl::opt<bool> clFoo("a-enable-foo");   ->   (gone)
if (clFoo) pm.addPass(createFooPass());       ->   (gone)
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.naming import listed
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.steps import Setting
from pipeline_planner._pipelines.terms import refs
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.finish import finish
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.requests.remove_call import RemoveCall
from pipeline_planner._refactor.steps.calls.named_calls import WrittenCall, only_call, warn_of_sharing, written_calls
from pipeline_planner._refactor.steps.calls.new_order import emptied, repetitions
from pipeline_planner._refactor.steps.calls.pass_calls import remove_calls_at
from pipeline_planner._refactor.steps.calls.schedule import named_run, run_of
from pipeline_planner._refactor.steps.flags.removal import remove_flags
from pipeline_planner._refactor.steps.stages.options import remove_unread_options, warn_of_unread_flags


def remove_call(project: Project, request: RemoveCall, trial: bool = False) -> Plan:
    if not request.calls:
        raise InputError("name at least one call to remove")
    calls, draft = list(dict.fromkeys(_named_calls(project, request))), Draft(project)
    sites = [call.site for call in calls]
    entries = [e for call in calls for e in run_of(project, call.holder).order if e.frames[0] == call.site]
    factories = {entry.step.factory for entry in entries if entry.step.name in {call.name for call in calls}}
    warn_of_sharing(draft, sites)
    if flags := remove_calls_at(draft, sites, factories, "it was asked for"):
        remove_flags(draft, flags)
        draft.warn(f"users can no longer pass {listed((f'--{flag}' for flag in sorted(flags)), most=12)}")
    settings = list(_settings_read(project, calls))
    remove_unread_options(draft, settings)
    warn_of_unread_flags(draft, settings)
    title = f"Remove the {'call' if len(calls) == 1 else 'calls'} of {listed(call.name for call in calls)}"
    plan = finish(draft, title, request.allow, trial)
    oddities = [*repetitions(draft), *emptied(draft, [call.holder for call in calls])]
    return replace(plan, warnings=(*plan.warnings, *oddities))


def _named_calls(project: Project, request: RemoveCall) -> Iterator[WrittenCall]:
    run = named_run(project, request.pipeline) if request.pipeline else None
    for name in request.calls:
        found = written_calls(project, name, run)
        yield from found if request.everywhere and found else [only_call(project, name, found, run)]


def _settings_read(project: Project, calls: Sequence[WrittenCall]) -> Iterator[Setting]:
    for call in calls:
        steps = [entry.step for entry in run_of(project, call.holder).order if entry.frames[0] == call.site]
        read = {ref for step in steps for term in (step.guard, *(o.value for o in step.options)) for ref in refs(term)}
        yield from (setting for setting in pipelines(project).symbolic(call.holder).settings if setting.ref in read)
