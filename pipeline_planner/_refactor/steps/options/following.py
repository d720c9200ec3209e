"""Lets the options that a moving call reads follow it to its new place.

A/Passes.cpp: createFooPass(aOptions.size)    ->   B/Passes.cpp: createFooPass(bOptions.size)
A/Passes.h:   Option<int> size{...};          ->   B/Passes.h:   Option<int> size{...};
driver:       aOptions.size = session.size;   ->   driver:       bOptions.size = session.size;
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import Span
from pipeline_planner._base.naming import listed
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.components import components
from pipeline_planner._model.flags.prefixes import hyphenated
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.terms import describe
from pipeline_planner._profiles.lifecycle import Lifecycle
from pipeline_planner._refactor.steps.calls.builder_files import location_in
from pipeline_planner._refactor.steps.calls.insertion_point import InsertionPoint
from pipeline_planner._refactor.steps.calls.schedule import CallLink, ScheduledStep
from pipeline_planner._refactor.steps.options.batch import EditBatch
from pipeline_planner._refactor.steps.options.feeds import (
    Feed,
    StageOptions,
    copy_feed,
    feed_of,
    field_read,
    is_plain_copy,
    meaning_of,
    stage_options,
)
from pipeline_planner._refactor.steps.options.parameters import (
    argument_for,
    fresh_name,
    parameters_at,
    remove_unread_parameters,
    variable_at,
)
from pipeline_planner._refactor.steps.options.session import move_session_field
from pipeline_planner._refactor.steps.options.structs import (
    Struct,
    accesses,
    add_field,
    fields_of,
    option_name,
    renaming,
    struct_of,
    with_comment,
)
from pipeline_planner._refactor.steps.stages.options import remove_if_unread
from pipeline_planner._syntax.cpp.parsed import Node, parts, text_of
from pipeline_planner._syntax.cpp.pass_calls.chains import (
    CallFile,
    body_of,
    concatenated,
    function_around,
    holds,
    span_of,
    string_of,
)
from pipeline_planner._syntax.cpp.pass_calls.copying import CopiedCalls
from pipeline_planner._syntax.cpp.pass_calls.effects import effects_of
from pipeline_planner._syntax.cpp.pass_calls.variables import (
    VariableUse,
    declared_names,
    manager_parameter,
    type_of,
    use_of,
    uses_in,
)


class Parameter(NamedTuple):
    """A parameter of one of the functions that lead to a call."""

    file: CallFile
    declaration: Node

    @property
    def name(self) -> str:
        return declared_names(self.declaration)[0]


class _MovedField(NamedTuple):
    name: str  # in the destination's struct
    is_new: bool
    old_feed: CallLink  # where the old struct is handed to its builder


class OptionFollower:
    """Rewrites what moving calls read of their functions' parameters. The edits of other code go into `batch`; call
    `finish` once they are applied and the calls are cut out."""

    def __init__(self, batch: EditBatch, point: InsertionPoint) -> None:
        self._batch, self._draft, self._point = batch, batch.draft, point
        self._before = batch.draft.project
        self._frames = (*point.prefix, CallLink(point.file.path, point.place.statement.start_byte))
        self._respellings: dict[str, set[Edit]] = defaultdict(set)
        self._parameters: dict[str, set[str]] = defaultdict(set)
        self._fields: dict[tuple[Struct, str], _MovedField] = {}
        self._stage: StageOptions | None = None

    def quote(self, file: CallFile, span: Span) -> bytes:
        """The text of `span`, as the destination has to spell it."""
        return file.quote_edited(span, [e for e in self._respellings[file.path] if holds(span, Span(e.start, e.end))])

    def follow(self, entry: ScheduledStep, path: str, uses: Iterable[VariableUse]) -> list[Parameter]:
        """Makes the structs among the parameters that are read available at the destination. Returns the other
        parameters, which `with_arguments` gives their values."""
        file, values = self._batch.file(path), []
        for use in (_in(file, use) for use in uses if use.is_parameter):
            function = use.declaration and function_around(use.declaration)
            is_in_scope = function and path == self._point.file.path and holds(function, self._point.function)
            if not (use.declaration and function) or is_in_scope or use.declaration == manager_parameter(function):
                continue
            if any(e.is_certain and e.variable == use.declaration for e in effects_of(file, body_of(function))):
                raise _cannot_follow(entry, file, use, "its function changes that parameter")
            self._parameters[path].add(use.name)
            if struct := self._handed_in(entry, file, use.declaration):
                self._respell(entry, file, use, struct)
            else:
                values.append(Parameter(file, use.declaration))
        return values

    def with_arguments(
        self, entry: ScheduledStep, depth: int, caller: CallFile, parameters: Sequence[Parameter], calls: CopiedCalls
    ) -> tuple[CopiedCalls, list[Parameter]]:
        """Declares a helper's parameters as locals, with the values that the call `entry.frames[depth]` gives them.
        Returns the parameters that still need a value."""
        declarations: list[bytes] = []
        further: list[Parameter] = []
        for parameter in dict.fromkeys(parameters):
            home, declaration = parameter
            argument = argument_for(self._batch, entry.frames, home.path, declaration)
            if argument is None or argument.depth != depth:
                further.append(parameter)
                continue
            value = argument.value or declaration.child_by_field_name("default_value")
            if value is None or entry.frames[depth] in self._point.prefix:
                raise self.unknown_value(entry, parameter)
            owner = argument.file if argument.value else home
            uses = [use for use in uses_in(value) if use.declaration and not holds(value, use.declaration)]
            further += self.follow(entry, owner.path, uses)
            if text_of(value) == parameter.name and uses and self._can_read(owner, uses[0]):
                continue
            is_hidden = any(use.name == other.name for use in uses_in(value) for other in parameters)
            if is_hidden or effects_of(owner, value) or not all(self._can_read(owner, use) for use in uses):
                raise self.unknown_value(entry, parameter)
            declarator = declaration.child_by_field_name("declarator") or declaration
            head = home.quote(Span(declaration.start_byte, declarator.end_byte))
            declarations.append(head + b" = " + (caller if argument.value else home).quote(span_of(value)) + b";\n")
        if declarations:
            calls = CopiedCalls(b"{\n" + concatenated(declarations) + calls.statements + b"\n}")
        return calls, further

    def unknown_value(self, entry: ScheduledStep, parameter: Parameter) -> Refusal:
        reason = (
            f"the call of {entry.step.name} reads the parameter {parameter.name}, whose value is not known "
            f"{self._point.described}; decide what it is to be there"
        )
        return Refusal(RefusalKind.CALL, reason, [str(location_in(parameter.file, parameter.declaration.start_byte))])

    def finish(self) -> None:
        """Deletes what only the moved calls read, and checks that the same flags decide each option."""
        draft, stage = self._draft, self._stage
        for path, names in self._parameters.items():
            remove_unread_parameters(draft, path, names)
        for (struct, field), moved in self._fields.items():
            assert stage and stage.feed
            what = f"{struct.label}::{field} to {stage.struct.label}" + f" as {moved.name}" * (moved.name != field)
            is_gone = remove_if_unread(draft, struct, field)
            if not moved.is_new:
                draft.step(f"Read {stage.struct.label}::{moved.name} for {field}", "it is set in the same way")
            elif is_gone:
                draft.step(f"Move the option {what}", "only the moved call reads it")
                self._move_session_field(stage, moved.name)
            else:
                draft.step(f"Copy the option {what}", "the old stage still needs its own")
        for (struct, field), moved in self._fields.items():
            self._require_same_flags(struct, field, moved)

    def _handed_in(self, entry: ScheduledStep, file: CallFile, parameter: Node) -> Struct | None:
        """The type of a parameter, if it is an object that comes unchanged from outside the call's component."""
        struct, path, frames = struct_of(self._batch, file, parameter), file.path, entry.frames
        component_of = components(self._before).of
        while struct and (argument := argument_for(self._batch, frames, path, parameter)):
            if component_of(argument.file.path) != component_of(file.path):
                break
            use = use_of(argument.value) if argument.value and argument.value.type == "identifier" else None
            if use is None or use.declaration is None or not use.is_parameter:
                return None
            frames, path, parameter = frames[: argument.depth + 1], argument.file.path, use.declaration
        return struct

    def _respell(self, entry: ScheduledStep, file: CallFile, use: VariableUse, struct: Struct) -> None:
        assert use.declaration and use.node.parent
        if self._has_own(struct, file.path):
            name = self._variable(struct, use.name)
        else:
            stage = self._stage = self._stage or self._stage_options(entry, file, use)
            name = self._variable(stage.struct, stage.name)
            if use.node.parent.type != "lambda_capture_specifier":
                field = self._field(entry, file, use, struct, stage)
                self._respellings[file.path].add(renaming(parts(use.node.parent)[-1], field))
        self._respellings[file.path].add(renaming(use.node, name))
        function = function_around(use.declaration) or file.root
        hiding = [u.node for u in uses_in(function) if u.name == name and u.declaration not in (None, use.declaration)]
        other = fresh_name(file, function, f"pass{name[0].upper()}{name[1:]}")
        self._respellings[file.path].update(renaming(node, other) for node in hiding)

    def _has_own(self, struct: Struct, path: str) -> bool:
        """Whether the destination's stage is handed this very struct."""
        component_of = components(self._before).of
        home = component_of(self._point.file.path)
        for frame in (frame for frame in self._frames if component_of(frame.path) == home):
            file = self._batch.file(frame.path)
            if any(struct_of(self._batch, file, each) == struct for each in parameters_at(file, frame.offset)):
                return True
        return home == component_of(path)

    def _variable(self, struct: Struct, wanted: str) -> str:
        file = self._batch.file(self._point.file.path)
        node = file.root.descendant_for_byte_range(*span_of(self._point.place.statement)) or file.root
        return variable_at(self._batch, file, node, struct, wanted)

    def _stage_options(self, entry: ScheduledStep, file: CallFile, use: VariableUse) -> StageOptions:
        stage = stage_options(self._batch, self._frames)
        if stage is None:
            raise _cannot_follow(entry, file, use, f"{self._point.run.name} takes no struct of pipeline options")
        if stage.feed is None:
            raise _cannot_follow(entry, file, use, f"the compiler does not fill the options of {self._point.run.name}")
        return stage

    def _field(
        self, entry: ScheduledStep, file: CallFile, use: VariableUse, struct: Struct, stage: StageOptions
    ) -> str:
        """The field of the destination's struct that has the value of the one that is read; a new one if need be."""
        assert use.declaration and stage.feed
        batch, field = self._batch, field_read(use.node)
        if (struct, field) in self._fields:
            return self._fields[struct, field].name
        declaration = fields_of(batch, struct).get(field)
        if declaration is None:
            raise _cannot_follow(entry, file, use, f"that is not one field of {struct.label}")
        feed = feed_of(batch, entry.frames, file.path, use.declaration)
        if feed is None:
            raise _cannot_follow(entry, file, use, f"it is not known what fills {struct.label}")
        feed.require_understood(field)
        equal = self._equal_field(feed, field, declaration, stage)
        name = equal or self._add_field(struct, field, declaration, stage)
        if not equal:
            stage.feed.require_understood(name)
            copy_feed(batch, feed, field, stage.feed, name)
        self._fields[struct, field] = _MovedField(name, not equal, CallLink(feed.file.path, feed.call.start_byte))
        self._warn_of_other_writers(struct, field, feed)
        return name

    def _equal_field(self, feed: Feed, field: str, declaration: Node, stage: StageOptions) -> str:
        """A field that the destination has, with the same type and default, and set by the same code. Two options
        that are computed alike are still two options, unless they have one name."""
        assert stage.feed
        wanted = meaning_of(self._batch, feed, field)
        for name, other in fields_of(self._batch, stage.struct).items():
            if _type_and_default(other) == _type_and_default(declaration) and (
                name == field or is_plain_copy(feed, field)
            ):
                try:
                    stage.feed.require_understood(name)
                    if meaning_of(self._batch, stage.feed, name) == wanted:
                        return name
                except Refusal:
                    continue
        return ""

    def _add_field(self, struct: Struct, field: str, declaration: Node, stage: StageOptions) -> str:
        """Copies a field. If its name or its option's name is taken, the old stage's name is put before both."""
        file, existing = self._batch.file(struct.path), fields_of(self._batch, stage.struct)
        options = {string_of(node) for node in map(option_name, existing.values()) if node}
        option, name, edits = option_name(declaration), field, []
        if field in existing or (option and string_of(option) in options):
            prefix = struct.label.partition("::")[0]
            name = f"{prefix[0].lower()}{prefix[1:]}{field[0].upper()}{field[1:]}"
            spelled = f"{hyphenated(prefix)}-{string_of(option)}" if option else ""
            if name in existing or spelled in options:
                reason = f"{stage.struct.label} has both {field} and {name}, set in other ways; rename one of them"
                raise Refusal(RefusalKind.CONFLICT, reason, [str(location_in(file, declaration.start_byte))])
            edits = [renaming(declaration.child_by_field_name("declarator") or declaration, name)]
            edits += [renaming(option, f'"{spelled}"')] if option else []
        add_field(self._batch, stage.struct, file.quote_edited(with_comment(file, declaration), edits))
        return name

    def _warn_of_other_writers(self, struct: Struct, field: str, feed: Feed) -> None:
        own = feed.writes(field)
        for access in accesses(self._batch, struct, field):
            if access.is_certain and access.assignment and access.assignment not in own:
                place = location_in(access.file, access.node.start_byte)
                self._draft.warn(f"{place} sets {struct.label}::{field} too, which no longer reaches the moved call")

    def _can_read(self, file: CallFile, use: VariableUse) -> bool:
        """Whether an argument's variable means the same at the destination. `follow` sees to parameters."""
        scope = use.declaration.parent if use.declaration else None
        is_here = file.path == self._point.file.path and scope and holds(scope, self._point.place.statement)
        is_constant = use.declaration and text_of(use.declaration).startswith("const")
        is_earlier = use.declaration and use.declaration.end_byte <= self._point.place.statement.start_byte
        return use.is_parameter or bool(is_here and is_constant and is_earlier)

    def _move_session_field(self, stage: StageOptions, field: str) -> None:
        batch = EditBatch(self._draft)
        for access in accesses(batch, stage.struct, field):
            use = use_of(parts(access.node)[0]) if access.assignment and access.is_certain else None
            if use and use.declaration and use.declaration.parent:
                # The whole block counts, so the feed's call is taken to be its closing brace.
                feed = Feed(access.file, use.declaration, use.name, use.declaration.parent.children[-1])
                move_session_field(batch, feed, stage.struct, field)
                break
        batch.apply()

    def _require_same_flags(self, struct: Struct, field: str, moved: _MovedField) -> None:
        """Compares the flags that the evaluator sees flowing into the old field and into the new one."""
        assert self._stage
        old = _flags_into(self._before, f"{struct.qualified}::{field}")
        new = _flags_into(self._draft.project, f"{self._stage.struct.qualified}::{moved.name}")
        if old != new:
            was, now = (listed(sorted(flags)) or "no flag" for flags in (old, new))
            reason = f"{field} is decided by {was}, and would be by {now}; decide what is to set it in the new stage"
            place = location_in(self._batch.file(moved.old_feed.path), moved.old_feed.offset)
            raise Refusal(RefusalKind.CALL, reason, [str(place)])


def _flags_into(project: Project, variable: str) -> set[str]:
    index, driver = pipelines(project), project.profile.table(Lifecycle).driver
    evaluations = (index.symbolic(pipeline) for pipeline in index.all if pipeline.name == driver)
    assignments = (each for evaluation in evaluations for each in evaluation.assignments if each.variable == variable)
    return {describe(setting.ref) for each in assignments for setting in each.reads if setting.ref.kind == "flag"}


def _in(file: CallFile, use: VariableUse) -> VariableUse:
    """The same use, in another parse of its file."""
    return use_of(file.root.descendant_for_byte_range(*span_of(use.node)) or use.node)


def _type_and_default(field: Node) -> tuple[str, list[str]]:
    value = field.child_by_field_name("default_value")
    values = [node for node in parts(value) if "init" in text_of(node).partition("(")[0]]
    texts = (text_of(node).partition("(")[2] for node in values) if option_name(field) else [text_of(value or field)]
    return "".join(type_of(field).split()), ["".join(text.split()) for text in texts]


def _cannot_follow(entry: ScheduledStep, file: CallFile, use: VariableUse, cause: str) -> Refusal:
    spelled = ".".join(filter(None, (use.name, use.field)))
    reason = f"the call of {entry.step.name} reads {spelled}, and {cause}; decide what is to give it its value"
    return Refusal(RefusalKind.CALL, reason, [str(location_in(file, use.node.start_byte))])
