"""Finds the calls that a user named: by their pass, by the helper that they call, or by `FILE:LINE`."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import line_at
from pipeline_planner._base.naming import counted, did_you_mean, listed
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query
from pipeline_planner._pipelines.catalog import upstream_flags
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.steps import Pipeline
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.calls.builder_files import call_file
from pipeline_planner._refactor.steps.calls.schedule import BuilderCall, CallLink, ScheduledStep, named_run, run_of
from pipeline_planner._syntax.cpp.pass_calls.chains import call_at, span_of, statement_at

_PLACE = re.compile(r"(.+\.\w+):(\d+)")


class WrittenCall(NamedTuple):
    """A place in the source that adds a pass or calls a helper."""

    site: CallLink
    line: int
    name: str  # the pass's flag, or the helper's unqualified name
    holder: Pipeline  # the function that it is in


class NamedCall(NamedTuple):
    """A written call, as one pipeline reaches it."""

    written: WrittenCall
    run: BuilderCall
    frames: tuple[CallLink, ...]  # the last is its own

    @property
    def entries(self) -> list[ScheduledStep]:
        """What it adds."""
        return [entry for entry in self.run.order if entry.frames[: len(self.frames)] == self.frames]


class CallIndex(NamedTuple):
    by_site: dict[CallLink, WrittenCall]
    by_name: dict[str, list[WrittenCall]]
    callers: dict[Pipeline, list[WrittenCall]]  # without the registered pipelines that only stand for the callee


@query
def call_index(project: Project) -> CallIndex:
    index, callees = CallIndex({}, defaultdict(list), defaultdict(list)), {}
    for pipeline in (evaluation.pipeline for evaluation in pipelines(project).everything()):
        run = run_of(project, pipeline)
        for step, _, frames, _ in run.order:
            name = step.chain[0].function.rpartition("::")[2] if step.chain else step.name
            call = WrittenCall(frames[0], (step.chain[0] if step.chain else step).location.line, name, pipeline)
            if not run.prefix and all(other.site != call.site for other in index.by_name[name]):
                index.by_site.setdefault(call.site, call)
                index.by_name[name].append(call)
                callees[call] = frames[1:2]
    for call, inner in callees.items():
        for callee in filter(None, map(index.by_site.get, inner)):
            index.callers[callee.holder].append(call)
    return index


def is_place(name: str) -> bool:
    return _PLACE.fullmatch(name) is not None


def place_of(project: Project, call: WrittenCall) -> str:
    return f"{project.profile.short(call.site.path)}:{call.line}"


def written_calls(project: Project, name: str, run: BuilderCall | None = None) -> list[WrittenCall]:
    """The calls that `name` may mean: those that `run` reaches, or all of the tree's."""
    if place := _PLACE.fullmatch(name):
        found = _calls_at(project, project.find_file(place[1]), int(place[2]))
    else:
        found = call_index(project).by_name.get(step_named(project, name, run), [])
    reached = {frame for entry in run.entries for frame in entry.frames[len(run.prefix) :]} if run else None
    return sorted(call for call in found if reached is None or call.site in reached)


def only_call(project: Project, name: str, found: Sequence[WrittenCall], run: BuilderCall | None) -> WrittenCall:
    if not found:
        raise InputError(f"{run.name} does not run {name}" if run else f"no pipeline adds {name}")
    if len(found) > 1:
        places = "".join(f"\n  {place_of(project, call)}  {call.name} in {call.holder.name}" for call in found)
        advice = "name its pass, with --in" if is_place(name) else "name one by its place"
        raise InputError(f"{name} may mean {len(found)} calls{f' of {run.name}' if run else ''}; {advice}:{places}")
    return found[0]


def step_named(project: Project, name: str, run: BuilderCall | None = None) -> str:
    """The flag of the tree's or upstream's pass that a user named, or else the name of the helper."""
    passes, index, called = pass_index(project), pipelines(project), call_index(project).by_name
    name = name.lstrip("-")
    if called.get(name) or name in upstream_flags():
        return name
    own = (passes.by_flag.get(entry.step.name) for entry in (run.entries if run else ()))
    if len(here := {found.flag for found in own if found and found.name in (name, f"{name}Pass")}) == 1:
        return here.pop()
    if passes.knows(name) or ":" in name:
        return passes.find(name).step_name
    for known in filter(None, map(index.catalog.upstream, (name, f"create{name}", f"create{name}Pass"))):
        return known.flag
    if any(known.flag == name for known in index.catalog.submodule.values()):
        return name
    names = [*called, *upstream_flags(), *(each for found in passes.all for each in (found.flag, found.name))]
    raise InputError(f"no pass or helper is named {name!r}{did_you_mean(name, names)}")


def reached_from(project: Project, call: WrittenCall, *runs: BuilderCall | None) -> NamedCall:
    """The call as the first of these pipelines that has it reaches it, or else as its own builder does."""
    for run in filter(None, runs):
        if reached := _reached(call, run):
            return reached
    # The guards around the only call of a private helper are those of its passes.
    builders = [call.holder]
    while len(callers := call_index(project).callers.get(builders[-1], [])) == 1:
        outer = callers[0].holder
        if outer in builders or outer.kind != "builder" or _directory(outer) != _directory(call.holder):
            break
        builders.append(outer)
    own = (_reached(call, named_run(project, builder.name)) for builder in reversed(builders))
    return next(filter(None, own), None) or NamedCall(call, run_of(project, call.holder), (call.site,))


def is_shared(project: Project, site: CallLink) -> bool:
    """Whether the function around a call is itself called from several places."""
    index = call_index(project)
    return site in index.by_site and len(index.callers.get(index.by_site[site].holder, [])) > 1


def warn_of_sharing(draft: Draft, sites: Iterable[CallLink]) -> None:
    """Says which pipelines share the functions around these calls, or the helpers that alone lead to them."""
    index = call_index(draft.base)
    for holder in dict.fromkeys(index.by_site[site].holder for site in sites if site in index.by_site):
        way = [holder]
        while len(callers := index.callers.get(way[-1], [])) == 1 and callers[0].holder not in way:
            way.append(callers[0].holder)
        if len(callers) > 1 and _directory(way[-1]) == _directory(holder):
            names = listed((call.holder.name for call in callers), most=len(callers))
            draft.warn(f"{holder.name} is shared: the edit reaches {counted(len(callers), 'call')}, in {names}")


def _reached(call: WrittenCall, run: BuilderCall) -> NamedCall | None:
    ways = (e.frames for e in run.entries if call.site in e.frames[len(run.prefix) :])
    if (frames := next(ways, None)) is None:
        return None
    frames, home = frames[: frames.index(call.site) + 1], posixpath.dirname(call.site.path)
    # What another directory's builder asks before it runs this one is no guard of the call.
    foreign = tuple(takewhile(lambda frame: posixpath.dirname(frame.path) != home, frames))
    return NamedCall(call, run._replace(prefix=max(run.prefix, foreign, key=len)), frames)


def _directory(pipeline: Pipeline) -> str:
    return posixpath.dirname(pipeline.location.path)


def _calls_at(project: Project, path: str, line: int) -> list[WrittenCall]:
    """The calls that start on a line, or else the one that spans it."""
    calls = [call for call in call_index(project).by_site.values() if call.site.path == path]
    file = call_file(Draft(project), path)

    def spans_line(call: WrittenCall) -> bool:
        added, statement = call_at(file, call.site.offset), statement_at(file, call.site.offset)
        if added:
            start = added.chain.receiver.start if added.link == added.chain.links[0] else added.link.span.start
            return line_at(file.data, start) <= line <= line_at(file.data, added.link.span.end)
        return statement is not None and call.line <= line <= line_at(file.data, span_of(statement).end)

    if found := [call for call in calls if call.line == line] or list(filter(spans_line, calls)):
        return found
    nearest = sorted(sorted(calls, key=lambda call: abs(call.line - line))[:2])
    places = "".join(f"\n  {place_of(project, call)}  {call.name}" for call in nearest)
    hint = f"; the nearest:{places}" if places else ""
    raise InputError(f"{project.profile.short(path)}:{line}: no pass is added there{hint}")
