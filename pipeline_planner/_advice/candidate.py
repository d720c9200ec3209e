"""A refactoring that might improve the tree. It is data, so that naming one costs nothing: `trials` plans it."""

from dataclasses import dataclass

from pipeline_planner._rules.finding import command_line


@dataclass(frozen=True)
class DropInclude:
    header: str
    files: tuple[str, ...]

    @property
    def command(self) -> str:
        return command_line("drop-include", self.header, *_each("--from", self.files))


@dataclass(frozen=True)
class DropDep:
    dep: str
    targets: tuple[str, ...]

    @property
    def command(self) -> str:
        return command_line("drop-dep", self.dep, *_each("--from", self.targets))


@dataclass(frozen=True)
class MoveSymbols:
    names: tuple[str, ...]
    origin: str
    header: str
    create: bool

    @property
    def command(self) -> str:
        options = ["--create"] if self.create else []
        return command_line("move-symbol", *self.names, "--from", self.origin, "--to", self.header, *options)


@dataclass(frozen=True)
class MovePasses:
    passes: tuple[str, ...]
    component: str
    keep_flags: bool = False
    new_namespace: str | None = None  # for a component that has to be created

    @property
    def command(self) -> str:
        options = ["--keep-flag"] if self.keep_flags else []
        options += ["--create", "--namespace", self.new_namespace] if self.new_namespace else []
        return command_line("move-pass", *self.passes, "--to", self.component, *options)


Action = DropInclude | DropDep | MoveSymbols | MovePasses


@dataclass(frozen=True)
class Candidate:
    action: Action
    why: str


def _each(option: str, values: tuple[str, ...]) -> list[str]:
    return [word for value in values for word in (option, value)]
