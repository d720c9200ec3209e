"""The tree that a body is reduced to.

Expressions:
    string, number, boolean, null, this   `text` is the value
    name          `A::b<T>`: `text` is `A::b`, the children are the template arguments. A type is a name too
    chain         a head followed by links, so that a long run of `.addPass(...)` is flat:
      field         `.text`
      method        `.text<types>(arguments)`: a `list` of the types, then the arguments
      call, braces, index     `(...)`, `{...}`, `[...]`
    list, designated, unary, binary, assign, conditional
    lambda        a `group` of parameters, and the body
    other         anything else, as `text`

Statements:
    block, group  a group opens no scope
    declare, bind `text` is the variable: its type, then any initialiser (an expression, `call` or `braces`).
                  `bind` is a reference or a pointer. Parameters and fields have this form too
    if            initialiser, condition, then, else
    switch        initialiser, value, cases
    case          label (`null` for `default`), statements
    each          `text` is the variable: range, body
    loop          initialiser, condition, update, body
    do, return, break, continue
    broken        text that did not parse
"""

import json
from collections.abc import Iterator
from typing import NamedTuple


class Node(NamedTuple):
    kind: str
    text: str
    children: "tuple[Node, ...]"
    start: int
    end: int
    line: int


NOTHING = Node("group", "", (), 0, 0, 0)

_BRACKETS = {"call": "()", "braces": "{}", "list": "{}", "index": "[]"}


def last_name(name: str) -> str:
    return name.rpartition("::")[2]


def name_node(spelled: str) -> Node:
    """A name that is written nowhere, to be looked up."""
    return NOTHING._replace(kind="name", text=spelled)


def walk(node: Node) -> Iterator[Node]:
    """`node` and everything in it, in source order."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.children)


def spell(node: Node) -> str:
    """An expression on one line, without its comments."""
    kind, text, children = node.kind, node.text, node.children
    if kind == "lambda":
        return "[...] {...}"
    parts = [spell(child) for child in children]
    if kind in _BRACKETS:
        return ", ".join(parts).join(_BRACKETS[kind])
    if kind in ("unary", "binary", "conditional"):
        parts = [f"({p})" if c.kind in ("binary", "conditional") else p for c, p in zip(children, parts, strict=True)]
    match kind:
        case "string":
            return json.dumps(text, ensure_ascii=False)
        case "name":
            return f"{text}<{', '.join(parts)}>" if parts else text
        case "chain":
            return "".join(parts)
        case "field":
            return f".{text}"
        case "method":
            types = f"<{parts[0][1:-1]}>" if children[0].children else ""
            return f".{text}{types}({', '.join(parts[1:])})"
        case "designated":
            return f".{text} = {parts[0]}"
        case "unary":
            return text + parts[0]
        case "binary" | "assign":
            return f" {text} ".join(parts)
        case "conditional":
            return "{} ? {} : {}".format(*parts)
    return text
