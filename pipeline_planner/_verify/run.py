"""Checks a plan with the user's own toolchain, in a scratch directory."""

import tempfile
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from pipeline_planner._base.naming import counted
from pipeline_planner._edits.changes import ChangeSet, compose
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._verify.compiler import Compiled, Compiler, Job
from pipeline_planner._verify.conversion import convert
from pipeline_planner._verify.linking import Objects, link_faults
from pipeline_planner._verify.outcome import Check, Status, Verification, status_of_failure
from pipeline_planner._verify.selection import Selection, command_source, edited_sources, edits
from pipeline_planner._verify.tablegen import regenerate
from pipeline_planner._verify.toolchain import Toolchain
from pipeline_planner._verify.views import planned_view, present_view


def verify(project: Project, plan: Plan, toolchain: Toolchain, selection: Selection = edits) -> Verification:
    """Checks a plan with the user's tools. A plan of several parts is checked after each, since each becomes a
    commit."""
    if not plan.parts:
        return Verification(tuple(verify_changes(project, plan.changes, toolchain, selection)))
    checks: list[Check] = []
    changes = ChangeSet()
    for number, part in enumerate(plan.parts, 1):
        changes = compose(changes, part.changes) if number < len(plan.parts) else plan.changes
        checks += [replace(check, step=number) for check in verify_changes(project, changes, toolchain, selection)]
    return Verification(tuple(checks))


def verify_changes(project: Project, changes: ChangeSet, toolchain: Toolchain, selection: Selection) -> list[Check]:
    with tempfile.TemporaryDirectory(prefix="planner-") as scratch:
        return list(_Verifier(project, changes, toolchain, Path(scratch).resolve()).checks(selection))


class _Verifier:
    def __init__(self, project: Project, changes: ChangeSet, toolchain: Toolchain, scratch: Path) -> None:
        self._changes = changes
        self._toolchain = toolchain
        self._before = present_view(project, scratch / "present")
        self._after = planned_view(project, changes, scratch / "planned")
        self._unplanned = cache(lambda: planned_view(project, ChangeSet(), scratch / "unplanned"))
        self._origins = {path: change.old_path for path, change in changes.written.items()}
        self._earlier: dict[str, Compiled] = {}

    def checks(self, selection: Selection) -> Iterator[Check]:
        generation = list(regenerate(self._before, self._after, self._toolchain))
        yield from generation
        ungenerated = {check.subject for check in generation if check.status is not Status.PASSED}

        sources = sorted(selection(self._before.project, self._after.project, self._toolchain.database))
        jobs = {source: self._job(source, ungenerated) for source in sources}
        runnable = [job for job in jobs.values() if isinstance(job, Job)]
        results = Compiler(self._after, self._toolchain).compile(runnable, "Compiling")
        self._compile_earlier([self._origin(source) for source, result in results.items() if not result.succeeded])
        for source, job in jobs.items():
            if isinstance(job, Job):
                yield self._compile_check(source, results[source])
            else:
                yield Check("compile", source, Status.NOT_RUN, job)

        if sources:
            yield self._symbols_check(results)
        yield from convert(self._after, self._unplanned)

    def _origin(self, source: str) -> str | None:
        return self._origins.get(source, source)

    def _job(self, source: str, ungenerated: Collection[str]) -> Job | str:
        """How to compile the source, or why that cannot be done."""
        database, after = self._toolchain.database, self._after.project
        if (template := command_source(source, self._origin(source), after, database)) is None:
            return "the build does not compile this file"
        command = database.command(template)
        if not command.takes_gcc_options:
            return f"{command.compiler} does not take the options of GCC and Clang"
        if self._toolchain.version(command.compiler) is None:
            return f"the build's compiler, {command.compiler}, does not run"
        if missing := sorted(include_graph(after).reached(source).intersection(ungenerated)):
            return f"it includes {missing[0]}, which was not regenerated"
        return Job(source, command)

    def _compile_earlier(self, sources: Collection[str | None]) -> None:
        """Compiles sources as they are without the plan."""
        database = self._toolchain.database
        due = sorted({source for source in sources if source and source in database} - self._earlier.keys())
        jobs = (Job(source, database.command(source)) for source in due)
        self._earlier |= Compiler(self._before, self._toolchain).compile(jobs, "Compiling without the plan")

    def _earlier_objects(self, sources: list[str]) -> Objects:
        self._compile_earlier(sources)
        return {s: symbols for s in sources if s in self._earlier and (symbols := self._earlier[s].symbols)}

    def _compile_check(self, source: str, result: Compiled) -> Check:
        if result.succeeded:
            return Check("compile", source, Status.PASSED, cached=result.cached)
        earlier = self._earlier.get(self._origin(source) or "")
        status = status_of_failure(result.output, earlier.output if earlier and not earlier.succeeded else None)
        return Check("compile", source, status, result.output, result.cached)

    def _symbols_check(self, results: Mapping[str, Compiled]) -> Check:
        before, after, database = self._before.project, self._after.project, self._toolchain.database
        objects = {source: result.symbols for source, result in results.items() if result.symbols}
        subject = counted(len(objects), "object file")
        built = {source for source in edited_sources(after) if source in database or self._origin(source) != source}
        if not self._toolchain.nm_programs:
            return Check("symbols", subject, Status.NOT_RUN, "neither nm nor llvm-nm is on PATH")
        if unread := sorted(source for source, result in results.items() if result.succeeded and not result.symbols):
            return Check(
                "symbols", subject, Status.NOT_RUN, f"nm cannot read the object of {unread[0]}; install llvm-nm"
            )
        if (missing := built - objects.keys()) or not objects:
            reason = f"there is no object file for {min(missing, default='any source')}"
            return Check("symbols", subject, Status.NOT_RUN, reason)
        faults = "\n".join(link_faults(before, after, self._changes, objects, self._earlier_objects))
        return Check("symbols", subject, Status.FAILED if faults else Status.PASSED, faults)
