"""`move-file`: moves or renames files and directories.

A/Utils.h: #ifndef A_UTILS_H_      ->   B/Shapes.h: #ifndef B_SHAPES_H_
User.cpp: #include "A/Utils.h"     ->   User.cpp: #include "B/Shapes.h"
README.md: see A/Utils.h           ->   README.md: see B/Shapes.h
"""

import posixpath
from collections.abc import Mapping

from pipeline_planner._base.errors import InputError, Refusal, RefusalKind
from pipeline_planner._base.naming import listed
from pipeline_planner._base.paths import directories_above, is_within
from pipeline_planner._model.build.targets import build_graph, tablegen_outputs
from pipeline_planner._model.components import components
from pipeline_planner._model.file_kinds import BUILD_FILES, CPP_SUFFIXES, HEADER_SUFFIXES
from pipeline_planner._model.flags.lit_tests import lit_tests
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.finish import finish
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.reconcile.build.packages import relabel_packages
from pipeline_planner._refactor.requests.move_file import MoveFile
from pipeline_planner._refactor.requests.move_pass import MovePass
from pipeline_planner._refactor.steps.cpp.new_files import rename_guard
from pipeline_planner._refactor.steps.files.path_mentions import follow_paths
from pipeline_planner._refactor.steps.tests.lit_tests import move_test


def move_file(project: Project, request: MoveFile, trial: bool = False) -> Plan:
    moves, short = _destinations(project, request), project.profile.short
    directories = {old: new for old, new in moves.items() if old not in project}
    files = {old: new for old, new in moves.items() if old in project}
    for old, new in files.items():
        _require_movable(project, old, new)
    draft, tests = Draft(project), [path for path in files if path in lit_tests(project)]
    for old, new in moves.items():
        if old in tests and posixpath.dirname(old) != posixpath.dirname(new):
            move_test(draft, old, new, tests, why="it was asked for")
            continue
        for path in (path for path in project.source.paths if is_within(path, old)):
            draft.move(path, new + path.removeprefix(old))
        draft.step(
            f"Move {short(old)} to {short(new)}", "with all that is in it" if old in directories else "it was asked for"
        )
    for path in [path for path in draft.changes().moves.values() if path.endswith(HEADER_SUFFIXES)]:
        rename_guard(draft, path)
    relabel_packages(draft, directories)
    follow_paths(draft, moves)
    place = posixpath.commonpath(list(moves.values()))
    return finish(draft, f"Move {listed(map(short, moves))} to {short(place)}", request.allow, trial)


def _destinations(project: Project, request: MoveFile) -> dict[str, str]:
    """The new path of each file or directory that the request names."""
    if not request.paths:
        raise InputError("name at least one file or directory to move")
    paths, to = list(dict.fromkeys(_find(project, name) for name in request.paths)), _resolved(project, request.to)
    has_suffix = bool(posixpath.splitext(to)[1])
    is_renamed = len(paths) == 1 and not request.to.endswith("/") and not project.is_directory(to)
    if is_renamed and (paths[0] not in project or has_suffix or not posixpath.splitext(paths[0])[1]):
        moves = {paths[0]: to}
    elif has_suffix and not project.is_directory(to):
        raise InputError(f"several paths move into a directory, and {request.to!r} is the name of a file")
    else:
        moves = {path: f"{to}/{posixpath.basename(path)}" for path in paths}
    _check_usage(project, moves, request.create)
    return moves


def _check_usage(project: Project, moves: Mapping[str, str], create: bool) -> None:
    short = project.profile.short
    for old, new in moves.items():
        if new == old or new.startswith(f"{old}/"):
            raise InputError(f"{short(old)} cannot move to {short(new)}, which is itself or lies inside it")
        if outer := next((other for other in moves if old.startswith(f"{other}/")), None):
            raise InputError(f"{short(old)} lies inside {short(outer)}, which moves too")
        if (
            old in project
            and old.endswith(CPP_SUFFIXES)
            and old.endswith(HEADER_SUFFIXES) != new.endswith(HEADER_SUFFIXES)
        ):
            raise InputError(f"{short(old)} and {short(new)} are not the same kind of file")
        if not create and (parent := posixpath.dirname(new)) and not project.is_directory(parent):
            raise InputError(f"there is no directory {short(parent)}; --create makes it")
        if project.is_directory(new):
            raise Refusal(RefusalKind.CONFLICT, f"{short(new)} already exists")
        if project.is_modelled(f"{old}/") != project.is_modelled(f"{new}/"):
            raise Refusal(RefusalKind.UNSUPPORTED, f"only one of {old} and {new} lies within the profile's roots")


def _require_movable(project: Project, old: str, new: str) -> None:
    """Some files are tied to their directory by more than their path."""
    short, leaves = project.profile.short, posixpath.dirname(old) != posixpath.dirname(new)
    if posixpath.basename(old) in BUILD_FILES:
        raise Refusal(RefusalKind.UNSUPPORTED, f"{short(old)} describes its directory, and moves only with that")
    if old.endswith(CPP_SUFFIXES) and not project.is_modelled(old) and build_graph(project).package_of(old) is None:
        raise Refusal(RefusalKind.UNSUPPORTED, f"{old} lies outside the profile's roots, so its users are not known")
    index = pass_index(project)
    passes = [p for p in index.all if old in (p.source, p.definition.path, p.header) and not p.hand_written]
    there = components(project).of(new) if passes and leaves else None
    if there and there != passes[0].component:
        reason = f"{short(old)} belongs to {listed(p.name for p in passes)}, whose record, flag and tests move too"
        raise Refusal(
            RefusalKind.UNSUPPORTED, reason, next_steps=[MovePass(tuple(p.label for p in passes), there.name)]
        )
    if leaves and any(output.td_file == old for output in tablegen_outputs(project).values()):
        reason = f"the build generates code from {short(old)} beside it, so it moves only with its directory"
        raise Refusal(RefusalKind.UNSUPPORTED, reason)


def _find(project: Project, name: str) -> str:
    path = _resolved(project, name)
    return path if path in project or project.is_directory(path) else project.find_file(name)


def _resolved(project: Project, name: str) -> str:
    """The path from the repository root. Of its two readings, that which has more of its directories wins."""
    name = posixpath.normpath(name.replace("\\", "/"))
    if name.startswith(("../", "/")) or name in (".", ".."):
        raise InputError(f"{name!r} is not a path inside the tree")

    def existing(path: str) -> int:
        own = [path, *directories_above(path)][: name.count("/") + 1]
        return sum(each in project or project.is_directory(each) for each in own)

    return max((project.profile.from_source_root(name), name), key=existing)
