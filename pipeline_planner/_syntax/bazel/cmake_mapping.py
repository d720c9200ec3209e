"""Reads how a tree's converter maps Bazel labels to CMake targets, without running it."""

import ast
from typing import NamedTuple

from pipeline_planner._base.locations import Problem
from pipeline_planner._syntax.bazel.parsing import Parsed


class CMakeMapping(NamedTuple):
    targets: dict[str, tuple[str, ...]]
    """Labels that the file lists one by one. An empty tuple is a label that CMake does without."""
    problems: tuple[Problem, ...]


def read_cmake_mapping(data: bytes) -> CMakeMapping:
    parsed = Parsed(data)
    nodes = [node for statement in parsed.statements for node in ast.walk(statement)]
    variables = _string_variables(nodes)
    targets = {}
    for table in (node for node in nodes if isinstance(node, ast.Dict)):
        for key, value in zip(table.keys, table.values, strict=True):
            label = _string(key, variables)
            if label and label.startswith(("@", "//", ":")) and isinstance(value, ast.List):
                targets[label] = tuple(filter(None, (_string(element, variables) for element in value.elts)))
    return CMakeMapping(targets, tuple(parsed.problems))


def _string_variables(nodes: list[ast.AST]) -> dict[str, str]:
    """`x = "a"`, and `x = alias("@repo")`, which is taken to be the repository's own name."""
    variables = {}
    for node in nodes:
        match node:
            case ast.Assign(
                targets=[ast.Name(id=name)],
                value=ast.Constant(value=str(text)) | ast.Call(args=[ast.Constant(value=str(text))]),
            ):
                variables[name] = text
    return variables


def _string(node: ast.expr | None, variables: dict[str, str]) -> str | None:
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.FormattedValue(value=ast.Name(id=name)):
            return variables.get(name)
        case ast.JoinedStr(values=values):
            parts = [_string(value, variables) for value in values]
            return None if None in parts else "".join(filter(None, parts))
    return None
