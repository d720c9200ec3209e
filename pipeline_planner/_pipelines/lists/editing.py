"""Changes to a list of passes after it is made. One that is not followed leaves a step that is not understood."""

from typing import TYPE_CHECKING

from pipeline_planner._pipelines import terms
from pipeline_planner._pipelines.evaluator import effects, writes
from pipeline_planner._pipelines.evaluator.managers import Manager
from pipeline_planner._pipelines.evaluator.values import (
    Cell,
    InitializerList,
    PassValue,
    Value,
    alternatives,
    as_term,
    holds_manager,
    text_of,
)
from pipeline_planner._pipelines.evaluator.variables import cell_of
from pipeline_planner._pipelines.steps import OptionSetting
from pipeline_planner._syntax.cpp.bodies.nodes import BodyNode, last_name

if TYPE_CHECKING:
    from pipeline_planner._pipelines.lists.interpreter import ListInterpreter

_APPENDING = ("push_back", "emplace_back")
_INERT = ("reserve", "shrink_to_fit", "size", "empty")


def change(m: "ListInterpreter", cell: Cell, link: BodyNode) -> bool:
    """Evaluates a method of a variable, if that holds a list or a list of lists."""
    target, arguments = cell.value, link.children[1:]
    is_appending = link.text in _APPENDING and len(arguments) == 1
    is_certain = (m.guard, m.repeats) == (cell.guard, cell.repeats)
    if isinstance(target, Manager):
        _change_list(m, target, link)
    elif isinstance(target, InitializerList) and is_appending and is_certain and m.has_passes(link):
        cell.value = InitializerList([*target.items, ("", m.as_list(arguments[0]))])
    elif not any(
        isinstance(one, Manager | InitializerList) and holds_manager([one]) for _, one in alternatives(target)
    ):
        return False
    elif link.text not in _INERT:
        cell.value = m.unknown(text_of(link))
    return True


def copy(m: "ListInterpreter", begin: BodyNode, end: BodyNode, output: BodyNode) -> bool:
    """Evaluates `std::copy`, if it appends to a list."""
    match output.children:
        case [maker, BodyNode(kind="call", children=[variable])]:
            target = _value_at(m, variable)
            is_appending = last_name(maker.text) in ("back_inserter", *m.names.inserters)
            if is_appending and isinstance(target, Manager) and (added := _inserted(m, [begin, end])):
                target.entries += added.entries
                return True
    return False


def assign(m: "ListInterpreter", assignment: BodyNode) -> bool:
    """Evaluates an assignment, if it is to a list, to an item of one, or to an option of a pass."""
    target, source = assignment.children
    if isinstance(whole := _value_at(m, target), Manager):
        added = m.as_list(source).entries
        whole.keep_only_if(terms.negation(m.guard))
        whole.entries += added
        return True
    cell = cell_of(m, target.children[0].text) if target.kind == "chain" else None
    values = [one for _, one in alternatives(cell.value)] if cell else []
    if cell is None or not any(isinstance(one, Manager | InitializerList | PassValue) for one in values):
        return False
    field = target.children[-1].text if len(target.children) == 2 and assignment.text == "=" else ""
    made = cell.value
    if isinstance(made, PassValue) and (spec := next((s for s in made.known.options if s.field == field), None)):
        old = next((option.value for option in made.options if option.field == field), spec.default)
        value = terms.choice(terms.without(m.guard, cell.guard), as_term(m.evaluate(source)), old)
        others = (option for option in made.options if option.field != field)
        cell.value = PassValue(made.known, (*others, OptionSetting(spec.name, field, value, spec.default)))
    elif isinstance(made, Manager):
        _not_followed(m, made, assignment)
    else:
        cell.value = m.unknown(text_of(target))
    return True


def check_loop(m: "ListInterpreter", statement: BodyNode) -> None:
    """Gives up on a list whose items a loop assigns to."""
    if statement.kind == "each" and "writable" in statement.traits:
        sequence, body = statement.children
        target = _value_at(m, sequence)
        if isinstance(target, Manager) and writes.written_in(m.definitions, body, m.frame.place, {statement.text}):
            _not_followed(m, target, sequence)


def _change_list(m: "ListInterpreter", target: Manager, link: BodyNode) -> None:
    match link.text, link.children[1:]:
        case method, [item] if method in _APPENDING:
            target.entries += m.as_list(item).entries
        case "insert", [at, *items] if _bound(m, at, "end") is target and (last := _inserted(m, items)):
            target.entries += last.entries
        case "insert", [at, *items] if _bound(m, at, "begin") is target and (first := _inserted(m, items)):
            target.entries[:0] = first.entries
        case "clear", []:
            target.keep_only_if(terms.negation(m.guard))
        case method, _ if method not in _INERT:
            _not_followed(m, target, link)


def _not_followed(m: "ListInterpreter", target: Manager, node: BodyNode) -> None:
    m.gap(node, "this change to a list is not followed, so its passes may be others")
    target.append(m.new_step("unknown", text_of(node).lstrip("."), node))


def _inserted(m: "ListInterpreter", items: list[BodyNode]) -> Manager | None:
    """What a pass, a braced list or a pair of iterators holds."""
    if len(items) == 1:
        return m.as_list(items[0])
    whole = _bound(m, items[0], "begin") if len(items) == 2 else None
    if whole is None or whole is not _bound(m, items[1], "end"):
        return None
    return Manager(entries=list(m.steps_of(whole, items[0].children[0])))


def _bound(m: "ListInterpreter", iterator: BodyNode, which: str) -> Value:
    """The value of `x`, if the iterator is `x.begin()` or `x.end()`, as `which` says."""
    match iterator.children:
        case [variable, BodyNode(kind="method", text=method)] if method in (which, f"c{which}"):
            return _value_at(m, variable)
    return None


def _value_at(m: "ListInterpreter", variable: BodyNode) -> Value:
    return cell.value if (cell := effects.cell_at(m, variable)) else None
