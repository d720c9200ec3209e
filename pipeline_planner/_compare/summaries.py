"""Shows that no pipeline changed, by evaluating only the builders that an edit can reach.

An edit spreads from a declaration to those that name it. A builder's summary is its steps under any settings: where
its code and its summary are as before, the edit stops, and no caller is evaluated.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import NamedTuple

from pipeline_planner._base.locations import decode
from pipeline_planner._compare.code import Name, tokens
from pipeline_planner._compare.passes import PassChanges, PassPair
from pipeline_planner._compare.pipelines import PipelineComparer
from pipeline_planner._model.cpp.sources import files_mentioning, outline, scans
from pipeline_planner._model.file_kinds import SOURCE_SUFFIXES
from pipeline_planner._model.passes.index import Pass
from pipeline_planner._model.passes.structs import uses_lists
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.definition_files import BUILDS_PIPELINES
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.steps import Pipeline
from pipeline_planner._syntax.cpp.bodies.name_scan import holds_any
from pipeline_planner._syntax.cpp.conditionals import enclosing
from pipeline_planner._syntax.cpp.outline import Declaration

_MOST_OTHER_FILES = 30
_NAMELESS: Name = ("",)  # a using-directive, or what was not understood: either can change what any name means
_QUALIFIER = re.compile(r"(?:\b(?!return |case |else |new )\w+ ?)?:: ?")


class _NamedCode(NamedTuple):
    """The declarations of one name in one file, or the definitions of a macro."""

    text: str
    context: tuple[object, ...]  # the namespaces and the `#if` lines around it
    is_private: bool
    declarations: tuple[Declaration, ...] = ()

    @property
    def unqualified(self) -> str:
        return _QUALIFIER.sub("", self.text)


_ABSENT = _NamedCode("", (), True)
_Held = tuple[list[Pipeline], list[Pipeline]]


class _FilePair:
    """One file in both revisions."""

    def __init__(self, before: Project, old_path: str, after: Project, new_path: str) -> None:
        self.sides = ((before, old_path), (after, new_path))
        self.old = _code_of(before, old_path)
        is_same = old_path == new_path and old_path in before and new_path in after
        is_same = is_same and before.read(old_path) == after.read(new_path)
        self.new = self.old if is_same else _code_of(after, new_path)
        self.users = _users(self.old) if is_same else _users(self.old, self.new)

    def code(self, name: Name) -> tuple[_NamedCode, _NamedCode]:
        return self.old.get(name, _ABSENT), self.new.get(name, _ABSENT)

    def edited(self) -> list[Name]:
        names = list(self.old | self.new)
        found = [name for name in names if self.code(name)[0][:2] != self.code(name)[1][:2]]
        return names if _NAMELESS in found else found

    def includes_differ(self) -> bool:
        old, new = ([i.spelled for i in scans(p)[path].includes] if path in scans(p) else [] for p, path in self.sides)
        return old != new


class EditedBuilders:
    def __init__(self, before: Project, after: Project, passes: PassChanges, comparer: PipelineComparer) -> None:
        self._before, self._after = before, after
        self._passes = passes
        self._comparer = comparer

    def are_unchanged(self, changed: Collection[str], moves: Mapping[str, str]) -> bool:
        """True only if every pipeline is certain to be as it was."""
        if uses_lists(self._before) or not self._are_passes_alike(changed):
            return False
        reached = self._reached(changed, moves)
        return reached is not None and all(self._have_same_summaries(*pair) for pair in reached)

    def _are_passes_alike(self, changed: Collection[str]) -> bool:
        records = {found.definition.path for pair in self._passes.kept for found in pair}
        others = (path for path in changed if path.endswith(".td") and path not in records)
        is_same_set = not self._passes.added and not self._passes.removed
        return is_same_set and not any(map(self._before.is_modelled, others)) and all(map(_is_alike, self._passes.kept))

    def _reached(self, changed: Collection[str], moves: Mapping[str, str]) -> list[_Held] | None:
        """The pipelines that the edits reach, in both revisions. None if they spread too far to be worth following."""
        files, arrived = dict[str, _FilePair](), set(moves.values())
        for old, new in (
            (path, moves.get(path, path)) for path in sorted(changed) if path in moves or path not in arrived
        ):
            if old in scans(self._before) or new in scans(self._after):
                files[old] = files[new] = _FilePair(self._before, old, self._after, new)
        most = len(files) + _MOST_OTHER_FILES
        pending = [(file, name) for file in dict.fromkeys(files.values()) for name in self._seeds(file)]
        seen, reached = set[tuple[_FilePair, Name]](), []
        while pending:
            seen.update(pending)
            users: list[tuple[_FilePair, Name]] = []
            # The other files are read only after this round, which may show that they are too many.
            elsewhere: dict[str, list[str]] = defaultdict(list)
            for file, name in pending:
                was, now = file.code(name)
                held = _held(*file.sides[0], was), _held(*file.sides[1], now)
                reached += [held] if any(held) else []
                if any(held) and was.unqualified == now.unqualified:
                    continue
                # Code that reaches a method names both the method and, somewhere on the way, its class.
                words, is_private = [word for word in name if word.isidentifier()], was.is_private and now.is_private
                mentions = ([] if is_private else files_mentioning(self._after, word) for word in words)
                paths, word = min(zip(mentions, words, strict=True), key=lambda pair: len(pair[0]), default=([], ""))
                if not (word or is_private) or len({*files, *elsewhere, *paths}) > most:
                    return None
                users += [(file, user) for own in words for user in file.users[own]]
                for path in paths:
                    elsewhere[path].append(word)
            for path, words in elsewhere.items():
                files[path] = files.get(path) or _FilePair(self._before, path, self._after, path)
                users += [(files[path], user) for word in words for user in files[path].users[word]]
            pending = [user for user in dict.fromkeys(users) if user not in seen]
        return reached

    def _seeds(self, file: _FilePair) -> list[Name]:
        """What was edited, and what names a pass that another include could make upstream's instead of the tree's."""
        words = self._rivals_of_upstream if file.includes_differ() else ()
        return list(dict.fromkeys([*file.edited(), *(user for word in words for user in file.users[word])]))

    @cached_property
    def _rivals_of_upstream(self) -> list[str]:
        factories = {name.rpartition("::")[2] for pair in self._passes.kept for name in pair.before.factories}
        return sorted(filter(pipelines(self._before).catalog.upstream, factories))

    def _have_same_summaries(self, before: list[Pipeline], after: list[Pipeline]) -> bool:
        if [(p.kind, p.name) for p in before] != [(p.kind, p.name) for p in after]:
            return False
        changes = (self._comparer.change(*pair) for pair in zip(before, after, strict=True))
        return not any(change.steps or change.defaults for change in changes)


def _is_alike(pair: PassPair) -> bool:
    def seen_by_a_pipeline(found: Pass) -> str:
        return _QUALIFIER.sub("", repr((found.name, found.factories, found.anchor, found.constructor, found.options)))

    return pair.before == pair.after or seen_by_a_pipeline(pair.before) == seen_by_a_pipeline(pair.after)


def _code_of(project: Project, path: str) -> dict[Name, _NamedCode]:
    if path not in scans(project):
        return {}
    data, scan, found = project.read(path), scans(project)[path], outline(project, path)
    is_source = path.endswith(SOURCE_SUFFIXES)
    if found.problems:
        return {_NAMELESS: _NamedCode(decode(data), (), False)}
    private_classes = {each.name for each in found.declarations if each.kind == "class" and each.anonymous}
    by_name = defaultdict(list)
    for each in found.declarations:
        own = "" if each.kind == "using-namespace" else each.name or each.c_function
        by_name[*each.qualifier[-1:], own].append(each)

    def conditions(offset: int) -> list[object]:
        return [branch.tests for branch in enclosing(scan.conditionals, offset)]

    code = {
        name: _NamedCode(
            decode(b" ".join(token for each in same for token in tokens(each.span.of(data)))).replace(": :", "::"),
            tuple((each.scope, conditions(each.span.start)) for each in same),
            is_source and all(_is_private(each) or name[0] in private_classes for each in same),
            tuple(same),
        )
        for name, same in by_name.items()
    }
    # The evaluator reads a header's macro only if it stands for something.
    for define in (define for define in scan.macro_directives if is_source or define.text):
        text = code.get(name := ("#", define.name), _ABSENT).text
        code[name] = _NamedCode(
            f"{text} {define.action} {' '.join(map(decode, tokens(define.text.encode())))}", (), is_source
        )
    return code


def _is_private(found: Declaration) -> bool:
    return found.internal or found.kind.startswith(("using", "namespace-alias", "assertion"))


def _users(*sides: Mapping[Name, _NamedCode]) -> dict[str, list[Name]]:
    users = defaultdict(list)
    for name, code in (item for side in sides for item in side.items()):
        for word in {*code.text.split(), *re.findall(r"\w+", repr(code.context))}:
            users[word].append(name)
    return users


def _held(project: Project, path: str, code: _NamedCode) -> list[Pipeline]:
    """The pipelines that begin inside these declarations."""
    if not any(each.defines for each in code.declarations) or not holds_any(project.read(path), BUILDS_PIPELINES):
        return []
    in_file = pipelines(project).in_file(path)
    return [found for found in in_file if any(each.span.covers(found.offset) for each in code.declarations)]
