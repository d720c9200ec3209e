"""A check as a user asks for it: of some rules and paths, less the baseline, with a remedy for each finding."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial

from pipeline_planner._advice.remedies import with_remedies
from pipeline_planner._base.files import replace_file
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.cpp.sources import scans, word_index
from pipeline_planner._model.parallel import on_two_cores, reading
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.passes.schedulers import pass_makers
from pipeline_planner._model.project import Project
from pipeline_planner._profiles.rules import BASELINE_FILE
from pipeline_planner._rules.baseline import BaselinedCheck, against_baseline, baseline_text, entries_for, read_baseline
from pipeline_planner._rules.finding import SEVERITIES, Finding, Severity, reading_order
from pipeline_planner._rules.run import check, enabled_rules, in_running_order
from pipeline_planner._rules.settings import require_valid_settings
from pipeline_planner._source.sparse import require_checked_out

_RULES_WORTH_ALL_INDEXES = 6  # a check of fewer reads only what its rules ask for


def checked(
    project: Project,
    rules: Sequence[str] | None = None,
    paths: Sequence[str] | None = None,
    baseline: bool = True,
    advise: Collection[Severity] = SEVERITIES,
) -> BaselinedCheck:
    """The findings, with a remedy for those of the severities to `advise`. With `paths`, only those in these files."""
    require_valid_settings(project)

    def new_in(findings: list[Finding], complete_for: Collection[str] = ()) -> BaselinedCheck:
        return against_baseline(project, findings, complete_for) if baseline else BaselinedCheck(tuple(findings))

    def run(rule: str) -> list[Finding]:
        # The remedies take longer than any rule, so they do not wait for the others.
        found = check(project, [rule])
        return _with_advice(project, found, baseline, {f for f in new_in(found).findings if f.severity in advise})

    if paths is None:
        enabled = enabled_rules(project, rules)
        outcome = new_in(_on_two_cores(project, enabled, run), complete_for=enabled)
    else:
        wanted = set(paths)
        outcome = new_in([finding for finding in check(project, rules, paths) if finding.path in wanted])
    return advised(project, outcome, baseline, advise)


def advised(
    project: Project, outcome: BaselinedCheck, baseline: bool = True, severities: Collection[Severity] = SEVERITIES
) -> BaselinedCheck:
    """With a remedy for each finding of these severities. `baseline` is as it was for `checked`."""
    chosen = {finding for finding in outcome.findings if finding.severity in severities}
    return outcome._replace(findings=tuple(_with_advice(project, outcome.findings, baseline, chosen)))


def _with_advice(project: Project, findings: Iterable[Finding], baseline: bool, chosen: set[Finding]) -> list[Finding]:
    options = ["--no-baseline"] if not baseline and BASELINE_FILE in project else []
    return [with_remedies(project, [finding], options)[0] if finding in chosen else finding for finding in findings]


def _on_two_cores(project: Project, rules: Sequence[str], run: Callable[[str], list[Finding]]) -> list[Finding]:
    tasks: list[Callable[[], object]] = [partial(run, rule) for rule in in_running_order(rules)]
    if len(tasks) > _RULES_WORTH_ALL_INDEXES:
        tasks = [*reading(project, scans, build_graph), *tasks, *reading(project, pass_makers, word_index, pass_index)]
    return sorted((finding for found in on_two_cores(project, tasks) for finding in found or ()), key=reading_order)


def write_baseline(project: Project, rules: Sequence[str] | None = None) -> BaselinedCheck:
    """Accepts today's findings of `rules`, and keeps the entries of the other rules."""
    require_checked_out(project.source.root, [BASELINE_FILE])
    kept = [entry for entry in read_baseline(project) if entry.rule not in rules] if rules else []
    findings = checked(project, rules, baseline=False, advise=()).findings
    replace_file(project.source.root / BASELINE_FILE, baseline_text([*kept, *entries_for(findings)]).encode())
    return BaselinedCheck((), findings)
