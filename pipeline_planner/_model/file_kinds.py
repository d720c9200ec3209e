"""How the files of each kind end."""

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


def generated_header(td_file: str) -> str:
    """Where the declarations that a TableGen file gives are by convention."""
    return f"{td_file.removesuffix('.td')}.h{GENERATED_SUFFIX}"
