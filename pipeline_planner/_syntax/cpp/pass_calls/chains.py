"""A statement that adds passes, read as a receiver and the links chained to it.

FunctionLikeNest(passManager)      the receiver; `passManager` is its manager
    .addPass(createFooPass)        a link
    .addPredicatedPass(on, createBarPass);
"""

import functools
import operator
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from tree_sitter import Node

from pipeline_planner._base.locations import Span
from pipeline_planner._edits.edit import Edit, in_order
from pipeline_planner._syntax.cpp.parsed import parts, text_of

FUNCTIONS = ("function_definition", "lambda_expression")
_CONSTRUCTORS = ("identifier", "qualified_identifier", "lambda_expression", "template_function", "pointer_expression")


class CallFile(NamedTuple):
    """A parsed C++ file. The tree is of its masked text, so text is read from `data`."""

    path: str
    data: bytes
    root: Node
    quote: Callable[[Span], bytes]  # text that is to be put elsewhere; join it with `+` or `concatenated`
    # The tree's functions that a name may call, or the constructors and destructor of the class that it names.
    definitions: "Callable[[Node], Sequence[tuple[CallFile, Node]]]" = lambda _: ()
    macros_naming: Callable[[str], Collection[str]] = lambda _: ()  # the tree's macros whose expansion holds a word

    def text(self, where: Node | Span) -> bytes:
        return (span_of(where) if isinstance(where, Node) else where).of(self.data)

    def quote_edited(self, span: Span, edits: Iterable[Edit]) -> bytes:
        pieces, position = [], span.start
        for edit in in_order(edits):
            pieces += [self.quote(Span(position, edit.start)), edit.text]
            position = edit.end
        return concatenated([*pieces, self.quote(Span(position, span.end))])


class Link(NamedTuple):
    method: str
    span: Span  # from the dot to the closing bracket
    arguments: tuple[Node, ...]
    nest: Node | None  # the `<Op>` of `addNestedPass<Op>`
    helper: Literal["", "manager", "nest"] = ""  # for the call of a helper, what it is handed

    @property
    def adds_pass(self) -> bool:
        return bool(self.helper) or (self.method.startswith("add") and bool(self.arguments))

    @property
    def takes_constructor(self) -> bool:
        """Whether the call takes a pass's factory and not a pass. A nest over several ops needs a pass for each, so it
        takes `createFooPass`, not `createFooPass()`."""
        return self.helper == "nest" if self.helper else self.arguments[-1].type in _CONSTRUCTORS


class CallChain(NamedTuple):
    statement: Node
    receiver: Span
    manager: Node | None  # the variable that the receiver starts from
    links: tuple[Link, ...]

    @property
    def is_wrapped(self) -> bool:
        """Whether the receiver nests the manager, as `Nest(pm)` and `pm.nest<Op>()` do."""
        return self.manager is None or span_of(self.manager) != self.receiver

    @property
    def head(self) -> Node:
        """The receiver's expression."""
        return next(node for node in descendants(self.statement) if span_of(node) == self.receiver)

    @property
    def nests(self) -> int:
        """How many nests the receiver opens."""
        links, core = unchain(self.head)
        return sum(link.method.startswith("nest") for link in links) + (
            self.manager is not None and core != self.manager
        )

    @property
    def wrapper(self) -> str:
        """The wrapper's name: `Nest`, when the receiver is `Nest(pm)`."""
        callee = self.head.child_by_field_name("function")
        return text_of(callee) if self.manager and callee and callee.type == "identifier" else ""


class ChainedCall(NamedTuple):
    chain: CallChain
    link: Link


def concatenated(pieces: Iterable[bytes]) -> bytes:
    """Joins pieces of text. Unlike `bytes.join`, this lets quoted text keep track of where it came from."""
    return functools.reduce(operator.add, pieces, b"")


def span_of(node: Node) -> Span:
    return Span(node.start_byte, node.end_byte)


def string_of(node: Node) -> str:
    """What stands between the quotes of a literal, or of several in a row; empty for any other expression."""
    pieces = descendants(node) if node.type in ("string_literal", "concatenated_string") else ()
    return "".join(text_of(piece) for piece in pieces if piece.type in ("string_content", "escape_sequence"))


def ancestors(node: Node) -> Iterator[Node]:
    """Yields the nodes around `node`, from its parent outwards."""
    while node.parent is not None:
        node = node.parent
        yield node


def descendants(node: Node) -> Iterator[Node]:
    """Yields `node` and everything named below it, in the order of the text."""
    todo = [node]
    while todo:
        yield (current := todo.pop())
        todo += reversed(current.named_children)


def holds(outer: Node | Span, inner: Node | Span) -> bool:
    outer, inner = (span_of(where) if isinstance(where, Node) else where for where in (outer, inner))
    return outer.start <= inner.start and inner.end <= outer.end


def function_around(node: Node) -> Node | None:
    return next((outer for outer in ancestors(node) if outer.type in FUNCTIONS), None)


def function_at(file: CallFile, offset: int) -> Node | None:
    node = file.root.descendant_for_byte_range(offset, offset + 1)
    return node and function_around(node)


def body_of(function: Node) -> Node:
    return function.child_by_field_name("body") or function


def statement_at(file: CallFile, offset: int) -> Node | None:
    """The innermost expression statement around `offset`."""
    return next(_statements_around(file, offset), None)


def call_at(file: CallFile, offset: int) -> ChainedCall | None:
    """The link around `offset`; None when there is none, or its statement did not parse."""
    for statement in _statements_around(file, offset):
        if chain := read_chain(statement):
            for link in chain.links:
                if link.adds_pass and link.span.start <= offset < link.span.end:
                    return None if statement.has_error else ChainedCall(chain, link)
    return None


def plain_call(statement: Node) -> Node | None:
    """The name that is called, when `statement` is `name();`."""
    call = parts(statement)[0] if statement.type == "expression_statement" and parts(statement) else None
    if call is None or call.type != "call_expression" or parts(call.child_by_field_name("arguments")):
        return None
    return parts(call)[0] if parts(call)[0].type != "field_expression" else None


def chains_in(node: Node) -> list[CallChain]:
    return [chain for inner in descendants(node) if (chain := read_chain(inner))]


def read_chain(statement: Node) -> CallChain | None:
    """Reads `statement` as a chain; None unless it is a chain of method calls that adds a pass."""
    if statement.type != "expression_statement" or not (expression := parts(statement)):
        return None
    links, core = unchain(expression[0])
    first = next((index for index, link in enumerate(links) if link.adds_pass), None)
    if first is None or not any("Pass" in link.method for link in links):
        return None
    receiver = Span(core.start_byte, links[first - 1].span.end if first else core.end_byte)
    return CallChain(statement, receiver, variable_of(core), tuple(links[first:]))


def nesting_of(declaration: Node) -> tuple[Node, Node, int] | None:
    """Reads `auto &inner = pm.nest<A>().nest<B>();` into the initial value, the variable `pm`, and the number of
    nests."""
    declarator = declaration.child_by_field_name("declarator")
    value = declarator.child_by_field_name("value") if declarator else None
    if value is None:
        return None
    links, core = unchain(value)
    is_nesting = links and core.type == "identifier" and all(link.method.startswith("nest") for link in links)
    return (value, core, len(links)) if is_nesting else None


def _statements_around(file: CallFile, offset: int) -> Iterator[Node]:
    if node := file.root.descendant_for_byte_range(offset, offset + 1):
        yield from (outer for outer in ancestors(node) if outer.type == "expression_statement")


def unchain(node: Node) -> tuple[list[Link], Node]:
    """The method calls of `core.a().b()` in order, and `core`."""
    links = []
    while node.type == "call_expression":
        callee, arguments = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        if callee is None or arguments is None or callee.type != "field_expression":
            break
        inner, dot, field = (callee.child_by_field_name(name) for name in ("argument", "operator", "field"))
        if inner is None or dot is None or field is None:
            break
        name = next((leaf for leaf in descendants(field) if leaf.type == "field_identifier"), field)
        nest = next((leaf for leaf in descendants(field) if leaf.type == "template_argument_list"), None)
        links.append(Link(text_of(name), Span(dot.start_byte, node.end_byte), tuple(parts(arguments)), nest))
        node = inner
    return links[::-1], node


def variable_of(core: Node) -> Node | None:
    """Finds a receiver's variable: `pm`, in `pm` and in `Nest(pm)`."""
    if core.type == "call_expression" and (arguments := core.child_by_field_name("arguments")):
        core = only[0] if len(only := parts(arguments)) == 1 else core
    return core if core.type == "identifier" else None
