"""Repairs what the steps of a refactoring broke."""
