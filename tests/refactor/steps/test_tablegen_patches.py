"""What moving, renaming and removing a pass does to TableGen that is more than a plain list of records."""

import pytest
from inline_snapshot import snapshot

from pipeline_planner._model.passes.index import pass_index
from tests.refactor.patches import check_patch, check_refusal, plan_of
from tests.refactor.planned import sample_with
from tests.sample_tree import sample_project
from tests.trees import path

PASSES = "~/GlobalOptimization/Passes.td"
FOLD, NEXT, SINK = "def FoldTransposesPass", "def RemoveZeroExtentTensorsPass", "def SinkTransposesPass"
FLAG = '"iree-global-opt-fold-transposes"'
BASE = f'InterfacePass<{FLAG}, "mlir::FunctionOpInterface">'
SUMMARY = '  let summary = "Removes pairs of transposes that cancel.";\n'
MOVE, REMOVE = "move-pass FoldTransposes --to DispatchCreation", "remove-pass FoldTransposes"
CLASS = 'class OptPass<string name> :\n    InterfacePass<"iree-global-opt-" # name, "mlir::FunctionOpInterface">;\n\n'


def check_tablegen(request, replacements, expected):
    check_patch(sample_with(PASSES, *replacements), request, expected, only=".td")


def test_a_let_is_removed_with_its_only_record():
    check_tablegen(
        REMOVE,
        [(FOLD, f'// Why.\nlet description = "Folds." in\n{FOLD}')],
        snapshot("""\
=== GlobalOptimization/Passes.td
   ];
 }

-// Why.
-let description = "Folds." in
-def FoldTransposesPass :
-    InterfacePass<"iree-global-opt-fold-transposes", "mlir::FunctionOpInterface"> {
-  let summary = "Removes pairs of transposes that cancel.";
-}
-
 def RemoveZeroExtentTensorsPass :
     InterfacePass<"iree-global-opt-remove-zero-extent-tensors", "mlir::FunctionOpInterface"> {
   let summary = "Replaces operands that hold no elements with empty matrices.";
warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
warning: users can no longer pass --iree-global-opt-enable-transpose-folding
"""),
    )


def test_a_let_that_others_share_stays():
    check_tablegen(
        REMOVE,
        [(FOLD, f'let description = "Both." in {{\n{FOLD}'), (SINK, f"}}\n\n{SINK}")],
        snapshot("""\
=== GlobalOptimization/Passes.td
 }

 let description = "Both." in {
-def FoldTransposesPass :
-    InterfacePass<"iree-global-opt-fold-transposes", "mlir::FunctionOpInterface"> {
-  let summary = "Removes pairs of transposes that cancel.";
-}

 def RemoveZeroExtentTensorsPass :
     InterfacePass<"iree-global-opt-remove-zero-extent-tensors", "mlir::FunctionOpInterface"> {
warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
warning: users can no longer pass --iree-global-opt-enable-transpose-folding
"""),
    )


def test_an_arm_of_an_if_is_left_empty():
    check_tablegen(
        REMOVE,
        [(FOLD, f"if true then {FOLD}"), (NEXT, f"else def Other;\n\n{NEXT}")],
        snapshot("""\
=== GlobalOptimization/Passes.td
   ];
 }

-if true then def FoldTransposesPass :
-    InterfacePass<"iree-global-opt-fold-transposes", "mlir::FunctionOpInterface"> {
-  let summary = "Removes pairs of transposes that cancel.";
-}
+if true then {}

 else def Other;

warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
warning: users can no longer pass --iree-global-opt-enable-transpose-folding
"""),
    )


def test_a_record_goes_from_both_arms_of_an_ifdef():
    both = f"#ifdef FAST\n{FOLD} : {BASE};\n#else\n{FOLD}"
    check_tablegen(
        REMOVE,
        [(FOLD, both), (f"\n{NEXT}", f"#endif\n\n{NEXT}")],
        snapshot("""\
=== GlobalOptimization/Passes.td
 }

 #ifdef FAST
-def FoldTransposesPass : InterfacePass<"iree-global-opt-fold-transposes", "mlir::FunctionOpInterface">;
 #else
-def FoldTransposesPass :
-    InterfacePass<"iree-global-opt-fold-transposes", "mlir::FunctionOpInterface"> {
-  let summary = "Removes pairs of transposes that cancel.";
-}
 #endif

 def RemoveZeroExtentTensorsPass :
warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
warning: users can no longer pass --iree-global-opt-enable-transpose-folding
"""),
    )


def test_a_let_moves_with_its_only_record():
    check_tablegen(
        MOVE,
        [(FOLD, f'let description = "Folds." in {{\n{FOLD}'), (f"\n{NEXT}", f"}}\n\n{NEXT}")],
        snapshot("""\
=== DispatchCreation/Passes.td
 def DropIdentityConvertsPass :
     InterfacePass<"iree-dispatch-creation-drop-identity-converts", "mlir::FunctionOpInterface"> {
   let summary = "Removes converts to the type that the input already has.";
+}
+
+let description = "Folds." in {
+def FoldTransposesPass :
+    InterfacePass<"iree-dispatch-creation-fold-transposes", "mlir::FunctionOpInterface"> {
+  let summary = "Removes pairs of transposes that cancel.";
+}
 }

 def FoldUnitExtentDimsForFuncPass :
=== GlobalOptimization/Passes.td
   ];
 }

-let description = "Folds." in {
-def FoldTransposesPass :
-    InterfacePass<"iree-global-opt-fold-transposes", "mlir::FunctionOpInterface"> {
-  let summary = "Removes pairs of transposes that cancel.";
-}
-}
-
 def RemoveZeroExtentTensorsPass :
     InterfacePass<"iree-global-opt-remove-zero-extent-tensors", "mlir::FunctionOpInterface"> {
   let summary = "Replaces operands that hold no elements with empty matrices.";
"""),
    )


def test_a_shared_let_is_copied_and_a_variable_written_out():
    opening = f'defvar text = "Both.";\nlet description = text in {{\n// Why.\n{FOLD}'
    check_tablegen(
        MOVE,
        [(FOLD, opening), (SINK, f"}}\n\n{SINK}")],
        snapshot("""\
=== DispatchCreation/Passes.td
 def DropIdentityConvertsPass :
     InterfacePass<"iree-dispatch-creation-drop-identity-converts", "mlir::FunctionOpInterface"> {
   let summary = "Removes converts to the type that the input already has.";
+}
+
+// Why.
+let description = "Both." in
+def FoldTransposesPass :
+    InterfacePass<"iree-dispatch-creation-fold-transposes", "mlir::FunctionOpInterface"> {
+  let summary = "Removes pairs of transposes that cancel.";
 }

 def FoldUnitExtentDimsForFuncPass :
=== GlobalOptimization/Passes.td

 defvar text = "Both.";
 let description = text in {
-// Why.
-def FoldTransposesPass :
-    InterfacePass<"iree-global-opt-fold-transposes", "mlir::FunctionOpInterface"> {
-  let summary = "Removes pairs of transposes that cancel.";
-}

 def RemoveZeroExtentTensorsPass :
     InterfacePass<"iree-global-opt-remove-zero-extent-tensors", "mlir::FunctionOpInterface"> {
"""),
    )


def test_a_new_record_does_not_come_under_a_let():
    replacements = [(NEXT, f'let description = "Zero." in\n{NEXT}')]
    check_tablegen(
        "add-pass Hoist --to GlobalOptimization",
        replacements,
        snapshot("""\
=== GlobalOptimization/Passes.td
   let summary = "Removes pairs of transposes that cancel.";
 }

+def HoistPass :
+    Pass<"iree-global-opt-hoist", ""> {
+  let summary = "Hoist.";
+}
+
 let description = "Zero." in
 def RemoveZeroExtentTensorsPass :
     InterfacePass<"iree-global-opt-remove-zero-extent-tensors", "mlir::FunctionOpInterface"> {
warning: New note: GlobalOptimization/Passes.td: No pipeline holds iree-global-opt-hoist: it runs only when someone names it. [unscheduled-pass]
"""),
    )


@pytest.mark.parametrize("flag", ['"iree-global-opt-" # "fold-transposes"', '!strconcat(prefix, "fold-transposes")'])
def test_a_computed_flag_is_written_out_when_it_changes(flag):
    tree = sample_with(PASSES, (FLAG, flag), (FOLD, f'defvar prefix = "iree-global-opt-";\n{FOLD}'))
    moved = tree.with_changes(plan_of(tree, MOVE).changes)
    record = pass_index(moved).find("FoldTransposes")
    assert b'InterfacePass<"iree-dispatch-creation-fold-transposes", ' in record.span.of(
        moved.read(record.definition.path)
    )


def test_a_flag_that_a_class_prefixes_keeps_its_form_if_it_can():
    replacements = [(FOLD, CLASS + FOLD), (BASE, 'OptPass<"fold-transposes">')]
    rename = "rename-pass FoldTransposes FoldTransposesPass --flag "
    check_tablegen(
        rename + "iree-global-opt-cancel",
        replacements,
        snapshot("""\
=== GlobalOptimization/Passes.td
     InterfacePass<"iree-global-opt-" # name, "mlir::FunctionOpInterface">;

 def FoldTransposesPass :
-    OptPass<"fold-transposes"> {
+    OptPass<"cancel"> {
   let summary = "Removes pairs of transposes that cancel.";
 }

"""),
    )
    check_tablegen(
        rename + "iree-cancel",
        replacements,
        snapshot("""\
=== GlobalOptimization/Passes.td

 def FoldTransposesPass :
     OptPass<"fold-transposes"> {
+  let argument = "iree-cancel";
   let summary = "Removes pairs of transposes that cancel.";
 }

"""),
    )


def test_a_flag_that_is_computed_from_a_renamed_one_stays():
    replacements = [
        (FLAG, "fold"),
        (FOLD, f"defvar fold = {FLAG};\n{FOLD}"),
        ('"iree-global-opt-sink-transposes"', '!subst("fold", "sink", fold)'),
    ]
    check_tablegen(
        "rename-pass FoldTransposes FoldTransposesPass --flag iree-cancel",
        replacements,
        snapshot("""\
=== GlobalOptimization/Passes.td
   ];
 }

-defvar fold = "iree-global-opt-fold-transposes";
+defvar fold = "iree-cancel";
 def FoldTransposesPass :
     InterfacePass<fold, "mlir::FunctionOpInterface"> {
   let summary = "Removes pairs of transposes that cancel.";
@@
 }

 def SinkTransposesPass :
-    InterfacePass<!subst("fold", "sink", fold), "mlir::FunctionOpInterface"> {
+    InterfacePass<"iree-global-opt-sink-transposes", "mlir::FunctionOpInterface"> {
   let summary = "Moves transposes below converts, where they may cancel.";
 }

"""),
    )


def test_a_moved_record_brings_the_include_of_its_class():
    tree = sample_with(PASSES, (BASE, 'OptPass<"fold-transposes">'), ('Base.td"\n', 'Base.td"\ninclude "Opt.td"\n'))
    files = {name: tree.read(name) for name in tree.source.paths}
    files[path("~/GlobalOptimization/BUILD.bazel")] += b'\ntd_library(\n    name = "td",\n    srcs = ["Opt.td"],\n)\n'
    tree = sample_project(files, {"~/GlobalOptimization/Opt.td": 'include "mlir/Pass/PassBase.td"\n\n' + CLASS})
    check_patch(
        tree,
        MOVE + " --keep-flag",
        snapshot("""\
=== DispatchCreation/Passes.td
 #ifndef IREE_COMPILER_DISPATCHCREATION_PASSES_TD_
 #define IREE_COMPILER_DISPATCHCREATION_PASSES_TD_

+include "iree/compiler/GlobalOptimization/Opt.td"
 include "mlir/Pass/PassBase.td"

 def CloneProducersIntoDispatchRegionsPass :
@@
 def DropIdentityConvertsPass :
     InterfacePass<"iree-dispatch-creation-drop-identity-converts", "mlir::FunctionOpInterface"> {
   let summary = "Removes converts to the type that the input already has.";
+}
+
+def FoldTransposesPass :
+    OptPass<"fold-transposes"> {
+  let summary = "Removes pairs of transposes that cancel.";
 }

 def FoldUnitExtentDimsForFuncPass :
=== GlobalOptimization/Passes.td
   ];
 }

-def FoldTransposesPass :
-    OptPass<"fold-transposes"> {
-  let summary = "Removes pairs of transposes that cancel.";
-}
-
 def RemoveZeroExtentTensorsPass :
     InterfacePass<"iree-global-opt-remove-zero-extent-tensors", "mlir::FunctionOpInterface"> {
   let summary = "Replaces operands that hold no elements with empty matrices.";
warning: New warning: DispatchCreation/Passes.td: iree-global-opt-fold-transposes has the prefix of GlobalOptimization, but the flags in DispatchCreation start with iree-dispatch-creation-. [flag-prefix]
"""),
        only=".td",
    )


def test_a_record_that_another_reads_is_renamed_there_and_not_removed():
    replacements = [('"Moves transposes below converts, where they may cancel."', "FoldTransposesPass.summary")]
    check_tablegen(
        "rename-pass FoldTransposes CancelPass",
        replacements,
        snapshot("""\
=== GlobalOptimization/Passes.td
   ];
 }

-def FoldTransposesPass :
+def CancelPass :
     InterfacePass<"iree-global-opt-fold-transposes", "mlir::FunctionOpInterface"> {
   let summary = "Removes pairs of transposes that cancel.";
 }
@@

 def SinkTransposesPass :
     InterfacePass<"iree-global-opt-sink-transposes", "mlir::FunctionOpInterface"> {
-  let summary = FoldTransposesPass.summary;
+  let summary = CancelPass.summary;
 }

 def SwapMatmulOperandsPass :
"""),
    )
    check_refusal(
        sample_with(PASSES, *replacements),
        REMOVE,
        snapshot("""\
binding: another TableGen record uses the record FoldTransposesPass
GlobalOptimization/Passes.td:44
"""),
    )


def test_let_append_and_prepend_extend_a_field():
    extending = '  let append dependentDialects = ["C"];\n  let prepend summary = "First. ";\n'
    tree = sample_with(
        PASSES,
        (FOLD, f'let dependentDialects = ["B"] in let prepend dependentDialects = ["A"] in\n{FOLD}'),
        (SUMMARY, SUMMARY + extending + "  int append = 1;\n  let append = 2;\n"),
    )
    found = pass_index(tree).find("FoldTransposes")
    assert (found.dependent_dialects, found.summary) == (
        ("A", "B", "C"),
        "First. Removes pairs of transposes that cancel.",
    )


def test_a_global_after_a_paste_stands_for_itself():
    tree = sample_with(PASSES, (FLAG, '"iree-" # fold'), (FOLD, f'defvar fold = "other";\n{FOLD}'))
    assert pass_index(tree).find("FoldTransposes").flag == "iree-fold"
