"""Reads and makes single nodes of libcst.

libcst is given one character for each byte of a file, so that any encoding survives and a column is a byte offset.
"""

from __future__ import annotations

import ast
import json
import re
import warnings
from collections.abc import Iterator

from pipeline_planner._base.locations import decode, encode
from pipeline_planner._syntax.bazel import cst

# libcst would end a line at a carriage return that no line feed follows.
_STRAY_RETURN = "\ue00d"


def to_code(data: bytes) -> str:
    return re.sub(r"\r(?!\n)", _STRAY_RETURN, data.decode("latin-1"))


def to_bytes(code: str) -> bytes:
    return code.replace(_STRAY_RETURN, "\r").encode("latin-1")


def string(text: str) -> cst.SimpleString:
    return cst.SimpleString(to_code(encode(json.dumps(text, ensure_ascii=False))))


def argument(name: str, value: cst.BaseExpression) -> cst.Arg:
    return cst.Arg(value, cst.Name(name), cst.AssignEqual())


def text_of(node: cst.CSTNode) -> str | None:
    """The value of a string literal."""
    if isinstance(node, cst.ConcatenatedString):
        left, right = text_of(node.left), text_of(node.right)
        return None if left is None or right is None else left + right
    if not isinstance(node, cst.SimpleString) or "b" in node.prefix:
        return None
    raw = to_bytes(node.raw_value)
    if b"\\" not in raw or "r" in node.prefix:
        return decode(raw)
    with warnings.catch_warnings(action="ignore"):
        return str(ast.literal_eval(to_bytes(node.value).decode(errors="replace")))


def texts_of(node: cst.List) -> list[str | None]:
    return [text_of(element.value) for element in node.elements]


def name_of(item: cst.Arg) -> str:
    """An argument's keyword, if it has one."""
    return item.keyword.value if item.keyword else ""


def keyword_of(call: cst.Call, name: str) -> cst.Arg | None:
    return next((item for item in call.args if name_of(item) == name), None)


def positional(call: cst.Call) -> list[cst.BaseExpression]:
    return [item.value for item in call.args if not item.keyword and not item.star]


def callee(call: cst.Call) -> str:
    """`f` for both `f(...)` and `native.f(...)`."""
    match call.func:
        case cst.Name(value=name) | cst.Attribute(attr=cst.Name(value=name)):
            return name
    return ""


def branches_of(node: cst.CSTNode) -> Iterator[tuple[str | None, cst.BaseExpression]]:
    """The keys and values of a `select()`."""
    match node:
        case cst.Call(args=[cst.Arg(value=cst.Dict(elements=elements), keyword=None), *_]):
            for element in elements:
                yield text_of(element.key) if isinstance(element, cst.DictElement) else None, element.value
