"""A tree's conventions, as data."""
