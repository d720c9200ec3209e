"""The request of `split`."""

from dataclasses import dataclass
from typing import Annotated

from pipeline_planner._refactor.engine.request import Argument, Option, Request


@dataclass(frozen=True)
class Split(Request):
    """Make the first part of a stage a stage of its own.

    The new stage runs just before the old one, and takes the passes that only that part uses.

    Example: `planner split iree-dispatch-creation-pipeline --through PropagateEncodings --into Fusion`
    """

    TOPIC = "pipelines"

    pipeline: Annotated[str, Argument("The stage's pipeline, by its registered name or its C++ builder.")]
    through: Annotated[str, Option("The last pass of the new stage.")]
    into: Annotated[str, Option("The new component, named from the source root.")]
    also: Annotated[tuple[str, ...], Option("A pass to move as well, although other calls use it.")] = ()
    keep: Annotated[
        tuple[str, ...], Option("A pass to leave in the old stage. Its call then runs after the new stage.")
    ] = ()
    namespace: Annotated[str, Option("The C++ namespace of the new component.")] = ""
    deprecate: Annotated[bool, Option("Keep the old name of each renamed flag as an alias.")] = False
