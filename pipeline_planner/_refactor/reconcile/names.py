"""Respells each name that would otherwise mean something else, or nothing."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import Span, encode, line_start
from pipeline_planner._base.naming import listed
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.project import Project
from pipeline_planner._model.symbols import symbols
from pipeline_planner._refactor.draft import Draft
from pipeline_planner._refactor.reconcile.intents import Intent, Intents
from pipeline_planner._refactor.reconcile.tracing import place_of
from pipeline_planner._syntax.cpp.namespaces import Scope, split_name
from pipeline_planner._syntax.cpp.text import with_blank_line

_USING = re.compile(rb"\busing\s+$")
_DIRECTIVE = re.compile(rb"[ \t]*(?:using\s+namespace\s|namespace\s+\w+\s*=)[\s\w:]+;[ \t]*(?://.*)?\r?\n")
_UPSTREAM_NAMESPACE = "mlir"
# As the first part of a spelling, it stands for a leading `::`.
_GLOBAL = ""


def reconcile_names(draft: Draft, paths: Iterable[str]) -> None:
    """The includes must be in place already, since what a spelling means depends on them."""
    intents = Intents(draft)
    respelled: dict[str, dict[int, tuple[Intent, Scope]]] = defaultdict(dict)
    orphans: dict[str, list[Span]] = defaultdict(list)
    for path in paths:
        found = intents.in_file(path)
        habits = _habits(found)
        for intent in found:
            if line := _orphaned_directive(draft, intent):
                orphans[path].append(line)
                what = f"Stop naming the namespace {intent.reference.spelled} in {draft.base.profile.short(path)}"
                draft.step(what, "no header there declares it any more")
            elif spelling := _respelling(draft, intent, habits):
                respelled[intent.path].setdefault(intent.reference.start, (intent, spelling))
    for path in {**respelled, **orphans}:
        changes = respelled[path].values()
        edits = [edit for intent, spelling in changes for edit in _edits(intent, spelling)]
        draft.edit(path, [*edits, *(Edit(*line) for line in orphans[path])])
        _explain(draft, path, [(intent, spelling) for intent, spelling in changes if intent.before])


def _orphaned_directive(draft: Draft, intent: Intent) -> Span | None:
    """The line of a `using namespace` or a namespace alias whose namespace was in sight, and no longer is."""
    before = intent.before
    if not before or not before.binding or intent.targets or intent.path != intent.use.path:
        return None
    was_seen = before.binding.qualified in symbols(draft.base).scope_of(before.path).namespaces
    if not was_seen or intent.qualified in symbols(draft.project).scope_of(intent.path).namespaces:
        return None
    data = draft.text(intent.path)
    found = _DIRECTIVE.match(data, line_start(data, intent.reference.start))
    return with_blank_line(data, Span(*found.span())) if found else None


def _respelling(draft: Draft, intent: Intent, habits: dict[Scope, Counter[Scope]]) -> Scope | None:
    """What should stand for the intent's first parts, if not what does."""
    reference, project = intent.reference, draft.project
    if intent.qualified is None:
        return (_UPSTREAM_NAMESPACE, reference.parts[0]) if _is_captured(draft, intent) else None
    current = (_GLOBAL,) * reference.absolute + reference.parts[: intent.length]
    is_new_and_long = intent.before is None and reference.absolute and not intent.path.endswith(".td")
    if not is_new_and_long and _means(project, intent, current):
        return None
    shortest = 2 if _USING.search(draft.text(intent.path)[max(reference.start - 20, 0) : reference.start]) else 1
    for spelling in _spellings(project, intent, habits):
        if len(spelling) >= shortest and _means(project, intent, spelling):
            return None if spelling == current else spelling
    if not intent.targets:  # a namespace, or an unknown member of one: only its full name is certain
        return split_name(intent.qualified)
    evidence = [f"{place_of(draft, target)}: declared here" for target in intent.targets]
    reason = f"{intent.qualified} could not be named from {draft.location(intent.path, reference.offsets[-1])}"
    raise Refusal(RefusalKind.BINDING, reason, evidence)


def _is_captured(draft: Draft, intent: Intent) -> bool:
    """Whether a name from upstream is now hidden by one of the tree's, which the old place could not have meant."""
    binding = intent.use.binding
    if intent.before is None or binding is None or intent.reference.absolute or intent.targets:
        return False
    root = draft.base.profile.tree.root_namespace
    if intent.reference.parts[0] in root.split("::") or not binding.qualified.startswith(f"{root}::"):
        return False
    # What the old place could see too was found there in a way that lookup does not model, such as a local `using`.
    seen = symbols(draft.base).scope_of(intent.before.path).declarations(binding.qualified)
    return not any(symbol.path != intent.before.path for symbol in seen)


def _spellings(project: Project, intent: Intent, habits: dict[Scope, Counter[Scope]]) -> Iterator[Scope]:
    """The likeliest first: the old manner, the file's habit, the tree's, and then ever longer ones."""
    *home_parts, name = split_name(intent.qualified or "")
    home, root = tuple(home_parts), split_name(project.profile.tree.root_namespace)
    old = intent.reference.parts[: intent.length - 1]
    if intent.before and (old[:1] == root[:1] or intent.reference.absolute):
        yield (*(_GLOBAL,) * intent.reference.absolute, *home, name)
    if intent.before and (not old or old == ("impl",)):
        yield (*old, name)
    for qualifier, _ in habits.get(home, Counter()).most_common():
        yield (*qualifier, name)
    shared = next((i for i, (a, b) in enumerate(zip(home, intent.use.scope, strict=False)) if a != b), None)
    if shared is None:
        yield (*home[len(intent.use.scope) :], name)
    if home[: len(root)] == root:
        yield (*home[len(root) :], name)
    yield (*home, name)
    yield (_GLOBAL, *home, name)


def _habits(intents: Iterable[Intent]) -> dict[Scope, Counter[Scope]]:
    """How a file qualifies the names of each namespace, where the move leaves them alone."""
    habits: dict[Scope, Counter[Scope]] = defaultdict(Counter)
    for intent in intents:
        binding, before = intent.use.binding, intent.before
        is_foreign = intent.path == intent.use.path and all(target.path != intent.path for target in intent.targets)
        if binding and before and binding.qualified == intent.qualified and is_foreign:
            habits[split_name(binding.qualified)[:-1]][intent.reference.parts[: intent.length - 1]] += 1
    return habits


def _means(project: Project, intent: Intent, spelling: Scope) -> bool:
    use = intent.use
    scope, parts = ((), spelling[1:]) if spelling[0] == _GLOBAL else (use.scope, spelling)
    rest = intent.reference.parts[intent.length :]
    found = symbols(project).lookup(use.path, scope, (*parts, *rest), use.reference.start)
    return found is not None and found.qualified == intent.qualified and bool(found.symbols or not intent.targets)


def _edits(intent: Intent, spelling: Scope) -> Iterator[Edit]:
    reference, last = intent.reference, max(intent.length - 1, 0)
    name_start = reference.offsets[last]
    if spelling[:-1] != (_GLOBAL,) * reference.absolute + reference.parts[:last]:
        yield Edit(reference.start, name_start, encode("".join(f"{part}::" for part in spelling[:-1])))
    if spelling[-1] != reference.parts[last]:
        yield Edit(name_start, name_start + len(reference.parts[last]), encode(spelling[-1]))


def _explain(draft: Draft, path: str, changes: list[tuple[Intent, Scope]]) -> None:
    if changes:
        spellings = listed("::".join(spelling) for _, spelling in changes)
        draft.step(f"Write {spellings} in {draft.base.profile.short(path)}", "each name must mean what it meant before")
