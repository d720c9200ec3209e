"""Repairs the C++ of a draft: namespaces, macros, includes and names."""
