"""Gives moved code the macros that its target defined, and says which other conditions of its build it loses."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import encode
from pipeline_planner._model.cmake_mirror import cmake_owners
from pipeline_planner._model.file_kinds import CPP_SUFFIXES, SOURCE_SUFFIXES
from pipeline_planner._model.kept_deps import files_naming, names_macro
from pipeline_planner._model.needs import compilers_of
from pipeline_planner._model.packages import CompileOption, Target
from pipeline_planner._model.project import Project
from pipeline_planner._model.targets import build_graph
from pipeline_planner._refactor.builds.editor import BuildEditor
from pipeline_planner._refactor.builds.precedent import Manner, in_full, within
from pipeline_planner._refactor.draft import Draft
from pipeline_planner._syntax.build_conditions import ALWAYS, described, simplified


class _MovedCode(NamedTuple):
    """Text that one build system compiled in one target, and now compiles in another or under another name."""

    old_path: str
    path: str
    text: bytes
    origin: Target
    target: Target


_Given = tuple[Target, CompileOption]


def reconcile_compile_options(editor: BuildEditor, changed: Collection[str]) -> None:
    draft, project = editor.draft, editor.draft.project
    moves = list(_moved_code(draft, changed))
    carried: set[tuple[str, str, CompileOption]] = set()
    for code in moves:
        _warn_of_conditions(draft, code)
        if code.origin.label == code.target.label:
            continue
        had, has = _options(draft.base, code.origin, code.old_path), _options(project, code.target, code.path)
        for owner, option in _missing(has, had):
            if option.macro and _reads(project, code, option.macro):
                raise _refusal(code, f"{option.definition} is defined where it goes, and was not", owner, option)
        for owner, option in _missing(had, has):
            if not option.macro or not _reads(project, code, option.macro):
                if owner is code.origin:
                    _warn_of_loss(draft, code, option)
            elif (key := (code.target.build_file, code.target.name, option)) not in carried:
                carried.add(key)
                _require_harmless(project, code, owner, option, {move.path for move in moves})
                _carry(editor, code, owner, option)


def _moved_code(draft: Draft, changed: Collection[str]) -> Iterator[_MovedCode]:
    for path in sorted(path for path in changed if path.endswith(CPP_SUFFIXES) and path in draft):
        text, pieces = draft.text(path), defaultdict(list)
        for run in text.runs:
            if run.origin.path != path and run.origin.path.endswith(CPP_SUFFIXES):
                pieces[run.origin.path].append(text[run.start : run.start + run.length])
        for old_path, parts in pieces.items():
            for origin, target in zip(_compilers(draft.base, old_path), _compilers(draft.project, path), strict=True):
                if origin and target:
                    yield _MovedCode(old_path, path, b"\n".join(parts), origin, target)


def _compilers(project: Project, path: str) -> list[Target | None]:
    """The file's target in Bazel, and in CMake."""
    known = compilers_of(build_graph(project), path)
    bazel, cmake = ([target for target in known if target.is_cmake == wanted] for wanted in (False, True))
    found = (bazel, cmake or cmake_owners(project, path))
    return [max(targets, key=lambda target: len(target.sources), default=None) for targets in found]


def _options(project: Project, target: Target, path: str) -> list[_Given]:
    """Of a header, only those that reach the files that include it."""
    graph = build_graph(project)
    own = [(target, option) for option in target.options if option.inherited or path.endswith(SOURCE_SUFFIXES)]
    below = filter(None, map(graph.targets.get, sorted(graph.reached(dep.label for dep in target.deps))))
    return own + [(library, option) for library in below for option in library.options if option.inherited]


def _missing(options: list[_Given], among: list[_Given]) -> list[_Given]:
    present = {option.definition or option.text for _, option in among}
    return [(owner, option) for owner, option in options if (option.definition or option.text) not in present]


def _reads(project: Project, code: _MovedCode, macro: str) -> bool:
    """In its own text; for a file that moved whole, also in the headers that it includes."""
    is_whole = code.old_path not in project
    return names_macro(code.text, macro) or (is_whole and bool(files_naming(project, [code.path], macro)))


def _require_harmless(
    project: Project, code: _MovedCode, owner: Target, option: CompileOption, moved: Collection[str]
) -> None:
    if not option.inherited and not code.path.endswith(SOURCE_SUFFIXES):
        raise _refusal(code, f"the files that would include it do not have {option.definition}", owner, option)
    if others := files_naming(project, [path for path in code.target.sources if path not in moved], option.macro):
        cause = f"defining {option.definition} where it goes would change {posixpath.basename(others[0])}"
        raise _refusal(code, cause, owner, option)


def _carry(editor: BuildEditor, code: _MovedCode, owner: Target, option: CompileOption) -> None:
    target, is_header = code.target, not code.path.endswith(SOURCE_SUFFIXES)
    conditions = simplified(in_full(editor.draft.base, owner, within(owner, [option.condition])))
    manner = Manner(conditions=conditions, build_file=owner.build_file)
    if not target.is_cmake:
        attribute = option.attribute if owner is code.origin or is_header else "local_defines"
        editor.add_to_rule(target, attribute, option.text, manner)
    elif editor.cmake.calls(target.build_file)[target.name].has("NAME"):
        keyword = "copts" if option.text.startswith("-") else "defines"
        editor.cmake.add_word(target.build_file, target.name, keyword, option.text, manner)
    elif conditions == ALWAYS:
        words = (target.name, "PUBLIC" if is_header else "PRIVATE", option.definition)
        editor.cmake.append(target.build_file, encode(f"target_compile_definitions({' '.join(words)})"))
    else:
        raise _refusal(code, f"{option.definition} is defined only if {described(conditions)}", owner, option)
    what = f"Define {option.definition} for {editor.name(target.label)}"
    editor.draft.step(what, f"{posixpath.basename(code.path)} reads it, and had it from {editor.name(owner.label)}")


def _warn_of_loss(draft: Draft, code: _MovedCode, option: CompileOption) -> None:
    short = draft.base.profile.short
    draft.warn(
        f"{_subject(code)} was compiled with {option.text} ({option.attribute} in {short(code.origin.build_file)}),"
        f" which {code.target.name} does not have."
    )


def _warn_of_conditions(draft: Draft, code: _MovedCode) -> None:
    if not code.old_path.endswith(SOURCE_SUFFIXES) or not code.path.endswith(SOURCE_SUFFIXES):
        return
    before = in_full(draft.base, code.origin, code.origin.conditions_of(code.old_path))
    after = in_full(draft.base, code.target, code.target.conditions_of(code.path))
    if before and after and ALWAYS in (before, after) and before != after:
        system = "CMake" if code.target.is_cmake else "Bazel"
        was, now = ("always" if one == ALWAYS else f"under the condition {described(one)}" for one in (before, after))
        draft.warn(f"{_subject(code)} was compiled by {system} {was}, and now is {now}.")
    if code.origin.alwayslink and not code.target.alwayslink:
        draft.warn(f"{_subject(code)} leaves an alwayslink library: the linker may drop what it registers at start-up.")


def _subject(code: _MovedCode) -> str:
    return f"The code from {posixpath.basename(code.old_path)}"


def _refusal(code: _MovedCode, cause: str, owner: Target, option: CompileOption) -> Refusal:
    reason = f"{_subject(code)} reads the macro {option.macro}, and {cause}."
    return Refusal(RefusalKind.BINDING, reason, [f"{owner.build_file}:{option.line}: {option.attribute} {option.text}"])
