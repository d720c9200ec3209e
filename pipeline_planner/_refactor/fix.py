"""`check --fix`: one plan that mends the findings that have an evident cure."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence

from pipeline_planner._base.errors import Refusal
from pipeline_planner._base.locations import encode
from pipeline_planner._base.naming import counted
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.flag_mentions import mentions_of
from pipeline_planner._model.layers import forbidden
from pipeline_planner._model.needs import best_provider, compilers_of, needs_of
from pipeline_planner._model.project import Project
from pipeline_planner._model.targets import build_graph
from pipeline_planner._model.visibility import is_hidden_from
from pipeline_planner._refactor.builds.drift import mend_drift
from pipeline_planner._refactor.builds.editor import BuildEditor
from pipeline_planner._refactor.draft import Draft
from pipeline_planner._refactor.plan import Plan
from pipeline_planner._refactor.reconcile_builds import reconcile_builds
from pipeline_planner._rules.finding import Finding

FIXABLE = ("missing-dep", "cmake-drift", "unlisted-file", "stale-flag", "unused-dep")


def fix(project: Project, findings: Sequence[Finding]) -> Plan:
    """Mends these findings and no others. One that cannot be mended becomes a warning of the plan."""
    by_rule = defaultdict(list)
    for finding in findings:
        by_rule[finding.rule].append(finding)
    draft = Draft(project)
    editor = BuildEditor(draft)
    _replace_flags(draft, by_rule["stale-flag"])
    mend_drift(editor, by_rule["cmake-drift"])
    if unlisted := [finding.path for finding in by_rule["unlisted-file"]]:
        reconcile_builds(draft, unlisted)
    # A dep that is dropped first cannot stand in the way of one that is added.
    for rule, mend in (("unused-dep", _drop_dep), ("missing-dep", _add_dep)):
        for finding in by_rule[rule]:
            try:
                mend(editor, finding)
            except Refusal as refusal:
                _leave(draft, finding, refusal.reason)
    return Plan("Fix the findings of planner check", tuple(draft.steps), draft.changes(), tuple(draft.warnings))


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
        editor.draft.step(what, "no file there includes its headers")


def _leave(draft: Draft, finding: Finding, why: str) -> None:
    draft.warn(f"{draft.base.profile.short(finding.path)}:{finding.line}: {finding.rule} is not fixed. {why}")
