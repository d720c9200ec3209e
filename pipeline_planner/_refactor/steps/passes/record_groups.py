"""Chooses the section of a TableGen file in which a pass's record belongs."""

import re
from collections import Counter
from collections.abc import Sequence

from pipeline_planner._model.components import Component, components
from pipeline_planner._model.flags.prefixes import hyphenated
from pipeline_planner._model.layering.layers import stage_of
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.passes.schedulers import schedulers
from pipeline_planner._model.project import Project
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
    """The passes that the destination runs itself, nearest to the pass first. The order of the calls in its file stands
    for the order in which they run."""
    own = [
        (place, other.name)
        for other in pass_index(project).in_component(destination)
        for place in schedulers(project, other)
        if components(project).of(place.path) == destination
    ]
    places = schedulers(project, pass_)
    if beside := [(abs(at.line - place.line), name) for at, name in own for place in places if at.path == place.path]:
        return [name for _, name in sorted(beside)]
    stages = [stage.name for stage in project.profile.tree.stages]
    home, callers = stage_of(project, destination.directory), {stage_of(project, place.path) for place in places}
    if home is None or not (earliest := next((name for name in stages if name in callers), None)):
        return []
    return [name for _, name in sorted(own, reverse=stages.index(earliest) > stages.index(home))]


def is_about(title: str, component: Component) -> bool:
    """Whether a heading names the component, as "General Flow passes" does, and so would be wrong in another."""
    return any(re.search(rf"\b{re.escape(word)}\b", title) for word in component.topic.split("/"))


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") if word != "pass" else word for word in hyphenated(text).split("-")} - _FILLERS
