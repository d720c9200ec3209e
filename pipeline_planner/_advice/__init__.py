"""Proposed moves, and the remedy for each finding."""
