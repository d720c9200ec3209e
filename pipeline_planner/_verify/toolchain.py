"""The user's build and its programs."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import decode
from pipeline_planner._model.build.compile_commands import CompileCommand, Database

_TBLGEN = "mlir-tblgen"


class Ran(NamedTuple):
    succeeded: bool
    output: str


def run_tool(command: Sequence[str | Path], cwd: str | Path | None = None) -> Ran:
    """Runs a program and captures its standard output and error together. Messages are in English, so that two runs can
    be compared."""
    environment = {**os.environ, "LC_ALL": "C"}
    try:
        done = subprocess.run(
            command,
            cwd=cwd,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
    except OSError as error:
        return Ran(False, f"cannot run {command[0]}: {error.strerror}")
    killed = f"{command[0]} was killed by signal {-done.returncode}" if done.returncode < 0 else ""
    return Ran(done.returncode == 0, decode(done.stdout) + killed)


class Toolchain:
    def __init__(self, root: Path, build_dir: Path, tblgen: str | None = None, jobs: int | None = None) -> None:
        self.build_dir = build_dir.resolve()
        self.database = Database(self.build_dir, root)
        self.jobs = jobs or os.cpu_count() or 1
        self._named_tblgen = _program(tblgen) if tblgen else None
        if tblgen and not self._named_tblgen:
            raise InputError(f"--tblgen {tblgen}: no such program")
        self._versions: dict[str, str | None] = {}

    def tblgen(self, command: CompileCommand) -> str | None:
        """The one that was named, or else the build's, the one beside MLIR's headers, or the one on PATH."""
        return self._named_tblgen or next(filter(None, map(_program, self._tblgen_places(command))), None)

    @cached_property
    def nm_programs(self) -> tuple[str, ...]:
        """GNU's reads only some formats, so LLVM's is the second choice."""
        return tuple(filter(None, map(_program, ("nm", "llvm-nm"))))

    def version(self, compiler: str) -> str | None:
        """What the compiler says it is; None if it does not run."""
        if compiler not in self._versions:
            ran = run_tool([compiler, "--version"])
            self._versions[compiler] = ran.output if ran.succeeded else None
        return self._versions[compiler]

    def _tblgen_places(self, command: CompileCommand) -> Iterator[str | Path]:
        settings = self.build_dir / "CMakeCache.txt"
        if settings.is_file():
            yield from re.findall(r"^MLIR_TABLEGEN(?:_EXE)?:\w+=(.*/.*?)\r?$", decode(settings.read_bytes()), re.M)
        yield self.build_dir / "bin" / _TBLGEN
        yield from (directory / _TBLGEN for directory in sorted(self.build_dir.glob("*/bin")))
        yield from sorted(self.build_dir.glob(f"bazel-bin/external/*llvm-project/mlir/{_TBLGEN}"))
        yield from (Path(directory).parent / "bin" / _TBLGEN for directory in command.include_directories)
        yield _TBLGEN


def _program(name: str | Path) -> str | None:
    # Before Python 3.12, `which` adds no extension to a name that has a directory.
    found = shutil.which(name) or shutil.which(f"{name}.exe")
    return os.path.abspath(found) if found else None
