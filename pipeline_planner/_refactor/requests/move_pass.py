"""The request of `move-pass`."""

from dataclasses import dataclass
from typing import Annotated

from pipeline_planner._refactor.engine.request import Argument, Option, Request


@dataclass(frozen=True)
class MovePass(Request):
    """Move passes to another component.

    Their code, tests, flags and build entries move too. Calls stay where they are, so no pipeline changes, unless you
    place them.

    Example: `planner move-pass RemoveZeroExtentTensorsPass --to DispatchCreation --apply`
    """

    TOPIC = "passes"

    passes: Annotated[tuple[str, ...], Argument("Each by its flag, its TableGen name or Component:Name.")]
    to: Annotated[str, Option("The component to move them to.")]
    rename: Annotated[tuple[str, ...], Option("PASS=NAME: a new TableGen name. With one pass, just NAME.")] = ()
    flag: Annotated[
        tuple[str, ...],
        Option("PASS=FLAG: a new flag, in place of the one with the new prefix. With one pass, just FLAG."),
    ] = ()
    keep_flag: Annotated[bool, Option("Rename no flag.")] = False
    relocate: Annotated[bool, Option("Move the call too, to the nearest place in the destination's pipeline.")] = False
    pipeline: Annotated[str | None, Option("The pipeline in which --before or --after looks.", "--in")] = None
    before: Annotated[str | None, Option("Move the call to just before this pass, or the call at FILE:LINE.")] = None
    after: Annotated[str | None, Option("Move the call to just after this pass, or the call at FILE:LINE.")] = None
    create: Annotated[bool, Option("Make the component, or give it its first passes.")] = False
    namespace: Annotated[str, Option("The C++ namespace of a new component.")] = ""
    with_prerequisites: Annotated[
        bool, Option("First move the helpers that would otherwise make a cycle or break a layer rule.")
    ] = False
    deprecate: Annotated[bool, Option("Keep the old name of each renamed flag as an alias.")] = False

    @property
    def moves_calls(self) -> bool:
        return bool(self.relocate or self.before or self.after)
