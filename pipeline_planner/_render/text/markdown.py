"""Markdown in which text from the tree stays text: never a mention, a link, a reference or markup."""

import re
from collections.abc import Sequence

# GitHub finds mentions and references after it has undone backslashes and entities, but never inside code. So
# nothing is escaped: every word that is not plainly harmless becomes code.
_PLAIN_WORD = re.compile(r"""[("']?(?:[^\W\d_]+(?:['-][^\W\d_]+)*|\d+|C\+\+)[)"']?[.,;:!?]?|→""")
_SENTENCE_PUNCTUATION = re.compile(r"(.+?)([.,;:]?)")
_QUOTED_NAME_OR_WORD = re.compile(r"(\(?)`([^`]+)`(\)?[.,;:]?)(?!\S)|\S+")
_LIST_MARKER = re.compile(r"\A(\d+)(?=[.)])")
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def code(text: str) -> str:
    """Writes `text` as a code span on one line."""
    text = _INVISIBLE.sub(" ", text).strip() or " "
    ticks = "`" * (_longest_backtick_run(text) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"{ticks}{text}{ticks}"


def prose(text: str) -> str:
    """A sentence on one line. What it has in backticks stays code."""
    words = " ".join(map(_word, _QUOTED_NAME_OR_WORD.finditer(_INVISIBLE.sub(" ", text))))
    return _LIST_MARKER.sub(r"\1\\", words)


def fenced(text: str, language: str) -> str:
    """A code block whose fence is longer than any run of backticks in it."""
    fence = "`" * max(3, _longest_backtick_run(text) + 1)
    lines = text.removesuffix("\n") + "\n" if text else ""
    return f"{fence}{language}\n{lines}{fence}"


def shortened(text: str, limit: int) -> str:
    """Cuts `text`, with a count of the rest, if it is longer than `limit`. Cut before rendering, or a span may be left
    open."""
    return text if len(text) <= limit else f"{text[:limit]} ({len(text) - limit} more characters)"


def bullets(items: Sequence[str], limit: int) -> str:
    """A list of rendered items in at most `limit` bytes, which ends with a count of those that did not fit."""
    lines: list[str] = []
    room = limit - len(f"- and {len(items)} more")
    for item in items:
        room -= len(f"- {item}\n".encode())
        if room < 0:
            lines.append(f"- and {len(items) - len(lines)} more")
            break
        lines.append(f"- {item}")
    return "\n".join(lines)


def _word(match: re.Match[str]) -> str:
    if match[2]:
        return f"{match[1]}{code(match[2])}{match[3]}"
    if _PLAIN_WORD.fullmatch(match[0]):
        return match[0]
    parts = _SENTENCE_PUNCTUATION.fullmatch(match[0])
    return code(parts[1]) + parts[2] if parts else code(match[0])


def _longest_backtick_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
