"""Brings a CMakeLists.txt back in line with its BUILD file."""

import posixpath
from collections.abc import Sequence

from pipeline_planner._model.build.cmake_mirror import FILE_LISTS, Drift, drift
from pipeline_planner._model.build.packages import Package
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._refactor.reconcile.build.deps import reconcile_deps
from pipeline_planner._refactor.reconcile.build.editor import BuildEditor
from pipeline_planner._refactor.reconcile.build.suites import reconcile_suites
from pipeline_planner._rules.cmake_drift import drift_identity
from pipeline_planner._rules.finding import Finding


def repair_drift(editor: BuildEditor, findings: Sequence[Finding]) -> None:
    base = editor.draft.base
    wanted = {finding.identity for finding in findings}
    for path in dict.fromkeys(finding.path for finding in findings):
        package = build_graph(base).packages[posixpath.dirname(path)]
        # Additions come first, so that a list whose only word is replaced keeps its place.
        for found in sorted(drift(base, package), key=lambda found: found.only_in_cmake):
            if drift_identity(path, found) in wanted:
                _repair(editor, package, path, found)


def _repair(editor: BuildEditor, package: Package, path: str, found: Drift) -> None:
    draft = editor.draft
    short, bazel_name = draft.base.profile.short(path), posixpath.basename(package.build_file)
    target = next((target for target in package.targets if target.name == found.target), None)
    if target is None or found.attribute in ("", "outs"):
        draft.warn(f"{short}: the target {found.target} differs in more than its lists; generate this file anew.")
        return
    where = f"{found.attribute.upper()} of {found.target} in {short}"
    file = posixpath.join(target.directory, found.word)
    if not found.only_in_cmake:
        editor.cmake.add_word(path, found.target, found.attribute, found.word)
        draft.step(f"Add {found.word} to {where}", f"{bazel_name} has it")
    elif found.attribute in FILE_LISTS and file in draft and not build_graph(draft.base).listings_of(file):
        editor.add_file(target, found.attribute, file)
        reconcile_suites(editor, [file])
        reconcile_deps(editor, [file])
        what = f"List {found.word} in {found.attribute} of {editor.name(target.label)}"
        draft.step(what, "the file exists, and only CMake lists it")
    else:
        keep_keyword = editor.keeps_empty_list(target, found.attribute)
        editor.cmake.remove_word(path, found.target, found.attribute, found.word, keep_keyword=keep_keyword)
        draft.step(f"Remove {found.word} from {where}", f"{bazel_name} does not have it")
