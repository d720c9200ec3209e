"""Calls on their way to another place: rewritten for its pass manager, with the private declarations they need."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain as chained
from typing import NamedTuple

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import Location, Span, encode
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._model.cpp.sources import outline, references
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.calls.builder_files import (
    call_file,
    location_in,
    option_flag,
    private_declarations,
    quoted,
    required_call,
    required_function,
)
from pipeline_planner._refactor.steps.calls.insertion_point import InsertionPoint, ManagerVariable, alike, manager_of
from pipeline_planner._refactor.steps.calls.pass_calls import selections_at
from pipeline_planner._refactor.steps.calls.schedule import BuilderCall, Level, ScheduledStep
from pipeline_planner._refactor.steps.cpp.new_files import as_private_as_before
from pipeline_planner._refactor.steps.options.following import OptionFollower, Parameter
from pipeline_planner._syntax.cpp.edits.declarations import code_of
from pipeline_planner._syntax.cpp.outline import Declaration
from pipeline_planner._syntax.cpp.parsed import Node
from pipeline_planner._syntax.cpp.pass_calls.chains import (
    CallChain,
    CallFile,
    ChainedCall,
    concatenated,
    holds,
    nesting_of,
    span_of,
    statement_at,
)
from pipeline_planner._syntax.cpp.pass_calls.copying import CopiedCalls, Spelling, copy, guarded, together
from pipeline_planner._syntax.cpp.pass_calls.effects import effects_of
from pipeline_planner._syntax.cpp.pass_calls.selection import (
    Selection,
    select_guards,
)
from pipeline_planner._syntax.cpp.pass_calls.variables import use_of


class CallRewriter(NamedTuple):
    """Rewrites some calls of `origin` for their destination."""

    draft: Draft
    origin: BuilderCall
    entries: Sequence[ScheduledStep]
    point: InsertionPoint
    options: OptionFollower

    def rewrite(self) -> tuple[CopiedCalls, dict[str, list[Declaration]], dict[ScheduledStep, Level]]:
        """The text of the calls; the private declarations that it needs, by file; and where each call will run."""
        copied: dict[str, list[Span]] = {}
        levels: dict[ScheduledStep, Level] = {}
        copies = []
        for group in _by_function(self.entries):
            file = self._recording(group[0].site.path, copied)
            factories = {entry.step.factory for entry in self.entries}
            offsets = (entry.site.offset for entry in group)
            for selection in selections_at(self.draft, file, offsets, factories, self.point):
                self._require_free_standing(group[0], file, selection)
                self._require_no_effects(group[0], selection, [c.chain.statement for c in selection.links.values()])
                spellings = {call.chain: self._spelling(file, call, levels) for call in selection.links.values()}
                parameters = self.options.follow(group[0], file.path, selection.uses)
                calls = copy(file, selection, spellings.__getitem__)
                copies.append(self._under_callers(group[0], calls, parameters, copied))
        project, here = self.draft.project, self.point.file.path
        needs = {path: private_declarations(project, path, spans) for path, spans in copied.items() if path != here}
        return together(copies), needs, levels

    def _recording(self, path: str, copied: dict[str, list[Span]]) -> CallFile:
        file = call_file(self.draft, path)

        def quote(span: Span) -> bytes:
            copied.setdefault(path, []).append(span)
            return self.options.quote(file, span)

        return file._replace(quote=quote)

    def _under_callers(
        self, entry: ScheduledStep, calls: CopiedCalls, parameters: list[Parameter], copied: dict[str, list[Span]]
    ) -> CopiedCalls:
        """Wraps copied calls in the arguments and guards of the calls that lead to them. The guards around a helper's
        call are the guards of its passes, unless the passes stay inside them."""
        if parameters and len({other.frames for other in self.entries if other.site == entry.site}) > 1:
            raise self.options.unknown_value(entry, parameters[0])
        for depth in reversed(range(len(self.origin.prefix), len(entry.frames) - 1)):
            frame = entry.frames[depth]
            file = self._recording(frame.path, copied)
            calls, parameters = self.options.with_arguments(entry, depth, file, parameters, calls)
            if frame not in self.point.prefix and (statement := statement_at(file, frame.offset)):
                function = required_function(file, statement.start_byte)
                guards = select_guards(file, function, statement, self.point.statement_in(file, function))
                self._require_free_standing(entry, file, guards)
                self._require_no_effects(entry, guards, [statement])
                parameters += self.options.follow(entry, file.path, guards.uses)
                calls = guarded(file, guards, statement, calls)
        if parameters:
            raise self.options.unknown_value(entry, parameters[0])
        return calls

    def _require_free_standing(self, entry: ScheduledStep, file: CallFile, selection: Selection) -> None:
        function = selection.function
        if (file.path, span_of(function)) != (self.point.file.path, span_of(self.point.function)):
            for use in selection.uses:
                if use.declaration and not use.is_parameter and not holds(function, use.declaration):
                    reason = f"the call of {entry.step.name} reads {use.name}, a local from outside its lambda"
                    raise Refusal(RefusalKind.CALL, reason, [str(location_in(file, use.node.start_byte))])
        for call in selection.links.values():
            for outer in selection.loops_left(call.chain.statement):
                reason = f"the call of {entry.step.name} is inside a loop or a switch, which cannot go with it"
                reason += "; decide on one condition for it, and put it under an `if`"
                head = outer.parent.parent if outer.type == "case_statement" and outer.parent else outer
                raise Refusal(RefusalKind.CALL, reason, [str(location_in(file, (head or outer).start_byte))])

    def _require_no_effects(self, entry: ScheduledStep, selection: Selection, statements: Iterable[Node]) -> None:
        """Refuses to move calls whose guards or locals have side effects. The calls take their guards and locals along,
        which then run at another time, and maybe in both places."""
        file = selection.file
        guards = [
            node for statement in (*statements, *selection.supporting) for node in selection.conditions(statement)
        ]
        copied = dict.fromkeys((*guards, *sorted(selection.supporting, key=span_of)))
        for effect in (*selection.call_effects(), *(each for node in copied for each in effects_of(file, node))):
            if effect.variable in selection.supporting - selection.shared:
                continue
            place, code = location_in(file, effect.node.start_byte), quoted(file, effect.node)
            if effect.is_certain and not (
                effect.variable in selection.supporting and any(holds(n, effect.node) for n in selection.supporting)
            ):
                reason = f"the call of {entry.step.name} needs {code}, whose other effect cannot move with it"
                raise Refusal(RefusalKind.CALL, reason, [str(place)])
            if not effect.is_certain:
                when = "at another time" if selection.removes(effect.node) else "in both places"
                self.draft.warn(f"{place}: {code} now runs {when}; check that it has no other effect")

    def _spelling(self, file: CallFile, call: ChainedCall, levels: dict[ScheduledStep, Level]) -> Spelling:
        found = (e for e in self.origin.order if e.site.path == file.path and call.link.span.covers(e.site.offset))
        entry = next(found, self.entries[0])
        ways = chained(self._as_written(file, call, entry), self._as_a_neighbour(entry), self._by_op_name(entry))
        for spelling, level in chained(self._as_the_anchor(entry), ways):
            if call.link.helper and spelling.method and spelling.takes_constructor != call.link.takes_constructor:
                continue
            levels[entry] = level
            return spelling
        reason = f"{entry.step.name} runs on {ops_of(entry.level)}; no pass manager does {self.point.described}"
        raise Refusal(RefusalKind.CALL, reason, [str(entry.step.location)])

    def _as_the_anchor(self, entry: ScheduledStep) -> Iterator[tuple[Spelling, Level]]:
        """Spells a call for the nest or the local pass manager that it goes beside, if that runs on the same ops."""
        for other, (chain, link) in filter(None, [self.point.anchor]):
            is_local = chain.manager is not None and not use_of(chain.manager).is_parameter
            if (link.takes_constructor or is_local) and not link.nest and other.level == entry.level:
                yield Spelling(self.point.file.quote(chain.receiver), b".addPass", link.takes_constructor), other.level

    def _as_written(self, file: CallFile, call: ChainedCall, entry: ScheduledStep) -> Iterator[tuple[Spelling, Level]]:
        """Spells a call with only the pass manager's variable changed."""
        own = manager_of(file, entry, call)
        local = call.chain.manager and use_of(call.chain.manager).declaration
        nesting = nesting_of(local) if local and not call.chain.is_wrapped else None
        opens_too_many = call.chain.nests + (call.link.method == "addNestedPass") > len(entry.level)
        for manager in self.point.managers():
            if own is None or opens_too_many or own.takes_constructor != manager.takes_constructor:
                continue
            if alike(own.level, manager.level):
                receiver, ops = self._receiver(file, call.chain, manager)
                yield Spelling(receiver), (*manager.level, *((ops,) if ops else entry.level[len(own.level) :]))
            elif nesting and alike(own.level[: -nesting[2]], manager.level):
                value, variable, _ = nesting
                yield Spelling(file.quote_edited(span_of(value), [Edit(*span_of(variable), manager.name)])), entry.level

    def _as_a_neighbour(self, entry: ScheduledStep) -> Iterator[tuple[Spelling, Level]]:
        """Spells a call like a call at the destination that runs on the same kind of op."""
        here, in_scope = self.point.file, {manager.name for manager in self.point.managers()}
        for other, (chain, link) in chained(filter(None, [self.point.anchor]), self.point.own_calls()):
            if chain.manager and here.text(chain.manager) in in_scope and alike(entry.level, other.level):
                is_nested = link.method == "addNestedPass" and link.nest
                method = b".addNestedPass" + here.quote(span_of(link.nest)) if is_nested and link.nest else b".addPass"
                yield Spelling(here.quote(chain.receiver), method, link.takes_constructor), other.level

    def _by_op_name(self, entry: ScheduledStep) -> Iterator[tuple[Spelling, Level]]:
        for manager in self.point.managers():
            below = entry.level[len(manager.level) :]
            is_above = alike(manager.level, entry.level[: len(manager.level)])
            if is_above and all(len(ops) == 1 for ops in below) and not (below and manager.takes_constructor):
                nests = encode("".join(f'.nest("{ops[0]}")' for ops in below))
                yield Spelling(manager.name + nests, b".addPass", manager.takes_constructor), (*manager.level, *below)

    def _receiver(
        self, file: CallFile, chain: CallChain, manager: ManagerVariable
    ) -> tuple[bytes, tuple[str, ...] | None]:
        """The chain's receiver, on another manager. Where the destination uses the same nest alias, the call takes
        on that file's meaning of it, as its new neighbours do; then the ops of that meaning are returned too."""
        variable = span_of(chain.manager) if chain.manager else chain.receiver
        alias = chain.wrapper
        here = self.point.file
        if alias and any(found.parts == (alias,) for found in references(self.draft.project, here.path)):
            uses = (
                (e, required_call(here, e.site.offset))
                for e in self.point.run.order
                if e.site.path == here.path and e.step.kind == "pass"
            )
            ops = next((e.level[-1] for e, call in uses if e.level and call.chain.wrapper == alias), None)
            return encode(alias) + b"(" + manager.name + b")", ops
        return file.quote_edited(chain.receiver, [Edit(*variable, manager.name)]), None


def declarations_edit(draft: Draft, point: InsertionPoint, needs: dict[str, list[Declaration]]) -> list[Edit]:
    """Puts the declarations after the destination's last option, or else before the function that takes the calls."""
    carried = [(path, declaration) for path, declarations in needs.items() for declaration in declarations]
    file, declared = point.file, outline(draft.project, point.file.path)
    # An alias that the destination has already, word for word, is not carried.
    earlier = (each for each in declared.declarations if each.span.end <= point.function.start_byte)
    aliases = [code_of(file.data, each) for each in earlier if each.kind == "alias"]
    carried = [(path, each) for path, each in carried if code_of(draft.text(path), each) not in aliases]
    if not carried:
        return []
    for path, declaration in carried:
        if taken := next((other for other in declared.declarations if other.name == declaration.name), None):
            places = [Location(path, declaration.line), Location(file.path, taken.line)]
            reason = f"the call needs {declaration.name}, and that name means something else where it would go"
            raise Refusal(RefusalKind.CONFLICT, reason, map(str, places))
    builder = declared.declaration_at(point.function.start_byte)
    start = builder.extent.start if builder else point.function.start_byte
    texts = [as_private_as_before(found, draft.excerpt(path, found.extent)) for path, found in carried]
    options = [other for other in declared.declarations if option_flag(file.data, other) and other.extent.end <= start]
    # Outside any namespace, the upstream names that the text leaves unqualified would not be found.
    if options and (options[-1].scope or not any(declaration.scope for _, declaration in carried)):
        return [insertion(options[-1].extent.end, concatenated(b"\n" + text for text in texts))]
    return [insertion(start, concatenated(text + b"\n" for text in texts))]


def ops_of(level: Level) -> str:
    return ", ".join(level[-1]) if level else "the whole module"


def _by_function(entries: Sequence[ScheduledStep]) -> list[list[ScheduledStep]]:
    """A link in a helper that runs twice is taken once."""
    groups: dict[object, list[ScheduledStep]] = {}
    for entry in {entry.site: entry for entry in reversed(entries)}.values():
        groups.setdefault(entry.frames[:-1], []).append(entry)
    return sorted(groups.values(), key=lambda group: min(map(entries.index, group)))
