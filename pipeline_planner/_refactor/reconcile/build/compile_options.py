"""Gives moved code the macros that its target defined, and says which other conditions of its build it loses."""

import posixpath
from collections.abc import Collection

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import encode
from pipeline_planner._model.build.kept_deps import files_naming
from pipeline_planner._model.build.packages import CompileOption, Target
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.file_kinds import SOURCE_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.reconcile.build.editor import BuildEditor
from pipeline_planner._refactor.reconcile.build.moved_code import MovedCode, moved_code
from pipeline_planner._refactor.reconcile.build.precedent import ListingStyle, in_full, within
from pipeline_planner._syntax.build.conditions import ALWAYS, described, simplified


def reconcile_compile_options(editor: BuildEditor, changed: Collection[str]) -> None:
    draft, project = editor.draft, editor.draft.project
    moves = list(moved_code(draft, changed))
    carried: set[tuple[str, str, CompileOption]] = set()
    for code in moves:
        _warn_of_conditions(draft, code)
        lost, gained = code.changed_options(draft.base, project)
        for owner, option in gained:
            if option.macro and code.reads(project, option.macro):
                raise _refusal(code, f"{option.definition} is defined where it goes, and was not", owner, option)
        for owner, option in lost:
            if not option.macro or not code.reads(project, option.macro):
                if owner is code.origin:
                    _warn_of_loss(draft, code, option)
            elif (key := (code.target.build_file, code.target.name, option)) not in carried:
                carried.add(key)
                _require_harmless(project, code, owner, option, {move.path for move in moves})
                _carry(editor, code, owner, option)


def _require_harmless(
    project: Project, code: MovedCode, owner: Target, option: CompileOption, moved: Collection[str]
) -> None:
    if not option.inherited and not code.path.endswith(SOURCE_SUFFIXES):
        raise _refusal(code, f"the files that would include it do not have {option.definition}", owner, option)
    # CMake's DEFINES keyword has no private form.
    spreads = not code.path.endswith(SOURCE_SUFFIXES) or (code.target.is_cmake and option.attribute == "defines")
    targets = [code.target, *(_users_without(project, code.target, option) if spreads else ())]
    sources = [path for target in targets for path in target.sources if path not in moved]
    if others := files_naming(project, sources, option.macro):
        cause = f"defining {option.definition} where it goes would change {posixpath.basename(others[0])}"
        raise _refusal(code, cause, owner, option)


def _users_without(project: Project, library: Target, option: CompileOption) -> list[Target]:
    """The targets that depend on the library, directly or not, and do not have this definition yet."""
    graph = build_graph(project)
    users = {target: graph.reached([target.label]) for target in graph.targets.values()}
    giving = [
        (target.label, one.inherited)
        for target in graph.targets.values()
        for one in target.options
        if one.definition == option.definition
    ]
    return [
        user
        for user, reached in users.items()
        if library.label in reached
        and not any(label == user.label or (inherited and label in reached) for label, inherited in giving)
    ]


def _carry(editor: BuildEditor, code: MovedCode, owner: Target, option: CompileOption) -> None:
    target, is_header = code.target, not code.path.endswith(SOURCE_SUFFIXES)
    conditions = simplified(in_full(editor.draft.base, owner, within(owner, [option.condition])))
    style = ListingStyle(conditions=conditions, build_file=owner.build_file)
    if not target.is_cmake:
        attribute = "local_defines" if option.inherited and not is_header else option.attribute
        editor.add_to_rule(target, attribute, option.text, style)
    elif editor.cmake.calls(target.build_file)[target.name].has("NAME"):
        keyword = "copts" if option.text.startswith("-") else "defines"
        editor.cmake.add_word(target.build_file, target.name, keyword, option.text, style)
    elif conditions == ALWAYS:
        words = (target.name, "PUBLIC" if is_header else "PRIVATE", option.definition)
        editor.cmake.append(target.build_file, encode(f"target_compile_definitions({' '.join(words)})"))
    else:
        raise _refusal(code, f"{option.definition} is defined only if {described(conditions)}", owner, option)
    what = f"Define {option.definition} for {editor.name(target.label)}"
    editor.draft.step(what, f"{posixpath.basename(code.path)} reads it, and had it from {editor.name(owner.label)}")


def _warn_of_loss(draft: Draft, code: MovedCode, option: CompileOption) -> None:
    short = draft.base.profile.short
    draft.warn(
        f"{_subject(code)} was compiled with {option.text} ({option.attribute} in {short(code.origin.build_file)}),"
        f" which {code.target.name} does not have."
    )


def _warn_of_conditions(draft: Draft, code: MovedCode) -> None:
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


def _subject(code: MovedCode) -> str:
    return f"The code from {posixpath.basename(code.old_path)}"


def _refusal(code: MovedCode, cause: str, owner: Target, option: CompileOption) -> Refusal:
    reason = f"{_subject(code)} reads the macro {option.macro}, and {cause}."
    return Refusal(RefusalKind.BINDING, reason, [f"{owner.build_file}:{option.line}: {option.attribute} {option.text}"])
