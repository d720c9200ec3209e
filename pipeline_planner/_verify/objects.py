"""The symbols of an object file."""

import re
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pipeline_planner._base.locations import encode
from pipeline_planner._verify.toolchain import run_tool

_LISTED = re.compile(r"^[0-9a-f ]* ([A-Za-z]) (.+)$", re.MULTILINE)


class ObjectSymbols(NamedTuple):
    """The demangled symbols of an object file."""

    needed: frozenset[str]
    defined: frozenset[str]
    # Inline functions and template instances: tens of thousands of long names, so only their checksums are kept.
    weak_checksums: frozenset[int]

    def provides(self, symbol: str) -> bool:
        return symbol in self.defined or _checksum(symbol) in self.weak_checksums


def read_symbols(nm: str, object_file: Path) -> ObjectSymbols | None:
    ran = run_tool([nm, "-g", "-C", object_file])
    if not ran.succeeded:
        return None
    listed = _LISTED.findall(ran.output)

    def of_type(letters: str) -> Iterable[str]:
        return (name for letter, name in listed if letter in letters)

    return ObjectSymbols(
        frozenset(of_type("U")), frozenset(of_type("TDBRSG")), frozenset(map(_checksum, of_type("WVu")))
    )


def qualified_name(symbol: str) -> tuple[str, ...]:
    """Splits a demangled symbol's name: `("a", "B", "f")` for `int a::B<int>::f(char) const`, and `("a", "B")` for
    `vtable for a::B`."""
    name, count = re.sub(r"\[abi:\w+]|(?<=operator)\W.*", "", symbol), 1
    while count:
        name, count = re.subn(r"<[^<>]*>", "", name)
    return tuple(name.partition("(")[0].rpartition(" ")[2].split("::"))


def _checksum(symbol: str) -> int:
    return zlib.crc32(encode(symbol))
