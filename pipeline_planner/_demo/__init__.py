"""The sample compiler and the tour that runs on it."""
