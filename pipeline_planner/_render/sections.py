"""Titled lists of sentences."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from pipeline_planner._render.terminal import style


@dataclass(frozen=True)
class Section:
    """Its items are plain text, with names in backticks."""

    title: str
    items: tuple[str, ...]


def sections_text(sections: Iterable[Section]) -> str:
    return "\n\n".join(
        "\n".join([style(section.title, "bold"), *(f"  {sentence_text(item)}" for item in section.items)])
        for section in sections
    )


def sentence_text(sentence: str) -> str:
    """For a terminal, where colour takes the place of the backticks."""
    return re.sub("`([^`]+)`", lambda name: style(name[1], "cyan"), sentence)
