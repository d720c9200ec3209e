"""Respells each name that would otherwise mean something else, or nothing. What it cannot mend is left to the gate."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator

from pipeline_planner._base.locations import Span, encode
from pipeline_planner._base.naming import listed
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.layout import root_namespace
from pipeline_planner._model.upstream.lookup import upstream_declares
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.reconcile.cpp.intents import Intent, Intents, intents_of
from pipeline_planner._refactor.reconcile.cpp.meaning import GLOBAL, holds, searched_namespaces, would_hold
from pipeline_planner._refactor.reconcile.cpp.usings import using_for, using_statement
from pipeline_planner._syntax.cpp.namespaces import Scope, common_scope, split_name

_QualifierCounts = dict[Scope, Counter[Scope]]


def reconcile_names(draft: Draft, paths: Collection[str]) -> None:
    """Respells names so that each means what it did. The includes must be in place already, since what a spelling means
    depends on them."""
    # Other names are found through using-declarations, so those come first.
    for only_usings in (True, False):
        intents = intents_of(draft)
        edits: dict[str, dict[Edit, None]] = defaultdict(dict)
        spellings: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            found = intents.in_file(path)
            qualifier_counts = _qualifier_counts(found)
            for intent in (each for each in found if not only_usings or using_statement(draft.project, each.use)):
                if (spelling := _respelling(intents, intent, qualifier_counts)) is None:
                    continue
                spelled = "::".join(spelling)
                if intent.use.fixed:
                    edits[path] |= dict.fromkeys(using_for(draft, intent))
                    what = f"Add a using-declaration of {intent.qualified} to {draft.base.profile.short(path)}"
                    draft.step(what, "a macro needs the name without a qualifier")
                else:
                    edits[intent.path] |= dict.fromkeys(respelling_edits(draft, intent, spelling))
                    spellings[intent.path] += [spelled] if intent.before else []
        for path, found_edits in edits.items():
            draft.edit(path, _one_for_each_place(found_edits))
            if spellings[path]:
                what = f"Write {listed(spellings[path])} in {draft.base.profile.short(path)}"
                draft.step(what, "each name must mean what it meant before")


def respelling_edits(draft: Draft, intent: Intent, spelling: Scope) -> Iterator[Edit]:
    """Puts `spelling` in place of the intent's first parts."""
    reference, last = intent.reference, max(intent.length - 1, 0)
    name_start = reference.offsets[last]
    if spelling[:-1] != (GLOBAL,) * reference.absolute + reference.parts[:last]:
        yield Edit(reference.start, name_start, encode("".join(f"{part}::" for part in spelling[:-1])))
    if spelling[-1] != reference.parts[last]:
        yield draft.renaming(intent.path, Span(name_start, name_start + len(reference.parts[last])), spelling[-1])


def _one_for_each_place(edits: Iterable[Edit]) -> Iterable[Edit]:
    """Keeps one edit for each place. A name in a macro or a record is compiled in several places, which may ask for
    different qualifiers."""
    chosen: dict[tuple[int, int, bytes], Edit] = {}
    for edit in edits:
        chosen.setdefault((edit.start, edit.end, edit.text if b"using " in edit.text else b""), edit)
    return chosen.values()


def _respelling(intents: Intents, intent: Intent, qualifier_counts: _QualifierCounts) -> Scope | None:
    """What should stand for the intent's first parts, if not what does."""
    reference = intent.reference
    is_new_and_long = intent.before is None and reference.absolute and not intent.path.endswith(".td")
    if (holds(intents, intent) and not is_new_and_long) or intent.is_orphaned or intent.use.role == "friend":
        return None
    if intent.qualified is None:
        return _upstream_spelling(intents, intent) if intent.before else None
    current = (GLOBAL,) * reference.absolute + reference.parts[: intent.length]
    shortest = 2 if using_statement(intents.draft.project, intent.use) and intent.targets else 1
    for spelling in _spellings(intents, intent, qualifier_counts):
        if len(spelling) >= shortest and would_hold(intents, intent, spelling):
            return None if spelling == current else spelling
    # Of a namespace, or an unknown member of one, only the full name is certain.
    return None if intent.targets else split_name(intent.qualified)


def _upstream_spelling(intents: Intents, intent: Intent) -> Scope | None:
    """Qualifies a hidden name of upstream's, if its old place could find it in only one of upstream's namespaces."""
    base, before = intents.draft.base, intent.before
    if before is None:
        return None
    root = root_namespace(base)
    homes = {home for home in searched_namespaces(base, before) if home and not f"{home}::".startswith(f"{root}::")}
    name = intent.reference.parts[0]
    answers = {home: upstream_declares(base, before.path, f"{home}::{name}") for home in homes}
    if answers.get("mlir"):
        return "mlir", name
    # Without upstream's headers, a call may also have found it through an argument.
    found = [home for home, answer in answers.items() if answer or (answer is None and not intent.reference.called)]
    return (*split_name(found[0]), name) if len(found) == 1 else None


def _spellings(intents: Intents, intent: Intent, qualifier_counts: _QualifierCounts) -> Iterator[Scope]:
    """The likeliest first: the old manner, the file's habit, the tree's, and then ever longer ones."""
    *home_parts, name = split_name(intent.qualified or "")
    home, root = tuple(home_parts), split_name(root_namespace(intents.draft.base))
    old, use = intent.reference.parts[: intent.length - 1], intent.use
    is_enclosed = common_scope(home, use.scope) == use.scope
    if use.role == "declarator" and is_enclosed:
        yield (*home[len(use.scope) :], name)
    if intent.before and (old[:1] == root[:1] or intent.reference.absolute):
        yield (*(GLOBAL,) * intent.reference.absolute, *home, name)
    if not use.spelled_at:  # a macro may be used in any scope
        if intent.before and (not old or old == ("impl",)):
            yield (*old, name)
        for qualifier, _ in qualifier_counts.get(home, Counter()).most_common():
            yield (*qualifier, name)
        if is_enclosed or common_scope(home, use.scope) == home:
            yield (*home[len(use.scope) :], name)
        if home[: len(root)] == root:
            yield (*home[len(root) :], name)
    elif not intent.path.endswith(".h") and home[: len(root)] == root:
        yield (*home[len(root) :], name)
    if not use.spelled_at or not intent.path.endswith(".h"):
        yield (*home, name)
    yield (GLOBAL, *home, name)


def _qualifier_counts(intents: Iterable[Intent]) -> _QualifierCounts:
    """How a file qualifies the names of each namespace, where the move leaves them alone."""
    qualifier_counts: _QualifierCounts = defaultdict(Counter)
    for intent in intents:
        binding, before = intent.use.binding, intent.before
        is_foreign = intent.path == intent.use.path and all(target.path != intent.path for target in intent.targets)
        if binding and before and binding.qualified == intent.qualified and is_foreign:
            qualifier_counts[split_name(binding.qualified)[:-1]][intent.reference.parts[: intent.length - 1]] += 1
    return qualifier_counts
