"""Reads and edits Bazel files, and reads the Python tables that map their labels to CMake."""
