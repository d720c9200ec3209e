"""Parses Starlark with Python's `ast`, and turns the nodes' positions into byte offsets."""

import ast
import itertools
import re
import warnings

from pipeline_planner._base.locations import BYTE_ORDER_MARK, Problem, Span, decode, line_at

_CONFLICT_MARKER = re.compile(rb"^(?:<{7}|={7}|>{7}|\|{7})(?: [^\r\n]*)?(?=\r?$)", re.MULTILINE)
_STATEMENT_START = re.compile(r"^(?=\[?[A-Za-z_][\w.]* ?[(=])", re.MULTILINE)
_UNDECODABLE = re.compile("[\udc80-\udcff]")
_STRAY_CONTROL = re.compile(r"\r(?!\n)|[\0\f]")


class Parsed:
    """The statements of a file that parse, and a problem for each part that does not."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.problems: list[Problem] = []
        self._line_starts = [0, *itertools.accumulate(len(line) + 1 for line in data.split(b"\n"))]
        if data.startswith(BYTE_ORDER_MARK):
            self._line_starts[0] = len(BYTE_ORDER_MARK)
        text = self._parsable_text()
        try:
            self.statements = _parse(text)
        except SyntaxError:
            self.statements = self._parse_piecewise(text)

    def span(self, node: ast.expr | ast.stmt | ast.keyword) -> Span:
        end = self._line_starts[(node.end_lineno or 1) - 1] + (node.end_col_offset or 0)
        return Span(self._line_starts[node.lineno - 1] + node.col_offset, end)

    def _parsable_text(self) -> str:
        """The file as text whose UTF-8 form has the same offsets, less what Python would choke on."""
        data = self.data.removeprefix(BYTE_ORDER_MARK)
        if any(sign * 7 in data for sign in (b"<", b"=", b">", b"|")) and (marker := _CONFLICT_MARKER.search(data)):
            self.problems.append(Problem(line_at(data, marker.start()), "unresolved merge conflict"))
            data = _CONFLICT_MARKER.sub(lambda found: b" " * len(found[0]), data)
        text = decode(data) if data.isascii() else _UNDECODABLE.sub("?", decode(data))
        return _STRAY_CONTROL.sub(" ", text) if any(control in text for control in "\r\0\f") else text

    def _parse_piecewise(self, text: str) -> list[ast.stmt]:
        statements: list[ast.stmt] = []
        lines_before = 0
        for piece in _STATEMENT_START.split(text):
            try:
                statements += [ast.increment_lineno(statement, lines_before) for statement in _parse(piece)]
            except SyntaxError as error:
                self.problems.append(Problem(lines_before + (error.lineno or 1), f"not understood: {error.msg}"))
            lines_before += piece.count("\n")
        return statements


def _parse(text: str) -> list[ast.stmt]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text).body
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError("nested too deeply") from error


def function_name(call: ast.Call) -> str:
    """`f` for both `f(...)` and `native.f(...)`."""
    match call.func:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
    return ""
