"""`rename-flag`: gives the flag of an option, a pass or a pipeline another name.

cl::opt<bool> clFoo("a-foo");   ->   cl::opt<bool> clFoo("a-bar");
test/foo.mlir: --a-foo          ->   test/foo.mlir: --a-bar
"""

from pipeline_planner._base.errors import InputError, Refusal, RefusalKind
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.flags import find_flag, flag_named
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.steps import Setting
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.finish import finish, require_refactorable
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.requests.rename_flag import RenameFlag
from pipeline_planner._refactor.steps.flags.aliases import keep_old_flags
from pipeline_planner._refactor.steps.flags.definitions import definitions_in
from pipeline_planner._refactor.steps.flags.renaming import rename_flags
from pipeline_planner._refactor.steps.options.batch import EditBatch
from pipeline_planner._refactor.steps.options.structs import renaming


def rename_flag(project: Project, request: RenameFlag, trial: bool = False) -> Plan:
    require_refactorable(project)
    old, new = request.old.lstrip("-"), request.new.lstrip("-")
    option = flag_named(project, old)
    if not (option or old in pass_index(project).by_flag or _is_pipeline(project, old)):
        old = (option := find_flag(project, old)).ref.name
    if old == new:
        raise InputError(f"{old} has that name already")
    if "-" not in old:
        reason = f"{old} is a plain word, so its mentions cannot be told from other text; rename it by hand"
        raise Refusal(RefusalKind.UNSUPPORTED, reason, [str(option.location)] if option else [])
    draft = Draft(project)
    if option:
        _join_pieces(draft, option)
    rename_flags(draft, {old: new})
    if request.deprecate:
        keep_old_flags(draft)
    return finish(draft, f"Rename {old} to {new}", request.allow, trial)


def _is_pipeline(project: Project, name: str) -> bool:
    return any(pipeline.kind == "registered" and pipeline.name == name for pipeline in pipelines(project).all)


def _join_pieces(draft: Draft, flag: Setting) -> None:
    """A name that is written as several strings is not found as a word."""
    batch = EditBatch(draft)
    for found in definitions_in(batch.file(flag.location.path)):
        if found.flag == flag.ref.name and found.literal.type == "concatenated_string":
            batch.add(found.file.path, renaming(found.literal, f'"{found.flag}"'))
    batch.apply()
