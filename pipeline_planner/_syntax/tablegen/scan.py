"""The little that is needed of a TableGen file to decide whether to parse it."""

import re
from typing import NamedTuple

from pipeline_planner._base.locations import decode

_INCLUDE = re.compile(rb'^(?:\xef\xbb\xbf)?[ \t]*include[ \t]*"([^"\n]+)"', re.MULTILINE)
_PASS_CLASS = re.compile(rb"Pass(?:Base)?\s*<")
_OP_CLASS = re.compile(rb"Op\w{0,20}\s*<")


class TableGenScan(NamedTuple):
    includes: tuple[str, ...]
    names_pass_class: bool
    names_op_class: bool


def scan_tablegen(data: bytes) -> TableGenScan:
    includes = tuple(decode(spelled) for spelled in _INCLUDE.findall(data))
    return TableGenScan(includes, bool(_PASS_CLASS.search(data)), bool(_OP_CLASS.search(data)))
