"""The request of `remove-flag`."""

from dataclasses import dataclass
from typing import Annotated

from pipeline_planner._refactor.engine.request import Argument, Option, Request


@dataclass(frozen=True)
class RemoveFlag(Request):
    """Fix a flag at one value, and delete it.

    The conditions that read it are folded, and the code that can no longer run is deleted.

    Example: `planner remove-flag iree-global-opt-propagate-transposes --value true`
    """

    TOPIC = "pipelines"

    flag: Annotated[str, Argument("The flag, without its dashes.")]
    value: Annotated[str | None, Option("Its value from now on, as on a command line. By default, its default.")] = None
