"""The lit tests that a plan may affect, and the command that runs them."""

import posixpath
import re
import shlex
from pathlib import Path

from pipeline_planner._model.components import components
from pipeline_planner._model.file_kinds import CPP_SUFFIXES
from pipeline_planner._model.flags.lit_tests import lit_tests, tests_running
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.lit_tests import tests_of_pipelines
from pipeline_planner._profiles.experiments import Experiments
from pipeline_planner._refactor.engine.plan import Plan

_MOST_NAMED = 8  # beyond which directories are named in place of tests


def affected_tests(project: Project, plan: Plan) -> list[str]:
    """The tests that the plan edits, and those that run a pipeline or a pass whose code it edits. For other code,
    those of its component. `project` is the tree before the plan, and the paths are those after it."""
    changed = {change.old_path for change in plan.changes if change.old_path}
    code, directory = {path for path in changed if path.endswith(CPP_SUFFIXES)}, components(project)
    passes = [found for found in pass_index(project).all if found.source in code]
    builders = pipelines(project).affected_by(code) if code else []
    tests = {
        *tests_of_pipelines(project, builders),
        *(t for found in passes for t in tests_running(project, found.flag)),
    }
    others = changed - {found.source for found in passes} - {each.location.path for each in builders}
    homes = {directory.of(path) for path in others if path in code or not tests}
    tests |= {test for test in lit_tests(project) if directory.of(test) in homes}
    after = lit_tests(project.with_changes(plan.changes))
    return sorted({*(plan.changes.moves.get(test, test) for test in tests), *plan.changes.written} & after.keys())


def command_for_tests(project: Project, plan: Plan, build_dir: Path | None = None) -> str:
    """The shell command that rebuilds the tree and runs the affected tests; all tests, if none is known to be."""
    tests, settings = affected_tests(project, plan), project.profile.table(Experiments)
    if len(tests) > _MOST_NAMED:
        tests = [f"{posixpath.dirname(test)}/" for test in tests]
    # A test's name in a build has its own root, but ends as its path does.
    tails = dict.fromkeys(_escaped("/".join(project.profile.short(test).split("/")[-3:])) for test in tests)
    build, pattern = shlex.quote(str(build_dir or settings.build_dir)), shlex.quote("|".join(tails) or ".")
    return settings.test_command.replace("{build}", build).replace("{tests}", pattern)


def _escaped(text: str) -> str:
    """Escapes only what both CTest's and Python's regular expressions need escaped."""
    return re.sub(r"[][.^$*+?()|\\]", r"\\\g<0>", text)
