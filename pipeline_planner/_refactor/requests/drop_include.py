"""The request of `drop-include`."""

from dataclasses import dataclass
from typing import Annotated

from pipeline_planner._refactor.engine.request import Argument, Option, Request


@dataclass(frozen=True)
class DropInclude(Request):
    """Delete an include that is not needed.

    Its dep is deleted too, and the includes that only it supplied are added.

    Example: `planner drop-include Dialect/Flow/IR/FlowOps.h --from Codegen/Common/Cleanup.cpp`
    """

    TOPIC = "code"

    header: Annotated[str, Argument("A header of the tree.")]
    places: Annotated[tuple[str, ...], Option("A file that includes it; may be repeated.", "--from")]
