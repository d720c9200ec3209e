"""Brings BUILD and CMake files in line with what a draft did to the other files."""

import posixpath
from collections.abc import Iterable

from pipeline_planner._model.file_kinds import BUILD_FILES, CPP_SUFFIXES
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.reconcile.build.compile_options import reconcile_compile_options
from pipeline_planner._refactor.reconcile.build.deps import reconcile_deps
from pipeline_planner._refactor.reconcile.build.editor import BuildEditor
from pipeline_planner._refactor.reconcile.build.listing import list_files
from pipeline_planner._refactor.reconcile.build.packages import moved_with_package
from pipeline_planner._refactor.reconcile.build.scaffold import Scaffold
from pipeline_planner._refactor.reconcile.build.suites import reconcile_suites
from pipeline_planner._refactor.reconcile.build.unlisting import unlist_files
from pipeline_planner._refactor.reconcile.build.visibility import reconcile_visibility


def reconcile_builds(draft: Draft, unlisted: Iterable[str] = ()) -> None:
    """Updates the build files to match the draft's files and includes. Call it when the includes are final. `unlisted`
    are files of the base to treat as new."""
    changes = draft.changes()
    # A package that moves whole keeps its lists.
    carried = moved_with_package(draft)
    removed = changes.removed - carried.keys()
    added = {path for path in changes.written if path not in draft.base} - {*carried.values()} | set(unlisted)
    changed = {path for path in changes.paths - {*carried, *carried.values()} | added if not path.endswith(BUILD_FILES)}
    editor = BuildEditor(draft)
    editor.require_understood(added | removed | {path for path in changed if path.endswith(CPP_SUFFIXES)})
    scaffold = Scaffold(editor, map(posixpath.dirname, changes.moves))
    # Listing comes first, so that a list whose only file is renamed is never empty.
    list_files(editor, scaffold, added)
    unlist_files(editor, scaffold, removed)
    reconcile_suites(editor, changed)
    reconcile_deps(editor, changed)
    reconcile_compile_options(editor, changed)
    reconcile_visibility(editor)
