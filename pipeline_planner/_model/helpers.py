"""What a hand-written function, class or constant is made of."""

import posixpath

from pipeline_planner._model.declared import Symbol, home_of
from pipeline_planner._model.project import Project
from pipeline_planner._model.sources import HEADER_SUFFIXES, SOURCE_SUFFIXES, outline
from pipeline_planner._model.symbols import Use, symbols
from pipeline_planner._syntax.cpp.outline import Declaration


def uses_inside(project: Project, helper: Symbol) -> list[Use]:
    """The names in a helper's declaration, its definition and those of its members."""
    return [
        use
        for path in _files_of(project, helper)
        for use in symbols(project).bindings(path)
        if use.owner and _is_part_of(use.owner, helper)
    ]


def _files_of(project: Project, helper: Symbol) -> list[str]:
    """The file that declares a helper, and those that define it or its members."""
    if not helper.path.endswith(HEADER_SUFFIXES):
        return [helper.path]
    stem = posixpath.splitext(helper.path)[0]
    beside = [
        path
        for path in (stem + suffix for suffix in SOURCE_SUFFIXES)
        if path in project and any(_is_part_of(found, helper) for found in outline(project, path).declarations)
    ]
    if beside or helper.declaration is None or helper.declaration.defines:
        return [helper.path, *beside]
    # Only now is the whole tree searched.
    definitions = (found for found in symbols(project).named(f"::{helper.qualified}") if found.declaration)
    return list(dict.fromkeys([helper.path, *(found.path for found in definitions)]))


def _is_part_of(declaration: Declaration, helper: Symbol) -> bool:
    if helper.kind == "enumerator":
        return helper.name in declaration.members
    return helper.name in (declaration.name, *home_of(declaration)[-1:])
