"""Refactorings as a user asks for them. Naming one in advice needs only this, and none of the machinery."""

import shlex
from dataclasses import dataclass

from pipeline_planner._model.cpp.declared import is_forward
from pipeline_planner._model.cpp.entities import Entity, entities
from pipeline_planner._model.cpp.symbols import symbols
from pipeline_planner._model.project import Project


@dataclass(frozen=True)
class MovePass:
    """The command's arguments, as the user gave them."""

    passes: tuple[str, ...]
    to: str
    renames: tuple[str, ...] = ()  # PASS=NAME
    flags: tuple[str, ...] = ()  # PASS=FLAG
    keep_flag: bool = False
    relocate: bool = False
    pipeline: str | None = None
    before: str | None = None
    after: str | None = None
    create: bool = False
    namespace: str = ""
    allow: tuple[str, ...] = ()

    @property
    def moves_calls(self) -> bool:
        return bool(self.relocate or self.before or self.after)

    def words(self, placement: bool = True) -> list[str]:
        options = {"--to": [self.to], "--rename": self.renames, "--flag": self.flags, "--allow": self.allow}
        options |= {"--namespace": [self.namespace]}
        switches = {"--keep-flag": self.keep_flag, "--create": self.create, "--relocate": placement and self.relocate}
        if placement:
            options |= {"--in": [self.pipeline or ""], "--before": [self.before or ""], "--after": [self.after or ""]}
        valued = (word for option, values in options.items() for value in values if value for word in (option, value))
        return ["planner", "move-pass", *self.passes, *valued, *(switch for switch, on in switches.items() if on)]

    def command(self) -> str:
        return shlex.join(self.words())


@dataclass(frozen=True)
class MoveSymbol:
    names: tuple[str, ...]
    to: str
    origin: str | None = None
    create: bool = False
    allow: tuple[str, ...] = ()

    def command(self) -> str:
        origin = ["--from", self.origin] if self.origin else []
        allow = [word for rule in self.allow for word in ("--allow", rule)]
        return shlex.join(
            ["planner", "move-symbol", *self.names, *origin, "--to", self.to, *["--create"] * self.create, *allow]
        )


@dataclass(frozen=True)
class DropInclude:
    header: str
    places: tuple[str, ...]  # the files that include it
    allow: tuple[str, ...] = ()

    def command(self) -> str:
        return _drop_command("drop-include", self.header, self.places, self.allow)


@dataclass(frozen=True)
class DropDep:
    dep: str
    places: tuple[str, ...]  # the targets that have it
    allow: tuple[str, ...] = ()

    def command(self) -> str:
        return _drop_command("drop-dep", self.dep, self.places, self.allow)


def request_for(project: Project, moving: list[Entity], to: str, allow: tuple[str, ...] = ()) -> MoveSymbol:
    """The shortest command that names exactly these."""
    short, homes = project.profile.short, {entity.home for entity in moving}
    create = to not in project and project.profile.from_source_root(to) not in project
    if len(homes) == 1:
        return MoveSymbol(
            tuple(dict.fromkeys(entity.name for entity in moving)), short(to), short(min(homes)), create, allow
        )
    names = (e.name if len(entities_named(project, e.name)) == 1 else e.qualified for e in dict.fromkeys(moving))
    return MoveSymbol(tuple(dict.fromkeys(names)), short(to), None, create, allow)


def entities_named(project: Project, name: str) -> list[Entity]:
    declared = (s for s in symbols(project).named(name) if not is_forward(s) and s.kind != "using")
    found = filter(None, map(entities(project).of_symbol, declared))
    return sorted({entity for entity in found if entity.name.partition("<")[0] == name.rpartition("::")[2]})


def _drop_command(name: str, dropped: str, places: tuple[str, ...], allow: tuple[str, ...]) -> str:
    options = [*(("--from", place) for place in places), *(("--allow", rule) for rule in allow)]
    return shlex.join(["planner", name, dropped, *(word for option in options for word in option)])
