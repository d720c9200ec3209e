"""A selection as code that stands on its own: its calls, inside copies of the guards around them."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from tree_sitter import Node

from pipeline_planner._base.locations import Span, line_start
from pipeline_planner._edits.edit import Edit
from pipeline_planner._syntax.cpp.parsed import parts
from pipeline_planner._syntax.cpp.pass_calls import layout
from pipeline_planner._syntax.cpp.pass_calls.chains import (
    CallChain,
    CallFile,
    Link,
    body_of,
    concatenated,
    descendants,
    holds,
    span_of,
)
from pipeline_planner._syntax.cpp.pass_calls.cutting import link_start, negated, statement_start
from pipeline_planner._syntax.cpp.pass_calls.selection import Selection, branches, is_early_return


class Spelling(NamedTuple):
    """How a chain is written at its destination."""

    receiver: bytes
    method: bytes = b""  # such as `.addPass`, for every link; when empty, the links stay as they are written
    takes_constructor: bool = False


class CopiedCalls(NamedTuple):
    statements: bytes
    # When it is one chain and nothing else, it can also join a chain that has the same receiver.
    receiver: bytes = b""
    links: bytes = b""


def copy(file: CallFile, selection: Selection, spell: Callable[[CallChain], Spelling]) -> CopiedCalls:
    copier = _Copier(file, selection, spell)
    statements = copier.function()
    chain, *others = {call.chain.statement: call.chain for call in selection.links.values()}.values()
    links, spelling = copier.selected(chain), copier.spelling(chain)
    is_bare = not (others or selection.supporting or selection.conditions(chain.statement) or links[0].helper)
    is_chained = not spelling.method or (spelling.takes_constructor and all(len(n.arguments) == 1 for n in links))
    is_conditional = any(layout.conditionals(file.data, selection.function.start_byte, n.span.start) for n in links)
    if not (is_bare and is_chained) or is_conditional:
        return CopiedCalls(statements)
    comment = copier.comment(chain.statement) if selection.empties(chain.statement) else b""
    return CopiedCalls(statements, spelling.receiver, comment + _lines([copier.link(chain, link) for link in links]))


def guarded(file: CallFile, guards: Selection, statement: Node, inner: CopiedCalls) -> CopiedCalls:
    """Puts `inner` under the conditions that `statement`, the call of a helper, is under."""
    statements = _Copier(file, guards, lambda _: Spelling(b""), (statement, inner.statements)).function()
    return inner if statements == inner.statements else CopiedCalls(statements)


def together(copies: Sequence[CopiedCalls]) -> CopiedCalls:
    if len(copies) == 1:
        return copies[0]
    return CopiedCalls(_lines([each.statements + b"\n" for each in copies[:-1]] + [copies[-1].statements]))


class _Copier(NamedTuple):
    file: CallFile
    selection: Selection
    spell: Callable[[CallChain], Spelling]
    stand_in: tuple[Node, bytes] | None = None

    def spelling(self, chain: CallChain) -> Spelling:
        """Links that suit the destination as they are written stay so, with their predicates."""
        spelling, links = self.spell(chain), self.selected(chain)
        is_alike = spelling.takes_constructor and all(link.takes_constructor and not link.nest for link in links)
        return spelling._replace(method=b"") if is_alike and spelling.method == b".addPass" else spelling

    def function(self) -> bytes:
        body = body_of(self.selection.function)
        text = self.block(body, parts(body))
        # Braces keep the locals from clashing with those of the function that they are inserted into.
        declares = any(not self.selection.conditions(statement) for statement in self.selection.supporting)
        return _braced(b"", text) if declares else text

    def block(self, parent: Node, statements: Sequence[Node]) -> bytes:
        pieces = []
        for index, statement in enumerate(statements):
            if text := self.statement(statement):
                pieces.append(_conditional(self.file, parent.start_byte, statement.start_byte, text))
            elif is_early_return(statement) and not self.selection.stays_behind(statement):
                if rest := self.block(parent, statements[index + 1 :]):
                    pieces.append(_braced(self.opposite(statement), rest))
                break
        return _lines(pieces)

    def statement(self, statement: Node) -> bytes:
        if self.stand_in and statement == self.stand_in[0]:
            return self.stand_in[1]
        if not (self.selection.reaches_into(statement) or (self.stand_in and holds(statement, self.stand_in[0]))):
            return b""
        is_braced = statement.type == "compound_statement"
        if statement in self.selection.supporting or (self.selection.empties(statement) and not is_braced):
            return self.whole(statement)
        if chain := self.selection.chain_of(statement):
            return self.chain(chain)
        if statement.type == "if_statement":
            return self.guard(statement)
        comment = self.comment(statement) if self.selection.empties(statement) else b""
        return comment + self.block(statement, parts(statement))

    def whole(self, statement: Node) -> bytes:
        inner = () if statement in self.selection.supporting else descendants(statement)
        chains = filter(None, map(self.selection.chain_of, inner))
        text = self.file.quote_edited(span_of(statement), [Edit(*span_of(c.statement), self.chain(c)) for c in chains])
        return self.comment(statement) + text + layout.trailing_comment(self.file.data, statement.end_byte)

    def guard(self, statement: Node) -> bytes:
        then, otherwise = (self.statement(branch) if branch else b"" for branch in branches(statement))
        for branch, text, other in zip(branches(statement), (then, otherwise), (otherwise, then), strict=True):
            if branch and self.selection.stays_within(branch) and not other:
                return text
        if not then:
            return _braced(self.opposite(statement), otherwise)
        condition = statement.child_by_field_name("condition") or statement
        text = _braced(b"if " + self.file.quote(span_of(condition)) + b" ", then)
        return _braced(text + b" else ", otherwise) if otherwise else text

    def opposite(self, statement: Node) -> bytes:
        before, span, after = negated(statement.child_by_field_name("condition") or statement)
        return b"if (" + before + self.file.quote(span) + after + b") "

    def chain(self, chain: CallChain) -> bytes:
        spelling, start = self.spelling(chain), chain.statement.start_byte
        if chain.links[0].helper:
            nest = spelling.method.removeprefix(b".addNestedPass") if b"<" in spelling.method else b""
            handed = spelling.receiver + (b".nest" + nest + b"()" if nest else b"")
            return self.file.quote_edited(span_of(chain.statement), [Edit(*chain.receiver, handed)])
        if spelling.method:
            return _lines(list(self.respelled(chain, spelling)))
        if self.selection.empties(chain.statement):
            return spelling.receiver + self.file.quote(Span(chain.receiver.end, chain.statement.end_byte))
        pieces = []
        for _, group in groupby(
            self.selected(chain), lambda n: layout.conditionals(self.file.data, start, n.span.start)
        ):
            *links, last = group
            text = _lines([spelling.receiver, *(self.link(chain, n) for n in links), self.link(chain, last, b";")])
            pieces.append(_conditional(self.file, start, last.span.start, text))
        return _lines(pieces)

    def respelled(self, chain: CallChain, spelling: Spelling) -> Iterator[bytes]:
        """A statement for each link, since a plain pass manager neither chains nor takes predicates."""
        for link in self.selected(chain):
            text = spelling.receiver + spelling.method + b"(" + _argument(self.file, link, spelling) + b");"
            if len(link.arguments) > 1:
                text = _braced(b"if (" + self.file.quote(span_of(link.arguments[0])) + b") ", text)
            text = self.link_comment(chain, link) + text + self.link_trailer(chain, link)
            yield _conditional(self.file, chain.statement.start_byte, link.span.start, text)

    def link(self, chain: CallChain, link: Link, end: bytes = b"") -> bytes:
        spelling = self.spelling(chain)
        respelled = spelling.method and spelling.method + b"(" + _argument(self.file, link, spelling) + b")"
        return (
            self.link_comment(chain, link)
            + (respelled or self.file.quote(link.span))
            + end
            + self.link_trailer(chain, link)
        )

    def link_comment(self, chain: CallChain, link: Link) -> bytes:
        return _comment(self.file, link_start(self.file, chain, link), link.span.start)

    def link_trailer(self, chain: CallChain, link: Link) -> bytes:
        ends_a_kept_chain = link is chain.links[-1] and not self.selection.empties(chain.statement)
        return layout.trailing_comment(self.file.data, chain.statement.end_byte if ends_a_kept_chain else link.span.end)

    def comment(self, statement: Node) -> bytes:
        return _comment(self.file, statement_start(self.file, statement), statement.start_byte)

    def selected(self, chain: CallChain) -> list[Link]:
        return [link for link in chain.links if link.span in self.selection.links]


def _comment(file: CallFile, start: int, code: int) -> bytes:
    lines = file.data[start : line_start(file.data, code)].splitlines()
    return b"".join(line.lstrip() + b"\n" for line in lines)


def _argument(file: CallFile, link: Link, spelling: Spelling) -> bytes:
    """The link's pass, as a constructor or as an instance."""
    argument = link.arguments[-1]
    text = file.quote(span_of(argument))
    if link.takes_constructor == spelling.takes_constructor:
        return text
    if spelling.takes_constructor:
        callee, given = argument.child_by_field_name("function"), argument.child_by_field_name("arguments")
        if callee and given and not parts(given) and b"<" not in file.text(callee):
            return file.quote(span_of(callee))
        return b"[&]() { return " + text + b"; }"
    body = body_of(argument).named_children if argument.type == "lambda_expression" else []
    if [node.type for node in body] == ["return_statement"]:
        return file.quote(span_of(parts(body[0])[0]))
    return text + b"()"


def _conditional(file: CallFile, start: int, offset: int, text: bytes) -> bytes:
    for directives in reversed(layout.conditionals(file.data, start, offset)):
        text = _lines([*directives, text, b"#endif"])
    return text


def _braced(head: bytes, body: bytes) -> bytes:
    return head + b"{\n" + body + b"\n}"


def _lines(lines: Sequence[bytes]) -> bytes:
    return concatenated([piece for line in lines for piece in (b"\n", line)][1:])
