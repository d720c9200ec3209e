"""The generator's trees are valid, and a wrong patch of one is noticed."""

import re

import pytest

from tests.generated.cases import Trial, requests_of
from tests.generated.generator import CATALOGUE, generate
from tests.generated.program import require_tools
from tests.generated.requests import Request
from tests.trees import ROOT

REQUEST = Request("any", "any", [])


@pytest.fixture(scope="module")
def files():
    return generate("every construct", CATALOGUE)[1]


@pytest.fixture(scope="module")
def trial(files, tmp_path_factory):
    require_tools()
    return Trial(files, tmp_path_factory.mktemp("generated"))


def edited(files, path, pattern, replacement):
    data, count = re.subn(pattern, replacement, files[f"{ROOT}/{path}"], count=1)
    assert count
    return files | {f"{ROOT}/{path}": data}


def test_a_seed_gives_the_same_tree_and_requests():
    assert generate("7")[1] == generate("7")[1] != generate("8")[1]
    assert requests_of.__wrapped__(7, 0) == requests_of.__wrapped__(7, 0)


def test_a_tree_of_every_construct_builds_and_runs(trial, files):
    assert trial.judge(REQUEST, files) == ("right", "")


def test_a_pass_that_no_longer_runs_changes_the_output(trial, files):
    without_call = edited(files, "DispatchCreation/Passes.cpp", rb"(?m)^  \w+\.addPass\(.*\);", b"")
    assert trial.judge(REQUEST, without_call)[0] == "prints otherwise"


def test_a_lost_include_does_not_build(trial, files):
    verdict, detail = trial.judge(REQUEST, edited(files, "Pipelines/Pipelines.cpp", rb"(?s).*#\s*include[^\n]*", b""))
    assert verdict == "does not build"
    assert "Pipelines.cpp" in detail


def test_a_lost_dep_does_not_build(trial, files):
    files = edited(files, "Pipelines/BUILD.bazel", rb'"//[\w/]*/DispatchCreation",', b"")
    assert "Bazel and CMake differ" in trial.judge(REQUEST, files)[1]
    files = edited(files, "Pipelines/CMakeLists.txt", rb"iree::compiler::DispatchCreation", b"")
    assert "no dep provides" in trial.judge(REQUEST, files)[1]
