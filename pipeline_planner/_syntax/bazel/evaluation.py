"""Works out the values in a Starlark file from its syntax tree.

Nothing is executed: the few forms that build files use are folded here, and anything else is UNKNOWN.
"""

import ast
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from pipeline_planner._syntax.bazel.parsing import function_name
from pipeline_planner._syntax.build.conditions import OTHERWISE, Condition

MAX_STEPS = 1_000_000
"""Expressions folded and elements made in one file."""

UNKNOWN = object()
UNKNOWN_KEY = "a computed key"

_STRING_METHODS = {"capitalize", "endswith", "join", "lower", "removeprefix", "removesuffix", "startswith", "upper"}
LIST_MUTATORS = ("append", "clear", "extend", "insert", "pop", "remove")
_PLACEHOLDER = re.compile(r"\{(\w*)\}")
_COMPARISONS: dict[type[ast.cmpop], Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.In: lambda item, within: item in within,
    ast.NotIn: lambda item, within: item not in within,
}

_TYPE_ERRORS = (TypeError, ValueError, LookupError)
Scope = dict[str, Any]


class TooComplexError(Exception):
    """The file needs more than MAX_STEPS."""


class Literal(str):
    """A string that is written out in the file."""

    line: int


class Glob(NamedTuple):
    include: tuple[str, ...]
    exclude: tuple[str, ...]
    enforced: bool
    """The files are listed as well, and the build only checks the list against these patterns."""
    condition: Condition = ()


class Select(NamedTuple):
    """A `select()`, or a conditional expression whose test is unknown."""

    tests: tuple[str, ...]
    branches: tuple[Any, ...]


class StarlarkCall(NamedTuple):
    function: str
    line: int
    arguments: dict[str, Any]


class Evaluator:
    """Folds statements in order, and keeps the calls that it cannot fold: the rules."""

    def __init__(self) -> None:
        self.globals: Scope = {}
        self.calls: list[StarlarkCall] = []
        self.loads: dict[str, tuple[str, str]] = {}
        self._steps = 0

    def run(self, statements: Sequence[ast.stmt], scope: Scope) -> bool:
        """Returns whether a `return` was reached."""
        for statement in statements:
            match statement:
                case ast.Expr(value=value):
                    self.value(value, scope)
                    self._forget_arguments(value, scope)
                case (
                    ast.Assign(targets=[ast.Subscript(value=container)])
                    | ast.AugAssign(target=ast.Subscript(value=container))
                ):
                    _make_unknown(self.value(container, scope))
                case ast.Assign(targets=[target], value=value):
                    _bind(target, self.value(value, scope), scope)
                case ast.AugAssign(target=ast.Name(id=name), op=ast.Add(), value=value):
                    old = scope.get(name, UNKNOWN)
                    scope[name] = self._add(old, self.value(value, scope))
                    if isinstance(old, list):
                        old[:] = scope[name]
                        scope[name] = old
                case ast.If(test=test, body=body, orelse=otherwise):
                    if self.run(body if self.value(test, scope) else otherwise, scope):
                        return True
                case ast.For(target=target, iter=over, body=body):
                    for item in self._items(over, scope):
                        _bind(target, item, scope)
                        self.run(body, scope)
                case ast.FunctionDef(name=name):
                    scope[name] = statement
                case ast.Return():
                    return True
        return False

    def _forget_arguments(self, node: ast.expr, scope: Scope) -> None:
        """A loaded function that is no rule, and whose result is not used, may change the lists that it is given."""
        if isinstance(node, ast.Call) and not node.keywords and function_name(node) in self.loads:
            for argument in node.args:
                _make_unknown(self.value(argument, scope))

    def run_macro(self, name: str, arguments: dict[str, Any]) -> None:
        macro = self.globals.get(name)
        if not isinstance(macro, ast.FunctionDef):
            return
        names = [parameter.arg for parameter in macro.args.args]
        defaults = [self.value(default, {}) for default in macro.args.defaults]
        scope: Scope = dict(zip(reversed(names), reversed(defaults), strict=False)) | arguments
        if macro.args.kwarg:
            scope[macro.args.kwarg.arg] = {key: value for key, value in arguments.items() if key not in names}
        self.run(macro.body, scope)

    def value(self, node: ast.expr, scope: Scope) -> Any:
        self._spend(1)
        try:
            return self._value(node, scope)
        except _TYPE_ERRORS:
            return UNKNOWN

    def _value(self, node: ast.expr, scope: Scope) -> Any:
        match node:
            case ast.Constant(value=str(text)):
                literal = Literal(text)
                literal.line = node.lineno
                return literal
            case ast.Constant(value=constant):
                return constant
            case ast.List(elts=elements) | ast.Tuple(elts=elements):
                return [self.value(element, scope) for element in elements]
            case ast.Name(id=name):
                return scope[name] if name in scope else self.globals.get(name, UNKNOWN)
            case ast.Call():
                return self._call(node, scope)
            case ast.Dict(keys=keys, values=values):
                return {self.value(k, scope): self.value(v, scope) for k, v in zip(keys, values, strict=True) if k}
            case ast.ListComp(elt=element, generators=generators):
                return [self.value(element, inner) for inner in self._scopes(generators, scope)]
        return self._operation(node, scope)

    def _operation(self, node: ast.expr, scope: Scope) -> Any:
        match node:
            case ast.BinOp(left=left, op=ast.Add(), right=right):
                return self._add(self.value(left, scope), self.value(right, scope))
            case ast.BinOp(left=left, op=ast.Mod(), right=right):
                values = self.value(right, scope)
                parts = iter(values if isinstance(values, list) else [values])
                return self._fill(re.compile("%[sd]"), self.value(left, scope), lambda _: next(parts, UNKNOWN))
            case ast.IfExp(test=test, body=body, orelse=otherwise):
                if (holds := self.value(test, scope)) is not UNKNOWN:
                    return self.value(body if holds else otherwise, scope)
                arms = self.value(body, scope), self.value(otherwise, scope)
                is_list = any(isinstance(arm, list) for arm in arms)
                return [Select((ast.unparse(test), OTHERWISE), arms)] if is_list else arms[0]
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return UNKNOWN if (holds := self.value(operand, scope)) is UNKNOWN else not holds
            case ast.BoolOp(op=op, values=operands):
                values = [self.value(operand, scope) for operand in operands]
                return next((value for value in values if bool(value) == isinstance(op, ast.Or)), values[-1])
            case ast.Compare(left=left, ops=[op], comparators=[right]):
                return self._compare(op, self.value(left, scope), self.value(right, scope))
            case ast.Subscript(value=container, slice=index):
                return self.value(container, scope)[self.value(index, scope)]
        return UNKNOWN

    def _compare(self, op: ast.cmpop, left: Any, right: Any) -> Any:
        """Not two containers, which may share their parts and take for ever to walk."""
        if left is UNKNOWN or right is UNKNOWN:
            return UNKNOWN
        if isinstance(left, list | dict) and isinstance(right, list | dict) and right:
            return UNKNOWN
        self._spend(len(right) if isinstance(right, list | str) else 0)
        return _COMPARISONS[type(op)](left, right)

    def _call(self, node: ast.Call, scope: Scope) -> Any:
        name = function_name(node)
        positional = [self.value(argument, scope) for argument in node.args]
        keywords: dict[str, Any] = {}
        for keyword in node.keywords:
            value = self.value(keyword.value, scope)
            keywords |= {keyword.arg: value} if keyword.arg else value
        if isinstance(node.func, ast.Attribute) and (receiver := self.value(node.func.value, scope)) is not UNKNOWN:
            return self._method(receiver, name, positional, keywords)
        if name == "load" and all(isinstance(value, str) for value in (*positional, *keywords.values())):
            names = {text: text for text in positional[1:]} | keywords
            self.loads |= {str(local): (str(positional[0]), str(original)) for local, original in names.items()}
        elif name == "glob":
            given = dict(zip(("include", "exclude"), positional, strict=False)) | keywords
            known = all(isinstance(text, str) for text in (*given["include"], *given.get("exclude", ())))
            return [_glob(given["include"], given, enforced=False), *([] if known else [UNKNOWN])]
        elif name.endswith("_glob") and positional:
            return self._add(positional[0], [_glob(keywords.get("include", []), keywords, enforced=True)])
        elif name.endswith("select") and positional and isinstance(positional[0], dict):
            tests = tuple(str(key) if isinstance(key, str) else UNKNOWN_KEY for key in positional[0])
            return [Select(tests, tuple(positional[0].values()))]
        elif keywords:
            # A rule does not see what happens to a list afterwards.
            copies = {key: self._add(v, []) if isinstance(v, list) else v for key, v in keywords.items()}
            self.calls.append(StarlarkCall(name, node.lineno, copies))
        return UNKNOWN

    def _method(self, receiver: Any, name: str, positional: list[Any], keywords: dict[str, Any]) -> Any:
        if isinstance(receiver, list) and name in LIST_MUTATORS:
            return self._mutate(receiver, name, positional)
        if isinstance(receiver, dict) and name in ("get", "keys", "values"):
            result = getattr(receiver, name)(*positional)
            return result if name == "get" else list(result)
        if isinstance(receiver, dict) and name == "items":
            return [list(item) for item in receiver.items()]
        if name == "format":
            parts = iter(positional)
            named = {str(index): value for index, value in enumerate(positional)} | keywords
            return self._fill(_PLACEHOLDER, receiver, lambda at: named[at[1]] if at[1] else next(parts, UNKNOWN))
        if isinstance(receiver, str) and name == "replace":
            return self._fill(re.compile(re.escape(positional[0])), receiver, lambda _: positional[1])
        if isinstance(receiver, str) and name in _STRING_METHODS:
            if name == "join":
                self._spend(sum(len(receiver) + len(part) for part in positional[0]))
            return getattr(receiver, name)(*positional)
        return UNKNOWN

    def _mutate(self, items: list[Any], method: str, arguments: list[Any]) -> Any:
        self._spend(1 if method == "append" else len(items))
        match method, arguments:
            case ("append", [item]) | ("insert", [_, item]):
                items.insert(arguments[0] if isinstance(arguments[0], int) and method == "insert" else len(items), item)
            case "extend", [more]:
                items[:] = self._add(items, more)
            case "remove", [str(item)] if item in items:
                items.remove(item)
            case "pop", [] | [int()] if items and all(isinstance(item, str) for item in items):
                return items.pop(*arguments)
            case "clear", []:
                items.clear()
            case _:
                _make_unknown(items)
        return UNKNOWN

    def _fill(self, holes: re.Pattern[str], template: Any, filling: Callable[[re.Match[str]], Any]) -> str:
        def fill(hole: re.Match[str]) -> str:
            value = filling(hole)
            if not isinstance(value, str | int):
                raise TypeError(value)
            self._spend(len(str(value)))
            return str(value)

        return holes.sub(fill, template)

    def _add(self, left: Any, right: Any) -> Any:
        if isinstance(left, list) or isinstance(right, list):
            left, right = (side if isinstance(side, list) else [UNKNOWN] for side in (left, right))
        elif not (isinstance(left, str) and isinstance(right, str)):
            return UNKNOWN
        self._spend(len(left) + len(right))
        return left + right

    def _scopes(self, generators: Sequence[ast.comprehension], scope: Scope) -> Iterator[Scope]:
        if not generators:
            yield scope
            return
        first = generators[0]
        for item in self._items(first.iter, scope):
            inner = dict(scope) if scope is not self.globals else {}
            _bind(first.target, item, inner)
            if all(self.value(condition, inner) for condition in first.ifs):
                yield from self._scopes(generators[1:], inner)

    def _items(self, node: ast.expr, scope: Scope) -> list[Any]:
        value = self.value(node, scope)
        items = list(value) if isinstance(value, list | dict) else [UNKNOWN]
        self._spend(len(items))
        return items

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise TooComplexError


def _make_unknown(value: Any) -> None:
    if isinstance(value, list):
        value.append(UNKNOWN)


def _bind(target: ast.expr, value: Any, scope: Scope) -> None:
    if isinstance(target, ast.Name):
        scope[target.id] = value
    elif isinstance(target, ast.Tuple | ast.List):
        for index, element in enumerate(target.elts):
            _bind(element, value[index] if isinstance(value, list) and index < len(value) else UNKNOWN, scope)


def _glob(include: Any, keywords: dict[str, Any], *, enforced: bool) -> Glob:
    def patterns(values: Any) -> tuple[str, ...]:
        return tuple(str(value) for value in values if isinstance(value, str))

    return Glob(patterns(include), patterns(keywords.get("exclude", [])), enforced)
