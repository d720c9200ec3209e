import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from pipeline_planner._advice.suggestions import best, stack, suggest
from pipeline_planner._base.commands import command_line
from pipeline_planner._base.errors import InputError
from pipeline_planner._cli.options import READ_ONLY_TREE, ReadOnlyTree, TextOrJson, answer
from pipeline_planner._refactor.engine.plan_file import save_plan
from pipeline_planner._render.documents.suggestions import suggest_document
from pipeline_planner._render.text.suggestions import suggest_text
from pipeline_planner._render.text.terminal import emit


def command(
    *,
    plan: Path | None = None,
    top: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None,
    rejected: Annotated[bool, Parameter(show_default=False)] = False,
    format: TextOrJson = "text",
    tree: ReadOnlyTree = READ_ONLY_TREE,
) -> None:
    """Propose moves that improve the layering, best first. Each has been planned, and comes with its command.

    Example: `planner suggest --plan series.json`

    Parameters
    ----------
    plan
        Stack the suggestions that remove errors into one plan, for `planner apply` and `planner verify`.
    top
        Stack this many of the best instead, whatever they remove.
    rejected
        Also show the moves that were tried and are not offered, with the reason.
    """
    if top and not plan:
        raise InputError("--top goes with --plan")
    with tree.open() as project:
        advice = suggest(project)
        stacked = stack(project, best(advice.suggestions, top)) if plan else None
        answer(format, suggest_document(advice, stacked), lambda: suggest_text(advice, stacked, rejected))
        if plan and stacked:
            save_plan(stacked.plan, plan)
            emit(f"Wrote {plan}, for `{command_line('apply')}`.", sys.stderr)
