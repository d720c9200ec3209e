"""Explains a refusal, and finds the way forward from it."""
