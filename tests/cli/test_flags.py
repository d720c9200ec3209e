import json

import pytest
from inline_snapshot import snapshot

from pipeline_planner._render.documents.flags import flags_document
from pipeline_planner._render.documents.show import pass_or_flag_document
from pipeline_planner._render.text.flags import flags_text, show_flag_text
from pipeline_planner._render.text.terminal import unstyled
from pipeline_planner.api import Tree
from tests.refactor.session_sample import BY_LEVEL, session_sample
from tests.sample_tree import sample_repository
from tests.trees import planner


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return sample_repository(tmp_path_factory.mktemp("flags") / "sample")


def test_the_list_has_the_defaults_by_level_and_the_passes():
    tree = session_sample(BY_LEVEL)
    assert unstyled(flags_text(flags_document(tree), tree.profile.short)) == snapshot("""\
Dialect/Flow/Transforms/Passes.cpp
  --iree-flow-zero-fill = false
      configures iree-flow-initialize-empty-tensors

DispatchCreation/Passes.cpp
  --iree-dispatch-creation-enable-cloning = true
      guards iree-dispatch-creation-clone-producers-into-dispatch-regions

GlobalOptimization/Passes.cpp
  --iree-global-opt-enable-transpose-folding = true
      guards iree-global-opt-fold-transposes and canonicalize
  --iree-global-opt-precision = exact
      guards iree-linalg-ext-fold-extends-into-matmul and iree-global-opt-demote-matmul-inputs

Pipelines/Pipelines.cpp
  --iree-fuse = false
      configures iree-dispatch-creation-form-dispatch-regions
      is in the source of iree-verify-outlined
  --iree-global-opt-level = O0
      guards iree-global-opt-swap-matmul-operands
      is in the source of iree-verify-outlined
  --iree-swap = false; true from O2
      guards iree-global-opt-swap-matmul-operands
      is in the source of iree-verify-outlined

7 flags.\
""")


def test_a_bound_flag_is_followed_to_its_calls():
    tree = session_sample(BY_LEVEL)
    shown = pass_or_flag_document(tree, "iree-swap")
    assert unstyled(show_flag_text(shown, tree.profile.short, False)) == snapshot("""\
--iree-swap
Swaps matmuls.

  definition    Pipelines/Pipelines.cpp:37
  stored in     GlobalOptimizationOptions::swap
  type          bool
  default       false; true from O2
  level from    --iree-global-opt-level, else --iree-opt-level
  in source of  iree-verify-outlined

Calls
  guards  iree-global-opt-swap-matmul-operands  GlobalOptimization/Passes.cpp:41

Pipelines
  iree-transformation-pipeline
  addEarlyStages
  addStages
  buildCompilerPassPipeline

Tests
  none names it\
""")


def test_the_api_gives_what_the_commands_print(root):
    listing = json.loads(planner("flags", "ZEROS", "--format", "json", cwd=root).out)
    assert [flag["name"] for flag in listing["flags"]] == ["iree-flow-zero-fill"]
    assert Tree(root).flags("ZEROS") == listing
    shown = json.loads(planner("show", "iree-flow-zero-fill", "--format", "json", cwd=root).out)
    assert [(call["pass"], call["role"]) for call in shown["calls"]] == [
        ("iree-flow-initialize-empty-tensors", "configures")
    ]
    assert Tree(root).show("iree-flow-zero-fill") == shown


def test_a_misspelled_flag_is_offered(root):
    code, _, err = planner("show", "iree-flow-zero-fil", cwd=root)
    assert code == 2 and "did you mean iree-flow-zero-fill" in err
