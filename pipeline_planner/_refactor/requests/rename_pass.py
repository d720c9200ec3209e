"""The request of `rename-pass`."""

from dataclasses import dataclass
from typing import Annotated

from pipeline_planner._refactor.engine.request import Argument, Option, Request


@dataclass(frozen=True)
class RenamePass(Request):
    """Rename a pass, and its flag if you give one.

    Its record, class, factories, source file and tests get the new name.

    Example: `planner rename-pass SinkReshapes SinkCollapses --flag iree-dispatch-creation-sink-collapses`
    """

    TOPIC = "passes"

    old: Annotated[str, Argument("The pass, by its flag, its TableGen name or Component:Name.")]
    name: Annotated[str, Argument("Its new TableGen name. The Pass suffix may be left out.")]
    flag: Annotated[str, Option("Its new flag. By default the flag stays.")] = ""
