from typing import Annotated

from cyclopts import Parameter

from pipeline_planner._base.errors import InputError
from pipeline_planner._cli.options import READ_ONLY_TREE, ErrorText, ReadOnlyTree, TextOrJson, answer
from pipeline_planner._pipelines.conventions import require_convention
from pipeline_planner._render.documents.show import ShowDocument, pass_or_flag_document
from pipeline_planner._render.text.flags import show_flag_text
from pipeline_planner._render.text.show import show_text


def command(
    name: Annotated[str | None, Parameter(name="NAME")] = None,
    /,
    *,
    error: ErrorText = None,
    everything: Annotated[bool, Parameter(name="--all")] = False,
    format: TextOrJson = "text",
    tree: ReadOnlyTree = READ_ONLY_TREE,
) -> None:
    """Show a pass: its definition, source, options, tests, call sites, and the pipelines that reach it.

    For a compiler flag: its definition, its defaults, and the calls that it guards or configures.

    Example: `planner show iree-dispatch-creation-sink-reshapes`

    Parameters
    ----------
    name
        A pass's flag, its TableGen name or `Component:Name`; or a compiler flag without its dashes.
    everything
        Print long lists in full, as JSON always does.
    """
    if (name is None) == (error is None):
        raise InputError("give either a name or --error")
    with tree.open() as project:
        require_convention(project)
        if name is None:
            from pipeline_planner._review.suspects.errors import reporting_pass

            found = reporting_pass(project, error or "")
            name = found.flag or f"{found.component}:{found.name}"
        shown, short = pass_or_flag_document(project, name), project.profile.short
        if isinstance(shown, ShowDocument):
            answer(format, shown, lambda: show_text(shown, short, everything))
        else:
            answer(format, shown, lambda: show_flag_text(shown, short, everything))
