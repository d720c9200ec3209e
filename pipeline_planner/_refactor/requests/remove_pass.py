"""The request of `remove-pass`."""

from dataclasses import dataclass
from typing import Annotated

from pipeline_planner._refactor.engine.request import Argument, Request


@dataclass(frozen=True)
class RemovePass(Request):
    """Delete passes, and all that only they used.

    That is their calls and tests, and any options, helpers, includes and deps that nothing else needs.

    Example: `planner remove-pass FuseDequantizationMatmulPass --apply`
    """

    TOPIC = "passes"

    passes: Annotated[tuple[str, ...], Argument("Each by its flag, its TableGen name or Component:Name.")]
