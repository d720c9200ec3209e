"""Runs functions that need a slow import in a forked process, which makes that import while this one works on."""

import functools
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from pipeline_planner._source.workers import has_second_core

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# With the process that may use it, since later forks inherit it.
_connection: ContextVar["tuple[int, Connection] | None"] = ContextVar("connection", default=None)


def delegated(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Marks a pure function of plain values. Where it fails in the other process it runs again here, and raises."""

    @functools.wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if (found := _connection.get()) and found[0] == os.getpid():
            with suppress(OSError, EOFError):
                found[1].send((call, args, kwargs))
                results: list[Result] = found[1].recv()
                if results:
                    return results[0]
        return function(*args, **kwargs)

    return call


@contextmanager
def delegating(module: str) -> Iterator[None]:
    """Until the block ends, `delegated` functions run in a process that starts by importing `module`."""
    if _connection.get() or not has_second_core():
        yield
        return
    from multiprocessing import get_context

    ours, theirs = get_context("fork").Pipe()

    def serve() -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        ours.close()
        import_module(module)
        with suppress(OSError, EOFError):
            while True:
                function, args, kwargs = theirs.recv()
                results = []
                with suppress(Exception):
                    results.append(function(*args, **kwargs))
                theirs.send(results)

    process = get_context("fork").Process(target=serve)
    with ours:
        with theirs, suppress(OSError):
            process.start()
        token = _connection.set((os.getpid(), ours))
        try:
            yield
        finally:
            _connection.reset(token)
            if process.pid:
                process.terminate()
                process.join()
