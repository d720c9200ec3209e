"""`remove-pass`: deletes passes, and everything that only they used.

def FooPass, Foo.cpp, test/foo.mlir           ->   (gone, with their build entries and deps)
static cl::opt<bool> clFoo("a-enable-foo");   ->   (gone)
if (clFoo) pm.addPass(createFooPass());       ->   (gone)
test/both.mlir: --a-foo --a-bar               ->   test/both.mlir: --a-bar
"""

import re
from collections.abc import Iterator, Sequence

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import Span, encode
from pipeline_planner._base.naming import listed
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.cpp.entities import entities
from pipeline_planner._model.cpp.sources import files_mentioning
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.passes.names import definition_macro
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.sites import call_sites
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.finish import finish, require_refactorable
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.requests.remove_pass import RemovePass
from pipeline_planner._refactor.steps.calls.builder_files import call_file, option_flag
from pipeline_planner._refactor.steps.calls.pass_calls import remove_calls
from pipeline_planner._refactor.steps.calls.unused_code import cut_out
from pipeline_planner._refactor.steps.cpp.declaration_moves import DeclarationMover, names_of
from pipeline_planner._refactor.steps.flags.removal import remove_flags, remove_tests
from pipeline_planner._refactor.steps.passes.documentation import warn_of_pass_pages
from pipeline_planner._refactor.steps.passes.owned_code import code_owned_by
from pipeline_planner._refactor.steps.passes.records import remove_record
from pipeline_planner._refactor.steps.passes.registration import remove_emptied_group
from pipeline_planner._refactor.steps.passes.sections import undeclare_pass, without_pass_macros
from pipeline_planner._refactor.steps.stages.options import remove_unread_options, warn_of_unread_flags
from pipeline_planner._syntax.cpp.parsed import Node, declared_name, parts
from pipeline_planner._syntax.cpp.pass_calls.chains import descendants, plain_call
from pipeline_planner._syntax.cpp.pass_calls.selection import statement_selections
from pipeline_planner._syntax.cpp.text import is_banner, with_blank_line

_COMMENT_BEFORE_NOTHING = re.compile(rb"(?m)^(?:[ \t]*//[^\n]*\n)++(?=[ \t]*[\r\n}])")


def remove_pass(project: Project, request: RemovePass, trial: bool = False) -> Plan:
    require_refactorable(project)
    if not request.passes:
        raise InputError("name at least one pass to remove")
    passes = list(dict.fromkeys(map(pass_index(project).find, request.passes)))
    draft = Draft(project)
    options = remove_calls(draft, passes)
    _remove_registrations(draft, passes)
    options |= _remove_code(draft, passes)
    for pass_ in passes:
        if not pass_.hand_written:
            remove_record(draft, pass_)
            draft.step(f"Delete the record {pass_.name}", "TableGen would register a pass that has no code")
            undeclare_pass(draft, pass_)
            remove_emptied_group(draft, pass_)
    warn_of_pass_pages(draft, (pass_.definition.path for pass_ in passes))
    flags = {pass_.flag for pass_ in passes if pass_.flag}
    remove_tests(draft, flags)
    remove_flags(draft, flags | options)
    settings = [setting for pass_ in passes for site in call_sites(project, pass_) for setting in site.reads]
    remove_unread_options(draft, settings)
    warn_of_unread_flags(draft, settings)
    if options:
        draft.warn(f"users can no longer pass {listed((f'--{flag}' for flag in sorted(options)), most=12)}")
    _tidy_comments(draft, passes)
    return finish(draft, f"Remove {listed(pass_.name for pass_ in passes)}", request.allow, trial)


def _remove_registrations(draft: Draft, passes: Sequence[Pass]) -> None:
    """Statements that only make a pass known: `PassRegistration<Foo>();`, `registerFooPass();`, `createFooPass();`."""
    for pass_ in passes:
        if sum(other.name == pass_.name for other in pass_index(draft.base).all) > 1:
            continue
        factory = pass_.factory.rpartition("::")[2] or f"create{pass_.name}"
        words = list(filter(None, (pass_.class_name, f"register{pass_.name}", f"register{pass_.name}Pass", factory)))
        for path in files_mentioning(draft.project, *words):
            file = call_file(draft, path)
            statements = [node for node in descendants(file.root) if _registered_by(node) in words]
            cut_out(draft, file, statement_selections(file, statements))


def _registered_by(statement: Node) -> str:
    """The function that a statement calls with no arguments, or the class that it names in a `PassRegistration`."""
    declarators = statement.children_by_field_name("declarator") if statement.type == "declaration" else []
    is_plain = [node.type for node in declarators] == ["identifier"]
    written = statement.child_by_field_name("type") if is_plain else plain_call(statement)
    named = declared_name(written)
    if written and named and named.name == "PassRegistration":
        arguments = next((parts(node) for node in descendants(written) if node.type == "template_argument_list"), [])
        named = declared_name(arguments[0].child_by_field_name("type")) if len(arguments) == 1 else None
    elif is_plain:
        return ""
    return named.name if named else ""


def _remove_code(draft: Draft, passes: Sequence[Pass]) -> set[str]:
    """Returns the flags of the options that were declared in it."""
    project, short = draft.project, draft.base.profile.short
    wanted = {(pass_.name, pass_.definition.path) for pass_ in passes}
    current = [p for p in pass_index(project).all if (p.name, p.definition.path) in wanted and p.source]
    owned = code_owned_by(project, current, removing=True)
    owned_parts = owned.parts(project)
    declared = [*owned_parts, *(part for path in owned.whole_sources for part in entities(project).in_file(path))]
    options = {option_flag(draft.text(part.path), part.declaration) for part in declared} - {""}
    mover = DeclarationMover(draft)
    mover.remove(part for part in owned_parts if part.path not in owned.whole_sources)
    for path in owned.whole_sources:
        draft.delete(path)
        draft.step(f"Delete {short(path)}", "it implements only what is removed")
    for path in dict.fromkeys(part.path for part in owned_parts if part.path not in owned.whole_sources):
        own = names_of(
            entity for entity in owned.own if path in {part.path for part in entities(project).parts(entity)}
        )
        draft.step(f"Delete {listed(own, most=8)} from {short(path)}", "nothing else uses this")
    mover.commit()
    macros = {definition_macro(pass_.name) for pass_ in passes}
    for path in owned.split_sources:
        draft.edit(path, without_pass_macros(draft, path, macros) if path in draft else [])
    return options


def _tidy_comments(draft: Draft, passes: Sequence[Pass]) -> None:
    remaining = {pass_.name for pass_ in pass_index(draft.project).all}
    for name in (pass_.name for pass_ in passes if pass_.name not in remaining and pass_.name.endswith("Pass")):
        word = re.compile(rb"\b%s\b" % encode(name))
        paths = files_mentioning(draft.project, name)
        for path in paths:
            draft.edit(path, [Edit(*span) for span in _comments_left_alone(draft, path, word)])
        found = (draft.location(path, each.start()) for path in paths for each in word.finditer(draft.text(path)))
        if places := [draft.base.profile.short(str(place)) for place in found]:
            draft.warn(f"comments still speak of {name}, at {listed(places, most=8)}")


def _comments_left_alone(draft: Draft, path: str, word: re.Pattern[bytes]) -> Iterator[Span]:
    """The comments that name the pass, and have no code directly under them that they could be about."""
    data = draft.text(path)
    for comment in _COMMENT_BEFORE_NOTHING.finditer(data):
        if word.search(comment[0]) and comment.start() > 0 and not any(map(is_banner, comment[0].splitlines())):
            yield with_blank_line(data, Span(*comment.span()))
