"""Refuses a draft whose build files do not fit its other files.

Only what the draft caused counts: a fault that the base had in the same place is not held against it. A list that is
partly unknown may hold anything, so nothing is said to be missing from it. No setting or waiver turns a check off.
"""

import posixpath
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import Location
from pipeline_planner._base.paths import directories_above
from pipeline_planner._model.build.cmake_mirror import (
    cmake_counterpart,
    cmake_file_beside,
    cmake_owners,
    cmake_targets,
    drift,
)
from pipeline_planner._model.build.header_labels import header_labels, outside_includes
from pipeline_planner._model.build.kept_deps import is_marked
from pipeline_planner._model.build.labels import cmake_names, short_label, short_name
from pipeline_planner._model.build.needs import (
    DepNeed,
    available_to,
    compilers_of,
    implementers,
    needs_of,
    needs_of_target,
)
from pipeline_planner._model.build.packages import CODE_KINDS, Dep, Target
from pipeline_planner._model.build.suite_tools import command_words, program_of
from pipeline_planner._model.build.targets import build_graph, needs_listing, tablegen_outputs
from pipeline_planner._model.build.visibility import is_hidden_from
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.file_kinds import CMAKE_FILE, CPP_SUFFIXES, SOURCE_SUFFIXES, TEST_SUFFIX
from pipeline_planner._profiles.builds import BuildSettings
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.reconcile.build.cmake_editor import spellings
from pipeline_planner._refactor.reconcile.build.deps import functions_from
from pipeline_planner._refactor.reconcile.build.moved_code import moved_code
from pipeline_planner._refactor.reconcile.build.packages import moved_label
from pipeline_planner._refactor.reconcile.build.pass_links import links_for_moved_passes
from pipeline_planner._rules.waivers import is_waived
from pipeline_planner._syntax.cmake.edits import add_subdirectory, remove_subdirectory
from pipeline_planner._syntax.lit.run_lines import read_lit
from pipeline_planner._syntax.tablegen.scan import scan_tablegen


class _Fault(NamedTuple):
    place: Location
    what: str


def check_builds(draft: Draft) -> None:
    """Raises a refusal that lists each fault with its place."""
    if faults := list(dict.fromkeys(_BuildCheck(draft).faults())):
        reason = f"the build files would be wrong: {faults[0].what}"
        raise Refusal(RefusalKind.NEW_ERROR, reason, [f"{place}: {what}" for place, what in faults])


class _BuildCheck:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._base, self._project = draft.base, draft.project
        self._before, self._graph = build_graph(self._base), build_graph(self._project)
        self._changes = draft.changes()
        self._changed = self._changes.paths
        self._old_labels = {new: old for old in self._before.targets if (new := moved_label(draft, old)) != old}

    def faults(self) -> Iterator[_Fault]:
        for path in sorted(self._changes.written):
            if path not in self._base and self._project.is_modelled(path):
                yield from self._unlisted(path)
        for path in sorted(self._changes.removed):
            if path.endswith(SOURCE_SUFFIXES) and not self._before.listings_of(path):
                yield from self._source_of_no_known_target(path)
        yield from self._listed_and_gone()
        yield from self._rules_without_records()
        yield from self._deps_on_removed_targets()
        for target in self._touched_targets():
            old = self._before.targets.get(self._old_labels.get(target.label, target.label))
            yield from self._hidden_deps(old, target)
            if target.label in self._old_labels:  # its package moved whole, with whatever faults its lists had
                continue
            yield from self._unmirrored_deps(old, target)
            if target.complete and target.kind in CODE_KINDS:
                yield from self._includes_without_dep(old, target)
                yield from self._outside_includes_without_dep(old, target)
                yield from self._wanted_deps_dropped(old, target) if old else ()
            elif target.complete and target.kind == "tablegen" and not target.is_cmake:
                yield from self._tablegen_includes_without_dep(target)
            elif target.complete and target.kind == "lit":
                yield from self._missing_tools(old, target)
        for target, library, why in links_for_moved_passes(self._draft):
            if target.complete and library.label not in self._graph.reached([target.label]):
                yield _Fault(
                    _place(target), f"{self._name(target.label)} would not link {self._name(library.label)}: {why}"
                )
        yield from self._changed_macros()
        yield from self._new_drift()
        yield from self._wrong_subdirectories()

    def _touched_targets(self) -> list[Target]:
        """Lists the targets of the changed build files and the changed files, and those that depend on the former."""
        edited = [target for target in self._graph.targets.values() if target.build_file in self._changed]
        owners = [target for path in self._changed for target in self._graph.owners(path)]
        relisted = [t for t in edited if (old := self._before.targets.get(t.label)) and set(old.files) - set(t.files)]
        users = [user for target in relisted for user in self._graph.dependents(target.label)]
        return sorted({*edited, *owners, *users}, key=lambda target: target.label)

    def _unlisted(self, path: str) -> Iterator[_Fault]:
        old_path, name = self._draft.old_path(path), self._base.profile.short(path)
        package = self._graph.package_of(path)
        if not self._belongs_in_a_target(old_path, path) or not (
            path.endswith(".td") or needs_listing(self._project, path)
        ):
            return
        owners = self._graph.owners(path)
        if not owners and not self._graph.listings_of(path):
            yield _Fault(Location(package.build_file if package else path, 1), f"no target would have {name}")
        elif path.endswith((*SOURCE_SUFFIXES, TEST_SUFFIX)) and not cmake_owners(self._project, path):
            # What CMake left out before may stay out.
            for owner in owners if not old_path or cmake_owners(self._base, old_path) else ():
                if counterpart := self._cmake_counterpart(owner):
                    yield _Fault(_place(counterpart), f"Bazel would have {name}, and CMake would not")

    def _belongs_in_a_target(self, old_path: str | None, path: str) -> bool:
        if old_path and self._before.package_of(old_path):
            kinds = {target.kind for target in self._before.owners(old_path)}
            return not kinds.isdisjoint((*CODE_KINDS, "lit", "tablegen"))
        if not self._graph.package_of(path) and not self._before.targets:
            return False
        if path.endswith(".td"):
            return self._project.facts(scan_tablegen, path).names_pass_class
        is_test = path.endswith(TEST_SUFFIX) and bool(self._project.facts(read_lit, path).commands)
        return is_test or path.endswith(CPP_SUFFIXES)

    def _source_of_no_known_target(self, old_path: str) -> Iterator[_Fault]:
        """Reports a source that no known target listed. It was either in a list that is not known, which cannot be
        edited, or kept out of the build."""
        if self._before.owners(old_path) or not (package := self._before.package_of(old_path)):
            return
        name, path = posixpath.basename(old_path), self._draft.new_path(old_path)
        for target in self._before.targets_in(posixpath.dirname(package.build_file)):
            if target.kind in CODE_KINDS and not target.complete:
                yield _Fault(_place(target), f"{self._name(target.label)} may have {name} in a list that is not known")
        for target in compilers_of(self._graph, path) if path else ():
            yield _Fault(_place(target), f"{self._name(target.label)} would compile {name}, which no target had")

    def _listed_and_gone(self) -> Iterator[_Fault]:
        """Reports the files that are listed and no longer exist. Generated files are gone with the rule that made
        them."""
        ungenerated = _outputs(self._before.targets.values()) - _outputs(self._graph.targets.values())
        for path in sorted(self._changes.removed | {path for path in ungenerated if path not in self._project}):
            in_cmake = (t for above in directories_above(path) for t in cmake_targets(self._project, above))
            listings = [(t, listing) for t in in_cmake for listing in t.listings if listing.path == path]
            for target, listing in (*self._graph.listings_of(path), *listings):
                what = f"{self._name(target.label)} would still list {listing.written}, which is gone"
                yield _Fault(Location(target.build_file, listing.line), what)

    def _rules_without_records(self) -> Iterator[_Fault]:
        earlier = tablegen_outputs(self._base)
        for path, output in tablegen_outputs(self._project).items():
            if output.td_file not in self._project and path in earlier and earlier[path].td_file in self._base:
                what = f"{self._name(output.label)} would still generate {posixpath.basename(path)}, from no file"
                yield _Fault(_place(self._graph.targets[output.label]), what)

    def _deps_on_removed_targets(self) -> Iterator[_Fault]:
        for label in sorted(self._before.targets.keys() - self._graph.targets.keys()):
            for old in self._before.dependents(label):
                user = self._graph.targets.get(moved_label(self._draft, old.label))
                written = {dep.written for dep in old.deps if dep.label == label}
                for dep in (
                    dep
                    for dep in (user.deps if user else ())
                    if dep.written in written and dep.label not in self._graph.targets
                ):
                    what = f"{self._name(old.label)} would still depend on {dep.written}, which is gone"
                    yield _Fault(Location(old.build_file, dep.line), what)

    def _hidden_deps(self, old: Target | None, target: Target) -> Iterator[_Fault]:
        had = {dep.label for dep in (*old.deps, *old.tools)} if old else set()
        for dep in (*target.deps, *target.tools) if not target.is_cmake else ():
            used = self._graph.targets.get(dep.label)
            if used and dep.label not in had and is_hidden_from(self._graph, used, target.directory):
                what = f"{self._name(dep.label)} would not be visible to {self._name(target.label)}"
                yield _Fault(Location(target.build_file, dep.line), what)

    def _unmirrored_deps(self, old: Target | None, target: Target) -> Iterator[_Fault]:
        """Reports the new Bazel deps that CMake lacks. A hand-written CMake file may have other deps than Bazel, but it
        needs those that are new."""
        gained = [dep for dep in _deps_only_in(target, old) if not dep.condition]
        if not gained or target.kind not in CODE_KINDS or not (counterpart := self._cmake_counterpart(target)):
            return
        present = {spelling for dep in counterpart.deps for spelling in spellings(dep.written)}
        for dep in gained:
            for word in self._cmake_words(dep):
                if present.isdisjoint(spellings(word)):
                    yield _Fault(_place(counterpart), f"{self._name(target.label)} would have {word} in Bazel only")

    def _cmake_words(self, dep: Dep) -> tuple[str, ...]:
        """What CMake calls a Bazel dep. Where no profile maps labels, only the tree's own libraries are known."""
        if self._project.profile.table(BuildSettings).maps_labels:
            return cmake_names(self._project).of(dep.written) or ()
        used = self._graph.targets.get(dep.label)
        counterpart = used and used.kind == "library" and self._cmake_counterpart(used)
        return (counterpart.name,) if counterpart else ()

    def _includes_without_dep(self, old: Target | None, target: Target) -> Iterator[_Fault]:
        """Reports the includes that lack a dep. An include is served if any target that lists the file has the dep."""
        for need in needs_of_target(self._project, target, target.files):
            available = available_to(self._graph, compilers_of(self._graph, need.path, target))
            available |= self._graph.reached([target.label]) if target.lists_no_headers else set()
            place = self._include_place(need.path, need.include.span.start, need.include.line)
            if not any(provider.label in available for provider in need.providers):
                if not self._lacked_dep(old, need):
                    yield _Fault(place, self._lacks(target, need.providers[0].label, need.path, need.include.spelled))
            elif need.path in target.sources and (library := self._unlinked_code(target, need)):
                yield _Fault(place, self._lacks(target, library.label, need.path, need.include.spelled))
            elif self._is_private(need) and not self._had_include(old, need):
                what = f"{need.include.spelled} would be only in srcs of {self._name(need.providers[0].label)}"
                yield _Fault(place, f"{what}, where {self._name(target.label)} cannot include it")

    def _had_include(self, old: Target | None, need: DepNeed) -> bool:
        paths = [need.path] if old and need.path in old.files else []
        return any(one.header == need.header for one in needs_of(self._base, paths))

    def _is_private(self, need: DepNeed) -> bool:
        is_own = not set(compilers_of(self._graph, need.path)).isdisjoint(need.providers)
        return not is_own and all(provider.keeps_private(need.header) for provider in need.providers)

    def _lacked_dep(self, old: Target | None, need: DepNeed) -> bool:
        """Whether the same target had this include without its dep before."""
        if not old or need.path not in old.files:
            return False
        available = available_to(self._before, compilers_of(self._before, need.path, old))
        earlier = (one for one in needs_of(self._base, [need.path]) if one.header == need.header)
        return any(available.isdisjoint(provider.label for provider in one.providers) for one in earlier)

    def _unlinked_code(self, target: Target, need: DepNeed) -> Target | None:
        """The library behind a header-only target, if a source does not link it and may need to."""
        code = [one for one in implementers(self._graph, need.providers) if one.directory != target.directory]
        if not code or not self._graph.reached([target.label]).isdisjoint(library.label for library in code):
            return None
        old_path = self._draft.old_path(need.path)
        if old_path != need.path:
            linked = self._before.reached(owner.label for owner in compilers_of(self._before, old_path or ""))
            had_include = any(one.header == need.header for one in needs_of(self._base, filter(None, [old_path])))
            return next((library for library in code if had_include and library.label in linked), None)
        grown = next((library for library in code if not self._changed.isdisjoint(library.sources)), None)
        return grown if grown and functions_from(self._project, need) - functions_from(self._base, need) else None

    def _outside_includes_without_dep(self, old: Target | None, target: Target) -> Iterator[_Fault]:
        """Reports missing deps for the headers from outside the tree whose label is known."""
        headers = {} if target.lists_no_headers else outside_includes(self._project, target.files)
        had = outside_includes(self._base, old.files) if old else {}
        dropped = {dep.label for dep in _deps_only_in(old, target)} if old else set()
        for spelled, path in headers.items():
            label = header_labels(self._base).of(spelled) if spelled not in had or dropped else None
            if label and (spelled not in had or label in dropped) and not self._has_outside(target, label):
                include = next(one for one in include_graph(self._project).of(path) if one.spelled == spelled)
                place = self._include_place(path, include.span.start, include.line)
                yield _Fault(place, self._lacks(target, label, path, spelled))

    def _has_outside(self, target: Target, label: str) -> bool:
        if label in available_to(self._graph, [target]):
            return True
        words = cmake_names(self._project).of(short_label(label)) or ()
        return target.is_cmake and {dep.written for dep in target.deps}.issuperset(words)

    def _wanted_deps_dropped(self, old: Target, target: Target) -> Iterator[_Fault]:
        """Deps that no include of the target's own files shows the need for."""
        removed = self._before.targets.keys() - self._graph.targets.keys()
        dropped = [dep for dep in _deps_only_in(old, target) if dep.label not in removed]
        if not dropped:
            return
        reached, includes = self._graph.reached([target.label]), include_graph(self._project)
        indirect = list(needs_of(self._project, sorted(frozenset().union(*map(includes.reached, target.files)))))
        for dep in dropped:
            place = Location(old.build_file, dep.line)
            loss = f"{self._name(target.label)} would lose {self._name(dep.label)}"
            if is_marked(self._base, old, dep) or is_waived(self._base, "unused-dep", old.build_file, dep.line):
                yield _Fault(place, f"{loss}, which is marked to stay")
            lost = self._before.reached([dep.label]) - reached
            for library in filter(None, map(self._graph.targets.get, sorted(lost))):
                if library.alwayslink:
                    yield _Fault(place, f"{loss}, and nothing else links the alwayslink {self._name(library.label)}")
            for need in indirect:
                labels = {provider.label for provider in need.providers}
                is_direct = need.path in target.files and dep.label in labels
                if labels & lost and not labels & reached and not is_direct:
                    yield _Fault(place, f"{loss}, and its files still reach {need.include.spelled}")

    def _tablegen_includes_without_dep(self, target: Target) -> Iterator[_Fault]:
        """Reports missing deps for the included files that a `td_library` of the tree has."""
        libraries = [library for library in self._graph.targets.values() if library.kind == "td_library"]
        reached = self._graph.reached([target.label])
        for path in (path for path in target.files if path in self._changes.written and path.endswith(".td")):
            had = self._base.facts(scan_tablegen, path).includes if path in self._base else ()
            for spelled in self._project.facts(scan_tablegen, path).includes:
                labels = [t.label for t in libraries if any(f"/{file}".endswith(f"/{spelled}") for file in t.files)]
                if spelled not in had and labels and reached.isdisjoint(labels):
                    yield _Fault(_place(target), self._lacks(target, labels[0], path, spelled))

    def _missing_tools(self, old: Target | None, suite: Target) -> Iterator[_Fault]:
        """Reports the tools that a suite's tests run and it does not list. A word is a tool if some suite of the same
        build system has one of that name."""
        suites = (target for target in self._before.targets.values() if target.is_cmake == suite.is_cmake)
        missing = {program_of(tool) for target in suites for tool in target.tools} - set(map(program_of, suite.tools))
        if old:
            missing -= command_words(self._base, old.files).keys() - set(map(program_of, old.tools))
        for word, test in command_words(self._project, suite.files).items():
            if word in missing:
                what = f"{self._name(suite.label)} would lack the tool {word}, which {posixpath.basename(test)} runs"
                yield _Fault(_place(suite), what)

    def _changed_macros(self) -> Iterator[_Fault]:
        for code in moved_code(self._draft, self._changed):
            lost, gained = code.changed_options(self._base, self._project)
            for verb, options in (("lose", lost), ("gain", gained)):
                for owner, option in options:
                    if option.macro and code.reads(self._project, option.macro):
                        what = f"{posixpath.basename(code.path)} would {verb} {option.definition}, which it reads"
                        yield _Fault(Location(owner.build_file, option.line), what)

    def _new_drift(self) -> Iterator[_Fault]:
        for directory in sorted({posixpath.dirname(path) for path in self._changed} & self._graph.packages.keys()):
            package = self._graph.packages[directory]
            old = self._before.packages.get(
                posixpath.dirname(self._draft.old_path(package.build_file) or f"{directory}/")
            )
            known = {(one.target, one.attribute, one.word) for one in drift(self._base, old)} if old else set()
            for one in drift(self._project, package):
                if (one.target, one.attribute, one.word) not in known:
                    system = "CMake" if one.only_in_cmake else "Bazel"
                    subject = self._name(f"//{directory}:{one.target}")
                    has = f"have {one.word}" if one.attribute else "be"
                    place = Location(cmake_file_beside(package.build_file), one.cmake_line)
                    yield _Fault(place, f"{subject} would {has} in {system} only")

    def _wrong_subdirectories(self) -> Iterator[_Fault]:
        adds_all = self._base.profile.table(BuildSettings).adds_all_subdirectories
        for path in sorted(path for path in self._changed if posixpath.basename(path) == CMAKE_FILE):
            directory, name = posixpath.split(posixpath.dirname(path))
            if not name or (parent := posixpath.join(directory, CMAKE_FILE)) not in self._project:
                continue
            if path not in self._base and add_subdirectory(self._project.read(parent), name, adds_all):
                yield _Fault(Location(parent, 1), f"CMake would not enter the new directory {name}")
            elif path not in self._project and remove_subdirectory(self._project.read(parent), name):
                yield _Fault(Location(parent, 1), f"CMake would still enter {name}, which is gone")

    def _cmake_counterpart(self, target: Target) -> Target | None:
        """The CMake target that mirrors a Bazel one, if all of its lists are known."""
        counterpart = None if target.is_cmake else cmake_counterpart(self._project, target)
        return counterpart if counterpart and counterpart.complete else None

    def _include_place(self, path: str, offset: int, line: int) -> Location:
        return self._draft.location(path, offset) if path in self._changed else Location(path, line)

    def _lacks(self, target: Target, label: str, path: str, spelled: str) -> str:
        why = f"{posixpath.basename(path)} includes {spelled}"
        return f"{self._name(target.label)} would lack the dep {self._name(label)}: {why}"

    def _name(self, label: str) -> str:
        return short_name(self._base, label) if label.startswith("//") else label


def _place(target: Target) -> Location:
    return Location(target.build_file, target.line)


def _outputs(targets: Iterable[Target]) -> set[str]:
    return {path for target in targets for path in target.outputs}


def _deps_only_in(target: Target, other: Target | None) -> list[Dep]:
    labels = {dep.label for dep in other.deps} if other else set()
    return [dep for dep in target.deps if dep.label not in labels]
