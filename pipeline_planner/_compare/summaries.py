"""Shows that no pipeline changed, by evaluating only the builders that were edited.

A builder's summary is its steps under any settings. Where that is the same as before, no caller can have changed, so
none is evaluated. Whatever else another file could see of an edit leaves the question open.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from pipeline_planner._base.locations import decode
from pipeline_planner._compare.code import Name, tokens
from pipeline_planner._compare.passes import PassChanges, PassPair
from pipeline_planner._compare.pipelines import PipelineComparer
from pipeline_planner._model.cpp.sources import outline, scans
from pipeline_planner._model.file_kinds import SOURCE_SUFFIXES
from pipeline_planner._model.passes.index import Pass
from pipeline_planner._model.passes.structs import uses_lists
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.definition_files import BUILDS_PIPELINES
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.steps import Pipeline
from pipeline_planner._syntax.cpp.conditionals import enclosing
from pipeline_planner._syntax.cpp.outline import Declaration

_QUALIFIER = re.compile(r"(?:\b(?!return |case |else |new )\w+ ?)?:: ?")


class _Code(NamedTuple):
    """The declarations of one name in one file, or the definitions of a macro."""

    text: str
    context: tuple[object, ...]  # the namespaces and the `#if` lines around it
    is_private: bool
    declarations: tuple[Declaration, ...] = ()

    @property
    def unqualified(self) -> str:
        return _QUALIFIER.sub("", self.text)


_ABSENT = _Code("", (), True)


class EditedBuilders:
    def __init__(self, before: Project, after: Project, passes: PassChanges, comparer: PipelineComparer) -> None:
        self._before, self._after = before, after
        self._passes = passes
        self._comparer = comparer
        self._factories = {name.rpartition("::")[2] for pair in passes.kept for name in pair.before.factories}
        # A factory may move to another file, as long as it is declared as it was.
        self._factory_code: Counter[str] = Counter()

    def are_unchanged(self, changed: Collection[str], moves: Mapping[str, str]) -> bool:
        """True only if every pipeline is certain to be as it was."""
        if uses_lists(self._before) or not self._are_passes_alike(changed):
            return False
        pairs = [(path, moves.get(path, path)) for path in sorted(changed) if path not in moves.values()]
        cpp = ((old, new) for old, new in pairs if old in scans(self._before) or new in scans(self._after))
        return all(self._is_file_alike(*pair) for pair in cpp) and not any(self._factory_code.values())

    def _are_passes_alike(self, changed: Collection[str]) -> bool:
        records = {found.definition.path for pair in self._passes.kept for found in pair}
        others = (path for path in changed if path.endswith(".td") and path not in records)
        is_same_set = not self._passes.added and not self._passes.removed
        return is_same_set and not any(map(self._before.is_modelled, others)) and all(map(_is_alike, self._passes.kept))

    def _is_file_alike(self, old_path: str, new_path: str) -> bool:
        old, new = _code_of(self._before, old_path), _code_of(self._after, new_path)
        names = list(old | new)
        edited = [name for name in names if old.get(name, _ABSENT)[:2] != new.get(name, _ABSENT)[:2]]
        # A using-directive, or an include that hides a pass of upstream's, can change what any name means.
        pending = names if ("",) in edited else [*edited, *self._rivals_of_upstream(old_path, new_path, new)]
        users, seen = _users(old, new), set(pending)
        for name in pending:
            was, now = old.get(name, _ABSENT), new.get(name, _ABSENT)
            before, after = _held(self._before, old_path, was), _held(self._after, new_path, now)
            if before or after:
                if was.unqualified != now.unqualified or not self._have_same_summaries(before, after):
                    return False
                continue
            if name[-1] in self._factories and not (was.is_private and now.is_private):
                self._factory_code.update({was.unqualified: 1} if was.text else {})
                self._factory_code.subtract({now.unqualified: 1} if now.text else {})
            elif not (was.is_private and now.is_private):
                return False
            fresh = {user for word in name for user in users[word]} - seen
            seen |= fresh
            pending += sorted(fresh)
        return True

    def _have_same_summaries(self, before: list[Pipeline], after: list[Pipeline]) -> bool:
        if [(p.kind, p.name) for p in before] != [(p.kind, p.name) for p in after]:
            return False
        changes = (self._comparer.change(*pair) for pair in zip(before, after, strict=True))
        return not any(change.steps or change.defaults for change in changes)

    def _rivals_of_upstream(self, old_path: str, new_path: str, code: Mapping[Name, _Code]) -> Iterator[Name]:
        if old_path in self._before and new_path in self._after:
            old, new = scans(self._before)[old_path].includes, scans(self._after)[new_path].includes
            if [line.spelled for line in old] != [line.spelled for line in new]:
                upstream = pipelines(self._before).catalog.upstream
                for name, found in code.items():
                    if any(upstream(word) for word in self._factories.intersection(found.text.split())):
                        yield name


def _is_alike(pair: PassPair) -> bool:
    def seen_by_a_pipeline(found: Pass) -> str:
        return _QUALIFIER.sub("", repr((found.name, found.factories, found.anchor, found.constructor, found.options)))

    return pair.before == pair.after or seen_by_a_pipeline(pair.before) == seen_by_a_pipeline(pair.after)


def _code_of(project: Project, path: str) -> dict[Name, _Code]:
    if path not in scans(project):
        return {}
    data, scan, found = project.read(path), scans(project)[path], outline(project, path)
    is_source = path.endswith(SOURCE_SUFFIXES)
    if found.problems:
        return {("",): _Code(decode(data), (), False)}
    private_classes = {each.name for each in found.declarations if each.kind == "class" and each.anonymous}
    by_name = defaultdict(list)
    for each in found.declarations:
        by_name[*each.qualifier[-1:], "" if each.kind == "using-namespace" else each.name].append(each)

    def conditions(offset: int) -> list[object]:
        return [branch.tests for branch in enclosing(scan.conditionals, offset)]

    code = {
        name: _Code(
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
        code[name] = _Code(
            f"{text} {define.action} {' '.join(map(decode, tokens(define.text.encode())))}", (), is_source
        )
    return code


def _is_private(found: Declaration) -> bool:
    return found.internal or found.kind.startswith(("using", "namespace-alias", "assertion"))


def _users(*sides: Mapping[Name, _Code]) -> dict[str, set[Name]]:
    users = defaultdict(set)
    for name, code in (item for side in sides for item in side.items()):
        for word in {*code.text.split(), *re.findall(r"\w+", repr(code.context))}:
            users[word].add(name)
    return users


def _held(project: Project, path: str, code: _Code) -> list[Pipeline]:
    """The pipelines that begin inside these declarations."""
    texts = (each.span.of(project.read(path)) for each in code.declarations if each.defines)
    if not any(re.search(BUILDS_PIPELINES.encode(), text) for text in texts):
        return []
    in_file = pipelines(project).in_file(path)
    return [found for found in in_file if any(each.span.covers(found.offset) for each in code.declarations)]
