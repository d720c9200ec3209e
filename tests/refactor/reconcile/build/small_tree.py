"""A tree of three small libraries, and whole-patch checks of what moving files in it does to the build files."""

from pipeline_planner._edits.edit import Edit
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.finish import finish
from tests.build_files import build, includes, label, rule
from tests.refactor.patches import outcome_of
from tests.trees import files, path, project

USES_LIB = includes("~/Lib/lib.h") + "int twice() { return 2 * rank(); }\n"
SOURCES = {"~/A/a.cpp": "", "~/A/m.cpp": USES_LIB, "~/B/b.cpp": "", "~/Lib/lib.cpp": "", "~/Lib/lib.h": "int rank();\n"}
BAZEL = {
    "~/A/BUILD.bazel": build(rule("A", srcs="a.cpp m.cpp", deps="~/Lib")),
    "~/B/BUILD.bazel": build(rule("B", srcs="b.cpp")),
    "~/Lib/BUILD.bazel": build(rule("Lib", srcs="lib.cpp", hdrs="lib.h")),
}
CMAKE = {
    "~/A/CMakeLists.txt": "add_mlir_library(A\n  a.cpp\n  m.cpp\n  LINK_LIBS\n  Lib\n)\n",
    "~/B/CMakeLists.txt": "add_mlir_library(B\n  b.cpp\n)\n",
    "~/Lib/CMakeLists.txt": "add_mlir_library(Lib\n  lib.cpp\n)\n",
}
MOVE = {"~/A/m.cpp": "~/B/m.cpp"}


def library(name, *attributes, before=""):
    """The BUILD file of the directory `name`, with one library whose attributes are written out."""
    lines = "".join(f"    {label(attribute)},\n" for attribute in attributes)
    return {f"~/{name}/BUILD.bazel": build(f'{before}iree_compiler_cc_library(\n    name = "{name}",\n{lines})\n')}


def drafted(*fixtures, moves=MOVE, write=()):
    draft = Draft(project(SOURCES, *fixtures))
    for old, new in moves.items():
        if new:
            draft.move(path(old), path(new))
        else:
            draft.delete(path(old))
    for name, data in files(dict(write)).items():
        draft.edit(name, [Edit(0, len(draft.text(name)), data)])
    return draft


def outcome(*fixtures, moves=MOVE):
    """The diff of the build files and the warnings, or else the refusal."""
    return outcome_of(lambda: finish(drafted(*fixtures, moves=moves), "Move"), only="BUILD|CMake")
