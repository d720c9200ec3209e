import os
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Group, Parameter

from pipeline_planner._advice.checking import advised, checked, write_baseline
from pipeline_planner._base.errors import InputError
from pipeline_planner._base.paths import is_within
from pipeline_planner._cli.options import CHECKED_TREE, CheckedTree, answer
from pipeline_planner._model.project import Project
from pipeline_planner._render.documents.findings import check_document
from pipeline_planner._render.text.findings import annotations, baseline_written_text, check_text, has_digest
from pipeline_planner._render.text.terminal import emit
from pipeline_planner._rules.baseline import BaselinedCheck
from pipeline_planner._rules.catalog import RULES, find_rule
from pipeline_planner._rules.finding import SEVERITIES

Format = Literal["text", "json", "sarif", "github"]

_FIXING = Parameter(group=Group("Fixing"), show_default=False)
_QUIET_DEFAULT = Parameter(show_default=False)


def command(
    *paths: str,
    rule: Annotated[tuple[str, ...], _QUIET_DEFAULT] = (),
    notes: Annotated[bool, _QUIET_DEFAULT] = False,
    no_baseline: Annotated[bool, _QUIET_DEFAULT] = False,
    update_baseline: Annotated[bool, _QUIET_DEFAULT] = False,
    fix: Annotated[bool, _FIXING] = False,
    dry_run: Annotated[bool, _FIXING] = False,
    patch: Annotated[Path | None, _FIXING] = None,
    plan: Annotated[Path | None, _FIXING] = None,
    format: Format = "text",
    tree: CheckedTree = CHECKED_TREE,
) -> int:
    """Check layering, build files, flags and passes. Exits with 1 if there are errors.

    Example: `planner check --rule layering Dialect/Flow`

    Parameters
    ----------
    paths
        Report only the findings in these files and directories.
    rule
        Run only this rule; may be repeated. `planner explain` lists the rules.
    notes
        Show each warning and note, instead of a digest. JSON and SARIF always hold them.
    no_baseline
        Also report what planner-baseline.json accepts.
    update_baseline
        Write today's findings to planner-baseline.json.
    fix
        Mend what can be mended; `planner undo` takes that back. Unused deps go only with `--rule unused-dep`.
    dry_run
        Print the plan for the fixes, and change nothing.
    patch
        Write the fixes as a patch for `git apply`, instead of making them.
    plan
        Write the fixes as a plan for `planner apply`, instead of making them.
    format
        The output format; `github` gives workflow annotations.
    """
    rules = list(dict.fromkeys(find_rule(name).name for name in rule)) or None
    only_plan = bool(dry_run or patch or plan)
    if only_plan and not fix:
        raise InputError("--dry-run, --patch and --plan go with --fix")
    if update_baseline and (fix or paths or no_baseline):
        raise InputError("--update-baseline takes no paths, and does not go with --fix or --no-baseline")
    if (fix or update_baseline) and (tree.rev or format in ("sarif", "github")):
        raise InputError("--fix and --update-baseline need the work tree, not --rev, and print only text or JSON")
    with tree.open(for_others=format in ("sarif", "github")) as project:
        if update_baseline:
            outcome = write_baseline(project, rules)
            answer(format, check_document(outcome), lambda: baseline_written_text(outcome))
            return 0
        files = [file for name in paths for file in _files_named(project, tree.directory, name)] or None
        # A digest of the warnings shows no remedies.
        in_full = format != "text" or bool(notes or rules or paths)
        outcome = checked(project, rules, files, not no_baseline, () if fix else SEVERITIES if in_full else ["error"])
        if fix:
            from pipeline_planner._cli.fixing import run_fix
            from pipeline_planner._cli.refactoring import RefactoringOptions

            options = RefactoringOptions(
                apply=not only_plan, patch=patch, plan=plan, format="json" if format == "json" else "text"
            )
            outcome = run_fix(options, project, outcome, asked_for=rules or ())
        else:
            with_notes = notes or any(RULES[name].severity == "note" for name in rules or ())
            if not in_full and not has_digest(outcome):
                outcome = advised(project, outcome, baseline=not no_baseline)
            _report(outcome, format, with_notes, in_full)
        return int(any(finding.severity == "error" for finding in outcome.findings))


def _report(outcome: BaselinedCheck, format: Format, with_notes: bool, in_full: bool) -> None:
    if format == "sarif":
        from pipeline_planner._render.text.sarif import sarif

        emit(sarif(outcome.findings))
    elif format == "github":
        emit(annotations(outcome, with_notes))
    else:
        answer(format, check_document(outcome), lambda: check_text(outcome, with_notes, in_full))


def _files_named(project: Project, directory: Path, name: str) -> list[str]:
    """A file, or those below a directory, named from where the user is, the source root or the repository root."""
    from_here = os.path.relpath(directory.resolve() / name, project.source.root).replace(os.sep, "/")
    for place in (from_here, project.profile.from_source_root(name), name.rstrip("/")):
        if files := [path for path in project.source.paths if place == "." or is_within(path, place)]:
            return files
    return [project.find_file(name)]
