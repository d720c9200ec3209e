"""Reads a generated tree's build files without the planner, and holds them to what Bazel and CMake would."""

import posixpath
import re
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from tests.generated.stand_ins import UPSTREAM_NAMES, upstream_target
from tests.trees import ROOT


class BuildFailure(Exception):
    pass


class Library(NamedTuple):
    label: str
    files: list
    deps: set


def read_libraries(files):
    libraries = []
    for path in files:
        directory, name = posixpath.split(path)
        if name == "BUILD.bazel":
            found = _libraries_of(directory, files[path].decode())
            _check_cmake(directory, found, files.get(f"{directory}/CMakeLists.txt", b"").decode())
            libraries += found
    graph = {library.label: library.deps for library in libraries}
    for library in libraries:
        lost = [dep for dep in library.deps if dep not in graph and not dep.startswith("@")]
        if lost := lost + [file for file in library.files if file not in files and not file.endswith(".inc")]:
            raise BuildFailure(f"error: {library.label} lists {min(lost)}, which does not exist")
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        raise BuildFailure(f"error: the deps form a cycle: {error.args[1]}") from error
    return libraries


def included_paths(path, data):
    """Yields how each include is spelled, with the paths that it could mean."""
    for spelled in re.findall(r'#\s*include[\s\\]*["<](.*?)[">]', data.decode()):
        tops = (posixpath.dirname(path), "compiler/src", "")
        yield spelled, {posixpath.normpath(posixpath.join(top, spelled)) for top in tops}


def check_deps(libraries, files):
    """Each included header must belong to a library that lists the includer, or to a direct dep of one."""
    listed = {file for library in libraries for file in library.files}
    if unlisted := {path for path in files if path.endswith((".h", ".cpp")) and path.startswith(ROOT)} - listed:
        raise BuildFailure(f"{min(unlisted)}: error: no library lists it")
    for path in sorted(listed & files.keys()):
        owners = [library for library in libraries if path in library.files]
        usable = {label for library in owners for label in (library.label, *library.deps)}
        for spelled, places in included_paths(path, files[path]):
            providers = {library.label for library in libraries if places.intersection(library.files)}
            if spelled in UPSTREAM_NAMES:
                providers = {upstream_target(spelled)[0]}
            if (providers or places & files.keys()) and not providers & usable:
                raise BuildFailure(f"{path}: error: no dep provides {spelled}")


def check_links(libraries, symbols):
    """What a source needs must be defined in its library or below it. `symbols` has each source's lines from nm."""
    by_label = {library.label: library for library in libraries}

    def below(library):
        return {library.label}.union(*(below(by_label[dep]) for dep in library.deps if dep in by_label))

    def of_type(library, letters):
        lines = (line.split() for file in library.files for line in symbols.get(file, ()))
        return {words[0] for words in lines if words[1] in letters}

    definers = {symbol: library.label for library in libraries for symbol in of_type(library, "TDBR")}
    for library in libraries:
        linked = below(library)
        for symbol in sorted(of_type(library, "U") & definers.keys()):
            if definers[symbol] not in linked:
                raise BuildFailure(f"error: {library.label} needs {symbol} and does not depend on {definers[symbol]}")


def _libraries_of(directory, text):
    def full(label):
        label = f"//{directory}{label}" if label.startswith(":") else label
        return label if ":" in label else f"{label}:{posixpath.basename(label)}"

    def rule(name, srcs=(), hdrs=(), textual_hdrs=(), deps=(), tbl_outs=(), **_):
        names = [*srcs, *hdrs, *textual_hdrs, *(output for _, output in tbl_outs)]
        libraries.append(Library(full(f":{name}"), [f"{directory}/{name}" for name in names], set(map(full, deps))))

    libraries = []
    ignored = dict.fromkeys(["package", "load"], lambda *_, **__: None)
    exec(text, {**ignored, "iree_compiler_cc_library": rule, "iree_gentbl_cc_library": rule})
    return libraries


def _check_cmake(directory, libraries, text):
    def cmake_name(label):
        package, name = label.removeprefix("//compiler/src/").split(":")
        return (package if package.endswith(f"/{name}") else f"{package}/{name}").replace("/", "::")

    bazel = {posixpath.basename(file) for library in libraries for file in library.files}
    outside = (dep for library in libraries for dep in library.deps if not dep.startswith(("@", f"//{directory}:")))
    bazel.update(map(cmake_name, outside))
    cmake = set(re.findall(r"\w+\.(?:cpp|h\.inc|h)\b|iree::[\w:]+", text))
    if bazel != cmake:
        raise BuildFailure(f"{directory}: error: Bazel and CMake differ in {', '.join(sorted(bazel ^ cmake))}")
