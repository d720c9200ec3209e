"""Keeps the `tools` and `data` of lit suites in step with their tests."""

import posixpath
from collections.abc import Collection, Iterable

from pipeline_planner._model.build.packages import Target
from pipeline_planner._model.build.suite_tools import command_words, program_of
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._refactor.reconcile.build.editor import BuildEditor
from pipeline_planner._syntax.lit.run_lines import read_lit


def reconcile_suites(editor: BuildEditor, changed: Collection[str]) -> None:
    draft = editor.draft
    before, after = build_graph(draft.base), build_graph(draft.project)
    owners = (owner for graph in (before, after) for path in sorted(changed) for owner in graph.owners(path))
    for label in dict.fromkeys(owner.label for owner in owners if owner.kind == "lit"):
        if suite := after.targets.get(label):
            old = before.targets.get(label)
            old_words = command_words(draft.base, old.files) if old else {}
            words = command_words(draft.project, suite.files)
            _add_tools(editor, suite, {word: test for word, test in words.items() if word not in old_words})
            _add_distant_data(editor, suite, [path for path in suite.files if path in changed])
            for tool in suite.tools:
                if program_of(tool) in old_words and program_of(tool) not in words:
                    editor.remove_dep(suite, tool, "tools")
                    draft.step(f"Drop the tool {tool.written} from {editor.name(label)}", "no test there runs it now")


def _add_tools(editor: BuildEditor, suite: Target, new_words: dict[str, str]) -> None:
    """Adds to a suite the tools that its new tests run. A word is a tool if some suite of the tree has one of that
    name."""
    draft = editor.draft
    graph = build_graph(draft.base)
    suites = sorted(graph.targets.values(), key=lambda target: target.is_cmake == suite.is_cmake)
    known = {program_of(tool): tool for target in suites for tool in target.tools}
    present = {program_of(tool) for tool in suite.tools}
    wanted = {
        known[word]: f"{posixpath.basename(test)} runs it"
        for word, test in new_words.items()
        if word in known and word not in present
    }
    # A tool that no test names, such as a linker, is run by another tool: it is listed wherever that one is.
    for test in dict.fromkeys(new_words[program_of(tool)] for tool in list(wanted)):
        for origin in graph.owners(draft.old_path(test) or ""):
            for tool in origin.tools:
                if program_of(tool) in editor.settings.indirect_tools and program_of(tool) not in present:
                    wanted.setdefault(tool, f"the suite that {posixpath.basename(test)} comes from has it")
    for tool, why in wanted.items():
        if suite.is_cmake or tool.label.startswith(("//", "@")):
            editor.add_dep(suite, tool.label, "tools")
            draft.step(f"Add the tool {program_of(tool)} to {editor.name(suite.label)}", why)


def _add_distant_data(editor: BuildEditor, suite: Target, tests: Iterable[str]) -> None:
    """Lists by label the data that a moved test still reads from its old directory."""
    draft = editor.draft
    present = {listing.path for listing in suite.listings}
    for test in tests:
        commands = " ".join(command.text for command in draft.project.facts(read_lit, test).commands)
        for origin in build_graph(draft.base).owners(draft.old_path(test) or ""):
            for listing in origin.listings:
                distant = listing.written.startswith("//") and listing.attribute == "data" and not suite.is_cmake
                if distant and listing.path not in present and posixpath.basename(listing.path) in commands:
                    present.add(listing.path)
                    editor.add_entry(suite, "data", listing.written)
                    why = f"{posixpath.basename(test)} reads it"
                    draft.step(f"Add {listing.written} to data of {editor.name(suite.label)}", why)
