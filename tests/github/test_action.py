import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests import tools
from tests.github.server import NUMBER
from tests.sample_tree import sample_repository
from tests.trees import commit, git, path

REPOSITORY = Path(__file__).parents[2]
SOURCE = "~/Dialect/LinalgExt/IR/LinalgExtOps.cpp"


def test_the_example_workflows_pass_actionlint(tmp_path):
    """They are pointed at a local copy of the action, so that its inputs and outputs are checked too."""
    actionlint = tools.require("actionlint")
    git(tmp_path, "init", "-q")
    shutil.copy(REPOSITORY / "action.yml", tmp_path)
    workflows = tmp_path / ".github/workflows"
    workflows.mkdir(parents=True)
    for example in (REPOSITORY / "docs/workflows").iterdir():
        (workflows / example.name).write_text(example.read_text().replace("OWNER/pipeline-planner@COMMIT", "./"))
    done = subprocess.run([actionlint, "-verbose"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (0, "")
    assert "Linting 2 files" in done.stderr


def run_script(mode, directory, cwd, **variables):
    """Runs the action's last step as a runner would."""
    planner = directory / "planner"
    planner.write_text(f"#!{sys.executable}\nfrom pipeline_planner.__main__ import main\nmain()\n")
    planner.chmod(0o755)
    given = {"PLANNER": planner, "FILE": directory / "saved/review.json", "NUMBER": NUMBER, "MODE": mode}
    given |= {"GITHUB_OUTPUT": directory / "outputs", "PYTHONPATH": REPOSITORY, **variables}
    script = yaml.safe_load((REPOSITORY / "action.yml").read_text())["runs"]["steps"][-1]["run"]
    environment = {**os.environ, **{name: str(value) for name, value in given.items()}}
    command = ["bash", "-eo", "pipefail", "-c", script]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, check=False)


def test_prepare_fills_the_cache_that_a_review_reads(tmp_path):
    root = sample_repository(tmp_path / "checkout")
    assert run_script("prepare", tmp_path, root, PLANNER_CACHE_DIR=tmp_path / "cache").returncode == 0
    assert sum(file.stat().st_size for file in (tmp_path / "cache").iterdir()) > 100_000


def test_every_other_action_is_pinned_to_a_commit():
    files = (REPOSITORY / "action.yml", *(REPOSITORY / "docs/workflows").iterdir())
    used = {name for file in files for name in re.findall(r"uses: (\S+)", file.read_text())}
    assert {name for name in used if not re.search(r"@[0-9a-f]{40}$", name)} == {"OWNER/pipeline-planner@COMMIT"}


@pytest.mark.parametrize(
    ("variables", "cause"),
    [({}, "'nonesuch' is not a commit"), ({"PLANNER": "false"}, "status 1"), ({"NUMBER": ""}, "pull_request event")],
)
def test_a_failed_analysis_is_one_failure_with_its_cause(github, tmp_path, variables, cause):
    commit(root := tmp_path / "checkout")
    analysed = run_script("analyse", tmp_path, root, BASE="nonesuch", HEAD="HEAD", **variables)
    [annotation] = analysed.stdout.splitlines()
    assert (analysed.returncode, annotation.startswith("::error"), cause in annotation) == (2, True, True)
    assert run_script("post", tmp_path, root, ANALYSIS="failure").returncode == 0
    assert run_script("post", tmp_path, root, ANALYSIS="success").returncode == 2
    assert github.requests == []


def test_the_actions_script_analyses_a_pull_request_and_posts_the_result(github, tmp_path):
    root = sample_repository(tmp_path / "checkout")
    base = git(root, "rev-parse", "HEAD")
    head = commit(
        root, {SOURCE: '#include "iree/compiler/Dialect/Flow/IR/FlowOps.h"\n' + (root / path(SOURCE)).read_text()}
    )
    github.pull["head"]["sha"] = head
    github.patches = {path(SOURCE): re.sub(r"(?s).*?(?=@@)", "", git(root, "diff", base, head), count=1)}
    event, outputs = tmp_path / "event.json", tmp_path / "outputs"
    event.write_text(f'{{"pull_request": {{"number": {NUMBER}, "head": {{"sha": "{head}"}}}}}}')

    for mode in ("analyse", "post"):
        done = run_script(mode, tmp_path, root, BASE=base, HEAD=head, GITHUB_EVENT_PATH=event)
        assert done.returncode == 0, done.stderr

    assert "errors=true" in outputs.read_text().split()
    assert any("`layering`" in comment["body"] and comment["line"] == 1 for comment in github.comments)
    assert len(github.issue_comments) == 1
