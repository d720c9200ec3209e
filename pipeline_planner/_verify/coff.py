"""Finds the inline functions and template instances of a COFF object, which `nm` lists like any other definition."""

import struct

from pipeline_planner._base.locations import decode

_MACHINES = (0x8664, 0xAA64, 0xA641, 0x14C, 0x1C4)
_BIG_OBJECT = b"\0\0\xff\xff"
_EXTERNAL, _STATIC = 2, 3
# The COMDAT selections other than "no duplicates", which -ffunction-sections gives to ordinary functions.
_MERGING_SELECTIONS = range(2, 8)


def is_coff(data: bytes) -> bool:
    return data.startswith(_BIG_OBJECT) or int.from_bytes(data[:2], "little") in _MACHINES


def merged_symbols(data: bytes) -> set[str]:
    """The mangled names of the symbols of which the linker keeps one copy."""
    is_big = data.startswith(_BIG_OBJECT)
    start, count = struct.unpack_from("<II", data, 48 if is_big else 8)
    record = struct.Struct("<8sIIHBB" if is_big else "<8sIHHBB")
    strings = start + count * record.size
    merged_sections, externals = set(), []
    position = start
    while position < strings:
        name, _, section, kind, storage, auxiliaries = record.unpack_from(data, position)
        position += record.size
        if storage == _EXTERNAL:
            if name.startswith(bytes(4)):
                offset = strings + int.from_bytes(name[4:], "little")
                name = data[offset : data.index(b"\0", offset)]
            externals.append((decode(name.rstrip(b"\0")), section))
        # A section's own symbol is followed by a record that holds its selection.
        elif storage == _STATIC and auxiliaries and not kind and data[position + 14] in _MERGING_SELECTIONS:
            merged_sections.add(section)
        position += auxiliaries * record.size
    return {name for name, section in externals if section in merged_sections}
