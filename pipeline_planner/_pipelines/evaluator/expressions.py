"""Evaluates expressions."""

from pipeline_planner._pipelines import literals, terms
from pipeline_planner._pipelines.evaluator import adding, calls, effects, functions, records, writes
from pipeline_planner._pipelines.evaluator.declarations import make_closure
from pipeline_planner._pipelines.evaluator.machine import Machine
from pipeline_planner._pipelines.evaluator.managers import ForeignManager, Manager, MultiNest, NestPart
from pipeline_planner._pipelines.evaluator.unseen import opaque
from pipeline_planner._pipelines.evaluator.values import (
    UNKNOWN,
    Address,
    Cell,
    Closure,
    Either,
    InitializerList,
    ObjectValue,
    PassValue,
    Value,
    as_condition,
    as_term,
    holds_manager,
    is_term,
    merge,
    text_of,
)
from pipeline_planner._pipelines.evaluator.variables import cell_of, converted, value_of_name
from pipeline_planner._pipelines.steps import OptionSetting
from pipeline_planner._pipelines.terms import Apply, Ref, Term, Unknown
from pipeline_planner._syntax.cpp.bodies.convert import TOO_DEEP
from pipeline_planner._syntax.cpp.bodies.nodes import BodyNode, walk
from pipeline_planner._syntax.cpp.passes import call_names

_IDENTITIES = ("getValue", "value", "get", "str", "c_str", "data", "begin", "end")
_QUERIES = {name: name for name in (*terms.FUNCTIONS, "at") if name != "list"}
_QUERIES |= {"length": "size", "equals": "==", "startswith": "starts_with", "endswith": "ends_with"}


def evaluate(m: Machine, node: BodyNode) -> Value:
    m.spend()
    value = _evaluate(m, node)
    return m.unknown(text_of(node)) if value is UNKNOWN else value


def _evaluate(m: Machine, node: BodyNode) -> Value:
    match node.kind:
        case "chain":
            return _chain(m, node)
        case "name":
            return value_of_name(m, node)
        case "string" | "boolean" | "null" | "number":
            return _literal(node)
        case "this":
            return m.frame.this or UNKNOWN
        case "list":
            return InitializerList(records.arguments_of(m, node))
        case "lambda":
            return make_closure(m, node)
        case "cast":
            return converted(m.evaluate(node.children[1]), node.children[0].text)
        case "unary":
            return _unary(m, node)
        case "binary":
            return _binary(m, node)
        case "assign":
            return _assign(m, node)
        case "conditional":
            return _conditional(m, node)
    if node.kind == TOO_DEEP:
        m.run(node)
    elif node.children:
        effects.not_followed(m, node, "this code is not followed, so passes that it adds may be missing")
    return UNKNOWN


def _literal(node: BodyNode) -> Term:
    if node.kind == "number":
        return literals.number(node.text)
    return node.text if node.kind == "string" else node.text == "true" if node.kind == "boolean" else None


def _unary(m: Machine, node: BodyNode) -> Value:
    operand = node.children[0]
    if node.text in ("++", "--"):
        one = node._replace(kind="number", text="1", children=())
        before = cell.value if (cell := effects.cell_at(m, operand)) else UNKNOWN
        after = _assign(m, node._replace(text=f"{node.text[0]}=", children=(operand, one)))
        return before if "postfix" in node.traits else after
    value = m.evaluate(operand)
    if node.text == "&" and is_term(value):
        if cell := effects.cell_at(m, operand):
            return value if isinstance(value, Unknown) else Address(cell, text_of(operand))
        effects.forget_through(m, operand)
        return UNKNOWN
    if node.text == "*":
        return effects.dereferenced(m, value)
    if node.text == "!":
        return terms.negation(as_condition(value))
    if node.text == "-":
        return terms.apply("-", 0, as_term(value))
    return UNKNOWN if node.text == "~" else value


def _binary(m: Machine, node: BodyNode) -> Value:
    left = m.evaluate(node.children[0])
    if node.text in ("&&", "||"):
        first = as_condition(left)
        with m.under(first if node.text == "&&" else terms.negation(first)):
            second = as_condition(m.evaluate(node.children[1])) if m.guard is not False else first
        return terms.apply(node.text, first, second)
    right = m.evaluate(node.children[1])
    if node.text == ",":
        return right
    if node.text == ">>" and isinstance(left, Unknown):
        effects.forget_through(m, node.children[1])
    if node.text not in ("==", "!=") and holds_manager([left, right]):
        return opaque(m, f"operator{node.text}", [left, right], node)
    if node.text in ("==", "!=") and right is None and not is_term(left):
        return terms.apply(node.text, as_condition(left), False)
    return _combine(m, node.text, as_term(left), as_term(right))


def _combine(m: Machine, operator: str, left: Term, right: Term) -> Term:
    if operator in ("|", "&") and any(_is_boolean(m, operand) for operand in (left, right)):
        return terms.apply(2 * operator, left, right)
    if operator == "<<" and type(left) is int and type(right) is int and 0 <= right < 64:
        return terms.apply("*", left, 1 << right)
    return terms.apply(operator, left, right) if operator in terms.BINARY_OPERATORS else UNKNOWN


def _is_boolean(m: Machine, term: Term) -> bool:
    return isinstance(term, bool) or (isinstance(term, Ref) and m.settings[term].type == "bool")


def _conditional(m: Machine, node: BodyNode) -> Value:
    condition = as_condition(m.evaluate(node.children[0]))
    values: list[Value] = []
    for test, branch in zip((condition, terms.negation(condition)), node.children[1:], strict=True):
        with m.under(test):
            if m.guard is not False:
                values.append(m.evaluate(branch))
    return merge(condition, values[0], values[-1]) if values else UNKNOWN


def _assign(m: Machine, node: BodyNode) -> Value:
    target, source = node.children
    value = m.evaluate(source)

    def store(cell: Cell | None) -> Value:
        if cell is None:
            return UNKNOWN
        new = value if node.text == "=" else _combine(m, node.text[:-1], as_term(cell.value), as_term(value))
        if node.text != "=" and not is_term(cell.value):
            effects.forget_inside(m, [cell.value])
            return opaque(m, f"operator{node.text}", [cell.value, value], node)
        functions.store(m, cell, m.unknown(text_of(target)) if new is UNKNOWN else new, node, text_of(target))
        return new

    def store_through(pointer: Value) -> Value:
        if isinstance(pointer, Address | Manager):
            return store(pointer.cell if isinstance(pointer, Address) else m.new_cell(pointer))
        effects.forget_inside(m, [pointer])
        effects.forget_exposed(m)
        return store(effects.cell_at(m, target.children[0])) if is_term(pointer) else value

    if target.kind == "unary" and target.text == "*":
        return m.each(m.evaluate(target.children[0]), store_through)
    if target.kind == "chain" and target.children[-1].kind == "field":
        owner = m.evaluate(_prefix(target, len(target.children) - 1))
        return m.each(owner, lambda one: store(_field_cell(m, one, target.children[-1].text)))
    if target.kind == "name" and (cell := effects.cell_at(m, target)):
        if cell in m.globals.values() and holds_manager([value]):
            m.exposed[cell] = target.text
        return store(cell)
    # An element, the result of a call, or a variable that is not the tree's.
    if target.kind != "name":
        effects.forget_written(m, target)
        for inner in walk(target):
            if inner.kind == "name" and cell_of(m, inner.text) and inner.text in writes.roots(target):
                effects.forget_through(m, inner)
        effects.forget_exposed(m)
    return value


def _field_cell(m: Machine, owner: Value, name: str) -> Cell | None:
    return records.field(m, owner, name) if isinstance(owner, ObjectValue) else None


def _prefix(chain: BodyNode, length: int) -> BodyNode:
    return chain.children[0] if length == 1 else chain._replace(children=chain.children[:length])


def _chain(m: Machine, node: BodyNode) -> Value:
    head, first = node.children[:2]
    cell = cell_of(m, head.text) if head.kind == "name" else None
    if head.kind == "name" and first.kind in ("call", "braces") and not cell:
        value, done = calls.call_name(m, head, first), 2
    else:
        value, done = m.evaluate(head), 1
        cell = cell or (effects.cell_at(m, head) if first.kind == "method" else None)
    if cell and isinstance(value, Unknown) and first.kind == "method" and _is_manager_method(m, first):
        value = cell.value = adding.adopt(m, first)
    for position in range(done, len(node.children)):
        m.spend()
        link = node.children[position]
        if link.kind == "method" and link.text in calls.SETTERS and cell and is_term(cell.value):
            _set(m, cell, link)
            return UNKNOWN
        if link.kind == "method" and cell and _may_change(cell.value, link):
            _follow(m, value, node, position)
            effects.forget_through(m, _prefix(node, position))
            cell, value = None, UNKNOWN
            continue
        cell = _field_cell(m, value, link.text) if link.kind == "field" else None
        value = cell.value if cell else _follow(m, value, node, position)
    return value


def _may_change(receiver: Value, link: BodyNode) -> bool:
    is_plain = isinstance(receiver, InitializerList | Address) or (
        is_term(receiver) and not isinstance(receiver, Unknown)
    )
    return is_plain and not call_names.is_reading_method(link.text) and not link.text.startswith(("add", "nest"))


def _is_manager_method(m: Machine, link: BodyNode) -> bool:
    return link.text in adding.add_methods(m.conventions) or (link.text == "nest" and bool(link.children[0].children))


def _follow(m: Machine, value: Value, chain: BodyNode, position: int) -> Value:
    link = chain.children[position]
    if isinstance(value, Either):
        return m.each(value, lambda one: _follow(m, one, chain, position))
    if link.kind == "field":
        if cell := _field_cell(m, value, link.text):
            return cell.value
        return value if link.text == "value" else UNKNOWN
    if link.kind == "method":
        return _method(m, value, chain, position)
    values = [argument for _, argument in records.arguments_of(m, link)]
    if link.kind == "index":
        is_sequence = len(values) == 1 and not isinstance(value, Unknown)
        return terms.apply("at", as_term(value), as_term(values[0])) if is_sequence else UNKNOWN
    return calls.call_value(m, value, values, link, _callee_text(chain, position))


def _callee_text(chain: BodyNode, length: int) -> str:
    # A long chain is named by its end; spelling all of it at each link would be quadratic.
    return text_of(chain._replace(children=chain.children[max(0, length - 4) : length]))


def _method(m: Machine, value: Value, chain: BodyNode, position: int) -> Value:
    link = chain.children[position]
    if isinstance(value, Address):
        value = value.cell.value
    if is_term(value) and _is_manager_method(m, link):
        value = adding.adopt(m, link)
    if isinstance(value, Manager | MultiNest | NestPart):
        return adding.call_method(m, value, link)
    if isinstance(value, ForeignManager):
        m.foreign.add((m.frame.place.path, link.start))
        return UNKNOWN
    values = [m.evaluate(argument) for argument in link.children[1:]]
    is_handed_code = holds_manager(values) or any(isinstance(argument, Closure) for argument in values)
    name = f"{_callee_text(chain, position)}.{link.text}" if is_handed_code else link.text
    if isinstance(value, ObjectValue):
        return calls.call_member(m, value, link, values, name)
    if isinstance(value, PassValue) and not call_names.is_reading_method(link.text):
        value.options += (OptionSetting("", f"what {link.text} sets", m.unknown(link.text), None),)
    if is_handed_code or isinstance(value, Unknown | PassValue) or not call_names.is_reading_method(link.text):
        return opaque(m, name, values, link)
    return _method_of_term(m, as_term(value), link.text, [as_term(argument) for argument in values])


def _method_of_term(m: Machine, term: Term, name: str, arguments: list[Term]) -> Term:
    if name in _IDENTITIES and not arguments:
        return term
    if name in _QUERIES and len(arguments) == (_QUERIES[name] not in ("empty", "size")):
        return terms.apply(_QUERIES[name], term, *arguments)
    if name == "front":
        return terms.apply("at", term, 0)
    if name == "back":
        return terms.apply("at", term, terms.apply("-", terms.apply("size", term), 1))
    if name in ("drop_front", "drop_back") and not arguments:
        return terms.apply(name, term, 1)
    if name == "find_first_of" and [len(each) if isinstance(each, str) else 0 for each in arguments] == [1]:
        return terms.apply("find", term, *arguments)
    if name == "substr" and arguments:
        rest = term if arguments[0] == 0 else terms.apply("drop_front", term, arguments[0])
        return terms.apply("take_front", rest, arguments[1]) if arguments[1:] else rest
    if name in ("hasValue", "getNumOccurrences") and isinstance(term, Ref):
        # Whether it was given; giving it its default cannot be told from that.
        return terms.apply("!=", term, m.settings[term].default)
    if name == "has_value":
        return terms.apply("!=", term, None)
    if name == "value_or" and arguments:
        return terms.choice(terms.apply("!=", term, None), term, arguments[0])
    return UNKNOWN


def _set(m: Machine, cell: Cell, link: BodyNode) -> None:
    values = [m.evaluate(argument) for argument in link.children[1:]]
    old = cell.value
    new: Value = m.unknown(text_of(link).lstrip("."))
    if link.text == "clear":
        new = "" if isinstance(old, str) else literals.EMPTY_LIST
    elif (values and link.text in ("setValue", "assign") and values[0] == values[-1]) or (
        values and link.text == "append" and old == literals.EMPTY_LIST and values[0] == values[-1]
    ):
        new = values[0]
    elif link.text.endswith("_back") and len(values) == 1:
        new = _appended(old, as_term(values[0]))
    functions.store(m, cell, new, link)


def _appended(items: Value, item: Term) -> Term:
    if isinstance(items, Apply) and items.operator == "?:":
        return terms.choice(items.operands[0], *(_appended(branch, item) for branch in items.operands[1:]))
    is_list = isinstance(items, Apply) and items.operator == "list"
    return terms.apply("list", *items.operands, item) if isinstance(items, Apply) and is_list else Unknown("a list")
