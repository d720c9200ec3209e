"""The rules of a BUILD file, and those that a macro stands for."""

import ast
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from pipeline_planner._base.locations import Problem
from pipeline_planner._syntax.bazel.evaluation import Evaluator, Glob, Literal, Select, StarlarkCall, TooComplexError
from pipeline_planner._syntax.bazel.parsing import Parsed
from pipeline_planner._syntax.build.conditions import Branch, Condition

_MAX_PROBLEMS = 10
_MAX_NESTING = 4
_MAX_ELEMENTS = 100_000

Entry = tuple[str, int, Condition]
"""A string, its line, and the branches that it sits in."""


class Strings(NamedTuple):
    """The value of a list attribute."""

    entries: tuple[Entry, ...] = ()
    globs: tuple[Glob, ...] = ()
    complete: bool = True
    """False when part of the value could not be worked out."""

    @property
    def texts(self) -> list[str]:
        return [text for text, _, _ in self.entries]


class BazelRule(NamedTuple):
    function: str
    line: int
    lists: dict[str, Strings]
    values: dict[str, Any]
    """The other attributes: strings, numbers, and nested lists and dicts of them."""

    @property
    def name(self) -> str:
        return self.text("name")

    def text(self, attribute: str) -> str:
        value = self.values.get(attribute)
        return value if isinstance(value, str) else ""

    def strings(self, attribute: str) -> Strings:
        return self.lists.get(attribute, Strings())

    def arguments(self) -> str:
        """All the attributes, in the form that `expand_macro` takes."""
        return repr(self.values | {name: strings.texts for name, strings in self.lists.items()})


class BuildFile(NamedTuple):
    rules: tuple[BazelRule, ...]
    loads: dict[str, tuple[str, str]]
    """For each loaded name, the label of its file and its name there."""
    problems: tuple[Problem, ...]


def read_build_file(data: bytes) -> BuildFile:
    return _evaluate(Parsed(data), lambda _: None)


def expand_macro(data: bytes, name: str, arguments: str) -> BuildFile:
    """The rules that the macro `name` of this .bzl file calls, given `Rule.arguments()`."""

    def expand(evaluator: Evaluator) -> None:
        evaluator.calls.clear()
        evaluator.run_macro(name, ast.literal_eval(arguments))

    return _evaluate(_parsed_macros(data), expand)


_parsed_macros = lru_cache(maxsize=16)(Parsed)  # a macro is expanded for each of its calls


def _evaluate(parsed: Parsed, afterwards: Callable[[Evaluator], None]) -> BuildFile:
    evaluator, problems = Evaluator(), list(parsed.problems)
    line = 1
    try:
        for statement in parsed.statements:
            line = statement.lineno
            evaluator.run([statement], evaluator.globals)
        afterwards(evaluator)
        rules = tuple(_rule(call) for call in evaluator.calls)
    except (TooComplexError, RecursionError):
        problems.append(Problem(line, "too complex to work out; no rule of this file was read"))
        rules = ()
    return BuildFile(rules, evaluator.loads, tuple(problems[:_MAX_PROBLEMS]))


def _rule(call: StarlarkCall) -> BazelRule:
    rule = BazelRule(call.function, call.line, {}, {})
    for name, value in call.arguments.items():
        if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
            rule.lists[str(name)] = _strings(value, call.line)
        elif value is None or isinstance(value, str | int | list | dict):
            rule.values[str(name)] = _plain(value, [_MAX_ELEMENTS], _MAX_NESTING)
        else:
            rule.lists[str(name)] = Strings(complete=False)
    return rule


def _strings(items: list[Any], rule_line: int) -> Strings:
    entries: list[Entry] = []
    globs: list[Glob] = []
    complete = True
    todo: list[tuple[Any, Condition]] = [(item, ()) for item in reversed(items)]
    for _ in range(_MAX_ELEMENTS):
        if not todo:
            return Strings(tuple(entries), tuple(globs), complete)
        item, condition = todo.pop()
        if isinstance(item, str):
            entries.append((str(item), item.line if isinstance(item, Literal) else rule_line, condition))
        elif isinstance(item, Glob):
            globs.append(item._replace(condition=condition))
        elif isinstance(item, Select) and len(condition) < _MAX_NESTING:
            branches = zip(item.tests, item.branches, strict=True)
            todo += reversed([(inner, (*condition, Branch(item.tests, test))) for test, inner in branches])
        elif isinstance(item, list):
            todo += [(inner, condition) for inner in reversed(item)]
        else:
            complete = False
    raise TooComplexError


def _plain(value: Any, allowance: list[int], depth: int) -> Any:
    """Only built-in types, with None for what is unknown."""
    allowance[0] -= 1
    if allowance[0] < 0:
        raise TooComplexError
    if isinstance(value, list) and depth:
        return [_plain(item, allowance, depth - 1) for item in value]
    if isinstance(value, dict) and depth:
        return {str(key): _plain(item, allowance, depth - 1) for key, item in value.items() if isinstance(key, str)}
    if isinstance(value, str):
        return str(value)
    return value if isinstance(value, int) else None
