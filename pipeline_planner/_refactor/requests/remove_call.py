"""The request of `remove-call`."""

from dataclasses import dataclass
from typing import Annotated

from pipeline_planner._refactor.engine.request import Argument, Option, Request


@dataclass(frozen=True)
class RemoveCall(Request):
    """Stop running a pass at one place, and keep its code.

    A call is named by its pass, by the helper that it calls, or by FILE:LINE.

    Example: `planner remove-call memref-expand --everywhere`
    """

    TOPIC = "pipelines"

    calls: Annotated[tuple[str, ...], Argument("The calls to remove.")]
    pipeline: Annotated[str | None, Option("The pipeline in which to look for them.", "--in")] = None
    everywhere: Annotated[bool, Option("Remove every call of that name: in the tree, or in --in.")] = False
