"""The flags that the tree defines, and which of them an old flag has become."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from pipeline_planner._model.components import Component
from pipeline_planner._model.file_kinds import CODE_SUFFIXES
from pipeline_planner._model.flags.mentions import flag_words_by_file, stems_of
from pipeline_planner._model.passes.index import PassIndex, pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query_of
from pipeline_planner._model.queries.inputs import Files
from pipeline_planner._profiles.passes import Passes
from pipeline_planner._syntax.cpp.passes.mentions import read_flag_literals

_DEFINING_SUFFIXES = (*CODE_SUFFIXES, ".c", ".inc", ".inl")


class KnownFlags:
    """The flags that the tree defines. Only flags that start with the profile's stem are known: any other could be
    upstream's."""

    def __init__(self, flags: Iterable[str], debug_types: Iterable[str], prefixes: Iterable[str]) -> None:
        self.all = frozenset(flags)  # of passes, pipelines and options
        self.debug_types = frozenset(debug_types)
        self.prefixes = tuple(sorted(set(prefixes)))
        self._prefix_set = frozenset(self.prefixes)

    def successors(self, old_flag: str) -> list[str]:
        """The flags that differ from `old_flag` only in their component's prefix."""
        candidates = self._by_last_word.get(old_flag.rpartition("-")[2], ())
        rests = set(self._rests(old_flag) if candidates else ())
        return sorted(flag for flag in candidates if flag != old_flag and not rests.isdisjoint(self._rests(flag)))

    @cached_property
    def _by_last_word(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for flag in self.all:
            found[flag.rpartition("-")[2]].append(flag)
        return found

    def _rests(self, flag: str) -> list[str]:
        cuts = (index + 1 for index, letter in enumerate(flag) if letter == "-")
        return [flag[cut:] for cut in cuts if flag[:cut] in self._prefix_set]


@query_of(Files(_DEFINING_SUFFIXES))
def known_flags(project: Project) -> KnownFlags:
    stem = project.profile.table(Passes).flag_stem
    paths = [
        path
        for path, words in flag_words_by_file(project, own_stems(project)).items()
        if path.endswith(_DEFINING_SUFFIXES) and any("-" in word for word in words)
    ]
    literals = project.facts_of(read_flag_literals, paths, stem).values()
    passes = pass_index(project)
    return KnownFlags(
        [*passes.by_flag, *(flag for found in literals for flag in found.declared)],
        (flag for found in literals for flag in found.debug_types),
        (prefix for prefix in distinctive_prefixes(passes).values() if prefix.startswith(f"{stem}-")),
    )


def own_stems(project: Project) -> tuple[str, ...]:
    """What to search for to find the tree's own flags. Empty if the profile does not say."""
    stem = project.profile.table(Passes).flag_stem
    return stems_of([f"{stem}-flag"] if stem else [])


def distinctive_prefixes(passes: PassIndex) -> dict[Component, str]:
    """The prefix of each component where that says more than the one word that the whole tree may share."""
    prefixes = {component: passes.prefix(component) for component in dict.fromkeys(p.component for p in passes.all)}
    return {component: prefix for component, prefix in prefixes.items() if prefix.count("-") > 1}
