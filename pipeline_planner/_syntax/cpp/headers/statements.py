"""What a statement declares, told from its head: the text before its `{` or `;`, without comments and literals."""

import re
from typing import NamedTuple

_ARGUMENTS = r"\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)"
_MACRO_CALL = re.compile(rf"\b[A-Z][A-Z0-9]*+_[A-Z0-9_]++\s*({_ARGUMENTS})")
_DECORATION = re.compile(
    rf"\[\[.*?\]\]|\b(?:[A-Z][A-Z0-9]*+_[A-Z0-9_]++|alignas|__attribute__|static_assert)\s*{_ARGUMENTS}"
    r"|\b(?:LLVM|MLIR)_[A-Z_]++(?!\w)|\b(?:public|protected|private)\s*:(?!:)",
    re.DOTALL,
)
_DECLTYPE = re.compile(rf"\bdecltype\s*{_ARGUMENTS}")
_TEMPLATE = re.compile(r"\s*template\s*<")
_ANGLE = re.compile(rf"{_ARGUMENTS}|->|[<>]")
_NAMESPACE = re.compile(r"\s*(?:(inline\s+)?namespace\b([\w\s:]*)|extern\s*)")
_CLASS = re.compile(
    r"\s*(?:typedef\s+)?(enum\s+(?:class|struct)|class|struct|union|enum)\b\s*((?:::)?(?:\w++::)*+)(\w*+)\s*"
    r"(?:<(.*?)>\s*)?(?:final\s*)?(?::(?!:).*)?",
    re.DOTALL,
)
_ALIAS = re.compile(r"\s*(?:using|namespace)\s+(\w+)\s*=(.*)", re.DOTALL)
_USING = re.compile(r"\s*using\s+(?:typename\s+)?([\w:]*::(\w+))\s*")
_TYPEDEF = re.compile(r"\s*typedef\b(.*?)(?:\(\s*\*\s*(\w+)\s*\).*|\b(\w+)\s*)", re.DOTALL)
_DECLARATOR = re.compile(r"(\w++)\s*+(\(|=|\[|\Z)|<")
_OPERATOR = re.compile(r"(?<!::)\boperator\b\s*+([^\s(]*)[^(]*\((.*)", re.DOTALL)
_TYPE_NAME = re.compile(r"\b(?:[A-Z]\w*[a-z]\w*+|(?<=std::)\w++|[a-z]+_(?:range|ostream))")
_QUALIFIED_NAME = re.compile(r"(?:::)?(?:\w++::)*+[A-Za-z_]\w*+")
_ENUMERATOR = re.compile(r"(?:^|,)\s*([A-Za-z_]\w*)")


class ClassHead(NamedTuple):
    key: str  # `class`, `enum`, `enum class`, …
    name: str
    is_qualified: bool
    arguments: str | None  # of a specialization


class Declarator(NamedTuple):
    name: str
    type: str  # all that stands before the name, or what an alias stands for
    parameters: str | None = None  # of a function


def without_macros(head: str) -> str:
    """The head without attributes, access labels, template parameters and what looks like a macro."""
    head = _DECLTYPE.sub(" auto ", _DECORATION.sub(" ", head))
    while opening := _TEMPLATE.match(head):
        head = head[_after_angles(head, opening.end()) :]
    return head


def macro_arguments(head: str) -> list[str]:
    """The type names given to macros, which may declare them."""
    return [name for arguments in _MACRO_CALL.findall(head) if "::" not in arguments for name in type_names(arguments)]


def namespace_opened(head: str) -> list[str] | None:
    """Returns the names of the namespace that a block opens. There are none for a block whose contents belong to the
    namespace around it."""
    found = _NAMESPACE.fullmatch(head)
    return None if found is None else [] if found[1] else re.findall(r"\w+", found[2] or "")


def class_declared(head: str) -> ClassHead | None:
    found = _CLASS.fullmatch(head)
    return ClassHead(found[1], found[3], bool(found[2]), found[4]) if found else None


def alias_declared(head: str) -> Declarator | None:
    if found := _ALIAS.fullmatch(head):
        return Declarator(found[1], found[2])
    if found := _USING.fullmatch(head):
        return Declarator(found[2], found[1])
    found = _TYPEDEF.fullmatch(head)
    return Declarator(found[2] or found[3], found[1]) if found else None


def operator_declared(head: str) -> Declarator | None:
    found = _OPERATOR.search(head)
    return Declarator(found[1], head[: found.start()], found[2]) if found else None


def value_declared(head: str) -> Declarator | None:
    """A function or a variable."""
    position = 0
    while found := _DECLARATOR.search(head, position):
        if found[1] is None:
            position = _after_angles(head, found.end())
        elif found[2] == "(":
            parameters, _, trailing = head[found.end() :].rpartition(")")
            return Declarator(found[1], trailing.partition("->")[2] + " " + head[: found.start()], parameters)
        else:
            return None if head.split()[0] == "using" else Declarator(found[1], head[: found.start()])
    return None


def enumerators(body: str) -> list[str]:
    return _ENUMERATOR.findall(body)


def type_names(text: str) -> tuple[str, ...]:
    """The unqualified words that are spelled as types are."""
    return tuple(dict.fromkeys(_TYPE_NAME.findall(text)))


def qualified_names(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_QUALIFIED_NAME.findall(text)))


def _after_angles(text: str, start: int) -> int:
    """Where the template argument list that is open at `start` ends."""
    depth = 1
    for token in _ANGLE.finditer(text, start):
        if (depth := depth + (token[0] == "<") - (token[0] == ">")) == 0:
            return token.end()
    return len(text)
