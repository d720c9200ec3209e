"""Adds the deps that a draft's includes need, and drops those that only what it removed had needed."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from pipeline_planner._base.errors import Refusal
from pipeline_planner._model.build.dep_uses import DepUses
from pipeline_planner._model.build.header_labels import header_labels, outside_includes
from pipeline_planner._model.build.needs import (
    DepNeed,
    available_to,
    best_provider,
    compilers_of,
    implementers,
    needs_of,
    needs_of_target,
)
from pipeline_planner._model.build.packages import Dep, Target
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.symbols import names_from
from pipeline_planner._model.project import Project
from pipeline_planner._model.upstream.directories import PROJECTS
from pipeline_planner._refactor.reconcile.build.dep_conditions import (
    dep_precedent,
    make_deps_unconditional,
    why_it_stays,
)
from pipeline_planner._refactor.reconcile.build.editor import BuildEditor
from pipeline_planner._refactor.reconcile.build.pass_links import links_for_moved_passes
from pipeline_planner._refactor.reconcile.build.precedent import file_precedent
from pipeline_planner._syntax.tablegen.scan import scan_tablegen


def reconcile_deps(editor: BuildEditor, changed: Collection[str]) -> None:
    """Adds the deps that the changed files need, then removes those that they no longer do. Adding comes first: whether
    a dep can be removed depends on what the target's other deps lead to."""
    draft = editor.draft
    labels = _touched_targets(draft.base, changed) | _touched_targets(draft.project, changed)
    adder = _Adder(editor, changed)
    for label in sorted(labels):
        adder.add_to(label)
    adder.add_link_deps()
    adder.add_tablegen_deps()
    for target, library, why in links_for_moved_passes(draft):
        adder.link(target, library, why)
    project = draft.project
    for label in sorted(labels):
        _drop_from(editor, project, label)


def _touched_targets(project: Project, changed: Iterable[str]) -> set[str]:
    graph = build_graph(project)
    return {target.label for path in changed for target in compilers_of(graph, path)}


class _Adder:
    def __init__(self, editor: BuildEditor, changed: Collection[str]) -> None:
        self._editor = editor
        self._draft = editor.draft
        self._changed = changed
        self._project = self._draft.project
        self._before = build_graph(self._draft.base)
        self._graph = build_graph(self._project)
        self._added: dict[str, set[str]] = defaultdict(set)

    def add_to(self, label: str) -> None:
        if not (target := self._graph.targets.get(label)):
            return
        make_deps_unconditional(self._editor, self._project, target)
        old = self._before.targets.get(label)
        paths = [path for path in target.files if path in self._changed]
        # What a file lacked before is not this change's to mend.
        old_paths = [path for path in paths if old and path in old.files]
        known = {(need.path, need.header) for need in needs_of(self._draft.base, old_paths)}
        for need in needs_of_target(self._project, target, paths):
            if (need.path, need.header) not in known:
                self._supply(target, need)
        had = outside_includes(self._draft.base, old.files if old else ())
        self._supply_outside(target, {h: p for h, p in outside_includes(self._project, paths).items() if h not in had})

    def add_link_deps(self) -> None:
        """Adds the dep for a target that has a header through a header-only target, and now uses code that moved behind
        it."""
        grown = {t.label: t for path in self._changed for t in compilers_of(self._graph, path) if path in t.sources}
        for library in grown.values():
            for provider in self._graph.targets_in(library.directory):
                if provider.kind == "library" and not provider.sources:
                    for user in self._graph.dependents(provider.label):
                        self._link_if_used(user, provider, library)

    def link(self, target: Target, library: Target, why: str) -> None:
        if not self._reaches(target.label, library):
            self._add(target, library.label, why)

    def add_tablegen_deps(self) -> None:
        """Adds the deps for new TableGen includes. A TableGen file's new include needs what every other rule whose file
        has that include depends on."""
        for path in sorted(path for path in self._changed if path.endswith(".td") and path in self._project):
            old = self._draft.base.facts(scan_tablegen, path).includes if path in self._draft.base else ()
            rules = [t for t, listing in self._graph.listings_of(path) if listing.attribute == "td_file"]
            for spelled in self._project.facts(scan_tablegen, path).includes:
                for label in self._tablegen_suppliers(spelled) if spelled not in old else ():
                    for target in (target for target in rules if not target.is_cmake):
                        self._add(target, label, f"{posixpath.basename(path)} includes {spelled}")

    def _tablegen_suppliers(self, spelled: str) -> list[str]:
        libraries = [target for target in self._graph.targets.values() if target.kind == "td_library"]
        if own := [t.label for t in libraries if any(f"/{path}".endswith(f"/{spelled}") for path in t.files)]:
            return own[:1]
        base = self._draft.base
        users = [
            {dep.label for dep in target.deps if dep.label not in self._before.targets}
            for target in self._before.targets.values()
            if target.kind == "tablegen" and not target.is_cmake
            if any(path in base and spelled in base.facts(scan_tablegen, path).includes for path in target.files)
        ]
        return sorted(set.intersection(*users)) if users else []

    def _supply(self, target: Target, need: DepNeed) -> None:
        # CMake finds every header, and passes on what a library links.
        is_linked = target.lists_no_headers and any(self._reaches(target.label, p) for p in need.providers if p.sources)
        if target in need.providers or is_linked:
            return
        why = f"{posixpath.basename(need.path)} includes {need.include.spelled}"
        code = [] if self._did_without_code(need) else implementers(self._graph, need.providers)
        code = [library for library in code if library.directory != target.directory]
        if not any(self._has(target, provider.label) for provider in need.providers):
            suitable = [library for library in code if library in need.providers]
            provider = suitable[0] if suitable else self._provider(need, target)
            # A header-only variant of a library cannot depend on what depends on it; the library has the dep.
            is_compiled_twice = not target.sources and len(compilers_of(self._graph, need.path, target)) > 1
            if not (
                is_compiled_twice and (provider.directory == target.directory or self._reaches(provider.label, target))
            ):
                self._add(target, provider.label, why)
        had = [provider for provider in need.providers if self._has(target, provider.label)]
        if had and all(provider.keeps_private(need.header) for provider in had):
            self._export(had[0], need)
        if code and need.path in target.sources and not any(self._reaches(target.label, library) for library in code):
            self._add(target, code[0].label, f"{why}, whose code is there")

    def _provider(self, need: DepNeed, target: Target) -> Target:
        lightest = min(need.providers, key=lambda provider: (provider.kind != "library", len(provider.sources)))
        return lightest if self._did_without_code(need) else best_provider(self._graph, need, target)

    def _did_without_code(self, need: DepNeed) -> bool:
        """Whether the file had this include where it came from, and linked none of the code behind it."""
        old_path = self._draft.old_path(need.path)
        for old in needs_of(self._draft.base, [old_path] if old_path else []):
            if old.header == need.header and (code := implementers(self._before, old.providers)):
                linked = self._before.reached(owner.label for owner in compilers_of(self._before, old.path))
                return not any(library.label in linked for library in code)
        return False

    def _export(self, provider: Target, need: DepNeed) -> None:
        listings = [listing for listing in provider.listings if listing.path == need.header]
        if need.header not in self._added[provider.label]:
            self._added[provider.label].add(need.header)
            precedent = file_precedent(self._draft.base, need.header, "")
            self._editor.add_file(provider, "hdrs", need.header, precedent)
            if any(lister is provider for lister, _ in self._graph.listings_of(need.header)):
                self._editor.remove_file(provider, listings[0])
            what = f"Move {listings[0].written} from srcs to hdrs of {self._editor.name(provider.label)}"
            self._draft.step(what, "another target now includes it")

    def _supply_outside(self, target: Target, headers: dict[str, str]) -> None:
        if not headers:
            return
        learned = header_labels(self._draft.base)
        wanted: dict[str, str] = {}
        for spelled, path in headers.items():
            if target.lists_no_headers:
                if (name := learned.cmake_name(spelled)) and name not in self._graph.reached([target.label]):
                    wanted.setdefault(name, f"{posixpath.basename(path)} includes {spelled}")
                continue
            label = learned.of(spelled)
            if label and not self._has(target, label):
                wanted.setdefault(label, f"{posixpath.basename(path)} includes {spelled}")
            elif not label and (lacking := [c for c in learned.candidates(spelled) if not self._has(target, c)]):
                self._draft.warn(
                    f"The tree does not tell which target has {spelled}, which {posixpath.basename(path)} includes."
                    f" {self._editor.name(target.label)} may need one of {', '.join(lacking)}."
                )
            elif not (label or learned.candidates(spelled)) and spelled.partition("/")[0] in PROJECTS:
                name = self._editor.name(target.label)
                self._draft.warn(f"The tree does not tell which target has {spelled}. {name} may need a dep for it.")
        for label, why in wanted.items():
            self._add(target, label, why)

    def _link_if_used(self, user: Target, provider: Target, library: Target) -> None:
        if user.directory == library.directory or self._reaches(user.label, library):
            return
        for need in needs_of(self._project, user.sources):
            behind = provider in need.providers and library in implementers(self._graph, need.providers)
            if behind and (new := functions_from(self._project, need) - functions_from(self._draft.base, need)):
                self._add(user, library.label, f"{posixpath.basename(need.path)} now links {min(new)} from there")

    def _add(self, target: Target, label: str, why: str) -> None:
        if not self._has(target, label):
            self._added[target.label].add(label)
            self._editor.add_dep(target, label, precedent=dep_precedent(self._editor, self._project, target, label))
            self._draft.step(f"Add the dep {self._editor.name(label)} to {self._editor.name(target.label)}", why)

    def _has(self, target: Target, label: str) -> bool:
        if label in self._added[target.label] or label in available_to(self._graph, [target]):
            return True
        if not target.is_cmake or label in self._graph.targets:
            return False
        return {dep.written for dep in target.deps}.issuperset(self._editor.cmake_words(target, label))

    def _reaches(self, start: str, goal: Target) -> bool:
        return goal.label in self._graph.reached([start, *self._added[start]])


def functions_from(project: Project, need: DepNeed) -> set[str]:
    """The functions that a file uses from the header that it includes."""
    uses = names_from(project, need.path, need.header) if need.path in project else []
    return {symbol.qualified for use in uses for symbol in use.symbols if symbol.kind == "function"}


def _drop_from(editor: BuildEditor, project: Project, label: str) -> None:
    draft = editor.draft
    graph = build_graph(project)
    old, target = build_graph(draft.base).targets.get(label), graph.targets.get(label)
    if not old or not target or not target.complete:
        return
    uses, old_uses = DepUses(project, target), DepUses(draft.base, old)
    freed = (old_uses.direct - uses.direct) | (old_uses.indirect - uses.indirect)
    unneeded = [
        dep
        for dep in target.deps
        if dep.label in freed and dep.label in graph.targets and not uses.is_only_way(graph.targets[dep.label])
    ]
    unneeded += _unneeded_outside(editor, project, old, target)
    for dep in {dep.label: dep for dep in unneeded}.values():
        names = editor.name(dep.label), editor.name(label)
        if why := next(
            filter(None, (why_it_stays(project, target, d) for d in target.deps if d.label == dep.label)), ""
        ):
            draft.step("Keep the dep {} of {}, whose headers it no longer includes".format(*names), why)
            continue
        try:
            editor.remove_dep(target, dep)
        except Refusal as refusal:
            draft.warn(f"{names[1]} no longer needs {names[0]}. {refusal.reason}")
        else:
            # The next dep may now be the only way to what this one led to.
            target = replace(target, deps=tuple(other for other in target.deps if other.label != dep.label))
            draft.step("Drop the dep {} from {}".format(*names), "no file there includes its headers any more")


def _unneeded_outside(editor: BuildEditor, project: Project, old: Target, target: Target) -> Iterator[Dep]:
    """Finds the deps from outside the tree that are no longer needed. In CMake alone, a library from outside may serve
    headers that the target reaches through others: it stays."""
    headers = outside_includes(project, target.files)
    gone = outside_includes(editor.draft.base, old.files).keys() - headers.keys()
    if not gone or target.is_cmake:
        return
    learned = header_labels(project)
    present = {dep.label for dep in target.deps}
    freed = {learned.of(spelled) for spelled in gone}
    for spelled in headers:
        label = learned.of(spelled)
        freed -= {label} if label in present else set(learned.candidates(spelled))
    if freed & present:
        # A header of the tree may bring an upstream one along without its own target linking that.
        graph, includes = build_graph(project), include_graph(project)
        reached = frozenset().union(*map(includes.reached, target.files))
        passed_on = graph.reached(dep.label for dep in target.deps if dep.label in graph.targets)
        freed -= {learned.of(spelled) for spelled in outside_includes(project, reached)} - passed_on
    yield from (dep for dep in target.deps if dep.label in freed)
