import contextlib
import shlex
import sys
from pathlib import Path

from pipeline_planner._cli.main import run
from pipeline_planner._demo.repository import write_repository
from pipeline_planner._demo.tour import NEXT_COMMANDS, TOUR
from pipeline_planner._render.text.terminal import emit, style, table


def command(directory: Path, /) -> int:
    """Write out a small sample compiler, then draw it, check it and move a pass in it.

    Example: `planner demo planner-demo`

    Parameters
    ----------
    directory
        A new or empty directory. It becomes a git repository.
    """
    write_repository(directory)
    emit(f"Wrote a small MLIR compiler, laid out like IREE, to {directory}. Nothing below builds it.")
    for number, stop in enumerate(TOUR, 1):
        emit(f"\n{style(f'{number}. {stop.title}', 'bold')}\n{stop.narration}\n\n{style(f'$ {stop.command}', 'cyan')}")
        # One stream keeps a refusal in its place in the story when the output is piped.
        with contextlib.chdir(directory), contextlib.redirect_stderr(sys.stdout):
            status = run(shlex.split(stop.command)[1:])
        if status != stop.status:
            emit(f"The demo stops here: `{stop.command}` exited with {status}, not {stop.status}.", sys.stderr)
            return status or 1
    emit(f"\n{style('Next', 'bold')}, after `{shlex.join(['cd', str(directory)])}`:")
    emit(table(((style(line, "cyan"), f"# {purpose}") for line, purpose in NEXT_COMMANDS), indent="  "))
    return 0
