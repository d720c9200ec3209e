"""Changes the lists of a CMakeLists.txt, whether it stands alone or beside a BUILD file."""

import posixpath
import re
from collections.abc import Sequence

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import Problem, encode
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.build.cmake_mirror import FILE_LISTS, cmake_counterpart, cmake_file_beside
from pipeline_planner._model.build.cmake_packages import cmake_package
from pipeline_planner._model.build.packages import Target, glob_matches
from pipeline_planner._profiles.builds import BuildSettings
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.reconcile.build.precedent import NO_PRECEDENT, ListingStyle
from pipeline_planner._syntax.build.conditions import ALWAYS, described
from pipeline_planner._syntax.cmake import edits, statement_edits
from pipeline_planner._syntax.cmake.edits import TargetDeclaration
from pipeline_planner._syntax.cmake.lexer import lex
from pipeline_planner._syntax.cmake.reader import read_cmake_file, with_conditions

GENERATORS = "generators"
"""The list of the targets that generate what a target includes."""
_POSITIONAL_DEP_KEYWORDS = ("PUBLIC", "LINK_LIBS", "PRIVATE")


class CMakeEditor:
    def __init__(self, draft: Draft, settings: BuildSettings) -> None:
        self._draft = draft
        self._settings = settings

    def calls(self, path: str) -> dict[str, TargetDeclaration]:
        if path not in self._draft:
            return {}
        calls = edits.declarations(self._text(path), self._settings.cmake_kind)
        if not calls:
            require_no_problems(path, read_cmake_file(self._text(path)).problems)
        return calls

    def name_of(self, target: Target) -> str:
        """What the CMake file in its directory calls a target; empty if that has no such target."""
        if target.name in self.calls(cmake_file_beside(target.build_file)):
            return target.name
        if found := cmake_counterpart(self._draft.base, target):
            return found.name
        path = cmake_file_beside(target.build_file)
        new = [] if path in self._draft.base or target.kind != "library" else list(self.calls(path))
        return new[0] if len(new) == 1 else ""

    def is_generated(self, path: str) -> bool:
        return path in self._draft and bool(read_cmake_file(self._text(path)).generator)

    def add_word(
        self,
        path: str,
        name: str,
        attribute: str,
        word: str,
        style: ListingStyle = NO_PRECEDENT.cmake,
        sibling: str = "",
    ) -> None:
        """Adds a word to each arm of an `if` that really declares the target, or with `sibling` to each that has that
        word."""
        if self._has(path, name, attribute, word) or not style.conditions:
            return
        arms = edits.arms(self._text(path), self._settings.cmake_kind, name)
        beside = [arm for arm in arms if sibling and arm.keywords_of(sibling)]
        if not beside and style.conditions != ALWAYS:
            word, style = self._conditional_variable(path, name, attribute, word, style), ListingStyle()
            arms = edits.arms(self._text(path), self._settings.cmake_kind, name)
        found: list[Edit] = []
        for call in beside or [arm for arm in arms if not arm.stands_in_for(self.calls(path)[name])]:
            keyword = _keyword(call, attribute)
            if keyword is not None and not any(map(call.values(keyword).__contains__, spellings(word))):
                quoted = attribute in (*FILE_LISTS, "defines") and call.has("NAME")  # LLVM's calls quote no file
                order = self._settings.cmake_keyword_order
                found += call.add(keyword, word, quoted=quoted, order=order, comments=style.comments)
        self._draft.edit(path, found)

    def add_link(self, target: Target, word: str) -> bool:
        """Adds a library where the target's others are, if its own call lists none. Returns whether it did."""
        call = self.calls(target.build_file)[target.name]
        own = {text for keyword in _POSITIONAL_DEP_KEYWORDS for text in call.values(keyword) if "${" not in text}
        if own or not target.lists_no_headers:
            return False
        others = {dep.written for dep in target.deps if not dep.condition} - {*call.values("DEPENDS")}
        if found := call.add_beside(others, word):
            self._draft.edit(target.build_file, found)
        elif target.kind != "library":  # LLVM's commands for programs take no libraries
            self.append(target.build_file, encode(f"target_link_libraries({target.name} PRIVATE {word})"))
        return bool(found) or target.kind != "library"

    def remove_word(self, path: str, name: str, attribute: str, word: str, *, keep_keyword: bool = False) -> bool:
        """Removes a word from every arm of an `if`. Returns whether the word was there."""
        found: list[Edit] = []
        for call in edits.arms(self._text(path), self._settings.cmake_kind, name) if self.calls(path) else ():
            for spelling in spellings(word):
                keywords = call.keywords_of(spelling)
                if chosen := [keyword for keyword in keywords if keyword == attribute.upper()] or keywords:
                    found += call.remove(chosen[0], spelling, keep_keyword=keep_keyword)
        self._draft.edit(path, found)
        return bool(found)

    def forget_file(self, path: str, file: str) -> None:
        """Takes a file that is gone out of every target, variable and exclusion."""
        word = posixpath.relpath(file, posixpath.dirname(path) or ".")
        if path in self._draft and encode(word) in self._text(path):
            for name in self.calls(path):
                self.remove_word(path, name, "srcs", word)
            data = self._text(path)
            self._draft.edit(path, statement_edits.remove_from_commands(data, lex(data)[0], word, lambda _: True))

    def rename_file(self, path: str, old: str, new: str) -> None:
        """Renames a file in place, outside the calls that declare targets: in variables, exclusions and properties."""
        if path in self._draft:
            old, new = (posixpath.relpath(file, posixpath.dirname(path) or ".") for file in (old, new))
            data = self._text(path)
            others = [command for command in lex(data)[0] if not self._settings.cmake_kind(command.name)]
            self._draft.edit(path, statement_edits.rename_in_commands(data, others, old, new))

    def move_properties(self, path: str, old: str, new_path: str, new: str) -> None:
        """Moves the unconditional `set_source_files_properties` of that file alone, if it reads no variable."""
        old, new = posixpath.basename(old), posixpath.basename(new)
        if path not in self._draft or new_path not in self._draft:
            return
        data = self._text(path)
        commands = lex(data)[0]
        for index, (command, condition) in reversed(list(enumerate(with_conditions(data, commands)))):
            texts = [statement_edits.local_name(argument.text) for argument in command.arguments]
            is_own = command.name == "set_source_files_properties" and texts[:2] == [old, "PROPERTIES"]
            if is_own and not condition and not any("${" in text for text in texts):
                text = data[command.start : command.end].replace(b"\r\n", b"\n").replace(encode(old), encode(new), 1)
                self._draft.edit(path, [statement_edits.command_removal(data, commands, index)])
                self.append(new_path, text)
                self._draft.step(f"Move the CMake properties of {new}", "they hold only in the file's own directory")

    def append(self, path: str, command: bytes) -> None:
        """Adds a command at the end, which in a generated file is the part that is written by hand."""
        self._draft.edit(path, edits.append_call(self._text(path), command, b""))

    def _has(self, path: str, name: str, attribute: str, word: str) -> bool:
        """Whether a variable or a glob already gives the target this file."""
        if attribute not in FILE_LISTS or b"${" not in self._text(path):
            return False
        package = cmake_package(path, read_cmake_file(self._text(path)), self._settings)
        return any(
            any(key == attribute and glob_matches(glob, word) for key, glob in target.globs)
            or any(entry.attribute == attribute and target.relative(entry.path) == word for entry in target.listings)
            for target in package.targets
            if target.name == name
        )

    def _conditional_variable(self, path: str, name: str, attribute: str, word: str, style: ListingStyle) -> str:
        """Writes the `if` that puts the word in a variable, and returns the use of that variable."""
        self._require_no_local_variable(path, word, style)
        variable = re.sub(r"\W", "_", f"_{name}_optional_{attribute}").upper()
        first = edits.arms(self._text(path), self._settings.cmake_kind, name)[0].outermost
        written = encode(f'"{word}"' if attribute in FILE_LISTS else word)
        self._draft.edit(
            path, [statement_edits.append_under(self._text(path), first, variable, written, style.conditions)]
        )
        if self.is_generated(path):
            short = self._draft.base.profile.short(path)
            self._draft.warn(f"{short} is generated: generating it anew loses the condition of {word}.")
        return f"${{{variable}}}"

    def _require_no_local_variable(self, path: str, word: str, style: ListingStyle) -> None:
        if style.build_file in (path, ""):
            return
        read = set(re.findall(r"\w+", described(style.conditions)))
        for call in self._draft.base.facts(read_cmake_file, style.build_file).calls:
            texts = [text for text, _ in call.words]
            if call.name == "set" and texts and texts[0] in read and "CACHE" not in texts:
                reason = f"{word} is listed under a condition that reads {texts[0]}, which {path} would not see."
                raise Refusal(RefusalKind.UNSUPPORTED, reason, [f"{style.build_file}:{call.line}"])

    def _text(self, path: str) -> bytes:
        return bytes(self._draft.text(path)) if path in self._draft else b""


def spellings(word: str) -> list[str]:
    """Lists the ways to write a target's name. A library that is named after its directory is both `a::b` and
    `a::b::b`."""
    scope, separator, name = word.rpartition("::")
    if not separator or not scope:
        return [word]
    return [word, scope if scope.endswith(f"::{name}") else f"{word}::{name}"]


def require_no_problems(path: str, problems: Sequence[Problem]) -> None:
    if problems:
        reason = f"{path} may have to change, and part of it was not understood."
        raise Refusal(RefusalKind.UNSUPPORTED, reason, [f"{path}:{line}: {message}" for line, message in problems])


def _keyword(call: TargetDeclaration, attribute: str) -> str | None:
    """Returns the keyword of an attribute's list; None if a call with positional arguments has no such list."""
    if call.has("NAME"):
        return "DEPS" if attribute == GENERATORS else attribute.upper()
    if attribute == GENERATORS:
        return "DEPENDS"
    if attribute == "deps":
        return next(filter(call.has, _POSITIONAL_DEP_KEYWORDS), "LINK_LIBS")
    return "" if attribute == "srcs" else attribute.upper() if call.has(attribute.upper()) else None
