"""Runs pipelines on the user's own opt tool."""
