"""A class's name means one thing in the whole package."""

import ast
from collections import defaultdict
from pathlib import Path

import pipeline_planner

PACKAGE = Path(pipeline_planner.__file__).parent


def test_no_class_name_is_defined_twice():
    modules = defaultdict(list)
    for path in sorted(PACKAGE.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ClassDef):
                modules[node.name].append(path.relative_to(PACKAGE).as_posix())
    assert "Project" in modules
    assert {name: paths for name, paths in modules.items() if len(paths) > 1} == {}
