"""Which label supplies a header from outside the tree.

LLVM's Bazel overlay says so, where it is there. Otherwise it is learned from the tree's own targets: those that include
a header all depend on its label. So do they on a few ubiquitous ones, and names settle that.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from fnmatch import translate
from functools import cache, cached_property, partial

from pipeline_planner._model.build.packages import CODE_KINDS
from pipeline_planner._model.build.targets import BUILD_GRAPH, build_graph
from pipeline_planner._model.cpp.includes import INCLUDES, include_graph
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query, query_of
from pipeline_planner._model.queries.inputs import REAL_TREE
from pipeline_planner._model.upstream.known import known_headers
from pipeline_planner._model.upstream.overlay import overlay_labels
from pipeline_planner._profiles.builds import BuildSettings


class HeaderLabels:
    def __init__(self, project: Project) -> None:
        graph = build_graph(project)
        self._project = project
        conventions = project.profile.table(BuildSettings).header_labels.items()
        self._conventions = [(re.compile(translate(pattern)), templates) for pattern, templates in conventions]
        outside_deps, self._users = _outside_uses(project)
        self._popularity = Counter(label for deps in outside_deps for label in deps)
        self._with_outside_deps = sum(map(bool, outside_deps))
        self._checks_layering = bool(project.profile.tree.marker) or any(
            p.checks_layering for p in graph.packages.values()
        )
        self._answers: dict[str, str | None] = {}
        self._any_label = cache(lambda spelled: {*self._by_convention(spelled), *self.candidates(spelled)})
        self._by_convention = cache(self._conventional)
        self._listed = cache(partial(overlay_labels, project))

    def of(self, spelled: str) -> str | None:
        """Returns the label of a header from outside the tree; None for a system header, and where the tree does not
        tell."""
        if spelled not in self._answers:
            self._answers[spelled] = self._learn(spelled) if "/" in spelled else None
        return self._answers[spelled]

    def cmake_name(self, spelled: str) -> str | None:
        """MLIR's CMake library for a header, if the tree links one by the usual name anywhere."""
        names = (f"MLIR{label.partition('//mlir:')[2]}" for label in self._by_convention(spelled) if "//mlir:" in label)
        choices = (choice for name in names for choice in (name, name.removesuffix("Dialect")))
        return next((name for name in choices if build_graph(self._project).dependents(name)), None)

    def candidates(self, spelled: str) -> list[str]:
        """The labels that every target with this include has."""
        users = self._users.get(spelled) if "/" in spelled else None
        return sorted(frozenset.intersection(*users)) if users else []

    def possible(self, spelled: str, deps: Collection[str]) -> set[str]:
        """The labels through which a target with these deps may have a header."""
        if listed := self._listed(spelled):
            return set(listed)
        label = self.of(spelled)
        return {label} if label and label in deps else self._any_label(spelled)

    def has_known_headers(self, label: str) -> bool:
        """Whether some header that the tree includes, or some common one, is known to belong to the label."""
        return label in self._known

    def is_ubiquitous(self, label: str) -> bool:
        """Whether three in four of the targets with outside deps have it: code uses such headers without an include."""
        return 4 * self._popularity[label] >= 3 * self._with_outside_deps

    @cached_property
    def _known(self) -> set[str]:
        return self._taken | {label for spelled in self._users for label in self._listed(spelled)}

    def _learn(self, spelled: str) -> str | None:
        usual = self._usual(spelled)
        if listed := self._listed(spelled):
            named = [label for label in (*usual, *self._by_convention(spelled)) if label in listed]
            used = [label for label in listed if label in self._popularity]
            return named[0] if named else max(used or listed, key=lambda label: _likeness(spelled, label))
        if usual:
            return usual[0]
        candidates = self.candidates(spelled)
        free = [label for label in candidates if label not in self._taken]
        best = max(free, key=lambda label: (_likeness(spelled, label), -self._popularity[label]), default=None)
        if best and (len(candidates) == 1 or _likeness(spelled, best) >= 0.5):
            return best
        # Without Bazel's layering check, targets need not name what they include, so their deps say little.
        in_use = (label for label in self._by_convention(spelled) if label in self._popularity)
        return None if self._checks_layering else next(in_use, None)

    def _usual(self, spelled: str) -> list[str]:
        """The labels that the naming conventions suggest and the tree bears out."""
        users = self._users.get(spelled, [])
        named = [label for label in self._by_convention(spelled) if label in self._popularity]
        # A few targets get by without the dep, because one of their others passes the header on.
        return [label for label in named if 3 * sum(label in deps for deps in users) >= 2 * len(users)]

    @cached_property
    def _taken(self) -> set[str]:
        """The labels that other headers account for. That a target has one says nothing of its remaining headers."""
        return {label for spelled in (*self._users, *known_headers()) for label in self._usual(spelled)[:1]}

    def _conventional(self, spelled: str) -> list[str]:
        parts = posixpath.splitext(spelled)[0].split("/")
        return [
            re.sub(r"\{(-?\d+)\}", lambda hole: parts[int(hole[1]) % len(parts)], template)
            for pattern, templates in self._conventions
            if pattern.match(spelled)
            for template in templates
        ]


def outside_includes(project: Project, paths: Iterable[str]) -> dict[str, str]:
    """The headers from outside the tree that these files include, as spelled, each with the first file that does."""
    found: dict[str, str] = {}
    for path in paths:
        for spelled in _outside_includes_of(project, path):
            if spelled not in found:
                found[spelled] = path
    return found


@query
def _outside_includes_of(project: Project, path: str) -> list[str]:
    graph, includes = build_graph(project), include_graph(project).of(path)
    return [each.spelled for each in includes if not each.header and not graph.header_spelled(each.spelled)]


@query_of(*INCLUDES, *BUILD_GRAPH, stored=True)
def _outside_uses(project: Project) -> tuple[list[frozenset[str]], dict[str, list[frozenset[str]]]]:
    """Each target's deps outside the tree; and for each header from outside, those of the targets that include it."""
    graph, outside_deps, users = build_graph(project), [], defaultdict(list)
    for target in graph.targets.values():
        # Bazel checks the includes of a target only if it has something to compile.
        if target.kind in CODE_KINDS and target.sources and not target.is_cmake:
            outside_deps.append(frozenset(dep.label for dep in target.deps if dep.label not in graph.targets))
            for spelled in outside_includes(project, target.files):
                users[spelled].append(outside_deps[-1])
    return outside_deps, dict(users)


@query_of(REAL_TREE)
def header_labels(project: Project) -> HeaderLabels:
    """Returns the labels of outside headers. An overlay uses those of the real tree, since its own deps may not have
    been reconciled yet."""
    return HeaderLabels(project)


def _words(text: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+", text)}


def _likeness(spelled: str, label: str) -> float:
    """The share of the label's words, other than its repository's, that the header's path has."""
    header_words, label_words = _words(posixpath.splitext(spelled)[0]), _words(label.partition("//")[2] or label)
    return len(label_words & header_words) / len(label_words) if label_words else 0
