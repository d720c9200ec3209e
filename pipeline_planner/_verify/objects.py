"""The symbols of an object file."""

import re
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from pipeline_planner._base.locations import encode
from pipeline_planner._verify.coff import is_coff, merged_symbols
from pipeline_planner._verify.toolchain import run_tool

_LISTED = re.compile(r"^[0-9a-f ]* ([A-Za-z]) (.+)$", re.MULTILINE)
_WEAK_IN_MACH_O = re.compile(r"^[0-9a-f]+ \(.*?\) .*\bweak .*? (\S+)$", re.MULTILINE)
_MACH_O_MAGIC = (b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_MICROSOFT_NAME = re.compile(r"\?((?:\w+@)+)@")


class ObjectSymbols(NamedTuple):
    """The demangled symbols of an object file."""

    needed: frozenset[str]
    defined: frozenset[str]
    # Inline functions and template instances: tens of thousands of long names, so only their checksums are kept.
    weak_checksums: frozenset[int]

    def provides(self, symbol: str) -> bool:
        return symbol in self.defined or _checksum(symbol) in self.weak_checksums


def read_symbols(programs: Sequence[str], object_file: Path) -> ObjectSymbols | None:
    """Asks the first `nm` that knows the object's format.

    For COFF the order is reversed: GNU's takes minutes over many sections, and demangles none of Microsoft's names.
    """
    data = object_file.read_bytes() if object_file.is_file() else b""
    ordered = reversed(programs) if is_coff(data) else programs
    return next(filter(None, (_read_with(nm, object_file, data) for nm in ordered)), None)


def _read_with(nm: str, object_file: Path, data: bytes) -> ObjectSymbols | None:
    def listing(*options: str) -> str | None:
        ran = run_tool([nm, "-g", "-p", *options, object_file])
        return ran.output.replace("\r\n", "\n") if ran.succeeded else None

    if (demangled := listing("-C")) is None:
        return None
    listed = _LISTED.findall(demangled)
    # Only for ELF does nm's letter say that a definition is weak.
    if (is_mach_o := data.startswith(_MACH_O_MAGIC)) or is_coff(data):
        mangled = [name for _, name in _LISTED.findall(listing() or "")]
        details = listing("-m") if is_mach_o else ""
        if details is None or len(mangled) != len(listed):
            return None
        weak = set(_WEAK_IN_MACH_O.findall(details)) if is_mach_o else merged_symbols(data)
        # Mach-O puts an underscore before a name of C.
        listed = [
            ("W" if raw in weak else letter, name.removeprefix("_") if is_mach_o and name == raw else name)
            for (letter, name), raw in zip(listed, mangled, strict=True)
        ]

    def of_type(letters: str) -> Iterable[str]:
        return (name for letter, name in listed if letter in letters)

    return ObjectSymbols(
        frozenset(of_type("U")), frozenset(of_type("TDBRSG")), frozenset(map(_checksum, of_type("WVu")))
    )


def qualified_name(symbol: str) -> tuple[str, ...]:
    """Splits a demangled symbol's name: `("a", "B", "f")` for `int a::B<int>::f(char) const`, and `("a", "B")` for
    `vtable for a::B`."""
    if mangled := _MICROSOFT_NAME.match(symbol):  # only a recent llvm-nm demangles these
        return tuple(reversed(mangled[1].split("@")[:-1]))
    name, count = re.sub(r"\[abi:\w+]|(?<=operator)\W.*", "", symbol), 1
    while count:
        name, count = re.subn(r"<[^<>]*>", "", name)
    return tuple(name.partition("(")[0].rpartition(" ")[2].lstrip("*&").split("::"))


def _checksum(symbol: str) -> int:
    return zlib.crc32(encode(symbol))
