"""A new MLIR can change what any pass does."""

from collections.abc import Iterator

from pipeline_planner._compare.revisions import RevisionComparison
from pipeline_planner._profiles.pipelines import PipelineConventions
from pipeline_planner._review.suspects.search import Reason


def upstream_reasons(commit: RevisionComparison, weight: int) -> Iterator[Reason]:
    """The moved submodules that hold passes; all of them if the profile does not say which do."""
    pass_files = commit.after.profile.table(PipelineConventions).submodules
    for move in commit.submodules:
        if not pass_files or any(pattern.startswith(f"{move.path}/") for pattern in pass_files):
            yield Reason(weight, f"moves the submodule `{move.path}`, which was not analysed")
