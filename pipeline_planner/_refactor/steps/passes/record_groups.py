"""Chooses the section of a TableGen file in which a pass's record belongs."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from pipeline_planner._model.components import Component, components
from pipeline_planner._model.flags.prefixes import hyphenated
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.steps.calls.schedule import compiler_order
from pipeline_planner._syntax.tablegen.sections import RecordSection

_VOTING_NEIGHBOURS = 3
_FILLERS = frozenset({"pass", "passe", "op", "to", "into", "for", "and", "of", "the", "with"})
_CATCH_ALL = re.compile(r"general|common|misc|other", re.IGNORECASE)


def best_section(
    found: Sequence[RecordSection], name: str, title: str, near: str, neighbours: Sequence[str]
) -> RecordSection:
    """The section of the record `near`, or the one with this title. Otherwise the records that run nearest and the
    words of the name vote, and a tie goes to the catch-all or the first section."""

    def has(section: RecordSection, record: str) -> bool:
        return any(each.name == record for each in section.records)

    votes: Counter[int] = Counter()
    present = (index for other in neighbours for index, section in enumerate(found) if has(section, other))
    votes.update(list(present)[:_VOTING_NEIGHBOURS])
    for word in _words(name):
        counts = [2 * (word in _words(s.title)) + sum(word in _words(r.name) for r in s.records) for s in found]
        if max(counts) == sum(counts):
            votes[counts.index(max(counts))] += min(max(counts), 2)

    def rank(index: int) -> tuple[bool, bool, int, bool]:
        section = found[index]
        is_namesake = bool(title) and section.title == title
        return has(section, near), is_namesake, votes[index], bool(_CATCH_ALL.search(section.title))

    return found[max(range(len(found)), key=rank)]


def neighbours_of(project: Project, pass_: Pass, destination: Component) -> list[str]:
    """The passes that the pass's component or the destination runs, nearest to it in the whole compiler first."""
    index, order = pass_index(project), compiler_order(project)
    places = [at for at, entry in enumerate(order) if entry.step.name == pass_.flag]
    calls = Counter(entry.step.name for entry in order)

    def scheduled() -> Iterator[tuple[int, str]]:
        for at, entry in enumerate(order):
            # A pass that runs all over the compiler says nothing about one place.
            other = index.by_flag.get(entry.step.name) if calls[entry.step.name] == 1 else None
            if other and other.component == components(project).of(entry.site.path) in (pass_.component, destination):
                yield min(abs(at - place) for place in places), other.name

    return [name for _, name in sorted(scheduled())] if places else []


def is_about(title: str, component: Component) -> bool:
    """Whether a heading names the component, as "General Flow passes" does, and so would be wrong in another."""
    return any(re.search(rf"\b{re.escape(word)}\b", title) for word in component.topic.split("/"))


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") if word != "pass" else word for word in hyphenated(text).split("-")} - _FILLERS
