"""Finds the commit that renamed, removed or added a flag that a revision lacks."""

from typing import Literal, NamedTuple

from pipeline_planner._base.locations import decode
from pipeline_planner._compare.revisions import RevisionComparison
from pipeline_planner._model.file_kinds import CPP_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.driver.command_line import declared_flags
from pipeline_planner._pipelines.flags import compiler_flags
from pipeline_planner._source.git import GitError, git
from pipeline_planner._source.revision import Revision

# A flag's text also comes and goes in messages and comments.
_COMMITS_TRIED = 3
_MOST_RENAMES = 5


class FlagEvent(NamedTuple):
    kind: Literal["renamed", "removed", "added"]
    commit: str
    title: str
    successor: str = ""  # the new name, or the flag that a deprecated one stood for


def flag_history(project: Project, name: str) -> list[FlagEvent]:
    """What became of a flag, oldest first; or the later commit that adds it. Empty where history does not say."""
    here = project.source.commit if isinstance(project.source, Revision) else "HEAD"
    events: list[FlagEvent] = []
    try:
        # In a partial clone, a search of old contents would download them all.
        if b"promisor" in git(project.source.root, "config", "--list", "--local"):
            return []
        if here != "HEAD" and (added := _event(project, name, f"{here}..HEAD", "--reverse")) and added.kind == "added":
            return [added]
        while len(events) < _MOST_RENAMES and (event := _event(project, name, here, f"-{_COMMITS_TRIED}")):
            events.append(event)
            if not (name := event.successor) or name in declared_flags(project):
                break
    except GitError:
        pass
    return events


def _event(project: Project, name: str, *revisions: str) -> FlagEvent | None:
    roots = project.profile.tree.roots or ("",)
    paths = [f"{root}/*{suffix}".lstrip("/") for root in roots for suffix in CPP_SUFFIXES]
    search = ("log", "--first-parent", "--no-renames", "--no-textconv", "--format=%H %s", "-s", f'-S"{name}"')
    for line in decode(git(project.source.root, *search, *revisions, "--", *paths)).splitlines()[:_COMMITS_TRIED]:
        commit, _, title = line.partition(" ")
        if len(git(project.source.root, "rev-list", "--parents", "-1", commit).split()) < 2:
            continue
        change = RevisionComparison(project, f"{commit}^", commit)
        if name in change.flags.renamed:
            return FlagEvent("renamed", commit, title, change.flags.renamed[name])
        if name in change.flags.removed:
            old = compiler_flags(change.before, sorted(change.changed))
            aliases = [alias for flag in old if flag.ref.name == name for alias in flag.aliases]
            return FlagEvent("removed", commit, title, next(iter(aliases), ""))
        if name in change.flags.added or name in change.flags.renamed.values():
            return FlagEvent("added", commit, title)
    return None
