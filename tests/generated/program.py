"""Builds and runs a generated tree, and its variants. Only what a variant changes is compiled again."""

import os
import shutil
import subprocess

from tests.generated.build_rules import BuildFailure, check_deps, check_links, read_libraries
from tests.generated.stand_ins import STANDARD_DIRECTORY, UPSTREAM_DIRECTORIES, generated_passes, upstream_files
from tests.tools import require
from tests.trees import write_tree

COMPILERS = ("clang++-22", "clang++")
_FLAGS = [
    *("-std=c++17", "-Wall", "-Werror", "-DNDEBUG", "-nostdinc", "-fno-exceptions", "-fno-rtti"),
    *("-fno-threadsafe-statics", "-Icompiler/src", "-I."),
    *(f"-isystem{directory}" for directory in (*UPSTREAM_DIRECTORIES, STANDARD_DIRECTORY)),
]
_TIME_LIMIT = 120


def require_tools():
    require(*COMPILERS)
    require("ld.lld-22", "ld.lld")
    require("nm")


class Builder:
    def __init__(self, directory):
        self._directory = directory
        self._compiler = next(filter(None, map(shutil.which, COMPILERS)), COMPILERS[0])
        self._on_disk = {}
        self._objects = {}
        """For each source, its object files, each with the bytes of all that was read to make it."""
        self._symbols = {}
        self._count = 0

    def build(self, files, headers=()):
        """Builds what the build files list, and returns the program. Each of `headers` must compile on its own."""
        libraries = read_libraries(files)
        records = {path: data.decode() for path, data in files.items() if path.endswith("/Passes.td")}
        generated = {f"{path[:-3]}.h.inc": generated_passes(text).encode() for path, text in records.items()}
        self._write(upstream_files() | files | generated)
        sources = sorted(file for library in libraries for file in library.files if file.endswith(".cpp"))
        objects = [self._object(source) for source in sources]
        for header in headers:
            self._run(self._compiler, *_FLAGS, "-fsyntax-only", "-xc++", "-include", header, os.devnull)
        program = self._new_file("program")
        self._run(self._compiler, "-fuse-ld=lld", "-Wl,--threads=1", *objects, "-o", program)
        check_deps(libraries, files)
        check_links(libraries, dict(zip(sources, self._symbols_of(objects), strict=True)))
        return program

    def output(self, program, skipped_flag=""):
        return self._run(program, skipped_flag)

    def _write(self, files):
        for path in self._on_disk.keys() - files.keys():
            (self._directory / path).unlink()
        write_tree(self._directory, {path: data for path, data in files.items() if self._on_disk.get(path) != data})
        self._on_disk = files

    def _object(self, source):
        for object_file, read in self._objects.setdefault(source, []):
            if read.items() <= self._on_disk.items():
                return object_file
        object_file = self._new_file("object")
        rule = self._run(self._compiler, *_FLAGS, "-MD", "-MF-", "-c", source, "-o", object_file)
        paths = self._on_disk.keys() & set(map(os.path.normpath, rule.split()))
        self._objects[source].append((object_file, {path: self._on_disk[path] for path in paths}))
        return object_file

    def _symbols_of(self, objects):
        if new := [str(file) for file in objects if str(file) not in self._symbols]:
            self._symbols |= {file: [] for file in new}
            for line in self._run("nm", "-APg", *new).splitlines():
                file, _, symbol = line.rpartition(": ")
                self._symbols[file].append(symbol)
        return [self._symbols[str(file)] for file in objects]

    def _new_file(self, stem):
        self._count += 1
        return self._directory / f"{stem}{self._count}"

    def _run(self, *command):
        done = subprocess.run(command, cwd=self._directory, capture_output=True, text=True, timeout=_TIME_LIMIT)
        if done.returncode:
            raise BuildFailure(done.stderr or f"error: {os.path.basename(command[0])} exited with {done.returncode}")
        return done.stdout
