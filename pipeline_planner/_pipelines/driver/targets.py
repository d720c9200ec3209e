"""The back ends and plugins of a tree, and those that a command chooses."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pipeline_planner._base.naming import did_you_mean
from pipeline_planner._model.cpp.sources import files_mentioning
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query
from pipeline_planner._pipelines.definition_files import Found
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._profiles.driver import Driver
from pipeline_planner._syntax.cpp.bodies.nodes import BodyNode, last_name, walk

_MAKERS = ("make_shared", "make_unique")


class Backends(NamedTuple):
    classes: dict[str, Found]  # by the back end's name
    are_named: bool  # otherwise these are all that the tree has
    is_certain: bool  # otherwise the input chooses among them
    problems: tuple[str, ...] = ()


class _Registry(NamedTuple):
    backends: dict[str, Found]
    devices: dict[str, Found]
    plugins: dict[str, Found]


def chosen_backends(project: Project, flags: Mapping[str, str]) -> Backends:
    """The back ends that the flags name, directly or through a device. If they name none, any may be used."""
    driver, registry = project.profile.table(Driver), _registry(project)
    names, problems = _items(flags.get(driver.backend_flag, "")), []
    devices = _device_names(flags.get(driver.device_flag, ""), registry)
    for device in devices:
        if found := _backends_of(project, device, flags):
            names += found
        elif device in driver.device_backend_flags:
            problems.append(f"the device `{device}` needs `--{driver.device_backend_flags[device]}`")
        else:
            problems.append(f"this revision has no device `{device}`{did_you_mean(device, registry.devices)}")
    unknown = [name for name in names if name not in registry.backends]
    problems += (f"this revision has no back end `{n}`{did_you_mean(n, registry.backends)}" for n in unknown)
    if problems or not names:
        return Backends(registry.backends, False, False, tuple(problems))
    # Of several devices, only those that the input places work on are compiled for.
    return Backends({name: registry.backends[name] for name in names}, True, len(devices) < 2)


def active_plugins(project: Project, flags: Mapping[str, str]) -> list[Found]:
    driver = project.profile.table(Driver)
    named = _items(flags.get(driver.plugin_flag, ""))

    def is_default(plugin: Found) -> bool:
        words = (last_name(node.text) for base in plugin.definition.bases for node in walk(base))
        return driver.default_activation in words

    plugins = _registry(project).plugins.items()
    return [plugin for name, plugin in plugins if name in named or (is_default(plugin) and f"-{name}" not in named)]


def target_flags(driver: Driver) -> set[str]:
    """The flags that choose back ends."""
    return {driver.backend_flag, driver.device_flag, *driver.device_backend_flags.values()}


def registry_files(project: Project) -> set[str]:
    return {found.path for classes in _registry(project) for found in classes.values()}


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _device_names(text: str, registry: _Registry) -> list[str]:
    """The devices in `name=device[0],device[1]`, or in an attribute that quotes their names."""
    if "#" in text:
        return [word for word in re.findall(r'"([^"]*)"', text) if word in registry.devices] or [text]
    return list(dict.fromkeys(re.sub(r"^.*=|\[.*", "", item) for item in _items(text)))


def _backends_of(project: Project, device: str, flags: Mapping[str, str]) -> list[str]:
    driver, registry = project.profile.table(Driver), _registry(project)
    if device in driver.device_backend_flags:
        return _items(flags.get(driver.device_backend_flags[device], ""))
    if device not in registry.devices:
        return []
    struct, definitions = registry.devices[device], pipelines(project).definitions
    methods = (found for found in definitions.in_file(struct.path) if found.definition.scope == struct.inside.scope)
    calls = (call for method in methods for call in _calls_with_a_name(definitions.body(method)))
    named = [call.children[1].text for call in calls if call.text == driver.backend_getter]
    return named or [name for name in registry.backends if name == device]


@query
def _registry(project: Project) -> _Registry:
    driver = project.profile.table(Driver)
    plugins = (
        (call.children[1].text, struct)
        for function, call in _named_calls(project, driver.plugin_registration)
        if call.text == driver.plugin_registration
        for struct in _structs(project, function, call.children[0].children)
    )
    made = (dict(_made_in(project, name)) for name in (driver.backend_registry, driver.device_registry))
    return _Registry(next(made), next(made), dict(plugins))


def _made_in(project: Project, function_name: str) -> Iterator[tuple[str, Found]]:
    """The pairs of `list.add("name", [] { return make_shared<Class>(); })` in the functions of this name."""
    for function, call in _named_calls(project, function_name):
        if function.definition.name == function_name:
            types = tuple(t for node in walk(call) if last_name(node.text) in _MAKERS for t in node.children[:1])
            yield from ((call.children[1].text, struct) for struct in _structs(project, function, types))


def _named_calls(project: Project, word: str) -> Iterator[tuple[Found, BodyNode]]:
    """The calls `.method("name", ...)` in the functions that are called `word`, or that spell it."""
    definitions = pipelines(project).definitions
    for path in files_mentioning(project, word) if word else ():
        data = project.read(path)
        for found in () if definitions.is_test(path) else definitions.in_file(path):
            definition = found.definition
            if definition.value and word.encode() in data[definition.start : definition.value.end]:
                yield from ((found, call) for call in _calls_with_a_name(definitions.body(found)))


def _calls_with_a_name(body: BodyNode) -> Iterator[BodyNode]:
    return (n for n in walk(body) if n.kind == "method" and any(first.kind == "string" for first in n.children[1:2]))


def _structs(project: Project, function: Found, types: tuple[BodyNode, ...]) -> list[Found]:
    found = (each for node in types for each in pipelines(project).definitions.lookup(node.text, function.place))
    return [each for each in found if each.definition.kind == "struct"][:1]
