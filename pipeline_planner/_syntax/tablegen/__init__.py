"""Reads TableGen files into records with byte spans."""
