"""Selects the code that moves with a call: the rest of a block that is there only for it, and the locals that it
needs."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from tree_sitter import Node

from pipeline_planner._base.locations import Span
from pipeline_planner._syntax.cpp.parsed import parts, text_of
from pipeline_planner._syntax.cpp.pass_calls.chains import (
    FUNCTIONS,
    CallChain,
    CallFile,
    ChainedCall,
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
from pipeline_planner._syntax.cpp.pass_calls.effects import Effect, effects_of
from pipeline_planner._syntax.cpp.pass_calls.variables import (
    BLOCKS,
    VariableUse,
    declared_names,
    hidden_mentions,
    mentions_of,
    scope_of,
    use_of,
    uses_in,
)

LOOPS = ("for_statement", "for_range_loop", "while_statement")


@dataclass
class Selection:
    """Some of the links and statements of one function."""

    file: CallFile
    function: Node
    links: dict[Span, ChainedCall] = field(default_factory=dict)
    supporting: set[Node] = field(default_factory=set)  # statements that the links need
    shared: set[Node] = field(default_factory=set)  # the feeders that other code needs too
    uses: list[VariableUse] = field(default_factory=list)  # every name that the links, their guards and feeders read
    is_moving: bool = False  # the guards run again elsewhere, so one that has an effect need not stay
    destination: Node | None = None  # the statement beside which the calls go, when that is in the same function

    def chain_of(self, statement: Node) -> CallChain | None:
        """Reads a statement as a chain. The call of a helper is one only if it is selected."""
        helpers = (call.chain for call in self.links.values() if call.link.helper)
        return read_chain(statement) or next((chain for chain in helpers if chain.statement == statement), None)

    def stays_within(self, node: Node) -> bool:
        """Whether the destination is inside this block or branch."""
        return self.destination is not None and holds(node, self.destination)

    def stays_behind(self, early_return: Node) -> bool:
        """Whether the destination is reached only past this early return."""
        is_earlier = self.destination is not None and early_return.end_byte <= self.destination.start_byte
        return is_earlier and self.stays_within(early_return.parent or early_return)

    def conditions(self, statement: Node) -> list[Node]:
        """The conditions that decide whether `statement` runs, but for those that hold at the destination too."""

        def holds_there(condition: Node) -> bool:
            guard = condition.parent or condition
            own = [branch for branch in branches(guard) if branch and holds(branch, statement)]
            return self.stays_within(own[0]) if own else self.stays_behind(guard)

        return [condition for condition in conditions_around(statement) if not holds_there(condition)]

    def loops_left(self, statement: Node) -> list[Node]:
        """The loops, and the cases of a `switch`, that hold `statement` and not the destination."""
        around = (outer for outer in enclosing(statement) if outer.type in ("case_statement", *LOOPS))
        return [outer for outer in around if outer == self.destination or not self.stays_within(outer)]

    def reaches_into(self, statement: Node) -> bool:
        return any(holds(statement, span) for span in (*self.links, *map(span_of, self.supporting)))

    def empties(self, statement: Node) -> bool:
        """Whether nothing of `statement` is left once the selection is cut."""
        if statement in self.supporting:
            return statement not in self.shared
        if chain := self.chain_of(statement):
            return all(link.span in self.links for link in chain.links if link.adds_pass or not self.is_moving)
        inner = substatements(statement)
        return bool(inner) and all(map(self.empties, inner)) and (self.is_moving or not self.head_effects(statement))

    def removes(self, node: Node) -> bool:
        around = (outer for outer in ancestors(node) if holds(body_of(self.function), outer))
        statements = (outer for outer in around if outer.type.endswith(("statement", "declaration", "loop")))
        return any(holds(span, node) for span in self.links) or any(map(self.empties, statements))

    def head_effects(self, statement: Node) -> list[Effect]:
        """Lists the side effects of what stands in the brackets of an `if` or a loop."""
        inner = substatements(statement)
        heads = (node for node in parts(statement) if not any(holds(node, other) for other in inner))
        effects = (effect for node in heads for effect in effects_of(self.file, node))
        return [effect for effect in effects if not (effect.variable and holds(statement, effect.variable))]

    def call_effects(self) -> list[Effect]:
        """Lists the side effects of the links' arguments and receivers."""
        nodes = dict.fromkeys(node for call in self.links.values() for node in (call.chain.head, *call.link.arguments))
        return [effect for node in nodes for effect in effects_of(self.file, node)]


def select(
    file: CallFile,
    function: Node,
    calls: Iterable[ChainedCall],
    cleanups: Collection[str],
    destination: Node | None = None,
) -> Selection:
    """Selects `calls` and what moves with them. `cleanups` are the unqualified factories of the cleanup passes."""
    links = {call.link.span: call for call in calls}
    selection = Selection(file, function, links, is_moving=True, destination=destination)
    for call in [call for call in links.values() if not (call.link.helper or _is_cleanup(call.link, cleanups))]:
        # Cleanups further out, or beside a link with its own predicate, also run when the call does not.
        branch = next(guarded_branches(call.chain.statement), None)
        if branch and len(call.link.arguments) == 1 and not selection.stays_within(branch):
            _take_whole(selection, branch, cleanups)
    read = ((*call.link.arguments, *selection.conditions(call.chain.statement)) for call in links.values())
    _add_supporting_statements(selection, [node for nodes in read for node in nodes])
    return selection


def select_guards(file: CallFile, function: Node, statement: Node, destination: Node | None = None) -> Selection:
    """Selects only what the conditions around `statement` need."""
    selection = Selection(file, function, is_moving=True, destination=destination)
    _add_supporting_statements(selection, selection.conditions(statement))
    return selection


def statement_selections(file: CallFile, statements: Iterable[Node]) -> list[Selection]:
    """Selects just these statements, by function. One that is in no function is left out."""
    by_function: dict[Node | None, set[Node]] = {}
    for statement in statements:
        by_function.setdefault(function_around(statement), set()).add(statement)
    return [Selection(file, function, supporting=own) for function, own in by_function.items() if function]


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
    """Whether a statement is `if (condition) return;`, whatever else the branch does first."""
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


def _take_whole(selection: Selection, branch: Node, cleanups: Collection[str]) -> None:
    """Adds the cleanup passes of `branch`, if it does nothing but run them and the selected calls."""
    chains = chains_in(branch)
    calls = [ChainedCall(chain, link) for chain in chains for link in chain.links if link.adds_pass]
    if not all(call.link.span in selection.links or _is_cleanup(call.link, cleanups) for call in calls):
        return
    managers = {use_of(chain.manager).name for chain in chains if chain.manager}
    for node in descendants(branch):
        is_other = node.type == "expression_statement" and not read_chain(node)
        if is_other and any(use.name in managers for use in uses_in(node)):
            return  # a helper that may add anything
    selection.links.update((call.link.span, call) for call in calls)


def _is_cleanup(link: Link, cleanups: Collection[str]) -> bool:
    names = (text_of(leaf) for leaf in descendants(link.arguments[-1]) if leaf.type == "identifier")
    return any(name in cleanups for name in names)


def _add_supporting_statements(selection: Selection, readers: list[Node]) -> None:
    managers = {use_of(call.chain.manager).name for call in selection.links.values() if call.chain.manager}
    fed: dict[Node, list[Node]] = {}
    while readers:
        reader = readers.pop()
        for use in uses_in(reader):
            declaration = use.declaration
            if declaration is not None and holds(reader, declaration):
                continue
            selection.uses.append(use)
            is_local = declaration is not None and declaration.parent is not None and declaration.parent.type in BLOCKS
            if declaration is not None and is_local and function_around(declaration) == selection.function:
                writers = list(_writers(selection.file, declaration, reader, managers))
                if writers == _writers_at_destination(selection, declaration, managers):
                    continue
                known = fed.setdefault(declaration, [])
                fresh = [node for node in writers if node not in known]
                known += fresh
                selection.supporting.update(fresh)
                readers += [read for node in fresh for read in (node, *selection.conditions(node))]
    while needed := [local for local in fed if local not in selection.shared and _is_still_used(selection, local)]:
        selection.shared.update(node for local in needed for node in fed[local])


def _writers(file: CallFile, local: Node, reader: Node, managers: Collection[str]) -> Iterator[Node]:
    """The declaration of a local, and the statements before `reader` that may change it."""
    yield local
    for node in descendants(scope_of(local)):
        is_between = local.end_byte <= node.start_byte < node.end_byte <= reader.start_byte
        if node.type == "expression_statement" and is_between and function_around(node) == function_around(local):
            may_write = any(effect.variable == local for effect in effects_of(file, node))
            if may_write and all(use.name not in managers for use in uses_in(node)):
                yield node


def _writers_at_destination(selection: Selection, local: Node, managers: Collection[str]) -> list[Node]:
    """The same as `_writers`, for the destination; empty if the local cannot be seen from there."""
    there = selection.destination
    if there is None or there.start_byte < local.end_byte or not holds(scope_of(local), there):
        return []
    # The calls may go before that statement or after it, so what it writes itself makes the value uncertain.
    is_written_there = any(effect.variable == local for effect in effects_of(selection.file, there))
    return [] if is_written_there else list(_writers(selection.file, local, there, managers))


def _is_still_used(selection: Selection, local: Node) -> bool:
    return any(
        any(hidden_mentions(selection.file, scope_of(local), name))
        or not all(map(selection.removes, mentions_of(local, name)))
        for name in declared_names(local)
    )
