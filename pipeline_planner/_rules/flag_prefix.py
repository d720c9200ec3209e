"""`flag-prefix`: a pass whose flag says that it is in another component."""

from collections.abc import Iterator

from pipeline_planner._model.file_kinds import CODE_SUFFIXES
from pipeline_planner._model.flags.known import distinctive_prefixes
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._rules.finding import Finding, command_line
from pipeline_planner._rules.pass_findings import pass_finding
from pipeline_planner._rules.scope import Scope


def find(project: Project, scope: Scope) -> Iterator[Finding]:
    if not scope.touches(*CODE_SUFFIXES):
        return
    passes = pass_index(project)
    prefixes = distinctive_prefixes(passes)
    for found in passes.all:
        own = prefixes.get(found.component)
        if own is None or found.flag.startswith(own):
            continue
        # A component may use the shorter prefix of the one around it.
        others = [c for c, prefix in prefixes.items() if found.flag.startswith(prefix) and not own.startswith(prefix)]
        if others:
            other = max(others, key=lambda component: (len(prefixes[component]), len(passes.in_component(component))))
            flag = own + found.flag.removeprefix(prefixes[other])
            message = f"{found.flag} has the prefix of {other}, but the flags in {found.component} start with {own}."
            remedy = (
                None if flag in passes.by_flag else command_line("rename-pass", found.flag, found.name, "--flag", flag)
            )
            yield pass_finding("flag-prefix", "warning", found, message, remedy=remedy)
