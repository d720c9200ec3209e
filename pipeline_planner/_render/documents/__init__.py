"""The JSON documents: a dataclass for each answer, and the function that fills it."""
