"""Lists the files that a draft added, and unlists those that it removed."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from pipeline_planner._base.locations import encode
from pipeline_planner._model.cmake_mirror import cmake_file_beside
from pipeline_planner._model.includes import include_graph
from pipeline_planner._model.packages import CODE_KINDS, Listing, Target
from pipeline_planner._model.sources import CPP_SUFFIXES, SOURCE_SUFFIXES
from pipeline_planner._model.targets import BUILD_FILES, build_graph, glob_matches
from pipeline_planner._refactor.builds.editor import BuildEditor
from pipeline_planner._refactor.builds.scaffold import Scaffold
from pipeline_planner._syntax.bazel.edits import EXCLUDE
from pipeline_planner._syntax.lit.run_lines import read_lit
from pipeline_planner._syntax.tablegen.glance import read_glance

_TEST_SUFFIX = ".mlir"


class Lister:
    def __init__(self, editor: BuildEditor) -> None:
        self._editor = editor
        self._draft = editor.draft
        self._short = self._draft.base.profile.short
        self._listed_before: dict[str, list[tuple[Target, Listing]]] = {}
        self._scaffold = Scaffold(editor, map(posixpath.dirname, self._draft.changes().moves))

    def list_files(self, paths: Iterable[str]) -> None:
        """Sources come before headers, so that a header can follow its source into a target."""
        order = (".td", SOURCE_SUFFIXES, "")
        for path in sorted(paths, key=lambda p: (next(i for i, end in enumerate(order) if p.endswith(end)), p)):
            if not path.endswith(BUILD_FILES) and self._draft.base.is_modelled(path):
                self._list(path)

    def unlist_files(self, paths: Iterable[str]) -> None:
        emptied = []
        for path in sorted(paths):
            new_path = self._draft.new_path(path)
            why = f"it is now {self._short(new_path)}" if new_path else "the file is deleted"
            for target, listing in self._listings(self._draft.project, path):
                if listing.attribute != "td_file":
                    self._editor.remove_file(target, listing)
                    self._draft.step(f"Unlist {listing.written} from {self._editor.name(target.label)}", why)
                emptied.append(target.label)
            self._unexclude(path)
            self._warn_if_still_named(path)
        for label in dict.fromkeys(emptied):
            self._remove_if_empty(label)

    def _list(self, path: str) -> None:
        old_path = self._draft.old_path(path)
        before = self._listings(self._draft.base, old_path) if old_path else []
        if self._listings(self._draft.project, path) or self._stays_unlisted(path, old_path):
            return
        if path.endswith(".td"):
            self._list_tablegen(path, before)
            return
        directory = posixpath.dirname(path)
        graph = build_graph(self._draft.project)
        if old_path and before and posixpath.dirname(old_path) == directory:
            places = [(graph.targets[target.label], listing.attribute) for target, listing in before]
        else:
            places = self._places(path, before)
        comment = self._editor.comment_on(*before[0]) if before else b""
        for target, attribute in places:
            if not _is_globbed(target, attribute, path):
                self._editor.add_file(target, attribute, path, comment)
                self._draft.step(
                    f"List {posixpath.basename(path)} in {attribute} of {self._editor.name(target.label)}",
                    f"it comes from {self._short(old_path)}" if old_path and old_path != path else "no target has it yet",
                )
            if attribute == "data" and _is_globbed(target, "srcs", path, enforced=True):
                self._editor.add_file(target, EXCLUDE, path)
        self._carry_exclusion(path, old_path, places)

    def _stays_unlisted(self, path: str, old_path: str | None) -> bool:
        """A file that was kept out of the build stays out."""
        if old_path is None or old_path == path:
            return False
        base = build_graph(self._draft.base)
        known = self._listings(self._draft.base, old_path) or base.owners(old_path) or self._excluders(base, old_path)
        return not known and base.package_of(old_path) is not None

    def _places(self, path: str, before: Sequence[tuple[Target, Listing]]) -> list[tuple[Target, str]]:
        """The target and attribute for a file that is new to its directory."""
        attributes = [listing.attribute for _, listing in before]
        if path.endswith(CPP_SUFFIXES):
            kind = before[0][0].kind if before and before[0][0].kind in CODE_KINDS else "library"
            header = "textual_hdrs" if "textual_hdrs" in attributes else "hdrs"
            return [(self._home(path, kind), "srcs" if path.endswith(SOURCE_SUFFIXES) else header)]
        runs = path.endswith(_TEST_SUFFIX) and self._draft.project.facts(read_lit, path).commands
        if runs and not before and (old_path := self._draft.old_path(path)) and old_path != path:
            if self._excluders(build_graph(self._draft.base), old_path):
                return []
        if before and all(target.kind == "lit" for target, _ in before):
            suite = self._home(path, "lit")
            return [(suite, attribute) for attribute in dict.fromkeys(attributes)]
        if runs:
            return [(self._home(path, "lit"), "srcs")]
        if self._is_test_data(path):
            return [(self._home(path, "lit"), "data")]
        if before:
            self._draft.warn(f"{self._short(path)} was in {self._editor.name(before[0][0].label)}: list it by hand.")
        return []

    def _is_test_data(self, path: str) -> bool:
        project, (directory, name) = self._draft.project, posixpath.split(path)
        tests = [test for test in project.files(_TEST_SUFFIX) if posixpath.dirname(test) == directory and test != path]
        commands = (command for facts in project.facts_of(read_lit, tests).values() for command in facts.commands)
        return any(name in command.text for command in commands)

    def _home(self, path: str, kind: str) -> Target:
        directory = posixpath.dirname(path)
        for _ in range(2):
            graph = build_graph(self._draft.project)
            package = graph.package_of(path)
            targets = graph.targets_in(posixpath.dirname(package.build_file)) if package else []
            if directory not in graph.packages:
                targets = [t for t in targets if any(posixpath.dirname(file) == directory for file in t.files)]
            if suitable := [target for target in targets if target.kind == kind and not target.from_macro]:
                return max(suitable, key=lambda target: self._affinity(path, target))
            self._scaffold.add_empty_target(directory, kind)
        raise Refusal(RefusalKind.UNSUPPORTED, f"No target could be made for {path}.")

    def _affinity(self, path: str, target: Target) -> tuple[bool, bool, bool, int]:
        """A header goes with its source, a source with its header or its own generated code; else size decides."""
        stem = posixpath.splitext(path)[0]
        graph, includes = build_graph(self._draft.project), include_graph(self._draft.project)
        generated = [i.header for i in includes.of(path) if i.header and i.header.endswith(".inc")]
        makers = {provider.label for header in generated for provider in graph.providers(header)}
        return (
            not target.testonly,
            any(posixpath.splitext(file)[0] == stem for file in target.files),
            bool(target.sources) and (target.label in makers or any(dep.label in makers for dep in target.deps)),
            len(target.sources or target.files) + 1000 * bool(target.sources),
        )

    def _list_tablegen(self, path: str, before: Sequence[tuple[Target, Listing]]) -> None:
        directory = posixpath.dirname(path)
        for target in build_graph(self._draft.project).targets_in(directory):
            if target.kind == "td_library" and _is_globbed(target, "srcs", path, enforced=True):
                self._editor.add_file(target, "srcs", path)
                name = self._editor.name(target.label)
                self._draft.step(f"List {posixpath.basename(path)} in {name}", "its list has to match its glob")
        if not self._draft.project.facts(read_glance, path).may_define_passes and not before:
            if not posixpath.basename(path).endswith("Passes.td"):
                return
        self._scaffold.add_tablegen_targets(path)

    def list_generated_headers(self, directories: Iterable[str]) -> None:
        """A new library lists the generated headers that its own headers include, as its neighbours do."""
        graph, includes = build_graph(self._draft.project), include_graph(self._draft.project)
        base = build_graph(self._draft.base)
        for target in (target for directory in directories for target in graph.targets_in(directory)):
            headers = [listing.path for listing in target.listings if listing.attribute == "hdrs"]
            for generated in dict.fromkeys(include.header for path in headers for include in includes.of(path)):
                makers = graph.providers(generated) if generated and generated.endswith(".inc") else ()
                if generated and len(makers) == 1 and makers[0].kind == "tablegen" and makers[0].label not in base.targets:
                    self._editor.add_file(target, "hdrs", generated)
                    self._editor.add_dep(target, makers[0].label)
                    self._draft.step(
                        f"List {posixpath.basename(generated)} in {self._editor.name(target.label)}, with a dep on"
                        f" :{makers[0].name}",
                        "a header of that library includes it",
                    )

    def _remove_if_empty(self, label: str) -> None:
        project = self._draft.project
        target = build_graph(project).targets.get(label)
        if target is None or not target.complete or any(not glob.enforced for _, glob in target.globs):
            return
        if target.kind in ("tablegen", "doc") and not any(path in project for path in target.files):
            self.unlist_generated(target)
            self._scaffold.remove_target(target, "its TableGen file is gone")
        elif not target.files:
            self._scaffold.remove_target(target, "it has no files left")

    def unlist_generated(self, maker: Target) -> None:
        for path in maker.outputs:
            for target, listing in self._listings(self._draft.project, path):
                self._editor.remove_file(target, listing)
                self._remove_if_empty(target.label)

    def _unexclude(self, path: str) -> None:
        for target in self._excluders(build_graph(self._draft.project), path):
            written = posixpath.relpath(path, target.directory or ".")
            self._editor.remove_file(target, Listing(path, written, target.line, EXCLUDE))

    def _carry_exclusion(self, path: str, old_path: str | None, places: Sequence[tuple[Target, str]]) -> None:
        """A test that its suite excluded is excluded by the new one."""
        if places or not old_path or not self._excluders(build_graph(self._draft.base), old_path):
            return
        suite = self._home(path, "lit")
        if _is_globbed(suite, "srcs", path, enforced=True) or _is_globbed(suite, "srcs", path):
            self._editor.add_file(suite, EXCLUDE, path)
            self._draft.step(f"Exclude {posixpath.basename(path)} from {self._editor.name(suite.label)}", "it was before")

    def _warn_if_still_named(self, path: str) -> None:
        directory, name = posixpath.split(path)
        package = build_graph(self._draft.project).packages.get(directory)
        for file in dict.fromkeys([package.build_file, cmake_file_beside(package.build_file)] if package else []):
            pattern = rb"(?<![\w./-])%s(?![\w.])" % re.escape(encode(name))
            if file in self._draft and re.search(pattern, self._draft.text(file)):
                self._draft.warn(f"{self._short(file)} still names {name} outside its lists: see if that has to follow.")
                return

    @staticmethod
    def _excluders(graph: BuildGraph, path: str) -> list[Target]:
        package = graph.package_of(path)
        return [
            target
            for target in (package.targets if package else ())
            if any(posixpath.relpath(path, target.directory or ".") in glob.exclude for _, glob in target.globs)
        ]

    @staticmethod
    def _listings(project: Project, path: str) -> list[tuple[Target, Listing]]:
        """Where a file is written out, once for each list."""
        found = {
            (target.label, listing.attribute): (target, listing)
            for package in build_graph(project).packages.values()
            for target in package.targets
            for listing in target.listings
            if listing.path == path
        }
        return list(found.values())


def _is_globbed(target: Target, attribute: str, path: str, *, enforced: bool = False) -> bool:
    relative = posixpath.relpath(path, target.directory or ".")
    return any(key == attribute and glob.enforced == enforced and glob_matches(glob, relative) for key, glob in target.globs)
