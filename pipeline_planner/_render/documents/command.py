"""What a command line runs, and how two commands or revisions differ, as documents."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from pipeline_planner._base.errors import InputError
from pipeline_planner._compare.command_warnings import command_warnings
from pipeline_planner._compare.commands import PlaceChange, compare_runs
from pipeline_planner._compare.passes import Redefinition
from pipeline_planner._compare.revisions import RevisionComparison
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines import terms
from pipeline_planner._pipelines.driver.command_line import CommandLine, declared_flags, read_command
from pipeline_planner._pipelines.driver.run import CommandRun, Place, baseline_flags, command_run
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.settings import LEVELS, default_at, flag_names, flag_values
from pipeline_planner._pipelines.textual import value_text
from pipeline_planner._profiles.driver import Driver
from pipeline_planner._render.documents.encoding import document
from pipeline_planner._render.documents.pipeline import STATES, ListedCall, PipelineAnswer, composed_answer


@dataclass(frozen=True)
class CommandFlag:
    name: str
    value: str
    set_by: str | None
    """The optimisation level's flag that implies it; null for a flag of the command itself."""
    stands_for: str | None
    """The flag that a deprecated one is an alias of."""
    decides_steps: bool
    """Whether a step or its options are known to depend on it. A pass may still read any other flag."""
    is_missing: bool
    """Whether this revision lacks it."""


@dataclass(frozen=True)
class PhasePart:
    """The passes of a phase outside any back end and strategy, or in one."""

    phase: str
    backend: str
    strategy: str
    runs: int
    undecided: int
    open_slots: int


@document("pipeline-command")
@dataclass(frozen=True, kw_only=True)
class CommandAnswer(PipelineAnswer):
    backends: tuple[str, ...]
    """Empty when the input chooses them."""
    flags: list[CommandFlag]
    phases: list[PhasePart]
    differences: list[PlaceChange]
    """From the same command with only the flags that choose its targets and phases."""
    notes: list[str]
    problems: list[str]
    """Why the compiler would reject the command, or run other passes than these."""


@document("diff-command")
@dataclass(frozen=True)
class CommandDiff:
    base: str | None
    head: str | None
    differences: list[PlaceChange]
    redefined: list[Redefinition]
    """The changed anchors, options and defaults of the passes that both sides may run."""
    problems: list[str]


def command_answer(project: Project, text: str, extra: Mapping[str, str]) -> CommandAnswer:
    command = read_command(project, text, extra)
    run = command_run(project, command.flags)
    plain = baseline_flags(project, command.flags)
    running = {call.step.name for call in run.calls if call.runs is not False}
    passes = [
        ListedCall(step.name, STATES[runs], inside or None, *step.location, *place)
        for step, runs, place, _, inside, _ in run.calls
        if step.kind == "pass"
    ]
    return CommandAnswer(
        **vars(replace(composed_answer(pipelines(project), run.evaluation, command.flags), passes=passes)),
        backends=tuple(run.backends),
        flags=list(_flags(project, command, run)),
        phases=list(_phases(run)),
        differences=[] if plain == command.flags else compare_runs(command_run(project, plain), run, {}),
        notes=[f"`{flag}` {note}" for flag, note in project.profile.table(Driver).notes.items() if flag in running],
        problems=command_warnings(project, command, run),
    )


def command_diff(project: Project, texts: Sequence[str], revisions: RevisionComparison | None) -> CommandDiff:
    """Compares two commands in `project`; or the first at the earlier revision with the last at the later."""
    if len(texts) != 2 and not (revisions and len(texts) == 1):
        raise InputError("compare two commands, or one or two commands at two commits")
    sides = (revisions.before, revisions.after) if revisions else (project, project)
    labels = (f"at {revisions.base[:10]}", f"at {revisions.head[:10]}") if revisions else ("first", "second")
    runs, problems = [], []
    for side, text, label in zip(sides, (texts[0], texts[-1]), labels, strict=True):
        command = read_command(side, text)
        runs.append(command_run(side, command.flags))
        problems += [f"{label}: {warning}" for warning in command_warnings(side, command, runs[-1])]
    if not revisions:
        return CommandDiff(None, None, compare_runs(runs[0], runs[1], {}), [], problems)
    running = {call.step.name for call in runs[1].calls if call.runs is not False}
    differences = compare_runs(runs[0], runs[1], revisions.passes.renamed_flags)
    redefined = [change for change in revisions.passes.redefined if change.flag in running]
    return CommandDiff(revisions.base, revisions.head, differences, redefined, problems)


def _flags(project: Project, command: CommandLine, run: CommandRun) -> Iterator[CommandFlag]:
    declared = declared_flags(project)
    read = {name for setting in run.evaluation.settings for name in flag_names(setting)}
    read |= {project.profile.table(Driver).plugin_flag, *baseline_flags(project, command.flags)}
    for name, value in command.flags.items():
        setting = declared.get(name)
        is_alias = setting is not None and setting.deprecation is not None
        current = next(iter(setting.aliases), None) if setting and is_alias else None
        shown = "true" if not value and setting and setting.type == "bool" else value
        yield CommandFlag(name, shown, None, current, name in read, name in command.missing)
    for name, setting in declared.items():
        chooser = next((flag for flag in setting.level_flags if flag in command.flags), None)
        if chooser and command.flags.keys().isdisjoint((name, *setting.aliases)):
            implied = flag_values([setting], command.flags)[setting.ref]
            if implied != default_at(setting, LEVELS[0]):
                text = value_text(implied, setting.choices) or terms.describe(implied)
                yield CommandFlag(name, text, chooser, None, name in read, False)


def _phases(run: CommandRun) -> Iterator[PhasePart]:
    counts: dict[Place, Counter[object]] = defaultdict(Counter)
    for call in run.calls:
        if call.runs is not False:
            counts[call.place][call.runs if call.step.kind == "pass" else "slot"] += 1
    return (PhasePart(*place, found[True], found[None], found["slot"]) for place, found in counts.items())
