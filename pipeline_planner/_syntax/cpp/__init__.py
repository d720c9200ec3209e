"""Reads C++, in tiers that read only as much as a question needs."""
