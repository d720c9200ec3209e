"""The sample compiler as a tree for tests. docs/sample.md lists its passes, traps and planted faults."""

from pipeline_planner._demo.repository import sample_files, write_repository
from tests import trees


def sample_project(*fixtures):
    """The sample in memory, with any fixtures laid over it."""
    return trees.project(sample_files(), *fixtures)


def sample_repository(root):
    """Writes the sample to a new or empty directory, as a git repository with one commit, and returns it."""
    write_repository(root)
    return root
