"""One reader per language: bytes in, facts with byte spans out. Knows nothing of any one tree."""
