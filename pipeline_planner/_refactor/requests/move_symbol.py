"""The request of `move-symbol`."""

from dataclasses import dataclass, field
from typing import Annotated

from pipeline_planner._refactor.engine.request import Argument, Option, Request


@dataclass(frozen=True)
class MoveSymbol(Request):
    """Move functions, types and constants to another header.

    Their definitions move too, and every user is updated.

    Example: `planner move-symbol isBitExtendOp --to Dialect/LinalgExt/Utils/Utils.h`
    """

    TOPIC = "code"

    names: Annotated[
        tuple[str, ...], Argument("Each may be qualified. A function's name means all its overloads in one file.")
    ]
    origin: Annotated[
        tuple[str, ...], Option("A file that declares them, where the names alone are ambiguous.", "--from")
    ] = field(default=(), kw_only=True)
    to: Annotated[str, Option("The header to move them to, or the one source that uses them.")]
    create: Annotated[bool, Option("Make the header if it does not exist.")] = False
    namespace: Annotated[str, Option("The namespace to put them in. By default, that of the destination.")] = ""
    rename: Annotated[tuple[str, ...], Option("NAME=NEW: a new name. With one symbol, just NEW.")] = ()
    definitions_only: Annotated[
        bool, Option("Move only their bodies, to the source that --to names. Members can be named.")
    ] = False
