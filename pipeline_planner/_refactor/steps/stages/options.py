"""Removes the fields of a stage's options struct that nothing reads once some calls are gone."""

from collections.abc import Iterable, Iterator

from pipeline_planner._base.locations import Span, encode
from pipeline_planner._base.naming import listed
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import files_mentioning, outline
from pipeline_planner._model.cpp.symbols import symbols
from pipeline_planner._model.flags.lit_tests import lit_tests
from pipeline_planner._pipelines.flags import option_chain
from pipeline_planner._pipelines.steps import Setting
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.calls.builder_files import call_file, quoted
from pipeline_planner._refactor.steps.calls.unused_code import cut_out
from pipeline_planner._syntax.cpp.namespaces import scope_at
from pipeline_planner._syntax.cpp.parsed import Node, parts
from pipeline_planner._syntax.cpp.pass_calls.chains import CallFile, ancestors, descendants, string_of
from pipeline_planner._syntax.cpp.pass_calls.cutting import deletion, tidied
from pipeline_planner._syntax.cpp.pass_calls.effects import effects_of
from pipeline_planner._syntax.cpp.pass_calls.selection import statement_selections
from pipeline_planner._syntax.cpp.pass_calls.variables import type_of, use_of, words_in
from pipeline_planner._syntax.cpp.text import comment_above

_SEPARATORS = str.maketrans(dict.fromkeys("\"'=,(){}", " "))


def remove_unread_options(draft: Draft, settings: Iterable[Setting]) -> None:
    """Deletes the options that nothing reads, with the assignments to them. The flag that set one may have users, so
    that is only pointed out."""
    for setting in dict.fromkeys(each for each in settings if each.ref.kind == "option"):
        struct, _, field = setting.variable.rpartition("::")
        header, project = setting.location.path, draft.project
        users = (path for path in files_mentioning(project, field) if header in include_graph(project).reached(path))
        files = [call_file(draft, path) for path in users]
        accesses = {file: list(_accesses(draft, file, struct, field)) for file in files}
        writes = {file: list(filter(None, map(_assignment_to, found))) for file, found in accesses.items()}
        is_read = any(len(writes[file]) < len(found) for file, found in accesses.items())
        if is_read or not _delete_field(draft, setting, files, writes):
            continue
        draft.step(f"Delete the pipeline option {setting.ref.name}, and what sets it", "only the removed calls read it")
        for location, text in option_chain(draft.base, setting):
            if text.startswith("--"):
                draft.warn(f"{location}: {text}, which no longer decides {setting.ref.name}; see if it is still needed")


def warn_of_unread_flags(draft: Draft, settings: Iterable[Setting]) -> None:
    """A field that a compiler flag is bound to is part of the compiler's interface, so it is only pointed out."""
    for setting in dict.fromkeys(each for each in settings if each.ref.kind != "option"):
        struct, _, field = setting.variable.rpartition("::")
        files = [call_file(draft, path) for path in files_mentioning(draft.project, field)] if struct else []
        mentions = [(f, span) for f in files for word, span in words_in(f, Span(0, len(f.data))) if word == field]
        flags = list(filter(None, (_flag_bound_at(*mention) for mention in mentions)))
        if flags and len(mentions) == len(flags) + 1:
            draft.warn(f"{setting.location}: nothing reads {field} any more, so --{flags[0]} has no effect")


def _delete_field(draft: Draft, setting: Setting, files: list[CallFile], writes: dict[CallFile, list[Node]]) -> bool:
    if tests := [
        path
        for path, test in lit_tests(draft.project).items()
        if any(setting.ref.name in command.text.translate(_SEPARATORS).split() for command in test.commands)
    ]:
        shown = listed(map(draft.base.profile.short, tests))
        draft.warn(
            f"nothing reads the pipeline option {setting.ref.name} any more; it stays, since {shown} may pass it"
        )
        return False
    for file, statement in [(each, statement) for each in files for statement in writes[each]]:
        if effects := effects_of(file, parts(parts(statement)[0])[-1]):
            place, code = draft.location(file.path, statement.start_byte), quoted(file, effects[0].node)
            cause = f"{code}, which sets it, may have another effect"
            draft.warn(
                f"{place}: nothing reads the pipeline option {setting.ref.name} any more; it stays, since {cause}"
            )
            return False
    for file in files:
        cut_out(draft, file, statement_selections(file, writes[file]), keep_options=True)
    file = call_file(draft, setting.location.path)
    lines = (deletion(file, comment_above(file.data, n.start_byte), n.end_byte) for n in _declarations(file, setting))
    draft.edit(file.path, tidied(file.data, list(lines)))
    return True


def _flag_bound_at(file: CallFile, mention: Span) -> str:
    """The flag, when the mention is the `field` of `binder.opt<T>("flag", field)`."""
    leaf = file.root.descendant_for_byte_range(*mention)
    before = leaf.prev_named_sibling if leaf and leaf.parent and leaf.parent.type == "argument_list" else None
    return string_of(before) if before else ""


def _accesses(draft: Draft, file: CallFile, struct: str, field: str) -> Iterator[Node]:
    """Each mention of the field's name, but for its declarations and for members of variables of another type.

    Where the variable is known to be the struct, it is the whole `variable.field`.
    """
    for leaf in descendants(file.root):
        if leaf.type not in ("field_identifier", "identifier") or file.text(leaf) != encode(field) or not leaf.parent:
            continue
        owner = leaf.parent.child_by_field_name("argument") if leaf.parent.type == "field_expression" else None
        declaration = use_of(owner).declaration if owner and owner.type == "identifier" else None
        if declaration:
            scope = scope_at(outline(draft.project, file.path).namespaces, leaf.start_byte)
            types = symbols(draft.project).resolve(file.path, scope, type_of(declaration))
            if any(found.qualified == struct for found in types):
                yield leaf.parent
            elif not types or any(found.kind != "class" for found in types):
                yield leaf
        elif leaf.parent.type != "field_declaration":
            yield leaf


def _assignment_to(access: Node) -> Node | None:
    """The statement `access = value;`."""
    assignment = access.parent
    if assignment and assignment.type == "assignment_expression" and assignment.child_by_field_name("left") == access:
        statement = assignment.parent
        if access.type == "field_expression" and statement and statement.type == "expression_statement":
            return statement
    return None


def _declarations(file: CallFile, setting: Setting) -> Iterator[Node]:
    struct, field = map(encode, setting.variable.split("::")[-2:])
    for leaf in descendants(file.root):
        if leaf.type == "field_identifier" and file.text(leaf) == field and leaf.parent:
            owner = next(filter(None, (outer.child_by_field_name("name") for outer in ancestors(leaf))), None)
            if leaf.parent.type == "field_declaration" and owner and file.text(owner) == struct:
                yield leaf.parent
