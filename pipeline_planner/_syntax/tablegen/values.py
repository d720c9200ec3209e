"""Parses TableGen's expressions."""

import re
from collections.abc import Callable

from pipeline_planner._base.locations import decode
from pipeline_planner._syntax.tablegen.lexer import END
from pipeline_planner._syntax.tablegen.preprocessor import Stream
from pipeline_planner._syntax.tablegen.tree import Value

MAX_NESTING = 64

_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "t": "\t"}
_INTEGER = re.compile(r"[-+]?(\d+|0x[0-9a-fA-F]+|0b[01]+)")


class ParseError(Exception):
    """Raised when the token under the cursor is not what the grammar allows."""


class ValueParser:
    """A cursor over tokens."""

    def __init__(self, stream: Stream) -> None:
        self.tokens = stream.tokens
        self.starts = stream.starts
        self.index = 0
        self.depth = 0

    @property
    def token(self) -> str:
        return self.tokens[self.index]

    @property
    def start(self) -> int:
        return self.starts[self.index]

    @property
    def end(self) -> int:
        """Where the token before the cursor ends."""
        return self.starts[self.index - 1] + len(self.tokens[self.index - 1])

    def accept(self, token: str) -> bool:
        found = self.tokens[self.index] == token
        self.index += found
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.unexpected(f"`{token}`")

    def unexpected(self, wanted: str) -> ParseError:
        found = "the end of the file" if self.token == END else repr(self.token[:20])
        return ParseError(f"expected {wanted}, found {found}")

    def identifier(self) -> str:
        token = self.token
        if not (token[:1].isalnum() or token[:1] == "_"):
            raise self.unexpected("a name")
        self.index += 1
        return token

    def type_name(self) -> str:
        """Reads `int`, `list<list<T>>` or `bits<3>`, and returns the outer name."""
        name = self.identifier()
        depth = 0
        while self.accept("<"):
            self.identifier()
            depth += 1
        for _ in range(depth):
            self.expect(">")
        return name

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise ParseError(f"nested more than {MAX_NESTING} deep")

    def unset(self) -> Value:
        return Value("unset", "", self.start, self.start)

    def value(self) -> Value:
        outer_depth = self.depth
        self.descend()
        operands = [self._suffixed()]
        while self.accept("#") and self.token not in (";", ":", "{"):
            operands.append(self._suffixed())
        self.depth = outer_depth
        if len(operands) == 1:
            return operands[0]
        return Value("paste", "", operands[0].start, self.end, tuple(operands))

    def class_reference(self) -> Value:
        start, name = self.start, self.identifier()
        arguments = self.separated(self._class_argument, ">") if self.accept("<") else ()
        return Value("instance", name, start, self.end, arguments)

    def separated(self, element: Callable[[], Value], closer: str) -> tuple[Value, ...]:
        elements = []
        while not self.accept(closer):
            elements.append(element())
            if self.token != closer and not self.accept(","):
                raise self.unexpected(f"`,` or `{closer}`")
        return tuple(elements)

    def range_piece(self) -> Value:
        """A value, or `0...3` or `0-3` as the `!range` that it means."""
        first = self.value()
        if self.accept("...") or self.accept("-"):
            last = self.value()
        elif self.token.startswith("-"):
            last = self.value()
            last = last._replace(text=last.text[1:])
        else:
            return first
        past_last = Value("operator", "!add", last.start, last.end, (last, Value("int", "1", last.end, last.end)))
        return Value("operator", "!range", first.start, last.end, (first, past_last))

    def _class_argument(self) -> Value:
        start = self.start
        if self.token != END and self.tokens[self.index + 1] == "=":
            name = self.identifier()
            self.index += 1
            value = self.value()
            return Value("argument", name, start, self.end, (value,))
        return self.value()

    def _suffixed(self) -> Value:
        outer_depth = self.depth
        value = self._simple()
        while True:
            if self.accept("."):
                member = self.identifier()
                value = Value("member", member, value.start, self.end, (value,))
            elif self.token == "[" and self.start == self.end:
                self.index += 1
                indexes = self.separated(self.range_piece, "]")
                value = Value("element", "", value.start, self.end, (value, *indexes))
            elif self.token == "{" and self.tokens[self.index + 1][:1].isdigit():
                self.index += 1
                self.separated(self.range_piece, "}")
                value = Value("operator", "!bits", value.start, self.end, (value,))
            else:
                self.depth = outer_depth
                return value
            self.descend()

    def _simple(self) -> Value:
        start, token = self.start, self.token
        first = token[:1]
        if first.isalpha() or first == "_" or (first.isdigit() and not _INTEGER.fullmatch(token)):
            if self.tokens[self.index + 1] == "<":
                return self.class_reference()
            self.index += 1
            return Value("name", token, start, start + len(token))
        if first == '"' and len(token) > 1:
            return self._string()
        if token.startswith("[{") and token.endswith("}]"):
            self.index += 1
            return Value("string", _text(token[2:-2]).replace("\r\n", "\n"), start, self.end)
        if first == "!" and len(token) > 1:
            return self._operator()
        if token in ("[", "{"):
            return self._list()
        if token == "(":
            return self._dag()
        if token == "?" or _INTEGER.fullmatch(token):
            self.index += 1
            return Value("unset" if token == "?" else "int", token, start, self.end)
        raise self.unexpected("a value")

    def _string(self) -> Value:
        start, pieces = self.start, []
        while self.token.startswith('"') and len(self.token) > 1:
            pieces.append(_ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[1]), self.token[1:-1]))
            self.index += 1
        return Value("string", _text("".join(pieces)), start, self.end)

    def _list(self) -> Value:
        start, closer = self.start, "]" if self.token == "[" else "}"
        self.index += 1
        elements = self.separated(self.range_piece, closer)
        if closer == "]" and self.accept("<"):
            self.type_name()
            self.expect(">")
        return Value("list", "", start, self.end, elements)

    def _operator(self) -> Value:
        start, name = self.start, self.token
        self.index += 1
        if self.accept("<"):
            name += f"<{self.type_name()}>"
            self.expect(">")
        self.expect("(")
        operands = self.separated(self._cond_clause if name == "!cond" else self.value, ")")
        return Value("operator", name, start, self.end, operands)

    def _cond_clause(self) -> Value:
        condition = self.value()
        self.expect(":")
        result = self.value()
        return Value("list", "", condition.start, self.end, (condition, result))

    def _dag(self) -> Value:
        start = self.start
        self.index += 1
        operator = self._dag_argument()
        arguments = self.separated(self._dag_argument, ")")
        return Value("dag", "", start, self.end, (operator, *arguments))

    def _dag_argument(self) -> Value:
        start, name = self.start, ""
        values = () if self.token.startswith("$") else (self.value(),)
        if not values or self.accept(":"):
            if not self.token.startswith("$"):
                raise self.unexpected("a `$name`")
            name = self.token[1:]
            self.index += 1
        return Value("argument", name, start, self.end, values)


def _text(token_text: str) -> str:
    return token_text if token_text.isascii() else decode(token_text.encode("latin-1"))
