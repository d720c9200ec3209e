import json

import pytest

from pipeline_planner._base.errors import InputError
from pipeline_planner._model.project import open_project
from pipeline_planner._model.upstream.directories import UpstreamDirectories
from pipeline_planner._model.upstream.files import UpstreamFiles
from pipeline_planner._model.upstream.headers import upstream_headers
from tests.trees import commit, path, planner, write_tree
from tests.upstream_tree import write_checkout, write_install


@pytest.fixture
def root(tmp_path):
    commit(tmp_path / "tree", {"~/A/a.cpp": ""})
    return tmp_path / "tree"


def write_build(build, root, *include):
    command = {"directory": str(root), "file": path("~/A/a.cpp"), "arguments": ["c++", *(f"-I{d}" for d in include)]}
    return write_tree(build, {"compile_commands.json": json.dumps([command])})


def test_a_submodule_counts_once_it_is_checked_out(root):
    (submodule := root / "third_party/llvm-project").mkdir(parents=True)
    assert open_project(root).upstream == UpstreamDirectories()
    write_checkout(submodule, overlay="# Empty.")
    overlay = submodule / "utils/bazel/llvm-project-overlay"
    assert open_project(root).upstream == UpstreamDirectories((submodule / "mlir/include",), overlay)
    assert open_project(root, upstream="none").upstream == UpstreamDirectories()
    assert open_project(root, rev="HEAD").upstream == UpstreamDirectories()


def test_a_build_wins_over_the_submodule(root, tmp_path):
    write_checkout(root / "third_party/llvm-project")
    include = write_install(tmp_path / "llvm") / "include"
    write_build(root / "build", root, root, include)
    assert open_project(root).upstream.include == (include,)


def test_the_configuration_can_name_a_build(root, tmp_path):
    include = write_install(tmp_path / "llvm") / "include"
    write_build(tmp_path / "beside", root, include)
    write_tree(root, {"planner.toml": '[upstream]\nbuilds = ["../beside"]\n'})
    assert open_project(root).upstream.include == (include,)


def test_a_broken_build_is_a_warning_unless_it_was_asked_for(root):
    write_checkout(root / "third_party/llvm-project")
    write_tree(root, {"build/compile_commands.json": "[{"})
    tree = open_project(root)
    assert tree.upstream.include == (root / "third_party/llvm-project/mlir/include",)
    assert "not used to find upstream's headers" in str(tree.warnings)
    with pytest.raises(InputError, match=r"compile_commands\.json"):
        open_project(root, upstream=root / "build")


@pytest.mark.parametrize("name", ["llvm", "llvm/include", "build"])
def test_each_kind_of_directory_can_be_named(root, tmp_path, name):
    include = write_install(tmp_path / "llvm") / "include"
    write_build(tmp_path / "build", root, include)
    assert open_project(root, "HEAD", tmp_path / name).upstream.include == (include,)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("nowhere", "is not a directory"), ("compiler", "has neither"), ("build", "has MLIR's headers on its include")],
)
def test_a_wrong_directory_is_an_error(root, name, cause):
    write_build(root / "build", root, root)
    outcome = planner("--upstream", name, "passes", cwd=root)
    assert outcome.code == 2
    assert cause in " ".join(outcome.err.split())


def test_only_what_is_reached_is_read_and_only_once(root, tmp_path, monkeypatch):
    monkeypatch.setenv("PLANNER_CACHE_DIR", str(tmp_path / "cache"))
    install, read, original = write_install(tmp_path / "llvm"), [], UpstreamFiles._read
    monkeypatch.setattr(UpstreamFiles, "_read", lambda self, name: read.append(name) or original(self, name))

    def reached():
        tree = open_project(root, upstream=install)
        found = upstream_headers(tree).reached(["mlir/IR/Core.h"])
        tree.store.cache.flush()
        return sorted(found)

    assert reached() == reached() == read == ["mlir/IR/Core.h", "mlir/IR/Forward.h"]
    write_tree(install, {"include/mlir/IR/Forward.h": '#include "Shapes.h"\n'})
    assert reached() == ["mlir/IR/Core.h", "mlir/IR/Forward.h", "mlir/IR/Shapes.h"]
