"""Gives a new component copies of its neighbour's build rules."""

import posixpath

from pipeline_planner._base.locations import decode, encode
from pipeline_planner._model.analogy import Analogy
from pipeline_planner._model.build.cmake_mirror import cmake_file_beside
from pipeline_planner._model.build.needs import compilers_of
from pipeline_planner._model.build.packages import Target
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.file_kinds import CMAKE_FILE
from pipeline_planner._model.passes.convention import PassConvention
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.reconcile.build.cmake_editor import GENERATORS
from pipeline_planner._refactor.reconcile.build.editor import BuildEditor
from pipeline_planner._refactor.reconcile.build.scaffold import Scaffold
from pipeline_planner._syntax.cmake.edits import commands_for_records

_PASS_LIBRARY = "MLIRPass"


def copy_pass_rules(draft: Draft, model: PassConvention, to: PassConvention) -> None:
    """Adds the rule that generates the passes' declarations, if they have a new file of records, and a library."""
    graph, editor = build_graph(draft.base), BuildEditor(draft)
    scaffold = Scaffold(editor, ())
    analogy = Analogy(model.component.directory, to.component.directory)
    source = model.model.source if model.model else None
    for library in compilers_of(graph, source) if source else ():
        if library.directory != model.component.directory:
            _leave(draft, library, f"the sources of {to.component}")
        elif not any(
            target.kind == "library" for target in build_graph(draft.project).targets_in(to.component.directory)
        ):
            scaffold.add_target_like(library, to.component.directory)
            _depend_on_generators(editor, library, to.component.directory, analogy)
            _link_pass_library(editor, library, to.component.directory)
    rules = [target for target, _ in graph.listings_of(model.tablegen) if target.kind == "tablegen"]
    for rule in rules if to.tablegen != model.tablegen else ():
        if rule.directory != posixpath.dirname(model.tablegen):
            _leave(draft, rule, f"a rule for {to.tablegen}")
            continue
        cmake_file = cmake_file_beside(rule.build_file)
        data = draft.base.read(cmake_file) if cmake_file in draft.base else b""
        commands = b"\n\n".join(
            span.of(data) for span in commands_for_records(data, posixpath.basename(model.tablegen))
        )
        bazel = b"" if rule.is_cmake else scaffold.standalone_rule(rule)
        texts = (encode(analogy(decode(text))) for text in (bazel, commands))
        scaffold.add_calls(posixpath.dirname(to.tablegen), rule, *texts)
        short = draft.base.profile.short
        why = "its passes' declarations are generated"
        draft.step(f"Add TableGen rules for {short(to.tablegen)}, like those of {short(model.tablegen)}", why)


def _depend_on_generators(editor: BuildEditor, model: Target, directory: str, analogy: Analogy) -> None:
    """A CMake file that mirrors Bazel by hand may make its TableGen targets with a macro, whose names only the
    neighbour shows."""
    call = editor.cmake.calls(cmake_file_beside(model.build_file)).get(editor.cmake.name_of(model))
    path = posixpath.join(directory, CMAKE_FILE)
    for name in list(editor.cmake.calls(path))[-1:]:
        for generator in call.generators() if call and not model.is_cmake else ():
            editor.cmake.add_word(path, name, GENERATORS, analogy(generator))


def _link_pass_library(editor: BuildEditor, model: Target, directory: str) -> None:
    """Only a header that CMake does not list shows that a library of passes needs MLIR's."""
    if model.is_cmake and any(dep.written == _PASS_LIBRARY for dep in model.deps):
        path = posixpath.join(directory, CMAKE_FILE)
        editor.cmake.add_word(path, list(editor.cmake.calls(path))[-1], "deps", _PASS_LIBRARY)


def _leave(draft: Draft, like: Target, what: str) -> None:
    draft.warn(f"left for you: {like.build_file} needs {what}, like its {like.name}")
