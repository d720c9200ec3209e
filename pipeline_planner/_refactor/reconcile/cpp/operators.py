"""Keeps in reach the operators that code found through its own namespace, when it moves to another."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from pipeline_planner._model.cpp.declared import Part, Symbol, declared_in
from pipeline_planner._model.cpp.sources import outline
from pipeline_planner._model.cpp.symbols import symbols
from pipeline_planner._model.cpp.unnamed_uses import unnamed_uses
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.reconcile.cpp.intents import Intents, intents_of
from pipeline_planner._refactor.reconcile.cpp.usings import using_in


def reconcile_operators(draft: Draft, paths: Iterable[str]) -> None:
    """Keeps operators visible to the code that uses them. An operator cannot be qualified where it is used, so it gets
    a using-declaration."""
    edits = defaultdict(list)
    for (path, user), operator in list(unfound_operators(intents_of(draft), paths)):
        edits[path].append(using_in(user, operator.qualified))
        what = f"Add a using-declaration of {operator.qualified} to {draft.base.profile.short(path)}"
        draft.step(what, "the code found that operator through its old namespace")
    for path, found in edits.items():
        draft.edit(path, dict.fromkeys(found))


def unfound_operators(intents: Intents, paths: Iterable[str]) -> Iterator[tuple[Part, Symbol]]:
    """Each declaration that may use an operator which neither its scope nor an operand leads to any more."""
    base, project, tracer = intents.draft.base, intents.draft.project, intents.tracer
    for path in paths:
        changed = [d for d in outline(project, path).declarations if d.body and d.kind != "enum"]
        pairs = [(old, new) for d in changed if (old := tracer.original(new := Part(path, d)))]
        for old, new in pairs:
            has_moved = (old.path, old.declaration.scope) != (path, new.declaration.scope)
            if not has_moved and not any(symbol.name.startswith("operator") for symbol in tracer.displaced):
                continue
            uses = unnamed_uses(base, old.path, [old.declaration])
            for part in (use.part for use in uses if use.evidence == "type" and use.part.declaration.is_operator):
                declared = (s for s in declared_in(base, [part.path])[part.path].symbols if s.part == part)
                for operator in (symbol for symbol in declared if _finds(base, old, symbol)):
                    copies = tracer.follow(operator)
                    if copies and not any(
                        _finds(project, new, c) or symbols(project).takes_own_type(c) for c in copies
                    ):
                        yield new, copies[0]


def _finds(project: Project, user: Part, operator: Symbol) -> bool:
    known, found = symbols(project), user.declaration
    scope = known.scope_of(user.path).home_of(found)
    binding = known.lookup(user.path, scope, (operator.name,), (found.body or found.span).end - 1)
    return binding is not None and operator in binding.symbols
