"""How the files of each kind are named."""

HEADER_SUFFIXES = (".h", ".hpp", ".hh")
SOURCE_SUFFIXES = (".cpp", ".cc", ".cxx", ".c")
CPP_SUFFIXES = (*HEADER_SUFFIXES, *SOURCE_SUFFIXES, ".inl")
CODE_SUFFIXES = (".h", ".hpp", ".cpp", ".cc", ".cxx", ".td")
"""The files that make a directory a component, and that may define a pass."""
GENERATED_SUFFIX = ".inc"
TEST_SUFFIX = ".mlir"

BAZEL_FILES = ("BUILD.bazel", "BUILD")
CMAKE_FILE = "CMakeLists.txt"
BUILD_FILES = (*BAZEL_FILES, CMAKE_FILE)
WORKSPACE_FILES = ("MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel")
SHARED_BUILD_INPUTS = (".bzl", *WORKSPACE_FILES)
BUILD_INPUTS = (*BUILD_FILES, *SHARED_BUILD_INPUTS)
"""The files that targets are read from."""
CODE_AND_BUILD_INPUTS = (*CPP_SUFFIXES, ".td", *BUILD_INPUTS)


def library_paths(path: str) -> list[str]:
    """What a public header's path would be among the sources: in LLVM's layout `include/name/Foo` goes with `lib/Foo`.
    Empty for a path outside `include`."""
    above, found, below = f"/{path}".rpartition("/include/")
    return [f"{above}/lib/{rest}".strip("/") for rest in (below, below.partition("/")[2])] if found else []
