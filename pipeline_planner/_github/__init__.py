"""Posts a rendered review."""
