"""Generates a tree from a seed: a random choice of the catalogue's constructs, in random places."""

import inspect
import re
from random import Random

from tests import build_files
from tests.generated.constructs import classes, macros, names, storage, supplied
from tests.generated.layout import File, Tree
from tests.generated.passes import finish_passes, start_passes
from tests.generated.sites import Site
from tests.generated.stand_ins import upstream_files, upstream_target
from tests.trees import ROOT

CATALOGUE = [
    function
    for module in (classes, macros, names, storage, supplied)
    for name, function in inspect.getmembers(module, inspect.isfunction)
    if function.__module__ == module.__name__ and not name.startswith("_")
]
CONSTRUCTS_IN_A_TREE = 14
NEEDLESS_INCLUDES = 4


def generate(seed, constructs=None):
    """Returns the tree's model, and the bytes of its files."""
    draw = Random(seed)
    tree = Tree(draw)
    start_passes(tree)
    for construct in constructs or draw.sample(CATALOGUE, CONSTRUCTS_IN_A_TREE):
        site = Site(tree, construct.__name__)
        construct(site)
        tree.sites.append(site)
    records = finish_passes(tree)
    _add_needless_includes(tree)

    texts = {path: file.text() for path, file in tree.files.items()} | records
    for component in sorted({file.component for file in tree.files.values()}):
        texts |= build_files_of(tree, component)
    line_end = draw.choices(["\n", "\r\n"], [9, 1])[0]
    files = {f"{ROOT}/{path}": text.replace("\n", line_end).encode() for path, text in texts.items()}
    files[".gitignore"] = b"/third_party/\n"
    if draw.random() < 0.25:
        files[".clang-format"] = b"BasedOnStyle: LLVM\n"
    if draw.random() < 0.5:
        files |= upstream_files()
    return tree, files


def _add_needless_includes(tree):
    files = [file for file in tree.files.values() if file.guard or not file.is_header]
    headers = [file for file in files if file.is_header and file.name != "Passes.h"]
    for header in tree.draw.choices(headers, k=NEEDLESS_INCLUDES) if headers else ():
        above = [file for file in files if file.component >= header.component and file not in header.reached()]
        tree.draw.choice(above).include(header)


def build_files_of(tree, component, unincluded=()):
    """The text of a component's build files. It also depends on the libraries of the `unincluded` headers."""
    files = [file for file in tree.files.values() if file.component == component]

    def deps(of):
        found = {_target(header) for file in of for header in file.includes if _is_outside(header, component)}
        return found | ({(":PassesIncGen", "::PassesIncGen")} if component.prefix else set())

    def library(name, sources, headers, targets):
        # Buildifier puts `:` before `//` and `@`, and bazel_to_cmake sorts by character.
        labels = sorted((label for label, _ in targets), key=lambda label: (label[0] != ":", re.split("[.:]", label)))
        short = [label.replace(build_files.label("mlir:"), "mlir:") for label in labels]
        lists = {"srcs": sorted(sources), "hdrs": sorted(headers), "deps": short}
        sections = {"HDRS": lists["hdrs"], "SRCS": lists["srcs"], "DEPS": sorted(cmake for _, cmake in targets)}
        rules.append(build_files.rule(name, **{key: " ".join(words) for key, words in lists.items() if words}))
        calls.append(build_files.call(name, **{key: " ".join(words) for key, words in sections.items() if words}))

    rules, calls, own = [], [], set()
    if component.prefix:
        rules.append(_TABLEGEN_RULE)
        calls.append(_TABLEGEN_CALL)
        library("PassHeaders", [], ["Passes.h", "Passes.h.inc"], deps(f for f in files if f.name == "Passes.h"))
        own = {(":PassHeaders", "::PassHeaders")}
    sources, headers = ([file.name for file in files if file.is_header == wanted] for wanted in (False, True))
    targets = deps(files) | own | set(map(_target, unincluded))
    library(component.directory.rpartition("/")[2], sources, headers, targets)
    return {
        f"{component.directory}/BUILD.bazel": build_files.build(*rules),
        f"{component.directory}/CMakeLists.txt": build_files.generated(*calls),
    }


def _is_outside(header, component):
    return not isinstance(header, File) or header.component != component


def _target(header):
    if not isinstance(header, File):
        return upstream_target(header)
    directory = header.component.directory
    return f"//{ROOT}/{directory}", f"iree/compiler/{directory}".replace("/", "::")


_TABLEGEN_RULE = """\
iree_gentbl_cc_library(
    name = "PassesIncGen",
    tbl_outs = [
        (
            ["--gen-pass-decls"],
            "Passes.h.inc",
        ),
    ],
    tblgen = "@llvm-project//mlir:mlir-tblgen",
    td_file = "Passes.td",
    deps = ["@llvm-project//mlir:PassBaseTdFiles"],
)
"""
_TABLEGEN_CALL = """\
iree_tablegen_library(
  NAME
    PassesIncGen
  TD_FILE
    "Passes.td"
  OUTS
    --gen-pass-decls Passes.h.inc
)
"""
