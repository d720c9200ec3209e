"""Parses TableGen's statements. One that does not parse becomes a problem, and reading continues at the next."""

from pipeline_planner._base.locations import Lines, Problem, Span
from pipeline_planner._syntax.tablegen.lexer import END, tokenize
from pipeline_planner._syntax.tablegen.preprocessor import preprocess
from pipeline_planner._syntax.tablegen.tree import Block, Field, Record, TableGenFile, TableGenInclude, Value
from pipeline_planner._syntax.tablegen.values import ParseError, ValueParser

_RECORD_KEYWORDS = ("def", "class", "defm", "multiclass")
_LET_MODES = ("append", "prepend")
_MAX_PROBLEMS = 20

_Enclosing = tuple[Field, ...]


def read_tablegen(data: bytes) -> TableGenFile:
    return _Parser(data).file()


class _Parser(ValueParser):
    def __init__(self, data: bytes) -> None:
        self.stream = preprocess(*tokenize(data))
        super().__init__(self.stream)
        self.lines = Lines(data)
        self.includes: list[TableGenInclude] = []
        self.blocks: list[Block] = []
        self.problems = [Problem(self.lines.at(start), "unbalanced #ifdef") for start in self.stream.unbalanced]

    def file(self) -> TableGenFile:
        records: list[Record] = []
        while self.token != END:
            first = self.index
            try:
                self._statement((), records)
            except ParseError as error:
                self._recover(first, error)
        problems = tuple(sorted(self.problems)[:_MAX_PROBLEMS])
        return TableGenFile(tuple(self.includes), tuple(records), problems, tuple(self.blocks))

    def _recover(self, first: int, error: ParseError) -> None:
        self.problems.append(Problem(self.lines.at(self.start), f"TableGen not understood: {error}"))
        self.depth = 0
        # A half-written record may have taken the next keyword for a name.
        self.index = max(first + 1, self.index - 2)
        while self.token not in (*_RECORD_KEYWORDS, "include", END):
            self.index += 1

    def _statement(self, enclosing: _Enclosing, records: list[Record]) -> _Enclosing:
        """Reads one statement, and returns what encloses the next one."""
        start, keyword = self.start, self.token
        if keyword in _RECORD_KEYWORDS:
            records.append(self._record(enclosing))
        elif self.accept("include"):
            self.includes.append(TableGenInclude(self.value().text, self.lines.at(start), Span(start, self.end)))
        elif keyword == "defvar":
            variable = self._defvar()
            if self.depth:
                return (*enclosing, variable)
            name = Value("name", variable.name, start, start)
            line = self.lines.at(start)
            records.append(Record(keyword, variable.name, name, line, variable.span, (), (), (variable,), (), ()))
        elif keyword in ("let", "foreach", "if", "defset"):
            self._governing_statement(enclosing, records)
        elif not self._skip_inert():
            raise self.unexpected("a statement")
        return enclosing

    def _governing_statement(self, enclosing: _Enclosing, records: list[Record]) -> None:
        start, keyword = self.start, self.token
        own: list[Field] = []
        if self.accept("if"):
            own.append(Field("if", "", self.value(), Span(start, self.end)))
            self.expect("then")
        elif self.accept("defset"):
            self.type_name()
            self.identifier()
            self.expect("=")
        else:
            own += self._bindings()
        head = Span(start, self.end)
        unbraced = self._block((*enclosing, *own), records)
        if keyword == "if" and self.accept("else"):
            unbraced += self._block((*enclosing, own[0]._replace(kind="else")), records)
        self.blocks.append(Block(keyword, head, Span(start, self.end), unbraced))

    def _skip_inert(self) -> bool:
        """Skips a statement that defines no record and no field."""
        if self.accept("assert") or self.accept("dump"):
            self.separated(self.value, ";")
        elif self.accept("deftype"):
            self.identifier()
            self.expect("=")
            self.type_name()
        else:
            return self.accept(";")
        return True

    def _block(self, enclosing: _Enclosing, records: list[Record]) -> tuple[Span, ...]:
        """Returns the span of a body that has no braces."""
        self.descend()
        start = self.start
        if is_braced := self.accept("{"):
            while not self.accept("}"):
                enclosing = self._statement(enclosing, records)
        else:
            self._statement(enclosing, records)
        self.depth -= 1
        return () if is_braced else (Span(start, self.end),)

    def _bindings(self) -> list[Field]:
        """The head of `let a = 1, b = 2 in` or `foreach a = […] in`."""
        is_loop = self.identifier() == "foreach"
        bindings: list[Field] = []
        while not bindings or self.accept(","):
            start, mode, name = self.start, self._let_mode(), self.identifier()
            if self.accept("<"):
                self.separated(self.range_piece, ">")
            self.expect("=")
            value = self.range_piece()
            bindings.append(Field("foreach" if is_loop else "let", name, value, Span(start, self.end), mode))
        self.expect("in")
        return bindings

    def _let_mode(self) -> str:
        """Reads the `append` or `prepend` of a `let`. `append` and `prepend` are keywords only before a name: a field
        may be called that."""
        is_mode = self.token in _LET_MODES and self.tokens[self.index + 1] not in ("=", "{", "<")
        return self.identifier() if is_mode else ""

    def _defvar(self) -> Field:
        start = self.start
        self.expect("defvar")
        name = self.identifier()
        self.expect("=")
        value = self.value()
        self.expect(";")
        return Field("defvar", name, value, Span(start, self.end))

    def _record(self, enclosing: _Enclosing) -> Record:
        start, keyword = self.start, self.identifier()
        parameters: tuple[Field, ...] = ()
        if keyword in ("class", "multiclass"):
            name_start = self.start
            name = Value("name", self.identifier(), name_start, self.end)
            parameters = self._parameters()
        else:
            name = self.unset() if self.token in (":", ";", "{") else self.value()
        bases: list[Value] = []
        while self.accept("," if bases else ":"):
            bases.append(self.class_reference())
        members: list[Record] = []
        fields: tuple[Field, ...] = ()
        if keyword == "multiclass":
            self._block((), members)
        else:
            fields = self._body()
        return Record(
            keyword,
            name.text if name.kind in ("name", "string") else "",
            name,
            self.lines.at(start),
            Span(start, self.end),
            parameters,
            tuple(bases),
            fields,
            enclosing,
            self.stream.conditions.get(start, ()),
            tuple(members),
        )

    def _parameters(self) -> tuple[Field, ...]:
        parameters: list[Field] = []
        while self.accept("," if parameters else "<"):
            start = self.start
            self.type_name()
            name = self.identifier()
            default = self.value() if self.accept("=") else self.unset()
            parameters.append(Field("parameter", name, default, Span(start, self.end)))
        if parameters:
            self.expect(">")
        return tuple(parameters)

    def _body(self) -> tuple[Field, ...]:
        if self.accept(";"):
            return ()
        self.expect("{")
        fields = []
        while not self.accept("}"):
            if self.token == "defvar":
                fields.append(self._defvar())
            elif not self._skip_inert():
                fields.append(self._field())
        return tuple(fields)

    def _field(self) -> Field:
        start = self.start
        is_override = self.accept("let")
        if not is_override:
            self.accept("field")
            self.type_name()
        mode, name = self._let_mode() if is_override else "", self.identifier()
        if is_override and self.accept("{"):
            self.separated(self.range_piece, "}")
        value = self.value() if self.accept("=") else self.unset()
        self.expect(";")
        return Field("let" if is_override else "field", name, value, Span(start, self.end), mode)
