"""Runs statements. Leaving a function, a loop or a `switch` narrows the guard of what follows."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from pipeline_planner._pipelines import terms
from pipeline_planner._pipelines.evaluator.machine import LimitExceeded, Machine
from pipeline_planner._pipelines.evaluator.managers import Manager, MultiNest
from pipeline_planner._pipelines.evaluator.values import Braces, Value, as_condition, as_term, text_of
from pipeline_planner._pipelines.evaluator.variables import declare
from pipeline_planner._pipelines.terms import Apply, Term, Unknown
from pipeline_planner._syntax.cpp_bodies.convert import MAX_NESTING, TOO_DEEP
from pipeline_planner._syntax.cpp_bodies.nodes import NOTHING, Node, walk

# A longer loop is shown once, like one of unknown length.
MAX_TURNS = 256


def run(m: Machine, statement: Node) -> None:
    if m.guard is False:
        return
    m.spend()
    if runner := _RUNNERS.get(statement.kind):
        runner(m, statement)
    else:
        m.evaluate(statement)


def _run_all(m: Machine, statements: Iterable[Node]) -> None:
    for statement in statements:
        if (compiled := m.is_compiled(statement)) is True:
            run(m, statement)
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


def _block(m: Machine, node: Node) -> None:
    with _scope(m):
        _run_all(m, node.children)


def _simple(m: Machine, node: Node) -> None:
    m.statement = node
    for child in node.children:
        run(m, child)


def _return(m: Machine, node: Node) -> None:
    m.statement = node
    value = m.evaluate(node.children[0]) if node.children else None
    m.frame.returns.append((m.guard, value))
    m.guard = False


def _leave(m: Machine, node: Node) -> None:
    (m.breaks if node.kind == "break" else m.continues).append(m.guard)
    m.guard = False


def _if(m: Machine, node: Node) -> None:
    before, condition, then, otherwise = node.children
    with _scope(m):
        run(m, before)
        _branch(m, as_condition(m.evaluate(condition)), then, otherwise)


def _branch(m: Machine, condition: Term, then: Node, otherwise: Node) -> None:
    m.spend(terms.size(m.guard))
    entry, starts, ends = m.guard, [], []
    for test, branch in ((condition, then), (terms.negation(condition), otherwise)):
        m.guard = terms.all_of([entry, test])
        starts.append(m.guard)
        run(m, branch)
        ends.append(m.guard)
    m.guard = entry if starts == ends else terms.any_of(ends)


def _switch(m: Machine, node: Node) -> None:
    before, subject, *cases = node.children
    with _scope(m):
        run(m, before)
        value = as_term(m.evaluate(subject))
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
        m.guard = _unless(entry, [*(guard for guard, _ in m.frame.returns[returns:]), *m.continues[continues:]])


def _unless(entry: Term, exits: Iterable[Term]) -> Term:
    return terms.all_of([entry, *(terms.negation(terms.without(guard, entry)) for guard in exits)])


@contextmanager
def _loop_scope(m: Machine) -> Iterator[None]:
    entry, outer, returns = m.guard, (m.breaks, m.continues, m.repeats), len(m.frame.returns)
    m.breaks, m.continues = [], []
    with _scope(m):
        yield
    m.breaks, m.continues, m.repeats = outer
    m.guard = _unless(entry, (guard for guard, _ in m.frame.returns[returns:]))


def _turn(m: Machine, body: Node) -> None:
    entry, returns, breaks = m.guard, len(m.frame.returns), len(m.breaks)
    run(m, body)
    m.guard = _unless(entry, [*(guard for guard, _ in m.frame.returns[returns:]), *m.breaks[breaks:]])


def _each(m: Machine, node: Node) -> None:
    sequence, body = node.children
    value = m.evaluate(sequence)
    items = _items(m, value)
    with _loop_scope(m):
        if items is None:
            m.repeats = f"for {node.text or 'each'} in {text_of(sequence)}"
            if terms.refs(term := as_term(value)):
                m.guard = terms.all_of([m.guard, terms.negation(terms.apply("empty", term))])
        for item in [Unknown(node.text)] if items is None else items:
            m.frame.scopes[-1][node.text] = m.new_cell(item)
            _turn(m, body)


def _items(m: Machine, value: Value) -> list[Value] | None:
    if isinstance(value, Braces):
        return [item for _, item in value.items]
    term = m.decided(as_term(value))
    return list(term.operands) if isinstance(term, Apply) and term.operator == "list" else None


def _loop(m: Machine, node: Node) -> None:
    before, condition, update, body = node.children
    with _loop_scope(m):
        run(m, before)
        is_counted = any(part.kind in ("assign", "unary") for step in (update, body) for part in walk(step))
        test: Term = True
        for turn in range(MAX_TURNS):
            test = True if condition.kind == "group" or (node.text == "do" and turn == 0) else _test(m, condition)
            if test is False or m.guard is False:
                return
            if test is not True or not (is_counted or node.text == "do"):
                break
            _turn(m, body)
            run(m, update)
        m.repeats = f"while {text_of(condition) or 'true'}"
        m.guard = terms.all_of([m.guard, test if terms.refs(test) else True])
        for name, cell in m.frame.scopes[-1].items():
            cell.value = Unknown(name)
        _turn(m, body)


def _test(m: Machine, condition: Node) -> Term:
    return as_condition(m.decided(as_condition(m.evaluate(condition))))


def _broken(m: Machine, node: Node) -> None:
    """Code that did not parse may add passes, so it is shown in the pass manager at hand."""
    cells = (cell for scope in m.frame.scopes for cell in scope.values())
    if target := next((cell.value for cell in cells if isinstance(cell.value, Manager | MultiNest)), None):
        target.append(m.new_step("unknown", node.text, node))
        m.gap(node, "this statement does not parse, so passes that it adds may be missing")


def _too_deep(m: Machine, node: Node) -> None:
    m.statement = node
    raise LimitExceeded(f"its code nests more than {MAX_NESTING} deep")


_RUNNERS: dict[str, Callable[[Machine, Node], None]] = {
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
    "broken": _broken,
    TOO_DEEP: _too_deep,
}
