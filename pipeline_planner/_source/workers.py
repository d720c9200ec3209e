"""Reads on several cores. Only bytes and facts cross between the processes."""

import math
import os
import signal
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import islice
from typing import TypeVar

Facts = TypeVar("Facts")

_SAMPLE_SECONDS = 0.02
_WORTH_FORKING_SECONDS = 0.15
_JOB_SECONDS = 0.03
_MAX_WORKERS = 4

_busy_processes = ContextVar("busy_processes", default=1)


class WorkerError(Exception):
    """A failure that occurs only in a worker process. The message holds the worker's traceback."""


def run_reader(
    reader: Callable[..., Facts], settings: tuple[Hashable, ...], contents: Iterable[bytes], count: int
) -> Iterator[Facts]:
    """The facts of each of the `count` contents, in order. The first few show whether the rest are worth a fork."""
    contents, spent = iter(contents), 0.0
    for done, data in enumerate(contents, 1):
        start = time.thread_time()
        facts = reader(data, *settings)
        spent += time.thread_time() - start
        yield facts
        each = spent / done
        if spent > _SAMPLE_SECONDS and each * (count - done) > _WORTH_FORKING_SECONDS and (workers := _workers()) > 1:
            yield from _in_workers(reader, settings, contents, workers, math.ceil(_JOB_SECONDS / each))


@contextmanager
def run_in_fork(compute: Callable[[], Facts]) -> Iterator[Callable[[], Facts]]:
    """Starts `compute` on another core, and yields a function that waits for its result.

    Where there is no other core, or the worker is killed, that function computes it. It raises what the worker raised.
    """
    if not has_second_core():
        yield compute
        return
    from multiprocessing import get_context

    receiving, sending = get_context("fork").Pipe(duplex=False)

    def work() -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            sending.send((compute(), ""))
        except Exception:
            sending.send((None, traceback.format_exc()))

    def result() -> Facts:
        value: Facts
        try:
            value, failure = receiving.recv()
        except EOFError:
            return compute()
        if failure:
            # Not every exception survives pickling, so a second run raises it here, with its type and fields.
            compute()
            raise WorkerError(f"a worker process failed:\n{failure}")
        return value

    process = get_context("fork").Process(target=work)
    with receiving, _sharing_cores():
        with sending, suppress(OSError):
            process.start()
        try:
            yield result
        finally:
            if process.pid:
                process.terminate()
                process.join()


@contextmanager
def _sharing_cores() -> Iterator[None]:
    """While two processes are busy, each may fork for only half of the cores."""
    token = _busy_processes.set(2 * _busy_processes.get())
    try:
        yield
    finally:
        _busy_processes.reset(token)


def has_second_core() -> bool:
    return _workers() > 1


def _workers() -> int:
    """Forking is cheap, and is safe only on Linux and in a process with one thread."""
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    return max(min(len(os.sched_getaffinity(0)) // _busy_processes.get(), _MAX_WORKERS), 1) if can_fork else 1


def _in_workers(
    reader: Callable[..., Facts], settings: tuple[Hashable, ...], contents: Iterator[bytes], workers: int, job_size: int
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
        while batch := list(islice(contents, job_size)):
            jobs.append(pool.submit(_read_all, reader, settings, batch))
            if len(jobs) > 3 * workers:
                yield from jobs.popleft().result()
        for job in jobs:
            yield from job.result()


def _read_all(reader: Callable[..., Facts], settings: tuple[Hashable, ...], contents: Iterable[bytes]) -> list[Facts]:
    return [reader(data, *settings) for data in contents]
