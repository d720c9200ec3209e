import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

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


def test_the_actions_script_analyses_a_pull_request_and_posts_the_result(github, tmp_path):
    root = sample_repository(tmp_path / "checkout")
    base = git(root, "rev-parse", "HEAD")
    head = commit(
        root, {SOURCE: '#include "iree/compiler/Dialect/Flow/IR/FlowOps.h"\n' + (root / path(SOURCE)).read_text()}
    )
    github.pull["head"]["sha"] = head
    github.patches = {path(SOURCE): re.sub(r"(?s).*?(?=@@)", "", git(root, "diff", base, head), count=1)}
    planner, event, outputs = tmp_path / "planner", tmp_path / "event.json", tmp_path / "outputs"
    planner.write_text(f"#!{sys.executable}\nfrom pipeline_planner._cli.main import main\nmain()\n")
    planner.chmod(0o755)
    event.write_text(f'{{"pull_request": {{"number": {NUMBER}, "head": {{"sha": "{head}"}}}}}}')
    given = {"PLANNER": planner, "FILE": tmp_path / "saved/review.json", "BASE": base, "HEAD": head, "NUMBER": NUMBER}
    given |= {"AUTHOR": "", "GITHUB_OUTPUT": outputs, "GITHUB_EVENT_PATH": event, "PYTHONPATH": REPOSITORY}
    script = yaml.safe_load((REPOSITORY / "action.yml").read_text())["runs"]["steps"][-1]["run"]

    for mode in ("analyse", "post"):
        environment = {**os.environ, **{name: str(value) for name, value in given.items()}, "MODE": mode}
        subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=root, env=environment, check=True)

    assert "errors=true" in outputs.read_text().split()
    assert any("`layering`" in comment["body"] and comment["line"] == 1 for comment in github.comments)
    assert len(github.issue_comments) == 1
