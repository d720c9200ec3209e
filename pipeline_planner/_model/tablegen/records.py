"""Applies classes to records, and evaluates a field when it is asked for.

A value is a `str`, an `int`, a `list` (a dag is the list of its arguments), a `Definition`, or None
for whatever cannot be known, such as a record of a file that is not in the tree.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from pipeline_planner._model.tablegen.operators import apply_operator, named_dag
from pipeline_planner._model.tablegen.upstream import upstream_classes
from pipeline_planner._syntax.tablegen.tree import Field, Record, TableGenFile, Value

_MAX_DEPTH = 120
_MAX_STEPS = 400_000


class _Lazy:
    """A value that is computed once. One that depends on itself is unknown."""

    def __init__(self, compute: Callable[[], object]) -> None:
        self._compute: Callable[[], object] | None = compute
        self._value: object = None

    def get(self) -> object:
        if self._compute:
            compute, self._compute = self._compute, None
            self._value = compute()
        return self._value


@dataclass(frozen=True)
class _Scope:
    variables: Mapping[str, _Lazy] = field(default_factory=dict)
    owner: "ResolvedDef | None" = None

    def binding(self, name: str, value: _Lazy) -> "_Scope":
        return _Scope({**self.variables, name: value}, self.owner)

    def holding(self, name: str, value: object) -> "_Scope":
        return self.binding(name, _Lazy(lambda: value))


@dataclass(eq=False)
class ResolvedDef:
    """A `def` with everything it inherits. An anonymous one has no name, and the record of the def that uses it."""

    name: str
    path: str = ""
    record: Record | None = None
    classes: set[str] = field(default_factory=set)
    fields: dict[str, _Lazy] = field(default_factory=dict)

    @property
    def line(self) -> int:
        return self.record.line if self.record else 1

    def get(self, name: str) -> object:
        return self.fields[name].get() if name in self.fields else None

    def text(self, name: str) -> str:
        value = self.get(name)
        return value if isinstance(value, str) else ""

    def elements(self, name: str) -> list[object]:
        value = self.get(name)
        return value if isinstance(value, list) else []

    def definition(self, name: str) -> "ResolvedDef":
        value = self.get(name)
        return value if isinstance(value, ResolvedDef) else ResolvedDef("")


class Records:
    """What tblgen would see in some files, given in the order in which they are included."""

    def __init__(self, files: Iterable[tuple[str, TableGenFile]]) -> None:
        self._classes: dict[str, Record] = {}
        self._globals: dict[str, _Lazy] = {}
        self._depth = 0
        self._steps = 0
        self.definitions: list[ResolvedDef] = []
        for path, file in (("", upstream_classes()), *files):
            for record in file.records:
                self._add(path, record, _Scope())

    @property
    def is_exhausted(self) -> bool:
        """Whether evaluation was cut short, as it is by loops or classes that multiply without bound."""
        return self._steps > _MAX_STEPS

    def deriving(self, class_name: str) -> list[ResolvedDef]:
        return [found for found in self.definitions if found.path and class_name in found.classes]

    def _descend(self) -> bool:
        self._steps += 1
        if self._depth >= _MAX_DEPTH or self._steps > _MAX_STEPS:
            return False
        self._depth += 1
        return True

    def _add(self, path: str, record: Record, scope: _Scope, site: Record | None = None) -> None:
        """Evaluates a record and adds it. `site` is the `defm` that expands the record, if one does."""
        if record.keyword in ("class", "multiclass"):
            self._classes[record.name] = record
        elif record.keyword == "defvar":
            self._globals[record.name] = self._lazy(record.fields[0].value, scope)
        else:
            for inner in self._iterations(record.enclosing, scope):
                name = self._name(record, inner)
                if record.keyword == "defm":
                    self._expand(path, record, name, inner, site or record)
                else:
                    self._define(ResolvedDef(name, path, site or record), record, inner)

    def _iterations(self, enclosing: tuple[Field, ...], scope: _Scope) -> Iterator[_Scope]:
        """The scope of each record that the loops and conditions around one statement make."""
        scopes = [scope]
        for outer in enclosing:
            if outer.kind == "foreach":
                pairs = ((each, value) for each in scopes for value in self._loop_values(outer.value, each))
                scopes = [each.holding(outer.name, value) for each, value in pairs if self._afford(100)]
            elif outer.kind == "defvar":
                scopes = [each.binding(outer.name, self._lazy(outer.value, each)) for each in scopes]
            elif outer.kind in ("if", "else"):
                scopes = [each for each in scopes if bool(self._value(outer.value, each)) == (outer.kind == "if")]
        return iter(scopes)

    def _afford(self, steps: int) -> bool:
        self._steps += steps
        return not self.is_exhausted

    def _loop_values(self, value: Value, scope: _Scope) -> list[object]:
        values = self._value(value, scope)
        elements = values if isinstance(values, list) else []
        is_ranges = value.kind == "list" and any(item.text == "!range" for item in value.items)
        return [one for e in elements for one in (e if is_ranges and isinstance(e, list) else [e])]

    def _name(self, record: Record, scope: _Scope) -> str:
        written = record.name_value
        parts = written.items if written.kind == "paste" else (written,)
        texts = [self._paste_operand(part, scope, globals_verbatim=True) for part in parts if part.kind != "unset"]
        if "NAME" in scope.variables and not any(inner.text == "NAME" for inner in written.walk()):
            texts.insert(0, scope.variables["NAME"].get())
        return str(apply_operator("#", ["", *texts]) or "")

    def _expand(self, path: str, record: Record, name: str, scope: _Scope, site: Record) -> None:
        for base in record.bases:
            template = self._classes.get(base.text)
            if template and template.keyword == "multiclass" and self._afford(100) and self._descend():
                inner = self._arguments(template, base, scope, _Scope()).holding("NAME", name)
                lets = tuple(outer for outer in record.enclosing if outer.kind == "let")
                for member in template.members:
                    self._add(path, member._replace(enclosing=(*member.enclosing, *lets)), inner, site)
                self._depth -= 1

    def _define(self, definition: ResolvedDef, record: Record, scope: _Scope) -> None:
        self._apply(definition, record, replace(scope, owner=definition))
        self.definitions.append(definition)
        self._globals[definition.name] = _Lazy(lambda: definition)

    def _apply(self, definition: ResolvedDef, record: Record, scope: _Scope) -> None:
        for base in record.bases:
            self._inherit(definition, base, scope)
        for entry in (*(outer for outer in record.enclosing if outer.kind == "let"), *record.fields):
            if entry.kind == "defvar":
                scope = scope.binding(entry.name, self._lazy(entry.value, scope))
            else:
                old, new = definition.fields.get(entry.name), self._lazy(entry.value, scope)
                definition.fields[entry.name] = self._extended(old, new, entry.mode) if old and entry.mode else new

    def _extended(self, old: _Lazy, new: _Lazy, mode: str) -> _Lazy:
        """The value after `let append` or `let prepend`. A field that was unset takes the new value."""

        def compute() -> object:
            if not self._descend():
                return None
            before = old.get()
            self._depth -= 1
            parts = [before, new.get()] if mode == "append" else [new.get(), before]
            return new.get() if before is None else apply_operator("#", parts)

        return _Lazy(compute)

    def _inherit(self, definition: ResolvedDef, base: Value, scope: _Scope) -> None:
        is_new = base.text not in definition.classes
        definition.classes.add(base.text)
        template = self._classes.get(base.text)
        if template and is_new and self._descend():
            self._apply(definition, template, self._arguments(template, base, scope, _Scope(owner=definition)))
            self._depth -= 1

    def _arguments(self, template: Record, reference: Value, caller: _Scope, callee: _Scope) -> _Scope:
        given = {item.text: item.items[0] for item in reference.items if item.kind == "argument"}
        positional = (item for item in reference.items if item.kind != "argument")
        given |= {parameter.name: item for parameter, item in zip(template.parameters, positional, strict=False)}
        variables: dict[str, _Lazy] = {}
        scope = _Scope(variables, callee.owner)
        for parameter in template.parameters:
            is_given = parameter.name in given
            value, where = (given[parameter.name], caller) if is_given else (parameter.value, scope)
            variables[parameter.name] = self._lazy(value, where)
        return scope

    def _lazy(self, value: Value, scope: _Scope) -> _Lazy:
        return _Lazy(lambda: self._value(value, scope))

    def _value(self, value: Value, scope: _Scope) -> object:
        if value.kind == "string":
            return value.text
        if not self._descend():
            return None
        result = self._compound(value, scope)
        self._depth -= 1
        return result

    def _compound(self, value: Value, scope: _Scope) -> object:
        match value.kind:
            case "int":
                return _integer(value.text)
            case "name":
                return self._look_up(value.text, scope)
            case "list":
                return [self._value(item, scope) for item in value.items]
            case "dag":
                arguments = (self._value(item.items[0], scope) if item.items else None for item in value.items[1:])
                return named_dag(arguments, (item.text.lstrip("$") for item in value.items[1:]))
            case "paste":
                first = self._paste_operand(value.items[0], scope)
                verbatim = not isinstance(first, list)
                rest = [self._paste_operand(item, scope, globals_verbatim=verbatim) for item in value.items[1:]]
                return apply_operator("#", [first, *rest])
            case "instance":
                anonymous = ResolvedDef("", *(scope.owner.path, scope.owner.record) if scope.owner else ())
                self._inherit(anonymous, value, scope)
                return anonymous
            case "member":
                record = self._value(value.items[0], scope)
                return record.get(value.text) if isinstance(record, ResolvedDef) else None
            case "element":
                return apply_operator("[]", [self._value(item, scope) for item in value.items])
            case "operator":
                return self._operator(value.text, value.items, scope)
        return None

    def _look_up(self, name: str, scope: _Scope) -> object:
        for variables in (scope.variables, scope.owner.fields if scope.owner else {}, self._globals):
            if name in variables:
                return variables[name].get()
        return {"true": 1, "false": 0, "NAME": scope.owner and scope.owner.name}.get(name)

    def _paste_operand(self, operand: Value, scope: _Scope, *, globals_verbatim: bool = False) -> object:
        """A bare word that names nothing stands for itself; so does a global in a record's name, or after a `#`."""
        if operand.kind != "name":
            return self._value(operand, scope)
        is_declared = operand.text in scope.variables or (scope.owner and operand.text in scope.owner.fields)
        if globals_verbatim and not is_declared and operand.text != "NAME":
            return operand.text
        found = self._look_up(operand.text, scope)
        return operand.text if found is None and not is_declared else found

    def _operator(self, name: str, operands: tuple[Value, ...], scope: _Scope) -> object:
        match name, operands:
            case "!if", (condition, then, otherwise):
                holds = self._value(condition, scope)
                return None if holds is None else self._value(then if holds else otherwise, scope)
            case "!cond", _:
                chosen = next((clause for clause in operands if self._value(clause.items[0], scope)), None)
                return chosen and self._value(chosen.items[1], scope)
            case "!foreach" | "!filter", (variable, sequence, body):
                elements = self._value(sequence, scope)
                if not isinstance(elements, list):
                    return None
                results = [(element, self._value(body, scope.holding(variable.text, element))) for element in elements]
                return [new for _, new in results] if name == "!foreach" else [old for old, kept in results if kept]
            case "!foldl", (initial, sequence, total, variable, body):
                result, elements = self._value(initial, scope), self._value(sequence, scope)
                for element in elements if isinstance(elements, list) else ():
                    result = self._value(body, scope.holding(total.text, result).holding(variable.text, element))
                return result
        return self._strict_operator(name, [self._value(operand, scope) for operand in operands])

    def _strict_operator(self, name: str, operands: list[object]) -> object:
        operator, _, type_name = name.removesuffix(">").partition("<")
        match operator, operands:
            case "!isa", [ResolvedDef(classes=classes)]:
                return int(type_name in classes)
            case "!cast", [operand] if type_name != "string":
                return self._look_up(operand, _Scope()) if isinstance(operand, str) else operand
        return apply_operator(name, operands)


def _integer(text: str) -> int | None:
    try:
        return int(text, 0 if text.lstrip("+-")[:2] in ("0x", "0b") else 10)
    except ValueError:
        return None
