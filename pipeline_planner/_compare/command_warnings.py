"""What is wrong with a command at a revision, in words."""

from pipeline_planner._base.naming import did_you_mean
from pipeline_planner._compare.flag_history import FlagEvent, flag_history
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.driver.command_line import CommandLine, declared_flags
from pipeline_planner._pipelines.driver.run import CommandRun
from pipeline_planner._profiles.passes import Passes


def command_warnings(project: Project, command: CommandLine, run: CommandRun) -> list[str]:
    """The reasons for which the compiler would reject the command, or run other passes than these."""
    unexpanded = (f"--{name}={value}" for name, value in command.flags.items() if "$" in value)
    return [
        *(missing_flag_sentence(project, name) for name in command.missing),
        *(f"`{word}` is neither a flag, a flag's value nor the input, and is ignored" for word in command.strays),
        *(f"the variable in `{flag}` is not expanded" for flag in unexpanded),
        *run.problems,
    ]


def missing_flag_sentence(project: Project, name: str) -> str:
    stem = project.profile.table(Passes).flag_stem
    if stem and not name.startswith(f"{stem}-"):
        hint = did_you_mean(name, declared_flags(project))
        return f"`--{name}` is not a flag of this tree, and is taken to be one of LLVM's that changes no pass{hint}"
    events = ", and ".join(map(_event_clause, flag_history(project, name)))
    cause = f": {events}" if events else did_you_mean(name, declared_flags(project))
    return f"this revision has no flag `--{name}`, so it is ignored{cause}"


def _event_clause(event: FlagEvent) -> str:
    commit = f"{event.commit[:10]} ({event.title})"
    if event.kind == "added":
        return f"it comes later, with {commit}"
    if event.kind == "renamed":
        return f"{commit} renamed it to `--{event.successor}`"
    return f"{commit} removed it" + (f" in favour of `--{event.successor}`" if event.successor else "")
