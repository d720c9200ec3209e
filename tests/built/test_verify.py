"""`--verify` with the real compiler, mlir-tblgen and CMake's own compile commands."""

import json

from tests import trees
from tests.change_sets import snapshot


def test_a_move_verifies_and_leaves_the_sources_and_the_build_alone(built_sample):
    before = snapshot(built_sample.root), snapshot(built_sample.build)
    move = ("move-pass", "DecomposeConcat", "--to", "DispatchCreation", "--format", "json")
    code, out, err = trees.planner(*move, "--verify", "--build-dir", built_sample.build, cwd=built_sample.root)
    assert code == 0, out + err
    checks = json.loads(out)["verification"]["checks"]
    assert {(check["kind"], check["status"]) for check in checks} == {
        ("tablegen", "passed"),
        ("compile", "passed"),
        ("symbols", "passed"),
        ("bazel_to_cmake", "not run"),  # The sample has no such script.
    }
    assert (snapshot(built_sample.root), snapshot(built_sample.build)) == before
