"""The ops that a pass's source names, by dialect. Ops that it reaches through helpers or interfaces are not seen."""

from collections import defaultdict

from pipeline_planner._model.generated import operations
from pipeline_planner._model.passes import Pass
from pipeline_planner._model.project import Project, per_project_of
from pipeline_planner._syntax.cpp.namespaces import enclosing_prefixes
from pipeline_planner._syntax.cpp_passes.op_names import read_op_names

_BUILTIN_OPS = ("ModuleOp", "UnrealizedConversionCastOp")


def ops_named_by(project: Project, found: Pass) -> dict[str, list[str]]:
    """The C++ class names. An upstream dialect goes by its C++ namespace, since its TableGen is not in the tree."""
    if found.source is None:
        return {}
    names = project.facts(read_op_names, found.source)
    around = enclosing_prefixes(found.namespace)
    scopes = [*around, *(f"{scope}{used}::" for used in names.used_namespaces for scope in around)]
    by_dialect = defaultdict(set)
    for spelled in names.spelled:
        if dialect := _dialect_of(project, spelled, scopes):
            by_dialect[dialect].add(spelled.rpartition("::")[2])
    return {dialect: sorted(ops) for dialect, ops in sorted(by_dialect.items())}


def _dialect_of(project: Project, spelled: str, scopes: list[str]) -> str | None:
    known = operations(project)
    if op := next((known[scope + spelled] for scope in scopes if scope + spelled in known), None):
        return op.dialect
    qualifier, _, name = spelled.removeprefix("mlir::").rpartition("::")
    if not qualifier:
        return "builtin" if name in _BUILTIN_OPS else None
    dialects = _dialects_by_namespace(project)
    in_tree = next((dialects[scope + qualifier] for scope in scopes if scope + qualifier in dialects), None)
    return in_tree or qualifier.rpartition("::")[2].lower()


@per_project_of(".td")
def _dialects_by_namespace(project: Project) -> dict[str, str]:
    """For the names that end in `Op` and are not ops, such as interfaces."""
    return {name.rpartition("::")[0]: op.dialect for name, op in operations(project).items()}
