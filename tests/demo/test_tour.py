import shlex

from pipeline_planner._demo.tour import NEXT_COMMANDS
from tests.trees import ROOT, git, planner


def test_the_demo_draws_checks_and_moves_and_its_next_commands_work(tmp_path):
    code, out, err = planner("demo", "my demo", cwd=tmp_path)
    assert (code, err) == (0, ""), out
    root = tmp_path / "my demo"
    assert "<svg" in (root / "reports/components.svg").read_text()
    assert "Dialect/LinalgExt must not depend on Dialect/Flow" in out
    assert (root / ROOT / "DispatchCreation/RemoveZeroExtentTensors.cpp").exists()
    assert "cd 'my demo'" in out

    for command, _ in NEXT_COMMANDS:
        program, *arguments = shlex.split(command)
        assert planner(*arguments, cwd=root).code == 0 if program == "planner" else git(root, *arguments), command
    assert git(root, "status", "--porcelain") == ""
