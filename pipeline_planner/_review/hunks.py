"""The lines of a diff that a comment can be attached to."""

import re
from collections.abc import Iterable

_HUNK_HEADER = re.compile(r"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


def right_side(patch: str) -> list[range]:
    """The lines of the new file that each hunk of a unified diff shows, context included."""
    return [range(int(first), int(first) + int(count or 1)) for first, count in _HUNK_HEADER.findall(patch)]


def within_one_hunk(hunks: Iterable[range], first: int, last: int) -> bool:
    return first <= last and any(first in hunk and last in hunk for hunk in hunks)
