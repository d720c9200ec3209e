"""Calls of the planner as values, so that code can offer one without writing or reading a command line."""

import shlex
from abc import ABC, abstractmethod
from dataclasses import dataclass


class Command(ABC):
    """A call of the planner. `str` gives the line to paste into a shell."""

    @abstractmethod
    def words(self) -> list[str]:
        """The arguments that follow `planner`."""

    def __str__(self) -> str:
        return shlex.join(["planner", *self.words()])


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
