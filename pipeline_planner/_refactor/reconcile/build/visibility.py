"""Lets a target see the deps that it gained."""

from functools import partial

from pipeline_planner._model.build.packages import Target
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.build.visibility import PRIVATE, is_hidden_from
from pipeline_planner._refactor.reconcile.build.editor import BuildEditor
from pipeline_planner._syntax.bazel import edits as bazel
from pipeline_planner._syntax.bazel.reader import read_build_file


def reconcile_visibility(editor: BuildEditor) -> None:
    """Opens each hidden target to the one package that needs it. That was a choice of its owners, so the plan warns."""
    draft, project = editor.draft, editor.draft.project
    before, graph = build_graph(draft.base), build_graph(project)
    opened = set()
    for user in (target for target in graph.targets.values() if target.build_file in project.changed):
        old = before.targets.get(user.label)
        for label in sorted(_named(user) - (_named(old) if old else set())) if not user.is_cmake else ():
            used = graph.targets.get(label)
            if used and (label, user.directory) not in opened and is_hidden_from(graph, used, user.directory):
                opened.add((label, user.directory))
                _open(editor, used, user.directory)
                names = editor.name(label), editor.name(user.label)
                draft.step("Make {} visible to {}".format(*names), "Bazel rejects a dep that is not visible")
                if label in before.targets:
                    draft.warn("The visibility of {} kept {} out, and is widened; ask its owners.".format(*names))


def _named(target: Target) -> set[str]:
    """Collects the labels that a target names: its deps, its tools, and the keys of its `select()`s."""
    conditions = [listing.condition for listing in target.listings] + [dep.condition for dep in target.deps]
    keys = {key for condition in conditions for branch in condition for key in branch.tests}
    return keys | {dep.label for dep in (*target.deps, *target.tools)}


def _open(editor: BuildEditor, target: Target, directory: str) -> None:
    """A target that had its package's default gets a list of its own, so that its neighbours stay hidden."""
    own = editor.rule(target).strings("visibility").texts
    rules = read_build_file(bytes(editor.draft.text(target.build_file))).rules
    default = [
        text for rule in rules if rule.function == "package" for text in rule.strings("default_visibility").texts
    ]
    for text in (*(() if own else default), f"//{directory}:__pkg__"):
        if text != PRIVATE:
            editor.edit_bazel(target, partial(bazel.add_entry, rule=target.name, attribute="visibility", text=text))
    if PRIVATE in own:
        editor.edit_bazel(target, lambda data: bazel.remove_entry(data, target.name, "visibility", PRIVATE))
