"""Splits a pasted command into the compiler's arguments. Nothing is run, and no variable is expanded."""

import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import decode
from pipeline_planner._base.naming import listed

_MAX_FILES = 32
_MAX_FILE_BYTES = 1 << 20
_PLAIN = str.maketrans("\u2018\u2019\u201c\u201d\u00a0", "''\"\" ")
_COMMENT_OR_FENCE = re.compile(r"^[ \t]*(?:```\w*[ \t]*|#[ \t][^\n]*)(?:\n|\Z)", re.MULTILINE)
# That of a POSIX shell, of cmd and of PowerShell; and a list of flags that was pasted without any.
_CONTINUATION = re.compile(r"\\[ \t]*(?:\n|\Z)|[ \t][\^`][ \t]*\n|\n(?=\s*[-@])")
_SEPARATORS = frozenset("|&;\n")
_OPERATORS = "|&;\n<>"


def compiler_arguments(text: str, programs: Sequence[str], directory: Path) -> list[str]:
    """The arguments of the first of `programs` in `text`, with each `@file` replaced by the words of that file."""
    text = _COMMENT_OR_FENCE.sub("", text.replace("\r\n", "\n").translate(_PLAIN)).strip().strip("`")
    words = _split(_CONTINUATION.sub(_joined_line, text), "the command", _OPERATORS)
    start = next((i + 1 for i, word in enumerate(words) if _is_program(word, programs)), None)
    if start is None and not (words and words[0].startswith(("-", "@"))):
        raise InputError(f"the command does not run {listed(programs)}" if words else "the command is empty")
    return _expanded(_rejoined(list(_own_words(words[start:]))), directory)


def _joined_line(continuation: re.Match[str]) -> str:
    """A backslash right before the line's end joins the two lines, even within a word or in quotes."""
    is_before_flag = continuation.string.startswith("--", continuation.end())
    return "" if continuation[0] == "\\\n" and not is_before_flag else " "


def _is_program(word: str, programs: Sequence[str]) -> bool:
    return not word.startswith("-") and word.removesuffix(".exe").endswith(tuple(programs))


def _split(text: str, what: str, operators: str = "") -> list[str]:
    lexer = shlex.shlex(text, posix=True, punctuation_chars=operators)
    lexer.whitespace_split, lexer.commenters = True, ""
    lexer.whitespace = "".join(space for space in " \t\r\n" if space not in operators)
    words: list[str] = []
    try:
        words += lexer
    except ValueError as error:
        raise InputError(f"{what} cannot be split into words: {str(error).lower()}") from error
    return words


def _own_words(words: list[str]) -> Iterator[str]:
    """The words up to the next command, without redirections."""
    is_target = False
    for word, following in zip(words, [*words[1:], ""], strict=True):
        is_operator = bool(word) and set(word) <= set(_OPERATORS)
        if is_operator and set(word) <= _SEPARATORS:
            return
        if not (is_operator or is_target or (word in ("1", "2") and following.startswith(">"))):
            yield word
        is_target = is_operator


def _rejoined(words: list[str]) -> list[str]:
    """Joins the parts of a textual pipeline that a log printed without its quotes."""
    joined: list[str] = []
    for word in words:
        if joined and joined[-1].count("(") > joined[-1].count(")") and not word.startswith("--"):
            joined[-1] += f" {word}"
        else:
            joined.append(word)
    return joined


def _expanded(words: list[str], directory: Path) -> list[str]:
    pending, done, files = words[::-1], list[str](), 0
    while pending:
        word = pending.pop()
        if not word.startswith("@"):
            done.append(word)
            continue
        if (files := files + 1) > _MAX_FILES:
            raise InputError(f"{word}: more than {_MAX_FILES} files of flags were read; does one name itself?")
        pending += reversed(_split(_CONTINUATION.sub(_joined_line, _read(directory / word[1:], word)), word))
    return done


def _read(file: Path, word: str) -> str:
    try:
        if not file.is_file() or file.stat().st_size > _MAX_FILE_BYTES:
            raise InputError(f"{word}: there is no such file of flags; paste its flags into the command")
        return decode(file.read_bytes()).replace("\r\n", "\n")
    except OSError as error:
        raise InputError(f"{word}: {error.strerror}") from error
