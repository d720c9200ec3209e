"""A BUILD file as its editors see it: rules by name, and the literal lists that make up a value."""

import ast
import json
from collections.abc import Iterator
from typing import NamedTuple

from pipeline_planner._base.locations import Span, encode, line_end, line_start, starts_line, whole_lines
from pipeline_planner._edits.edit import Edit
from pipeline_planner._syntax.bazel.evaluation import LIST_MUTATORS
from pipeline_planner._syntax.bazel.parsing import Parsed, function_name
from pipeline_planner._syntax.build.comments import comment_start

INDENT = b"    "


class NotEditableError(Exception):
    """The rule or the entry is not written out in a form that can be changed on its own."""


class ValuePart(NamedTuple):
    """A piece of a value that is written out."""

    node: ast.expr
    """A list, a call of `glob` or `select`, or the one argument of `append` or `remove`."""
    conditional: bool
    statement: ast.stmt | None = None
    """The statement that is there only to add or remove this piece."""


class EditedFile(Parsed):
    def calls(self) -> list[ast.Call]:
        return [s.value for s in self.statements if isinstance(s, ast.Expr) and isinstance(s.value, ast.Call)]

    def rule(self, name: str) -> ast.Call:
        if self.problems:
            raise NotEditableError(f"line {self.problems[0].line} was not understood")
        for call in self.calls():
            if (keyword := keyword_of(call, "name")) and text_of(keyword.value) == name:
                return call
        raise NotEditableError(f"the rule {name} is made by a macro or a loop")

    def uses(self, name: str) -> int:
        return sum(_reads(statement, name) for statement in self.statements)

    def parts(self, value: ast.expr, *, shared: bool = False) -> Iterator[ValuePart]:
        """In the order written. A variable is followed if nothing else reads it, or with `shared` in any case."""
        todo, seen = [ValuePart(value, False)], set()
        while todo:
            node, conditional, _ = part = todo.pop()
            if node in seen:
                continue
            seen.add(node)
            match node:
                case ast.List() | ast.Constant():
                    yield part
                case ast.BinOp(left=left, op=ast.Add(), right=right):
                    todo += [ValuePart(right, conditional), ValuePart(left, conditional)]
                case ast.IfExp(body=body, orelse=otherwise):
                    todo += [ValuePart(otherwise, True), ValuePart(body, True)]
                case ast.Call(args=[ast.Dict(values=branches), *_]):
                    yield part
                    todo += [ValuePart(branch, True) for branch in reversed(branches)]
                case ast.Call() if function_name(node).endswith("glob"):
                    yield part
                    if function_name(node) != "glob" and node.args:
                        todo.append(ValuePart(node.args[0], conditional))
                case ast.Name(id=name) if shared or self._readers(name) <= 1:
                    todo += reversed(self._given_to(name, node.lineno, conditional))

    def _readers(self, name: str) -> int:
        others = (statement for statement in self.statements if _change(statement)[0] != name)
        return sum(_reads(statement, name) for statement in others)

    def _given_to(self, name: str, before_line: int, conditional: bool) -> list[ValuePart]:
        """The last value assigned to a variable, and what was added to it or removed from it since."""
        parts: list[ValuePart] = []
        for statement in self.statements:
            changed, value = _change(statement)
            if changed == name and value and (statement.end_lineno or 0) < before_line:
                if isinstance(statement, ast.Assign):
                    parts = [ValuePart(value, conditional)]
                else:
                    parts.append(ValuePart(value, conditional, statement))
        return parts

    def owns_lines(self, span: Span) -> bool:
        after = self.data[span.end : line_end(self.data, span.end)]
        return starts_line(self.data, span.start) and after.split(b"#")[0].strip() in (b"", b",")

    def removal(self, node: ast.Call | ast.stmt) -> Edit:
        """Of a statement, with the blank line that would be left over."""
        lines = whole_lines(self.data, self.span(node))
        start, end = comment_start(self.data, lines.start), lines.end
        above = line_start(self.data, max(start - 1, 0))
        if not self.data[end : line_end(self.data, end)].strip() and not self.data[above:start].strip():
            return Edit(above, end) if start else Edit(start, line_end(self.data, end))
        return Edit(start, end)


def _change(statement: ast.stmt) -> tuple[str, ast.expr | None]:
    """The variable that a statement assigns or mutates, and the value that it does so with."""
    match statement:
        case (
            ast.Assign(targets=[ast.Name(id=name)], value=value) | ast.AugAssign(target=ast.Name(id=name), value=value)
        ):
            return name, value
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr=method), args=arguments)):
            if method in LIST_MUTATORS:
                return name, arguments[-1] if arguments else None
    return "", None


def _reads(statement: ast.stmt, name: str) -> int:
    return sum(isinstance(n, ast.Name) and n.id == name and isinstance(n.ctx, ast.Load) for n in ast.walk(statement))


def keyword_of(call: ast.Call, name: str) -> ast.keyword | None:
    return next((keyword for keyword in call.keywords if keyword.arg == name), None)


def text_of(node: ast.expr) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def texts_of(node: ast.List) -> list[str | None]:
    return [text_of(element) for element in node.elts]


def quoted(text: str) -> bytes:
    return encode(json.dumps(text, ensure_ascii=False))
