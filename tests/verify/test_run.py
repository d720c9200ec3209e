"""Verifies plans for a tree that needs no MLIR, with the machine's C++ compiler and small stand-ins for the rest."""

import json
import os
import subprocess
import sys

import pytest

from pipeline_planner._edits.changes import compose
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.engine.plan_file import save_plan
from tests import tools, trees
from tests.change_sets import plan_for, snapshot

BUILD = """
iree_gentbl_cc_library(name = "Gen", td_file = "Names.td", tbl_outs = [(["--gen-names"], "Names.h.inc")])
iree_compiler_cc_library(name = "A", srcs = ["Define.cpp", "Use.cpp", "Other.cpp"], hdrs = ["A.h"])
"""
HEADER = '#include "iree/compiler/A/Names.h.inc"\nnamespace a { int twice(int); }\n'
INCLUDE = '#include "iree/compiler/A/A.h"\n'
DEFINE = INCLUDE + "int a::twice(int x) { return x * FACTOR; }\n"
USE = INCLUDE + "int use() { return a::twice(first); }\n"
CONVERTER = """
import pathlib, sys
directory = pathlib.Path(sys.argv[2])
(directory / "CMakeLists.txt").write_text((directory / "BUILD.bazel").read_text().replace("iree", "# iree"))
"""
TBLGEN = """
import pathlib, re, sys
text = pathlib.Path(sys.argv[-3]).read_text()
if sys.argv[1] != "--gen-names" or "oops" in text:
    sys.exit("Names.td:1:1: error: unexpected token")
pathlib.Path(sys.argv[-1]).write_text(re.sub(r"def (\\w+);", r"const int \\1 = 1;", text))
"""
TREE = {
    "~/A/BUILD.bazel": BUILD,
    "~/A/CMakeLists.txt": BUILD.replace("iree", "# iree"),
    "~/A/Names.td": "def first;\n",
    "~/A/A.h": HEADER,
    "~/A/Define.cpp": DEFINE,
    "~/A/Use.cpp": USE,
    "~/A/Other.cpp": '#include "../A/A.h"\nint other() { return first; }\n',
    "~/A/Broken.cpp": "int broken() { return unknown; }\n",
    "~/A/Unbuilt.cpp": "",
    "build_tools/bazel_to_cmake/bazel_to_cmake.py": CONVERTER,
}


class Bench:
    """A tree, and a build of it that lies inside."""

    def __init__(self, directory):
        self.root = trees.write_tree(directory / "a tree", TREE)
        self.build = self.root / "build"
        self.plan_file = directory / "plan.json"
        generated = {"~/A/Names.h.inc": "const int first = 1;\n", "CMakeCache.txt": ""}
        trees.write_tree(self.build, generated, {"bin/mlir-tblgen": f"#!{sys.executable} -S\n{TBLGEN}"})
        (self.build / "bin/mlir-tblgen").chmod(0o755)
        self.write_database(tools.require("c++", "clang++"))

    def write_database(self, compiler):
        flags = "-DFACTOR=2 -Icompiler/src -I ../compiler/src -O2 -save-temps -MD -MF x.d -o x.o -c"
        sources = (trees.path(f"../{trees.ROOT}/A/{name}.cpp") for name in ("Define", "Use", "Other", "Broken"))
        entries = [{"directory": str(self.build), "file": s, "command": f"{compiler} {flags} {s}"} for s in sources]
        (self.build / "compile_commands.json").write_text(json.dumps(entries))

    def run(self, plan, *options):
        save_plan(plan, self.plan_file)
        return trees.planner("verify", self.plan_file, "--build-dir", self.build, *options, cwd=self.root)

    def verify(self, *fixtures, options=(), **changes):
        """The status of each check, by its file's name or else its kind. The checks themselves are kept."""
        before = snapshot(self.root)
        code, out, err = self.run(plan_for(self.root, *fixtures, **changes), "--format", "json", *options)
        assert out, err
        self.checks = {
            check["kind"] if check["kind"] == "symbols" else check["subject"].rpartition("/")[2]: check
            for check in json.loads(out)["checks"]
        }
        statuses = {name: check["status"] for name, check in self.checks.items()}
        assert code == ("failed" in statuses.values())
        assert snapshot(self.root) == before
        return statuses


@pytest.fixture
def bench(tmp_path):
    tools.require("nm")
    return Bench(tmp_path)


def test_an_edited_source_is_compiled_with_the_flags_of_the_build(bench):
    assert bench.verify({"~/A/Define.cpp": DEFINE + "int more = FACTOR;\n"}) == {
        "Define.cpp": "passed",
        "symbols": "passed",
    }


def test_an_error_is_shown_with_the_path_that_the_file_would_have(bench):
    statuses = bench.verify({"~/B/Use.cpp": USE.replace("a::", "")}, moves={"~/B/Use.cpp": "~/A/Use.cpp"})
    assert statuses == {"Use.cpp": "failed", "symbols": "not run"}
    assert bench.checks["Use.cpp"]["detail"].startswith(f"{trees.ROOT}/B/Use.cpp:")


def test_a_source_that_was_broken_is_already_failing_unless_the_plan_adds_an_error(bench):
    broken = TREE["~/A/Broken.cpp"]
    assert bench.verify({"~/A/Broken.cpp": "// Moved down.\n" + broken})["Broken.cpp"] == "already failing"
    assert bench.verify({"~/A/Broken.cpp": broken + "int worse = missing;\n"})["Broken.cpp"] == "failed"


def test_sources_see_regenerated_output_and_not_that_of_the_build(bench):
    assert bench.verify(
        {"~/A/Names.td": "def first;\ndef second;\n", "~/A/Use.cpp": USE.replace("first", "second")}
    ) == {
        "Names.h.inc": "passed",
        "Use.cpp": "passed",
        "symbols": "passed",
    }
    assert bench.verify({"~/A/Names.td": "def second;\n", "~/A/Use.cpp": USE + "\n"})["Use.cpp"] == "failed"


def test_output_that_nothing_generates_any_more_is_not_taken_from_the_build(bench):
    rules = {name: TREE[name].split("\n")[2] for name in ("~/A/BUILD.bazel", "~/A/CMakeLists.txt")}
    assert bench.verify(rules, {"~/A/Use.cpp": USE + "\n"})["Use.cpp"] == "failed"


def test_nothing_is_compiled_against_output_that_failed_to_generate(bench):
    statuses = bench.verify({"~/A/Names.td": "oops", "~/A/Use.cpp": USE + "\n"})
    assert statuses == {"Names.h.inc": "failed", "Use.cpp": "not run", "symbols": "not run"}


def test_a_changed_header_is_tried_on_one_user_and_thoroughly_on_all(bench):
    change = {"~/A/A.h": HEADER.partition("\n")[2]}
    assert bench.verify(change) == {"Define.cpp": "passed", "symbols": "passed"}
    assert bench.verify(change, options=["--thorough"]) == {
        "Define.cpp": "passed",
        "Other.cpp": "failed",
        "Use.cpp": "failed",
        "symbols": "passed",
    }


def test_the_users_of_a_deleted_header_are_compiled(bench):
    assert bench.verify(deletes=["~/A/A.h"])["Use.cpp"] == "failed"


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"~/A/Define.cpp": INCLUDE}, r"needs a::twice(int), which compiler/src/iree/compiler/A/Define.cpp no longer"),
        ({"~/A/Define.cpp": INCLUDE + "namespace a { int twice(long) { return 0; } }\n"}, "no longer defines"),
        (
            {"~/A/A.h": HEADER.replace("namespace a", "namespace b"), "~/A/Use.cpp": USE.replace("a::", "b::")},
            "needs b::twice(int), which the plan declares and no edited source defines",
        ),
        ({"~/A/Copy.cpp": DEFINE, "~/A/Define.cpp": DEFINE + "\n"}, "a::twice(int) is defined by both"),
    ],
    ids=["deleted", "another signature", "only the declaration moved", "copied"],
)
def test_what_would_fail_only_at_link_time_fails(bench, change, fault):
    statuses = bench.verify({"~/A/Use.cpp": USE + "\n"}, change)
    assert [name for name, status in statuses.items() if status != "passed"] == ["symbols"]
    assert fault in bench.checks["symbols"]["detail"]


def test_a_definition_may_move_to_another_source(bench):
    statuses = bench.verify({"~/A/Define.cpp": INCLUDE, "~/A/New.cpp": DEFINE, "~/A/Use.cpp": USE + "\n"})
    assert set(statuses.values()) == {"passed"}


def test_a_result_is_reused_until_something_that_it_read_changes(bench):
    def is_cached():
        bench.verify({"~/A/Use.cpp": USE + "// A comment.\n"})
        return bench.checks["Use.cpp"]["cached"]

    assert (is_cached(), is_cached()) == (False, True)
    for directory, file in ((bench.root, "~/A/A.h"), (bench.build, "~/A/Names.h.inc")):
        with open(directory / trees.path(file), "a") as stream:
            stream.write("// Edited.\n")
        assert (is_cached(), is_cached()) == (False, True)
    trees.write_tree(bench.root, {"~/A/iree/compiler/A/A.h": "#error found first\n"})
    assert not is_cached()


def test_a_precompiled_header_does_not_stand_in_for_a_changed_one(bench):
    compiler = tools.require("c++", "clang++")
    trees.write_tree(bench.build, {"all.h": INCLUDE})
    precompile = ["-DFACTOR=2", "-Icompiler/src", "-I../compiler/src", "-x", "c++-header", "all.h", "-o", "all.h.gch"]
    subprocess.run([compiler, *precompile], cwd=bench.build, check=True)
    bench.write_database(f"{compiler} -include all.h")
    statuses = bench.verify({"~/A/Names.td": "def first;\ndef second;\n", "~/A/Use.cpp": "int use = second;\n"})
    assert statuses["Use.cpp"] == "passed"


def test_the_converter_must_have_nothing_to_change(bench):
    rule = "iree_lit_test_suite()\n"
    both = {"~/A/BUILD.bazel": BUILD + rule, "~/A/CMakeLists.txt": TREE["~/A/CMakeLists.txt"] + f"# {rule}"}
    assert bench.verify(both) == {"CMakeLists.txt": "passed"}
    assert bench.verify({"~/A/BUILD.bazel": BUILD + rule}) == {"CMakeLists.txt": "failed"}
    assert "+# iree_lit_test_suite()" in bench.checks["CMakeLists.txt"]["detail"]

    trees.write_tree(bench.root, {"~/A/CMakeLists.txt": "# By hand.\n" + TREE["~/A/CMakeLists.txt"]})
    both["~/A/CMakeLists.txt"] = "# By hand.\n" + both["~/A/CMakeLists.txt"]
    assert bench.verify(both) == {"CMakeLists.txt": "already failing"}


def test_a_check_that_cannot_run_says_why(bench):
    (bench.root / "build_tools/bazel_to_cmake/bazel_to_cmake.py").unlink()
    bench.write_database("no-such-compiler")
    statuses = bench.verify({"~/A/Unbuilt.cpp": "\n", "~/A/Use.cpp": "\n", "~/A/BUILD.bazel": BUILD + "\n"})
    assert set(statuses.values()) == {"not run"}
    assert bench.checks["Unbuilt.cpp"]["detail"] == "the build does not compile this file"
    assert bench.checks["Use.cpp"]["detail"] == "the build's compiler, no-such-compiler, does not run"
    assert bench.checks["CMakeLists.txt"]["detail"].startswith("the tree has no build_tools/")


def test_a_series_is_checked_after_each_step(bench):
    breaks = plan_for(bench.root, {"~/A/Use.cpp": "oops\n"})
    trees.write_tree(bench.root, {"~/A/Use.cpp": "oops\n"})
    mends = plan_for(bench.root, {"~/A/Use.cpp": USE + "\n"})
    trees.write_tree(bench.root, TREE)
    code, out, _ = bench.run(Plan("Both", (), compose(breaks.changes, mends.changes), parts=(breaks, mends)))
    first, second = out.split("After step 2")
    assert (code, "failed  " in first, "failed  " in second) == (1, True, False)
    assert second.endswith("2 passed, 1 failed, 1 not run.\n")


def test_bad_input_is_explained(bench):
    plan = plan_for(bench.root, {"~/A/Use.cpp": "\n"})
    assert "no such program" in bench.run(plan, "--tblgen", "no-such-tblgen").err
    database = bench.build / "compile_commands.json"
    database.write_text('[{"directory": "/elsewhere", "file": "a.cpp", "command": "cc a.cpp"}]')
    assert "belongs to another tree" in bench.run(plan).err
    database.unlink()
    assert "CMAKE_EXPORT_COMPILE_COMMANDS" in bench.run(plan).err
    trees.write_tree(bench.root, {"~/A/Use.cpp": "// Edited since.\n"})
    assert bench.run(plan).code == 3


SHARED = """
template <class T> struct Box { static int count; virtual T get() { return T(); } };
template <class T> int Box<T>::count = 1;
inline int next() { static int n; return ++n + Box<int>().get() + Box<int>::count + *"text"; }
__attribute__((visibility("hidden"))) inline int hidden() { return next(); }
"""


@pytest.mark.parametrize(
    "target",
    ["arm64-apple-macos13", "x86_64-pc-windows-msvc -ffunction-sections", "x86_64-w64-mingw32"],
)
def test_symbols_are_checked_in_the_objects_of_other_systems(bench, target):
    tools.require("llvm-nm")
    bench.write_database(f"{tools.require('clang++', 'clang++-22')} --target={target}")
    users = {"~/A/Use.cpp": USE + SHARED + "int one = hidden();\n", "~/A/New.cpp": SHARED + "int two = hidden();\n"}
    assert bench.verify(users)["symbols"] == "passed"
    faults = {
        "is defined by both": {"~/A/New.cpp": DEFINE, "~/A/Define.cpp": DEFINE + "\n"},
        "no longer defines": {"~/A/Define.cpp": INCLUDE},
    }
    for fault, change in faults.items():
        assert bench.verify(users, change)["symbols"] == "failed"
        [line] = bench.checks["symbols"]["detail"].splitlines()
        assert "twice" in line and fault in line


REGENERATED = {"~/A/Names.td": "def first;\ndef second;\n", "~/A/Use.cpp": USE.replace("first", "second")}


def test_a_wrong_build_directory_leaves_nothing_in_the_cache(bench, tmp_path):
    right, bench.build = bench.build, tmp_path / "wrong"
    trees.write_tree(bench.build, {"compile_commands.json": (right / "compile_commands.json").read_bytes()})
    bench.verify(REGENERATED, options=["--tblgen", right / "bin/mlir-tblgen"])
    bench.build = right
    assert bench.verify(REGENERATED)["Use.cpp"] == "passed"
    for _ in range(2):
        assert bench.verify({"~/A/Use.cpp": "oops\n"})["Use.cpp"] == "failed"
        assert not bench.checks["Use.cpp"]["cached"]


def test_a_build_laid_out_as_bazel_does(bench, tmp_path):
    output = tmp_path / "output/k8-fastbuild/bin"
    output.parent.mkdir(parents=True)
    bench.build.rename(output)
    tblgen = output / "external/+_repo_rules+llvm-project/mlir/mlir-tblgen"
    tblgen.parent.mkdir(parents=True)
    (output / "bin/mlir-tblgen").rename(tblgen)
    (bench.root / "bazel-out").symlink_to(tmp_path / "output")
    (bench.root / "bazel-bin").symlink_to(output)
    flags = [
        "-DFACTOR=2",
        "-iquote",
        ".",
        "-iquote",
        "bazel-out/k8-fastbuild/bin/compiler/src",
        "-isystem",
        "compiler/src",
        "-c",
    ]
    entries = [
        {"directory": str(bench.root), "file": file, "arguments": [tools.require("c++", "clang++"), *flags, file]}
        for file in map(trees.path, ("~/A/A.h", "~/A/Use.cpp"))
    ]
    bench.build = trees.write_tree(bench.root, {"compile_commands.json": json.dumps(entries)})
    assert bench.verify(REGENERATED) == {"Names.h.inc": "passed", "Use.cpp": "passed", "symbols": "passed"}


def test_without_symbolic_links_the_tree_is_copied(bench, monkeypatch):
    def refuse(*_, **__):
        raise OSError("A required privilege is not held by the client")

    monkeypatch.setattr(os, "symlink", refuse)
    assert set(bench.verify({"~/A/Other.cpp": TREE["~/A/Other.cpp"] + "\n"}).values()) == {"passed"}
    assert bench.verify(deletes=["~/A/A.h"])["Use.cpp"] == "failed"


def test_a_sparse_checkout_is_verified_with_the_files_that_it_lacks(bench):
    trees.commit(bench.root, {".gitignore": "build/\n"})
    trees.git(bench.root, "sparse-checkout", "set", "compiler")
    assert bench.verify({"~/A/BUILD.bazel": BUILD + "iree_lit_test_suite()\n"}) == {"CMakeLists.txt": "failed"}
    assert not (bench.root / "build_tools").exists()
