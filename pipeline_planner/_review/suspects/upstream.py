"""A new MLIR can change what any pass does, and another submodule what the passes that use it do."""

from collections.abc import Collection, Iterator

from pipeline_planner._compare.revisions import RevisionComparison
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import cpp_files
from pipeline_planner._profiles.pipelines import PipelineConventions
from pipeline_planner._review.suspects.search import Reason


def upstream_reasons(commit: RevisionComparison, files: Collection[str], weight: int) -> Iterator[Reason]:
    """The moved submodules whose headers these files include; all of them if the profile knows of none."""
    if not commit.submodules:
        return
    pass_files = commit.after.profile.table(PipelineConventions).submodules
    graph = include_graph(commit.after)
    includes = (spelled for path in cpp_files(commit.after) if path in files for spelled in graph.upstream(path))
    # `mlir/IR/Builders.h` comes from the submodule whose pass files lie below a directory named `mlir`.
    libraries = {spelled.partition("/")[0] for spelled in includes}
    used = [pattern for pattern in pass_files if libraries.intersection(pattern.split("/"))]
    for move in commit.submodules:
        if not pass_files or any(pattern.startswith(f"{move.path}/") for pattern in used):
            yield Reason(weight, f"moves the submodule `{move.path}`, which was not analysed")
