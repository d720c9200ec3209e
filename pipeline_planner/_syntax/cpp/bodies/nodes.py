"""The tree that a body is reduced to.

Expressions:
    string, number, boolean, null, this   `text` is the value
    name          `A::b<T>`: `text` is `A::b`, the children are the template arguments. A type is a name too
    chain         a head followed by links, so that a long run of `.addPass(...)` is flat:
      field         `.text`
      method        `.text<types>(arguments)`: a `list` of the types, then the arguments
      call, braces, index     `(...)`, `{...}`, `[...]`
    list, designated, unary, binary, assign, conditional
    cast          the type, and the value
    lambda        a `group` of parameters, the body, and a `group` of captures, which are `declare` or `bind`.
                  The `text` of that group is the default capture
    other         anything else, as `text`; the children are the names in it

Statements:
    block, group  a group opens no scope
    declare, bind `text` is the variable: its type, then any initialiser (an expression, `call` or `braces`).
                  `bind` is a reference or a pointer. Parameters and fields have this form too
    if            initialiser, condition, then, else
    switch        initialiser, value, cases
    case          label (`null` for `default`), statements
    each          `text` is the variable: range, body
    loop          initialiser, condition, update, body
    try           the block, then each handler's
    goto, label   `text` is the label; the statement after a label is its child
    do, return, break, continue, throw
    broken        text that did not parse; the children are the names in it
    macro         `text` is the macro: the statement that uses it, then the words that it stands for, as names

Placeholders:
    unread        a function's body that has not been parsed yet
    too-deep      code that is nested too deeply to convert
    (empty)       the place of a call that is not written in the code
"""

import json
from collections.abc import Iterator
from typing import Literal, NamedTuple

ExpressionKind = Literal[
    "string", "number", "boolean", "null", "this", "name", "chain", "field", "method", "call", "braces", "index",
    "list", "designated", "unary", "binary", "assign", "conditional", "cast", "lambda", "other",
]  # fmt: skip
StatementKind = Literal[
    "block", "group", "declare", "bind", "if", "switch", "case", "each", "loop", "try", "goto", "label",
    "do", "return", "break", "continue", "throw", "broken", "macro",
]  # fmt: skip
NodeKind = ExpressionKind | StatementKind | Literal["unread", "too-deep", ""]


class BodyNode(NamedTuple):
    kind: NodeKind
    text: str
    children: "tuple[BodyNode, ...]"
    start: int
    end: int
    line: int
    # Of a variable: const, static, pointer, array, unpacked. Of `++` and `--`: postfix. Of `each`: writable.
    # Of a function's return type: indirect, for a reference or a pointer.
    traits: tuple[str, ...] = ()


NOTHING = BodyNode("group", "", (), 0, 0, 0)

_BRACKETS = {"call": "()", "braces": "{}", "list": "{}", "index": "[]"}


def last_name(name: str) -> str:
    return name.rpartition("::")[2]


def name_node(spelled: str) -> BodyNode:
    """A name that is written nowhere, to be looked up."""
    return NOTHING._replace(kind="name", text=spelled)


def walk(node: BodyNode) -> Iterator[BodyNode]:
    """Yields `node` and everything in it, in source order."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.children)


def spell(node: BodyNode) -> str:
    """An expression on one line, without its comments."""
    kind, text, children = node.kind, node.text, node.children
    if kind == "lambda":
        return "[...] {...}"
    if kind == "cast":
        return spell(children[1])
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
