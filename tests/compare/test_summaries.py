"""An edit is followed only as far as it can change a pipeline."""

import pytest

from pipeline_planner._compare.comparison import compare
from pipeline_planner._compare.summaries import EditedBuilders
from tests.trees import project

TREE = """
//- ~/Early/Passes.td
def FoldPass : Pass<"iree-early-fold">;
def SinkPass : Pass<"iree-early-sink">;
//- ~/Early/Limits.h
constexpr bool kSinks = true;
bool sinks();
int unrelated();
extern "C" bool isOn();
//- ~/Early/Limits.cpp
#include "iree/compiler/Early/Limits.h"
static bool wanted() { return kSinks; }
bool sinks() { return wanted(); }
int unrelated() { return 1; }
extern "C" int plugin() { return 3; }
extern "C" bool isOn() { return bool(4); }
//- ~/Early/Passes.cpp
#include "iree/compiler/Early/Limits.h"
void buildEarly(OpPassManager &pm) {
  pm.addPass(createFoldPass());
  if (sinks() && isOn()) pm.addPass(createSinkPass());
}
//- ~/Driver/Driver.cpp
void buildAll(OpPassManager &pm) { buildEarly(pm); }
"""


@pytest.mark.parametrize(
    ("old", "new", "is_unchanged"),
    [
        ("return 1;", "return 2;", True),
        ("addPass(createFoldPass())", "addPass(::createFoldPass()) /* first */", True),
        ("return wanted();", "return wanted() && true;", True),
        ("return 3;", "return 5;", True),
        ("return bool(4);", "return false;", False),
        ("kSinks = true", "kSinks = false", False),
        ("return kSinks;", "return !kSinks;", False),
        ("addPass(createFoldPass())", "addPass(createSinkPass())", False),
        ("void buildAll(OpPassManager &pm) { buildEarly(pm); }", "", False),
    ],
)
def test_the_summaries_agree_with_a_comparison_of_every_pipeline(old, new, is_unchanged):
    comparison = compare(project(TREE), project(TREE.replace(old, new)), {})
    edited = EditedBuilders(comparison.before, comparison.after, comparison.passes, comparison.pipeline_comparer)
    assert edited.are_unchanged(comparison.changed, {}) == is_unchanged
    assert (not comparison.pipeline_comparer.changes(comparison.changed)) == is_unchanged


@pytest.mark.parametrize(("enum_before", "changed"), [("Start, End", []), ("Start, Middle, End", ["iree-early-sink"])])
def test_stopping_at_a_new_phase_changes_no_guard_for_the_old_ones(enum_before, changed):
    def tree(enum, stop):
        builder = f"void buildAll(OpPassManager &pm, Phase to) {{ {stop} pm.addPass(createSinkPass()); }}"
        return project(TREE, {"~/Driver/Phases.h": f"enum class Phase {{ {enum} }};", "~/Driver/Driver.cpp": builder})

    after = tree("Start, Middle, End", "if (to == Phase::Middle) return;")
    assert [step.step for each in compare(tree(enum_before, ""), after, {}).pipelines for step in each.steps] == changed
