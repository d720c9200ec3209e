"""What goes with a call: the rest of a block that is there only for it, and the locals that feed it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from tree_sitter import Node

from pipeline_planner._base.locations import Span
from pipeline_planner._syntax.cpp.parsed import parts, text_of
from pipeline_planner._syntax.pass_calls.chains import (
    FUNCTIONS,
    AddCall,
    Link,
    ancestors,
    body_of,
    chains_in,
    descendants,
    function_around,
    holds,
    read_chain,
    span_of,
)
from pipeline_planner._syntax.pass_calls.variables import Use, use_of, uses_in

LOOPS = ("for_statement", "for_range_loop", "while_statement")


@dataclass
class Selection:
    """Some of the links and statements of one function."""

    function: Node
    links: dict[Span, AddCall] = field(default_factory=dict)
    feeders: set[Node] = field(default_factory=set)  # statements that the links need
    shared: set[Node] = field(default_factory=set)  # the feeders that other code needs too
    uses: list[Use] = field(default_factory=list)  # every name that the links, their guards and feeders read

    def reaches_into(self, statement: Node) -> bool:
        return any(holds(statement, span) for span in (*self.links, *map(span_of, self.feeders)))

    def empties(self, statement: Node) -> bool:
        """Whether nothing of `statement` is left once the selection is cut."""
        if statement in self.feeders:
            return statement not in self.shared
        if chain := read_chain(statement):
            return all(link.span in self.links for link in chain.links if link.adds_pass)
        inner = substatements(statement)
        return bool(inner) and all(map(self.empties, inner))


def select(function: Node, calls: Iterable[AddCall], cleanups: Collection[str]) -> Selection:
    """`calls` with what goes with them. `cleanups` are the unqualified factories of the cleanup passes."""
    selection = Selection(function, {call.link.span: call for call in calls})
    for call in list(selection.links.values()):
        for branch in guarded_branches(call.chain.statement):
            if not _take_whole(selection, branch, cleanups):
                break
    _add_feeders(selection, [node for call in selection.links.values() for node in _read_by(call)])
    return selection


def select_guards(function: Node, statement: Node) -> Selection:
    """Only what the conditions around `statement` need."""
    selection = Selection(function)
    _add_feeders(selection, list(conditions_around(statement)))
    return selection


def substatements(statement: Node) -> list[Node]:
    if statement.type == "compound_statement":
        return parts(statement)
    if statement.type == "if_statement":
        return [branch for branch in branches(statement) if branch]
    return [body_of(statement)] if statement.type in LOOPS else []


def branches(statement: Node) -> tuple[Node | None, Node | None]:
    otherwise = statement.child_by_field_name("alternative")
    return statement.child_by_field_name("consequence"), parts(otherwise)[0] if otherwise else None


def enclosing(statement: Node) -> Iterator[Node]:
    """The statements around `statement` within its function, innermost first."""
    for outer in ancestors(statement):
        if outer.type in FUNCTIONS:
            return
        yield outer


def guarded_branches(statement: Node) -> Iterator[Node]:
    """The branch of each `if` that `statement` is in, innermost first."""
    for outer in enclosing(statement):
        if outer.type == "if_statement":
            yield from (branch for branch in branches(outer) if branch and holds(branch, statement))


def is_early_return(statement: Node) -> bool:
    """`if (condition) return;`, whatever else the branch does first."""
    if statement.type != "if_statement":
        return False
    then, otherwise = branches(statement)
    last = parts(then)[-1:] if then and then.type == "compound_statement" else [then]
    return otherwise is None and any(node and node.type == "return_statement" for node in last)


def conditions_around(statement: Node) -> Iterator[Node]:
    """The conditions that decide whether `statement` runs: of the `if`s around it and the early returns before it."""
    for outer in enclosing(statement):
        earlier = (node for node in parts(outer) if node.end_byte <= statement.start_byte)
        deciding = [outer] if outer.type == "if_statement" else filter(is_early_return, earlier)
        yield from (condition for node in deciding if (condition := node.child_by_field_name("condition")))


def _read_by(call: AddCall) -> list[Node]:
    return [*call.link.arguments, *conditions_around(call.chain.statement)]


def _take_whole(selection: Selection, branch: Node, cleanups: Collection[str]) -> bool:
    """Adds the cleanup passes of `branch`, if it does nothing but run them and the selected calls."""
    chains = chains_in(branch)
    calls = [AddCall(chain, link) for chain in chains for link in chain.links if link.adds_pass]
    if not all(call.link.span in selection.links or _is_cleanup(call.link, cleanups) for call in calls):
        return False
    managers = {use_of(chain.manager).name for chain in chains if chain.manager}
    for node in descendants(branch):
        is_other = node.type == "expression_statement" and not read_chain(node)
        if is_other and any(use.name in managers for use in uses_in(node)):
            return False  # a helper that may add anything
    selection.links.update((call.link.span, call) for call in calls)
    return True


def _is_cleanup(link: Link, cleanups: Collection[str]) -> bool:
    names = (text_of(leaf) for leaf in descendants(link.arguments[-1]) if leaf.type == "identifier")
    return any(name in cleanups for name in names)


def _add_feeders(selection: Selection, readers: list[Node]) -> None:
    managers = {use_of(call.chain.manager).name for call in selection.links.values() if call.chain.manager}
    fed: dict[Node, list[Node]] = {}
    while readers:
        reader = readers.pop()
        for use in uses_in(reader):
            declaration = use.declaration
            if declaration is not None and holds(reader, declaration):
                continue
            selection.uses.append(use)
            is_local = declaration is not None and declaration.type == "declaration"
            if declaration is not None and is_local and function_around(declaration) == selection.function:
                known = fed.setdefault(declaration, [])
                fresh = [node for node in _writers(declaration, reader, managers) if node not in known]
                known += fresh
                selection.feeders.update(fresh)
                readers += [read for node in fresh for read in (node, *conditions_around(node))]
    while needed := [local for local in fed if local not in selection.shared and _is_still_used(selection, local)]:
        selection.shared.update(node for local in needed for node in fed[local])


def _writers(local: Node, reader: Node, managers: Collection[str]) -> Iterator[Node]:
    """The declaration of a local, and the statements before `reader` that may change it."""
    yield local
    for node in descendants(local.parent or local):
        if (
            node.type == "expression_statement"
            and local.end_byte <= node.start_byte < node.end_byte <= reader.start_byte
        ):
            uses = list(uses_in(node))
            is_direct = function_around(node) == function_around(local)
            if (
                is_direct
                and any(use.declaration == local for use in uses)
                and all(u.name not in managers for u in uses)
            ):
                yield node


def _is_still_used(selection: Selection, local: Node) -> bool:
    for use in uses_in(local.parent or local):
        if use.declaration == local and not any(holds(span, use.node) for span in selection.links):
            around = (outer for outer in ancestors(use.node) if holds(body_of(selection.function), outer))
            if not any(
                outer.type.endswith(("statement", "declaration")) and selection.empties(outer) for outer in around
            ):
                return True
    return False
