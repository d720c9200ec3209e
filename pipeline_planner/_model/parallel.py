"""Asks a large project two things at once."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from pipeline_planner._base.locations import Location
from pipeline_planner._model.project import Project
from pipeline_planner._source.facts import code_version, digest
from pipeline_planner._source.workers import run_in_fork

T = TypeVar("T")

_WORTH_TWO_CORES = 1000  # files


@contextmanager
def on_second_core(project: Project, compute: Callable[[], T], *others: Project) -> Iterator[Callable[[], T]]:
    """Runs `compute` in a forked process if the project is large. The warnings of the project and of the `others`, and
    what `compute` puts in the cache, are kept."""
    if len(project.files()) < _WORTH_TWO_CORES:
        yield compute
        return

    def work() -> tuple[T, list[list[tuple[Location, str]]]]:
        value = compute()
        project.store.cache.flush()
        return value, [each.warnings for each in (project, *others)]

    def result() -> T:
        project.store.cache.flush()
        value, warnings = wait()
        for each, raised in zip((project, *others), warnings, strict=True):
            for warning in raised:
                each.warn(*warning)
        return value

    with run_in_fork(work) as wait:
        yield result


@contextmanager
def reading_ahead(project: Project, indexes: Sequence[Callable[[Project], object]]) -> Iterator[None]:
    """On a cold cache, has a second core store these indexes, in the order in which they will be wanted.

    Nothing waits for it: an index that is not there yet is read as ever.
    """
    cache, key = project.store.cache, digest("read ahead", str(project.source.root), code_version())
    if project.base or not cache.is_stored or len(project.files()) < _WORTH_TWO_CORES or cache.get(key):
        yield
        return

    def work() -> None:
        for index in indexes:
            index(project)
            cache.flush()

    cache.put(key, True)
    with run_in_fork(work):
        yield
