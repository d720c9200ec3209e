"""What to say about a change."""
