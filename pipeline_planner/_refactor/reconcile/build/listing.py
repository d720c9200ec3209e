"""Lists the files that a draft added."""

import posixpath
from collections.abc import Collection, Sequence

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._model.build.cmake_mirror import cmake_file_beside
from pipeline_planner._model.build.packages import CODE_KINDS, Listing, Target
from pipeline_planner._model.build.targets import build_graph, needs_listing
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.file_kinds import (
    BUILD_FILES,
    CMAKE_FILE,
    CPP_SUFFIXES,
    GENERATED_SUFFIX,
    SOURCE_SUFFIXES,
    TEST_SUFFIX,
)
from pipeline_planner._profiles.builds import TargetKind
from pipeline_planner._refactor.reconcile.build.editor import BuildEditor
from pipeline_planner._refactor.reconcile.build.precedent import NO_PRECEDENT, Precedent, file_precedent
from pipeline_planner._refactor.reconcile.build.scaffold import Scaffold
from pipeline_planner._syntax.bazel.edits import EXCLUDE
from pipeline_planner._syntax.build.comments import NO_COMMENTS
from pipeline_planner._syntax.build.conditions import ALWAYS
from pipeline_planner._syntax.lit.run_lines import read_lit
from pipeline_planner._syntax.tablegen.scan import scan_tablegen

Listings = Sequence[tuple[Target, Listing]]


def list_files(editor: BuildEditor, scaffold: Scaffold, paths: Collection[str]) -> None:
    lister = _Lister(editor, scaffold)
    # Code before tests: a new package takes its visibility from the model of its first target.
    for path in sorted(paths, key=lambda path: (not path.endswith(".td"), not path.endswith(CPP_SUFFIXES), path)):
        if not path.endswith(BUILD_FILES) and editor.draft.base.is_modelled(path):
            lister.add(path)
    lister.add_generated_headers()
    lister.account_for_older_files(paths)


class _Lister:
    def __init__(self, editor: BuildEditor, scaffold: Scaffold) -> None:
        self._editor = editor
        self._scaffold = scaffold
        self._draft = editor.draft
        self._short = self._draft.base.profile.short
        self._before = build_graph(self._draft.base)
        self._new_generators: list[str] = []
        self._new_suites: list[Target] = []
        # Read anew only when a target is made: a longer list does not change where the next file is added.
        self._project = self._draft.project

    def add(self, path: str) -> None:
        old_path = self._draft.old_path(path)
        old_path = None if old_path == path else old_path
        if old_path and not self._in_same_directory(old_path, path):
            self._editor.cmake.move_properties(cmake_file_beside(old_path), old_path, cmake_file_beside(path), path)
        elif old_path:
            self._editor.cmake.rename_file(cmake_file_beside(path), old_path, path)
        if build_graph(self._project).listings_of(path):
            return
        if old_path and self._was_left_out(old_path):
            self._keep_out(path)
            return
        before = self._listings_before(old_path, path) if old_path else []
        if path.endswith(".td"):
            self._add_tablegen_file(path, before)
            return
        why = f"it comes from {self._short(old_path)}" if old_path else "no target has it yet"
        precedent = self._precedent(old_path, path)
        for target, attribute in self._places(path, old_path, before):
            if self._list(target, attribute, path, precedent):
                self._draft.step(
                    f"List {posixpath.basename(path)} in {attribute} of {self._editor.name(target.label)}", why
                )

    def _list(self, target: Target, attribute: str, path: str, precedent: Precedent) -> bool:
        """Returns False if a glob does it."""
        if attribute == EXCLUDE:
            globbed = any(target.globs_match(key, path, enforced=e) for key in ("srcs", "hdrs") for e in (True, False))
            if globbed and not target.is_cmake:
                self._editor.add_file(target, EXCLUDE, path)
            return globbed and not target.is_cmake
        was_written = any(lister.label == target.label for lister, _ in self._before.listings_of(precedent.sibling))
        if self._is_globbed(target, attribute, path) and not was_written:
            if target.is_cmake:
                return False
            if precedent.bazel.conditions == ALWAYS or precedent.sibling or not target.globs_match(attribute, path):
                self._editor.add_to_mirror(target, attribute, target.relative(path), precedent)
                return False
            self._editor.add_file(target, EXCLUDE, path)
        self._editor.add_file(target, attribute, path, precedent)
        return True

    def _is_globbed(self, target: Target, attribute: str, path: str) -> bool:
        """Whether a file is matched by the target's own glob, or by that of a filegroup."""
        current = build_graph(self._project).targets.get(target.label, target)
        return any(entry.path == path and entry.attribute == attribute for entry in current.listings)

    @staticmethod
    def _in_same_directory(old_path: str, path: str) -> bool:
        return posixpath.dirname(old_path) == posixpath.dirname(path)

    def _listings_before(self, old_path: str, path: str) -> Listings:
        """A renamed file replaces the old name where that is written. For any other, what counts is the target that
        had it, also through a glob or a filegroup."""
        written = [
            found for found in self._before.listings_of(old_path) if not found[1].written.startswith(("//", "@"))
        ]
        owners = [target for target in self._before.owners(old_path) if target.kind in (*CODE_KINDS, "lit")]
        had = [(target, listing) for target in owners for listing in target.listings if listing.path == old_path]
        if self._in_same_directory(old_path, path) or not had:
            return written or had
        for target in (target for target, _ in written if target.rule == "filegroup"):
            if not any(listing.written.lstrip(":") == target.name for _, listing in had):
                self._warn_of_list(path, target)
        return [found for found in written if found[1].attribute == "data"] + had

    def _precedent(self, old_path: str | None, path: str) -> Precedent:
        """A source that is cut out of another is compiled under the same conditions."""
        if old_path:
            return file_precedent(self._draft.base, old_path, path)
        origins = {run.origin.path for run in self._draft.text(path).runs if run.origin.path.endswith(SOURCE_SUFFIXES)}
        if not path.endswith(SOURCE_SUFFIXES) or len(origins) != 1:
            return NO_PRECEDENT
        bazel, cmake, _ = file_precedent(self._draft.base, origins.pop(), path)
        return Precedent(bazel._replace(comments=NO_COMMENTS), cmake._replace(comments=NO_COMMENTS))

    def _keep_out(self, path: str) -> None:
        for target in build_graph(self._project).owners(path):
            if self._list(target, EXCLUDE, path, NO_PRECEDENT):
                what = f"Exclude {posixpath.basename(path)} from the glob of {self._editor.name(target.label)}"
                self._draft.step(what, "it was kept out of the build")

    def _warn_of_list(self, path: str, target: Target) -> None:
        self._draft.warn(f"{self._short(path)} was in {self._editor.name(target.label)}: list it by hand.")

    def add_generated_headers(self) -> None:
        """A library lists the newly generated headers that its own headers include, as its neighbours do."""
        if not self._new_generators:
            return
        graph, includes = build_graph(self._draft.project), include_graph(self._draft.project)
        for maker in (graph.targets[label] for label in self._new_generators):
            for library in graph.targets_in(maker.directory):
                headers = (listing.path for listing in library.listings if listing.attribute == "hdrs")
                included = {include.header for header in headers for include in includes.of(header)}
                for generated in (path for path in maker.outputs if path in included):
                    self._editor.add_file(library, "hdrs", generated)
                    self._editor.add_dep(library, maker.label)
                    name = self._editor.name(library.label)
                    self._draft.step(
                        f"List {posixpath.basename(generated)} in hdrs of {name}, with a dep on :{maker.name}",
                        "one of its headers includes that file",
                    )

    def account_for_older_files(self, added: Collection[str]) -> None:
        """Lists or excludes the files that a new suite's directory already held, since its list has to match its
        glob."""
        for suite in self._new_suites:
            for path in self._project.files(TEST_SUFFIX):
                if posixpath.dirname(path) != suite.directory or path in added:
                    continue
                attributes = ["data"] if self._is_test_data(path) else []
                attributes += [EXCLUDE] if suite.globs_match("srcs", path, enforced=True) else []
                for attribute in attributes:
                    self._editor.add_file(suite, attribute, path)
                    what = f"List {posixpath.basename(path)} in {attribute} of {self._editor.name(suite.label)}"
                    self._draft.step(what, "it was there before the suite, and did not run")

    def _was_left_out(self, old_path: str) -> bool:
        """A file that was kept out of the build stays out."""
        graph = self._before
        is_test_data = bool(graph.excluders(old_path)) and not old_path.endswith(CPP_SUFFIXES)
        known = graph.listings_of(old_path) or graph.owners(old_path) or is_test_data
        known = known or not needs_listing(self._draft.base, old_path)
        return not known and graph.package_of(old_path) is not None

    def _places(self, path: str, old_path: str | None, before: Listings) -> list[tuple[Target, str]]:
        """Chooses the targets and lists to add a file to."""
        excluders = self._before.excluders(old_path) if old_path else []
        if old_path and self._in_same_directory(old_path, path) and (before or excluders):
            kept = dict.fromkeys((target, listing.attribute) for target, listing in before)
            return [*kept, *((target, EXCLUDE) for target in excluders)]
        attributes = list(dict.fromkeys(listing.attribute for _, listing in before))
        if path.endswith(CPP_SUFFIXES) and attributes != ["data"]:
            kind = before[0][0].kind if before and before[0][0].kind in CODE_KINDS else "library"
            header = "textual_hdrs" if "textual_hdrs" in attributes else "hdrs"
            attribute = "srcs" if path.endswith(SOURCE_SUFFIXES) else header
            homes = [self._home(path, kind)] if needs_listing(self._project, path) else []
            return [(target, attribute) for target in (*homes, *self._homes_from_above(path, kind))]
        if any(target.kind != "lit" for target, _ in before):
            self._warn_of_list(path, before[0][0])
            return []
        if not needs_listing(self._project, path):
            self._add_test_package(path)
            return []
        if not attributes and not excluders:
            runs = path.endswith(TEST_SUFFIX) and self._project.facts(read_lit, path).commands
            attributes = ["srcs"] if runs else ["data"] if self._is_test_data(path) else []
        if attributes == ["data"] or excluders:
            attributes.append(EXCLUDE)
        return [(self._home(path, "lit"), attribute) for attribute in attributes]

    def _add_test_package(self, path: str) -> None:
        """Bazel's globs stop at a package, so where each directory of tests is one, a new directory needs its own."""
        directory, graph = posixpath.dirname(path), build_graph(self._project)
        if (
            path.endswith(TEST_SUFFIX)
            and directory not in graph.packages
            and not self._draft.base.is_directory(directory)
        ):
            self._scaffold.add_globbing_package(directory)
            self._project = self._draft.project

    def _is_test_data(self, path: str) -> bool:
        directory, name = posixpath.split(path)
        tests = [test for test in self._project.files(TEST_SUFFIX) if posixpath.dirname(test) == directory]
        commands = (command for test in self._project.facts_of(read_lit, tests).values() for command in test.commands)
        return any(name in command.text for command in commands)

    def _homes_from_above(self, path: str, kind: TargetKind) -> list[Target]:
        """The Bazel target for a file beside a CMakeLists.txt, if one lists the other files there from far above."""
        graph, directory = build_graph(self._project), posixpath.dirname(path)
        if not (package := graph.package_of(path)) or not package.build_file.endswith(CMAKE_FILE):
            return []
        beside = self._draft.base.files_in(directory, *CPP_SUFFIXES)
        listers = (target for other in beside for target in graph.owners(other))
        found = [t for t in dict.fromkeys(listers) if not t.is_cmake and t.kind == kind and not t.from_macro]
        if own := [target for target in graph.owners(path) if not target.is_cmake]:  # through a glob
            return own[:1]
        return [max(found, key=lambda target: self._affinity(path, target))] if found else []

    def _home(self, path: str, kind: TargetKind) -> Target:
        if kind == "library" and (model := self._library_of_one_source(path)):
            stem = posixpath.splitext(posixpath.basename(path))[0]
            if (label := f"//{model.directory}:{stem}") not in build_graph(self._project).targets:
                self._scaffold.add_target_like(model, model.directory, stem)
                self._project = self._draft.project
            return build_graph(self._project).targets[label]
        if not self._candidates(path, kind):
            self._scaffold.add_empty_target(posixpath.dirname(path), kind)
            self._project = self._draft.project
            self._new_suites += self._candidates(path, kind) if kind == "lit" else []
        if not (candidates := self._candidates(path, kind)):
            raise Refusal(RefusalKind.UNSUPPORTED, f"No target could be made for {path}.")
        return max(candidates, key=lambda target: self._affinity(path, target))

    def _library_of_one_source(self, path: str) -> Target | None:
        """A library beside the file, if the habit there is to give each source one of its own name."""
        graph, stem = self._before, posixpath.splitext(path)[0]
        libraries = [t for t in graph.targets_in(posixpath.dirname(path)) if t.kind == "library" and not t.is_cmake]
        single = [t for t in libraries if [posixpath.splitext(s)[0] for s in t.sources] == [f"{t.directory}/{t.name}"]]
        single = [t for t in single if t.name != posixpath.basename(t.directory) and not t.from_macro]
        has_place = any(posixpath.splitext(file)[0] == stem for t in libraries for file in t.files if file != path)
        has_source = any(stem + suffix in self._project for suffix in SOURCE_SUFFIXES)
        is_habit = 2 * len(single) > sum(len(target.sources) for target in libraries)
        return single[0] if is_habit and has_source and not has_place else None

    def _candidates(self, path: str, kind: TargetKind) -> list[Target]:
        """The targets of the file's directory, or those above it that list other files of that directory."""
        graph, directory = build_graph(self._project), posixpath.dirname(path)
        package = graph.package_of(path)
        return [
            target
            for target in (graph.targets_in(posixpath.dirname(package.build_file)) if package else ())
            if target.kind == kind
            and not target.from_macro
            and (target.directory == directory or any(posixpath.dirname(file) == directory for file in target.files))
        ]

    def _affinity(self, path: str, target: Target) -> tuple[bool, bool, bool, bool, int, int]:
        """Scores how well a target suits a file. A header belongs with its source, a source with its header or its
        generated code, and new text with the file that it came from; otherwise size decides."""
        graph, stem = build_graph(self._project), posixpath.splitext(path)[0]
        headers = (include.header for include in include_graph(self._project).of(path))
        generated = (header for header in headers if header and header.endswith(GENERATED_SUFFIX))
        makers = {provider.label for header in generated for provider in graph.providers(header)}
        return (
            not target.testonly,
            any(posixpath.splitext(file)[0] == stem for file in (target.files if target.sources else ())),
            bool(target.sources) and not makers.isdisjoint([target.label, *(dep.label for dep in target.deps)]),
            bool(target.sources) and any(run.origin.path in target.files for run in self._draft.text(path).runs),
            len(target.sources),
            len(target.files),
        )

    def _add_tablegen_file(self, path: str, before: Listings) -> None:
        for target in build_graph(self._project).targets_in(posixpath.dirname(path)):
            if target.kind == "td_library" and target.globs_match("srcs", path, enforced=True):
                self._editor.add_file(target, "srcs", path)
                name = self._editor.name(target.label)
                self._draft.step(f"List {posixpath.basename(path)} in srcs of {name}", "that list has to match a glob")
        scan = self._project.facts(scan_tablegen, path)
        if scan.names_pass_class or any("Pass" in spelled for spelled in scan.includes):
            self._scaffold.add_tablegen_targets(path)
            self._project = self._draft.project
            makers = build_graph(self._project).listings_of(path)
            self._new_generators += [target.label for target, _ in makers if target.kind == "tablegen"]
        elif before:
            self._warn_of_list(path, before[0][0])
