"""Where pictures and reports are written."""

from pathlib import Path

from pipeline_planner._base.files import make_directories, replace_file
from pipeline_planner._model.project import Project


def default_report_path(project: Project, name: str) -> Path:
    return project.source.root / "reports" / name


def write_output(path: Path, data: bytes) -> str:
    """Writes the file, and returns its path as the user would type it."""
    make_directories(path.parent)
    replace_file(path, data)
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)
