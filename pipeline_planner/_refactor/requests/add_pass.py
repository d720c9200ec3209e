"""The request of `add-pass`."""

from dataclasses import dataclass
from typing import Annotated

from pipeline_planner._refactor.engine.request import Argument, Option, Request


@dataclass(frozen=True)
class AddPass(Request):
    """Add a pass that does nothing yet.

    It gets a record, a source, a lit test, build entries and, if you place it, a call.

    Example: `planner add-pass FoldCasts --to DispatchCreation --after SinkReshapesPass --apply`
    """

    TOPIC = "passes"

    name: Annotated[str, Argument("Its TableGen name. The Pass suffix may be left out.")]
    to: Annotated[str, Option("The component to add it to. It is required.")] = ""
    flag: Annotated[str, Option("Its flag. By default, the component's prefix and the name's words.")] = ""
    summary: Annotated[str, Option("One line for `--help`.")] = ""
    pipeline: Annotated[
        str | None, Option("The pipeline in which --before or --after looks. By default, the component's own.", "--in")
    ] = None
    before: Annotated[str | None, Option("Call it just before this pass, or the call at FILE:LINE.")] = None
    after: Annotated[str | None, Option("Call it just after this pass, or the call at FILE:LINE.")] = None
    create: Annotated[bool, Option("Make the component, in the manner of its neighbours, if it has no passes.")] = False
    namespace: Annotated[str, Option("The C++ namespace of a component that --create makes.")] = ""
