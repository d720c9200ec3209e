"""What causes each finding, and the command that removes it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from pipeline_planner._base.naming import listed
from pipeline_planner._model.project import Project
from pipeline_planner._rules.finding import Evidence, Finding, command_line


def with_remedies(project: Project, findings: Iterable[Finding], fix_options: Sequence[str] = ()) -> list[Finding]:
    """The findings with their `symbols` and `remedy`. A remedy has passed quick tests; `suggest` plans it in full.

    `fix_options` are what `check --fix` needs to see these findings.
    """
    return [_with_remedy(project, finding, fix_options) for finding in findings]


def _with_remedy(project: Project, finding: Finding, fix_options: Sequence[str]) -> Finding:
    if finding.rule == "layering":
        return project.memo((_explained_layering, finding), lambda: _explained_layering(project, finding))
    if finding.remedy is None and _is_fixed_by_check(project, finding):
        path = project.profile.short(finding.path)
        return replace(finding, remedy=command_line("check", "--fix", *fix_options, "--rule", finding.rule, path))
    return finding


def _is_fixed_by_check(project: Project, finding: Finding) -> bool:
    if finding.rule == "missing-dep":
        # Where the dep would be forbidden or make a cycle, it is the include that has to go.
        from pipeline_planner._advice.reach import may_depend_on

        path, header = finding.identity
        return may_depend_on(project, path, [header])
    if finding.rule == "stale-flag":
        return finding.replacement is not None
    return finding.rule in ("unused-dep", "dangling-dep", "cmake-drift", "unlisted-file", "lost-passes")


def _explained_layering(project: Project, finding: Finding) -> Finding:
    # Looking names up takes the C++ parser, which a tree without layering findings need not load.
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
    return replace(finding, evidence=evidence, symbols=tuple(behind), remedy=remedy)
