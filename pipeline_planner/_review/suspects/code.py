"""Finds the passes whose code a commit changed, in their own source or in a helper that they name."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from pipeline_planner._base.locations import decode
from pipeline_planner._compare.code import Name, edited_declarations, tokens, with_users
from pipeline_planner._compare.revisions import RevisionComparison
from pipeline_planner._compare.sentences import quoted
from pipeline_planner._model.components import components
from pipeline_planner._model.cpp.sources import outline, words_of
from pipeline_planner._model.file_kinds import CPP_SUFFIXES
from pipeline_planner._model.passes.index import Pass
from pipeline_planner._model.project import Project

_MOST_NAMES = 4


class CodeChange(NamedTuple):
    flags: tuple[str, ...]
    is_own_source: bool
    declarations: int
    text: str


def code_changes(commit: RevisionComparison, passes: Collection[Pass]) -> Iterator[CodeChange]:
    """Finds the passes whose code a commit changed. `passes` are those of the commit's later side."""
    by_source = defaultdict(list)
    for found in passes:
        if found.source and found.source in commit.after:
            by_source[found.source].append(found.label)
    for old, new, *_ in commit.edits:
        if not (new.endswith(CPP_SUFFIXES) and commit.after.is_modelled(new)) or components(commit.after).is_test(new):
            continue
        if old not in commit.before or new not in commit.after:
            continue  # A new file is reached only through an edit to an old one.
        if tokens(commit.before.read(old)) == tokens(commit.after.read(new)):
            continue
        names = edited_declarations(commit.before, old, commit.after, new)
        edited = quoted(map("::".join, names), _MOST_NAMES) + " in " if names else ""
        place = f"{edited}`{commit.after.profile.short(new)}`"
        if own := by_source.get(new):
            yield CodeChange(tuple(own), True, len(names), f"edits the code of {quoted(own)}: {place}")
        elif users := [
            flag for source in users_among(commit.after, new, names, by_source) for flag in by_source[source]
        ]:
            yield CodeChange(tuple(users), False, len(names), f"edits {place}, used by {quoted(users, _MOST_NAMES)}")


def is_code_edited(commit: RevisionComparison, path: str) -> bool:
    is_kept = path in commit.changed and path in commit.before and path in commit.after
    return is_kept and tokens(commit.before.read(path)) != tokens(commit.after.read(path))


def users_among(project: Project, path: str, names: list[Name], sources: Collection[str]) -> list[str]:
    """The sources that name one of these declarations of `path`, or something of that file that uses one."""
    private = {found.name for found in outline(project, path).declarations if found.internal}
    public = [name for name in with_users(project, path, names) if private.isdisjoint(name)]
    needles = [[f" {word} ".encode() for word in name] for name in public]
    words = words_of(project, sources) if needles else {}
    mentioning = [path for path, text in words.items() if any(all(word in text for word in name) for name in needles)]
    # The index of words is quick, and includes those of comments.
    code = {path: set(map(decode, tokens(project.read(path)))) for path in mentioning}
    return [path for path in mentioning if any(map(code[path].issuperset, public))]
