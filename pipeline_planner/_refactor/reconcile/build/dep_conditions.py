"""Keeps the conditions and comments of deps as code moves between targets."""

from collections.abc import Iterable, Sequence

from pipeline_planner._model.build.cmake_mirror import cmake_counterpart
from pipeline_planner._model.build.header_labels import header_labels
from pipeline_planner._model.build.kept_deps import why_kept
from pipeline_planner._model.build.needs import compilers_of, implementers, needs_of
from pipeline_planner._model.build.packages import Dep, Target
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.provenance import CopiedRange
from pipeline_planner._refactor.reconcile.build.cmake_editor import spellings
from pipeline_planner._refactor.reconcile.build.editor import BuildEditor
from pipeline_planner._refactor.reconcile.build.precedent import (
    NO_PRECEDENT,
    ListingStyle,
    Precedent,
    cmake_style,
    in_full,
    within,
)
from pipeline_planner._rules.waivers import is_waived
from pipeline_planner._syntax.build.comments import NO_COMMENTS, comments_of
from pipeline_planner._syntax.build.conditions import ALWAYS, Condition, simplified


def why_it_stays(project: Project, target: Target, dep: Dep) -> str:
    """Why a dep that no include needs must not be dropped; empty if it may be."""
    if is_waived(project, "unused-dep", target.build_file, dep.line):
        return "a waiver allows it to be unused"
    return why_kept(project, target, dep)


def dep_precedent(editor: BuildEditor, project: Project, target: Target, label: str) -> Precedent:
    """Finds how a dep is listed in the target that the new code comes from. A comment comes along if the dep leaves
    that target."""
    draft, base = editor.draft, editor.draft.base
    paths = (run.origin.path for path in target.files if path in project.changed for run in _runs(editor, path))
    origins = (owner for path in dict.fromkeys(paths) for owner in compilers_of(build_graph(base), path))
    origin = next((one for one in origins if one.label != target.label and one.conditions_of_dep(label)), None)
    if origin is None:
        return NO_PRECEDENT
    dep = next(dep for dep in origin.deps if dep.label == label)
    comments = comments_of(base.read(origin.build_file), dep.line)
    left = build_graph(project).targets.get(origin.label)
    if comments != NO_COMMENTS and left and (label in _needed(project, left.files) or why_it_stays(base, origin, dep)):
        comments = NO_COMMENTS
    conditions = simplified(in_full(draft.base, origin, within(origin, origin.conditions_of_dep(label))))
    if conditions != ALWAYS and label in _always_needed(project, target):
        conditions = ALWAYS
    return _precedent(editor, origin, label, ListingStyle(comments, conditions, origin.build_file))


def dep_as_listed(editor: BuildEditor, target: Target, dep: Dep) -> Precedent:
    """How a target of the base lists a dep, for one that takes its place."""
    base = editor.draft.base
    conditions = simplified(in_full(base, target, within(target, [dep.condition])))
    style = ListingStyle(comments_of(base.read(target.build_file), dep.line), conditions, target.build_file)
    return _precedent(editor, target, dep.label, style)


def _precedent(editor: BuildEditor, origin: Target, label: str, style: ListingStyle) -> Precedent:
    """Adds to a dep's style how CMake lists it."""
    base, (comments, conditions, _) = editor.draft.base, style
    if origin.is_cmake:
        return Precedent(ListingStyle(comments), style)
    counterpart = cmake_counterpart(base, origin) if conditions != ALWAYS else None
    if counterpart is None:
        return Precedent(style)
    words = {spelling for word in editor.cmake_words(counterpart, label) for spelling in spellings(word)}
    deps = [dep for dep in counterpart.deps if dep.written in words]
    lines = [(counterpart.build_file, dep.line) for dep in deps]
    return Precedent(style, cmake_style(base, lines, within(counterpart, [dep.condition for dep in deps]), style))


def make_deps_unconditional(editor: BuildEditor, project: Project, target: Target) -> None:
    """Removes the conditions from the deps that the target had only in some branches, and now needs in all."""
    optional = [
        dep for dep in target.deps if dep.condition and _is_optional(target, target.conditions_of_dep(dep.label))
    ]
    if not optional:
        return
    old = build_graph(editor.draft.base).targets.get(target.label)
    newly = _always_needed(project, target) - (_always_needed(editor.draft.base, old) if old else set())
    for dep in {dep.label: dep for dep in optional if dep.label in newly}.values():
        editor.remove_dep(target, dep)
        editor.add_dep(target, dep.label)
        what = f"Make the dep {editor.name(dep.label)} of {editor.name(target.label)} unconditional"
        editor.draft.step(what, "a file that is always compiled now includes its headers")


def _runs(editor: BuildEditor, path: str) -> Sequence[CopiedRange]:
    return editor.draft.text(path).runs if path in editor.draft else ()


def _is_optional(target: Target, conditions: Iterable[Condition]) -> bool:
    return simplified(within(target, conditions)) != ALWAYS


def _always_needed(project: Project, target: Target) -> set[str]:
    paths = [path for path in target.files if not _is_optional(target, target.conditions_of(path))]
    return _needed(project, paths, under_if=False)


def _needed(project: Project, paths: Sequence[str], *, under_if: bool = True) -> set[str]:
    graph, learned = build_graph(project), header_labels(project)
    needs = [need for need in needs_of(project, paths) if under_if or not need.include.conditional]
    own = {target.label for need in needs for target in (*need.providers, *implementers(graph, need.providers))}
    includes = (one for path in paths for one in include_graph(project).of(path) if under_if or not one.conditional)
    return own | {label for one in includes if not one.header and (label := learned.of(one.spelled))}
