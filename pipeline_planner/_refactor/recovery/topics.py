"""What a name or a file is about, going by its words."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Sequence

_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]{0,2}[a-z0-9]+|[A-Z]")
_GENERAL = frozenset({"Utils", "Util", "Helpers", "Common", "Transforms"})
_WITHOUT_TOPIC = _GENERAL | {
    *("Get", "Set", "Is", "Has", "Create", "Make", "Add", "Build", "Find", "Compute", "Populate"),
    *("And", "Or", "Of", "For", "To", "From", "With", "In", "Into", "On", "Non", "Null", "As", "By"),
    *("Op", "Ops", "Type", "Attr", "Name", "Value", "Iree", "IREE"),
}
# `Transpose`, `Transposed` and `Transposes` are one word.
_STEM_LENGTH = 7


def topic_of(name: str) -> list[str]:
    """The words of an identifier that say what it is about."""
    words = (word[0].upper() + word[1:] for word in _WORD.findall(name))
    return [word for word in words if word not in _WITHOUT_TOPIC and len(word) > 1]


def topic_of_file(path: str) -> list[str]:
    """Empty for a header that takes anything of its directory, such as Utils.h, or GPUUtils.h in GPU/."""
    directory, name = posixpath.split(posixpath.splitext(path)[0])
    is_general = any(name == f"{above}{ending}" for above in directory.split("/")[-2:] for ending in _GENERAL)
    return [] if is_general else topic_of(name)


def shared_words(words: Collection[str], others: Collection[str]) -> list[str]:
    """Those of `words` that are among the others. An acronym may end another one, as GPU does LLVMGPU."""
    stems = {_stem(other) for other in others}
    acronyms = [other for other in others if other.isupper()]
    return [w for w in dict.fromkeys(words) if _stem(w) in stems or any(other.endswith(w) for other in acronyms)]


def title_for(names: Sequence[str], worked_on: Collection[str]) -> str:
    """A name for a header of these helpers: the words that most of them share with the types that they work on."""
    types = [word for name in worked_on for word in topic_of(name)]
    topics = [topic for name in names if (topic := topic_of(name))] or [[names[0].title()]]
    counts = Counter(_stem(word) for topic in topics for word in dict.fromkeys(topic))
    common = [[word for word in topic if counts[_stem(word)] == max(counts.values())] for topic in topics]
    words = next(filter(None, common))
    spelled = {_stem(word): word for word in sorted(types)}
    return "".join([spelled[_stem(word)] for word in words if _stem(word) in spelled][-2:] or words[-2:])


def _stem(word: str) -> str:
    return word.lower().removesuffix("s")[:_STEM_LENGTH]
