"""Splits TableGen into tokens. What lies between two tokens is white space or a comment."""

import re

_TOKEN = re.compile(
    r"""(?:\s+|//[^\n]*|\xef\xbb\xbf)*+
    (   [A-Za-z_]\w*
      | "(?:[^"\\\n]|\\.)*+"
      | \[\{.*?(?:\}\]|\Z)
      | \#(?:(?:ifdef|ifndef|define)[ \t]+\w+|else\b|endif\b)
      | /\* | \.\.\.
      | [-+]?\d\w* | [!$]\w+
      | . | \Z
    )""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_COMMENT_DELIMITER = re.compile(r"/\*|\*/")

END = ""


def tokenize(data: bytes) -> tuple[list[str], list[int]]:
    """The tokens' texts and byte offsets, closed by `END`. Texts hold one character per byte."""
    text = data.decode("latin-1")
    tokens: list[str] = []
    starts: list[int] = []
    position = 0
    while True:
        for match in _TOKEN.finditer(text, position):
            token = match[1]
            if token == "/*":
                position = _comment_end(text, match.end())
                break
            tokens.append(token)
            starts.append(match.start(1))
            if token == END:
                return tokens, starts


def _comment_end(text: str, position: int) -> int:
    """Finds the end of a block comment. Block comments nest in TableGen."""
    depth = 1
    for delimiter in _COMMENT_DELIMITER.finditer(text, position):
        depth += 1 if delimiter[0] == "/*" else -1
        if depth == 0:
            return delimiter.end()
    return len(text)
