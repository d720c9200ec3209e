"""Command lines and processes, where POSIX and Windows differ."""

import contextlib
import os
import re
import shlex
import signal
import subprocess

IS_WINDOWS = os.name == "nt"

_WINDOWS_PIECE = re.compile(r'(\\*)"|\s+|\\+|[^\\"\s]+')


def split_command(line: str, windows: bool = IS_WINDOWS) -> list[str]:
    """The words of a command line. Raises `ValueError` if a quote is not closed.

    On Windows a backslash is special only before a double quote, and a single quote never is.
    """
    if not windows:
        return shlex.split(line)
    words: list[str] = []
    in_word = in_quotes = False
    for piece in _WINDOWS_PIECE.finditer(line):
        text, backslashes = piece[0], piece[1]
        if text.isspace() and not in_quotes:
            in_word = False
            continue
        if not in_word:
            words.append("")
            in_word = True
        if backslashes is not None:
            pairs, is_escaped = divmod(len(backslashes), 2)
            text = "\\" * pairs + '"' * is_escaped
            in_quotes = in_quotes if is_escaped else not in_quotes
        words[-1] += text
    if in_quotes:
        raise ValueError("No closing quotation")
    return words


def kill_with_children(process: "subprocess.Popen[str]") -> None:
    """Stops a process that was started in a session of its own, and those that it started."""
    with contextlib.suppress(OSError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        else:
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True, check=False)
    process.kill()
