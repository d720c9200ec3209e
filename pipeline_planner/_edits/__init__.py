"""Byte-range edits, change sets and the git patch."""
