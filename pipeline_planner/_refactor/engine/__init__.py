"""Turns a request into a plan: the draft that steps edit, and the gate that checks the result."""
