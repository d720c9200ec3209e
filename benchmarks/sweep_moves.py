"""The refactorings that move_sweep.py tries on a real tree."""

import posixpath
import traceback
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise, permutations
from random import Random

from pipeline_planner._base.errors import InputError, Refusal
from pipeline_planner._cli.refactoring_commands import parse_request
from pipeline_planner._model.components import components
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import files_mentioning, outline
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.engine.planning import plan

DESTINATIONS_TRIED = 3


@dataclass
class Move:
    """One thing to move or remove. Its commands are tried in turn, until one is planned."""

    name: str
    commands: list[list[str]]
    plan: Plan | None = None
    command: list[str] = field(default_factory=list)
    refusals: list[tuple[list[str], Refusal]] = field(default_factory=list)
    crash: str = ""

    def settle(self, project: Project) -> None:
        for command in self.commands:
            if self._attempt(project, command) or (command[0] == "move-pass" and self._relocate(project, command)):
                return

    def _attempt(self, project: Project, command: list[str]) -> bool:
        """Plans the command as the command line would. Says whether that settles the move."""
        self.command = command
        try:
            self.plan = plan(project, parse_request(command))
        except Refusal as refusal:
            self.refusals.append((command, refusal))
        except InputError as error:
            self.refusals.append((command, Refusal("unsupported", f"taken for bad input: {error}")))
        except Exception:
            self.crash = traceback.format_exc()
        return self.plan is not None or bool(self.crash)

    def _relocate(self, project: Project, command: list[str]) -> bool:
        """The call goes to the nearest place, or else to the one that the refusal to cross a barrier offers."""
        if self._attempt(project, [*command, "--relocate"]):
            return True
        for words in (step.words() for step in self.refusals[-1][1].ways_forward):
            place = [word for pair in pairwise(words) if pair[0] in ("--in", "--before", "--after") for word in pair]
            if place and self._attempt(project, [*command, *place]):
                return True
        return False


def stage_moves(project: Project, stages: list[str], with_prerequisites: bool) -> Iterator[Move]:
    """Each pass of the stages, to each other stage."""
    for origin, destination in permutations(stages, 2):
        for found in pass_index(project).in_component(components(project).find(origin)):
            command = ["move-pass", found.label, "--to", destination]
            commands = [command, [*command, "--with-prerequisites"]] if with_prerequisites else [command]
            yield Move(f"{origin}:{found.name} to {destination}", commands)


def shuffled(names: Iterable[str], seed: str) -> list[str]:
    """Each name gets its own random key, so the order hardly changes when another name comes or goes."""
    return sorted(set(names), key=lambda name: Random(f"{seed} {name}").random())


def _symbol_moves(kind: str, project: Project, seed: str) -> Iterator[Move]:
    """One symbol from each file that has any, headers three times as often as sources."""
    short = project.profile.short
    files = [path for path in project.files(".h", ".cpp") if short(path) != path]
    headers = [path for path in files if path.endswith(".h") and not path.endswith("Passes.h")]
    share = len(headers) / 3 / max(len(files) - len(headers), 1)
    sources = [path for path in files if path.endswith(".cpp") and Random(f"{seed} source {path}").random() < share]
    for path in shuffled([*headers, *sources], seed):
        for name in shuffled(_symbols(project, path, kind), seed)[:1]:
            command = ["move-symbol", name, "--from", short(path), "--to"]
            near = shuffled(_headers_near(project, path, headers), f"{seed} {name}")[:DESTINATIONS_TRIED]
            if near and Random(f"{seed} {path} {name}").random() < 0.6:
                commands = [[*command, short(header)] for header in near]
            else:
                new = posixpath.join(posixpath.dirname(short(path)), f"{name[0].upper()}{name[1:]}Support.h")
                commands = [[*command, new, "--create"]]
            yield Move(f"{name} of {short(path)}", commands)


def _symbols(project: Project, path: str, kind: str) -> Iterator[str]:
    """Of a source, only what is private to it: the rest is moved by way of its header."""
    passes = {found.class_name for found in pass_index(project).in_source(path)}
    for found in outline(project, path).declarations:
        plain = {"function": "function", "class": "type", "enum": "type", "alias": "type"}.get(found.kind)
        if not plain or found.qualifier or not found.name.isidentifier() or found.name in passes:
            continue
        is_own = (path.endswith(".h") or found.internal) and (found.defines or plain == "function")
        if is_own and kind == ("template" if found.is_template else plain):
            yield found.name


def _headers_near(project: Project, path: str, headers: list[str]) -> Iterator[str]:
    """The utility headers beside the file, and in the directories that it includes from."""
    directories = {posixpath.dirname(file) for file in (path, *include_graph(project).reached(path))}
    for header in headers:
        directory, name = posixpath.split(header)
        if header != path and directory in directories and "Utils" in name:
            yield header


def _pass_moves(layer: str, project: Project, seed: str) -> Iterator[Move]:
    """To components with passes that call the pass, or that its source includes from."""
    index, component_of = pass_index(project), components(project).of
    passes = {found.label: found for found in index.all if found.source and found.component.name.startswith(layer)}
    for found in map(passes.__getitem__, shuffled(passes, seed)):
        callers = files_mentioning(project, found.factory.rpartition("::")[2]) if found.factory else ()
        near = set(map(component_of, [*callers, *include_graph(project).reached(found.source)])) - {found.component}
        names = shuffled((each.name for each in near if index.tablegen_file(each)), f"{seed} {found.label}")
        if commands := [["move-pass", found.label, "--to", name] for name in names[:DESTINATIONS_TRIED]]:
            yield Move(f"move {found.label}", commands)


def _removals(project: Project, seed: str) -> Iterator[Move]:
    for label in shuffled((found.label for found in pass_index(project).all if found.source), seed):
        yield Move(f"remove {label}", [["remove-pass", label]])


KINDS: dict[str, Callable[[Project, str], Iterator[Move]]] = {
    "type": partial(_symbol_moves, "type"),
    "template": partial(_symbol_moves, "template"),
    "function": partial(_symbol_moves, "function"),
    "codegen-pass": partial(_pass_moves, "Codegen/"),
    "dialect-pass": partial(_pass_moves, "Dialect/"),
    "remove-pass": _removals,
}
"""Given a project and a seed, each yields moves in a random order."""
