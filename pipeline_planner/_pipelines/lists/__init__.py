"""Pipelines that are lists of plain structs. The evaluator runs their C++; this package says what a list is."""
