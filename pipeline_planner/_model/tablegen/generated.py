"""What the `.inc` files that a build would generate declare."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from pipeline_planner._base.locations import Location
from pipeline_planner._model.build.targets import tablegen_outputs
from pipeline_planner._model.cpp.sources import words_of
from pipeline_planner._model.file_kinds import BUILD_INPUTS, GENERATED_SUFFIX
from pipeline_planner._model.passes.names import REGISTER_ALL
from pipeline_planner._model.passes.records import pass_records
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query_of
from pipeline_planner._model.queries.inputs import Files
from pipeline_planner._model.tablegen.backends import GeneratedName, declared_by_backend, op_class
from pipeline_planner._model.tablegen.records import Records
from pipeline_planner._model.tablegen.units import derived_from, tablegen_includes

_BACKEND = re.compile(r"-gen-([\w-]+)")
_DIALECT = re.compile(r"-dialect[= ]\"?([\w.]+)")
_GROUP = re.compile(r"(?<!\w)-name[= ]\"?(\w+)")


class Operation(NamedTuple):
    name: str  # `flow.tensor.splat`
    dialect: str
    location: Location


def generated_declarations(project: Project, inc_path: str, macros: Collection[str]) -> list[GeneratedName]:
    """The names that including a generated file declares, given the macros that are defined just before."""
    output = tablegen_outputs(project).get(inc_path)
    return generated_names(project, output.td_file, output.options, macros) if output else []


def generated_names(
    project: Project, td_file: str, options: Iterable[str], macros: Collection[str]
) -> list[GeneratedName]:
    """The names in the output of `mlir-tblgen OPTIONS TD_FILE`. One that several records give appears once."""
    command = " ".join(options)
    backend, dialect, group = (found[1] if (found := p.search(command)) else "" for p in (_BACKEND, _DIALECT, _GROUP))
    if td_file not in tablegen_includes(project).scans:
        return []
    defined = frozenset(macros)
    names: dict[tuple[str | None, str], GeneratedName] = {}
    for name, needed, owner in derived_from(project, td_file, declared_by_backend).get(backend, ()):
        if (not needed or not defined.isdisjoint(needed)) and (not dialect or owner in ("", dialect)):
            names.setdefault((name.namespace, name.name), name)
    if backend == "pass-decls" and REGISTER_ALL in defined:
        return [*names.values(), GeneratedName(f"register{group}Passes", "function", None, Location(td_file, 1))]
    return list(names.values())


def is_unknown_generated(project: Project, path: str) -> bool:
    """Whether it is not known what a generated file declares: no rule makes it and it is not named after a file of
    passes, or its rule is for ops and none was found."""
    if not path.endswith(GENERATED_SUFFIX) or path in project:
        return False
    if output := tablegen_outputs(project).get(path):
        return "-gen-op-decls" in " ".join(output.options) and not generated_declarations(project, path, ())
    beside = f"{path.removesuffix('.h.inc')}.td"
    return not any(record.definition.path == beside for record in pass_records(project))


def generated_header(project: Project, td_file: str) -> str:
    """The file into which the build generates the declarations of a file's passes. Before there is a rule for it, the
    usual name."""
    return _pass_headers(project).get(td_file) or f"{td_file.removesuffix('.td')}.h{GENERATED_SUFFIX}"


def register_function(project: Project, td_file: str) -> str:
    """The generated function that registers all passes of a file."""
    output = tablegen_outputs(project).get(generated_header(project, td_file))
    group = _GROUP.search(" ".join(output.options)) if output else None
    return f"register{group[1] if group else ''}Passes"


@query_of(Files(BUILD_INPUTS))
def _pass_headers(project: Project) -> dict[str, str]:
    outputs = reversed(tablegen_outputs(project).items())
    return {output.td_file: path for path, output in outputs if output.declares_passes}


@query_of(Files((".td",)), stored=True)
def operations(project: Project) -> dict[str, Operation]:
    """The tree's ops, by qualified C++ class."""
    paths = (path for path, scan in tablegen_includes(project).scans.items() if scan.names_op_class)
    return {name: op for path in paths for name, op in derived_from(project, path, _operations_in).items()}


@query_of(Files((".td",)))
def operations_named(project: Project, class_name: str) -> dict[str, Operation]:
    """Finds the operations with this unqualified class. Only the files that spell the name are evaluated."""
    endings = (f"_{class_name} ".encode(), f" {class_name} ".encode())
    paths = (path for path, words in _op_words(project).items() if any(ending in words for ending in endings))
    found = (item for path in paths for item in derived_from(project, path, _operations_in).items())
    return {name: operation for name, operation in found if name.rpartition("::")[2] == class_name}


@query_of(Files((".td",)))
def _op_words(project: Project) -> dict[str, bytes]:
    return words_of(project, (path for path, scan in tablegen_includes(project).scans.items() if scan.names_op_class))


def _operations_in(records: Records, path: str) -> dict[str, Operation]:
    found = {}
    for op in records.deriving("Op"):
        if op.path == path:
            own, dialect = op_class(op), op.definition("opDialect").text("name")
            name = f"{dialect}.{op.text('opName')}".lstrip(".")
            found[f"{own.namespace or ''}::{own.name}".lstrip(":")] = Operation(name, dialect, own.location)
    return found
