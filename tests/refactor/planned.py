"""Reads a plan as its user would: the files that it leaves, and what it says."""

from pipeline_planner._refactor.steps.calls.schedule import named_run
from tests.sample_tree import sample_project
from tests.trees import path

DRIVER = "iree-transformation-pipeline"


def sample_with(name, *replacements):
    """The sample with some text replaced in one file."""
    text = sample_project().read(path(name)).decode()
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    return sample_project({name: text})


class Planned:
    def __init__(self, base, plan):
        self.plan = plan
        self.project = base.with_changes(plan.changes)
        steps = (line for step in plan.steps for line in (step.what, step.why))
        self.said = "\n".join([*steps, *plan.effects, *plan.warnings])

    def __getitem__(self, name):
        """A file's text on one line."""
        return " ".join(self.project.read(path(name)).decode().split())

    def __contains__(self, name):
        return path(name) in self.project

    def naming(self, word):
        return [name for name in self.project.source.paths if word.encode() in self.project.read(name)]

    def order(self, pipeline=DRIVER):
        return [entry.step.name for entry in named_run(self.project, pipeline).entries]
