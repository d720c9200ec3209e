"""The build: targets, their files and their deps, in Bazel and in CMake."""
