"""Refactorings: each moves text in a draft, and one shared finish mends and checks the rest."""
