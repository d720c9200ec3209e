"""A refactoring that might improve the tree, and has not been planned yet."""

from dataclasses import dataclass

from pipeline_planner._refactor.engine.requests import DropDep, DropInclude, MovePass, MoveSymbol

Action = DropInclude | DropDep | MoveSymbol | MovePass


@dataclass(frozen=True)
class Candidate:
    action: Action
    why: str
    is_remedy: bool = True  # it is pointless unless it removes a finding
