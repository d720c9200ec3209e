"""The arguments that the compiler's driver gives its builder: the first and the last phase, and the hooks."""

from collections.abc import Iterator

from pipeline_planner._pipelines.definition_files import Found
from pipeline_planner._pipelines.evaluator import functions, records, settings
from pipeline_planner._pipelines.evaluator.machine import Machine
from pipeline_planner._pipelines.evaluator.types import Type
from pipeline_planner._pipelines.evaluator.values import Cell, ObjectValue, Value, as_term
from pipeline_planner._pipelines.steps import Setting
from pipeline_planner._pipelines.terms import Ref, Unknown
from pipeline_planner._profiles.driver import Driver
from pipeline_planner._syntax.cpp.bodies.nodes import NOTHING, BodyNode, last_name, walk


def driver_argument(m: Machine, parameter: BodyNode, held: Type, default: Value) -> Value:
    """What the driver passes for a parameter; None where the profile does not say."""
    driver = m.definitions.project.profile.table(Driver)
    if parameter.text == driver.hooks_parameter:
        hooks = _hooks(m, driver)
        if hooks is None:
            m.gap(parameter, f"{driver.hooks_field} was not found, so the passes that the hooks add are missing")
        return hooks
    if parameter.text not in driver.phase_parameters or held.sort != "enum" or not held.found:
        return None
    numbered, phases = settings.enumerators(m, held.found), dict(_phases(m, driver.phase_names))
    if not phases or not numbered.keys() >= set(phases.values()):
        return None
    choices = tuple((name, numbered[constant]) for name, constant in phases.items())
    ref = Ref("flag", driver.phase_parameters[parameter.text])
    return settings.register(
        m, Setting(ref, as_term(default), "enum", m.location(parameter), parameter.text, "", choices)
    )


def _named(m: Machine, name: str) -> Iterator[Found]:
    for path in dict.fromkeys(path for path, _ in m.definitions.files_declaring(name)):
        yield from (found for found in m.definitions.in_file(path) if found.definition.name == name)


def _phases(m: Machine, function_name: str) -> Iterator[tuple[str, str]]:
    """Each phase's name on the command line, and its enumerator."""
    for function in _named(m, function_name):
        for call in walk(m.definitions.body(function)):
            if call.kind == "call" and [argument.kind for argument in call.children[:2]] == ["name", "string"]:
                yield call.children[1].text, last_name(call.children[0].text)


def _hooks(m: Machine, driver: Driver) -> ObjectValue | None:
    class_name, _, field = driver.hooks_field.rpartition("::")
    structs = (found for found in _named(m, class_name) if found.definition.kind == "struct")
    struct = next((s for s in structs if any(member.text == field for member in s.definition.members)), None)
    if struct is None:
        return None
    owner = ObjectValue(class_name, struct)
    owner.fields |= {name: Cell(_set_pointer(name), is_pointer=True) for name in driver.set_fields}
    for name, flag in driver.flag_fields.items():
        owner.fields[name] = Cell(settings.register(m, Setting(Ref("flag", flag), "", "string", struct.location, name)))
    constructors = functions.overloads(m.definitions.members(struct, class_name))
    for constructor in [each for each in constructors if each.has_body][:1]:
        unknown: list[Value] = [Unknown(parameter.text) for parameter in constructor.found.definition.members]
        functions.invoke(m, constructor, unknown, NOTHING, owner)
    cell = records.field(m, owner, field)
    if not cell or not isinstance(cell.value, ObjectValue):
        return None
    for name, hook in cell.value.fields.items():
        if hook.is_assigned and isinstance(hook.value, Unknown):
            hook.value = _set_pointer(name)
    return cell.value


def _set_pointer(name: str) -> ObjectValue:
    """A pointer of which only this is known: it is not null."""
    return ObjectValue(name, origin="unknown")
