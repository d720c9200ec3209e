"""One module for each command that is not a refactoring, found by its file name and imported when it runs."""
