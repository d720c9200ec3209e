"""The `planner` program: finds the command, runs it, and turns its outcome into an exit status."""

import gc
import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from itertools import pairwise

from cyclopts import App, CycloptsError, Parameter

from pipeline_planner._base.errors import InputError, Refusal
from pipeline_planner._cli import commands
from pipeline_planner._render.documents.encoding import to_json
from pipeline_planner._render.documents.refusal import refusal_document
from pipeline_planner._render.text.refusal import refusal_text
from pipeline_planner._render.text.terminal import emit, style

EXIT_BAD_INPUT = 2
EXIT_REFUSED = 3
EXIT_INTERRUPTED = 130
EXIT_BROKEN_PIPE = 141


def application() -> App:
    app = App(
        name="planner",
        help="Draw, check and refactor the passes of an MLIR compiler, without building it.",
        help_format="markdown",
        version=_version,
        default_parameter=Parameter(negative=()),
        result_action="return_value",
    )
    for module in pkgutil.iter_modules(commands.__path__):
        app.command(f"{commands.__name__}.{module.name}:command", name=module.name.replace("_", "-"))
    return app


def run(arguments: Sequence[str]) -> int:
    arguments = _directory_after_command(list(arguments))
    try:
        return int(application()(arguments, exit_on_error=False, print_error=False) or 0)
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
    # The model is many small objects with few cycles, so frequent collections would only cost time.
    gc.set_threshold(200_000, 20, 20)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = EXIT_INTERRUPTED
    except BrokenPipeError:
        # Python flushes standard output again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = EXIT_BROKEN_PIPE
    gc.freeze()
    sys.exit(status)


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
