"""Reads the result of a refactoring afresh, and refuses it unless the code still means what it meant."""
