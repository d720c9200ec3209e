"""The sample compilers, built once against MLIR 22 and shared by every test that needs a real build.

Set PLANNER_SAMPLE_DIR to keep the build there between runs.
"""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

from pipeline_planner._demo.repository import sample_files
from tests import library_sample, tools, trees


@dataclass(frozen=True)
class BuiltSample:
    root: Path
    """A git repository, whose tag `sample` is the sample as shipped."""
    build: Path
    """Outside `root`, with compile_commands.json."""
    llvm: Path
    opt: Path

    @property
    def tblgen(self):
        return self.llvm / "bin/mlir-tblgen"

    def make(self, target=""):
        done = self._cmake_build(target or self.opt.name)
        assert done.returncode == 0, done.stdout

    def check(self, failing=()):
        """Builds the work tree and runs its lit tests. Returns those that pass, named from the source root."""
        self.make()
        log = self._cmake_build("check").stdout
        results = re.findall(r"^([A-Z]+): \w+ :: (?:src/iree/compiler/)?(\S+)", log, re.MULTILINE)
        assert results and {test for result, test in results if result != "PASS"} == set(failing), log
        return {test for result, test in results if result == "PASS"}

    def dump(self, pipeline, *flags):
        """A textual pipeline as the built tool expands it, with every option of every pass."""
        command = [self.opt, *flags, f"--pass-pipeline={pipeline}", "--dump-pass-pipeline"]
        done = subprocess.run(command, input="", capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stderr[done.stderr.index("builtin.module(") :]

    def restore(self):
        """Takes the work tree back to the sample as shipped. The next build does only what that needs."""
        trees.git(self.root, "reset", "-q", "--hard", "sample")
        trees.git(self.root, "clean", "-qfd")

    def _cmake_build(self, target):
        return _run("cmake", "--build", self.build, "--parallel", str(os.cpu_count()), "--target", target)


@pytest.fixture(scope="session")
def built_sample(tmp_path_factory):
    """The sample as shipped, built. A test that changes it restores and rebuilds it afterwards."""
    kept = os.environ.get("PLANNER_SAMPLE_DIR")
    return _build(
        Path(kept) if kept else tmp_path_factory.getbasetemp() / "built-sample", sample_files, "tools/iree-opt"
    )


@pytest.fixture(scope="session")
def built_library_sample(tmp_path_factory):
    return _build(
        tmp_path_factory.getbasetemp() / "library-sample", library_sample.FILES.copy, "tools/wave-opt/wave-opt"
    )


# pytest makes a fixture anew for each module that imports it, and one build must serve them all.
@cache
def _build(directory, files, opt):
    llvm = Path(tools.require("mlir-tblgen-22", "mlir-tblgen")).resolve().parents[1]
    if not (llvm / "lib/cmake/mlir").is_dir():
        tools.missing("MLIR's headers and CMake files are not installed")
    tools.require("cmake")
    tools.require("ninja")
    sample = BuiltSample(directory / "source", directory / "build", llvm, directory / "build" / opt)
    _write(sample, files())
    settings = {"MLIR_DIR": llvm / "lib/cmake/mlir"}
    if clang := shutil.which("clang++", path=llvm / "bin"):
        settings["CMAKE_CXX_COMPILER"] = clang
    definitions = (f"-D{name}={value}" for name, value in settings.items())
    configured = _run("cmake", "-G", "Ninja", "-S", sample.root, "-B", sample.build, *definitions)
    assert configured.returncode == 0, configured.stdout
    sample.make()
    return sample


def _write(sample, wanted):
    """Writes only the files that differ, so that a kept build stays fresh."""
    if sample.root.exists():
        sample.restore()
        for name in trees.git(sample.root, "ls-files").splitlines():
            if wanted.get(name) == (sample.root / name).read_bytes():
                del wanted[name]
            else:
                (sample.root / name).unlink()
    trees.commit(sample.root, wanted, message="Add the sample compiler")
    trees.git(sample.root, "tag", "--force", "sample")


def _run(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
