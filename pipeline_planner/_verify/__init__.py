"""Checks a plan with the user's own toolchain."""
