"""Changes a target's lists: in its BUILD file and the CMake file that mirrors it, or in CMake alone."""

import posixpath
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.naming import most_common
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.build.cmake_mirror import FILE_LISTS, cmake_file_beside, mirrored_words
from pipeline_planner._model.build.cmake_resolver import CMakeResolver
from pipeline_planner._model.build.labels import cmake_names, short_label, short_name
from pipeline_planner._model.build.packages import Dep, Listing, Target
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.file_kinds import CMAKE_FILE
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.reconcile.build.cmake_editor import GENERATORS, CMakeEditor, require_no_problems
from pipeline_planner._refactor.reconcile.build.precedent import NO_PRECEDENT, ListingStyle, Precedent, as_written_in
from pipeline_planner._syntax.bazel import edits as bazel
from pipeline_planner._syntax.bazel.edited_file import NotEditableError
from pipeline_planner._syntax.bazel.evaluation import UNKNOWN_KEY
from pipeline_planner._syntax.bazel.reader import BazelRule, read_build_file
from pipeline_planner._syntax.build.comments import NO_COMMENTS
from pipeline_planner._syntax.build.conditions import ALWAYS, described
from pipeline_planner._syntax.cmake.reader import read_cmake_file

_UNMIRRORED_KINDS = ("td_library", "other")


class BuildEditor:
    """A method raises a refusal if the list is not written out in a form that can be changed."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self._names = cmake_names(draft.base)
        self.settings = self._names.labels.settings
        self.cmake = CMakeEditor(draft, self.settings)

    def name(self, label: str) -> str:
        """Shortens a label for the steps of a plan."""
        return short_name(self.draft.base, label) if label.startswith("//") else label

    def add_file(self, target: Target, attribute: str, path: str, precedent: Precedent = NO_PRECEDENT) -> None:
        written = posixpath.relpath(path, target.directory or ".")
        if target.is_cmake:
            self._add_to_cmake_target(target, attribute, written, precedent)
        else:
            self.add_entry(target, attribute, written, precedent)

    def remove_file(self, target: Target, listing: Listing) -> None:
        self._remove(target, listing.attribute, listing.written)

    def unlist(self, target: Target, listing: Listing) -> None:
        """Removes a deleted or moved file from a target, and also from a variable that other rules read, which then
        have lost it too."""
        if not target.is_cmake:
            if (
                listing.attribute == bazel.EXCLUDE
                or listing.written in self.rule(target).strings(listing.attribute).texts
            ):
                self.edit_bazel(
                    target,
                    lambda data: bazel.remove_entry(data, target.name, listing.attribute, listing.written, shared=True),
                )
            self._remove_from_mirror(target, listing.attribute, listing.written)
        elif listing.attribute != bazel.EXCLUDE:
            self.cmake.remove_word(target.build_file, target.name, listing.attribute, listing.written)

    def add_dep(self, target: Target, label: str, attribute: str = "deps", precedent: Precedent = NO_PRECEDENT) -> None:
        if not target.is_cmake:
            self.add_entry(target, attribute, self._spelled(label, target), precedent)
            return
        if (
            attribute == "deps"
            and (used := build_graph(self.draft.project).targets.get(label))
            and used.kind == "tablegen"
        ):
            attribute = GENERATORS
        for word in self.cmake_words(target, label):
            self._add_to_cmake_target(target, attribute, word, precedent)

    def remove_dep(self, target: Target, dep: Dep, attribute: str = "deps") -> None:
        self._remove(target, attribute, dep.written)

    def cmake_words(self, user: Target, label: str) -> tuple[str, ...]:
        """What a CMake target writes to depend on a label; nothing if CMake has no need or no name for it."""
        graph = build_graph(self.draft.project)
        if target := graph.targets.get(label):
            return (CMakeResolver(graph.packages, (), self._names).spelling(target, user),)
        return (self._names.of(short_label(label)) or ()) if label.startswith(("//", "@")) else (label,)

    def add_entry(self, target: Target, attribute: str, text: str, precedent: Precedent = NO_PRECEDENT) -> None:
        """Adds an entry, as it is to be written, to a list of a Bazel rule and to its mirror."""
        sibling, style = target.relative(precedent.sibling), precedent.bazel
        listed = self.rule(target).strings(attribute).texts if sibling else []
        if sibling in listed:
            self.edit_bazel(
                target, lambda data: bazel.add_beside(data, target.name, attribute, text, sibling, style.comments)
            )
        elif text not in listed:
            self.add_to_rule(target, attribute, text, style)
        self.add_to_mirror(target, attribute, text, precedent)

    def add_to_rule(self, target: Target, attribute: str, text: str, style: ListingStyle) -> None:
        if style.conditions == ALWAYS:
            self.edit_bazel(target, lambda data: bazel.add_entry(data, target.name, attribute, text, style.comments))
            return
        for branch, *inner in style.conditions:
            if inner or not branch.is_select or any(key.endswith(UNKNOWN_KEY) for key in branch.tests):
                raise _not_editable(
                    target, f"{text} needs the condition {described(style.conditions)}, which is not a plain select()"
                )
            written = as_written_in(target.directory, branch)
            self.edit_bazel(
                target,
                partial(
                    bazel.add_to_branch,
                    rule=target.name,
                    attribute=attribute,
                    text=text,
                    branch=written,
                    comments=style.comments,
                ),
            )

    def add_to_mirror(self, target: Target, attribute: str, text: str, precedent: Precedent) -> None:
        if not self._is_mirrored(target, attribute):
            return
        words = self._mirrored_words(target, attribute, text)
        path = cmake_file_beside(target.build_file)
        name = self.cmake.name_of(target) if words else ""
        if words is None or (words and not name):
            self.draft.warn(f"Mirror {text} from {target.name} in {target.build_file} into {path} by hand.")
            return
        style = precedent.cmake._replace(comments=NO_COMMENTS) if self.cmake.is_generated(path) else precedent.cmake
        for word in words:
            self.cmake.add_word(path, name, attribute, word, style, target.relative(precedent.sibling))

    def keeps_empty_list(self, target: Target, attribute: str) -> bool:
        """The generator writes the keyword of a list that Bazel has, even if nothing of it is left for CMake."""
        if not self.cmake.is_generated(cmake_file_beside(target.build_file)):
            return False
        implicit = self.settings.has_implicit_deps(target.rule)
        return (attribute == "deps" and implicit) or (attribute != "srcs" and attribute in self.rule(target).lists)

    def edit_bazel(self, target: Target, edits: Callable[[bytes], Sequence[Edit]]) -> None:
        try:
            self.draft.edit(target.build_file, edits(bytes(self.draft.text(target.build_file))))
        except NotEditableError as error:
            raise _not_editable(target, str(error)) from error

    def require_understood(self, paths: Iterable[str]) -> None:
        """Refuses if the build file of one of these paths was not understood. In a build file that was only partly
        read, a file's target may be among what is missing."""
        base = self.draft.base
        for package in filter(None, map(build_graph(base).package_of, sorted(paths))):
            if not package.understood:
                path = package.build_file
                facts = (
                    base.facts(read_cmake_file, path)
                    if path.endswith(CMAKE_FILE)
                    else base.facts(read_build_file, path)
                )
                require_no_problems(path, facts.problems)

    def rule(self, target: Target) -> BazelRule:
        """Returns a target's Bazel rule as the draft has it now."""
        rules = read_build_file(bytes(self.draft.text(target.build_file))).rules
        return next((rule for rule in rules if rule.name == target.name), BazelRule("", 0, {}, {}))

    def _spelled(self, label: str, user: Target) -> str:
        """Writes a label as most deps of the tree are written: with the repository's own name, or without."""
        written = short_label(label, user.directory)
        return self._own_repository + written if written.startswith("//") else written

    @cached_property
    def _own_repository(self) -> str:
        deps = (dep for target in build_graph(self.draft.base).targets.values() for dep in target.deps)
        own = (dep.written.partition("//")[0] + "//" for dep in deps if dep.label[:2] == "//" and "//" in dep.written)
        return (most_common(own) or "").removesuffix("//")

    def _remove(self, target: Target, attribute: str, written: str) -> None:
        if target.is_cmake:
            if not self.cmake.remove_word(target.build_file, target.name, attribute, written):
                raise _not_editable(target, f"{written} is not written out in its call")
            return
        self.edit_bazel(target, lambda data: bazel.remove_entry(data, target.name, attribute, written))
        self._remove_from_mirror(target, attribute, written)

    def _remove_from_mirror(self, target: Target, attribute: str, written: str) -> None:
        if not self._is_mirrored(target, attribute):
            return
        path = cmake_file_beside(target.build_file)
        # Two labels can stand for one CMake target.
        others = self.rule(target).strings(attribute).texts
        kept = {word for text in others for word in self._mirrored_words(target, attribute, text) or ()}
        # A hand-written file may have split the target in two.
        is_split = attribute in FILE_LISTS and not self.cmake.is_generated(path)
        names = list(self.cmake.calls(path)) if is_split else [self.cmake.name_of(target)]
        for word in self._mirrored_words(target, attribute, written) or ():
            for name in names if word not in kept else ():
                keep_keyword = self.keeps_empty_list(target, attribute)
                self.cmake.remove_word(path, name, attribute, word, keep_keyword=keep_keyword)

    def _mirrored_words(self, target: Target, attribute: str, text: str) -> tuple[str, ...] | None:
        """What CMake writes for an entry. Where no profile maps labels, the CMake files give the names."""
        if attribute != "deps" or self.settings.maps_labels:
            return mirrored_words(self._names, attribute, text)
        label = self._names.labels.full(text, target.directory)
        used = build_graph(self.draft.project).targets.get(label) or build_graph(self.draft.base).targets.get(label)
        if used is None:
            return (
                (f"MLIR{label.partition('//mlir:')[2]}",)
                if label.partition("//mlir:")[2] in self._mlir_libraries
                else ()
            )
        if used.kind != "library":
            return ()
        return (name,) if (name := self.cmake.name_of(used)) else None

    @cached_property
    def _mlir_libraries(self) -> set[str]:
        """The libraries of MLIR that the tree's CMake files link, without their prefix."""
        base = self.draft.base
        calls = (
            call for facts in base.facts_of(read_cmake_file, base.files(CMAKE_FILE)).values() for call in facts.calls
        )
        return {text.removeprefix("MLIR") for call in calls for text, _ in call.words if text.startswith("MLIR")}

    def _add_to_cmake_target(self, target: Target, attribute: str, word: str, precedent: Precedent) -> None:
        if target.name not in self.cmake.calls(target.build_file):
            raise _not_editable(target, "its call was not understood")
        style = precedent.cmake
        if attribute == "deps" and style.conditions == ALWAYS and self.cmake.add_link(target, word):
            return
        if style.comments == NO_COMMENTS:
            style = style._replace(comments=precedent.bazel.comments)
        self.cmake.add_word(target.build_file, target.name, attribute, word, style, target.relative(precedent.sibling))

    def _is_mirrored(self, target: Target, attribute: str) -> bool:
        if target.kind in (*_UNMIRRORED_KINDS, "tablegen", "doc") or attribute == bazel.EXCLUDE:
            return False
        # Where Bazel lists files from far above, the CMake files beside them have targets of their own.
        if not self.cmake.name_of(target) and any(map(self._has_cmake_owner, target.sources or target.files)):
            return False
        skipped = self.settings.skip_tags and set(self.settings.skip_tags) & {*self.rule(target).strings("tags").texts}
        return cmake_file_beside(target.build_file) in self.draft and not skipped

    def _has_cmake_owner(self, path: str) -> bool:
        package = build_graph(self.draft.base).package_of(path)
        return package is not None and package.build_file.endswith(CMAKE_FILE)


def _not_editable(target: Target, cause: str) -> Refusal:
    return Refusal(
        RefusalKind.UNSUPPORTED,
        f"The target {target.name} has to change, and cannot be edited safely: {cause}.",
        [f"{target.build_file}:{target.line}: {target.rule} {target.name}"],
    )
