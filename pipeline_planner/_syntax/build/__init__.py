"""What Bazel's and CMake's files have in common."""
