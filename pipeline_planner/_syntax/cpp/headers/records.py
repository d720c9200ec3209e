"""The C++ names that a TableGen file may generate, told from its spelling. Nothing is evaluated."""

import re
from typing import NamedTuple

_PROSE = re.compile(r"\[\{.*?\}\]|//[^\n]*", re.DOTALL)
_DEF = re.compile(r"^\s*def\s+(\w+)\s*:\s*([^{;]*)", re.MULTILINE)
_CLASS_NAME = re.compile(r'\w+\s*<\s*(?:\w+\s*,\s*)?"([A-Z]\w*)"')
_NAMESPACE = re.compile(r'cppNamespace\s*=\s*"(?:::)?([\w:]*\w):*"')
_INCLUDE = re.compile(r'^\s*include\s*"([^"\n]+)"', re.MULTILINE)


class RecordNames(NamedTuple):
    includes: tuple[str, ...]
    namespaces: tuple[str, ...]
    names: tuple[str, ...]
    pass_names: dict[str, str]  # each with the macro that asks for its declaration


def read_record_names(data: bytes) -> RecordNames:
    text = _PROSE.sub(" ", data.decode("latin-1"))
    names: set[str] = set()
    pass_names: dict[str, str] = {}
    for record, parents in _DEF.findall(text):
        if re.match(r"\w*Pass\s*<", parents):
            pass_names |= dict.fromkeys((f"create{record}", f"{record}Options"), f"GEN_PASS_DECL_{record.upper()}")
            continue
        own = record.partition("_")[2] or record
        names.update([record.replace("_", "")] if own.endswith("Dialect") else [own, f"{own}Adaptor"])
        if stem := _CLASS_NAME.match(parents):
            names.update(form.format(stem[1]) for form in ("{}", "{}Attr", "{}Type", "stringify{}", "symbolize{}"))
    namespaces = tuple(dict.fromkeys(_NAMESPACE.findall(text)))
    return RecordNames(tuple(_INCLUDE.findall(text)), namespaces, tuple(sorted(names)), pass_names)
