"""Errors, locations and other small things that every package needs."""
