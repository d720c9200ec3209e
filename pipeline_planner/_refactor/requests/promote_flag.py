"""The request of `promote-flag`."""

from dataclasses import dataclass
from typing import Annotated

from pipeline_planner._refactor.engine.request import Argument, Option, Request


@dataclass(frozen=True)
class PromoteFlag(Request):
    """Turn a stage's `cl::opt` into an option of its pipeline.

    The compiler's session sets that option, under the same flag.

    Example: `planner promote-flag iree-global-opt-propagate-transposes --field propagateTransposes`
    """

    TOPIC = "pipelines"

    flag: Annotated[str, Argument("The flag, without its dashes.")]
    field: Annotated[str, Option("The name of the new fields. By default, the variable's without `cl`.")] = ""
