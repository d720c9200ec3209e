"""The two ways in which a command declines to go on."""

from collections.abc import Iterable
from enum import StrEnum

from pipeline_planner._base.commands import Command


class InputError(Exception):
    """Bad usage or input. The message names the file, the line and the cause, as far as they are known."""


class RefusalKind(StrEnum):
    """Why a refactoring was refused. docs/refusals.md describes each."""

    CYCLE = "cycle"
    LAYERING = "layering"
    NEW_ERROR = "new-error"
    BINDING = "binding"
    CONFLICT = "conflict"
    BARRIER = "barrier"
    CALL = "call"
    STALE = "stale"
    UNSUPPORTED = "unsupported"


class Refusal(Exception):
    """A refactoring that cannot be done as asked. `next_steps` are commands that can be pasted."""

    def __init__(
        self, kind: RefusalKind, reason: str, evidence: Iterable[str] = (), next_steps: Iterable[Command] = ()
    ) -> None:
        super().__init__(reason)
        self.kind = kind
        self.reason = reason
        self.evidence = tuple(evidence)
        self.ways_forward = tuple(next_steps)
        self.reasons_for_steps: tuple[str, ...] = ()  # for the choices that the planner made in them

    @property
    def next_steps(self) -> tuple[str, ...]:
        return tuple(map(str, self.ways_forward))
