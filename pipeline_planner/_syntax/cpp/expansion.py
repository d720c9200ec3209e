"""Expands macros as the preprocessor does, remembering where each token of the result was written."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from pipeline_planner._base.locations import Span
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings

_TOKEN = re.compile(rb'"[^"]*"|\w+|##|::|->|\.\.\.|[^\s\\]')
_MAX_DEPTH = 12
_MAX_TOKENS = 20_000


class MacroToken(NamedTuple):
    text: bytes
    path: str  # the file that spells it; empty for one that `##` made
    offset: int


class MacroBody(NamedTuple):
    parameters: tuple[bytes, ...] | None  # None for a macro that takes no arguments
    tokens: tuple[MacroToken, ...]


class Expansion(NamedTuple):
    code: bytes
    tokens: dict[int, MacroToken]  # by their offsets in `code`
    quoted: frozenset[MacroToken]  # those that `#` or `##` read, so that another spelling would change the result


def tokens_of(code: bytes, path: str, start: int = 0) -> list[MacroToken]:
    """Splits code into tokens. `code` has no comments or strings, and stands at `start` in the file `path`."""
    return [MacroToken(found[0], path, start + found.start()) for found in _TOKEN.finditer(code)]


def macro_body(data: bytes, path: str, directive: Span) -> MacroBody:
    """Reads the `#define` at `directive`."""
    _, _, name, *rest = tokens_of(blank_comments_and_strings(directive.of(data)), path, directive.start)
    if not rest or rest[0].text != b"(" or rest[0].offset != name.offset + len(name.text):
        return MacroBody(None, tuple(rest))
    end = next((index for index, token in enumerate(rest) if token.text == b")"), len(rest))
    parameters = (b"__VA_ARGS__" if token.text == b"..." else token.text for token in rest[1:end])
    return MacroBody(tuple(parameter for parameter in parameters if parameter != b","), tuple(rest[end + 1 :]))


def expand(tokens: Sequence[MacroToken], body_of: Callable[[str], MacroBody | None]) -> Expansion:
    expander = _Expander(body_of)
    code, placed, previous = bytearray(), {}, b"::"
    for token in expander.expand(tokens, ()):
        is_tight = b"::" in (previous, token.text) and not (token.text == b"::" and previous == b"return")
        code += b"" if is_tight or previous == b"->" else b" "
        placed[len(code)] = token
        code += (previous := token.text)
    return Expansion(bytes(code), placed, frozenset(expander.quoted))


class _Expander:
    def __init__(self, body_of: Callable[[str], MacroBody | None]) -> None:
        self.quoted: set[MacroToken] = set()
        self._body_of = body_of
        self._budget = _MAX_TOKENS

    def expand(self, tokens: Sequence[MacroToken], active: tuple[bytes, ...]) -> Iterator[MacroToken]:
        index = 0
        while index < len(tokens):
            token, index = tokens[index], index + 1
            may_expand = token.text not in active and len(active) < _MAX_DEPTH and self._budget > 0
            body = self._body_of(token.text.decode(errors="replace")) if may_expand else None
            call = _arguments(tokens, index) if body and body.parameters is not None else ([], index)
            if body is None or call is None:
                yield token
                continue
            arguments, index = call
            replaced = self._substituted(body, arguments, active)
            self._budget -= len(replaced)
            yield from self.expand(replaced, (*active, token.text))

    def _substituted(
        self, body: MacroBody, arguments: list[list[MacroToken]], active: tuple[bytes, ...]
    ) -> list[MacroToken]:
        parameters = body.parameters or ()
        given = {name: arguments[i][:-1] if i < len(arguments) else [] for i, name in enumerate(parameters)}
        if b"__VA_ARGS__" in given:
            given[b"__VA_ARGS__"] = [token for rest in arguments[len(parameters) - 1 :] for token in rest][:-1]
        texts = [b"", *(token.text for token in body.tokens), b""]
        result: list[MacroToken] = []
        for before, token, after in zip(texts, body.tokens, texts[2:], strict=False):
            if token.text in (b"#", b"##"):
                continue
            new = given.get(token.text, [token])
            if before == b"#":
                self.quoted.update(new)
                new = [MacroToken(b'""', "", 0)]
            elif before == b"##" and result and new and result[-1].text != b",":
                self.quoted.update((result[-1], new[0]))
                new = [MacroToken(result.pop().text + new[0].text, "", 0), *new[1:]]
            elif after != b"##" and token.text in given:
                new = list(self.expand(new, active))
            result += new
        return result


def _arguments(tokens: Sequence[MacroToken], start: int) -> tuple[list[list[MacroToken]], int] | None:
    """Each argument with the comma or parenthesis that ends it, and the index after them. None if there is no call."""
    if start >= len(tokens) or tokens[start].text != b"(":
        return None
    arguments: list[list[MacroToken]] = [[]]
    depth = 1
    for index in range(start + 1, len(tokens)):
        token = tokens[index]
        arguments[-1].append(token)
        depth += (token.text == b"(") - (token.text == b")")
        if depth == 0:
            return arguments, index + 1
        if depth == 1 and token.text == b",":
            arguments.append([])
    return None
