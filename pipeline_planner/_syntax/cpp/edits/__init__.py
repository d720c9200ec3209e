"""Edits of C++ files: their declarations, includes, namespaces and `#if` lines."""
