"""The op classes that a C++ file names."""

import re
from typing import NamedTuple

from pipeline_planner._base.locations import decode
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings

_NAME = re.compile(rb"[\w:]++")
_USING_NAMESPACE = re.compile(rb"using\s+namespace\s+([\w:]+)")


class OpNames(NamedTuple):
    spelled: tuple[str, ...]  # `linalg::GenericOp`, once each
    used_namespaces: tuple[str, ...]


def read_op_names(data: bytes) -> OpNames:
    code = blank_comments_and_strings(data)
    names = set()
    for word in set(_NAME.findall(code)):
        parts = decode(word).strip(":").split("::") if b"Op" in word else []
        if last := next((n for n, part in enumerate(parts, 1) if part.endswith("Op") and part[0].isupper()), None):
            names.add("::".join(parts[:last]))
    return OpNames(tuple(sorted(names)), tuple(decode(name).strip(":") for name in _USING_NAMESPACE.findall(code)))
