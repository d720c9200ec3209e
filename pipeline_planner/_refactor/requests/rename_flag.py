"""The request of `rename-flag`."""

from dataclasses import dataclass
from typing import Annotated

from pipeline_planner._refactor.engine.request import Argument, Option, Request


@dataclass(frozen=True)
class RenameFlag(Request):
    """Rename a flag, in code, tests, scripts and docs.

    Example: `planner rename-flag iree-hip-target iree-rocm-target --deprecate`
    """

    TOPIC = "pipelines"

    old: Annotated[str, Argument("The flag of an option, a pass or a pipeline, without its dashes.")]
    new: Annotated[str, Argument("Its new name.")]
    deprecate: Annotated[bool, Option("Keep the old name as an alias.")] = False
