"""`check --fix`: one plan that mends the findings that have an evident cure."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from pipeline_planner._base.errors import Refusal
from pipeline_planner._base.locations import encode
from pipeline_planner._base.naming import counted
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.build.needs import best_provider, compilers_of, needs_of
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.build.visibility import is_hidden_from
from pipeline_planner._model.flags.mentions import mentions_of
from pipeline_planner._model.layering.layers import forbidden
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.finish import finish
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.reconcile.build.drift import repair_drift
from pipeline_planner._refactor.reconcile.build.editor import BuildEditor
from pipeline_planner._refactor.reconcile.build.targets import reconcile_builds
from pipeline_planner._refactor.steps.calls.manager_copies import make_reference
from pipeline_planner._rules.finding import Finding

FIXABLE = ("missing-dep", "cmake-drift", "unlisted-file", "stale-flag", "lost-passes", "dangling-dep", "unused-dep")
_TITLE = "Fix the findings of planner check"


def fix(project: Project, findings: Sequence[Finding]) -> Plan:
    """Mends these findings and no others. One that cannot be mended becomes a warning of the plan."""
    try:
        return _plan(project, findings)
    except Refusal as refusal:
        search = _FixSearch(project)
        search.narrow(findings, refusal)
    return replace(search.plan, warnings=(*search.plan.warnings, *search.warnings))


class _FixSearch:
    """Finds the findings whose fixes are refused, by halving, and keeps the plan for all the others."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._accepted: list[Finding] = []
        self.plan = _plan(project, ())
        self.warnings: list[str] = []

    def narrow(self, findings: Sequence[Finding], refusal: Refusal) -> None:
        if len(findings) == 1:
            self.warnings.append(_not_fixed(self._project, findings[0], f"The fix is refused: {refusal.reason}"))
            return
        middle = len(findings) // 2
        for half in (findings[:middle], findings[middle:]):
            try:
                self.plan = _plan(self._project, [*self._accepted, *half])
            except Refusal as cause:
                self.narrow(half, cause)
            else:
                self._accepted += half


def _plan(project: Project, findings: Sequence[Finding]) -> Plan:
    by_rule = defaultdict(list)
    for finding in findings:
        by_rule[finding.rule].append(finding)
    draft = Draft(project)
    editor = BuildEditor(draft)
    _replace_flags(draft, by_rule["stale-flag"])
    for finding in by_rule["lost-passes"]:
        try:
            make_reference(draft, finding.path, finding.line, finding.subject)
        except Refusal as refusal:
            _leave(draft, finding, refusal.reason)
    repair_drift(editor, by_rule["cmake-drift"])
    if unlisted := [finding.path for finding in by_rule["unlisted-file"]]:
        reconcile_builds(draft, unlisted)
    # A dep that is dropped first cannot stand in the way of one that is added.
    for rule, mend in (("unused-dep", _drop_dep), ("dangling-dep", _drop_dep), ("missing-dep", _add_dep)):
        for finding in by_rule[rule]:
            try:
                mend(editor, finding)
            except Refusal as refusal:
                _leave(draft, finding, refusal.reason)
    if not draft.changes():
        return Plan(_TITLE, (), draft.changes(), tuple(draft.warnings))
    return finish(draft, _TITLE)


def _replace_flags(draft: Draft, findings: Sequence[Finding]) -> None:
    successors = {(f.path, f.line, f.subject): f.replacement for f in findings if f.replacement}
    edits = defaultdict(list)
    for mention in mentions_of(draft.base, {flag for _, _, flag in successors}) if successors else ():
        if successor := successors.get((mention.path, mention.line, mention.flag)):
            edits[mention.path].append(Edit(*mention.span, encode(successor)))
    for path, found in edits.items():
        draft.edit(path, found)
    for old, new in sorted({(flag, successor) for (_, _, flag), successor in successors.items()}):
        files = {path for path, _, flag in successors if flag == old}
        draft.step(f"Replace {old} with {new} in {counted(len(files), 'file')}", "only the new flag exists")


def _add_dep(editor: BuildEditor, finding: Finding) -> None:
    draft, project = editor.draft, editor.draft.project
    graph = build_graph(project)
    need = next(need for need in needs_of(project, [finding.path]) if need.include.line == finding.line)
    owners = compilers_of(graph, need.path)
    if any(dep.label == provider.label for owner in owners for dep in owner.deps for provider in need.providers):
        return
    user = max(owners, key=lambda owner: bool(owner.sources))
    provider = best_provider(graph, need, user)
    names = editor.name(provider.label), editor.name(user.label)
    violation = None if user.is_test else forbidden(project, user.directory, provider.directory, as_dep=True)
    if user.label in graph.reached([provider.label]):
        _leave(draft, finding, "{} depends on {}, so the dep would make a cycle.".format(*names))
    elif violation and violation.rule.severity == "error":
        _leave(draft, finding, f"{violation}, so it is the include that has to go.")
    elif is_hidden_from(graph, provider, user.directory):
        _leave(draft, finding, "The visibility of {} keeps {} out.".format(*names))
    else:
        editor.add_dep(user, provider.label)
        why = f"{posixpath.basename(need.path)} includes {need.include.spelled}"
        draft.step("Add the dep {} to {}".format(*names), why)


def _drop_dep(editor: BuildEditor, finding: Finding) -> None:
    label, dep_label = finding.identity
    target = build_graph(editor.draft.base).targets[label]
    what = f"Drop the dep {editor.name(dep_label)} from {editor.name(label)}"
    if all(step.what != what for step in editor.draft.steps):
        editor.remove_dep(target, next(dep for dep in target.deps if dep.label == dep_label))
        is_dangling = finding.rule == "dangling-dep"
        editor.draft.step(what, "no such target exists" if is_dangling else "no file there includes its headers")


def _leave(draft: Draft, finding: Finding, why: str) -> None:
    draft.warn(_not_fixed(draft.base, finding, why))


def _not_fixed(project: Project, finding: Finding, why: str) -> str:
    return f"{project.profile.short(finding.path)}:{finding.line}: {finding.rule} is not fixed. {why}"
