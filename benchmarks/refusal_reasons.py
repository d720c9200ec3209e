"""Counts a sweep's refusals by their reasons."""

import re
from collections import defaultdict
from collections.abc import Iterable

EXAMPLES = 4
# A word with a capital, a digit, a path or a qualifier.
_NAME = r"\S*[A-Z\d_/:]\S*"


def reasons_table(refusals: Iterable[tuple[str, str, str]]) -> str:
    """Takes each refusal's kind, reason and label. Reasons that differ only in names are counted together."""
    groups = defaultdict(list)
    for kind, reason, label in refusals:
        pattern = re.sub(rf"{_NAME}(,? (and )?{_NAME})*( more)?", "X", reason.partition("\n")[0])
        groups[f"{kind}: {pattern}"].append(label)
    rows = sorted(groups.items(), key=lambda row: -len(row[1]))
    lines = (f"{len(labels):6}  {reason}\n{'':10}{'; '.join(labels[:EXAMPLES])}" for reason, labels in rows)
    return "\n".join(["\nRefusals, by reason:", *lines]) if rows else "\nNothing was refused."
