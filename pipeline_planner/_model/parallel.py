"""Asks a large project two things at once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from pipeline_planner._base.locations import Location
from pipeline_planner._model.project import Project
from pipeline_planner._source.workers import run_in_fork

T = TypeVar("T")

_WORTH_TWO_CORES = 1000  # files


@contextmanager
def on_second_core(project: Project, compute: Callable[[], T]) -> Iterator[Callable[[], T]]:
    """Runs `compute` in a forked process if the project is large. The project's warnings, and what `compute` puts in
    the cache, are kept."""
    if len(project.files()) < _WORTH_TWO_CORES:
        yield compute
        return

    def work() -> tuple[T, list[tuple[Location, str]]]:
        value = compute()
        project.store.cache.flush()
        return value, project.warnings

    def result() -> T:
        project.store.cache.flush()
        value, warnings = wait()
        for warning in warnings:
            project.warn(*warning)
        return value

    with run_in_fork(work) as wait:
        yield result
