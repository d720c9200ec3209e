"""Asks a compiler that is already built whether a plan's new order of passes changes its output."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.progress import progress
from pipeline_planner._experiments.comparing import Trial, compare_outputs
from pipeline_planner._experiments.fitting import changed_and_unknown, fitted, mismatches, with_flags
from pipeline_planner._experiments.lit_trials import LitTrial, try_lit_tests
from pipeline_planner._experiments.opt_tool import OptTool, require_inputs
from pipeline_planner._experiments.orders import Side, orders
from pipeline_planner._model.project import Project
from pipeline_planner._profiles.experiments import Experiments
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.engine.plan_file import require_fresh


@dataclass(frozen=True)
class Experiment:
    title: str
    pipelines: tuple[str, ...]
    old_pipeline: str
    new_pipeline: str
    trials: tuple[Trial, ...]
    warnings: tuple[str, ...]
    tests: tuple[LitTrial, ...] = ()  # when no input is named
    left_out: tuple[str, ...] = ()  # what the tool lacks; with any, the two pipelines are not the real ones


def try_plan(
    project: Project,
    plan: Plan,
    tool: OptTool,
    sources: Sequence[Path],
    names: Sequence[str],
    flags: Mapping[str, str],
    options: Mapping[str, str],
) -> Experiment:
    """Runs the old and the new pass order on each input and compares the results. `flags` are named as before the plan.
    The tool may have been built before it or after. With no input, it runs the lit tests of the changed pipelines."""
    require_inputs(sources)
    require_fresh(project, plan)
    known = tool.vocabulary.flags | tool.vocabulary.passes.keys()
    renamed = plan.renamed_flags
    forward = {was: now for was, now in renamed.items() if was not in known and now in known}
    back = {now: was for was, now in renamed.items() if was not in forward}
    sides = (
        Side(project, flags, options, forward),
        Side(project.with_changes(plan.changes), _renamed(flags, renamed), options, back),
    )
    if not sources:
        if names or options:
            raise InputError("--pipeline and --option go with inputs; a lit test names its own")
        changed, tests = try_lit_tests(plan, *sides, with_flags(project, tool, _renamed(flags, forward)))
        return Experiment(plan.title, tuple(changed), "", "", (), (), tuple(tests))
    old, new = orders(*sides, names)
    if unknown := changed_and_unknown(old.schedule.passes, new.schedule.passes, tool):
        raise InputError(f"the plan changes where {unknown[0]} runs, and {tool.program} does not have that pass")
    tool = with_flags(project, tool, _renamed(flags, forward))
    before, after = fitted(old.schedule, tool), fitted(new.schedule, tool)
    warnings = [*mismatches(project, old.schedule, tool, forward), *before.warnings]

    if old.schedule.text == new.schedule.text:
        trials = [Trial(str(source), "same", "the order is unchanged, so nothing was run") for source in sources]
        if plan.changes_order:
            warnings.append("the plan does change an order, but in other pipelines or under other flags than these")
    else:
        warnings += [
            f"--{flag} decides no step of these pipelines, so only the tool sees it; --option sets a stage's options"
            for flag in old.idle_flags
        ]
        settings = project.profile.table(Experiments)
        trials = [
            compare_outputs(tool, before.schedule, after.schedule, source, settings)
            for source in progress(sources, "Running both orders")
        ]
    return Experiment(
        plan.title,
        new.pipelines or old.pipelines,
        before.schedule.text,
        after.schedule.text,
        tuple(trials),
        tuple(warnings),
        left_out=tuple(dict.fromkeys((*before.left_out, *after.left_out))),
    )


def _renamed(flags: Mapping[str, str], names: Mapping[str, str]) -> dict[str, str]:
    return {names.get(name, name): value for name, value in flags.items()}
