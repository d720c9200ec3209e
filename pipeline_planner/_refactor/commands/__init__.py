"""One module for each refactoring."""
