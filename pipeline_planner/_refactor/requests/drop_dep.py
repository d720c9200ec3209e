"""The request of `drop-dep`."""

from dataclasses import dataclass
from typing import Annotated

from pipeline_planner._refactor.engine.request import Argument, Option, Request


@dataclass(frozen=True)
class DropDep(Request):
    """Delete a build dep that is not needed, in Bazel and CMake.

    Example: `planner drop-dep Codegen/Common --from Dialect/HAL/Transforms`
    """

    TOPIC = "code"

    dep: Annotated[str, Argument("A label, in full or from the source root.")]
    places: Annotated[tuple[str, ...], Option("A target that has the dep; may be repeated.", "--from")]
