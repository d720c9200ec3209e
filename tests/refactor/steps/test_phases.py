import re

import pytest
from inline_snapshot import snapshot

from tests.refactor.patches import check_patch, plan_of
from tests.refactor.planned import Planned
from tests.sample_tree import sample_project
from tests.trees import path

DRIVER, HEADER = "~/Pipelines/Pipelines.cpp", "~/Pipelines/Pipelines.h"
REQUEST = "split iree-dispatch-creation-pipeline --through DropIdentityConverts --into EarlyWork"
CONFIG = """\
[lifecycle.phases]
enum = "Step"
markers = ["note"]
listing = "listSteps"
description = "Stops after {}."
tables = ["steps.md"]
"""
DECLARATIONS = """\
enum class Step {
  First,
  // Makes regions.
  Regions,
  Last,
};

inline void listSteps(void (*add)(Step, const char *, const char *)) {
  add(Step::First, "first", "Does nothing.");
  add(Step::Regions, "regions", "Makes regions.");
}

extern Step resumeAfter, stopAfter;
void note(const char *text);
void finished(Step step);

"""
CALL = """\
  DispatchCreation::buildDispatchCreationPassPipeline(passManager,
                                                      dispatchOptions);
"""
PHASE = """\
  // Regions come next.
  if (resumeAfter < Step::Regions) {
    note("Regions begin");
    passManager.addPass(std::make_unique<VerifyOutlinedPass>());
    DispatchCreation::buildDispatchCreationPassPipeline(passManager,
                                                        dispatchOptions);
    finished(Step::Regions);
  }
  if (stopAfter == Step::Regions)
    return;
"""


def phased(old="", new=""):
    driver, header = (sample_project().read(path(name)).decode() for name in (DRIVER, HEADER))
    files = {DRIVER: driver.replace(CALL, PHASE), HEADER: header.replace("/// Runs", f"{DECLARATIONS}/// Runs")}
    assert any(old in text for text in files.values())
    files = {name: text.replace(old, new) for name, text in files.items()}
    return sample_project({**files, "planner.toml": CONFIG, "steps.md": "| `regions` | Makes regions |\n"})


def test_the_new_phase_is_written_like_the_old_and_takes_what_ran_before_the_cut():
    check_patch(
        phased(),
        REQUEST,
        snapshot("""\
=== Pipelines/Pipelines.cpp
 #include "iree/compiler/Dialect/Flow/IR/FlowOps.h"
 #include "iree/compiler/Dialect/Flow/Transforms/Passes.h"
 #include "iree/compiler/DispatchCreation/Passes.h"
+#include "iree/compiler/EarlyWork/Passes.h"
 #include "iree/compiler/GlobalOptimization/Passes.h"
 #include "llvm/Support/CommandLine.h"
 #include "mlir/Pass/Pass.h"
@@
                                                             globalOptions);
   }

+  if (resumeAfter < Step::EarlyWork) {
+    note("EarlyWork begin");
+    passManager.addPass(std::make_unique<VerifyOutlinedPass>());
+    EarlyWork::buildEarlyWorkPassPipeline(passManager);
+    finished(Step::EarlyWork);
+  }
+  if (stopAfter == Step::EarlyWork) {
+    return;
+  }
+
   DispatchCreation::TransformOptions dispatchOptions;
   dispatchOptions.aggressiveFusion = clOptLevel >= 2;
   // Regions come next.
   if (resumeAfter < Step::Regions) {
     note("Regions begin");
-    passManager.addPass(std::make_unique<VerifyOutlinedPass>());
     DispatchCreation::buildDispatchCreationPassPipeline(passManager,
                                                         dispatchOptions);
     finished(Step::Regions);
=== Pipelines/Pipelines.h

 enum class Step {
   First,
+  EarlyWork,
   // Makes regions.
   Regions,
   Last,
@@

 inline void listSteps(void (*add)(Step, const char *, const char *)) {
   add(Step::First, "first", "Does nothing.");
+  add(Step::EarlyWork, "early-work", "Stops after early work.");
   add(Step::Regions, "regions", "Makes regions.");
 }

=== steps.md
+| `early-work` | Stops after early work |
 | `regions` | Makes regions |
warning: foldUnitTransposes and isOneByOne: copied, since code that stays in DispatchCreation/FoldUnitExtentDims.cpp needs the same private code
warning: left for you: add the new directory to .github/CODEOWNERS
warning: left for you: add its passes to the website's reference pages (docs/website/mkdocs.yml and generate_extra_files.sh)
warning: left for you: name the new stage in planner.toml, with the layer rules that it should keep to
"""),
        only=r"Pipelines/Pipelines|steps.md",
    )


def test_options_that_are_filled_inside_the_phase_go_with_their_stage():
    feed = (
        "  DispatchCreation::TransformOptions dispatchOptions;\n  dispatchOptions.aggressiveFusion = clOptLevel >= 2;\n"
    )
    opening = PHASE.partition("    passManager.addPass")[0]
    base = phased(feed + opening + "    passManager.addPass(std::make_unique<VerifyOutlinedPass>());\n", opening + feed)
    driver = Planned(base, plan_of(base, REQUEST.replace("DropIdentityConverts", "FormDispatchRegions")))[DRIVER]
    words = re.findall(r'"\w+ begin"|\w+Options[.;)]|finished', driver[driver.index("if (resumeAfter") :])
    assert words[:10] == [
        *('"EarlyWork begin"', "earlyWorkOptions;", "earlyWorkOptions.", "earlyWorkOptions)", "finished"),
        *('"Regions begin"', "dispatchOptions;", "dispatchOptions)", "finished", "flowOptions;"),
    ]


def test_other_code_that_singles_out_the_old_phase_is_pointed_out():
    checks = "inline bool isEarly(Step s) { return s <= Step::Regions; }\n"
    checks += "inline bool isBefore(Step s) { return s < Step::Regions; }\n"
    warnings = plan_of(phased("void note(", f"{checks}void note("), REQUEST).warnings
    assert [each.rpartition("/")[2] for each in warnings if "phase" in each] == snapshot(
        ["Pipelines.h:22 names the phase Regions, which now begins later; see if it should name EarlyWork too"]
    )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("  if (stopAfter == Step::Regions)\n    return;\n", "", "no early exit follows"),
        ("    DispatchCreation::build", "    if (clOptLevel)\n    DispatchCreation::build", "does not always run"),
        ("    finished(Step::Regions);\n", "#ifdef A\n    finished(Step::Regions);\n#endif\n", "has an `#if`"),
        ("  Last,", "  Last = 2,", "numbered by hand"),
        ("  Last,", "  EarlyWork,", "EarlyWork is taken"),
    ],
)
def test_a_phase_of_another_shape_is_left_to_the_user(old, new, cause):
    planned = plan_of(phased(old, new), REQUEST)
    assert any("compile phase in Step" in warning and cause in warning for warning in planned.warnings)
    assert path(HEADER) not in planned.changes.paths
