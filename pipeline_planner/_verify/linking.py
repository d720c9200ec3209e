"""Checks that the symbols which the compiled sources need are still defined, without linking.

Most of what an object needs is defined in sources and libraries that the plan does not touch. So a needed symbol that
no compiled source defines is a fault in just two cases: an edited source defined it before, or the plan declares it.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping

from pipeline_planner._edits.changes import ChangeSet, FileChange
from pipeline_planner._model.cpp.symbols import symbols
from pipeline_planner._model.file_kinds import SOURCE_SUFFIXES
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._verify.objects import ObjectSymbols, qualified_name

Objects = Mapping[str, ObjectSymbols]

_SELECTS_GENERATED_CODE = re.compile(rb"^[ \t]*#[ \t]*(?:define.*|include.*\.inc\W)", re.MULTILINE)


def link_faults(
    before: Project, after: Project, changes: ChangeSet, objects: Objects, earlier: Callable[[list[str]], Objects]
) -> Iterator[str]:
    """Finds the link errors that a plan would cause. `earlier` compiles sources as they are without the plan. It is
    asked only about those that could matter."""
    unresolved = {
        symbol: source
        for source, found in sorted(objects.items(), reverse=True)
        for symbol in found.needed
        if not any(other.provides(symbol) for other in objects.values())
    }
    names = {qualified_name(symbol)[-1] for symbol in unresolved}
    suspects = [c.old_path for c in changes if c.old_path and _may_have_lost(c, objects.get(c.path), names)]
    lost = {symbol: source for source, found in earlier(suspects).items() for symbol in found.defined}
    for symbol, user in sorted(unresolved.items()):
        if symbol in lost:
            yield f"{user} needs {symbol}, which {lost[symbol]} no longer defines"
        elif _is_introduced(qualified_name(symbol), before, after):
            yield f"{user} needs {symbol}, which the plan declares and no edited source defines"
    yield from _duplicates(changes, objects, earlier)


def _may_have_lost(change: FileChange, found: ObjectSymbols | None, names: Collection[str]) -> bool:
    """Whether a source could have defined one of `names` in a way that it no longer does."""
    if not change.path.endswith(SOURCE_SUFFIXES):
        return False
    if found is None or _dropped(_SELECTS_GENERATED_CODE, change):
        return True
    still_defined = {qualified_name(symbol)[-1] for symbol in found.defined}
    dropped_words = {word.decode() for word in _dropped(re.compile(rb"\w+"), change)}
    return any(name.lstrip("~") in dropped_words or name in still_defined for name in names)


def _dropped(pattern: re.Pattern[bytes], change: FileChange) -> Collection[bytes]:
    return Counter(pattern.findall(change.before)) - Counter(pattern.findall(change.after))


def _is_introduced(name: tuple[str, ...], before: Project, after: Project) -> bool:
    """Whether the function or variable, or the class that it is a member of, has this name only with the plan."""

    def is_declared(project: Project, parts: tuple[str, ...]) -> bool:
        qualified = "::".join(parts)
        return bool(symbols(project).named(f"::{qualified}") or pass_index(project).by_factory(qualified))

    return any(parts and is_declared(after, parts) and not is_declared(before, parts) for parts in (name, name[:-1]))


def _duplicates(changes: ChangeSet, objects: Objects, earlier: Callable[[list[str]], Objects]) -> Iterator[str]:
    """Sources that both defined a symbol before, as two tools do `main`, are evidently not linked together."""
    origins = {path: change.old_path for path, change in changes.written.items()}
    counts = Counter(symbol for found in objects.values() for symbol in found.defined)
    for symbol in sorted(symbol for symbol, count in counts.items() if count > 1):
        definers = sorted(source for source, found in objects.items() if symbol in found.defined)
        old = earlier([origin for source in definers if (origin := origins.get(source, source))])
        if sum(symbol in found.defined for found in old.values()) < len(definers):
            yield f"{symbol} is defined by both {' and '.join(definers)}"
