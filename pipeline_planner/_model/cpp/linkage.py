"""Which declarations in different files the linker takes for one thing."""

from pipeline_planner._model.cpp.declared import Symbol, is_forward
from pipeline_planner._model.cpp.symbols import symbols
from pipeline_planner._model.file_kinds import CPP_SUFFIXES, HEADER_SUFFIXES
from pipeline_planner._model.project import Project


def real_declarations(project: Project, forward: Symbol) -> list[Symbol]:
    """What a forward declaration or a redeclaration stands for: a header's declaration, else the definition."""
    found = forward.declaration
    if found is None or found.defines or found.internal:
        return []

    def same_in(suffixes: tuple[str, ...]) -> list[Symbol]:
        return [
            other
            for other in symbols(project).named(f"::{forward.qualified}", suffixes)
            if (theirs := other.declaration) and other != forward and not is_forward(other) and not theirs.internal
            if (theirs.signature, theirs.specialised_for) == (found.signature, found.specialised_for)
        ]

    return same_in(HEADER_SUFFIXES) or [s for s in same_in(CPP_SUFFIXES) if s.declaration and s.declaration.defines]


def is_redeclaration(project: Project, symbol: Symbol) -> bool:
    """Whether a source declares for itself a function or variable that another file provides."""
    if symbol.kind not in ("function", "variable") or symbol.path.endswith(HEADER_SUFFIXES):
        return False
    return any(real.path != symbol.path for real in real_declarations(project, symbol))
