"""Which dialects loading a dialect brings along. Each is known by the last part of its C++ namespace."""

import tomllib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from pipeline_planner._base.graphs import reachable
from pipeline_planner._model import upstream
from pipeline_planner._model.file_kinds import SOURCE_SUFFIXES
from pipeline_planner._model.project import Project, per_project
from pipeline_planner._syntax.cpp.passes.dialect_names import read_dialect_constructors, read_dialect_records


def loaded_with(project: Project, dialects: Iterable[str]) -> set[str]:
    """These dialects and all that they load."""
    return set(reachable(dialects, lambda dialect: _dependencies(project).get(dialect, ())))


@per_project
def _dependencies(project: Project) -> dict[str, set[str]]:
    known = tomllib.loads(Path(upstream.__file__).with_name("dialects.toml").read_text(encoding="utf-8"))
    sources = (path for path in project.files(*SOURCE_SUFFIXES) if "Dialect" in path.rpartition("/")[2])
    found = defaultdict(set)
    for table in (
        known,
        *project.facts_of(read_dialect_records, project.files(".td")).values(),
        *project.facts_of(read_dialect_constructors, sources).values(),
    ):
        for dialect, loaded in table.items():
            found[dialect].update(loaded)
    return found
