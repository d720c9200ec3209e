import json

import pytest

from tests.compare.stages import flag, stage
from tests.trees import ROOT, commit, git, planner

HELPER = "static int base() {{ return {}; }}\nint cost() {{ return base(); }}\nint unused() {{ return {}; }}\n"


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    root = tmp_path_factory.mktemp("history")
    state = {"passes": ["Fold", "Sink", "Tile", "Idle"], "above": flag("clFast", "fast"), "body": "+Fold; +Sink;"}
    code = {"Fold": "cost(); /* not unused() */"}

    def change(message, *files, **fields):
        state.update(fields)
        commit(root, stage(**state, code=code), *files, message=message)

    change("start", {"~/Utils/Cost.cpp": HELPER.format(1, 1)})
    git(root, "tag", "good")
    change("swap", body="+Fold; +Tile;")
    code["Fold"] = "cost(); fold(); /* not unused() */"
    change("own source")
    change("helper", {"~/Utils/Cost.cpp": HELPER.format(2, 1)})
    change("unused helper", {"~/Utils/Cost.cpp": HELPER.format(2, 2)})
    code["Idle"] = "idle();"
    change("pass outside the pipeline")
    code["Tile"] = "/* only words */"
    change("comment")
    change("off by default", body="+Fold; +Tile; if (clFast) { +Sink; }")
    (root / ROOT / "Early/Fold.cpp").unlink()
    code["Folds"] = code["Fold"]
    change("rename", passes=["Folds", "Sink", "Tile", "Idle"], body=state["body"].replace("Fold", "Folds"))
    for message, submodule in (("unused submodule", "stablehlo"), ("integrate", "llvm-project")):
        git(root, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},third_party/{submodule}")
        git(root, "commit", "-qm", message)
    return root


def suspects(history, *subject):
    answer = json.loads(planner("suspects", "good", "HEAD", *subject, "--format", "json", cwd=history).out)
    return {suspect["title"]: suspect["why"] for suspect in answer["suspects"]}


def test_a_pipelines_suspects_are_ranked_by_what_they_changed(history):
    found = suspects(history, "--pipeline", "buildEarly")
    found.pop("rename")  # It edits the pass's source, like any other edit.
    assert list(found) == ["swap", "integrate", "own source", "helper", "off by default"]
    assert found["swap"] == "`buildEarly` gains `iree-early-tile`; loses `iree-early-sink`"
    assert found["helper"] == "edits `base` in `Utils/Cost.cpp`, used by `iree-early-fold`"


def test_a_pass_is_followed_through_its_rename(history):
    assert list(suspects(history, "--pass", "Folds")) == ["rename", "own source", "helper", "integrate"]


def test_a_passs_calls_count(history):
    found = suspects(history, "--pass", "Sink")
    assert found["swap"] == "`buildEarly` loses `iree-early-sink`"
    assert found["off by default"] == "`buildEarly` gains `iree-early-sink` (when `--fast`)"


def test_text(history):
    out = planner("suspects", "good", "HEAD~9", "--pipeline", "buildEarly", cwd=history).out
    assert out.startswith("1 of 1 commit may have changed buildEarly, the likeliest first.\n")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["good", "HEAD"], "--pipeline or a pass"),
        (["HEAD", "good", "--pass", "Sink"], "name the good commit first"),
        (["good", "nowhere", "--pass", "Sink"], "'nowhere' is not a commit"),
        (["good", "HEAD", "--pipeline", "buildEarli"], "did you mean buildEarly"),
    ],
)
def test_bad_usage(history, arguments, complaint):
    code, _, err = planner("suspects", *arguments, cwd=history)
    assert code == 2 and complaint in err
