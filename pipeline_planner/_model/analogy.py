"""Carries a name over from one directory to another that is like it."""

import re
from collections.abc import Callable

from pipeline_planner._model.flags.prefixes import hyphenated

_SPELLINGS: tuple[Callable[[str], str], ...] = (str, str.lower, lambda word: hyphenated(word).replace("-", "_"))


class Analogy:
    """From `lib/Foo/Transforms` to `lib/Bar/Transforms`, `include/x/Foo/FooPasses.h` becomes
    `include/x/Bar/BarPasses.h`, and the namespace `x::foo` becomes `x::bar`."""

    def __init__(self, model: str, directory: str) -> None:
        old, new = model.split("/"), directory.split("/")
        for end in (0, -1):
            while len(old) > 1 and len(new) > 1 and old[end] == new[end]:
                del old[end], new[end]
        self._words: dict[str, str] = {}
        for spell in _SPELLINGS if old != new else ():
            self._words.setdefault("/".join([*old[:-1], spell(old[-1])]), "/".join([*new[:-1], spell(new[-1])]))
            self._words.setdefault(spell(old[-1]), spell(new[-1]))

    def __call__(self, text: str) -> str:
        if not self._words:
            return text
        # A word ends where no small letter follows. One in small letters also starts where no letter precedes.
        words = sorted(self._words, key=len, reverse=True)
        pattern = "|".join(rf"{'(?<![A-Za-z])' * word[:1].islower()}{re.escape(word)}(?![a-z])" for word in words)
        return re.sub(pattern, lambda found: self._words[found[0]], text)


def closeness(model: str, directory: str) -> tuple[bool, int, bool, int]:
    """Ranks a directory as a model for another: best is one whose path differs in a single name, and late."""
    old, new = model.split("/"), directory.split("/")
    shared = next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
    same = sum(a == b for a, b in zip(old, new, strict=False))
    return len(old) == len(new) == same + 1, shared, len(old) == len(new), same
