"""Evaluates pipeline builders into ordered, nested, guarded steps."""
