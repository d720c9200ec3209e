"""New text for the lines around a finding, where that is the whole fix."""

import re

from pipeline_planner._base.errors import Refusal
from pipeline_planner._base.locations import decode, encode, printable
from pipeline_planner._compare.sequences import common_start
from pipeline_planner._model.cpp.symbols import names_from
from pipeline_planner._model.file_kinds import CPP_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.commands.fix import FIXABLE, fix
from pipeline_planner._review.remark import Suggestion
from pipeline_planner._rules.finding import Finding


def suggestion_for(project: Project, finding: Finding) -> Suggestion | None:
    """The lines that the fix changes, widened to the finding's own."""
    old = project.read(finding.path).splitlines()
    new = _fixed_lines(project, finding, old) if finding.line <= len(old) else None
    if new is None or new == old:
        return None
    start = min(common_start(old, new), finding.line - 1)
    end = min(common_start(old[start:][::-1], new[start:][::-1]), len(old) - finding.line)
    text = decode(b"".join(line + b"\n" for line in new[start : len(new) - end]))
    # A suggestion is UTF-8, so it would change the other bytes of a line that is not.
    return Suggestion(start + 1, len(old) - end, text) if printable(text) == text else None


def _fixed_lines(project: Project, finding: Finding, lines: list[bytes]) -> list[bytes] | None:
    above, line, below = lines[: finding.line - 1], lines[finding.line - 1], lines[finding.line :]
    if finding.replacement is not None:
        replacement = encode(finding.replacement)
        word = rb"(?<!\w)(?<!\w-)%s(?![\w-])" % re.escape(encode(finding.subject))
        return [*above, re.sub(word, lambda _: replacement, line), *below]
    if finding.rule == "layering" and finding.path.endswith(CPP_SUFFIXES):
        is_unused = finding.remedy and not names_from(project, *finding.identity)
        return [*above, *below] if is_unused else None
    # The fix for a missing dep is never in the file of the include.
    if finding.rule in FIXABLE and finding.rule != "missing-dep":
        return _planned_lines(project, finding)
    return None


def _planned_lines(project: Project, finding: Finding) -> list[bytes] | None:
    try:
        changes = fix(project, [finding]).changes
    except Refusal:
        return None
    return changes.written[finding.path].after.splitlines() if list(changes.written) == [finding.path] else None
