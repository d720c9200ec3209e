"""The ops that a pass's source names, by dialect. Ops that it reaches through helpers or interfaces are not seen."""

from collections import defaultdict
from collections.abc import Sequence

from pipeline_planner._model.cpp.candidates import choose
from pipeline_planner._model.cpp.lookup import UsingDirective
from pipeline_planner._model.passes.index import Pass
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query_of
from pipeline_planner._model.queries.inputs import Files
from pipeline_planner._model.tablegen.generated import Operation, operations
from pipeline_planner._syntax.cpp.namespaces import split_name
from pipeline_planner._syntax.cpp.passes.op_names import read_op_names

_BUILTIN_OPS = ("ModuleOp", "UnrealizedConversionCastOp")


def ops_named_by(project: Project, found: Pass) -> dict[str, list[str]]:
    """Lists the C++ classes of the ops that a pass names, by dialect. An upstream dialect is named by its C++
    namespace, since its TableGen is not in the tree."""
    if found.source is None:
        return {}
    names = project.facts(read_op_names, found.source)
    used = [UsingDirective(split_name(found.namespace), split_name(name)) for name in names.used_namespaces]
    by_dialect = defaultdict(set)
    for spelled in names.spelled:
        if dialect := _dialect_of(project, spelled, found.namespace, used):
            by_dialect[dialect].add(spelled.rpartition("::")[2])
    return {dialect: sorted(ops) for dialect, ops in sorted(by_dialect.items())}


def _dialect_of(project: Project, spelled: str, scope: str, used: Sequence[UsingDirective]) -> str | None:
    known = _operations_by_class(project).get(spelled.rpartition("::")[2], {})
    if op := known.get(choose(known, scope, spelled, used)):
        return op.dialect
    qualifier, _, name = spelled.removeprefix("mlir::").rpartition("::")
    if not qualifier:
        return "builtin" if name in _BUILTIN_OPS else None
    dialects = {f"{namespace}::{name}": dialect for namespace, dialect in _dialects_by_namespace(project).items()}
    in_tree = dialects.get(choose(dialects, scope, f"{qualifier}::{name}", used))
    return in_tree or qualifier.rpartition("::")[2].lower()


@query_of(Files((".td",)))
def _operations_by_class(project: Project) -> dict[str, dict[str, Operation]]:
    found: dict[str, dict[str, Operation]] = {}
    for name, op in operations(project).items():
        found.setdefault(name.rpartition("::")[2], {})[name] = op
    return found


@query_of(Files((".td",)))
def _dialects_by_namespace(project: Project) -> dict[str, str]:
    """Maps C++ namespaces to dialects, for the names that end in `Op` and are not ops, such as interfaces."""
    return {name.rpartition("::")[0]: op.dialect for name, op in operations(project).items()}
