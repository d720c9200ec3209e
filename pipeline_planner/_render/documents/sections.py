"""A titled list of sentences."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Section:
    """Its items are plain text, with names in backticks."""

    title: str
    items: tuple[str, ...]
