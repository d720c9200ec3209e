import pytest

from pipeline_planner._base.errors import InputError, Refusal
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.flags.renaming import rename_debug_type, rename_flags
from tests.sample_tree import sample_project
from tests.trees import path, project

POST = "docs/website/docs/community/blog/posts/old.md"


def test_only_whole_words_outside_dated_posts_are_renamed():
    draft = Draft(project({"run.py": '["--iree-a-fold", "--iree-a-fold-more", "my-iree-a-fold"]', POST: "iree-a-fold"}))
    rename_flags(draft, {"iree-a-fold": "iree-b-fold"})
    assert draft.text("run.py") == b'["--iree-b-fold", "--iree-a-fold-more", "my-iree-a-fold"]'
    assert draft.changes().paths == {"run.py"}


@pytest.mark.parametrize(("new", "error"), [("iree-global-opt-sink-transposes", Refusal), ("--a b", InputError)])
def test_a_taken_or_malformed_flag_is_rejected(new, error):
    with pytest.raises(error, match=new):
        rename_flags(Draft(sample_project()), {"iree-global-opt-fold-transposes": new})


def test_a_debug_type_swaps_its_prefix_and_so_do_the_tests_that_ask_for_it():
    source, test = path("~/B/X.cpp"), path("~/B/test/x.mlir")
    draft = Draft(project({source: '#define DEBUG_TYPE "iree-a-x"\n', test: "--debug-only=iree-a-x --iree-a-x=1"}))
    rename_debug_type(draft, source, "iree-a-", "iree-b-")
    assert draft.text(source) == b'#define DEBUG_TYPE "iree-b-x"\n'
    assert draft.text(test) == b"--debug-only=iree-b-x --iree-a-x=1"
