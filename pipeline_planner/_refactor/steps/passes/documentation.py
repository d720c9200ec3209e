"""Points out the pages that describe every pass, which a person or a script keeps up to date."""

import posixpath
from collections.abc import Iterable

from pipeline_planner._base.locations import encode
from pipeline_planner._model.flags.mentions import own_files
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._refactor.engine.draft import Draft

_FEWEST_PASSES = 3


def warn_of_pass_pages(draft: Draft, td_files: Iterable[str]) -> None:
    base = draft.base
    pages = [path for path in own_files(base) if path.endswith(".md") and "pass" in posixpath.basename(path).lower()]
    for tablegen in dict.fromkeys(td_files):
        flags = [encode(found.flag) for found in pass_index(base).all if found.definition.path == tablegen]
        for page in pages if len(flags) >= _FEWEST_PASSES else ():
            text = base.read(page)
            if 3 * sum(flag in text for flag in flags) >= 2 * len(flags):
                records = base.profile.short(tablegen)
                draft.warn(f"left for you: {page} describes the passes of {records}; update or regenerate it")
