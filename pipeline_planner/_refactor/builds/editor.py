"""Changes a target's lists: in its BUILD file and the CMake file that mirrors it, or in CMake alone."""

import posixpath
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import Problem
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.cmake_mirror import FILE_LISTS, cmake_file_beside, mirrored_words
from pipeline_planner._model.cmake_resolver import CMakeResolver
from pipeline_planner._model.file_kinds import CMAKE_FILE
from pipeline_planner._model.labels import cmake_names, short_label, short_name
from pipeline_planner._model.packages import Dep, Listing, Target
from pipeline_planner._model.targets import build_graph
from pipeline_planner._refactor.draft import Draft
from pipeline_planner._syntax.bazel import edits as bazel
from pipeline_planner._syntax.bazel.reader import Rule, read_build_file
from pipeline_planner._syntax.cmake.edits import Declaration, declarations
from pipeline_planner._syntax.cmake.reader import read_cmake_file

_POSITIONAL_DEP_KEYWORDS = ("PUBLIC", "LINK_LIBS", "PRIVATE")
_UNMIRRORED_KINDS = ("td_library", "other")


class BuildEditor:
    """A method raises a refusal if the list is not written out in a form that can be changed."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self._names = cmake_names(draft.base)
        self.settings = self._names.labels.settings

    def name(self, label: str) -> str:
        """For the steps of a plan."""
        return short_name(self.draft.base, label) if label.startswith("//") else label

    def add_file(self, target: Target, attribute: str, path: str, comment: bytes = b"") -> None:
        written = posixpath.relpath(path, target.directory or ".")
        if target.is_cmake:
            self._add_to_cmake_target(target, attribute, written, comment)
        else:
            self.add_entry(target, attribute, written, comment)

    def remove_file(self, target: Target, listing: Listing) -> None:
        self._remove(target, listing.attribute, listing.written)

    def add_dep(self, target: Target, label: str, attribute: str = "deps") -> None:
        if not target.is_cmake:
            self.add_entry(target, attribute, short_label(label, target.directory))
            return
        for word in self.cmake_words(target, label):
            self._add_to_cmake_target(target, attribute, word, b"")

    def remove_dep(self, target: Target, dep: Dep, attribute: str = "deps") -> None:
        self._remove(target, attribute, dep.written)

    def cmake_words(self, user: Target, label: str) -> tuple[str, ...]:
        """What a CMake target writes to depend on a label; nothing if CMake has no need or no name for it."""
        graph = build_graph(self.draft.project)
        if target := graph.targets.get(label):
            return (CMakeResolver(graph.packages, (), self._names).spelling(target, user),)
        return (self._names.of(short_label(label)) or ()) if label.startswith(("//", "@")) else (label,)

    def comment_on(self, target: Target, listing: Listing) -> bytes:
        """The comment that trailed an entry in the base."""
        return bazel.trailing_comment(self.draft.base.read(target.build_file), listing.line)

    def add_entry(self, target: Target, attribute: str, text: str, comment: bytes = b"") -> None:
        """To a list of a Bazel rule, as it is to be written there."""
        self.edit_bazel(target, lambda data: bazel.add_entry(data, target.name, attribute, text, comment))
        if not self._is_mirrored(target, attribute):
            return
        words = mirrored_words(self._names, attribute, text)
        path = cmake_file_beside(target.build_file)
        if words is None or (words and target.name not in self.cmake_calls(path)):
            self.draft.warn(f"Mirror {text} from {target.name} in {target.build_file} into {path} by hand.")
            return
        for word in words:
            self.add_cmake_word(path, target.name, attribute, word)

    def add_cmake_word(self, path: str, name: str, attribute: str, word: str, comment: bytes = b"") -> None:
        call = self.cmake_calls(path)[name]
        keyword = attribute.upper()
        if not call.has("NAME"):
            deps = next(filter(call.has, _POSITIONAL_DEP_KEYWORDS), "LINK_LIBS")
            keyword = {"srcs": "", "deps": deps}.get(attribute, keyword)
            if attribute not in ("srcs", "deps") and not call.has(keyword):
                return
        if any(map(call.values(keyword).__contains__, _spellings(word))) or self._globs(path, call, keyword, word):
            return
        order = self.settings.cmake_keyword_order
        self.draft.edit(path, call.add(keyword, word, quoted=attribute in FILE_LISTS, order=order, comment=comment))

    def remove_cmake_word(self, path: str, name: str, attribute: str, word: str, *, keep_keyword: bool = False) -> bool:
        """Returns whether the word was there."""
        call = self.cmake_calls(path).get(name)
        for spelling in _spellings(word) if call else ():
            keywords = call.keywords_of(spelling) if call else []
            if call and (chosen := [k for k in keywords if k == attribute.upper()] or keywords):
                self.draft.edit(path, call.remove(chosen[0], spelling, keep_keyword=keep_keyword))
                return True
        return False

    def keeps_empty_list(self, target: Target, attribute: str) -> bool:
        """The generator writes the keyword of a list that Bazel has, even if nothing of it is left for CMake."""
        if not self.is_generated(cmake_file_beside(target.build_file)):
            return False
        implicit = self.settings.has_implicit_deps(target.rule)
        return (attribute == "deps" and implicit) or (attribute != "srcs" and attribute in self.rule(target).lists)

    def is_generated(self, cmake_file: str) -> bool:
        return cmake_file in self.draft and bool(read_cmake_file(bytes(self.draft.text(cmake_file))).generator)

    def edit_bazel(self, target: Target, edits: Callable[[bytes], Sequence[Edit]]) -> None:
        try:
            self.draft.edit(target.build_file, edits(bytes(self.draft.text(target.build_file))))
        except bazel.NotEditableError as error:
            raise _not_editable(target, str(error)) from error

    def cmake_calls(self, path: str) -> dict[str, Declaration]:
        if path not in self.draft:
            return {}
        data = bytes(self.draft.text(path))
        calls = declarations(data, self.settings.cmake_kind)
        if not calls:
            _require_none(path, read_cmake_file(data).problems)
        return calls

    def require_understood(self, paths: Iterable[str]) -> None:
        """In a build file that was only partly read, a file's target may be among what is missing."""
        base = self.draft.base
        for package in filter(None, map(build_graph(base).package_of, sorted(paths))):
            if not package.understood:
                path = package.build_file
                facts = (
                    base.facts(read_cmake_file, path)
                    if path.endswith(CMAKE_FILE)
                    else base.facts(read_build_file, path)
                )
                _require_none(path, facts.problems)

    def rule(self, target: Target) -> Rule:
        """As it stands now."""
        rules = read_build_file(bytes(self.draft.text(target.build_file))).rules
        return next((rule for rule in rules if rule.name == target.name), Rule("", 0, {}, {}))

    def _remove(self, target: Target, attribute: str, written: str) -> None:
        if target.is_cmake:
            if not self.remove_cmake_word(target.build_file, target.name, attribute, written):
                raise _not_editable(target, f"{written} is not written out in its call")
            return
        self.edit_bazel(target, lambda data: bazel.remove_entry(data, target.name, attribute, written))
        if not self._is_mirrored(target, attribute):
            return
        path = cmake_file_beside(target.build_file)
        # Two labels can stand for one CMake target.
        others = self.rule(target).strings(attribute).texts
        kept = {word for text in others for word in mirrored_words(self._names, attribute, text) or ()}
        # A hand-written file may have split the target in two.
        names = [target.name] if attribute not in FILE_LISTS or self.is_generated(path) else self.cmake_calls(path)
        for word in mirrored_words(self._names, attribute, written) or ():
            for name in names if word not in kept else ():
                keep_keyword = self.keeps_empty_list(target, attribute)
                self.remove_cmake_word(path, name, attribute, word, keep_keyword=keep_keyword)

    def _add_to_cmake_target(self, target: Target, attribute: str, word: str, comment: bytes) -> None:
        if target.name not in self.cmake_calls(target.build_file):
            raise _not_editable(target, "its call was not understood")
        self.add_cmake_word(target.build_file, target.name, attribute, word, comment)

    def _is_mirrored(self, target: Target, attribute: str) -> bool:
        if target.kind in (*_UNMIRRORED_KINDS, "tablegen", "doc") or attribute == bazel.EXCLUDE:
            return False
        skipped = self.settings.skip_tags and set(self.settings.skip_tags) & {*self.rule(target).strings("tags").texts}
        return cmake_file_beside(target.build_file) in self.draft and not skipped

    def _globs(self, path: str, call: Declaration, keyword: str, word: str) -> bool:
        if not any("${" in value for value in call.values(keyword)):
            return False
        calls = read_cmake_file(bytes(self.draft.text(path))).calls
        expanded = next((other for other in calls if other.line == call.command.line), None)
        return expanded is not None and any(fnmatchcase(word, text) for text, _ in expanded.sections().get(keyword, ()))


def _spellings(word: str) -> list[str]:
    """A library that is named after its directory goes by `a::b` and by `a::b::b`."""
    scope, separator, name = word.rpartition("::")
    if not separator or not scope:
        return [word]
    return [word, scope if scope.endswith(f"::{name}") else f"{word}::{name}"]


def _require_none(path: str, problems: Sequence[Problem]) -> None:
    if problems:
        reason = f"{path} may have to change, and part of it was not understood."
        raise Refusal(RefusalKind.UNSUPPORTED, reason, [f"{path}:{line}: {message}" for line, message in problems])


def _not_editable(target: Target, cause: str) -> Refusal:
    return Refusal(
        RefusalKind.UNSUPPORTED,
        f"The target {target.name} has to change, and cannot be edited safely: {cause}.",
        [f"{target.build_file}:{target.line}: {target.rule} {target.name}"],
    )
