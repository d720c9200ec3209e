"""The request of `add-call`."""

from dataclasses import dataclass
from typing import Annotated

from pipeline_planner._refactor.engine.request import Argument, Option, Request


@dataclass(frozen=True)
class AddCall(Request):
    """Run a pass that exists at one more place.

    A call is named by its pass, by the helper that it calls, or by FILE:LINE.

    Example: `planner add-call cse --after SinkTransposesPass`
    """

    TOPIC = "pipelines"

    name: Annotated[str, Argument("The pass: the tree's, or upstream's.")]
    pipeline: Annotated[str | None, Option("The pipeline to add it to.", "--in")] = None
    before: Annotated[str | None, Option("Put it just before this call.")] = None
    after: Annotated[str | None, Option("Put it just after this call.")] = None
    first: Annotated[bool, Option("Put it at the start of the pipeline.")] = False
    last: Annotated[bool, Option("Put it at the end of the pipeline.")] = False
    on: Annotated[
        str | None, Option("The op to run it on, such as func.func. By default its own, or else its neighbour's.")
    ] = None
    condition: Annotated[
        str | None, Option("Run it only with this flag or pipeline option. A new flag is off by default.", "--if")
    ] = None
