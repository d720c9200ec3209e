"""Finds the commits of a range that changed a pipeline or a pass."""
