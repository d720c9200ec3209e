"""Runs statements. Leaving a function, a loop or a `switch` narrows the guard of what follows."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from pipeline_planner._pipelines import terms
from pipeline_planner._pipelines.evaluator import adding, effects, writes
from pipeline_planner._pipelines.evaluator.declarations import declare
from pipeline_planner._pipelines.evaluator.machine import LimitExceeded, Machine
from pipeline_planner._pipelines.evaluator.values import (
    InitializerList,
    Value,
    as_condition,
    as_term,
    holds_manager,
    text_of,
)
from pipeline_planner._pipelines.evaluator.variables import cell_of
from pipeline_planner._pipelines.terms import Apply, Term, Unknown
from pipeline_planner._syntax.cpp.bodies.convert import MAX_NESTING, TOO_DEEP
from pipeline_planner._syntax.cpp.bodies.macro_uses import CONDITION, INCLUDE
from pipeline_planner._syntax.cpp.bodies.nodes import NOTHING, BodyNode, walk

# A longer loop is shown once, like one of unknown length.
MAX_TURNS = 256
# So is one that may end, for a reason that is not known, in more turns than these: each adds to the guard.
_MAX_OPEN_TURNS = 8

_JUMPS = frozenset({"return", "goto", "break", "continue", "throw"})
_HEADS = frozenset({"if", "else", "for", "while", "switch"})


def run(m: Machine, statement: BodyNode) -> None:
    if m.guard is False and statement.kind != "label":
        return
    m.spend()
    if runner := _RUNNERS.get(statement.kind):
        runner(m, statement)
    else:
        m.evaluate(statement)


def _run_all(m: Machine, statements: Iterable[BodyNode]) -> None:
    for statement in statements:
        if (compiled := m.is_compiled(statement)) is True:
            m.run(statement)
        else:
            _branch(m, compiled, statement, NOTHING)


@contextmanager
def _scope(m: Machine) -> Iterator[None]:
    frame, outer_nests = m.frame, len(m.frame.nests)
    frame.scopes.append({})
    yield
    frame.scopes.pop()
    while len(frame.nests) > outer_nests:
        frame.nests.pop().commit()


def _block(m: Machine, node: BodyNode) -> None:
    with _scope(m):
        _run_all(m, node.children)


def _simple(m: Machine, node: BodyNode) -> None:
    m.statement = node
    for child in node.children:
        m.run(child)


def _return(m: Machine, node: BodyNode) -> None:
    m.statement = node
    value = m.evaluate(node.children[0]) if node.children else None
    m.frame.returns.append((m.guard, value))
    m.guard = False


def _leave(m: Machine, node: BodyNode) -> None:
    (m.breaks if node.kind == "break" else m.continues).append(m.guard)
    m.guard = False


def _goto(m: Machine, node: BodyNode) -> None:
    if node.text in m.frame.labels:
        effects.not_followed(m, node, "a jump backwards is not followed, so passes may be missing", always=True)
        m.frame.returns.append((terms.all_of([m.guard, m.unknown(f"goto {node.text}")]), m.unknown(node.text)))
    else:
        m.frame.jumps.append((m.guard, node))
        m.guard = False


def _label(m: Machine, node: BodyNode) -> None:
    frame = m.frame
    arriving = [guard for guard, jump in frame.jumps if jump.text == node.text]
    frame.jumps = [(guard, jump) for guard, jump in frame.jumps if jump.text != node.text]
    frame.labels.add(node.text)
    m.guard = terms.any_of([m.guard, *arriving])
    _run_all(m, node.children)


def _try(m: Machine, node: BodyNode) -> None:
    """Evaluates a `try` statement. It is not known how much of the block runs before a handler does."""
    block, *handlers = node.children
    entry = m.guard
    _branch(m, m.unknown("no exception comes first"), block, NOTHING)
    m.guard = terms.any_of([m.guard, entry if any(inner.kind == "throw" for inner in walk(block)) else False])
    for handler in handlers:
        _branch(m, m.unknown("an exception is caught"), handler, NOTHING)


def _throw(m: Machine, node: BodyNode) -> None:
    effects.not_followed(m, node, "an exception is not followed, so fewer passes may be added", always=True)
    m.guard = False


def _macro(m: Machine, node: BodyNode) -> None:
    """A statement that the preprocessor changes. Most macros touch nothing that decides a pipeline."""
    statement, *names = node.children
    words = [name.text for name in names]
    cells = [cell for word in words if (cell := cell_of(m, word))]
    jumps = not _JUMPS.isdisjoint(words)
    is_opaque = node.text in (INCLUDE, CONDITION) or not _HEADS.isdisjoint(words[:1])
    adds = any(word.endswith("Pass") or word in adding.add_methods(m.conventions) for word in words)
    is_renaming = any(
        inner.kind == "chain" and inner.children[0].text == node.text and not node.text.isupper()
        for inner in walk(statement)
    )
    reached = effects.reachable_through_lambdas(cell.value for cell in cells)
    if not (jumps or is_opaque or adds or is_renaming or holds_manager(reached)):
        run(m, statement)
        if "=" in words:
            effects.not_followed(m, node._replace(children=tuple(names)), "")
        return
    what = {INCLUDE: "a file that is included here", CONDITION: "an #if inside a statement"}
    message = f"{what.get(node.text, f'the macro {node.text}')} is not followed, so the passes here may be others"
    effects.not_followed(m, node._replace(children=tuple(names)), message, always=True)
    if jumps:
        leaves = m.unknown(f"{node.text} leaves")
        m.frame.returns.append((terms.all_of([m.guard, leaves]), m.unknown(node.text)))
        m.guard = terms.all_of([m.guard, terms.negation(leaves)])
    if statement.kind == "group":
        run(m, statement)
    else:
        _branch(m, m.unknown(f"{node.text} lets it run"), statement, NOTHING)


def _if(m: Machine, node: BodyNode) -> None:
    before, condition, then, otherwise = node.children
    with _scope(m):
        run(m, before)
        _branch(m, as_condition(m.evaluate(condition)), then, otherwise)


def _branch(m: Machine, condition: Term, then: BodyNode, otherwise: BodyNode) -> None:
    m.spend(terms.size(m.guard))
    entry, starts, ends = m.guard, [], []
    for test, branch in ((condition, then), (terms.negation(condition), otherwise)):
        m.guard = terms.all_of([entry, test])
        starts.append(m.guard)
        m.run(branch)
        ends.append(m.guard)
    m.guard = entry if starts == ends else terms.any_of(ends)


def _switch(m: Machine, node: BodyNode) -> None:
    before, subject, *cases = node.children
    with _scope(m):
        run(m, before)
        value = as_term(m.evaluate(subject))
        if _has_inner_case(cases):
            effects.not_followed(m, node, "a case inside a block is not followed, so passes may be missing")
        cases = [case for case in cases if case.kind == "case" and m.is_compiled(case) is not False]
        labels = [case.children[0] for case in cases]
        matches = {
            label: terms.apply("==", value, as_term(m.evaluate(label))) for label in labels if label.kind != "null"
        }
        no_match = terms.all_of(map(terms.negation, matches.values()))
        entry, outer_breaks, returns, continues = m.guard, m.breaks, len(m.frame.returns), len(m.continues)
        m.guard, m.breaks = False, []
        for label, case in zip(labels, cases, strict=True):
            m.spend(terms.size(m.guard))
            m.guard = terms.any_of([m.guard, terms.all_of([entry, matches.get(label, no_match)])])
            _run_all(m, case.children[1:])
        m.breaks = outer_breaks
        m.guard = _unless(entry, [*_exits(m, returns), *m.continues[continues:]])


def _has_inner_case(statements: Iterable[BodyNode]) -> bool:
    inner = (child for statement in statements for child in statement.children if child.kind != "switch")
    return any(child.kind == "case" or _has_inner_case([child]) for child in inner)


def _exits(m: Machine, earlier_returns: int) -> list[Term]:
    """The guards of the returns since then, and of the jumps to code further on."""
    return [guard for guard, _ in (*m.frame.returns[earlier_returns:], *m.frame.jumps)]


def _unless(entry: Term, exits: Iterable[Term]) -> Term:
    return terms.all_of([entry, *(terms.negation(terms.without(guard, entry)) for guard in exits)])


@contextmanager
def _loop_scope(m: Machine) -> Iterator[None]:
    entry, outer, returns = m.guard, (m.breaks, m.continues, m.repeats), len(m.frame.returns)
    m.breaks, m.continues = [], []
    with _scope(m):
        yield
    m.breaks, m.continues, m.repeats = outer
    m.guard = _unless(entry, _exits(m, returns))


def _turn(m: Machine, body: BodyNode) -> None:
    entry, returns, breaks = m.guard, len(m.frame.returns), len(m.breaks)
    run(m, body)
    m.guard = _unless(entry, [*_exits(m, returns), *m.breaks[breaks:]])


def _any_turn(m: Machine, body: BodyNode, update: BodyNode = NOTHING) -> None:
    """One turn that stands for all those of a loop of unknown length, which may also be none."""
    frame, entry, returns, jumps = m.frame, m.guard, len(m.frame.returns), len(m.frame.jumps)
    effects.forget_written(m, body._replace(kind="group", children=(body, update)))
    _turn(m, body)

    def if_reached(guard: Term) -> Term:
        is_unknown = any(isinstance(leaf, Unknown) for leaf in terms.leaves(terms.without(guard, entry)))
        return guard if is_unknown else terms.all_of([guard, m.unknown(f"a turn of `{m.repeats}`")])

    frame.returns[returns:] = [(if_reached(guard), value) for guard, value in frame.returns[returns:]]
    frame.jumps[jumps:] = [(if_reached(guard), jump) for guard, jump in frame.jumps[jumps:]]


def _each(m: Machine, node: BodyNode) -> None:
    sequence, body = node.children
    value = m.evaluate(sequence)
    items = _items(m, value)
    with _loop_scope(m):
        if items is None:
            m.repeats = f"for {node.text or 'each'} in {text_of(sequence)}"
            if terms.refs(term := as_term(value)):
                m.guard = terms.all_of([m.guard, terms.negation(terms.apply("empty", term))])
            m.frame.scopes[-1][node.text] = m.new_cell(m.unknown(node.text))
            _any_turn(m, body)
        for item in items or ():
            cell = m.frame.scopes[-1][node.text] = m.new_cell(item)
            cell.is_pointer = holds_manager([item])
            _turn(m, body)
    if "writable" in node.traits and writes.written_in(m.definitions, body, m.frame.place, {node.text}):
        effects.forget_through(m, sequence)


def _items(m: Machine, value: Value) -> list[Value] | None:
    if isinstance(value, InitializerList):
        return [item for _, item in value.items]
    term = m.decided(as_term(value))
    return list(term.operands) if isinstance(term, Apply) and term.operator == "list" else None


def _loop(m: Machine, node: BodyNode) -> None:
    before, condition, update, body = node.children
    with _loop_scope(m):
        run(m, before)
        is_counted = any(part.kind in ("assign", "unary") for step in (condition, update, body) for part in walk(step))
        test: Term = True
        open_turns = 0
        for turn in range(MAX_TURNS):
            test = True if condition.kind == "group" or (node.text == "do" and turn == 0) else _test(m, condition)
            if test is False or m.guard is False:
                return
            if test is not True or not (is_counted or node.text == "do") or open_turns == _MAX_OPEN_TURNS:
                break
            entry = m.guard
            _turn(m, body)
            open_turns += any(isinstance(leaf, Unknown) for leaf in terms.leaves(terms.without(m.guard, entry)))
            run(m, update)
        m.repeats = f"while {text_of(condition) or 'true'}"
        m.guard = terms.all_of([m.guard, test if terms.refs(test) else True])
        for name, cell in m.frame.scopes[-1].items():
            cell.value = m.unknown(name)
        _any_turn(m, body, update)


def _test(m: Machine, condition: BodyNode) -> Term:
    return as_condition(m.decided(as_condition(m.evaluate(condition))))


def _broken(m: Machine, node: BodyNode) -> None:
    """Shows code that did not parse in the pass manager at hand, since it may add passes."""
    effects.not_followed(m, node, "this statement does not parse, so passes that it adds may be missing", always=True)


def _too_deep(m: Machine, node: BodyNode) -> None:
    m.statement = node
    raise LimitExceeded(f"its code nests more than {MAX_NESTING} deep")


_RUNNERS: dict[str, Callable[[Machine, BodyNode], None]] = {
    "block": _block,
    "group": _simple,
    "do": _simple,
    "declare": declare,
    "bind": declare,
    "if": _if,
    "switch": _switch,
    "each": _each,
    "loop": _loop,
    "return": _return,
    "break": _leave,
    "continue": _leave,
    "goto": _goto,
    "label": _label,
    "try": _try,
    "throw": _throw,
    "macro": _macro,
    "broken": _broken,
    TOO_DEEP: _too_deep,
}
