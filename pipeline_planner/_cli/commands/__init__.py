"""One module per command, found by its file name and imported when it runs."""
