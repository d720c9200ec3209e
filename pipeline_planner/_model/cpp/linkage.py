"""Which declarations in different files the linker takes for one thing."""

from pipeline_planner._model.cpp.declared import Symbol, is_forward
from pipeline_planner._model.cpp.symbols import symbols
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.project import Project


def real_declarations(project: Project, forward: Symbol) -> list[Symbol]:
    """What a forward declaration or a redeclaration stands for: a header's declaration, else the definition."""
    found = forward.declaration
    if found is None or found.defines or found.internal:
        return []
    same = [
        other
        for other in symbols(project).named(f"::{forward.qualified}")
        if (theirs := other.declaration) and other != forward and not is_forward(other) and not theirs.internal
        if (theirs.signature, theirs.specialised_for) == (found.signature, found.specialised_for)
    ]
    declared = [other for other in same if other.path.endswith(HEADER_SUFFIXES)]
    return declared or [other for other in same if other.declaration and other.declaration.defines]


def is_redeclaration(project: Project, symbol: Symbol) -> bool:
    """Whether a source declares for itself a function or variable that another file provides."""
    if symbol.kind not in ("function", "variable") or symbol.path.endswith(HEADER_SUFFIXES):
        return False
    return any(real.path != symbol.path for real in real_declarations(project, symbol))
