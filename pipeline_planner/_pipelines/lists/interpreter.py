"""The evaluator, taught about lists of passes. A list is held as a pass manager, as is a pass with a condition."""

from collections.abc import Iterator, Mapping

from pipeline_planner._base.locations import Span
from pipeline_planner._pipelines import terms
from pipeline_planner._pipelines.catalog import Catalog, KnownPass
from pipeline_planner._pipelines.definition_files import Found, LookupContext
from pipeline_planner._pipelines.definition_index import DefinitionIndex
from pipeline_planner._pipelines.evaluator import functions, records, unseen
from pipeline_planner._pipelines.evaluator.interpreter import Interpreter
from pipeline_planner._pipelines.evaluator.managers import Manager
from pipeline_planner._pipelines.evaluator.values import (
    UNKNOWN,
    Cell,
    Closure,
    Frame,
    InitializerList,
    ObjectValue,
    PassValue,
    Value,
    alternatives,
    as_condition,
    as_term,
    reachable,
    text_of,
)
from pipeline_planner._pipelines.evaluator.variables import cell_of, type_of
from pipeline_planner._pipelines.lists import editing
from pipeline_planner._pipelines.lists.environment import switch_value
from pipeline_planner._pipelines.lists.functions import ListFunctions
from pipeline_planner._pipelines.steps import CallSite, HelperCall, OptionSetting, PipelineStep
from pipeline_planner._pipelines.terms import Ref, Term, Unknown
from pipeline_planner._syntax.cpp.bodies.macro_uses import CONDITION
from pipeline_planner._syntax.cpp.bodies.nodes import BodyNode, last_name, walk

_BRACED = ("list", "braces")


class ListInterpreter(Interpreter):
    def __init__(
        self,
        definitions: DefinitionIndex,
        catalog: Catalog,
        root: Frame,
        given: Mapping[Ref, Term] | None,
        lists: ListFunctions,
    ) -> None:
        super().__init__(definitions, catalog, root, given)
        self.lists = lists
        self.names = lists.convention
        self.ran = Manager()  # the passes that the code has run so far

    def evaluate(self, expression: BodyNode) -> Value:
        if expression.kind == "list" and self.has_passes(expression):
            return self._list(expression)
        if expression.kind == "name" and expression.text in self.conventions.macros:
            return self.conventions.macros[expression.text]
        if expression.kind == "assign" and editing.assign(self, expression):
            return UNKNOWN
        if expression.kind != "chain":
            return super().evaluate(expression)
        if (value := self._chain(expression)) is not None:
            return self.unknown(text_of(expression)) if value is UNKNOWN else value
        first = len(self.closures)
        value = super().evaluate(expression)
        self._call_lambdas(expression, self.closures[first:])
        return value

    def run(self, statement: BodyNode) -> None:
        if self.guard is False:
            super().run(statement)
        elif statement.kind == "macro" and statement.text == CONDITION and self._divides_only_lists(statement):
            self.run(statement.children[0])
        elif statement.kind in ("declare", "bind") and (initial := self._declared_list(statement)):
            super().run(statement._replace(children=(statement.children[0], initial)))
        elif statement.kind == "loop" and statement.text != "do" and self._repeats_passes(statement):
            # Such a loop tries again until nothing changes, so its passes are shown once and not for each turn.
            before, test, *rest = statement.children
            hidden = test._replace(kind="other", text=text_of(test), children=())
            super().run(statement._replace(children=(before, hidden, *rest)))
        else:
            self._warn_if_hidden(statement)
            editing.check_loop(self, statement)
            super().run(statement)

    def construct(
        self, type_node: BodyNode, place: LookupContext, arguments: list[tuple[str, Value]], site: BodyNode
    ) -> Value:
        if self.lists.is_list(type_node, place):
            # A function's result is converted after its `return`, where the guard is false.
            outer, self.guard = self.guard, self.guard or True
            listed = Manager(entries=list(self.steps_of(InitializerList(arguments), site)))
            self.guard = outer
            return listed
        if any(self.lists.is_list(element, place) for element in type_node.children):
            return InitializerList(arguments)
        if known := self.catalog.in_tree(type_node.text, place):
            return self._pass(known, arguments, site.children[-1] if site.children else site)
        if struct := self._struct_with_lists(type_node, place):
            made = ObjectValue(struct.definition.name, struct, guard=self.guard, repeats=self.repeats)
            for member, (name, value) in zip(struct.definition.members, arguments, strict=False):
                if cell := records.field(self, made, name or member.text):
                    functions.store(self, cell, value, site)
            return made
        return super().construct(type_node, place, arguments, site)

    def steps_of(self, value: Value, site: BodyNode) -> Iterator[PipelineStep]:
        """The steps of a pass, a list, or a list of lists, under the present guard."""
        for condition, one in alternatives(value):
            with self.under(condition):
                steps = list(self._steps_of_one(one, site))
            yield from steps

    def _steps_of_one(self, value: Value, site: BodyNode) -> Iterator[PipelineStep]:
        if isinstance(value, Manager):
            self.spend(len(value.entries))
            for step in value.steps():
                yield step._replace(guard=terms.all_of([self.guard, step.guard]), repeats=step.repeats or self.repeats)
        elif isinstance(value, InitializerList):
            for _, item in value.items:
                yield from self.steps_of(item, site)
        elif isinstance(value, PassValue):
            yield self._step(value, site)
        else:
            self.gap(site, f"cannot tell which passes `{text_of(site)}` holds")
            yield self.new_step("unknown", text_of(site), site)

    def _step(self, made: PassValue, site: BodyNode) -> PipelineStep:
        known = made.known
        step = self.new_step("pass", known.flag, site)._replace(options=made.options, origin=known.origin)
        if self.frame.function == self.root_function:
            reads = self.settings_of(self.guard, *(option.value for option in made.options))
            span = Span(site.start, site.end)
            self.sites.append(CallSite(known.flag, step.location, self.root_function, span, self.guard, (), reads))
        return step

    def _list(self, braces: BodyNode) -> InitializerList:
        """Each item becomes a list of its own, which keeps its line and the condition of any `#if` around it."""
        return InitializerList([("", self._only_if(self.is_compiled(item), item)) for item in braces.children])

    def as_list(self, node: BodyNode) -> Manager:
        return Manager(entries=list(self.steps_of(self.evaluate(node), node)))

    def has_passes(self, braces: BodyNode) -> bool:
        def is_pass(item: BodyNode) -> bool:
            if item.kind in ("list", "conditional"):
                return any(map(is_pass, item.children))
            if item.kind == "name":
                return isinstance((cell_of(self, item.text) or Cell(None)).value, Manager | PassValue)
            if item.kind != "chain":
                return False
            head = item.children[0]
            is_made = len(item.children) == 2 and self.catalog.in_tree(head.text, self.frame.place)
            is_listed = (
                last_name(head.text) in (self.names.pass_type, *self.names.conditional_calls) or self._callees(item)[0]
            )
            return bool(is_made or is_listed)

        return any(map(is_pass, braces.children))

    def _declared_list(self, variable: BodyNode) -> BodyNode | None:
        """The braces of `vector<pass> passes{…}`, as an expression."""
        initial = variable.children[-1]
        return initial._replace(kind="list") if initial.kind == "braces" and self.has_passes(initial) else None

    def _chain(self, node: BodyNode) -> Value:
        """Evaluates the calls that concern passes; None for any other."""
        head, first, *rest = node.children
        last, place = node.children[-1], self.frame.place
        word = last.text if last.kind == "method" else last_name(head.text) if first.kind == "call" and not rest else ""
        arguments = functions.sources(last)
        cell = cell_of(self, head.text) if head.kind == "name" else None
        if word in self.names.running_calls:
            return self._run_passes(node)
        if word in self.names.conditional_calls and len(arguments) == 2:
            return self._only_if(as_condition(self.evaluate(arguments[0])), arguments[1])
        if cell and first.kind == "method" and not self.lists.is_applying(first) and editing.change(self, cell, first):
            return UNKNOWN
        if word == "copy" and len(arguments) == 3 and editing.copy(self, *arguments):
            return UNKNOWN
        if head.kind == "name" and first.kind in ("call", "braces") and not cell:
            if not rest and (known := self.catalog.in_tree(head.text, place)):
                return self._pass(known, records.arguments_of(self, first), first)
            if not rest and last_name(head.text) == self.names.pass_type and len(arguments) == 1:
                return self.as_list(arguments[0])
            if not rest and self.lists.is_list(head, place) and first.kind == "braces":
                return self.as_list(first._replace(kind="list"))
            if not rest and first.kind == "braces" and self._struct_with_lists(head, place):
                return self.construct(head, place, records.arguments_of(self, first), node)
            if not rest and (switch := switch_value(self, self.names, head, first)) is not None:
                return switch
        if self.lists.is_applying(first) and self.has_passes(node._replace(children=(head,))):
            # A pass that is applied with no pass manager has the method as its factory.
            self.ran.entries += (step._replace(factory=first.text) for step in self.as_list(head).steps())
            return UNKNOWN
        return self._call(node)

    def _pass(self, known: KnownPass, arguments: list[tuple[str, Value]], brackets: BodyNode) -> PassValue:
        by_field = {spec.field: spec for spec in known.options}
        in_order = [] if self._has_constructor(known) else list(by_field)
        written = functions.sources(brackets)
        options = []
        for position, (name, value) in enumerate(arguments):
            field = name or (in_order[position] if position < len(in_order) else f"argument {position + 1}")
            term = as_term(value)
            if position < len(written) and any(isinstance(leaf, Unknown) for leaf in terms.leaves(term)):
                source = written[position]
                term = Unknown(text_of(source.children[0] if source.kind == "designated" else source))
            spec = by_field.get(field)
            options.append(OptionSetting(spec.name if spec else "", field, term, spec.default if spec else None))
        return PassValue(known, tuple(options))

    def _has_constructor(self, known: KnownPass) -> bool:
        named = self.definitions.of_file(known.definition).by_name.values()
        methods = (each for same in named for each in same if each.name == last_name(each.scope))
        return any(self.lists.pass_of(Found(known.definition, each)) == known for each in methods)

    def _only_if(self, condition: Term, made: BodyNode) -> Manager:
        """The pass stays in the list even if a constant switches it off."""
        with self.under(condition):
            is_off = self.guard is False
            if not is_off:
                return self.as_list(made)
        return Manager(entries=[step._replace(guard=False) for step in self.as_list(made).steps()])

    def _run_passes(self, call: BodyNode) -> Value:
        values = [(self.evaluate(argument), argument) for argument in functions.sources(call.children[-1])]
        lists = [pair for pair in values if any(isinstance(v, Manager | PassValue) for v in reachable(pair[:1]))]
        for value, site in lists or [(UNKNOWN, call)]:
            self.ran.entries += self.steps_of(value, site)
        return UNKNOWN

    def _callees(self, call: BodyNode) -> tuple[list[Found], ObjectValue | None]:
        """The functions that a call may mean, if they make or run passes; and the object that they belong to."""
        head, link, *rest = call.children
        place, this = self.frame.place, self.frame.this
        name = link.text if link.kind == "method" else head.text
        if rest or link.kind not in ("method", "call") or head.kind not in ("name", "this"):
            return [], None
        if link.kind == "method" and head.kind == "name":
            held = (cell_of(self, head.text) or Cell(None)).value
            this = held if isinstance(held, ObjectValue) else None
        found = records.methods(self, this.struct, name) if this and this.struct else []
        if not found and link.kind == "call" and self.lists.may_matter(last_name(name), place.path):
            found, this = self.definitions.lookup(name, place), None
        return (
            [f for f in found if f.definition.kind == "function"] if any(map(self.lists.matters, found)) else []
        ), this

    def _call(self, call: BodyNode) -> Value:
        candidates, this = self._callees(call)
        if not candidates:
            return None
        head, link = call.children
        values = [self.evaluate(argument) for argument in functions.sources(link)]
        # To the choice among overloads, a list must not look like MLIR's pass manager.
        callee = functions.overload(self, candidates, [UNKNOWN if isinstance(v, Manager) else v for v in values])
        if not (callee and callee.has_body and callee.is_certain):
            self.gap(call, f"cannot tell which function `{text_of(call)}` calls, so passes may be missing")
            return UNKNOWN
        function, outer = callee.found.definition.qualified, self.chain
        if function == self.root_function or any(earlier.function == function for earlier in outer):
            self.gap(call, f"`{text_of(call)}` is recursive, so its passes are shown once")
            return UNKNOWN
        self.chain = (*outer, HelperCall(function, self.location(call), call.start))
        result = functions.invoke(self, callee, values, link, this, head.children)
        self.chain = outer
        return UNKNOWN if result is None else result

    def _struct_with_lists(self, written: BodyNode, place: LookupContext) -> Found | None:
        """A struct without a constructor whose methods make or run passes. It is followed whatever its fields hold."""
        if not self.lists.may_matter(last_name(written.text), place.path):
            return None
        held = type_of(self, written, place)
        if not held.found or held.sort != "struct" or self.definitions.members(held.found, held.name):
            return None
        methods = (
            f for f in self.definitions.in_file(held.found.path) if f.definition.scope == held.found.inside.scope
        )
        return held.found if any(map(self.lists.matters, methods)) else None

    def _call_lambdas(self, call: BodyNode, fresh: list[Closure]) -> None:
        """Runs the lambdas that run passes, and that a call which was not followed is given."""
        for link in call.children[1:]:
            written = functions.sources(link)
            named = (cell_of(self, argument.text) for argument in written if argument.kind == "name")
            stored = [cell.value for cell in named if cell and isinstance(cell.value, Closure)]
            for closure in (*(each for each in fresh if each.node in written and not each.was_called), *stored):
                self.call_back(closure, link.text or last_name(call.children[0].text), link)

    def call_back(self, closure: Closure, caller: str, site: BodyNode) -> None:
        if not self.lists.runs_passes(closure.node, closure.frame.place.path):
            return
        outer, is_repeated = self.repeats, caller in self.names.repeating_calls
        if is_repeated:
            counts = ", ".join(text_of(each) for each in functions.sources(site) if each.kind != "lambda")
            self.repeats = " in ".join(filter(None, (f"{caller}({counts})", outer)))
        with self.under(True if is_repeated else Unknown(f"{caller} calls back")):
            unseen.call_unseen(self, closure, site)
        self.repeats = outer

    def _divides_only_lists(self, statement: BodyNode) -> bool:
        """Whether each `#if` in a statement holds whole items of a list of passes."""

        def is_between_items(offset: int) -> bool:
            around = [node for node in walk(statement) if node.start <= offset < node.end]
            return (
                not around or around[-1].kind == "block" or (around[-1].kind in _BRACED and self.has_passes(around[-1]))
            )

        return all(is_between_items(edge) for each in self.frame.conditionals for edge in (each.start, each.end))

    def _repeats_passes(self, loop: BodyNode) -> bool:
        return loop.children[1].kind != "group" and self.lists.runs_passes(loop, self.frame.place.path)

    def _warn_if_hidden(self, statement: BodyNode) -> None:
        """Warns of passes in code that the evaluator cannot read as it stands."""
        if statement.kind not in ("broken", "macro"):
            return
        hidden = statement.children[1:] if statement.kind == "macro" and statement.text != CONDITION else [statement]
        words = {last_name(node.text) for part in hidden for node in walk(part) if node.kind in ("name", "method")}
        if not words.isdisjoint(self.names.running_calls) or any(map(self.catalog.named, sorted(words))):
            self.gap(statement, "the preprocessor or the parser hides what this does, so its passes may be others")
