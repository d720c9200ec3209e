"""`stale-flag`: a flag that is still named somewhere, though the tree no longer defines it."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from pipeline_planner._base.locations import line_start
from pipeline_planner._model.file_kinds import BUILD_FILES, CODE_SUFFIXES, TEST_SUFFIX
from pipeline_planner._model.flags.known import KnownFlags, known_flags, own_stems
from pipeline_planner._model.flags.mentions import Mention, flag_words_by_file, mentions_in
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._profiles.lifecycle import Lifecycle
from pipeline_planner._profiles.rules import BASELINE_FILE
from pipeline_planner._rules.finding import Evidence, Finding, Severity
from pipeline_planner._rules.scope import Scope
from pipeline_planner._syntax.lit.flag_text import is_in_bare_pipeline, naming_option, pipeline_entry_span
from pipeline_planner._syntax.lit.run_lines import RunLine, read_lit

RULE = "stale-flag"

_SCRIPTS = (".py", ".sh", ".json", ".yml", ".yaml", ".cmake", ".bzl", *BUILD_FILES)
_SCRIPT_COMMENT = re.compile(rb"(?:^|\s)#")
_AS_ARGUMENT = re.compile(rb"(?<![\w-])--?\Z")
_FILE_NAME_CONTINUES = re.compile(rb"[./]\w")
_CUT_OFF = re.compile(rb"""[*{$%]|"\s*"[\w-]""")
_EXPECTED_TO_FAIL = re.compile(r"(?:^|[|;&] )not ")


def find(project: Project, scope: Scope) -> Iterator[Finding]:
    if not (stems := own_stems(project)):
        return
    known = known_flags(project)
    is_history = project.profile.table(Lifecycle).is_history
    is_affected = _affected_words(known, scope)
    for path, words in flag_words_by_file(project, stems).items():
        in_scope = words if scope.covers(path) else filter(is_affected, words)
        suspects = {word for word in in_scope if word not in known.all and _could_be_stale(word, path, known)}
        if suspects and path != BASELINE_FILE and not is_history(path):
            mentions = [mention for mention in mentions_in(project, path, stems) if mention.flag in suspects]
            yield from _judged(project, path, mentions, known)


def _affected_words(known: KnownFlags, scope: Scope) -> Callable[[str], bool]:
    """Returns a test of whether the change can alter the finding for a word in a file that it leaves alone."""
    if scope.other is None:
        touches_definitions = scope.touches(*CODE_SUFFIXES)
        return lambda _: touches_definitions
    other = known_flags(scope.other)
    if known.prefixes != other.prefixes:
        return lambda _: True
    changed = (known.all ^ other.all) | (known.debug_types ^ other.debug_types)
    # Another flag bears on a word as its successor, or as what it is the start of.
    starts = {flag[:end] for flag in changed for end in range(len(flag) + 1)}
    successors = KnownFlags(changed, (), known.prefixes).successors
    return cache(lambda word: word in starts or bool(changed and successors(word)))


def _could_be_stale(word: str, path: str, known: KnownFlags) -> bool:
    if word.endswith("-") or not word.startswith(known.prefixes):
        return False
    return word not in known.debug_types or not path.endswith(CODE_SUFFIXES) or bool(known.successors(word))


def _judged(project: Project, path: str, mentions: list[Mention], known: KnownFlags) -> Iterator[Finding]:
    data = project.read(path)
    commands, refused = (_commands(project, path, failing=failing) for failing in (False, True))
    run = {use.span.start for command in commands for use in command.flags}
    for mention in mentions:
        start, end = mention.span
        before, successors = data[line_start(data, start) : start], known.successors(mention.flag)
        is_argument = bool(_AS_ARGUMENT.search(before))
        is_refused = any(command.span.covers(start) for command in refused)
        if is_refused or _FILE_NAME_CONTINUES.match(data, end) or _is_built_up(data, mention, known):
            continue
        option = naming_option(data, mention.span)
        names_pass = option is not None and b"print-ir" in option.of(data)
        if start in run or (names_pass and any(command.span.covers(start) for command in commands)):
            yield _finding(project, mention, "error", successors)
        elif names_pass or _is_in_pipeline(data, mention):
            yield _finding(project, mention, _severity(path, before, successors), successors)
        elif mention.flag in known.debug_types and not is_argument:
            own = [found.flag for found in pass_index(project).in_source(path) if found.flag in successors]
            if own and b"DEBUG_TYPE" in before:
                yield _finding(project, mention, "warning", own)
        elif is_argument or any(_is_distinctive(mention.flag, successor) for successor in successors):
            yield _finding(project, mention, _severity(path, before, successors), successors)


def _severity(path: str, before: bytes, successors: list[str]) -> Severity:
    is_run = path.endswith(_SCRIPTS) and not _SCRIPT_COMMENT.search(before)
    return "error" if is_run and successors else "warning"


def _is_in_pipeline(data: bytes, mention: Mention) -> bool:
    """Whether the mention is in a textual pipeline outside a lit command: in an attribute, a script or a page."""
    if mention.path.endswith(CODE_SUFFIXES):
        return False
    return is_in_bare_pipeline(data, mention.span) or pipeline_entry_span(data, mention.span) is not None


def _commands(project: Project, path: str, *, failing: bool) -> list[RunLine]:
    """Lists the commands of a lit test that are meant to fail, or those that must succeed."""
    commands = project.facts(read_lit, path).commands if path.endswith(TEST_SUFFIX) else ()
    return [command for command in commands if bool(_EXPECTED_TO_FAIL.search(command.text)) == failing]


def _is_built_up(data: bytes, mention: Mention, known: KnownFlags) -> bool:
    """Whether the word is only the start of a flag, which a wildcard, a variable or the next literal completes."""
    return bool(_CUT_OFF.match(data, mention.span.end)) and any(flag.startswith(mention.flag) for flag in known.all)


def _is_distinctive(old: str, new: str) -> bool:
    """Names that share only their last word, as a driver and a pass may, have nothing to do with each other."""
    return old.split("-")[-2:] == new.split("-")[-2:]


def _finding(project: Project, mention: Mention, severity: Severity, successors: list[str]) -> Finding:
    message = f"No pass, pipeline or option has the flag {mention.flag}."
    if successors:
        message += f" It seems to have become {' or '.join(successors)}."
    passes = [pass_index(project).by_flag[flag] for flag in successors if flag in pass_index(project).by_flag]
    return Finding(
        RULE,
        severity,
        mention.path,
        mention.line,
        mention.flag,
        message,
        evidence=tuple(Evidence(*found.definition, f"defines {found.flag}") for found in passes),
        replacement=successors[0] if len(successors) == 1 else None,
    )
