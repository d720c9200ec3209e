"""Asks a large project two things at once."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from pipeline_planner._base.locations import Location
from pipeline_planner._base.progress import progress
from pipeline_planner._model.project import Project
from pipeline_planner._source.facts import code_version, digest
from pipeline_planner._source.workers import run_in_fork

T = TypeVar("T")

_WORTH_TWO_CORES = 1000  # files


def is_large(project: Project) -> bool:
    """Whether work on the project is worth a fork."""
    return len(project.files()) >= _WORTH_TWO_CORES


@contextmanager
def on_second_core(project: Project, compute: Callable[[], T], *others: Project) -> Iterator[Callable[[], T]]:
    """Runs `compute` in a forked process if the project is large. The warnings of the project and of the `others`, and
    what `compute` puts in the cache, are kept."""
    if not is_large(project):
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

    project.store.cache.create()
    with run_in_fork(work) as wait:
        yield result


def on_two_cores(project: Project, tasks: Sequence[Callable[[], Any]], *others: Project) -> list[Any]:
    """The results of all tasks. This process starts at the first and a second one at the last, until they meet.

    So put side by side the tasks that use the same indexes. What one process stores, the other finds in the cache.
    """
    parent, done = os.getpid(), dict[int, Any]()
    tickets, writing = os.pipe()
    os.write(writing, bytes(len(tasks)))
    os.close(writing)

    def run(order: Iterable[int], needs_ticket: bool) -> dict[int, Any]:
        for index in order:
            if index in done or (needs_ticket and not os.read(tickets, 1)):
                break
            done[index] = tasks[index]()
            project.store.cache.flush()
        return done

    def from_the_end() -> dict[int, Any]:
        # It runs in this process only if the other one failed, whose tickets are then lost.
        return run(reversed(range(len(tasks))), needs_ticket=os.getpid() != parent)

    try:
        with on_second_core(project, from_the_end, *others) as theirs:
            run(progress(range(len(tasks)), "Checking"), needs_ticket=True)
            done |= theirs()
    finally:
        os.close(tickets)
    return [done[index] for index in range(len(tasks))]


def reading(project: Project, *indexes: Callable[[Project], object]) -> list[Callable[[], None]]:
    """Tasks for `on_two_cores`, by which one process stores an index that both will want."""

    def read(index: Callable[[Project], object]) -> None:
        index(project)

    return [partial(read, index) for index in indexes]


@contextmanager
def reading_ahead(project: Project, indexes: Sequence[Callable[[Project], object]]) -> Iterator[None]:
    """On a cold cache, has a second core store these indexes, in the order in which they will be wanted.

    Nothing waits for it: an index that is not there yet is read as ever.
    """
    cache, key = project.store.cache, digest("read ahead", str(project.source.root), code_version())
    if project.base or not cache.is_stored or not is_large(project) or cache.get(key):
        yield
        return

    def work() -> None:
        for index in indexes:
            index(project)
            cache.flush()

    cache.put(key, True)
    with run_in_fork(work):
        yield
