"""Finds the text to delete so that a script no longer passes a flag, where the rest keeps its meaning without it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from pipeline_planner._base.locations import Span, decode, line_end, line_start, starts_line, whole_lines
from pipeline_planner._syntax.lit.flag_text import naming_option, pipeline_entry_span
from pipeline_planner._syntax.lit.script_words import Language, Token, tokens

# To these programs a flag is only text.
_TEXT_PROGRAM = re.compile(r"[ef]?grep|rg|sed|awk|echo|printf|test|\[\[?|case|FileCheck")
# The word after one of these is not an argument of the program.
_TAKES_NEXT_WORD = re.compile(r"--|[=!]?=|-e|-X\w+|-mllvm")
_HOLDS_FLAGS = re.compile(r"\w*(?:flags|args|arguments|opts|options)(?:\+?=|:)?", re.IGNORECASE)
_FLAG_OR_VARIABLE = re.compile(r"--?\w|[$%{]")
_PLAIN_VALUE = re.compile(r"\w[\w,-]*|[\d.]+")
_OPENING, _CLOSING = (b"(", b"[", b"{"), (b")", b"]", b"}")


@dataclass(frozen=True)
class Script:
    data: bytes
    language: Language
    is_tool: Callable[[str], bool]
    """Whether a program of this name takes the compiler's flags."""

    def removal(self, word: Span, region: Span) -> Span | None:
        """Finds what to delete to remove a flag, given without its dashes, from this part of the script. None where it
        has to stay."""
        found = tokens(self.data, region, self.language)
        index = next((i for i, token in enumerate(found) if token.span.covers(word.start)), None)
        if index is None or found[index].kind == "comment":
            return None
        if option := naming_option(self.data, word):
            return self._from_values(word) or self._argument(option, region, found, index)
        if span := self._argument(word, region, found, index):
            return span
        return pipeline_entry_span(self.data, word) if self._may_hold_command(found, index) else None

    def _from_values(self, word: Span) -> Span | None:
        if self.data.startswith(b",", word.end):
            return Span(word.start, word.end + 1)
        return Span(word.start - 1, word.end) if self.data.startswith(b",", word.start - 1) else None

    def _argument(self, word: Span, region: Span, found: list[Token], index: int) -> Span | None:
        token = found[index]
        if self._is_whole(token, word):
            if self.language == "code":
                return self._list_item(found, index)
            return self._command_word(found, index) or self._item_in_shell(word, region)
        inside = token.quoted_around(word.start)
        if inside is None or not self._may_hold_command(found, index):
            return self._item_in_shell(word, region)
        span = replace(self, language="shell").removal(word, inside)
        # An empty string would still be an argument.
        is_last = span and not (self.data[inside.start : span.start] + self.data[span.end : inside.end]).strip()
        return self._item_in_shell(word, region) if is_last or not span else span

    def _is_whole(self, token: Token, word: Span) -> bool:
        """Whether the token is `--flag` or `--flag=value`, with or without quotes."""
        content = token.content
        rest = self.data[word.end : content.end]
        has_more = content != token.span and re.search(rb"\s-", rest)
        return self.data[content.start : word.start] in (b"-", b"--") and rest[:1] in (b"", b"=") and not has_more

    def _may_hold_command(self, found: Sequence[Token], index: int) -> bool:
        """Whether a string may be a command: it is not compared, searched for or printed."""
        if self.language != "code":
            return not self._treats_as_text(self._words(found[self._command(found, index).start : index]))
        neighbours = [token.text for token in (*found[max(index - 1, 0) : index], *found[index + 1 : index + 2])]
        return not any(text in (b"==", b"!=", b"in", b"not") for text in neighbours)

    def _command(self, found: Sequence[Token], index: int) -> Span:
        """The indexes of the simple command around a token."""
        start = next((i for i in range(index, 0, -1) if found[i - 1].kind == "mark"), 0)
        return Span(start, next((i for i in range(index, len(found)) if found[i].kind == "mark"), len(found)))

    def _command_word(self, found: Sequence[Token], index: int) -> Span | None:
        start, end = self._command(found, index)
        before, after = self._words(found[start:index]), self._words(found[index + 1 : end])
        opener, closer = (found[i].text if 0 <= i < len(found) else b"\n" for i in (start - 1, end))
        if before == ["-"] and not after:
            return self._yaml_item(found[index].span)
        # In a `case`, the pattern `--flag)` or `--flag|`.
        is_pattern = not before and closer in (b")", b"|") and opener != b"("
        is_only_value = bool(before) and before[-1].endswith(":") and not after and self.language != "lit"
        if is_pattern or is_only_value or not self._is_argument(before, found[index], after):
            return None
        neighbours = [found[i].span if start <= i < end else None for i in (index - 1, index + 1)]
        return self._with_gap(found[index].span, *neighbours)

    def _with_gap(self, span: Span, previous: Span | None, following: Span | None) -> Span:
        lines = whole_lines(self.data, span)
        is_continued = self.data[: lines.start].rstrip(b"\r\n").endswith(b"\\")
        rest = self.data[span.end : lines.end].strip()
        if starts_line(self.data, span.start) and rest[:1] in (b"", b"#") and not is_continued:
            return lines
        opens_line = previous is None or previous.end < lines.start
        if following and opens_line and (following.start < lines.end or previous is None):
            return Span(span.start, following.start)
        return Span(previous.end, span.end) if previous else span

    def _yaml_item(self, span: Span) -> Span | None:
        """A list that loses its only item would become null."""
        lines = whole_lines(self.data, span)
        dash = self.data[lines.start : span.start]
        above = self.data[line_start(self.data, max(lines.start - 1, 0)) : lines.start]
        below = self.data[lines.end : line_end(self.data, lines.end)]
        return lines if above.startswith(dash) or below.startswith(dash) else None

    def _item_in_shell(self, word: Span, region: Span) -> Span | None:
        """Finds what to delete to remove an item of a list in a shell script. YAML writes lists in brackets, among
        lines of shell."""
        found = tokens(self.data, region, "code") if self.language == "shell" else []
        whole = (i for i, token in enumerate(found) if token.span.covers(word.start) and self._is_whole(token, word))
        return next((self._list_item(found, index) for index in whole), None)

    def _list_item(self, found: Sequence[Token], index: int) -> Span | None:
        code = [token for token in found if token.kind != "comment"]
        at = code.index(found[index])
        opening = _enclosing_bracket(code, at)
        if opening is None or code[opening].text != b"[" or not _is_plain_list(code, opening) or at + 1 == len(code):
            return None
        previous, token, following = code[at - 1 : at + 2]
        if previous.text not in (b"[", b",") or following.text not in (b",", b"]"):
            return None
        before = self._items(code[opening + 1 : at])
        after = self._items(code[at + 2 : at + 3]) if following.text == b"," else []
        if not self._is_argument(before, token, after):
            return None
        if following.text == b"]":
            return Span(previous.span.start, token.span.end) if previous.text == b"," else token.span
        item, lines = Span(token.span.start, following.span.end), whole_lines(self.data, token.span)
        rest = self.data[item.end : lines.end]
        if rest.strip()[:1] in (b"", b"#"):
            return lines if starts_line(self.data, item.start) else Span(previous.span.end, item.end)
        return Span(item.start, item.end + len(rest) - len(rest.lstrip()))

    def _is_argument(self, before: Sequence[str], flag: Token, after: Sequence[str]) -> bool:
        """Whether it is one of the flags of a tool, or of a list of flags, and the next word is not its value."""
        has_value_after = (
            b"=" not in flag.text and after and _PLAIN_VALUE.fullmatch(after[0]) and not after[0].isupper()
        )
        if has_value_after or self._treats_as_text(before):
            return False
        if self.language == "lit" or any(self.is_tool(word.rpartition("/")[2]) for word in before):
            return True
        others = [word for word in before if not _FLAG_OR_VARIABLE.match(word)]
        return not others or before[0].startswith("$") or _HOLDS_FLAGS.fullmatch(others[-1]) is not None

    def _treats_as_text(self, before: Sequence[str]) -> bool:
        is_value = bool(before) and _TAKES_NEXT_WORD.fullmatch(before[-1]) and self.language != "lit"
        return bool(is_value) or any(_TEXT_PROGRAM.fullmatch(word.rpartition("/")[2]) for word in before)

    def _words(self, found: Sequence[Token]) -> list[str]:
        return [decode(token.content.of(self.data)) for token in found if token.kind != "comment"]

    def _items(self, found: Sequence[Token]) -> list[str]:
        """The strings of a list, and `$` for what is computed."""
        return [self._words([token])[0] if token.kind == "string" else "$" for token in found if token.kind != "mark"]


def _enclosing_bracket(code: Sequence[Token], index: int) -> int | None:
    depth = 0
    for at in range(index - 1, -1, -1):
        depth += (code[at].text in _CLOSING) - (code[at].text in _OPENING)
        if depth < 0:
            return at
    return None


def _is_plain_list(code: Sequence[Token], opening: int) -> bool:
    """Whether a bracket opens a plain list: not a subscript, and not a list that something is compared with or looked
    for in."""
    if not opening:
        return True
    previous = code[opening - 1]
    is_subscript = previous.span.end == code[opening].span.start and (
        previous.kind != "mark" or previous.text in _CLOSING
    )
    return not is_subscript and previous.text not in (b"==", b"!=", b"in")
