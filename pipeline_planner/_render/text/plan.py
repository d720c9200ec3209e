"""A plan as its user reads it: steps with reasons, what they do to the compiler, warnings and the diff."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence

from pipeline_planner._base.locations import decode
from pipeline_planner._base.naming import counted, listed
from pipeline_planner._edits.changes import ChangeSet, FileChange
from pipeline_planner._edits.patch import git_patch, line_counts
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.engine.plan_file import StoredPlan
from pipeline_planner._render.documents.encoding import document
from pipeline_planner._render.documents.undo import UndoDocument
from pipeline_planner._render.text.terminal import Style, style, table

_SCREEN_LINES = 50
_MOST_IN_A_SUMMARY = 6
_DIFF_COLOURS: dict[str, Style] = {"+": "green", "-": "red", "@": "cyan"}

document("plan-file")(StoredPlan)


def plan_text(plan: Plan, diff: bool = True) -> str:
    sections = [style(plan.title, "bold"), *_account(plan)]
    for number, part in enumerate(plan.parts, 1):
        sections += [style(f"Step {number} of {len(plan.parts)}: {part.title}", "bold"), *_account(part)]
    if sum(section.count("\n") + 2 for section in sections) > _SCREEN_LINES:
        sections.insert(1, _summary(plan))
    if plan.changes:
        sections.append(_files_text(plan.changes))
    if plan.changes and diff:
        sections.append("\n".join(_diff_lines(plan.changes)))
    return "\n\n".join(sections)


def undo_text(undone: UndoDocument) -> str:
    if not undone.paths:
        return f'Forgot "{undone.title}"; no file was changed.'
    rest = f"; {len(undone.already_restored)} more needed no change" if undone.already_restored else ""
    return f'Undid "{undone.title}": restored {counted(len(undone.paths), "path")}{rest}.'


def _summary(plan: Plan) -> str:
    """What a plan that fills more than a screen comes to."""
    changes = list(plan.changes)
    added, removed = (sum(line_counts(change)[side] for change in changes) for side in (0, 1))
    kinds = Counter(
        "new" if not c.old_path else "deleted" if not c.new_path else "edited" if c.old_path == c.new_path else "moved"
        for c in changes
    )
    directories = Counter(
        posixpath.basename(posixpath.dirname(change.path).removesuffix("/test")) for change in changes
    )
    lines = [
        f"{counted(len(plan.steps), 'step')} in {counted(len(changes), 'file')}"
        f" ({', '.join(f'{count} {kind}' for kind, count in kinds.most_common())}), +{added} -{removed}.",
        f"Most are in {listed((name or '.' for name, _ in directories.most_common(3)))}.",
        "The order of passes changes: see Effects." if plan.changes_order else "No pipeline changes its order.",
        *([f"{counted(len(plan.renamed_flags), 'flag')} renamed."] if plan.renamed_flags else []),
        *([f"{counted(len(plan.warnings), 'warning')}: see Warnings."] if plan.warnings else []),
        *(f"Step {number}: {part.title}" for number, part in enumerate(plan.parts[:_MOST_IN_A_SUMMARY], 1)),
        *([f"And {len(plan.parts) - _MOST_IN_A_SUMMARY} more."] if len(plan.parts) > _MOST_IN_A_SUMMARY else []),
    ]
    return _listed(style("Summary", "bold"), lines)


def _account(plan: Plan) -> Iterator[str]:
    """What the plan says beyond what its parts say."""
    if steps := [step for step in plan.steps if not any(step in part.steps for part in plan.parts)]:
        yield "\n".join(f"{n:3}. {step.what}\n     {style(step.why, 'dim')}" for n, step in enumerate(steps, 1))
    if effects := [effect for effect in plan.effects if not any(effect in part.effects for part in plan.parts)]:
        yield _listed(style("Effects", "bold"), effects)
    if plan.renamed_flags and not plan.parts:
        renames = [f"{old} -> {new}" for old, new in plan.renamed_flags.items()]
        yield _listed(style("Renamed flags", "bold"), renames)
    if warnings := [warning for warning in plan.warnings if not any(warning in part.warnings for part in plan.parts)]:
        yield _listed(style("Warnings", "bold", "yellow"), warnings)


def _listed(heading: str, items: Sequence[str]) -> str:
    return "\n".join([heading, *("  - " + item.replace("\n", "\n    ") for item in items)])


def _files_text(changes: ChangeSet) -> str:
    rows = []
    for change in changes:
        added, removed = line_counts(change)
        rows.append([style(f"+{added}", "green"), style(f"-{removed}", "red"), _described(change)])
    return f"{style(counted(len(changes), 'file'), 'bold')}\n{table(rows, '  ')}"


def _described(change: FileChange) -> str:
    if change.old_path is None or change.new_path is None:
        return f"{change.path} ({'new' if change.new_path else 'deleted'})"
    old, new = change.old_path.split("/"), change.new_path.split("/")
    shared = next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), None)
    if shared is None:
        return change.path
    return "/".join([*old[:shared], f"{{{'/'.join(old[shared:])} -> {'/'.join(new[shared:])}}}"])


def _diff_lines(changes: ChangeSet) -> Iterator[str]:
    in_header = False
    for line in decode(git_patch(changes)).removesuffix("\n").split("\n"):
        line = line.removesuffix("\r")
        in_header = line.startswith("diff ") or (in_header and not line.startswith("@"))
        colour = "bold" if in_header else _DIFF_COLOURS.get(line[:1])
        yield style(line, colour) if colour else line
