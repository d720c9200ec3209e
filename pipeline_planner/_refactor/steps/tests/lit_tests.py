"""Which lit tests belong to a pass, and moving them with the files that they read."""

import posixpath
import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from pipeline_planner._base.locations import decode, encode
from pipeline_planner._base.naming import listed
from pipeline_planner._base.paths import is_within
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.components import Component, components
from pipeline_planner._model.flags.lit_tests import flags_run_by, lit_tests, tests_running
from pipeline_planner._model.flags.prefixes import hyphenated
from pipeline_planner._model.layout import layout
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._profiles.lifecycle import Lifecycle
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._syntax.lit.run_lines import read_lit

# lit replaces %p and %S with the test's directory.
_BESIDE_THE_TEST = re.compile(rb"%[pS]/([\w./-]+)")
_NEW_TEST = """\
// RUN: {tool} --{flag} %s | FileCheck %s

// CHECK-LABEL: module @empty
module @empty {{
}}
"""


def file_stem(name: str) -> str:
    """Turns a pass's name into a test's: `fold_unit_dims`, for FoldUnitDimsPass."""
    return hyphenated(name.removesuffix("Pass")).replace("-", "_")


def move_tests(
    draft: Draft,
    passes: Sequence[Pass],
    destination: Component,
    names: Mapping[Pass, str] | None = None,
    pipelines: Collection[str] = (),
) -> None:
    """Moves the tests that are about the passes, or about the registered `pipelines` that leave with them.

    `passes` are those of the draft's base, and `names` their new names. Flags are left to `rename_flags`.
    """
    base, directory = draft.base, layout(draft.base).tests_directory(destination)
    moving = {pass_.flag: pass_ for pass_ in passes if pass_.flag}
    flags, homes = {*moving, *pipelines}, {pass_.component for pass_ in passes}
    running = sorted({test for flag in flags for test in tests_running(base, flag)})
    tests = [test for test in running if is_test_of(base, test, homes) and is_about(base, test, flags)]
    for test in tests:
        subject = next((moving[flag] for flag in flags_run_by(base, test) if flag in moving), None)
        name = (
            _renamed(test, subject, (names or {}).get(subject, subject.name)) if subject else posixpath.basename(test)
        )
        if (current := draft.new_path(test)) and posixpath.dirname(current) != directory:
            new_path = _free_path(draft, directory, name, subject.component if subject else components(base).of(test))
            move_test(draft, current, new_path, tests, why="a pass's tests live beside it")
    if stay := [base.profile.short(test) for test in running if test not in tests]:
        draft.step(f"Leave {listed(stay)} in place", "they also test other passes, or belong to another component")


def rename_tests(draft: Draft, pass_: Pass, name: str) -> None:
    """Renames the tests that are named after the pass."""
    for test in tests_running(draft.base, pass_.flag):
        new = posixpath.join(posixpath.dirname(test), _renamed(test, pass_, name))
        if is_test_of(draft.base, test, [pass_.component]) and new not in draft and not _readers(draft.base, test):
            draft.move(test, new)
            draft.step(
                f"Rename the test {posixpath.basename(test)} to {posixpath.basename(new)}", "it follows the pass"
            )


def add_test(draft: Draft, component: Component, stem: str, flag: str) -> None:
    """Writes a test that runs the flag on an empty module."""
    directory = layout(draft.base).tests_directory(component)
    path = _free_path(draft, directory, f"{_as_neighbours_spell(draft.base, directory, stem)}.mlir", component)
    draft.create(path, encode(_NEW_TEST.format(tool=layout(draft.base).opt_tool(directory), flag=flag)))
    draft.step(f"Write the test {draft.base.profile.short(path)}", f"it shows that {flag} is registered and runs")


def is_test_of(project: Project, test: str, homes: Iterable[Component]) -> bool:
    return any(layout(project).is_test_of(test, home) for home in homes)


def _as_neighbours_spell(project: Project, directory: str, stem: str) -> str:
    """With hyphens for underscores, where most tests are named so."""
    tests = [test for test in lit_tests(project) if is_within(test, directory)] or list(lit_tests(project))
    names = list(map(posixpath.basename, tests))
    return stem.replace("_", "-") if sum("-" in name for name in names) > sum("_" in name for name in names) else stem


def is_about(project: Project, test: str, flags: Collection[str]) -> bool:
    """Whether `flags` have a better claim to a test than the other passes that it runs: by its name, then by number."""
    cleanups, index = project.profile.table(Lifecycle).cleanup_flags, pass_index(project)
    run = [flag for flag in flags_run_by(project, test) if flag in flags or flag in index.by_flag or is_pipeline(flag)]
    subjects = [flag for flag in run if flag not in cleanups] or run

    def claim(flags_named: list[str]) -> tuple[int, int]:
        at_home = [
            flag
            for flag in flags_named
            if flag not in index.by_flag or is_test_of(project, test, [index.by_flag[flag].component])
        ]
        return max((_shared_words(test, flag) for flag in flags_named), default=0), len(at_home)

    ours, theirs = [flag for flag in subjects if flag in flags], [flag for flag in subjects if flag not in flags]
    if not ours:
        return False
    # A test of a pipeline belongs with the pipeline, whatever passes prepare its input.
    return not any(map(is_pipeline, theirs)) and claim(ours) > claim(theirs)


def data_files(project: Project, test: str) -> list[str]:
    """The files beside a test that its commands read."""
    named = (
        found
        for command in project.facts(read_lit, test).commands
        for found in _BESIDE_THE_TEST.findall(encode(command.text))
    )
    paths = (_beside(test, name) for name in named)
    return sorted({path for path in paths if path in project and path != test})


def unshared_data(project: Project, tests: Collection[str]) -> set[str]:
    """The data files that only `tests` read, and that are not tests themselves."""
    beside = {(test, path) for test in tests for path in data_files(project, test)}
    own = (path for test, path in beside if path.startswith(f"{posixpath.dirname(test)}/"))
    return {path for path in own if path not in lit_tests(project) and set(_readers(project, path)) <= set(tests)}


def _readers(project: Project, path: str) -> list[str]:
    name = posixpath.basename(path)
    naming = (test for test, facts in lit_tests(project).items() if any(name in c.text for c in facts.commands))
    return [test for test in naming if path in data_files(project, test)]


def move_test(draft: Draft, test: str, new_path: str, moving: Collection[str], why: str) -> None:
    """Moves a test with the files that it reads. `moving` are all the tests that move."""
    base, origin, directory = draft.base, draft.old_path(test) or test, posixpath.dirname(new_path)
    places = {origin: new_path}
    for path in data_files(base, origin):
        places[path] = draft.new_path(path) or path
        if places[path] == path and path.startswith(f"{posixpath.dirname(origin)}/"):
            places[path] = _bring_data(draft, path, directory, path in unshared_data(base, moving))
    draft.move(test, new_path)
    _repoint(draft, new_path, origin, places)
    for reader in _readers(base, origin):
        if (current := draft.new_path(reader)) and reader not in moving:
            _repoint(draft, current, reader, {origin: _bring_data(draft, new_path, posixpath.dirname(current), False)})
    renamed = "" if posixpath.basename(test) == posixpath.basename(new_path) else f", as {posixpath.basename(new_path)}"
    draft.step(
        f"Move the test {posixpath.basename(test)} to {base.profile.short(directory)}{renamed}",
        why,
    )


def _bring_data(draft: Draft, path: str, directory: str, only_reader: bool) -> str:
    """Moves or copies a data file: Bazel gives a test only the files of its own package."""
    plain = f"{directory}/{posixpath.basename(path)}"
    if plain in draft and draft.text(plain) == draft.text(path) and not only_reader:
        return plain
    new_path = _free_path(draft, directory, posixpath.basename(path), components(draft.base).of(path))
    if only_reader:
        draft.move(path, new_path)
    else:
        draft.create(new_path, draft.text(path))
    return new_path


def _repoint(draft: Draft, test: str, origin: str, places: Mapping[str, str]) -> None:
    named = {found.span(1): _beside(origin, found[1]) for found in _BESIDE_THE_TEST.finditer(draft.text(test))}
    moved = {span: places[path] for span, path in named.items() if path in places}
    draft.edit(
        test, [Edit(*span, encode(posixpath.relpath(to, posixpath.dirname(test)))) for span, to in moved.items()]
    )


def _beside(test: str, name: bytes) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(test), decode(name)))


def _free_path(draft: Draft, directory: str, name: str, origin: Component) -> str:
    """Chooses a path that is not taken. On a collision, the name says where the file came from."""
    origin_words = file_stem(posixpath.basename(origin.topic))
    names: Iterable[str] = (name, f"{origin_words}_{name}", *(f"{origin_words}_{n}_{name}" for n in range(2, 10)))
    paths = [f"{directory}/{each}" for each in names]
    return next((path for path in paths if path not in draft), paths[0])


def _renamed(test: str, pass_: Pass, name: str) -> str:
    old = posixpath.basename(test)
    rest = re.match(rf"{'[_-]?'.join(file_stem(pass_.name).split('_'))}([_.-].*)", old)
    stem = file_stem(name).replace("_", "-") if "-" in old else file_stem(name)
    return stem + rest[1] if rest and name != pass_.name else old


def is_pipeline(flag: str) -> bool:
    return flag.endswith("-pipeline") and not flag.endswith("pass-pipeline")


def _shared_words(test: str, flag: str) -> int:
    stem = posixpath.splitext(posixpath.basename(test))[0]
    return len({word[:5] for word in re.split(r"[_-]", stem)} & {word[:5] for word in flag.split("-")[1:]})
