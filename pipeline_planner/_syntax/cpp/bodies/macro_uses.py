"""Marks the statements of a body that the preprocessor changes, since the parser takes their text as it stands."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from pipeline_planner._base.locations import encode, line_at
from pipeline_planner._syntax.cpp.bodies.nodes import NOTHING, BodyNode, name_node, walk
from pipeline_planner._syntax.cpp.scan import Define
from pipeline_planner._syntax.cpp.text import blank, blank_comments_and_strings, closing_bracket, directives

INCLUDE = "#include"
CONDITION = "#if"

_WORD = re.compile(rb"[A-Za-z_]\w*")
_ASSIGNS = re.compile(rb"(?<![=!<>])=(?!=)|\+\+|--|\w\s*\(")
_ARGUMENTS = re.compile(rb"\s*\(")
_LISTS = ("block", "case")


class PreprocessedSpan(NamedTuple):
    name: str  # or `INCLUDE`, or `CONDITION` for one that divides a statement
    offset: int
    words: tuple[str, ...] = ()  # of its replacement, then of its arguments; `=` if it may assign, or call


def replacement_words(define: Define) -> list[str]:
    """The words that a macro stands for, apart from its parameters; and `=` if it may assign, or call."""
    code = blank_comments_and_strings(encode(define.text))
    parameters, _, replacement = code.partition(b")") if define.has_parameters else (b"", b"", code)
    words = [word for word in _words(replacement) if word not in _words(parameters)]
    return [*words, "="] if _ASSIGNS.search(replacement) else words


def macro_uses(
    data: bytes, body: BodyNode, macros: Collection[str], words_of: Callable[[str], Iterable[str]]
) -> Iterator[PreprocessedSpan]:
    """Where `body` uses one of `macros`, includes a file, or has an `#if` in the middle of a statement."""
    code = blank_comments_and_strings(data[body.start : body.end])
    lines = list(directives(code))
    for directive in lines:
        offset = body.start + directive.start()
        if directive[1] == b"include":
            yield PreprocessedSpan(INCLUDE, offset)
        elif directive[1].startswith((b"if", b"el", b"endif")) and _divides_statement(body, offset):
            yield PreprocessedSpan(CONDITION, offset)
    code = blank(code, (directive.span() for directive in lines))
    if not any(word.decode() in macros for word in set(_WORD.findall(code))):
        return
    for word in _WORD.finditer(code):
        if (name := word[0].decode()) in macros:
            opening = _ARGUMENTS.match(code, word.end())
            end = (opening and closing_bracket(code, opening.end() - 1)) or word.end()
            yield PreprocessedSpan(name, body.start + word.start(), (*words_of(name), *_words(code[word.end() : end])))


def marked(data: bytes, node: BodyNode, use: PreprocessedSpan) -> BodyNode:
    """Returns `node` with a `macro` node around the innermost statement of a block that holds `use`, or in place of a
    use that the parser was not shown."""
    children = list(node.children)
    position = next((i for i, child in enumerate(children) if child.start <= use.offset < child.end), None)
    if position is not None and (inner := marked(data, children[position], use)) is not children[position]:
        children[position] = inner
    elif node.kind not in _LISTS or (node.kind == "case" and position == 0):
        return node
    else:
        first = sum(child.end <= use.offset for child in children)
        held = NOTHING if position is None else children.pop(first)
        start, end = (use.offset, use.offset) if position is None else (held.start, held.end)
        words = map(name_node, use.words)
        children.insert(first, BodyNode("macro", use.name, (held, *words), start, end, line_at(data, use.offset)))
    return node._replace(children=tuple(children))


def _divides_statement(body: BodyNode, offset: int) -> bool:
    """Whether a directive stands in the middle of a statement. A directive may stand between statements, between cases,
    and after any link of a chain that adds passes."""
    around = [node for node in walk(body) if node.start <= offset < node.end]
    innermost = around[-1] if around else body
    is_chain = any(child.kind == "chain" and child.start < offset for child in innermost.children)
    return innermost.kind not in (*_LISTS, "switch", "chain") and not (innermost.kind == "do" and is_chain)


def _words(code: bytes) -> list[str]:
    return [word.decode() for word in _WORD.findall(code)]
