"""Runs a reader over many files on several cores. Readers are pure, so only bytes and facts cross between processes."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

Facts = TypeVar("Facts")

_WORTH_FORKING = 400
_FILES_A_JOB = 50
_MAX_WORKERS = 4


def run_reader(
    reader: Callable[..., Facts], settings: tuple[Hashable, ...], contents: Iterable[bytes], count: int
) -> Iterator[Facts]:
    """The facts of each of the `count` contents, in order."""
    # Forking is cheap, and is safe only on Linux and in a process with one thread.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    workers = min(len(os.sched_getaffinity(0)), _MAX_WORKERS) if can_fork and count >= _WORTH_FORKING else 1
    if workers == 1:
        return (reader(data, *settings) for data in contents)
    return _in_workers(reader, settings, iter(contents), workers)


def _in_workers(
    reader: Callable[..., Facts], settings: tuple[Hashable, ...], contents: Iterator[bytes], workers: int
) -> Iterator[Facts]:
    from concurrent.futures import Future, ProcessPoolExecutor
    from multiprocessing import get_context

    try:
        pool = ProcessPoolExecutor(workers, get_context("fork"), signal.signal, (signal.SIGINT, signal.SIG_IGN))
    except (OSError, NotImplementedError):  # a sandbox without semaphores
        yield from _read_all(reader, settings, contents)
        return
    with pool:
        # Only a few jobs are under way, so that the files are never all in memory.
        jobs: deque[Future[list[Facts]]] = deque()
        while batch := list(islice(contents, _FILES_A_JOB)):
            jobs.append(pool.submit(_read_all, reader, settings, batch))
            if len(jobs) > 3 * workers:
                yield from jobs.popleft().result()
        for job in jobs:
            yield from job.result()


def _read_all(reader: Callable[..., Facts], settings: tuple[Hashable, ...], contents: Iterable[bytes]) -> list[Facts]:
    return [reader(data, *settings) for data in contents]
