"""What causes each finding, and the command that removes it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from pipeline_planner._base.naming import listed
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query
from pipeline_planner._rules.finding import Evidence, Finding, command_line


def with_remedies(project: Project, findings: Iterable[Finding], fix_options: Sequence[str] = ()) -> list[Finding]:
    """The findings with their `symbols` and `remedy`. A remedy has passed quick tests; `suggest` plans it in full.

    `fix_options` are what `check --fix` needs to see these findings.
    """
    return [_with_remedy(project, finding, fix_options) for finding in findings]


def _with_remedy(project: Project, finding: Finding, fix_options: Sequence[str]) -> Finding:
    if finding.remedy or finding.obstacle:
        return finding
    if finding.rule == "layering":
        return _explained_layering(project, finding)
    if finding.rule == "link-cycle":
        return _explained_link_cycle(project, finding)
    if _is_fixed_by_check(project, finding):
        path = project.profile.short(finding.path)
        return replace(finding, remedy=command_line("check", "--fix", *fix_options, "--rule", finding.rule, path))
    if finding.rule == "missing-dep":
        choice = "Move what the file uses from that header to a library below both, with `planner move-symbol`."
        return replace(finding, obstacle="The dep would make a cycle or break a layer rule.", choices=(choice,))
    return finding


def _is_fixed_by_check(project: Project, finding: Finding) -> bool:
    if finding.rule == "missing-dep":
        # Where the dep would be forbidden or make a cycle, it is the include that has to go.
        from pipeline_planner._model.layering.reach import may_depend_on

        path, header = finding.identity
        return may_depend_on(project, path, [header])
    if finding.rule == "stale-flag":
        return finding.replacement is not None
    return finding.rule in ("unused-dep", "dangling-dep", "cmake-drift", "unlisted-file", "lost-passes")


@query
def _explained_layering(project: Project, finding: Finding) -> Finding:
    # Looking names up takes the C++ parser, which a tree without layering findings need not load.
    from pipeline_planner._advice.choices import choices_for
    from pipeline_planner._advice.crossings import candidates_for, is_about_dep, symbols_behind

    includes = finding.serves if is_about_dep(finding) else (finding.identity,)
    causing = [symbols_behind(project, *include) for include in includes]
    behind = {symbol.qualified: symbol for used in causing for symbol in used}
    if is_about_dep(finding):
        evidence = tuple(
            place._replace(text=f"{place.text}, for {listed(symbol.name for symbol in used)}") if used else place
            for place, used in zip(finding.evidence, causing, strict=True)
        )
    else:
        evidence = tuple(Evidence(*symbol.location, f"declares {symbol.name}") for symbol in behind.values())
    # A dep goes with its includes, if one command removes them all.
    causes = [replace(finding, identity=include, serves=()) for include in includes] or [finding]
    commands = {next((str(c.action) for c in candidates_for(project, cause)), None) for cause in causes}
    remedy = commands.pop() if len(commands) == 1 else None
    finding = replace(finding, evidence=evidence, symbols=tuple(behind), remedy=remedy)
    if remedy is None:
        obstacle, choices = choices_for(project, finding)
        return replace(finding, obstacle=obstacle, choices=choices)
    return finding


@query
def _explained_link_cycle(project: Project, finding: Finding) -> Finding:
    from pipeline_planner._model.cpp.entities import entities
    from pipeline_planner._model.layering.reach import may_depend_on, needed_symbols
    from pipeline_planner._refactor.requests.move_symbol import MoveSymbol

    known, (source, _, _), short = entities(project), finding.evidence[0], project.profile.short
    parts = [part for part in known.in_file(source) if part.declaration.name == finding.subject.rpartition("::")[2]]
    needs = [symbol for part in parts for use in known.uses_in(part) for symbol in needed_symbols(project, use)]
    blocked = [s.name for s in needs if not may_depend_on(project, finding.path, [s.path], used_by=[source])]
    blocked = [name for name in blocked if name != parts[0].declaration.name]
    if parts and not blocked and not pass_index(project).in_source(source):
        return replace(finding, remedy=str(MoveSymbol((finding.subject,), short(finding.path), definitions_only=True)))
    obstacle = (
        f"The definition needs {listed(blocked)}, from above." if blocked else "The definition is part of a pass."
    )
    move_up = f"Move the code that needs it to the library of {short(source)}."
    return replace(finding, obstacle=obstacle, choices=(move_up, "Have the library above hand it in as a callback."))
