"""A BUILD file as a libcst tree: its rules by name, the literal lists that make up a value, and edits of its nodes."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

from pipeline_planner._base.locations import Span, indentation, line_at, line_start
from pipeline_planner._edits.edit import Edit
from pipeline_planner._syntax.bazel import cst
from pipeline_planner._syntax.bazel.brackets import closing_comments
from pipeline_planner._syntax.bazel.evaluation import LIST_MUTATORS
from pipeline_planner._syntax.bazel.nodes import branches_of, callee, keyword_of, positional, text_of, to_bytes, to_code
from pipeline_planner._syntax.bazel.parsing import Parsed


class NotEditableError(Exception):
    """The rule or the entry is not written out in a form that can be changed on its own."""


class ValuePart(NamedTuple):
    """A piece of a value that is written out."""

    node: cst.BaseExpression
    """A list, a call of `glob` or `select`, or the one argument of `append` or `remove`."""
    conditional: bool
    statement: cst.BaseSmallStatement | None = None
    """The statement that is there only to add or remove this piece."""


class EditedFile:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self._parsed = Parsed(data)
        if self._parsed.problems:
            raise NotEditableError(f"line {self._parsed.problems[0].line} was not understood")
        try:
            self.module = cst.parse_module(to_code(data[line_start(data, 0) :]))
        except cst.ParserSyntaxError as error:
            raise NotEditableError(f"line {error.raw_line} was not understood") from error
        self._lines = {
            statement: index
            for index, line in enumerate(self.module.body)
            if isinstance(line, cst.SimpleStatementLine)
            for statement in line.body
        }

    def calls(self) -> dict[cst.Call, cst.Expr]:
        """The calls at the top level, each with its statement."""
        return {s.value: s for s in self._lines if isinstance(s, cst.Expr) and isinstance(s.value, cst.Call)}

    def rule(self, name: str | int) -> cst.Call:
        """The call that has this `name`, or that starts on this line."""
        for call in self.calls():
            if isinstance(name, int) and line_at(self.data, self.span(call).start) == name:
                return call
            if (keyword := keyword_of(call, "name")) and text_of(keyword.value) == name:
                return call
        raise NotEditableError(f"the rule {name} is made by a macro or a loop")

    def uses(self, name: str) -> int:
        nodes = (node for statement in self._parsed.statements for node in ast.walk(statement))
        return sum(isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Load) for node in nodes)

    def parts(self, value: cst.BaseExpression, *, shared: bool = False) -> Iterator[ValuePart]:
        """In the order written. A variable is followed if nothing else reads it, or with `shared` in any case."""
        todo, seen = [ValuePart(value, False)], set()
        while todo:
            node, conditional, _ = part = todo.pop()
            if node in seen:
                continue
            seen.add(node)
            match node:
                case cst.List() | cst.BaseString():
                    yield part
                case cst.BinaryOperation(left=left, operator=cst.Add(), right=right):
                    todo += [ValuePart(right, conditional), ValuePart(left, conditional)]
                case cst.IfExp(body=body, orelse=otherwise):
                    todo += [ValuePart(otherwise, True), ValuePart(body, True)]
                case cst.Call() if branches := list(branches_of(node)):
                    yield part
                    todo += [ValuePart(branch, True) for _, branch in reversed(branches)]
                case cst.Call() if callee(node).endswith("glob"):
                    yield part
                    if callee(node) != "glob":
                        todo += [ValuePart(listed, conditional) for listed in positional(node)[:1]]
                case cst.Name(value=name) if shared or self._readers(name) <= 1:
                    todo += reversed(self._given_to(node, conditional))

    def _readers(self, name: str) -> int:
        """How often a variable is read outside the statements that change it."""
        changes = [self.code(statement) for statement in self._lines if _change(statement)[0] == name]
        return self.uses(name) - EditedFile(b"\n".join(changes)).uses(name)

    def _given_to(self, variable: cst.Name, conditional: bool) -> list[ValuePart]:
        """The last value assigned to a variable, and what was added to it or removed from it since."""
        parts: list[ValuePart] = []
        for statement in self._lines:
            changed, value = _change(statement)
            if changed == variable.value and value and self.span(statement).end < self.span(variable).start:
                if isinstance(statement, cst.Assign):
                    parts = [ValuePart(value, conditional)]
                else:
                    parts.append(ValuePart(value, conditional, statement))
        return parts

    def code(self, node: cst.CSTNode) -> bytes:
        return to_bytes(self.module.code_for_node(node))

    def span(self, node: cst.CSTNode) -> Span:
        """The bytes that `code` prints for a node of this file."""
        ends = self._ranges[node].start, self._ranges[node].end
        return Span(*(min(self._line_starts[end.line - 1] + end.column, len(self.data)) for end in ends))

    def line(self, node: cst.CSTNode) -> int:
        return self._ranges[node].start.line

    def indent(self, node: cst.CSTNode) -> str:
        """Of the line on which a node starts."""
        return to_code(indentation(self.data, self.span(node).start))

    def replacement(self, old: cst.CSTNode, new: cst.CSTNode) -> Edit:
        """Replaces a node of this file. The edit leaves out the lines at either end that stay the same."""
        span = self.span(old)
        if self.code(old) != span.of(self.data):
            raise NotEditableError(f"the white space at line {self.line(old)} cannot be kept as it is")
        before, after = span.of(self.data).splitlines(keepends=True), self.code(new).splitlines(keepends=True)
        head = _common_start(before, after)
        tail = _common_start(before[len(head) :][::-1], after[len(head) :][::-1])
        text = b"".join(after[len(head) : len(after) - len(tail)])
        return Edit(span.start + sum(map(len, head)), span.end - sum(map(len, tail)), text)

    def lines_of(self, statement: cst.BaseSmallStatement) -> Span:
        """The whole lines of a statement, without the comments above it."""
        line = cst.ensure_type(self.module.body[self._lines[statement]], cst.SimpleStatementLine)
        if len(line.body) > 1:
            raise NotEditableError(f"line {self.line(statement)} has several statements")
        return Span(self.span(statement).start, self.span(line).end)

    def lines_around(self, statement: cst.BaseSmallStatement) -> list[Sequence[cst.EmptyLine]]:
        """The comment and blank lines above a statement, and those below it."""
        index, module = self._lines[statement], self.module
        gaps = [module.header, *(line.leading_lines for line in module.body[1:]), module.footer]
        return gaps[index : index + 2]

    def comment_start(self, statement: cst.BaseSmallStatement) -> int:
        """Where a statement starts, with the comment directly above it."""
        above, _ = self.lines_around(statement)
        return self.span(above[-count] if (count := closing_comments(above)) else statement).start

    def removal(self, statement: cst.BaseSmallStatement) -> Edit:
        """Deletes a statement, its comment, and the blank line that would be left over."""
        above, below = self.lines_around(statement)
        start, end = self.comment_start(statement), self.lines_of(statement).end
        blank_below = bool(below) and not below[0].comment
        if (count := closing_comments(above)) < len(above) and (blank_below or end == len(self.data)):
            start = self.span(above[-count - 1]).start
        elif blank_below and start == line_start(self.data, 0):
            end = self.span(below[0]).end
        return Edit(start, end)

    @cached_property
    def _ranges(self) -> Mapping[cst.CSTNode, cst.metadata.CodeRange]:
        wrapper = _wrapper_class()(self.module, unsafe_skip_copy=True)
        try:
            return wrapper.resolve(cst.metadata.WhitespaceInclusivePositionProvider)
        except RecursionError as error:
            raise NotEditableError("an expression is nested too deeply") from error

    @cached_property
    def _line_starts(self) -> list[int]:
        ends = itertools.accumulate(len(line) + 1 for line in self.data.split(b"\n"))
        return [line_start(self.data, 0), *ends]


@cache
def _wrapper_class() -> type[cst.MetadataWrapper]:
    class Wrapper(cst.MetadataWrapper):
        """Positions need no visitor, and libcst would walk the whole tree for none, which doubles their cost."""

        def visit_batched(self, visitors: Iterable[Any], *args: Any, **kwargs: Any) -> cst.CSTNode:
            return super().visit_batched(visitors, *args, **kwargs) if visitors else self.module

    return Wrapper


def _change(statement: cst.BaseSmallStatement) -> tuple[str, cst.BaseExpression | None]:
    """The variable that a statement assigns or mutates, and the value that it does so with."""
    match statement:
        case (
            cst.Assign(targets=[cst.AssignTarget(target=cst.Name(value=name))], value=value)
            | cst.AugAssign(target=cst.Name(value=name), value=value)
        ):
            return name, value
        case cst.Expr(value=cst.Call(func=cst.Attribute(value=cst.Name(value=name))) as call):
            if callee(call) in LIST_MUTATORS:
                return name, next(reversed(positional(call)), None)
    return "", None


def _common_start(first: Sequence[bytes], second: Sequence[bytes]) -> list[bytes]:
    pairs = zip(first, second, strict=False)
    return [line for line, _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs)]
