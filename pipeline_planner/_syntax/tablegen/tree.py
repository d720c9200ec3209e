"""What a TableGen file says, before any class is applied."""

from typing import Literal, NamedTuple

from pipeline_planner._base.locations import Problem, Span

ValueKind = Literal[
    "string", "int", "unset", "name", "list", "dag", "paste", "operator", "instance", "member", "element", "argument"
]


class Value(NamedTuple):
    """An expression.

    | kind     | text                          | items                                  |
    |----------|-------------------------------|----------------------------------------|
    | string   | its content, of `"…"` or code |                                        |
    | name     | the identifier                |                                        |
    | list     |                               | the elements                           |
    | dag      |                               | the operator, then `argument`s         |
    | paste    |                               | the operands of `#`                    |
    | operator | `!if`, or `!cast<Type>`       | the operands                           |
    | instance | the class                     | its arguments; named ones are wrapped  |
    | member   | the field                     | the record                             |
    | element  |                               | the list, then the index               |
    | argument | its name                      | its value, if any                      |
    """

    kind: ValueKind
    text: str
    start: int
    end: int
    items: tuple["Value", ...] = ()

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    def walk(self) -> list["Value"]:
        """Lists this value and all those inside it, in source order."""
        found, pending = [], [self]
        while pending:
            found.append(pending.pop())
            pending.extend(reversed(found[-1].items))
        return found


class Field(NamedTuple):
    """A template parameter, a field of a body, or a binding that encloses a record."""

    kind: Literal["parameter", "field", "let", "defvar", "foreach", "if", "else"]
    name: str
    value: Value
    span: Span
    mode: str = ""  # `append` or `prepend`, for a `let` that extends the value


class Record(NamedTuple):
    """A `def`, `class`, `defm`, `multiclass` or file-level `defvar` (whose value is its only field)."""

    keyword: str
    name: str  # empty when anonymous or computed
    name_value: Value
    line: int
    span: Span  # from the keyword through the closing `}` or `;`
    parameters: tuple[Field, ...]
    bases: tuple[Value, ...]
    fields: tuple[Field, ...]
    enclosing: tuple[Field, ...]  # the `let … in`, `foreach`, `if` and `defvar` around it, outermost first
    conditions: tuple[str, ...]  # `MACRO` or `!MACRO` for each `#ifdef` that the file does not decide
    members: tuple["Record", ...] = ()  # of a multiclass

    def field(self, name: str) -> Field | None:
        """The last assignment to a field in the record's own body."""
        return next((field for field in reversed(self.fields) if field.name == name), None)


class Block(NamedTuple):
    """A `let … in`, `foreach`, `if` or `defset`, with the statements that it governs."""

    keyword: str
    head: Span  # from the keyword through `in`, `then` or `=`
    span: Span
    unbraced: tuple[Span, ...]  # each statement that is a whole body without braces


class TableGenInclude(NamedTuple):
    spelled: str
    line: int
    span: Span


class TableGenFile(NamedTuple):
    includes: tuple[TableGenInclude, ...]
    records: tuple[Record, ...]
    problems: tuple[Problem, ...]
    blocks: tuple[Block, ...] = ()  # each before those that it is in

    def record(self, name: str) -> Record | None:
        return next((record for record in self.records if record.name == name), None)

    def blocks_around(self, record: Record) -> list[Block]:
        """Lists the blocks around a record, innermost first."""
        return [block for block in self.blocks if block.span.covers(record.span.start)]
