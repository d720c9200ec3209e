"""Unlists the files that a draft removed, and removes the targets that this leaves with nothing."""

import posixpath
import re
from collections.abc import Collection

from pipeline_planner._base.locations import encode
from pipeline_planner._model.build.cmake_mirror import cmake_file_beside, cmake_owners
from pipeline_planner._model.build.packages import Listing
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._refactor.reconcile.build.editor import BuildEditor
from pipeline_planner._refactor.reconcile.build.scaffold import Scaffold
from pipeline_planner._syntax.bazel.edits import EXCLUDE


def unlist_files(editor: BuildEditor, scaffold: Scaffold, paths: Collection[str]) -> None:
    if not paths:
        return
    draft = editor.draft
    graph = build_graph(draft.project)
    shrunk = []
    for path in sorted(paths):
        new_path = draft.new_path(path)
        why = f"it is now {draft.base.profile.short(new_path)}" if new_path else "the file is gone"
        for target, listing in graph.listings_of(path):
            shrunk.append(target.label)
            if listing.attribute != "td_file":
                editor.unlist(target, listing)
                draft.step(f"Unlist {listing.written} from {editor.name(target.label)}", why)
            if new_path and listing.written.startswith(("//", "@")):
                draft.warn(
                    f"{editor.name(target.label)} took {listing.written} from another package. If it still needs that"
                    f" file, export {draft.base.profile.short(new_path)} and list it there."
                )
        for target in graph.excluders(path):
            editor.unlist(target, Listing(path, target.relative(path), target.line, EXCLUDE))
        shrunk += [target.label for target in build_graph(draft.base).owners(path) if path in target.files]
        # The variable that names a file for TableGen is deleted with its rule.
        if not any(listing.attribute == "td_file" for _, listing in graph.listings_of(path)):
            for cmake_file in (*(t.build_file for t in cmake_owners(draft.project, path)), cmake_file_beside(path)):
                editor.cmake.forget_file(cmake_file, path)
    _remove_empty_targets(editor, scaffold, shrunk)
    for directory in sorted({posixpath.dirname(path) for path in paths}):
        scaffold.remove_if_empty(directory)
    for path in sorted(paths):
        if package := graph.package_of(path):
            _warn_if_still_named(editor, package.build_file, path)


def _remove_empty_targets(editor: BuildEditor, scaffold: Scaffold, labels: list[str]) -> None:
    todo = list(dict.fromkeys(labels))
    while todo:
        project = editor.draft.project
        graph = build_graph(project)
        target = graph.targets.get(todo.pop(0))
        if target is None or not target.complete:
            continue
        if target.kind in ("tablegen", "doc") and not any(path in project for path in target.files):
            for lister, listing in (found for output in target.outputs for found in graph.listings_of(output)):
                editor.remove_file(lister, listing)
                todo.append(lister.label)
            scaffold.remove_target(target, "its TableGen file is gone")
        elif not target.files and not any(not glob.enforced for _, glob in target.globs if target.is_cmake):
            for lister, listing in graph.listings_of(posixpath.join(target.directory, target.name)):
                editor.unlist(lister, listing)
                todo.append(lister.label)
            scaffold.remove_target(target, "it has no files left")


def _warn_if_still_named(editor: BuildEditor, build_file: str, path: str) -> None:
    draft = editor.draft
    written = path.removeprefix(f"{posixpath.dirname(build_file)}/")
    pattern = re.compile(rb"(?<![\w./-])%s(?![\w.])" % re.escape(encode(written)))
    files = (file for file in (build_file, cmake_file_beside(build_file)) if file in draft)
    if file := next((file for file in files if pattern.search(draft.text(file))), None):
        draft.warn(f"{draft.base.profile.short(file)} still names {written} outside its lists; see if that should go.")
