"""Where pictures and reports are written."""

from pathlib import Path

from pipeline_planner._model.project import Project


def default_report_path(project: Project, name: str) -> Path:
    return project.source.root / "reports" / name


def write_output(path: Path, data: bytes) -> str:
    """Writes the file, and returns its path as the user would type it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)
