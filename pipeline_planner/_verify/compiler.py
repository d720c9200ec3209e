"""Compiles sources with the build's flags, into scratch. A success holds while all that it read is the same."""

import hashlib
import os
import posixpath
import re
import tempfile
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pipeline_planner._base.locations import decode, encode
from pipeline_planner._base.progress import progress
from pipeline_planner._model.build.compile_commands import CompileCommand
from pipeline_planner._source.facts import code_version, digest
from pipeline_planner._verify.objects import ObjectSymbols, read_symbols
from pipeline_planner._verify.toolchain import Toolchain, run_tool
from pipeline_planner._verify.views import View

_MAX_INPUT_LISTS = 16
# The quickest way to an object file. The C library warns about fortification without optimisation.
_QUICK = ("-O0", "-g0", "-fno-lto", "-U_FORTIFY_SOURCE")
_GENERATED = "generated:"


class Compiled(NamedTuple):
    succeeded: bool
    output: str
    symbols: ObjectSymbols | None
    cached: bool = False


class Job(NamedTuple):
    source: str
    command: CompileCommand


class Compiler:
    """Compiles the sources of one view."""

    def __init__(self, view: View, toolchain: Toolchain) -> None:
        self._view = view
        self._toolchain = toolchain
        self._cache = view.project.store.cache
        self._fingerprints: dict[str, str] = {}

    def compile(self, jobs: Iterable[Job], label: str) -> dict[str, Compiled]:
        known = {job: self._recall(job) for job in jobs}
        results = {job.source: result for job, result in known.items() if result}
        pool = ThreadPoolExecutor(self._toolchain.jobs)
        try:
            running = {pool.submit(self._run, job): job for job, result in known.items() if result is None}
            for finished in progress(as_completed(running), label, len(running)):
                job = running[finished]
                results[job.source], inputs = finished.result()
                if inputs:
                    self._remember(job, inputs, results[job.source])
        finally:
            pool.shutdown(cancel_futures=True)
        return results

    def _run(self, job: Job) -> tuple[Compiled, tuple[str, ...]]:
        """The result, and the files that the compiler read if it succeeded. A failure is never kept: it can come from
        a file that was not found, or from the machine."""
        view, command, nm = self._view, job.command, self._toolchain.nm_programs
        # A build's own -iquote directories, such as Bazel's, are searched before any -I.
        stand_ins = [word for directory in self._stand_ins(job) for word in ("-iquote", directory, f"-I{directory}")]
        arguments = [*stand_ins, *command.arguments(view.locate), *_QUICK]
        with tempfile.TemporaryDirectory(prefix="planner-") as scratch:
            object_file, rule = Path(scratch, "source.o"), Path(scratch, "source.d")
            arguments += self._forced_includes(command, Path(scratch))
            outputs = ["-MD", "-MF", str(rule), "-MT", "source.o", "-o", str(object_file)]
            cwd = command.directory if os.path.isdir(command.directory) else scratch
            ran = run_tool([command.compiler, *arguments, *outputs, "-c", view.sources / job.source], cwd)
            symbols = read_symbols(nm, object_file) if ran.succeeded else None
            read = _prerequisites(decode(rule.read_bytes())) if ran.succeeded and rule.exists() else []
            files = (Path(cwd, file) for file in read)
            inputs = tuple(sorted({self._name(file) for file in files if not file.is_relative_to(scratch)}))
        return Compiled(ran.succeeded, view.tidy(ran.output), symbols), inputs

    def _stand_ins(self, job: Job) -> list[str]:
        return self._view.stand_in_directories(job.command.include_directories, self._toolchain.build_dir)

    def _forced_includes(self, command: CompileCommand, scratch: Path) -> list[str]:
        """Passes a command's forced includes through a header of ours, since a compiler takes a precompiled copy of one
        that is named on its command line."""
        if not command.forced_includes:
            return []
        header = scratch / "forced.h"
        header.write_bytes(encode("".join(f'#include "{self._view.locate(f)}"\n' for f in command.forced_includes)))
        return ["-include", str(header)]

    def _recall(self, job: Job) -> Compiled | None:
        key = self._key(job)
        found = (self._cache.get(self._result_key(key, inputs)) for inputs in self._cache.get(key) or ())
        result: Compiled | None = next(filter(None, found), None)
        return result._replace(cached=True) if result else None

    def _remember(self, job: Job, inputs: tuple[str, ...], result: Compiled) -> None:
        key = self._key(job)
        self._cache.put(key, list(dict.fromkeys([inputs, *(self._cache.get(key) or ())]))[:_MAX_INPUT_LISTS])
        self._cache.put(self._result_key(key, inputs), result)
        self._cache.flush()

    def _key(self, job: Job) -> str:
        """Leads to the lists of files that earlier compiles of this text read."""
        tools = self._toolchain.version(job.command.compiler), self._toolchain.nm_programs
        stand_ins = [self._name(Path(directory)) for directory in self._stand_ins(job)]
        return "compile:" + digest(code_version("_verify"), tools, job, stand_ins, self._fingerprint(job.source))

    def _result_key(self, key: str, inputs: Sequence[str]) -> str:
        # A file that was not read matters if it has the name of one that was, since it could be found first.
        namesakes = [self._sources_by_name.get(name) for name in sorted(set(map(posixpath.basename, inputs)))]
        stand_ins = [path for path in sorted(self._view.stand_ins) if any(file.endswith(path) for file in inputs)]
        return "compiled:" + digest(key, inputs, list(map(self._fingerprint, inputs)), namesakes, stand_ins)

    @cached_property
    def _sources_by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._view.project.source.paths:
            found.setdefault(posixpath.basename(path), []).append(path)
        return found

    def _name(self, file: Path) -> str:
        """A name that does not depend on where the scratch directory is."""
        for directory, prefix in ((self._view.generated, _GENERATED), (self._view.sources, "")):
            if file.is_relative_to(directory):
                return prefix + file.relative_to(directory).as_posix()
        return file.as_posix()

    def _fingerprint(self, name: str) -> str:
        if name not in self._fingerprints:
            directory = self._view.generated if name.startswith(_GENERATED) else self._view.sources
            try:
                data = (directory / name.removeprefix(_GENERATED)).read_bytes()
                self._fingerprints[name] = hashlib.sha256(data).hexdigest()
            except OSError:
                self._fingerprints[name] = "missing"
        return self._fingerprints[name]


def _prerequisites(rule: str) -> list[str]:
    """The file names of a rule in make's syntax."""
    words = re.findall(r"(?:\\[ #]|\S)+", re.sub(r"\\\r?\n", " ", rule).partition(":")[2])
    return [re.sub(r"\\([ #])|\$(\$)", r"\1\2", word) for word in words]
