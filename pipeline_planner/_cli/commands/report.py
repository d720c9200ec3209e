from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from pipeline_planner._advice.checking import checked
from pipeline_planner._advice.suggestions import suggest
from pipeline_planner._base.errors import InputError
from pipeline_planner._cli.options import READ_ONLY_TREE, ReadOnlyTree
from pipeline_planner._cli.output_files import default_report_path, write_output
from pipeline_planner._cli.revisions import open_commit
from pipeline_planner._compare.comparison import compare_planned
from pipeline_planner._compare.revisions import RevisionComparison
from pipeline_planner._model.parallel import on_second_core
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.plan_file import load_plan, require_fresh
from pipeline_planner._render.explorer.origin import origin_of
from pipeline_planner._render.explorer.page import ChangeView, explorer_page
from pipeline_planner._render.text.terminal import emit


def command(
    base: str | None = None,
    head: str | None = None,
    /,
    *,
    plan: Path | None = None,
    output: Annotated[Path | None, Parameter(name=["-o", "--output"])] = None,
    source_url: str | None = None,
    no_suggestions: bool = False,
    tree: ReadOnlyTree = READ_ONLY_TREE,
) -> None:
    """Write the explorer: one HTML file with the graph, pipelines, passes, findings and suggestions.

    Example: `planner report HEAD~10 HEAD -o explorer.html`

    Parameters
    ----------
    base
        With HEAD, also show what changed since this commit.
    head
        The commit to describe.
    plan
        Describe the tree as it would be after this plan, and what the plan changes.
    output
        The file to write, by default reports/explorer.html.
    source_url
        Where locations link to, with `{commit}`, `{path}` and `{line}`. By default, the remote named origin.
    no_suggestions
        Leave out the suggestions, which take most of the time.
    """
    if base and not (head or plan) and Path(base).is_file():
        plan, base = Path(base), None
    if base and (not head or plan or tree.rev):
        raise InputError("name two commits as BASE HEAD, or a plan, or one commit with --rev")
    with open_commit(tree, head, for_others=True) if head else tree.open(for_others=True) as opened:
        change = _between(opened, base, head) if base and head else _planned(opened, plan) if plan else None
        project = change.comparison.after if change else opened
        origin = origin_of(project, source_url)
        outcome = checked(project)
        with on_second_core(project, lambda: None if no_suggestions else suggest(project).suggestions) as suggestions:
            page = explorer_page(project, origin, outcome, suggestions, change)
        emit(write_output(output or default_report_path(opened, "explorer.html"), page))


def _between(project: Project, base: str, head: str) -> ChangeView:
    comparison = RevisionComparison(project, base, head)
    return ChangeView(f"From {comparison.base[:10]} to {comparison.head[:10]}", comparison)


def _planned(project: Project, path: Path) -> ChangeView:
    plan = load_plan(path)
    require_fresh(project, plan)
    return ChangeView(plan.title, compare_planned(project, plan.changes), plan)
