"""Takes a flag that no longer exists out of tests, scripts and build files."""

import re
from collections.abc import Collection

from pipeline_planner._base.locations import Span, decode, encode, line_start, whole_lines
from pipeline_planner._base.naming import listed
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.components import components
from pipeline_planner._model.file_kinds import CPP_SUFFIXES, SOURCE_SUFFIXES
from pipeline_planner._model.lit_tests import lit_tests, tests_running
from pipeline_planner._model.passes import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.catalog import upstream_flags
from pipeline_planner._profiles.lifecycle import Lifecycle
from pipeline_planner._refactor.draft import Draft
from pipeline_planner._refactor.steps.flags import DEBUG_TYPE, USES_DEBUG_TYPE, current_mentions
from pipeline_planner._refactor.steps.lit_tests import is_about, is_pipeline, unshared_data
from pipeline_planner._syntax.cpp.text import with_blank_line
from pipeline_planner._syntax.lit.flag_text import argument_span, pipeline_entry_span
from pipeline_planner._syntax.lit.run_lines import Command

# Taking a word out of a sentence would leave it meaningless.
_PROSE_SUFFIXES = (".md", ".rst", ".td", *CPP_SUFFIXES)
_EMPTY_LINE = re.compile(rb"\s*(?://\s*RUN:\s*\\|\\)?\s*")


def remove_tests(draft: Draft, flags: Collection[str]) -> None:
    """Deletes the tests that are only there for these passes, and in the others the commands that run only them."""
    base = draft.base
    running = sorted({test for flag in flags for test in tests_running(base, flag)})
    spent = {test: [c for c in lit_tests(base)[test].commands if _runs_only(base, c, flags)] for test in running}
    gone = [test for test in running if _is_spent(base, test, flags, spent[test])]
    kept = set(running).difference(gone)
    for path in [*gone, *sorted(unshared_data(base, gone))]:
        draft.delete(path)
        draft.step(f"Delete {base.profile.short(path)}", "it is there to test what is removed")
    for test in sorted(kept):
        draft.edit(test, [Edit(*command.span) for command in spent[test]])
    if kept:
        names = listed(map(base.profile.short, sorted(kept)))
        draft.warn(
            f"these tests also run other passes and stay; check what they expect without the removed one: {names}"
        )


def remove_flags(draft: Draft, flags: Collection[str]) -> None:
    """From command lines, lists of arguments and textual pipelines. What is left, a person has to reword."""
    edited = []
    for path in current_mentions(draft.project, flags) if flags else ():
        _retire_debug_type(draft, path, flags)
        before = draft.text(path)
        while not path.endswith(_PROSE_SUFFIXES) and (edit := _next_removal(draft.text(path), flags)):
            draft.edit(path, [edit])
        edited += [draft.base.profile.short(path)] if draft.text(path) != before else []
    if edited:
        draft.step(f"Stop passing the removed flags in {listed(edited)}", "a tool rejects a flag that it does not know")
    for mentions in current_mentions(draft.project, flags).values() if flags else ():
        draft.warn(f"{mentions[0].location} still speaks of {mentions[0].flag}")


def _retire_debug_type(draft: Draft, path: str, flags: Collection[str]) -> None:
    """One that is a removed flag goes if nothing logs under it, and else becomes the flag of the file's own pass."""
    data, short = draft.text(path), draft.base.profile.short(path)
    found = DEBUG_TYPE.search(data) if path.endswith(SOURCE_SUFFIXES) else None
    if not found or decode(found[1]) not in flags:
        return
    if USES_DEBUG_TYPE.isdisjoint(words := re.findall(r"\w+", decode(data))) and words.count("DEBUG_TYPE") == 1:
        draft.edit(path, [Edit(*with_blank_line(data, whole_lines(data, Span(*found.span()))))])
        draft.step(f"Delete DEBUG_TYPE from {short}", "it is a removed flag, and nothing here logs")
    elif own := [pass_.flag for pass_ in pass_index(draft.project).in_source(path) if pass_.flag]:
        draft.edit(path, [Edit(*found.span(1), encode(own[0]))])
        draft.step(f"Set DEBUG_TYPE to {own[0]} in {short}", "it was a removed flag")


def _next_removal(data: bytes, flags: Collection[str]) -> Edit | None:
    names = b"|".join(re.escape(flag.encode()) for flag in sorted(flags))
    for found in re.finditer(rb"(?<!\w)(?<!\w-)(?:%s)(?![\w]|-\w)" % names, data):
        word = Span(*found.span())
        if span := argument_span(data, word) or pipeline_entry_span(data, word):
            lines = whole_lines(data, span)
            rest = data[lines.start : span.start] + data[span.end : lines.end]
            is_continued = data[line_start(data, max(lines.start - 1, 0)) : lines.start].rstrip().endswith(b"\\")
            return Edit(*lines) if _EMPTY_LINE.fullmatch(rest) and (rest.strip() or not is_continued) else Edit(*span)
    return None


def _is_spent(project: Project, test: str, flags: Collection[str], spent: Collection[Command]) -> bool:
    """It runs nothing else; or it is the pass's own test, whose other passes only prepare or digest the IR."""
    others = [c for c in lit_tests(project)[test].commands if c not in spent and _passes_run(project, c)]
    homes = {pass_index(project).by_flag[flag].component for flag in flags}
    is_own = components(project).of(test) in homes and is_about(project, test, flags)
    return not others or (is_own and all(_passes_run(project, command) & set(flags) for command in others))


def _passes_run(project: Project, command: Command) -> set[str]:
    known = pass_index(project).by_flag.keys() | upstream_flags()
    run = {use.flag for use in command.flags if use.in_pipeline or use.flag in known or is_pipeline(use.flag)}
    return run - set(project.profile.table(Lifecycle).cleanup_flags)


def _runs_only(project: Project, command: Command, flags: Collection[str]) -> bool:
    return any(use.flag in flags for use in command.flags) and _passes_run(project, command) <= set(flags)
