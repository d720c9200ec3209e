"""Each refactoring builds and passes the lit tests in a tree with LLVM's layout, for which there is no profile.

The refactorings are stacked, and the tree is rebuilt after each.
"""

import shlex

from tests.trees import planner

STEPS = [
    ("add-pass CountWires --to lib/Cleanup --summary Counts --after DropNotes", "Cleanup/count-wires.mlir", ""),
    ("move-pass SortPorts --to lib/Lowering", "Lowering/sort-ports.mlir", "Cleanup/sort-ports.mlir"),
    ("rename-pass FoldWires MergeWires --flag merge-wires", "Cleanup/merge-wires.mlir", "Cleanup/fold-wires.mlir"),
    ("move-pass LowerResets --to lib/Resets --create", "Resets/lower-resets.mlir", "Lowering/lower-resets.mlir"),
    ("remove-pass DropNotes", "", "Cleanup/drop-notes.mlir"),
    ("move-symbol isMarked --to include/wave/Support/Queries.h --create", "", ""),
    ("move-file lib/Support/Marks.cpp --to lib/Support/Marking.cpp", "", ""),
    ("move-call LowerResets --before SortPorts", "", ""),
    ("add-call MergeWires --after LowerClocks", "", ""),
    ("rename-flag merge-wires join-wires", "", ""),
    ("remove-call CountWires", "", ""),
    ("split compile --through LowerResets --into lib/Early", "Early/pipeline-tests.mlir", ""),
]


def test_the_tree_builds_and_passes_its_tests_after_each_refactoring(built_library_sample):
    sample = built_library_sample
    tests = sample.check()
    assert len(tests) == 6
    for command, added, removed in STEPS:
        code, out, err = planner(*shlex.split(command), "--apply", cwd=sample.root)
        assert code == 0, f"{command}\n{out}{err}"
        tests = (tests | {added}) - {removed, ""}
        assert sample.check() == tests, out
    dump = sample.dump("builtin.module(early-pipeline,compile)")
    assert "".join(dump.split()).startswith("builtin.module(lower-resets,sort-ports,lower-clocks,join-wires)")
