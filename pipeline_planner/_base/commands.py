"""Calls of the planner as values, so that code can offer one without writing or reading a command line."""

import shlex
from abc import ABC, abstractmethod
from contextvars import ContextVar
from dataclasses import dataclass

TREE_OPTIONS: ContextVar[tuple[str, ...]] = ContextVar("tree_options", default=())
"""The options by which the running command named its tree, such as `-C DIR`. Every offered command repeats them."""


class Command(ABC):
    """A call of the planner. `str` gives the line to paste into the shell that started this run, so store the value
    and not the line."""

    @abstractmethod
    def words(self) -> list[str]:
        """The arguments that follow `planner`."""

    def __str__(self) -> str:
        return shlex.join(["planner", *TREE_OPTIONS.get(), *self.words()])


@dataclass(frozen=True)
class Call(Command):
    """Any command, word by word."""

    arguments: tuple[str, ...]

    def words(self) -> list[str]:
        return list(self.arguments)


def command_line(*arguments: str) -> str:
    """The line to paste, for a sentence that offers a command."""
    return str(Call(arguments))


@dataclass(frozen=True)
class Applied(Command):
    """A refactoring that is to change the work tree."""

    refactoring: Command

    def words(self) -> list[str]:
        return [*self.refactoring.words(), "--apply"]


@dataclass(frozen=True)
class Show(Command):
    """`planner show`."""

    name: str

    def words(self) -> list[str]:
        return ["show", self.name]
