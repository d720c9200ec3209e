"""The flow of `planner check --fix`, which is that of a refactoring."""

from collections.abc import Collection

from pipeline_planner._base.commands import command_line
from pipeline_planner._cli.refactoring import RefactoringOptions, deliver
from pipeline_planner._compare.comparison import compare_planned
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.commands.fix import FIXABLE, fix
from pipeline_planner._render.text.findings import tally
from pipeline_planner._render.text.terminal import emit
from pipeline_planner._rules.baseline import BaselinedCheck

# A dep may be there only to link, which no rule can see.
_ONLY_WHEN_ASKED = "unused-dep"


def run_fix(
    options: RefactoringOptions, project: Project, outcome: BaselinedCheck, asked_for: Collection[str]
) -> BaselinedCheck:
    """Mends the findings that can be mended. Returns those that the work tree still has."""
    rules = [rule for rule in FIXABLE if rule != _ONLY_WHEN_ASKED or rule in asked_for]
    plan = fix(project, [finding for finding in outcome.findings if finding.rule in rules])
    comparison = compare_planned(project, plan.changes)
    fixed = {finding.key for finding in comparison.findings({f.rule for f in outcome.findings}).fixed}
    left = tuple(finding for finding in outcome.findings if finding.key not in fixed)
    deliver(options, project, plan)
    if left and options.format == "text":
        emit(f"Not fixed: {tally(left)}. `{command_line('check')}` shows them.")
    return outcome._replace(findings=left) if options.apply else outcome
