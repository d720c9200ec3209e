"""Files as people save them give the answers of a clean tree; broken ones give a located warning and the rest."""

import json
import re
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pipeline_planner._demo.repository import sample_files
from tests.sample_tree import sample_repository
from tests.trees import commit, git, path, planner, write_tree

QUESTIONS = [
    ["passes"],
    ["check"],
    ["graph", "--view", "targets"],
    ["show", "DemoteMatmulInputs"],
    ["pipeline", "iree-transformation-pipeline"],
]
MOVE = ["move-pass", "DemoteMatmulInputs", "--to", "DispatchCreation"]
COMMENTS = {".cpp": b"//", ".h": b"//", ".td": b"//", ".mlir": b"//", ".bazel": b"#", ".txt": b"#"}
STAGE = "~/GlobalOptimization"


def answers(root):
    found = [planner(*question, "--format", "json", cwd=root) for question in QUESTIONS]
    plan = json.loads(planner(*MOVE, "--format", "json", cwd=root).out)
    return [*found, plan["steps"], plan["effects"], plan["warnings"]]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return answers(sample_repository(tmp_path_factory.mktemp("clean")))


@pytest.mark.parametrize(
    "save",
    [
        lambda data, _: data.replace(b"\n", b"\r\n"),
        lambda data, _: b"\xef\xbb\xbf" + data,
        lambda data, comment: data + comment + b" caf\xe9\n",
        lambda data, _: re.sub(rb"(?m)^(?:  )+", lambda indent: b"\t" * (len(indent[0]) // 2), data),
        lambda data, _: data.rstrip(b"\n"),
    ],
    ids=["crlf", "byte order mark", "latin-1", "tabs", "no final newline"],
)
def test_every_file_saved_another_way(tmp_path, clean, save):
    code = {name: data for name, data in sample_files().items() if Path(name).suffix in COMMENTS}
    saved = {name: save(data, COMMENTS[Path(name).suffix]) for name, data in code.items()}
    assert answers(write_tree(sample_repository(tmp_path), saved)) == clean


def without_git(root):
    shutil.rmtree(root / ".git")
    return root


def as_linked_worktree(root):
    git(root, "worktree", "add", "-q", "../linked")
    return root.parent / "linked"


def with_linked_source(root):
    source = root / path(f"{STAGE}/FoldTransposes.cpp")
    source.symlink_to(source.rename(root.parent / "elsewhere.cpp"))
    return root


def with_build_and_submodule(root):
    stray = {"Passes.td": 'def Stray : Pass<"iree-flow-stray">;', "Stray.cpp": ""}
    commit(root / "third_party/llvm-project", stray)
    write_tree(root / "compiler/out", stray, {"CMakeCache.txt": ""})
    return root


@pytest.mark.parametrize("arrange", [without_git, as_linked_worktree, with_linked_source, with_build_and_submodule])
def test_the_tree_laid_out_another_way(tmp_path, clean, arrange):
    assert answers(arrange(sample_repository(tmp_path / "my compil\xe9r"))) == clean


@pytest.mark.parametrize("name", ["Passes.cpp", "Passes.td", "BUILD.bazel", "CMakeLists.txt"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data + b"<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n",
        lambda data: data[: data.rindex(b"(") + 1],
    ],
    ids=["conflict", "half written"],
)
def test_a_broken_file_is_located_and_the_rest_works(tmp_path, name, damage):
    broken = path(f"{STAGE}/{name}")
    root = write_tree(sample_repository(tmp_path), {broken: damage(sample_files()[broken])})
    code, out, err = planner("check", "--format", "json", cwd=root)
    assert re.search(rf"{broken}:\d+: warning: ", err)
    assert code == 1
    assert any(found["rule"] == "layering" for found in json.loads(out)["findings"])
    assert planner(*MOVE, "--apply", cwd=root).code in (2, 3)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("Passes.cpp", b" " * 9 * 2**20),
        ("Passes.cpp", b"void build(OpPassManager &pm) " + b"{" * 200_000),
        ("Passes.cpp", b"void build(OpPassManager &pm) { pm.addPass(" + b"(" * 200_000 + b"}"),
        ("Passes.td", b"def P : Pass<" + b"[" * 200_000),
        ("BUILD.bazel", b"x = " + b"[" * 200_000),
    ],
    ids=["size", "braces", "parentheses", "tablegen", "bazel"],
)
def test_past_a_limit_the_file_is_named_within_a_cap_on_memory_and_processor_time(tmp_path, name, content):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    root = write_tree(sample_repository(tmp_path), {f"{STAGE}/{name}": content})
    command = [sys.executable, "-m", "pipeline_planner", "check", "-C", root]
    done = subprocess.run(
        command, cwd=Path(__file__).parents[2], preexec_fn=cap, capture_output=True, text=True, check=False
    )
    assert done.returncode in (1, 2)
    assert path(f"{STAGE}/{name}") in done.stderr
    assert "Traceback" not in done.stderr
