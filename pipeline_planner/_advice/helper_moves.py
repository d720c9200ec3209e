"""Where the helpers behind a forbidden include could go.

A helper is misplaced when it needs nothing of its own component but other such helpers. It takes those along, and its
siblings: the public functions that share a private callee with it.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pipeline_planner._advice.candidate import Candidate, MoveSymbols
from pipeline_planner._advice.reach import may_depend_on, needed_symbols
from pipeline_planner._base.naming import listed
from pipeline_planner._model.components import components
from pipeline_planner._model.declared import Symbol, qualified_name
from pipeline_planner._model.helpers import uses_inside
from pipeline_planner._model.includes import GENERATED_SUFFIX, include_graph
from pipeline_planner._model.layers import directories_matching, forbidden, layer_of
from pipeline_planner._model.project import Project
from pipeline_planner._model.sources import HEADER_SUFFIXES
from pipeline_planner._model.symbols import symbols
from pipeline_planner._profiles.layers import Layers

# More than this is a library, whose place is for a person to decide.
_MAX_PUBLIC_NAMES = 6


@dataclass
class _Bundle:
    """What has to move together."""

    public: dict[str, Symbol] = field(default_factory=dict)
    needs: set[str] = field(default_factory=set)  # the headers of the tree that it goes on using
    words: set[str] = field(default_factory=set)


def helper_moves(project: Project, user: str, helpers: Sequence[Symbol]) -> Iterator[Candidate]:
    """The moves, likeliest first, after which `user` reaches `helpers` by an include that is allowed."""
    bundle = _bundle(project, user, helpers)
    if bundle is None:
        return
    origin, short = helpers[0].path, project.profile.short
    names = tuple(symbol.name for symbol in bundle.public.values())
    for directory, reason in _homes(project, bundle):
        header = _header_in(project, directory, names[0])
        reachable = not forbidden(project, user, header) and may_depend_on(project, origin, [header])
        if reachable and may_depend_on(project, header, bundle.needs, used_by=[user, origin]):
            action = MoveSymbols(names, short(origin), short(header), create=header not in project)
            yield Candidate(action, f"{_diagnosis(project, user, helpers, names)} {reason}")


def _diagnosis(project: Project, user: str, helpers: Sequence[Symbol], moved: Sequence[str]) -> str:
    wanted = list(dict.fromkeys(symbol.name for symbol in helpers))
    needs, them = ("needs", "it") if len(wanted) == 1 else ("need", "them")
    home, caller = (components(project).of(path) for path in (helpers[0].path, user))
    text = f"{listed(wanted)} {needs} nothing else of {home}, yet {caller} depends on {home} for {them}."
    along = [name for name in moved if name not in wanted]
    return f"{text} {listed(along)} cannot be parted from {them}." if along else text


def _bundle(project: Project, user: str, helpers: Sequence[Symbol]) -> _Bundle | None:
    """None if the helpers are tied to their component, by generated code or by too much else."""
    origin = helpers[0].path
    bundle = _Bundle()
    seen: set[tuple[str, str]] = set()
    todo = list(helpers)
    while todo:
        symbol = todo.pop(0)
        if (symbol.path, symbol.qualified) in seen:
            continue
        seen.add((symbol.path, symbol.qualified))
        if _is_tied_to_generated_code(project, symbol):
            return None
        if not symbol.path.endswith(HEADER_SUFFIXES):
            todo += _siblings(project, symbol, origin)
        elif symbol.path != origin or len(bundle.public) == _MAX_PUBLIC_NAMES:
            return None
        elif symbol.kind != "enumerator":
            bundle.public[symbol.qualified] = symbol
        for use in uses_inside(project, symbol):
            bundle.words.update(use.reference.parts)
            for needed in needed_symbols(project, use):
                if needed.path.endswith(HEADER_SUFFIXES) and not forbidden(project, user, needed.path):
                    bundle.needs.add(needed.path)
                else:
                    todo.append(needed)
    return bundle


def _is_tied_to_generated_code(project: Project, symbol: Symbol) -> bool:
    """A class beside generated code is one of a dialect's types or extensions, and no helper."""
    if symbol.declaration is None:
        return True
    includes = include_graph(project).of(symbol.path) if symbol.kind == "class" else ()
    return any(include.spelled.endswith(GENERATED_SUFFIX) for include in includes)


def _siblings(project: Project, private: Symbol, origin: str) -> Iterator[Symbol]:
    """What else in its file uses a private helper, by the declaration in `origin` if it has one."""
    table = symbols(project)
    for use in table.bindings(private.path):
        if use.owner and use.owner.name and any(found.qualified == private.qualified for found in use.symbols):
            declared = table.resolve(private.path, (), f"::{qualified_name(use.owner)}")
            yield from [found for found in declared if found.path == origin] or declared[:1]


def _homes(project: Project, bundle: _Bundle) -> Iterator[tuple[str, str]]:
    """Directories, each with the reason for it. A helper for a dialect's ops is at home with that dialect."""
    layers, short = project.profile.table(Layers), project.profile.short
    dialects = sorted(filter(None, {layer_of(project, header, layers.dialects) for header in bundle.needs}))
    topical, general = [], []
    for home in layers.helper_homes:
        for directory in directories_matching(project, home.directory):
            if topics := sorted(bundle.words.intersection(home.about)):
                topical.append((directory, f"Code that is about {topics[0]} belongs in {short(directory)}."))
            elif not home.about:
                general.append((directory, f"{short(directory)} lies below all its users."))
    yield from topical
    for dialect in dialects if layers.dialect_helpers else ():
        directory = f"{dialect}/{layers.dialect_helpers}"
        yield directory, f"Code that is about {posixpath.basename(dialect)}'s ops belongs in {short(directory)}."
    yield from general


def _header_in(project: Project, directory: str, name: str) -> str:
    """The header that is named after the directory, or else a new one for what `name` is about."""
    general = f"{directory}/{posixpath.basename(directory)}.h"
    if general in project or not directories_matching(project, f"/{directory}"):
        return general
    topic = re.sub(r"^[a-z]+(?=[A-Z])(?:\w*For(?=[A-Z]))?", "", name)
    return f"{directory}/{topic[:1].upper()}{topic[1:]}.h"
