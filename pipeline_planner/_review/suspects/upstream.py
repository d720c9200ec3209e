"""A new MLIR can change what any pass does."""

from collections.abc import Iterator

from pipeline_planner._compare.revisions import RevisionComparison
from pipeline_planner._review.suspects.search import Reason


def upstream_reasons(commit: RevisionComparison, weight: int) -> Iterator[Reason]:
    for move in commit.submodules:
        if "llvm" in move.path:
            yield Reason(weight, f"moves the submodule `{move.path}`, which was not analysed")
