"""The list of commands that `planner --help` shows, by job. It imports no command, so that it is quick."""

from typing import Any, NamedTuple

from cyclopts import Group, Parameter

INTRODUCTION = """\
Draw, check and refactor the passes of an MLIR compiler, without building it.

Start with `planner demo` for a tour of a small sample. In your own tree, `planner check` lists what is out of place,
and `planner move-pass PASS --to COMPONENT` prints a whole patch. `planner COMMAND --help` says more.
"""

# A refactoring is listed under the TOPIC of its request, with the first line of that class's docstring.
_JOBS = {
    "questions": "Ask about the tree",
    "checks": "Check the tree",
    "passes": "Refactor passes",
    "pipelines": "Refactor pipelines",
    "code": "Refactor C++ and build files",
    "plans": "Work with plans",
    "history": "Review and debug changes",
    "setup": "Get started",
}
_OTHERS = {
    "questions": {
        "passes": "List the passes.",
        "flags": "List the compiler's flags, and the passes that they decide.",
        "show": "Show one pass or flag: its code, options, tests and calls.",
        "pipeline": "Show what a pipeline runs, in which order, and why.",
        "why": "Show why one part of the tree depends on another.",
        "graph": "Draw the components, targets or passes, or a pipeline.",
        "report": "Write the explorer, one HTML file to browse.",
    },
    "checks": {
        "check": "Check layering, build files, flags and passes.",
        "explain": "Say what a rule finds, and how to fix it.",
        "suggest": "Propose moves that improve the layering.",
    },
    "plans": {
        "plan": "Stack several refactorings into one plan.",
        "verify": "Compile a saved plan with your own toolchain.",
        "try": "Compare the outputs of a plan's old and new order.",
        "apply": "Apply a saved plan to the work tree.",
        "undo": "Take back the last applied change.",
    },
    "history": {
        "diff": "Show how the passes and pipelines of two commits differ.",
        "review": "Report what a branch introduces.",
        "post-review": "Post a saved review to its pull request.",
        "suspects": "Rank the commits that may have caused a regression.",
        "reduce": "Shrink a failing pipeline to the passes at fault.",
    },
    "setup": {
        "demo": "Write out a sample compiler, and take a tour of it.",
        "init": "Write a planner.toml and a baseline for your tree.",
        "completion": "Print a completion script for your shell.",
    },
}


def _shown_default(value: Any) -> Any:
    """The default as help shows it; None for an option that is simply off or empty."""
    return None if value in (None, False, "", ()) else str(value)


DEFAULT_PARAMETER = Parameter(negative=(), show_default=_shown_default)


class OverviewLine(NamedTuple):
    group: Group
    help: str
    sort_key: int


def listings() -> dict[str, OverviewLine]:
    """Where the overview shows each command, and what it says of it."""
    from pipeline_planner._refactor.engine.request import request_names, request_type

    lines = {job: dict(_OTHERS.get(job, {})) for job in _JOBS}
    for name in request_names():
        kind = request_type(name)
        lines[kind.TOPIC][name.replace("_", "-")] = (kind.__doc__ or "").partition("\n")[0]
    groups = {job: Group(title, sort_key=index) for index, (job, title) in enumerate(_JOBS.items())}
    return {
        name: OverviewLine(groups[job], line, index)
        for job in _JOBS
        for index, (name, line) in enumerate(lines[job].items())
    }
