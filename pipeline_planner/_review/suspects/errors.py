"""Finds the code, and so the passes, that report an error."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import Location
from pipeline_planner._compare.code import Name, with_users
from pipeline_planner._model.components import components
from pipeline_planner._model.cpp.sources import cpp_files, files_mentioning, outline, words_of
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._review.suspects.code import users_among
from pipeline_planner._syntax.cpp.messages import Message, read_messages

# Less text than this occurs in too many messages to tell them apart.
_FEWEST_LETTERS = 12
_MOST_HOPS = 3
_MARKER = re.compile(r"\berror: |\bAssertion ")
_OP_PREFIX = re.compile(r"^\s*'[\w.]+' op ")
_VALUE = re.compile(r"-?\d[\d.]*|'[^']*'|\.\.\.|…")


class ErrorSite(NamedTuple):
    location: Location
    passes: tuple[Pass, ...]  # those whose code leads here


def error_sites(project: Project, text: str) -> list[ErrorSite]:
    """The statements that match an error best. Of several errors, the first that is the tree's counts."""
    lines = [_MARKER.split(line, 1)[1] for line in text.splitlines() if _MARKER.search(line)] or [text]
    for line in lines:
        scored = list(_matches(project, _OP_PREFIX.sub("", line)))
        if best := max((score for score, _, _ in scored), default=0):
            found = ((path, message) for score, path, message in scored if score == best)
            return [ErrorSite(Location(path, m.line), _reporters(project, path, m)) for path, m in found]
    return []


def reporting_passes(sites: list[ErrorSite]) -> list[Pass]:
    return list({found.label: found for site in sites for found in site.passes}.values())


def reporting_pass(project: Project, text: str) -> Pass:
    """The one pass that reports an error."""
    sites = error_sites(project, text)
    passes = reporting_passes(sites)
    if len(passes) == 1:
        return passes[0]
    if not passes:
        raise InputError(not_located(sites))
    rows = "".join(f"\n  {found.label}  {site.location}" for site in sites for found in site.passes)
    raise InputError(f"several passes can report this error; name one of:{rows}")


def not_located(sites: list[ErrorSite]) -> str:
    if not sites:
        return "no message of this tree matches the error; it may be MLIR's, or from another revision"
    return f"the error is reported at {sites[0].location}, which no pass is known to call"


def _plain(text: str) -> str:
    """The letters of a text, in lower case and in words."""
    return " ".join(re.findall(r"[a-z]+", text.lower()))


def _matches(project: Project, line: str) -> Iterator[tuple[int, str, Message]]:
    error, fragments = _plain(line), [plain for part in _VALUE.split(line) if (plain := _plain(part))]
    needles = [f" {word} ".encode() for word in set(re.findall(r"[A-Za-z_]\w{2,}", line))]
    words = words_of(project, (path for path in cpp_files(project) if not components(project).is_test(path)))
    paths = [path for path, text in words.items() if sum(n in text for n in needles) >= min(2, len(needles))]
    for path, messages in project.facts_of(read_messages, paths).items():
        for message in messages:
            pieces = [plain for piece in message.pieces if (plain := _plain(piece))]
            # The error holds the whole message, or the user quoted only a part of it.
            score = max(_length_within(pieces, error), _length_within(fragments, " ".join(pieces)) - 1)
            if score >= _FEWEST_LETTERS:
                yield score, path, message


def _length_within(pieces: list[str], text: str) -> int:
    """The length of the pieces if the text holds them all, in order; else 0."""
    position = 0
    for piece in pieces:
        if (position := text.find(piece, position)) < 0:
            return 0
        position += len(piece)
    return sum(map(len, pieces))


def _reporters(project: Project, path: str, message: Message) -> tuple[Pass, ...]:
    """The passes of the message's file, or else those of the nearest files that use the code around it."""
    around = (each for each in outline(project, path).declarations if each.name and each.span.covers(message.offset))
    reached: dict[str, list[Name]] = {path: [(*each.qualifier[-1:], each.name) for each in around]}
    seen = {path}
    for _ in range(_MOST_HOPS + 1):
        if passes := [found for file, names in reached.items() for found in _using(project, file, names)]:
            return tuple(passes)
        following: dict[str, list[Name]] = {}
        for file, names in reached.items():
            public = with_users(project, file, names)
            others = set(files_mentioning(project, *(name[-1] for name in public))) - seen
            for user in users_among(project, file, names, sorted(others)):
                following.setdefault(user, []).extend(public)
        reached = following
        seen.update(reached)
    return ()


def _using(project: Project, path: str, names: list[Name]) -> list[Pass]:
    """The passes of a source whose classes use one of these names; all of them if that singles out none."""
    passes = pass_index(project).in_source(path)
    users = {word for name in with_users(project, path, names) for word in name} if len(passes) > 1 else set()
    return [found for found in passes if found.class_name in users] or list(passes)
