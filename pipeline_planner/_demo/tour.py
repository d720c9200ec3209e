"""What `planner demo` says and runs."""

from typing import NamedTuple


class Stop(NamedTuple):
    title: str
    narration: str
    command: str
    status: int = 0  # the exit status that the sample calls for


TOUR = (
    Stop(
        "Draw it",
        "The components, with the stages in order. Red edges break the layering.",
        "planner graph --render",
    ),
    Stop(
        "Check it",
        "The sample has planted faults. Each finding gives the line, the reason and the evidence.",
        "planner check",
        status=1,
    ),
    Stop(
        "Try a move that cannot work",
        "This pass shares helpers with a neighbour, so moving it alone would make a cycle.",
        "planner move-pass SinkTransposesPass --to DispatchCreation",
        status=3,
    ),
    Stop(
        "Move a pass",
        "Its record, source, flag, test and build entries all follow it.",
        "planner move-pass RemoveZeroExtentTensorsPass --to DispatchCreation --apply --no-diff",
    ),
)

NEXT_COMMANDS = (
    ("git status", "see what the move changed"),
    ("planner undo", "take it back"),
    ("planner pipeline iree-transformation-pipeline", "what runs, in which order, and why"),
    ("planner suggest", "moves that mend the layering"),
    ("planner report", "an HTML explorer of all this"),
)
