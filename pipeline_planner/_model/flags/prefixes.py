"""The prefix that a component's flags share."""

import re
from collections import Counter
from collections.abc import Sequence

# So many flags do not share a word by chance, as two that both fold something do.
_CONVINCING = 4


def common_prefix(flags: Sequence[str], component_name: str) -> str:
    """The words, with a closing hyphen, that most of the flags start with."""
    letters = re.sub(r"[^a-z0-9]", "", component_name.lower())
    prefix = ""
    while True:
        rests = (flag.removeprefix(prefix) for flag in flags if flag.startswith(prefix))
        words = Counter(rest.partition("-")[0] for rest in rests if "-" in rest)
        word, count = max(sorted(words.items()), key=lambda pair: pair[1], default=("", 0))
        names_component = len(word) > 1 and word in letters
        is_most = 2 * count > len(flags) or (names_component and prefix.count("-") < 2 and 3 * count >= len(flags))
        if not (count and is_most and (names_component or count >= min(_CONVINCING, 1 + prefix.count("-") ** 2))):
            return prefix
        prefix += f"{word}-"


def with_prefix(flag: str, old_prefix: str, new_prefix: str) -> str:
    """Swaps one component's prefix in `flag` for another's. A flag without that prefix stays."""
    return new_prefix + flag.removeprefix(old_prefix) if old_prefix and flag.startswith(old_prefix) else flag


def hyphenated(name: str) -> str:
    """Turns a C++ name into a flag's words: `FoldGPUDims` gives `fold-gpu-dims`."""
    return "-".join(re.findall(r"[A-Z][A-Z0-9]*(?![a-z])|[A-Z]?[a-z0-9]+", name)).lower()
