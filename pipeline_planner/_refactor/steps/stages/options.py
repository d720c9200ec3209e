"""Removes the fields of a stage's options struct that nothing reads once some calls are gone."""

from collections.abc import Iterable

from pipeline_planner._base.locations import Span
from pipeline_planner._base.naming import listed
from pipeline_planner._model.cpp.sources import files_mentioning
from pipeline_planner._model.flags.lit_tests import lit_tests
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.flags import option_chain
from pipeline_planner._pipelines.steps import Setting
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.calls.builder_files import call_file, quoted
from pipeline_planner._refactor.steps.calls.unused_code import cut_out
from pipeline_planner._refactor.steps.options.batch import EditBatch
from pipeline_planner._refactor.steps.options.structs import Struct, accesses, delete_field, fields_of, option_name
from pipeline_planner._syntax.cpp.parsed import parts
from pipeline_planner._syntax.cpp.pass_calls.chains import CallFile, string_of
from pipeline_planner._syntax.cpp.pass_calls.effects import effects_of
from pipeline_planner._syntax.cpp.pass_calls.selection import statement_selections
from pipeline_planner._syntax.cpp.pass_calls.variables import words_in

_SEPARATORS = str.maketrans(dict.fromkeys("\"'=,(){}", " "))


def remove_unread_options(draft: Draft, settings: Iterable[Setting]) -> None:
    """Deletes the options that nothing reads, with the assignments to them. The flag that set one may have users, so
    that is only pointed out."""
    for setting in dict.fromkeys(each for each in settings if each.ref.kind == "option"):
        struct, _, field = setting.variable.rpartition("::")
        if not remove_if_unread(draft, Struct(struct, setting.location.path), field):
            continue
        draft.step(f"Delete the pipeline option {setting.ref.name}, and what sets it", "only the removed calls read it")
        for location, text in option_chain(draft.base, setting):
            if text.startswith("--"):
                draft.warn(f"{location}: {text}, which no longer decides {setting.ref.name}; see if it is still needed")


def remove_if_unread(draft: Draft, struct: Struct, field: str, keep_for_tests: bool = True) -> bool:
    """Deletes a field and the assignments to it, unless code reads it or a test passes it. Says whether it is gone."""
    batch = EditBatch(draft)
    declaration = fields_of(batch, struct).get(field) if struct.path in draft else None
    found = accesses(batch, struct, field) if declaration else []
    writes = [(access.file, access.assignment) for access in found if access.is_certain and access.assignment]
    if declaration is None or len(writes) < len(found):
        return False
    option = string_of(option_name(declaration) or declaration)
    unread = f"nothing reads the pipeline option {option or field} any more; it stays, since"
    if keep_for_tests and (tests := tests_passing(draft.project, option)):
        draft.warn(f"{unread} {listed(map(draft.base.profile.short, tests))} may pass it")
        return False
    for file, statement in writes:
        if effects := effects_of(file, parts(parts(statement)[0])[-1]):
            place, code = draft.location(file.path, statement.start_byte), quoted(file, effects[0].node)
            draft.warn(f"{place}: {unread} {code}, which sets it, may have another effect")
            return False
    for file in dict.fromkeys(file for file, _ in writes):
        own = [statement for other, statement in writes if other is file]
        cut_out(draft, file, statement_selections(file, own), keep_options=True)
    delete_field(batch := EditBatch(draft), struct, field)
    batch.apply()
    return True


def tests_passing(project: Project, option: str) -> list[str]:
    """The tests whose commands have the name of a pipeline option as a word."""
    tests = lit_tests(project).items() if option else ()
    return [path for path, test in tests if any(option in c.text.translate(_SEPARATORS).split() for c in test.commands)]


def warn_of_unread_flags(draft: Draft, settings: Iterable[Setting]) -> None:
    """A field that a compiler flag is bound to is part of the compiler's interface, so it is only pointed out."""
    for setting in dict.fromkeys(each for each in settings if each.ref.kind != "option"):
        struct, _, field = setting.variable.rpartition("::")
        files = [call_file(draft, path) for path in files_mentioning(draft.project, field)] if struct else []
        mentions = [(f, span) for f in files for word, span in words_in(f, Span(0, len(f.data))) if word == field]
        flags = list(filter(None, (_flag_bound_at(*mention) for mention in mentions)))
        if flags and len(mentions) == len(flags) + 1:
            draft.warn(f"{setting.location}: nothing reads {field} any more, so --{flags[0]} has no effect")


def _flag_bound_at(file: CallFile, mention: Span) -> str:
    """The flag, when the mention is the `field` of `binder.opt<T>("flag", field)`."""
    leaf = file.root.descendant_for_byte_range(*mention)
    before = leaf.prev_named_sibling if leaf and leaf.parent and leaf.parent.type == "argument_list" else None
    return string_of(before) if before else ""
