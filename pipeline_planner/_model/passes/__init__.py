"""The tree's passes, with their records and their code."""
