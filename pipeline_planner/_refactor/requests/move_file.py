"""The request of `move-file`."""

from dataclasses import dataclass
from typing import Annotated

from pipeline_planner._refactor.engine.request import Argument, Option, Request


@dataclass(frozen=True)
class MoveFile(Request):
    """Move or rename sources, headers, tests or a directory.

    Guards, includes, build entries, labels and paths in other files are updated. Namespaces stay as they are.

    Example: `planner move-file DispatchCreation/FusionUtils.h DispatchCreation/FusionUtils.cpp --to Utils`
    """

    TOPIC = "code"

    paths: Annotated[tuple[str, ...], Argument("Files or directories, from the source root or the repository root.")]
    to: Annotated[str, Option("The directory to move them into, or the new name of one.")]
    create: Annotated[bool, Option("Make the directory if it does not exist.")] = False
