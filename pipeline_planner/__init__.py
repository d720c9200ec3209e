"""Draws, checks and refactors the passes of MLIR compilers. Only `pipeline_planner.api` is public."""
