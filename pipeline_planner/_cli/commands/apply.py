from pathlib import Path

from pipeline_planner._cli.options import WORKING_TREE, TextOrJson, WorkingTree, answer
from pipeline_planner._cli.refactoring import applied_text
from pipeline_planner._refactor.engine.affected_tests import command_for_tests
from pipeline_planner._refactor.engine.plan_file import load_plan, require_fresh
from pipeline_planner._refactor.engine.stored_form import as_git_stores
from pipeline_planner._render.documents.plan import plan_document
from pipeline_planner._render.text.plan import plan_text
from pipeline_planner._source.journal import apply_changes


def command(plan: Path, /, *, tree: WorkingTree = WORKING_TREE, format: TextOrJson = "text") -> None:
    """Apply a saved plan to the work tree, all or nothing.

    A plan whose files have changed since it was made is refused.

    Example: `planner apply move.json`

    Parameters
    ----------
    plan
        A file that `--plan` wrote.
    """
    loaded = load_plan(plan)
    with tree.open() as project:
        for_git = as_git_stores(project.source.root, loaded) if format == "json" else loaded
        require_fresh(project, loaded)
        tests = command_for_tests(project, loaded)
        apply_changes(project.source.root, loaded.changes, loaded.title)
    document = plan_document(for_git, applied=True, test_command=tests)
    answer(format, document, lambda: f"{plan_text(loaded, diff=False)}\n\n{applied_text(loaded, tests)}")
