"""What is known of the standard library's headers and of upstream's common ones without reading them."""

import re
import tomllib
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pipeline_planner._base.graphs import reachable


class KnownHeader(NamedTuple):
    """The first three are regular expressions, which are compiled only when needed; empty for none."""

    declares: str
    completes: str  # functions of other headers that return its types
    members: str  # what a class inherits from its base classes
    includes: tuple[str, ...]


class KnownName(NamedTuple):
    header: str
    name: str  # the part of the spelling that the header declares

    @property
    def is_spelled_out(self) -> bool:
        """A name that only fits a form, such as `arith::\\w+Op`, is in that header if it exists, but need not exist."""
        pattern = known_headers()[self.header].declares
        return bool(pattern and re.fullmatch(pattern.replace(r"\w", "@"), self.name))


@cache
def known_headers() -> dict[str, KnownHeader]:
    def pattern(alternatives: str | list[str]) -> str:
        return alternatives if isinstance(alternatives, str) else "|".join(alternatives)

    files = (Path(__file__).with_name(f"{kind}_headers.toml") for kind in ("standard", "known"))
    return {
        header: KnownHeader(
            pattern(row.get("declares", "")),
            pattern(row.get("completes", "")),
            pattern(row.get("members", "")),
            tuple(row.get("includes", ())),
        )
        for file in files
        for header, row in tomllib.loads(file.read_text(encoding="utf-8")).items()
    }


@cache
def known_name(parts: tuple[str, ...]) -> KnownName | None:
    """The header that declares a name as it is spelled."""
    parts = parts[1:] if parts[0] == "mlir" and len(parts) > 1 else parts
    spellings = ["::".join(parts[:length]) for length in range(1, len(parts) + 1)]
    # In `transform::Op`, the first part is a namespace, and not the function `llvm::transform`.
    spellings += [f"llvm::{each}" for each in spellings if each == spellings[-1] or not each.islower()]
    found = (KnownName(header, name) for name in spellings for header, declares in _declaring() if declares(name))
    return next(found, None)


@cache
def _declaring() -> list[tuple[str, Callable[[str], object]]]:
    return [(header, re.compile(row.declares).fullmatch) for header, row in known_headers().items() if row.declares]


def is_of_core(name: str) -> bool:
    """Whether the table has this very name outside any dialect's namespace, as it has `Value`."""
    return bool(
        (known := known_name((name,))) and known.is_spelled_out and not known.header.startswith("mlir/Dialect/")
    )


def is_known_member(name: str) -> bool:
    return any(known.members and re.fullmatch(known.members, name) for known in known_headers().values())


def implied_by(headers: Iterable[str]) -> set[str]:
    """Returns these headers and those that they are known to include."""

    def implied(header: str) -> list[str]:
        known, counterpart = known_headers().get(header), _cpp_counterpart(header)
        return [*(known.includes if known else ()), *([counterpart] if counterpart else ())]

    return set(reachable(headers, implied))


def is_standard(header: str) -> bool:
    return "/" not in header and ("." not in header or _cpp_counterpart(header) is not None)


def _cpp_counterpart(header: str) -> str | None:
    """Returns the C++ counterpart of a C header: `cstdint` for `stdint.h`."""
    counterpart = f"c{header.removesuffix('.h')}"
    return counterpart if header.endswith(".h") and counterpart in known_headers() else None
