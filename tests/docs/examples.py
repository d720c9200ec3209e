"""Runs a page's examples, and gives the page with their real output. See docs/writing-the-manual.md."""

import contextlib
import difflib
import io
import re
import runpy
import shlex

from pipeline_planner._cli.main import run
from tests.trees import git, write_tree

OMITTED = "…"
MAX_WIDTH = 140
MAX_NEW_LINES = 4  # an update leaves out a longer run of new lines
EXIT_BAD_INPUT = 2
_BLOCK = re.compile(r"^```(?P<language>\w+)(?: title=\"(?P<file>.+)\")?\n(?P<text>(?:.*\n)*?)```$", re.MULTILINE)


def with_real_output(page, root):
    """Runs the page's blocks in order, in the repository `root`."""
    output = []

    def refreshed(block):
        nonlocal output
        lines = block["text"].splitlines()
        if block["file"]:
            write_tree(root, {block["file"]: block["text"]})
        elif block["language"] == "diff":
            lines = excerpt([OMITTED, *lines, OMITTED], output)
            lines = lines[lines[0] == OMITTED : len(lines) - (lines[-1] == OMITTED)]
        elif block["language"] == "console":
            before, *commands = re.split(r"^\$ ", block["text"], flags=re.MULTILINE)
            assert not before, f"a console block starts with a command: {before}"
            lines = []
            for command, *shown in map(str.splitlines, commands):
                output = [_fitted(line) for line in _run(command, root).splitlines()]
                lines += [f"$ {command}", *excerpt(shown, output)]
        return "\n".join([block[0].partition("\n")[0], *lines, "```"])

    return _BLOCK.sub(refreshed, page)


def excerpt(shown, output):
    """The lines `shown` if they are true of `output`, and otherwise the most similar excerpt that is."""
    if _is_excerpt(shown, output):
        return shown
    if OMITTED not in shown:
        return output
    lines = []
    for kind, start, end, first, last in difflib.SequenceMatcher(None, shown, output, autojunk=False).get_opcodes():
        is_short = last - first <= end - start + MAX_NEW_LINES
        if kind == "equal" or (is_short and OMITTED not in shown[start:end]):
            lines += output[first:last]
            continue
        kept = {near for line in shown[start:end] for near in difflib.get_close_matches(line, output[first:last], 1)}
        for line in output[first:last]:
            if line in kept or lines[-1:] != [OMITTED]:
                lines.append(line if line in kept else OMITTED)
    return output if lines == [OMITTED] else lines


def _is_excerpt(shown, output):
    pattern = "".join(r"(?:.*\n)*?" if line == OMITTED else re.escape(line) + "\n" for line in shown)
    return re.fullmatch(pattern, "".join(f"{line}\n" for line in output)) is not None


def _fitted(line):
    line = line.rstrip()
    is_command = line.lstrip().startswith(("planner ", "fix: "))
    return line if is_command or len(line) <= MAX_WIDTH else line[: MAX_WIDTH - 1] + OMITTED


def _run(command, root):
    program, *arguments = shlex.split(command)
    if program == "git":
        return git(root, *arguments)
    assert program in ("planner", "python"), f"an example runs planner, git or python: {command}"
    printed = io.StringIO()
    with contextlib.chdir(root), contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        if program == "python":
            runpy.run_path(*arguments, run_name="__main__")
        else:
            assert run(arguments) != EXIT_BAD_INPUT, f"{command}\n{printed.getvalue()}"
    return printed.getvalue()
