"""Titled lists of sentences, for a terminal."""

import re
from collections.abc import Iterable

from pipeline_planner._render.documents.sections import Section
from pipeline_planner._render.text.terminal import style


def sections_text(sections: Iterable[Section]) -> str:
    return "\n\n".join(
        "\n".join([style(section.title, "bold"), *(f"  {sentence_text(item)}" for item in section.items)])
        for section in sections
    )


def sentence_text(sentence: str) -> str:
    """Formats a sentence for a terminal, where colour takes the place of the backticks."""
    return re.sub("`([^`]+)`", lambda name: style(name[1], "cyan"), sentence)
