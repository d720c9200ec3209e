"""Where a helper that several components need could live."""

import posixpath
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from pipeline_planner._model.layering.layers import directories_matching, layer_of
from pipeline_planner._model.project import Project
from pipeline_planner._profiles.layers import Layers


class Home(NamedTuple):
    header: str  # it may not exist yet
    reason: str


def shared_homes(project: Project, name: str, words: Collection[str], needs: Collection[str]) -> Iterator[Home]:
    """The likeliest first, for the helper `name` whose code has these `words` and `needs` these headers of the tree."""
    for directory, reason in _directories(project, words, needs):
        yield Home(_header_in(project, directory, name), reason)


def _directories(project: Project, words: Collection[str], needs: Collection[str]) -> Iterator[tuple[str, str]]:
    """A helper for a dialect's ops is at home with that dialect."""
    layers, short = project.profile.table(Layers), project.profile.short
    dialects = sorted(filter(None, {layer_of(project, header, layers.dialects) for header in needs}))
    general = []
    for home in layers.helper_homes:
        for directory in directories_matching(project, home.directory):
            if topics := sorted(set(home.about).intersection(words)):
                yield directory, f"Code that is about {topics[0]} belongs in {short(directory)}."
            elif not home.about:
                general.append((directory, f"{short(directory)} lies below all its users."))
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
