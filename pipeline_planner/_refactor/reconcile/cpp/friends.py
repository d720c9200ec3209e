"""Keeps `friend class X;` naming the same class when the two classes come to be in different namespaces."""

from collections.abc import Iterator

from pipeline_planner._base.locations import encode
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._model.cpp.sources import outline
from pipeline_planner._model.cpp.symbols import symbols
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.reconcile.cpp.intents import Intent, intents_of
from pipeline_planner._refactor.reconcile.cpp.meaning import GLOBAL, holds
from pipeline_planner._refactor.reconcile.cpp.names import respelling_edits
from pipeline_planner._syntax.cpp.edits.declarations import forward_declaration
from pipeline_planner._syntax.cpp.edits.scopes import above_namespaces, in_namespace_block
from pipeline_planner._syntax.cpp.namespaces import split_name


def reconcile_friends(draft: Draft) -> None:
    """Qualifies the friend, and declares it ahead: including its header would as a rule make a cycle."""
    intents = intents_of(draft)
    edits = {}
    for path in intents.affected_files:
        friends = (i for i in intents.in_file(path) if i.use.role == "friend" and i.targets and not holds(intents, i))
        edits[path] = [edit for friend in friends for edit in _edits(draft, friend)]
    for path, found in edits.items():
        draft.edit(path, dict.fromkeys(found))


def _edits(draft: Draft, friend: Intent) -> Iterator[Edit]:
    target, path, offset = friend.targets[0], friend.path, friend.reference.start
    if target.kind != "class" or target.declaration is None:
        return
    spelling = split_name(target.qualified)
    if not symbols(draft.project).scope_of(path).declarations(target.qualified, offset):
        text = in_namespace_block(
            spelling[:-1], forward_declaration(draft.text(target.path), target.declaration) + b"\n"
        )
        yield insertion(above_namespaces(draft.text(path), outline(draft.project, path), offset), text + encode("\n"))
    yield from respelling_edits(draft, friend, (GLOBAL, *spelling))
    what = f"Befriend {target.qualified} in {draft.base.profile.short(path)}"
    draft.step(what, "without the qualifier, the friend would be a new class in another namespace")
