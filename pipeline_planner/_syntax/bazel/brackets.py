"""Inserts and deletes the items between a pair of brackets, with their commas and comments."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from pipeline_planner._syntax.bazel import cst
from pipeline_planner._syntax.bazel.nodes import to_code
from pipeline_planner._syntax.build.comments import NO_COMMENTS, Comments

INDENT = "    "

Bracketed: TypeAlias = "cst.List | cst.Dict | cst.Call"
Item: TypeAlias = "cst.BaseElement | cst.BaseDictElement | cst.Arg"


class Brackets:
    """The items of a list, dict or call, and the gaps around them: gap `i` is the white space before item `i`."""

    def __init__(self, node: Bracketed) -> None:
        self._node = node
        self.items: list[Item] = list(node.args if isinstance(node, cst.Call) else node.elements)
        if isinstance(node, cst.Call):
            self._gaps = [node.whitespace_before_args, *map(_gap_after, self.items)]
        else:
            opening, closing = (
                (node.lbracket, node.rbracket) if isinstance(node, cst.List) else (node.lbrace, node.rbrace)
            )
            self._gaps = [opening.whitespace_after, *map(_gap_after, self.items[:-1])]
            self._gaps += [closing.whitespace_before] if self.items else []

    def node(self) -> Bracketed:
        node, first, last = self._node, self._gaps[0], self._gaps[-1]
        items = [_followed_by(item, gap) for item, gap in zip(self.items, self._gaps[1:], strict=True)]
        if isinstance(node, cst.Call):
            return node.with_changes(whitespace_before_args=first, args=items)
        # libcst gives the last gap of a list or dict to the closing bracket.
        nothing = cst.SimpleWhitespace("")
        items[-1:] = [_followed_by(item, nothing) for item in items[-1:]]
        last = last if items else nothing
        if isinstance(node, cst.List):
            return node.with_changes(
                lbracket=cst.LeftSquareBracket(first), elements=items, rbracket=cst.RightSquareBracket(last)
            )
        return node.with_changes(lbrace=cst.LeftCurlyBrace(first), elements=items, rbrace=cst.RightCurlyBrace(last))

    def starts_line(self, index: int) -> bool:
        """Of an item, or with the index past the last one, of the closing bracket."""
        return isinstance(self._gaps[index], cst.ParenthesizedWhitespace)

    def owns_lines(self, index: int) -> bool:
        return self.starts_line(index) and self.starts_line(index + 1)

    def has_comments(self) -> bool:
        commas = (item.comma.whitespace_before for item in self.items if isinstance(item.comma, cst.Comma))
        breaks = (gap for gap in (*self._gaps, *commas) if isinstance(gap, cst.ParenthesizedWhitespace))
        return any(gap.first_line.comment or any(line.comment for line in gap.empty_lines) for gap in breaks)

    def indent(self, index: int) -> str:
        """Of an item that starts its line."""
        return self._break(index).last_line.value

    def lay_out(self, indent: str) -> None:
        """Puts each item on its own line, and the closing bracket at `indent`. Drops the comments between them."""
        self.items = [item.with_changes(comma=cst.Comma()) for item in self.items]
        self._gaps = [*(_line_break(indent + INDENT) for _ in self.items), _line_break(indent)]

    def keep_opening_of(self, other: Brackets) -> None:
        """Takes over the comments and indentation before the first item of `other`."""
        if other.starts_line(0):
            self._gaps[0] = other._gaps[0]

    def insert_line(self, index: int, item: Item, indent: str, comments: Comments = NO_COMMENTS, skip: int = 0) -> None:
        """Inserts below the line of the item before it, and the first `skip` comment or blank lines after that."""
        gap = self._break(index)
        above = [
            cst.EmptyLine(whitespace=cst.SimpleWhitespace(indent), comment=cst.Comment(to_code(text)))
            for text in comments.above
        ]
        ending = cst.TrailingWhitespace()
        if comments.beside:
            ending = cst.TrailingWhitespace(cst.SimpleWhitespace("  "), cst.Comment(to_code(comments.beside)))
        self._gaps[index : index + 1] = [
            gap.with_changes(empty_lines=[*gap.empty_lines[:skip], *above], last_line=cst.SimpleWhitespace(indent)),
            gap.with_changes(first_line=ending, empty_lines=gap.empty_lines[skip:]),
        ]
        self.items.insert(index, item.with_changes(comma=cst.Comma()))
        self._end_with_comma(index - 1)

    def insert_after(self, index: int, item: Item) -> None:
        """Inserts on a line of its own if the item at `index` has one, and otherwise on that item's line."""
        if self.owns_lines(index):
            self.insert_line(index + 1, item, self.indent(index))
            return
        self._gaps.insert(index + 1, cst.SimpleWhitespace(" "))
        self.items.insert(index + 1, item.with_changes(comma=self.items[index].comma))
        self._end_with_comma(index)

    def lines_above(self, index: int) -> Sequence[cst.EmptyLine]:
        """The comment and blank lines before an item that starts its line."""
        return self._break(index).empty_lines

    def delete_line(self, index: int, above: int, below: int = 0) -> None:
        """Deletes an item that owns its lines, with so many comment or blank lines above and below it."""
        before, after = self._break(index), self._break(index + 1)
        kept = [*before.empty_lines[: len(before.empty_lines) - above], *after.empty_lines[below:]]
        self._gaps[index : index + 2] = [before.with_changes(empty_lines=kept, last_line=after.last_line)]
        del self.items[index]

    def delete(self, index: int) -> None:
        """Deletes an item, and the comments around it if it has its lines to itself."""
        if self.owns_lines(index):
            self.delete_line(index, closing_comments(self.lines_above(index)))
            return
        del self._gaps[index + self.starts_line(index)]
        item = self.items.pop(index)
        if 0 < index == len(self.items):
            self.items[-1] = self.items[-1].with_changes(comma=item.comma)

    def _end_with_comma(self, index: int) -> None:
        if index >= 0 and not isinstance(self.items[index].comma, cst.Comma):
            self.items[index] = self.items[index].with_changes(comma=cst.Comma())

    def _break(self, index: int) -> cst.ParenthesizedWhitespace:
        return cst.ensure_type(self._gaps[index], cst.ParenthesizedWhitespace)


def one_per_line(node: Bracketed, indent: str) -> Bracketed:
    brackets = Brackets(node)
    brackets.lay_out(indent)
    return brackets.node()


def closing_comments(lines: Sequence[cst.EmptyLine]) -> int:
    """How many comment lines end `lines`, with no blank line among them."""
    return next((count for count, line in enumerate(reversed(lines)) if not line.comment), len(lines))


def indented(node: cst.BaseExpression) -> cst.BaseExpression:
    """`node` with all its lines but the first one level deeper."""

    class Indenter(cst.CSTTransformer):
        def leave_EmptyLine(self, _: cst.EmptyLine, line: cst.EmptyLine) -> cst.EmptyLine:
            return (
                line.with_deep_changes(line.whitespace, value=INDENT + line.whitespace.value) if line.comment else line
            )

        def leave_ParenthesizedWhitespace(
            self, _: cst.ParenthesizedWhitespace, gap: cst.ParenthesizedWhitespace
        ) -> cst.ParenthesizedWhitespace:
            return gap.with_changes(last_line=cst.SimpleWhitespace(INDENT + gap.last_line.value))

    return cst.ensure_type(node.visit(Indenter()), type(node))


def _line_break(indent: str) -> cst.ParenthesizedWhitespace:
    return cst.ParenthesizedWhitespace(last_line=cst.SimpleWhitespace(indent))


def _gap_after(item: Item) -> cst.BaseParenthesizableWhitespace:
    own = item.whitespace_after_arg if isinstance(item, cst.Arg) else cst.SimpleWhitespace("")
    return item.comma.whitespace_after if isinstance(item.comma, cst.Comma) and own.empty else own


def _followed_by(item: Item, gap: cst.BaseParenthesizableWhitespace) -> Item:
    if isinstance(item.comma, cst.Comma):
        item, gap = item.with_changes(comma=item.comma.with_changes(whitespace_after=gap)), cst.SimpleWhitespace("")
    return item.with_changes(whitespace_after_arg=gap) if isinstance(item, cst.Arg) else item
