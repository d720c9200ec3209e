"""The options and the flow that every refactoring command shares."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Group, Parameter, validators

from pipeline_planner._base.commands import command_line
from pipeline_planner._base.errors import InputError
from pipeline_planner._base.files import replace_file
from pipeline_planner._base.naming import counted
from pipeline_planner._cli.opt_options import OPT, TRYING, OptOptions, print_tool_warnings
from pipeline_planner._cli.options import TextOrJson, WorkingTree
from pipeline_planner._edits.patch import git_patch
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.affected_tests import command_for_tests
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.engine.plan_file import save_plan
from pipeline_planner._refactor.engine.stored_form import as_git_stores
from pipeline_planner._render.documents.encoding import to_json
from pipeline_planner._render.text.plan import plan_text
from pipeline_planner._render.text.terminal import emit
from pipeline_planner._render.text.verification import verification_text
from pipeline_planner._source.journal import apply_changes
from pipeline_planner._source.sparse import require_checked_out, sparse_advice
from pipeline_planner._verify.outcome import Verification

if TYPE_CHECKING:
    from pipeline_planner._experiments.trying import Experiment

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
class RefactoringOptions(VerifyOptions, OptOptions):
    apply: Annotated[bool, _output("Change the work tree. `planner undo` takes that back.")] = False
    patch: Annotated[Path | None, _output("Write a patch for `git apply`.")] = None
    plan: Annotated[Path | None, _output("Write the plan for `planner apply` and `planner verify`.")] = None
    series: Annotated[Path | None, _output("Write commits for `git am`, one for each refactoring.")] = None
    no_diff: Annotated[bool, _output("Print the plan without its diff.")] = False
    verify: Annotated[bool, _verifying("Check the plan with your toolchain. One that fails is not applied.")] = False
    try_: Annotated[
        bool,
        Parameter(name="--try", group=TRYING, help="Run the old and the new order, as `planner try` does."),
    ] = False
    try_input: Annotated[
        tuple[Path, ...],
        Parameter(group=TRYING, help="An MLIR file for --try. By default, the lit tests of the changed pipelines."),
    ] = ()
    format: TextOrJson = "text"

    def experiment(self, project: Project, plan: Plan) -> "Experiment":
        from pipeline_planner._experiments.trying import try_plan
        from pipeline_planner._pipelines.settings import assignments

        flags, options = assignments(self.flags), assignments(self.options)
        return try_plan(project, plan, self.tool, self.try_input, (), flags, options)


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
    experiment = options.experiment(project, plan) if options.try_ else None
    print_tool_warnings(experiment.warnings if experiment else ())
    failed = verification is not None and verification.failed
    tests = ""
    if applied := options.apply and not failed and bool(plan.changes):
        tests = command_for_tests(project, plan, options.build_dir)
        apply_changes(root, plan.changes, plan.title)

    if not as_text:
        from pipeline_planner._render.documents.plan import plan_document

        emit(to_json(plan_document(for_git, verification, applied, experiment, tests)))
    else:
        if verification:
            emit(f"\n{verification_text(verification)}")
        if experiment:
            from pipeline_planner._render.text.experiments import trials_text

            emit(f"\n{trials_text(experiment)}")
        emit("\n".join(["", *written, applied_text(plan, tests) if applied else _outcome(plan, failed)]))
    return EXIT_VERIFICATION_FAILED if failed else 0


def applied_text(plan: Plan, test_command: str) -> str:
    changed = f"Changed {counted(len(plan.changes), 'file')}; nothing is staged."
    return f"{changed} `{command_line('undo')}` takes this back.\nTo run the tests that it affects:\n  {test_command}"


def _check_usage(options: RefactoringOptions) -> None:
    if options.verify:
        options.required_build_dir()
    elif options.tblgen or options.thorough or options.jobs or (options.build_dir and not options.apply):
        raise InputError("--build-dir, --tblgen, --thorough and --jobs go with --verify")
    if not options.try_ and (options.try_input or options.tool != OPT.tool or options.flags or options.options):
        raise InputError("--try-input, --opt, --opt-arg, --set, --option and --timeout go with --try")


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


def _outcome(plan: Plan, failed: bool) -> str:
    if failed:
        return "The plan failed to verify; the work tree is unchanged."
    return "The work tree is unchanged; --apply changes it." if plan.changes else "There is nothing to change."
