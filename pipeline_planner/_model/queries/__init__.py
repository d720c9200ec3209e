"""Remembers what is derived from a project, and knows what each answer depends on."""
