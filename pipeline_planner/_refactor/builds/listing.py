"""Lists the files that a draft added."""

import posixpath
from collections.abc import Collection, Sequence

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._model.file_kinds import BUILD_FILES, CPP_SUFFIXES, GENERATED_SUFFIX, SOURCE_SUFFIXES, TEST_SUFFIX
from pipeline_planner._model.includes import include_graph
from pipeline_planner._model.packages import CODE_KINDS, Listing, Target
from pipeline_planner._model.targets import build_graph
from pipeline_planner._refactor.builds.editor import BuildEditor
from pipeline_planner._refactor.builds.scaffold import Scaffold
from pipeline_planner._syntax.bazel.edits import EXCLUDE
from pipeline_planner._syntax.lit.run_lines import read_lit
from pipeline_planner._syntax.tablegen.glance import glance_at_tablegen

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
        # Read anew only when a target is made: a longer list does not change where the next file goes.
        self._project = self._draft.project

    def add(self, path: str) -> None:
        old_path = self._draft.old_path(path)
        old_path = None if old_path == path else old_path
        listings = self._before.listings_of(old_path) if old_path else []
        before = [(target, listing) for target, listing in listings if not listing.written.startswith(("//", "@"))]
        if build_graph(self._project).listings_of(path) or (old_path and self._was_left_out(old_path)):
            return
        if path.endswith(".td"):
            self._add_tablegen_file(path, before)
            return
        why = f"it comes from {self._short(old_path)}" if old_path else "no target has it yet"
        comment = self._editor.comment_on(*before[0]) if before else b""
        for target, attribute in self._places(path, old_path, before):
            if attribute == EXCLUDE and not any(target.globs_match("srcs", path, enforced=e) for e in (True, False)):
                continue
            if not target.globs_match(attribute, path):
                self._editor.add_file(target, attribute, path, b"" if attribute == EXCLUDE else comment)
                name = self._editor.name(target.label)
                self._draft.step(f"List {posixpath.basename(path)} in {attribute} of {name}", why)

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
        """A new suite's list has to match its glob, also for the files that were there before it."""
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
        known = graph.listings_of(old_path) or graph.owners(old_path) or graph.excluders(old_path)
        return not known and graph.package_of(old_path) is not None

    def _places(self, path: str, old_path: str | None, before: Listings) -> list[tuple[Target, str]]:
        """The lists that a file goes into."""
        excluders = self._before.excluders(old_path) if old_path else []
        if old_path and posixpath.dirname(old_path) == posixpath.dirname(path) and (before or excluders):
            return [(t, listing.attribute) for t, listing in before] + [(target, EXCLUDE) for target in excluders]
        attributes = list(dict.fromkeys(listing.attribute for _, listing in before))
        if path.endswith(CPP_SUFFIXES) and attributes != ["data"]:
            kind = before[0][0].kind if before and before[0][0].kind in CODE_KINDS else "library"
            header = "textual_hdrs" if "textual_hdrs" in attributes else "hdrs"
            return [(self._home(path, kind), "srcs" if path.endswith(SOURCE_SUFFIXES) else header)]
        if any(target.kind != "lit" for target, _ in before):
            self._draft.warn(f"{self._short(path)} was in {self._editor.name(before[0][0].label)}: list it by hand.")
            return []
        if not attributes and not excluders:
            runs = path.endswith(TEST_SUFFIX) and self._project.facts(read_lit, path).commands
            attributes = ["srcs"] if runs else ["data"] if self._is_test_data(path) else []
        if attributes == ["data"] or excluders:
            attributes.append(EXCLUDE)
        return [(self._home(path, "lit"), attribute) for attribute in attributes]

    def _is_test_data(self, path: str) -> bool:
        directory, name = posixpath.split(path)
        tests = [test for test in self._project.files(TEST_SUFFIX) if posixpath.dirname(test) == directory]
        commands = (command for test in self._project.facts_of(read_lit, tests).values() for command in test.commands)
        return any(name in command.text for command in commands)

    def _home(self, path: str, kind: str) -> Target:
        if not self._candidates(path, kind):
            self._scaffold.add_empty_target(posixpath.dirname(path), kind)
            self._project = self._draft.project
            self._new_suites += self._candidates(path, kind) if kind == "lit" else []
        if not (candidates := self._candidates(path, kind)):
            raise Refusal(RefusalKind.UNSUPPORTED, f"No target could be made for {path}.")
        return max(candidates, key=lambda target: self._affinity(path, target))

    def _candidates(self, path: str, kind: str) -> list[Target]:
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

    def _affinity(self, path: str, target: Target) -> tuple[bool, bool, bool, int, int]:
        """A header goes with its source, a source with its header or its generated code; otherwise size decides."""
        graph, stem = build_graph(self._project), posixpath.splitext(path)[0]
        headers = (include.header for include in include_graph(self._project).of(path))
        generated = (header for header in headers if header and header.endswith(GENERATED_SUFFIX))
        makers = {provider.label for header in generated for provider in graph.providers(header)}
        return (
            not target.testonly,
            any(posixpath.splitext(file)[0] == stem for file in (target.files if target.sources else ())),
            bool(target.sources) and not makers.isdisjoint([target.label, *(dep.label for dep in target.deps)]),
            len(target.sources),
            len(target.files),
        )

    def _add_tablegen_file(self, path: str, before: Listings) -> None:
        for target in build_graph(self._project).targets_in(posixpath.dirname(path)):
            if target.kind == "td_library" and target.globs_match("srcs", path, enforced=True):
                self._editor.add_file(target, "srcs", path)
                name = self._editor.name(target.label)
                self._draft.step(f"List {posixpath.basename(path)} in srcs of {name}", "that list has to match a glob")
        glance = self._project.facts(glance_at_tablegen, path)
        if glance.names_pass_class or any("Pass" in spelled for spelled in glance.includes):
            self._scaffold.add_tablegen_targets(path)
            self._project = self._draft.project
            makers = build_graph(self._project).listings_of(path)
            self._new_generators += [target.label for target, _ in makers if target.kind == "tablegen"]
        elif before:
            self._draft.warn(f"{self._short(path)} was in {self._editor.name(before[0][0].label)}: list it by hand.")
