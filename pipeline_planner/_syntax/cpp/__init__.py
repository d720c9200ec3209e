"""Reads C++, in tiers that go only as deep as a question needs."""
