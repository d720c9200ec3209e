"""The public Python API. Everything else in this package is private, and may change in any release.

    from pipeline_planner.api import Tree

    tree = Tree("path/to/checkout")
    errors = [found for found in tree.check()["findings"] if found["severity"] == "error"]
    tree.move_pass("RemoveZeroExtentTensorsPass", to="DispatchCreation").apply()

Each answer is the JSON document that the command of the same name prints, as plain data; schemas/ describes them.

Each refactoring is a method with its command's name and arguments, such as `rename_pass("A", "B", flag="b")`. `--in` is
`pipeline`. An option that may be repeated takes a string, a list, or a mapping for KEY=VALUE.
"""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline_planner._advice.checking import checked
from pipeline_planner._advice.suggestions import suggest
from pipeline_planner._base.errors import InputError, Refusal
from pipeline_planner._compare.revisions import RevisionComparison, require_commits
from pipeline_planner._edits.patch import git_patch
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project, open_project
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.engine.plan_file import save_plan
from pipeline_planner._refactor.engine.planning import plan
from pipeline_planner._refactor.engine.request import Request, request_names, request_type
from pipeline_planner._refactor.engine.stored_form import as_git_stores
from pipeline_planner._render.documents.command import command_answer, command_diff
from pipeline_planner._render.documents.diff import diff_document
from pipeline_planner._render.documents.encoding import to_data
from pipeline_planner._render.documents.findings import check_document
from pipeline_planner._render.documents.flags import flags_document
from pipeline_planner._render.documents.passes import passes_document
from pipeline_planner._render.documents.pipeline import pipeline_answer
from pipeline_planner._render.documents.plan import plan_document
from pipeline_planner._render.documents.show import pass_or_flag_document, show_document
from pipeline_planner._render.documents.suggestions import suggest_document
from pipeline_planner._render.documents.suspects import suspects_document
from pipeline_planner._render.documents.why import why_document
from pipeline_planner._render.text.review import review_document
from pipeline_planner._review.review import review
from pipeline_planner._review.suspects.errors import reporting_pass
from pipeline_planner._review.suspects.subjects import Subject, find_suspects
from pipeline_planner._rules.catalog import find_rule
from pipeline_planner._source.journal import apply_changes

__all__ = ["Change", "Document", "InputError", "Refusal", "Tree"]

Document = dict[str, Any]


class Change:
    """A planned refactoring. Get one from a `Tree`."""

    _root: Path
    _plan: Plan

    def describe(self) -> Document:
        """Its steps, warnings, effects and files."""
        return to_data(plan_document(as_git_stores(self._root, self._plan)))

    def patch(self) -> bytes:
        """For `git apply`."""
        return git_patch(as_git_stores(self._root, self._plan).changes)

    def save(self, path: str | os.PathLike[str]) -> None:
        """For `planner apply` and `planner verify`."""
        save_plan(self._plan, Path(path))

    def apply(self) -> None:
        """All or nothing; `planner undo` takes it back. Raises `Refusal` if a file has changed since the planning."""
        apply_changes(self._root, self._plan.changes, self._plan.title)


class Tree:
    """The tree that holds `directory`: its work tree, or the git revision `rev`.

    `upstream` says where LLVM's headers are, as `--upstream` does; "none" plans without them.

    It remembers what it has read, so make a new one after files change. Bad input raises `InputError`, and a
    refactoring that cannot be done raises `Refusal`.
    """

    def __init__(
        self,
        directory: str | os.PathLike[str] = ".",
        *,
        rev: str | None = None,
        upstream: str | os.PathLike[str] | None = None,
    ) -> None:
        self._project = open_project(Path(directory), rev, upstream)

    @property
    def warnings(self) -> list[str]:
        """What was not understood in the files read so far, each as `path:line: message`."""
        return [f"{location}: {message}" for location, message in self._project.warnings]

    def passes(self, component: str | None = None) -> Document:
        index = pass_index(self._project)
        chosen = index.filed_under(component) if component else index.all
        return to_data(passes_document(chosen))

    def show(self, name: str) -> Document:
        """A pass, or else a compiler flag."""
        return to_data(pass_or_flag_document(self._project, name))

    def flags(self, word: str = "") -> Document:
        return to_data(flags_document(self._project, word))

    def why(self, dependent: str, dependency: str) -> Document:
        return to_data(why_document(self._project, dependent, dependency))

    def pipeline(
        self, name: str, *, flags: Mapping[str, str] | None = None, options: Mapping[str, str] | None = None
    ) -> Document:
        """`flags` are compiler flags without their dashes, and `options` those of the registered pipeline."""
        index = pipelines(self._project)
        return to_data(pipeline_answer(index, index.find(name), dict(flags or {}), dict(options or {}), False))

    def command(self, text: str, *, flags: Mapping[str, str] | None = None) -> Document:
        """What a command line of the compiler runs, as `pipeline --command` shows it. `flags` are added to its own."""
        return to_data(command_answer(self._project, text, flags or {}))

    def diff_commands(self, *commands: str, base: str | None = None, head: str | None = None) -> Document:
        """How the passes of two commands differ, or those of one command at two commits."""
        if (base is None) != (head is None):
            raise InputError("give both base and head, or neither")
        revisions = RevisionComparison(self._project, base, head) if base and head else None
        return to_data(command_diff(self._project, commands, revisions))

    def show_error(self, text: str) -> Document:
        """Shows the pass that reports an error."""
        return to_data(show_document(self._project, reporting_pass(self._project, text)))

    def check(self, *, rules: Iterable[str] | None = None, baseline: bool = True) -> Document:
        names = None if rules is None else [find_rule(name).name for name in rules]
        return to_data(check_document(checked(self._project, names, baseline=baseline)))

    def suggest(self) -> Document:
        return to_data(suggest_document(suggest(self._project)))

    def diff(self, base: str, head: str) -> Document:
        return to_data(diff_document(RevisionComparison(self._project, base, head)))

    def review(self, base: str, head: str, *, pull_request: int | None = None) -> Document:
        """What the commits from `base` to `head` introduce, under the rules of `base`."""
        return to_data(review_document(review(self._at(base), base, head), pull_request))

    def suspects(
        self,
        good: str,
        bad: str,
        *,
        pipeline: str | None = None,
        pass_: str | None = None,
        command: str | None = None,
        error: str | None = None,
    ) -> Document:
        """The commits that changed a pipeline, a pass or what a command runs, the likeliest cause of a fault first."""
        subject = Subject(pipeline, pass_, command, error)
        return to_data(suspects_document(*find_suspects(self._at(bad), good, bad, subject)))

    if TYPE_CHECKING:

        def __getattr__(self, refactoring: str) -> Callable[..., Change]: ...

    def _at(self, revision: str) -> Project:
        [commit] = require_commits(self._project.source.root, revision)
        return open_project(self._project.source.root, commit)


def _method(kind: type[Request]) -> Callable[..., Change]:
    """Makes the method of `Tree` for one refactoring, with the arguments and the help of its command."""

    def method(self: Tree, /, *args: Any, **named: Any) -> Change:
        change = Change()
        change._root = self._project.source.root
        change._plan = plan(self._project, kind.of_arguments(inspect.Signature(own).bind(*args, **named).arguments))
        return change

    fields = kind.described_fields()
    own = [field.parameter(field.parameter_type) for field in fields]
    own = [each.replace(default=None) if each.default == () else each for each in own]
    itself = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    vars(method)["__signature__"] = inspect.Signature([itself, *own], return_annotation=Change)
    method.__name__, method.__qualname__ = kind.module_name(), f"Tree.{kind.module_name()}"
    method.__doc__ = "\n".join(
        [inspect.getdoc(kind) or "", "", *(f"{field.name}: {field.mark.help}" for field in fields)]
    )
    return method


for _name in request_names():
    setattr(Tree, _name, _method(request_type(_name)))
