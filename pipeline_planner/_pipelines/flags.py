"""The compiler's flags, and the way from a flag to a field to a guard."""

from collections.abc import Iterable, Iterator
from typing import Literal

from pipeline_planner._base.locations import Location
from pipeline_planner._base.naming import choose
from pipeline_planner._model.cpp.sources import CPP_FILES, cpp_files
from pipeline_planner._model.file_kinds import CPP_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import file_index
from pipeline_planner._pipelines import terms
from pipeline_planner._pipelines.definition_files import Found
from pipeline_planner._pipelines.evaluator import settings
from pipeline_planner._pipelines.evaluator.declarations import declare
from pipeline_planner._pipelines.evaluator.interpreter import Interpreter
from pipeline_planner._pipelines.evaluator.machine import LimitExceeded, Machine
from pipeline_planner._pipelines.evaluator.values import Frame, ObjectValue, as_term
from pipeline_planner._pipelines.evaluator.variables import global_cell, type_of
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.steps import PipelineStep, Setting
from pipeline_planner._pipelines.terms import Term
from pipeline_planner._syntax.cpp.bodies.name_scan import read_flag_names
from pipeline_planner._syntax.cpp.bodies.nodes import NOTHING, name_node, walk

Role = Literal["guards", "configures"]


def compiler_flags(project: Project, paths: Iterable[str] | None = None) -> list[Setting]:
    """The `cl::opt`s and bound flags that these files declare; without `paths`, those of the tree."""
    files = cpp_files(project) if paths is None else [p for p in paths if p.endswith(CPP_SUFFIXES) and p in project]
    declaring = [path for path, names in project.facts_of(read_flag_names, files).items() if names]
    return [flag for path in declaring for flag in _declared_in(project, path)]


def flag_named(project: Project, name: str) -> Setting | None:
    """The compiler flag of exactly this name, without its dashes."""
    scanned = file_index(project, read_flag_names, CPP_FILES)
    # The scan sees only the first piece of a name that is written as several strings.
    paths = [path for path, names in scanned.items() if any(name.startswith(piece) for piece in names)]
    return next((flag for flag in compiler_flags(project, paths) if flag.ref.name == name), None)


def find_flag(project: Project, name: str) -> Setting:
    """The compiler flag that a user named, with or without its dashes."""
    name = name.lstrip("-")
    return flag_named(project, name) or choose("flag", name, compiler_flags(project), _names, lambda f: f.ref.name)


def flags_of_step(step: PipelineStep) -> Iterator[tuple[str, Role]]:
    """The flags that a step's guard or options depend on."""
    read: list[tuple[Term, Role]] = [(step.guard, "guards"), *((o.value, "configures") for o in step.options)]
    return ((ref.name, role) for term, role in read for ref in terms.refs(term) if ref.kind == "flag")


def option_chain(project: Project, setting: Setting) -> list[tuple[Location, str]]:
    """How a value gets into the field `setting.variable`: each flag, each assignment, and the field itself."""
    chain: dict[tuple[Location, str], None] = {}
    for evaluation in pipelines(project).everything():
        for assignment in evaluation.assignments:
            if assignment.variable == setting.variable:
                flags = [source for source in assignment.reads if source.ref.kind == "flag"]
                chain |= {(f.location, f"{terms.describe(f.ref)} sets {_short(f.variable)}"): None for f in flags}
                names = " and ".join(_short(flag.variable) for flag in flags)
                chain |= {(assignment.location, f"{names} decides {_short(setting.variable)}"): None} if flags else {}
    kind = {"flag": "the flag", "option": "the pipeline option", "parameter": "the parameter"}[setting.ref.kind]
    return [*chain, (setting.location, f"{_short(setting.variable)} is {kind} {terms.describe(setting.ref)}")]


def _names(flag: Setting) -> list[str]:
    return [flag.ref.name]


def _short(variable: str) -> str:
    return "::".join(variable.split("::")[-2:])


def _declared_in(project: Project, path: str) -> Iterator[Setting]:
    index = pipelines(project)
    for found in index.definitions.in_file(path):
        m = Interpreter(index.definitions, index.catalog, Frame(found.place), None)
        try:
            _declare_flags(m, found)
        except (LimitExceeded, RecursionError):
            project.warn(found.location, "this declaration is too deep or too long to read its flags")
        flags = (setting for setting in m.settings.values() if setting.ref.kind == "flag")
        body = found.definition.value or NOTHING
        lines = range(found.definition.line, max(node.line for node in walk(body)) + 1)
        yield from (flag for flag in flags if flag.location.path == path and flag.location.line in lines)


def _declare_flags(m: Machine, found: Found) -> None:
    definition = found.definition
    if definition.kind == "function" and definition.name == m.conventions.flag_binder:
        owner = type_of(m, name_node(f"::{definition.scope}"))
        m.frame.this = ObjectValue(owner.name, owner.found, origin="flags")
        for call in settings.binding_calls(m, found):
            value = m.evaluate(call.children[2])
            first = m.settings[value] if isinstance(value, terms.Ref) else None
            held = type_of(m, (call.children[0].children or (NOTHING,))[0])
            settings.register(m, settings.binding(m, found, call, first.default if first else as_term(value), held))
        return
    for node in walk(definition.value or NOTHING):
        if node.kind in ("declare", "bind") and any(part.text.endswith(("cl::opt", "cl::list")) for part in walk(node)):
            if definition.kind == "variable":
                global_cell(m, [found])
            else:
                declare(m, node)
