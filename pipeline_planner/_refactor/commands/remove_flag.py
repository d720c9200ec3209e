"""`remove-flag`: fixes a flag at one value, and deletes it with the code that can no longer run.

static cl::opt<bool> clFoo("a-foo", cl::init(true));   ->   (gone)
if (clFoo) addFoo(pm); else addBar(pm);                ->   addFoo(pm);
test/foo.mlir: --a-foo --cse                           ->   test/foo.mlir: --cse
"""

from collections.abc import Collection

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import decode, encode
from pipeline_planner._base.naming import listed
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.cpp.sources import outline
from pipeline_planner._model.file_kinds import CPP_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines import terms
from pipeline_planner._pipelines.flags import flag_named
from pipeline_planner._pipelines.settings import parse_value
from pipeline_planner._pipelines.steps import Setting
from pipeline_planner._pipelines.terms import Term
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.finish import finish, require_refactorable
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.requests.remove_flag import RemoveFlag
from pipeline_planner._refactor.steps.calls.builder_files import option_flag
from pipeline_planner._refactor.steps.calls.pass_calls import warn_of_tests
from pipeline_planner._refactor.steps.flags.definitions import (
    FlagDefinition,
    aliases_of,
    definition_of,
    definitions_in,
    required_flag,
)
from pipeline_planner._refactor.steps.flags.removal import remove_flags
from pipeline_planner._refactor.steps.flags.renaming import current_mentions
from pipeline_planner._refactor.steps.flags.retiring import delete_definitions, retire_field, retire_variable
from pipeline_planner._refactor.steps.options.batch import EditBatch
from pipeline_planner._syntax.lit.flag_text import value_given


def remove_flag(project: Project, request: RemoveFlag, trial: bool = False) -> Plan:
    require_refactorable(project)
    batch = EditBatch(draft := Draft(project))
    if alias := _alias_named(batch, request.flag.lstrip("-")):
        return _remove_alias(batch, *alias, request, trial)
    flag = required_flag(project, request.flag, "remove-pass deletes it")
    definition, name = definition_of(batch, flag), flag.ref.name
    value = _value(flag, request.value)
    names = {name, *(alias.flag for alias in aliases_of(definition))}
    draft.step(f"Fix --{name} at {terms.describe(value)}", "what reads it is folded, and what cannot run is deleted")
    (retire_field if definition.is_bound else retire_variable)(draft, flag, value)
    if others := _dropped_options(draft) - names:
        draft.warn(f"only deleted code read {listed(f'--{other}' for other in sorted(others))}, which goes too")
    _warn_of_other_values(draft, flag, names, value)
    if value != flag.default:
        warn_of_tests(draft, [(path, range(len(project.read(path)))) for path in _edited_cpp(draft)])
    remove_flags(draft, names | others)
    return finish(draft, f"Remove --{name}", request.allow, trial)


def _alias_named(batch: EditBatch, name: str) -> tuple[FlagDefinition, str] | None:
    """The definition of a flag that is only another name, with the flag that it stands for."""
    project = batch.draft.project
    setting = flag_named(project, name)
    if setting and setting.deprecation is not None and setting.aliases:
        current = (flag_named(project, other) for other in setting.aliases)
        names = [other.ref.name for other in current if other and other.deprecation is None]
        return definition_of(batch, setting), (names or setting.aliases)[0]
    paths = (path for path in current_mentions(project, [name]) if path.endswith(CPP_SUFFIXES) and not setting)
    variables = (found for path in paths for found in definitions_in(batch.file(path)) if not found.is_bound)
    return next(((alias, own.flag) for own in variables for alias in aliases_of(own) if alias.flag == name), None)


def _remove_alias(batch: EditBatch, alias: FlagDefinition, current: str, request: RemoveFlag, trial: bool) -> Plan:
    draft, name = batch.draft, alias.flag
    if request.value is not None:
        raise InputError(f"--{name} is only another name of --{current}, so it takes no --value")
    delete_definitions(batch, [alias])
    batch.apply()
    for path, mentions in current_mentions(draft.project, [name]).items():
        draft.edit(path, [Edit(*mention.span, encode(current)) for mention in mentions])
    draft.step(f"Delete the alias --{name}", f"--{current} stays, and takes its place in tests and scripts")
    return finish(draft, f"Remove --{name}", request.allow, trial)


def _value(flag: Setting, given: str | None) -> Term:
    if given is not None:
        return parse_value(flag, given)
    if any(value != flag.default for _, value in flag.levels):
        raise InputError(f"the default of --{flag.ref.name} depends on the optimisation level; give --value")
    if not terms.is_constant(flag.default):
        raise InputError(f"the default of --{flag.ref.name} is {terms.describe(flag.default)}; give --value")
    return flag.default


def _edited_cpp(draft: Draft) -> list[str]:
    return [path for path in draft.changes().written if path.endswith(CPP_SUFFIXES)]


def _dropped_options(draft: Draft) -> set[str]:
    before, after = (
        {option_flag(tree.read(path), d) for path in _edited_cpp(draft) for d in outline(tree, path).declarations}
        for tree in (draft.base, draft.project)
    )
    return before - after - {""}


def _warn_of_other_values(draft: Draft, flag: Setting, names: Collection[str], value: Term) -> None:
    """Names the tests and scripts that give the flag another value, or one that cannot be read."""
    base, places = draft.base, []
    for path, mentions in current_mentions(base, names).items():
        for mention in () if path.endswith((*CPP_SUFFIXES, ".md")) else mentions:
            given = value_given(base.read(path), mention.span)
            try:
                is_same = parse_value(flag, decode(given)) == value
            except InputError:
                is_same = False
            places += [] if is_same else [f"{base.profile.short(path)}:{mention.line}"]
    if places:
        other = f"these set --{flag.ref.name} to another value than {terms.describe(value)}"
        draft.warn(f"{other}, so update or delete them: {listed(places, most=40)}")
