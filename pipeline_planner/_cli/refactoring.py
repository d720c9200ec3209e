"""The options and the flow that every refactoring command shares."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from cyclopts import Group, Parameter, validators

from pipeline_planner._base.commands import command_line
from pipeline_planner._base.errors import InputError
from pipeline_planner._base.files import replace_file
from pipeline_planner._base.naming import counted
from pipeline_planner._cli.options import TextOrJson, WorkingTree
from pipeline_planner._edits.patch import git_patch
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.engine.plan_file import save_plan
from pipeline_planner._refactor.engine.stored_form import as_git_stores
from pipeline_planner._render.documents.encoding import to_json
from pipeline_planner._render.documents.plan import plan_document
from pipeline_planner._render.text.plan import plan_text
from pipeline_planner._render.text.terminal import emit
from pipeline_planner._render.text.verification import verification_text
from pipeline_planner._source.journal import apply_changes
from pipeline_planner._source.sparse import require_checked_out, sparse_advice
from pipeline_planner._verify.outcome import Verification

EXIT_VERIFICATION_FAILED = 1

_OUTPUT = Group("What to do with the plan", sort_key=1)
_VERIFYING = Group("Verifying", sort_key=2)


def _output(help: str) -> Parameter:
    return Parameter(help=help, group=_OUTPUT, show_default=False)


def _verifying(help: str) -> Parameter:
    return Parameter(help=help, group=_VERIFYING, show_default=False)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class VerifyOptions:
    build_dir: Annotated[Path | None, _verifying("A build of this tree, with a compile_commands.json.")] = None
    tblgen: Annotated[str | None, _verifying("The mlir-tblgen to run. By default, the build's own.")] = None
    thorough: Annotated[bool, _verifying("Also compile every user of a changed header.")] = False
    jobs: Annotated[
        int | None,
        _verifying("How many compilers run at once. By default, one for each core."),
        Parameter(validator=validators.Number(gte=1)),
    ] = None

    def run(self, project: Project, plan: Plan) -> Verification:
        from pipeline_planner._verify.run import verify
        from pipeline_planner._verify.selection import all_users, edits
        from pipeline_planner._verify.toolchain import Toolchain

        toolchain = Toolchain(project.source.root, self.required_build_dir(), self.tblgen, self.jobs)
        return verify(project, plan, toolchain, all_users if self.thorough else edits)

    def required_build_dir(self) -> Path:
        if self.build_dir is None:
            raise InputError("verifying needs --build-dir DIR: a build of this tree that has a compile_commands.json")
        return self.build_dir


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class RefactoringOptions(VerifyOptions):
    apply: Annotated[bool, _output("Change the work tree. `planner undo` takes that back.")] = False
    patch: Annotated[Path | None, _output("Write a patch for `git apply`.")] = None
    plan: Annotated[Path | None, _output("Write the plan for `planner apply` and `planner verify`.")] = None
    series: Annotated[Path | None, _output("Write commits for `git am`, one for each refactoring.")] = None
    no_diff: Annotated[bool, _output("Print the plan without its diff.")] = False
    verify: Annotated[bool, _verifying("Check the plan with your toolchain. One that fails is not applied.")] = False
    format: TextOrJson = "text"


VERIFYING = VerifyOptions()
REFACTORING = RefactoringOptions()


def run_refactoring(options: RefactoringOptions, tree: WorkingTree, planner: Callable[[Project], Plan]) -> int:
    _check_usage(options)
    with tree.open() as project:
        return deliver(options, project, planner(project))


def deliver(options: RefactoringOptions, project: Project, plan: Plan) -> int:
    """Prints, writes, verifies and applies the plan, as the options ask. Returns the exit status."""
    root, as_text = project.source.root, options.format == "text"
    if off_disk := sorted(plan.changes.paths.intersection(project.source.off_disk)):
        if options.apply:
            require_checked_out(root, off_disk)
        plan = replace(plan, warnings=(*plan.warnings, f"Not ready to apply: {sparse_advice(root, off_disk)}."))
    for_git = as_git_stores(root, plan) if options.patch or options.series or not as_text else plan
    written = _write_files(options, project, plan, for_git)
    if as_text:
        emit(plan_text(plan, diff=not options.no_diff))
    verification = options.run(project, plan) if options.verify else None
    failed = verification is not None and verification.failed
    if applied := options.apply and not failed and bool(plan.changes):
        apply_changes(root, plan.changes, plan.title)

    if not as_text:
        emit(to_json(plan_document(for_git, verification, applied)))
    else:
        if verification:
            emit(f"\n{verification_text(verification)}")
        emit("\n".join(["", *written, _outcome(plan, applied, failed)]))
    return EXIT_VERIFICATION_FAILED if failed else 0


def applied_text(plan: Plan) -> str:
    return f"Changed {counted(len(plan.changes), 'file')}; nothing is staged. `{command_line('undo')}` takes this back."


def _check_usage(options: RefactoringOptions) -> None:
    if options.verify:
        options.required_build_dir()
    elif options.build_dir or options.tblgen or options.thorough or options.jobs:
        raise InputError("--build-dir, --tblgen, --thorough and --jobs go with --verify")


def _write_files(options: RefactoringOptions, project: Project, plan: Plan, for_git: Plan) -> list[str]:
    notes = []
    if options.patch:
        replace_file(options.patch, git_patch(for_git.changes))
        notes.append(f"Wrote {options.patch}, for `git apply`.")
    if options.plan:
        save_plan(plan, options.plan)
        notes.append(f"Wrote {options.plan}, for `{command_line('apply')}`.")
    if options.series:
        from pipeline_planner._render.text.mailbox import configured_author, mailbox

        replace_file(options.series, mailbox(for_git, configured_author(project.source.root)))
        notes.append(f"Wrote {options.series}, for `git am`.")
    return notes


def _outcome(plan: Plan, applied: bool, failed: bool) -> str:
    if applied:
        return applied_text(plan)
    if failed:
        return "The plan failed to verify; the work tree is unchanged."
    return "The work tree is unchanged; --apply changes it." if plan.changes else "There is nothing to change."
