"""Fits a pipeline to the binary that will run it, which may have been built from another revision."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.naming import counted, did_you_mean, listed
from pipeline_planner._experiments.opt_tool import OptTool
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.index import is_compiler_flag
from pipeline_planner._pipelines.schedule import Schedule, ScheduledPass

_NAMES_SHOWN = 5


class Fitted(NamedTuple):
    schedule: Schedule
    warnings: tuple[str, ...]
    left_out: tuple[str, ...]  # the passes, and the options as `pass{option}`


def fitted(schedule: Schedule, tool: OptTool, pipelines: Collection[str] = ()) -> Fitted:
    """The schedule without the passes and options that the tool does not know. `pipelines` stay as they are."""
    known = tool.vocabulary.passes
    passes, unknown_passes, unknown_options = [], set(), set()
    for entry in schedule.passes:
        if entry.flag in pipelines:
            passes.append(entry)
            continue
        if entry.flag not in known:
            unknown_passes.add(entry.flag)
            continue
        kept = tuple(option for option in entry.options if option.partition("=")[0] in known[entry.flag])
        unknown_options |= {f"{entry.flag}{{{option}}}" for option in entry.options if option not in kept}
        passes.append(entry._replace(options=kept))
    warnings = (
        f"left out {counted(len(names), *kind)} that {tool.program} does not know: {listed(names, _NAMES_SHOWN)}"
        for names, kind in ((sorted(unknown_passes), ("pass", "passes")), (sorted(unknown_options), ("option",)))
        if names
    )
    return Fitted(schedule.with_passes(passes), tuple(warnings), (*sorted(unknown_passes), *sorted(unknown_options)))


def partial_remark(left_out: Sequence[str]) -> str:
    """Ends a sentence about a pipeline that ran. Empty if all of it did."""
    return f", without {listed(left_out, _NAMES_SHOWN)}, which the tool lacks" if left_out else ""


def changed_and_unknown(old: Sequence[ScheduledPass], new: Sequence[ScheduledPass], tool: OptTool) -> list[str]:
    """The passes that a plan adds, removes or moves and that the tool lacks. Leaving one out would hide the very change
    that is on trial."""
    before, after = ([entry._replace(added_at=None) for entry in side] for side in (old, new))
    edits = (edit for edit in SequenceMatcher(None, before, after, autojunk=False).get_opcodes() if edit[0] != "equal")
    changed = {entry.flag for _, i, j, k, m in edits for entry in (*before[i:j], *after[k:m])}
    return sorted(changed - tool.vocabulary.passes.keys())


def mismatches(project: Project, schedule: Schedule, tool: OptTool, renamed: Mapping[str, str]) -> list[str]:
    """Signs that the tool was not built from this tree, from the components whose passes the schedule runs.

    Other components say nothing, since a build may leave them out. `renamed` gives the tool's name for a flag.
    """
    index, known = pass_index(project), tool.vocabulary.passes
    used = {index.by_flag[entry.flag].component for entry in schedule.passes if entry.flag in index.by_flag}
    passes = {renamed.get(p.flag, p.flag): p for c in used for p in index.in_component(c) if not p.hand_written}
    prefixes = tuple(filter(None, map(index.prefix, used)))
    in_tree = {renamed.get(flag, flag) for flag in index.by_flag}
    signs = {
        "it lacks": passes.keys() - known.keys(),
        "the tree lacks": {flag for flag in known if flag.startswith(prefixes)} - in_tree,
        "it lacks options of": {
            flag
            for flag, found in passes.items()
            if flag in known and {o.argument for o in found.options} - known[flag]
        },
    }
    found = "; ".join(f"{sign} {listed(sorted(flags), _NAMES_SHOWN)}" for sign, flags in signs.items() if flags)
    return [f"{tool.program} does not match this tree, so results may mislead: {found}"] if found else []


def with_flags(project: Project, tool: OptTool, flags: Mapping[str, str]) -> OptTool:
    """The tool with those compiler flags set that it knows, since a pass may read a flag itself."""
    known = tool.vocabulary.flags
    for name in flags:
        if name not in known and not is_compiler_flag(project, name):
            raise InputError(f"no flag is named {name!r}{did_you_mean(name, known)}")
    settings = (f"--{name}={value}" if value else f"--{name}" for name, value in flags.items() if name in known)
    return replace(tool, arguments=(*tool.arguments, *settings))
