"""Gives the targets of a moved directory their new labels, in Bazel and in CMake."""

import posixpath
import re
from collections.abc import Mapping

from pipeline_planner._base.locations import encode
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.build.cmake_resolver import CMakeResolver
from pipeline_planner._model.build.labels import cmake_names, short_label, split_label
from pipeline_planner._model.build.packages import Target
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.file_kinds import BUILD_INPUTS, CMAKE_FILE
from pipeline_planner._model.flags.mentions import own_files
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.reconcile.build.dep_conditions import dep_as_listed
from pipeline_planner._refactor.reconcile.build.editor import BuildEditor
from pipeline_planner._refactor.reconcile.build.scaffold import Scaffold


def relabel_packages(draft: Draft, directories: Mapping[str, str]) -> None:
    """Call it when the files have moved. A target keeps its name, so only its directory changes."""
    before, editor = build_graph(draft.base), BuildEditor(draft)
    labels = {old: new for old in before.targets if (new := moved_label(draft, old)) != old}
    for old, new in labels.items():
        for user in before.dependents(old):
            _replace_dep(editor, user, old, new)
    _replace_elsewhere(draft, labels)
    scaffold = Scaffold(editor, map(posixpath.dirname, directories))
    for old, new in directories.items():
        scaffold.move_subdirectory(old, new)
    if labels:
        draft.step(
            f"Update the labels of {len(labels)} targets" if len(labels) > 1 else "Update the target's label",
            "a label holds its target's directory",
        )


def moved_label(draft: Draft, label: str) -> str:
    """The label that a target of the base has now, which is another if its build file has moved."""
    target = build_graph(draft.base).targets.get(label)
    build_file = target and draft.new_path(target.build_file)
    if not target or not build_file or build_file == target.build_file:
        return label
    return f"//{posixpath.dirname(build_file)}:{split_label(label)[1]}"


def moved_with_package(draft: Draft) -> dict[str, str]:
    """The new path of each file that has moved together with the build file that lists it, by its old path."""
    graph = build_graph(draft.base)
    packages = {old: graph.package_of(old) for old in draft.changes().moves}
    return {
        old: new
        for old, new in draft.changes().moves.items()
        if (package := packages[old]) and draft.new_path(package.build_file) not in (package.build_file, None)
    }


def _replace_dep(editor: BuildEditor, user: Target, old: str, new: str) -> None:
    """Through the editor, so that the lists stay sorted."""
    draft = editor.draft
    for dep in dict.fromkeys(dep for dep in user.deps if dep.label == old and dep.written.startswith(("//", "@"))):
        if (current := build_graph(draft.project).targets.get(moved_label(draft, user.label))) and not user.is_cmake:
            editor.add_dep(current, new, precedent=dep_as_listed(editor, user, dep))
            editor.remove_dep(current, dep)


def _replace_elsewhere(draft: Draft, labels: Mapping[str, str]) -> None:
    """Labels and CMake names in other attributes, in macros, and in CMake files without a BUILD file."""
    before, after, names = build_graph(draft.base), build_graph(draft.project), cmake_names(draft.base)
    words: dict[str, str] = {}
    for old, new in labels.items():
        words |= {old: short_label(new), short_label(old): short_label(new)}
        for spelled in (old, short_label(old)):
            words |= zip(names.of(spelled) or (), names.of(short_label(new)) or (), strict=False)
        if before.targets[old].is_cmake and new in after.targets:
            now = CMakeResolver(after.packages, (), names).full_name(after.targets[new])
            words[CMakeResolver(before.packages, (), names).full_name(before.targets[old])] = now
    if words := {old: new for old, new in words.items() if old != new}:
        pattern = re.compile(rb"(?<![\w:/])(?:%s)(?![\w:/.-])" % b"|".join(re.escape(encode(word)) for word in words))
        for path in [p for p in own_files(draft.project) if p.endswith((*BUILD_INPUTS, CMAKE_FILE, ".cmake", ".py"))]:
            found = pattern.finditer(draft.text(path))
            draft.edit(path, [Edit(*word.span(), encode(words[word[0].decode()])) for word in found])
