"""Takes a flag that no longer exists out of tests, scripts and build files."""

import re
from collections.abc import Collection

from pipeline_planner._base.locations import Span, decode, encode, line_start, whole_lines
from pipeline_planner._base.naming import listed
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.cpp.macros import USES_DEBUG_TYPE
from pipeline_planner._model.file_kinds import BAZEL_FILES, CMAKE_FILE, CPP_SUFFIXES, SOURCE_SUFFIXES, TEST_SUFFIX
from pipeline_planner._model.flags.lit_tests import lit_tests, tests_running
from pipeline_planner._model.flags.mentions import stems_of
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.catalog import upstream_flags
from pipeline_planner._profiles.lifecycle import Lifecycle
from pipeline_planner._profiles.passes import Passes
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.flags.renaming import DEBUG_TYPE, current_mentions
from pipeline_planner._refactor.steps.tests.lit_tests import is_about, is_pipeline, is_test_of, unshared_data
from pipeline_planner._syntax.cpp.text import with_blank_line
from pipeline_planner._syntax.lit.flag_removal import Script
from pipeline_planner._syntax.lit.flag_text import pipeline_entry_span
from pipeline_planner._syntax.lit.flag_words import flag_words
from pipeline_planner._syntax.lit.run_lines import RunLine, read_lit
from pipeline_planner._syntax.lit.script_words import Language

# Taking a word out of a sentence would leave it meaningless.
_PROSE_SUFFIXES = (".md", ".rst", ".html", ".td", ".c", ".inc", *CPP_SUFFIXES)
_LANGUAGES: dict[str, Language] = {
    **dict.fromkeys((".py", ".bzl", ".json", ".toml", ".cfg", *BAZEL_FILES), "code"),
    **dict.fromkeys((".cmake", CMAKE_FILE), "cmake"),
    TEST_SUFFIX: "lit",
    "": "shell",
}
_SHARED_NAME = re.compile(r"%t[\w.-]*|%\{[\w:-]+\}")


def remove_tests(draft: Draft, flags: Collection[str]) -> None:
    """Deletes the tests that are only there for these passes, and in the others the commands that run only them."""
    base = draft.base
    running = sorted({test for flag in flags for test in tests_running(base, flag)})
    spent = {test: [c for c in lit_tests(base)[test].commands if _runs_only(base, c, flags)] for test in running}
    gone = [test for test in running if _is_obsolete(base, test, flags, spent[test])]
    kept = set(running).difference(gone)
    for path in [*gone, *sorted(unshared_data(base, gone))]:
        draft.delete(path)
        draft.step(f"Delete {base.profile.short(path)}", "it is there to test what is removed")
    for test in sorted(kept):
        others = [command for command in lit_tests(base)[test].commands if command not in spent[test]]
        unread = [command for command in spent[test] if not _feeds(command, others)]
        draft.edit(test, [Edit(*command.span) for command in unread])
    if kept:
        names = listed(map(base.profile.short, sorted(kept)))
        draft.warn(
            f"these tests also run other passes and stay; check what they expect without the removed one: {names}"
        )


def remove_flags(draft: Draft, flags: Collection[str]) -> None:
    """Removes flags from command lines, lists of arguments and textual pipelines. The other places are listed for a
    person."""
    edited, short = [], draft.base.profile.short
    for path in current_mentions(draft.project, flags) if flags else ():
        _update_debug_type(draft, path, flags)
        before = draft.text(path)
        while not path.endswith(_PROSE_SUFFIXES) and (span := _next_removal(draft, path, flags)):
            draft.edit(path, [Edit(*span)])
        edited += [path] if draft.text(path) != before else []
    if edited:
        what = f"Stop passing the removed flags in {listed(map(short, edited))}"
        draft.step(what, "a tool rejects a flag that it does not know")
    warned = {test for flag in flags for test in tests_running(draft.base, flag)}
    if tests := [short(path) for path in edited if path.endswith(TEST_SUFFIX) and path not in warned]:
        draft.warn(f"these tests no longer name what is removed; check what they expect: {listed(tests)}")
    for path, mentions in current_mentions(draft.project, flags).items() if flags else ():
        lines = ", ".join(dict.fromkeys(str(draft.location(path, mention.span.start).line) for mention in mentions))
        names = listed(dict.fromkeys(mention.flag for mention in mentions))
        if path.endswith(_PROSE_SUFFIXES):
            draft.warn(f"{path}:{lines} still speaks of {names}")
        else:
            draft.warn(f"{path}:{lines} still names {names}, and would mean something else without it; edit it by hand")


def _update_debug_type(draft: Draft, path: str, flags: Collection[str]) -> None:
    """Updates a `DEBUG_TYPE` that is a removed flag. It is deleted if nothing logs under it, and otherwise becomes the
    flag of the file's own pass."""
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


def _next_removal(draft: Draft, path: str, flags: Collection[str]) -> Span | None:
    data, profile = bytes(draft.text(path)), draft.base.profile
    stem = profile.table(Passes).flag_stem

    def is_tool(name: str) -> bool:
        return name == profile.table(Lifecycle).opt_tool or name.endswith("-opt") or name.startswith(f"{stem}-")

    language = next(_LANGUAGES[ending] for ending in _LANGUAGES if path.endswith(ending))
    script = Script(data, language, is_tool)
    for word in (span for flag, span in flag_words(data, stems_of(flags)) if flag in flags):
        region = _region_in_test(data, word) if language == "lit" else Span(line_start(data, 0), len(data))
        if span := region and script.removal(word, region):
            return span
        if not region and not _is_comment(data, word) and (span := pipeline_entry_span(data, word)):
            return span
    return None


def _region_in_test(data: bytes, word: Span) -> Span | None:
    return next((command.span for command in read_lit(data).commands if command.span.covers(word.start)), None)


def _is_comment(data: bytes, word: Span) -> bool:
    return b"//" in data[line_start(data, word.start) : word.start]


def _feeds(command: RunLine, others: Collection[RunLine]) -> bool:
    """Whether other commands read a temporary file or a substitution that this one names."""
    names = set(_SHARED_NAME.findall(command.text))
    return any(not names.isdisjoint(_SHARED_NAME.findall(other.text)) for other in others)


def _is_obsolete(project: Project, test: str, flags: Collection[str], spent: Collection[RunLine]) -> bool:
    """Whether a test has no purpose without these flags: it runs nothing else, or it is the pass's own test, whose
    other passes only prepare or digest the IR."""
    rest = [command for command in lit_tests(project)[test].commands if command not in spent]
    others = [command for command in rest if _passes_run(project, command)]
    homes = {pass_index(project).by_flag[flag].component for flag in flags}
    if is_test_of(project, test, homes) and is_about(project, test, flags):
        return all(_passes_run(project, command) & set(flags) for command in others)
    return not others and all(_feeds(command, spent) for command in rest)


def _passes_run(project: Project, command: RunLine) -> set[str]:
    known = pass_index(project).by_flag.keys() | upstream_flags()
    run = {use.flag for use in command.flags if use.in_pipeline or use.flag in known or is_pipeline(use.flag)}
    return run - set(project.profile.table(Lifecycle).cleanup_flags)


def _runs_only(project: Project, command: RunLine, flags: Collection[str]) -> bool:
    return any(use.flag in flags for use in command.flags) and _passes_run(project, command) <= set(flags)
