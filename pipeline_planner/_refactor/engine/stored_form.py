"""A plan in terms of git's blobs, for the patches that git is to apply."""

from dataclasses import replace
from pathlib import Path

from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._source.conversion import BlobConverter


def as_git_stores(root: Path, plan: Plan) -> Plan:
    """The plan with the line ends of the repository, where the work tree has others. It cannot be applied to disk."""
    converter = BlobConverter(root)
    parts = tuple(replace(part, changes=converter.changes(part.changes)) for part in plan.parts)
    return replace(plan, changes=converter.changes(plan.changes), parts=parts)
