"""Constants, as C++, TableGen and a command line write them."""

import re
from typing import Literal

from pipeline_planner._pipelines.terms import Apply, Enumerator, Term, Unknown

EMPTY_LIST = Apply("list", ())

_INTEGER_TYPE = re.compile(r"(?:std::)?(?:u?int\d*(?:_t)?|size_t|(?:unsigned|signed|long|short)(?: \w+)*)")
TypeKind = Literal["bool", "int", "float", "string", "list", "enum", ""]
"""What a value of some C++ type can be; empty for a type that is not modelled."""

_KINDS: dict[str, TypeKind] = {
    "bool": "bool",
    "float": "float",
    "double": "float",
    "string": "string",
    "string_view": "string",
    "StringRef": "string",
    "StringLiteral": "string",
    "Twine": "string",
    "vector": "list",
    "array": "list",
    "initializer_list": "list",
    "SmallVector": "list",
    "SmallVectorImpl": "list",
    "ArrayRef": "list",
}
_ZEROS: dict[str, Term] = {"bool": False, "int": 0, "float": 0.0, "string": "", "list": EMPTY_LIST}


def kind_of_type(name: str) -> TypeKind:
    """Classifies a C++ type as bool, int, float, string or list; empty for any other."""
    return "int" if _INTEGER_TYPE.fullmatch(name) else _KINDS.get(name.partition("<")[0].rpartition("::")[2], "")


def converted(value: Term, type_name: str) -> Term:
    """A number as a variable of this C++ type holds it. One that does not fit is not known."""
    if not isinstance(value, int | float):
        return value
    kind = kind_of_type(type_name)
    if kind != "int":
        return bool(value) if kind == "bool" else float(value) if kind == "float" else value
    width = re.search(r"\d+", type_name)
    bits = int(width[0]) if width else 16 if "short" in type_name else 64 if re.search("long|size", type_name) else 32
    lowest = 0 if re.search("uint|unsigned|size_t", type_name) else -(1 << bits - 1)
    return int(value) if lowest <= value < lowest + (1 << bits) else Unknown(f"({type_name}){value}")


def zero_of(kind: TypeKind) -> Term:
    return _ZEROS.get(kind)


def number(text: str) -> Term:
    digits = text.replace("'", "").lower()
    try:
        if re.fullmatch(r"[-+]?(0x[0-9a-f]{1,16}|0b[01]{1,64}|[0-9]{1,20})[ulz]*", digits):
            digits = digits.rstrip("ulz")
            return int(digits, 8 if re.fullmatch(r"[-+]?0[0-7]+", digits) else 0)
        if re.fullmatch(r"[-+]?[0-9.]{1,40}(e[-+]?[0-9]{1,2})?[fl]?", digits):
            return float(digits.rstrip("fl"))
    except ValueError:
        pass
    return Unknown(text)


def constant(text: str) -> Term:
    """The C++ that a TableGen option gives as its default."""
    text = re.sub(r"/\*.*?\*/", "", text).strip()
    if text in ("true", "false"):
        return text == "true"
    if quoted := re.fullmatch(r'(?:std::string\()?"([^"\\]*)"\)?', text):
        return quoted[1]
    if qualified := re.fullmatch(r"(?:::)?(?:\w+::)+(\w+)", text):
        return Enumerator(qualified[1])
    return number(text)
