from pathlib import Path

from pipeline_planner._cli.options import WORKING_TREE, TextOrJson, WorkingTree, answer
from pipeline_planner._cli.refactoring import EXIT_VERIFICATION_FAILED, VERIFYING, VerifyOptions
from pipeline_planner._refactor.engine.plan_file import load_plan, require_fresh
from pipeline_planner._render.documents.verification import verification_document
from pipeline_planner._render.text.verification import verification_text


def command(
    plan: Path, /, *, options: VerifyOptions = VERIFYING, tree: WorkingTree = WORKING_TREE, format: TextOrJson = "text"
) -> int:
    """Check a saved plan with your own toolchain, changing neither the sources nor the build.

    It regenerates the TableGen output that the plan affects, compiles the edited sources, checks that the symbols they
    need are still defined, and runs the tree's bazel_to_cmake.

    Example: `planner verify move.json --build-dir ../iree-build`

    Parameters
    ----------
    plan
        A file that `--plan` wrote.
    """
    loaded = load_plan(plan)
    with tree.open() as project:
        require_fresh(project, loaded)
        verification = options.run(project, loaded)
    answer(format, verification_document(verification), lambda: verification_text(verification))
    return EXIT_VERIFICATION_FAILED if verification.failed else 0
