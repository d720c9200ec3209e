"""Which dialects loading a dialect brings along. Each is known by the last part of its C++ namespace."""

import tomllib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from pipeline_planner._base.graphs import reachable
from pipeline_planner._model import upstream
from pipeline_planner._model.file_kinds import SOURCE_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import file_index, query
from pipeline_planner._model.queries.inputs import Files
from pipeline_planner._syntax.cpp.passes.dialect_names import read_dialect_constructors, read_dialect_records


def loaded_with(project: Project, dialects: Iterable[str]) -> set[str]:
    """These dialects and all that they load."""
    return set(reachable(dialects, lambda dialect: _dependencies(project).get(dialect, ())))


def may_define_dialect(path: str) -> bool:
    """Whether the file may say which dialects a dialect loads."""
    name = path.rpartition("/")[2]
    return "Passes" not in name if name.endswith(".td") else "Dialect" in name and name.endswith(SOURCE_SUFFIXES)


@query
def _dependencies(project: Project) -> dict[str, set[str]]:
    known = tomllib.loads(Path(upstream.__file__).with_name("dialects.toml").read_text(encoding="utf-8"))
    sources = filter(may_define_dialect, project.files(*SOURCE_SUFFIXES))
    found = defaultdict(set)
    for table in (
        known,
        *file_index(project, read_dialect_records, Files((".td",))).values(),
        *project.facts_of(read_dialect_constructors, sources).values(),
    ):
        for dialect, loaded in table.items():
            found[dialect].update(loaded)
    return found
