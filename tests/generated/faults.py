"""Faults that `check --fix` mends, planted in a generated tree's build files."""

import re
from itertools import product

from tests.generated.build_rules import BuildFailure, check_deps, read_libraries
from tests.generated.generator import build_files_of
from tests.trees import ROOT


def _without(files, component, name, entry):
    """The build file without the lines that hold only this entry. A list of one entry is left alone."""
    path = f"{ROOT}/{component.directory}/{name}"
    return {path: re.sub(rb'(?m)^ +"?%s"?,?\r?\n' % re.escape(entry).encode(), b"", files[path])}


def _deps_in_tree(tree):
    """Each component with each other that it includes from."""
    pairs = {(file.component, header.component) for file in tree.files.values() for header in file.tree_includes}
    return sorted((user, provider) for user, provider in pairs if user != provider)


def _cmake_name(component):
    return f"iree/compiler/{component.directory}".replace("/", "::")


def missing_dep(tree, files):
    for user, provider in _deps_in_tree(tree):
        bazel = _without(files, user, "BUILD.bazel", f"//{ROOT}/{provider.directory}")
        yield bazel | _without(files, user, "CMakeLists.txt", _cmake_name(provider))


def cmake_drift(tree, files):
    for user, provider in _deps_in_tree(tree):
        yield _without(files, user, "CMakeLists.txt", _cmake_name(provider))


def unlisted_file(tree, files):
    for file in tree.files.values():
        if file.name != "Passes.h":
            bazel = _without(files, file.component, "BUILD.bazel", file.name)
            yield bazel | _without(files, file.component, "CMakeLists.txt", file.name)


def unused_dep(tree, files):
    """A dep on a lower library that the component does not even depend on indirectly."""
    below = {}
    for user, provider in _deps_in_tree(tree):
        below.setdefault(user, set()).update({provider}, below.get(provider, ()))
    headers = {file.component: file for file in tree.files.values() if file.is_header}
    for user, header in product(sorted(headers), headers.values()):
        if header.component < user and header.component not in below.get(user, ()):
            texts = {f"{ROOT}/{path}": text.encode() for path, text in build_files_of(tree, user, [header]).items()}
            yield {p: data.replace(b"\n", b"\r\n") if b"\r" in files[p] else data for p, data in texts.items()}


def _is_rejected(files):
    try:
        check_deps(read_libraries(files), files)
    except BuildFailure:
        return True
    return False


def planted_faults(tree, files):
    """Yields each fault's name, the command that mends it, and the files that it replaces."""
    for plant in (missing_dep, cmake_drift, unlisted_file):
        for replaced in plant(tree, files):
            if all(files[path] != data for path, data in replaced.items()) and _is_rejected(files | replaced):
                yield plant.__name__, "check --fix", replaced
    for replaced in unused_dep(tree, files):
        yield "unused_dep", "check --fix --rule unused-dep", replaced
