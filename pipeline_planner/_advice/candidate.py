"""A refactoring that might improve the tree, and has not been planned yet."""

from dataclasses import dataclass

from pipeline_planner._refactor.engine.request import Request


@dataclass(frozen=True)
class Candidate:
    action: Request
    why: str
    is_remedy: bool = True  # it is pointless unless it removes a finding
    objection: str = ""  # why it is not to be offered, though it may work
