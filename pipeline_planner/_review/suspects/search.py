"""Walks a range of commits from the newest, and ranks those that touch what is being tracked."""

import gc
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import decode
from pipeline_planner._base.progress import progress
from pipeline_planner._compare.revisions import RevisionComparison, merge_base, require_commits
from pipeline_planner._model.project import Project
from pipeline_planner._source.git import git
from pipeline_planner._source.objects import fetch_missing

# A project and its indexes refer to each other, and the program seldom collects such cycles by itself.
_COMMITS_A_COLLECTION = 8


class Reason(NamedTuple):
    weight: int
    """How likely such a change is to alter what the compiler does."""
    text: str


class Suspect(NamedTuple):
    commit: str
    title: str
    reasons: tuple[Reason, ...]
    """The weightiest first."""


class Search(NamedTuple):
    commits: int
    suspects: tuple[Suspect, ...]
    reporters: tuple[str, ...] = ()  # the passes that report the error which the user gave
    problems: tuple[str, ...] = ()  # with the command or the error


class Tracker(Protocol):
    def step_back(self, commit: RevisionComparison) -> Iterator[Reason]:
        """What the commit changed. Afterwards the tracker is on the same thing as the commit's parent knows it."""


def search(project: Project, good: str, bad: str, tracker: Tracker) -> Search:
    """Walks back from `bad` to `good` and collects the suspect commits. `project` is the commit `bad`."""
    commits = _commits(project.source.root, good, bad)
    suspects = []
    for done, (commit, parent, title) in enumerate(progress(commits, "Comparing commits"), 1):
        comparison = RevisionComparison(project, parent, commit)
        if reasons := sorted(dict.fromkeys(tracker.step_back(comparison)), key=lambda reason: -reason.weight):
            suspects.append(Suspect(commit, title, tuple(reasons)))
        project = comparison.before
        if done % _COMMITS_A_COLLECTION == 0:
            gc.collect()
    # One grave change outweighs any number of slight ones.
    suspects.sort(key=lambda suspect: [reason.weight for reason in suspect.reasons], reverse=True)
    return Search(len(commits), tuple(suspects))


def _commits(root: Path, good: str, bad: str) -> list[tuple[str, str, str]]:
    """Each with its first parent and its title. A merge stands for the branch that it brought in."""
    start, end = require_commits(root, good, bad)
    if merge_base(root, good, bad) == end:
        raise InputError(f"{bad} has no commit that {good} lacks; name the good commit first")
    fetch_missing(root, ("--first-parent", f"{start}..{end}"))
    listing = decode(git(root, "rev-list", "--first-parent", "--format=%P %x00%s", f"{start}..{end}")).split("\n")
    entries = zip(listing[0::2], (line.partition("\0") for line in listing[1::2]), strict=False)
    return [
        (header.split()[1], parents.split()[0], title) for header, (parents, _, title) in entries if parents.strip()
    ]
