"""The request of `move-call`."""

from dataclasses import dataclass
from typing import Annotated

from pipeline_planner._refactor.engine.request import Argument, Option, Request


@dataclass(frozen=True)
class MoveCall(Request):
    """Run a pass earlier or later, or in another pipeline.

    A call is named by its pass, by the helper that it calls, or by FILE:LINE. It takes its comment, guard and locals.

    Example: `planner move-call SinkTransposesPass --before DecomposeConcatPass`
    """

    TOPIC = "pipelines"

    calls: Annotated[tuple[str, ...], Argument("The calls to move. They keep their order.")]
    pipeline: Annotated[
        str | None, Option("The pipeline in which to look for the calls, and that --first and --last mean.", "--in")
    ] = None
    before: Annotated[str | None, Option("Put it just before this call.")] = None
    after: Annotated[str | None, Option("Put it just after this call.")] = None
    first: Annotated[bool, Option("Put it at the start of the pipeline.")] = False
    last: Annotated[bool, Option("Put it at the end of the pipeline.")] = False
