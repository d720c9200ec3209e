"""The `planner` program: finds the command, runs it, and turns its outcome into an exit status."""

import contextlib
import gc
import io
import os
import pkgutil
import signal
import sys
from collections.abc import Sequence
from contextvars import copy_context
from functools import cache
from itertools import pairwise

from cyclopts import App, CycloptsError, Group

from pipeline_planner._base.errors import InputError, Refusal
from pipeline_planner._base.garbage import collect_rarely
from pipeline_planner._base.progress import start_clock
from pipeline_planner._cli import commands
from pipeline_planner._cli.overview import DEFAULT_PARAMETER, INTRODUCTION, listings
from pipeline_planner._refactor import requests
from pipeline_planner._render.documents.encoding import to_json
from pipeline_planner._render.documents.refusal import refusal_document
from pipeline_planner._render.text.refusal import refusal_text
from pipeline_planner._render.text.terminal import emit, style

EXIT_BAD_INPUT = 2
EXIT_REFUSED = 3
EXIT_BROKEN_PIPE = 141


def application(is_overview: bool = True) -> App:
    """Every command, imported only when it runs. Only the overview needs their groups and their lines."""
    app = App(
        name="planner",
        help=INTRODUCTION,
        help_format="markdown",
        version=_version,
        default_parameter=DEFAULT_PARAMETER,
        result_action="return_value",
    )
    listed = listings() if is_overview else {}
    for name, import_path in _commands().items():
        app.command(import_path, name=name, **(listed[name]._asdict() if listed else {}))
    app["--help"].group = app["--version"].group = Group("Options", sort_key=99)
    return app


@cache
def _commands() -> dict[str, str]:
    """Where each command's function is: in a module of its own, or made from a refactoring's request."""
    own = {m.name: f"{commands.__name__}.{m.name}:command" for m in pkgutil.iter_modules(commands.__path__)}
    made = {m.name: f"{__package__}.refactoring_commands:{m.name}" for m in pkgutil.iter_modules(requests.__path__)}
    return {name.replace("_", "-"): import_path for name, import_path in (own | made).items()}


def run(arguments: Sequence[str]) -> int:
    """Runs one command line. What it sets for the commands that it offers ends with it."""
    return copy_context().run(_run, _directory_after_command(list(arguments)))


def _run(arguments: list[str]) -> int:
    try:
        app = application(is_overview=not arguments or arguments[0] not in _commands())
        return int(app(arguments, exit_on_error=False, print_error=False) or 0)
    except Refusal as refusal:
        if "--format=json" in arguments or ("--format", "json") in pairwise(arguments):
            emit(to_json(refusal_document(refusal)))
        else:
            emit(refusal_text(refusal), sys.stderr)
        return EXIT_REFUSED
    except BrokenPipeError:
        raise
    except OSError as error:
        return _complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except (InputError, CycloptsError) as error:
        return _complain(str(error))


def main() -> None:
    collect_rarely()
    _prepare_streams()
    start_clock()
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        status = EXIT_BROKEN_PIPE
    except OSError as error:
        status = EXIT_BAD_INPUT
        with contextlib.suppress(OSError):
            _complain(f"cannot write the output: {error.strerror}")
    finally:
        # Only the cache is still to be saved, and it survives a kill.
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
        _drop_unwritable_output()
    gc.freeze()
    sys.exit(status)


def _prepare_streams() -> None:
    """A closed stream gets the null device, or the next file to be opened would take its number and its output."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _drop_unwritable_output() -> None:
    """Python flushes the streams again as it exits, and would report the failure a second time."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _directory_after_command(arguments: list[str]) -> list[str]:
    """`-C DIR` may stand before the command, as with git."""
    if len(arguments) >= 3 and arguments[0] in ("-C", "--directory", "--rev", "--upstream"):
        name, *rest = _directory_after_command(arguments[2:])
        return [name, *arguments[:2], *rest]
    return arguments


def _complain(message: str) -> int:
    emit(f"{style('planner: error:', 'bold', 'red')} {message}", sys.stderr)
    return EXIT_BAD_INPUT


def _version() -> str:
    from importlib.metadata import version

    return version("pipeline-planner")
