"""How a directory's CMakeLists.txt follows its BUILD file, and where it does not."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from pipeline_planner._base.paths import directories_above
from pipeline_planner._model.build.cmake_packages import call_name, cmake_package
from pipeline_planner._model.build.labels import CMakeNames, cmake_names
from pipeline_planner._model.build.packages import Package, Target
from pipeline_planner._model.build.targets import with_globbed
from pipeline_planner._model.file_kinds import CMAKE_FILE
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query
from pipeline_planner._profiles.builds import BuildSettings
from pipeline_planner._syntax.bazel.reader import BazelRule, read_build_file
from pipeline_planner._syntax.cmake.reader import CMakeCall, read_cmake_file

FILE_LISTS = ("srcs", "hdrs", "textual_hdrs")
LABEL_LISTS = ("deps", "tools", "data")
"""The lists of a rule that hold labels. Each list of a rule is the CMake keyword of the same name, in capitals."""

_MIRRORED_KINDS = ("library", "binary", "test", "lit", "tablegen", "doc")


class Drift(NamedTuple):
    """A word that only one of the two files has. Without an attribute, it is a whole target."""

    target: str
    attribute: str
    word: str
    """The entry, as CMake spells it."""
    only_in_cmake: bool
    cmake_line: int
    bazel_line: int


def cmake_file_beside(build_file: str) -> str:
    return posixpath.join(posixpath.dirname(build_file), CMAKE_FILE)


@query
def cmake_targets(project: Project, directory: str) -> list[Target]:
    """The targets as CMake has them, also where there is a BUILD file. Their deps are CMake's names."""
    if (path := posixpath.join(directory, CMAKE_FILE)) not in project:
        return []
    package = cmake_package(path, project.facts(read_cmake_file, path), project.profile.table(BuildSettings))
    return [with_globbed(project, target) for target in package.targets]


def cmake_owners(project: Project, path: str) -> list[Target]:
    """The CMake targets that compile or run a file: those of the nearest directory that has any."""
    found = ([t for t in cmake_targets(project, above) if path in t.files] for above in directories_above(path))
    return next(filter(None, found), [])


def cmake_counterpart(project: Project, target: Target) -> Target | None:
    """The CMake target of the same name, or else the one that has most of the same sources or tests."""
    files = set(target.sources or (target.files if target.kind == "lit" else ()))
    ranks = {t: (t.name == target.name, len(files & {*t.files})) for t in cmake_targets(project, target.directory)}
    return max((other for other, rank in ranks.items() if any(rank)), key=ranks.__getitem__, default=None)


def mirrored_words(names: CMakeNames, attribute: str, text: str) -> tuple[str, ...] | None:
    """What stands in CMake for one entry of a Bazel list; None if that is not known."""
    if attribute in LABEL_LISTS:
        return names.of(text)
    plain = text.removeprefix(":")
    return None if ":" in plain or plain.startswith(("/", "@")) or "." not in plain else (plain,)


def drift(project: Project, package: Package) -> list[Drift]:
    """Lists the differences between a package's Bazel and CMake files. In a hand-written CMake file, targets and deps
    may differ by design: only its sources and tests are compared."""
    path = cmake_file_beside(package.build_file)
    if path == package.build_file or path not in project or not package.understood:
        return []
    cmake, names = project.facts(read_cmake_file, path), cmake_names(project)
    if cmake.problems:
        return []
    settings = names.labels.settings
    # Where a stand-in has the same name, for builds without some option, the longer call is the real one.
    declaring = sorted((call for call in cmake.calls if settings.cmake_kind(call.name)), key=lambda c: len(c.words))
    calls = {call_name(call): call for call in declaring}
    rules = [
        rule
        for rule in project.facts(read_build_file, package.build_file).rules
        if rule.name and not any(tag in settings.skip_tags for tag in rule.strings("tags").texts)
    ]
    mirrored = [rule for rule in rules if settings.bazel_kind(rule.function) in _MIRRORED_KINDS]
    pairs = [(rule, calls[rule.name]) for rule in mirrored if rule.name in calls]
    if not cmake.generator:
        everywhere = {text for call in cmake.calls for text, _ in call.words}
        everywhere_in_bazel = {text for rule in rules for strings in rule.lists.values() for text in strings.texts}
        found = (found for rule, call in pairs for found in _list_drift(names, rule, call, "srcs"))
        return [
            one
            for one in found
            if one.word not in (everywhere_in_bazel if one.only_in_cmake else everywhere)
            and not one.word.endswith((".inc", ".h"))
        ]
    drifts = [Drift(rule.name, "", rule.name, False, 1, rule.line) for rule in mirrored if rule.name not in calls]
    drifts += _extra_targets(project, path, package, calls, settings.cmake_end_marker, settings.cmake_start_marker)
    for rule, call in pairs:
        kind = settings.bazel_kind(rule.function)
        for attribute in () if kind in ("tablegen", "doc") else (*FILE_LISTS, *LABEL_LISTS):
            drifts += _list_drift(names, rule, call, attribute)
        drifts += _output_drift(package, rule, call)
    return drifts


def _extra_targets(
    project: Project, path: str, package: Package, calls: dict[str, CMakeCall], end_marker: str, start_marker: str
) -> Iterator[Drift]:
    """Targets in the generated part that the BUILD file does not have, even as text to be copied into CMake."""
    known = {target.name for target in package.targets}
    extra = {name: call for name, call in calls.items() if name not in known and "$" not in name}
    if not extra:
        return
    lines, bazel = project.read(path).splitlines(), project.read(package.build_file)
    first, last = (
        next((number for number, line in enumerate(lines, 1) if marker and marker.encode() in line), default)
        for marker, default in ((start_marker, 0), (end_marker, len(lines)))
    )
    for name, call in extra.items():
        if first < call.line < last and f"{call.name}(".encode() + b"\n  NAME" not in bazel.replace(b"\r", b""):
            yield Drift(name, "", name, True, call.line, 1)


def _list_drift(names: CMakeNames, rule: BazelRule, call: CMakeCall, attribute: str) -> Iterator[Drift]:
    strings = rule.strings(attribute)
    actual = dict(call.sections().get(attribute.upper(), ()))
    if not strings.complete or any(not glob.enforced for glob in strings.globs) or any("*" in w for w in actual):
        return
    mirrors = [(mirrored_words(names, attribute, text), line, branch) for text, line, branch in strings.entries]
    expected = {word: (line, bool(branch)) for words, line, branch in mirrors for word in words or ()}
    keyword_line = next((line for text, line in call.words if text == attribute.upper()), call.line)
    for word, (line, conditional) in expected.items():
        if word not in actual and not conditional:
            before = max((other for other in actual if other < word), default=None)
            yield Drift(rule.name, attribute, word, False, actual[before] if before else keyword_line, line)
    if all(words is not None for words, _, _ in mirrors):
        extra = (word for word in actual if word not in expected and "$" not in word)
        yield from (Drift(rule.name, attribute, word, True, actual[word], rule.line) for word in extra)


def _output_drift(package: Package, rule: BazelRule, call: CMakeCall) -> Iterator[Drift]:
    if "tbl_outs" not in rule.values:
        return
    label = f"//{posixpath.dirname(package.build_file)}:{rule.name}"
    expected = [posixpath.basename(path) for path, made in package.tablegen_outputs.items() if made.label == label]
    outs = call.sections().get("OUTS", ())
    actual = {posixpath.basename(text): line for text, line in outs if "." in text and not text.startswith("-")}
    yield from (Drift(rule.name, "outs", name, False, call.line, rule.line) for name in expected if name not in actual)
    yield from (Drift(rule.name, "outs", n, True, line, rule.line) for n, line in actual.items() if n not in expected)
