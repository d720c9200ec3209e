"""What `remove-pass` does to the scripts and tests that name the flag, and which flags a pass cannot have."""

from inline_snapshot import snapshot

from tests.refactor.patches import check_patch, check_refusal
from tests.refactor.planned import sample_with
from tests.sample_tree import sample_project

FOLD, SINK = "iree-global-opt-fold-transposes", "iree-global-opt-sink-transposes"


def check_removal(fixture, expected):
    check_patch(sample_project(fixture), "remove-pass FoldTransposes", expected, only="extra/")


def test_scripts_lose_the_flag_only_where_it_is_an_argument():
    check_removal(
        f"""
        //- extra/a.py
        args = ["iree-opt", "--{FOLD}", path]
        args.append("--{FOLD}")
        //- extra/a.sh
        iree-opt in.mlir --{FOLD} >log.txt
        grep -c -- --{FOLD} log.txt
        //- extra/a.json
        {{"flags": [
          "--cse",
          "--{FOLD}"
        ]}}
        """,
        snapshot("""\
=== extra/a.json
 {"flags": [
-  "--cse",
-  "--iree-global-opt-fold-transposes"
+  "--cse"
 ]}
=== extra/a.py
-args = ["iree-opt", "--iree-global-opt-fold-transposes", path]
+args = ["iree-opt", path]
 args.append("--iree-global-opt-fold-transposes")
=== extra/a.sh
-iree-opt in.mlir --iree-global-opt-fold-transposes >log.txt
+iree-opt in.mlir >log.txt
 grep -c -- --iree-global-opt-fold-transposes log.txt
warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
warning: extra/a.py:2 still names iree-global-opt-fold-transposes, and would mean something else without it; edit it by hand
warning: extra/a.sh:2 still names iree-global-opt-fold-transposes, and would mean something else without it; edit it by hand
warning: users can no longer pass --iree-global-opt-enable-transpose-folding
warning: New warning: extra/a.py: No pass, pipeline or option has the flag iree-global-opt-fold-transposes. [stale-flag]
warning: New warning: extra/a.sh: No pass, pipeline or option has the flag iree-global-opt-fold-transposes. [stale-flag]
"""),
    )


def test_an_option_that_names_the_pass_goes_and_an_attribute_is_listed():
    check_removal(
        f"""
        //- extra/print.mlir
        // RUN: iree-opt --{SINK} --{FOLD} \\
        // RUN:   --mlir-print-ir-after={SINK} --mlir-print-ir-after={FOLD} %s
        // CHECK: FoldTransposesPass ({FOLD})
        //- extra/attribute.mlir
        // RUN: iree-opt %s
        func.func private @a() attributes {{pipeline = #util.pipeline<"{FOLD}">}}
        func.func private @b() attributes {{pipeline = #util.pipeline<"{FOLD},{SINK}">}}
        """,
        snapshot("""\
=== extra/attribute.mlir
 // RUN: iree-opt %s
 func.func private @a() attributes {pipeline = #util.pipeline<"iree-global-opt-fold-transposes">}
-func.func private @b() attributes {pipeline = #util.pipeline<"iree-global-opt-fold-transposes,iree-global-opt-sink-transposes">}
+func.func private @b() attributes {pipeline = #util.pipeline<"iree-global-opt-sink-transposes">}
=== extra/print.mlir
-// RUN: iree-opt --iree-global-opt-sink-transposes --iree-global-opt-fold-transposes \\
-// RUN:   --mlir-print-ir-after=iree-global-opt-sink-transposes --mlir-print-ir-after=iree-global-opt-fold-transposes %s
+// RUN: iree-opt --iree-global-opt-sink-transposes \\
+// RUN:   --mlir-print-ir-after=iree-global-opt-sink-transposes %s
 // CHECK: FoldTransposesPass (iree-global-opt-fold-transposes)
warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
warning: these tests also run other passes and stay; check what they expect without the removed one: extra/print.mlir
warning: these tests no longer name what is removed; check what they expect: extra/attribute.mlir
warning: extra/attribute.mlir:2 still names iree-global-opt-fold-transposes, and would mean something else without it; edit it by hand
warning: extra/print.mlir:3 still names iree-global-opt-fold-transposes, and would mean something else without it; edit it by hand
warning: users can no longer pass --iree-global-opt-enable-transpose-folding
warning: New warning: extra/attribute.mlir: No pass, pipeline or option has the flag iree-global-opt-fold-transposes. [stale-flag]
"""),
    )


def test_a_command_stays_if_others_need_it_and_a_test_if_it_has_more_to_do():
    check_removal(
        f"""
        //- extra/chained.mlir
        // RUN: iree-opt --{FOLD} %s -o %t
        // RUN: iree-opt --{SINK} %t
        //- extra/round_trip.mlir
        // RUN: iree-opt --{FOLD} %s
        // RUN: iree-opt %s | iree-opt
        //- extra/only.mlir
        // RUN: iree-opt --{FOLD} %s -o %t
        // RUN: FileCheck %s < %t
        """,
        snapshot("""\
=== extra/only.mlir (deleted)
=== extra/chained.mlir
-// RUN: iree-opt --iree-global-opt-fold-transposes %s -o %t
+// RUN: iree-opt %s -o %t
 // RUN: iree-opt --iree-global-opt-sink-transposes %t
=== extra/round_trip.mlir
-// RUN: iree-opt --iree-global-opt-fold-transposes %s
 // RUN: iree-opt %s | iree-opt
warning: these tests run a pipeline that changes, so what they expect may change too: Pipelines/test/end_to_end.mlir
warning: these tests also run other passes and stay; check what they expect without the removed one: extra/chained.mlir and extra/round_trip.mlir
warning: users can no longer pass --iree-global-opt-enable-transpose-folding
"""),
    )


def test_the_flag_of_an_upstream_pass_is_taken():
    check_refusal(
        sample_project(),
        "rename-pass SinkTransposes SinkTransposesPass --flag cse",
        snapshot("conflict: cse is already the flag of an upstream pass\n"),
    )
    check_refusal(
        sample_project(),
        "add-pass Inline --to Flow --flag inline",
        snapshot("conflict: inline is already the flag of an upstream pass\n"),
    )


def test_so_is_one_that_only_a_call_or_a_test_shows():
    call = ".addPass(createSinkTransposesPass)"
    tree = sample_with("~/GlobalOptimization/Passes.cpp", (call, call + ".addPass(mlir::createOddCleanupPass)"))
    check_refusal(
        tree,
        "add-pass Odd --to Flow --flag odd-cleanup",
        snapshot("""\
conflict: odd-cleanup seems to be the flag of an upstream pass that the tree runs
GlobalOptimization/Passes.cpp:58
"""),
    )
    tree = sample_project({"extra/a.mlir": "// RUN: iree-opt --verify-each %s"})
    check_refusal(
        tree,
        "move-pass SinkTransposes --to DispatchCreation --flag verify-each",
        snapshot("""\
conflict: tests already pass verify-each, so a tool has that flag from upstream
extra/a.mlir
"""),
    )
