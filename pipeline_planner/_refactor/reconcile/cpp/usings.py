"""Deletes the statements that bring in a name which is no longer there, and writes using-declarations."""

from collections.abc import Iterable, Iterator

from pipeline_planner._base.locations import Span, encode, line_start
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._model.cpp.declared import Part, declared_in
from pipeline_planner._model.cpp.linkage import is_redeclaration, real_declarations
from pipeline_planner._model.cpp.sources import file_names, outline
from pipeline_planner._model.cpp.symbols import NameUse, symbols
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES, SOURCE_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.reconcile.cpp.intents import Intent, Intents, intents_of
from pipeline_planner._syntax.cpp.edits.declarations import removal_spans
from pipeline_planner._syntax.cpp.outline import Declaration
from pipeline_planner._syntax.cpp.text import statement_lines

_USINGS = ("using", "using-namespace", "namespace-alias")


def using_statement(project: Project, use: NameUse) -> Span | None:
    """The using-declaration, using-directive or namespace alias whose target `use` is."""
    if use.owner is not None and use.owner.kind in _USINGS:
        return use.owner.span
    statements = file_names(project, use.path).block_declarations
    return next((each.span for each in statements if each.target and each.span.covers(use.reference.start)), None)


def delete_stale_declarations(draft: Draft) -> None:
    """Deletes a `using` of what is gone or has come into its own scope, and a function's own declaration of what has
    left its namespace. The names that relied on them are then respelled like any other."""
    intents = intents_of(draft)
    found = {path: list(_stale(draft, intents.in_file(path))) for path in intents.affected_files}
    _delete(draft, found, "it no longer names anything, or is not needed")
    intents = intents_of(draft)
    for path, stale in {path: list(_redeclarations(intents, path)) for path in intents.affected_files}.items():
        draft.edit(path, [Edit(*span) for span in removal_spans(draft.text(path), outline(draft.project, path), stale)])
        for declaration in stale:
            draft.step(
                f"Delete the declaration of {declaration.name} from {draft.base.profile.short(path)}",
                "its header declares it",
            )


def delete_orphaned_directives(draft: Draft, paths: Iterable[str]) -> None:
    """Deletes each `using namespace` or namespace alias whose namespace was visible, and no longer is."""
    intents = intents_of(draft)
    found = {path: list(_orphaned(draft, intents.in_file(path))) for path in paths}
    _delete(draft, found, "no header there declares that namespace any more")


def using_for(draft: Draft, intent: Intent) -> Iterator[Edit]:
    """Makes the intent's name usable without a qualifier: in the function that has it, else above its declaration."""
    use, qualified = intent.use, intent.qualified or ""
    if (owner := use.owner) is None:
        yield insertion(line_start(draft.text(use.path), use.reference.start), encode(f"using ::{qualified};\n"))
    else:
        yield using_in(owner, qualified, in_body=owner.body is not None and owner.body.covers(use.reference.start))


def using_in(owner: Declaration, qualified: str, in_body: bool = True) -> Edit:
    if owner.kind in ("function", "macro") and owner.body and in_body:
        return insertion(owner.body.start + 1, encode(f"\nusing ::{qualified};"))
    return insertion(owner.extent.start, encode(f"using ::{qualified};\n\n"))


def _redeclarations(intents: Intents, path: str) -> Iterator[Declaration]:
    """A source's own declarations of what has moved to another file, whose library it must now depend on."""
    base, tracer = intents.draft.base, intents.tracer
    declarations = outline(intents.draft.project, path).declarations if path.endswith(SOURCE_SUFFIXES) else ()
    defined = {(found.scope, found.name, found.signature) for found in declarations if found.defines}
    for found in declarations:
        is_elsewhere = (found.scope, found.name, found.signature) not in defined
        old = tracer.original(Part(path, found)) if is_elsewhere and found.kind in ("function", "variable") else None
        for symbol in declared_in(base, [old.path])[old.path].symbols if old else ():
            if symbol.part == old and is_redeclaration(base, symbol):
                before = {(real.path, real.qualified) for real in real_declarations(base, symbol)}
                after = [real for real in tracer.real_declarations(symbol) if real.path.endswith(HEADER_SUFFIXES)]
                is_here = symbol.declaration is not None and symbol.declaration.scope == found.scope
                if after and not (is_here and {(real.path, real.qualified) for real in after} <= before):
                    yield found


def _stale(draft: Draft, intents: Iterable[Intent]) -> Iterator[tuple[Intent, Span]]:
    for intent in (each for each in intents if each.before and each.qualified and each.path == each.use.path):
        use, home = intent.use, (intent.qualified or "").rpartition("::")[0]
        if use.role == "redeclared" and (home != "::".join(use.scope) or intent.is_orphaned):
            statements = file_names(draft.project, use.path).block_declarations
            yield from ((intent, each.span) for each in statements if each.span.covers(use.reference.start))
        elif intent.before and intent.before.symbols and (span := using_statement(draft.project, use)):
            was_own = intent.before.symbols[0].qualified.rpartition("::")[0] == "::".join(intent.before.scope)
            is_own = use.owner is not None and use.owner.kind == "using" and home == "::".join(use.scope)
            is_hidden = intent.targets and all(
                t.path != use.path and t.path.endswith(SOURCE_SUFFIXES) for t in intent.targets
            )
            if (
                intent.is_orphaned
                or is_hidden
                or (is_own and not was_own and intent.length == len(use.reference.parts))
            ):
                yield intent, span


def _orphaned(draft: Draft, intents: Iterable[Intent]) -> Iterator[tuple[Intent, Span]]:
    for intent in intents:
        before = intent.before
        if before and before.binding and not before.symbols and intent.path == intent.use.path:
            was_seen = symbols(draft.base).scope_of(before.path).is_namespace(before.binding.qualified)
            is_seen = symbols(draft.project).scope_of(intent.path).is_namespace(intent.qualified or "")
            if was_seen and not is_seen and (span := using_statement(draft.project, intent.use)):
                yield intent, span


def _delete(draft: Draft, found: dict[str, list[tuple[Intent, Span]]], why: str) -> None:
    for path, statements in found.items():
        draft.edit(path, [Edit(*statement_lines(draft.text(path), span)) for _, span in statements])
        for intent, _ in statements:
            draft.step(f"Stop naming {intent.reference.spelled} in {draft.base.profile.short(path)}", why)
