"""Reads and edits CMakeLists.txt."""
