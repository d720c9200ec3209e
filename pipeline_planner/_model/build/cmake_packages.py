"""Turns the calls of a CMakeLists.txt into targets: those of IREE's keyword style, and of LLVM's positional one."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from pipeline_planner._model.build.packages import (
    CODE_KINDS,
    CompileOption,
    Dep,
    Listing,
    Package,
    TablegenOutput,
    Target,
)
from pipeline_planner._profiles.builds import BuildSettings, TargetKind
from pipeline_planner._syntax.bazel.evaluation import Glob
from pipeline_planner._syntax.build.conditions import Condition
from pipeline_planner._syntax.cmake.reader import CMakeCall, CMakeFile, Word
from pipeline_planner._syntax.cmake.statement_edits import SCOPES

_FILE_KEYWORDS = {
    "SRCS": "srcs",
    "HDRS": "hdrs",
    "TEXTUAL_HDRS": "textual_hdrs",
    "DATA": "data",
    "TD_FILE": "td_file",
}
_DEP_KEYWORDS = ("DEPS", "DEPENDS", "LINK_LIBS", "PUBLIC", "PRIVATE", "INTERFACE")
_TARGET_OPTIONS = ("target_compile_definitions", "target_compile_options")
_DIRECTORY_OPTIONS = ("add_definitions", "add_compile_definitions", "add_compile_options")
_READING_COMMANDS = ("message", "if", "elseif")
_MAX_LOOPS = 8
_HERE = re.compile(r"\$\{CMAKE_CURRENT_(?:SOURCE|LIST|BINARY)_DIR\}/")
_ROOT = re.compile(r"\$\{(?:PROJECT|CMAKE)_(?:SOURCE|BINARY)_DIR\}/")
_FILE_NAME = re.compile(r".*\.(?:c|cc|cpp|cxx|h|hpp|inc|td)")

# A project wraps MLIR's macros under its own name.
_OWN_WRAPPER = re.compile(r"^add_[a-z0-9]+_")
# What MLIR's own macros generate from NAME.td.
_MLIR_MACROS = {
    "add_mlir_dialect": {
        "{}.h.inc": "-gen-op-decls",
        "{}.cpp.inc": "-gen-op-defs",
        "{}Types.h.inc": "-gen-typedef-decls -typedefs-dialect={}",
        "{}Types.cpp.inc": "-gen-typedef-defs -typedefs-dialect={}",
        "{}Dialect.h.inc": "-gen-dialect-decls -dialect={}",
        "{}Dialect.cpp.inc": "-gen-dialect-defs -dialect={}",
    },
    "add_mlir_interface": {"{}.h.inc": "-gen-op-interface-decls", "{}.cpp.inc": "-gen-op-interface-defs"},
    "add_mlir_type_interface": {"{}.h.inc": "-gen-type-interface-decls", "{}.cpp.inc": "-gen-type-interface-defs"},
}


def cmake_package(path: str, facts: CMakeFile, settings: BuildSettings) -> Package:
    """Builds the package of a CMake file. A dep's label is still its CMake name here: only the whole graph can resolve
    it."""
    reader = _PackageReader(path, facts, settings)
    for call in facts.calls:
        reader.follow_loops(call)
        if call.words:
            reader.read(call)
    reader.name_pending_outputs("tablegen", facts.calls[-1] if facts.calls else None)
    shared = tuple(reader.directory_options)
    targets = tuple(replace(t, options=t.options + shared) if shared else t for t in reader.targets.values())
    return Package(path, targets, reader.generated, not facts.problems, cmake_prefix=reader.prefix)


def call_name(call: CMakeCall) -> str:
    """The name of the target that a call declares."""
    named = call.sections().get("NAME") or call.words
    return named[0][0] if named else ""


class _PackageReader:
    def __init__(self, path: str, facts: CMakeFile, settings: BuildSettings) -> None:
        self.directory_options: list[CompileOption] = []
        self._facts = facts
        self.targets: dict[str, Target] = {}
        self.generated: dict[str, TablegenOutput] = {}
        self.prefix: str | None = None
        self._path = path
        self._directory = posixpath.dirname(path)
        self._settings = settings
        self._td_file: Word = ("", 0)
        self._pending: list[tuple[Word, str, Sequence[str]]] = []
        self._loops: list[CMakeCall] = []

    def follow_loops(self, call: CMakeCall) -> None:
        """Notes the files that a `foreach` hands to a command. What that makes of each is not worked out, so the loop
        becomes one target that only names them."""
        if call.name == "foreach":
            self._loops.append(call)
        elif call.name == "endforeach":
            del self._loops[-1:]
        elif call.name not in _READING_COMMANDS:
            for loop in self._loops[-_MAX_LOOPS:]:
                if files := self._looped_files(loop, call):
                    name = f"foreach-{loop.line}"
                    known = self.targets.get(name) or Target(
                        self._label(name), "foreach", "other", self._path, loop.line
                    )
                    self.targets[name] = replace(known, globs=(*known.globs, ("data", Glob(files, (), False))))

    def _looped_files(self, loop: CMakeCall, call: CMakeCall) -> tuple[str, ...]:
        variable = f"${{{loop.words[0][0]}}}" if loop.words else "${}"
        uses = [text for text, _ in call.words if variable in text]
        named = (use.replace(variable, item) for use in uses for item, _ in loop.words[1:])
        return tuple(self._relative(text) for text in named if _FILE_NAME.fullmatch(text) and self._resolve(text))

    def read(self, call: CMakeCall) -> None:
        texts = [text for text, _ in call.words]
        if kind := self._settings.cmake_kind(call.name):
            self._declare(call, kind)
        elif call.name == "set" and texts[0] == "LLVM_TARGET_DEFINITIONS":
            self._td_file = call.words[-1]
        elif call.name.endswith("_tablegen") and _FILE_NAME.fullmatch(texts[0]):
            self._pending.append((self._td_file, texts[0], texts[1:]))
        elif call.name.endswith("_tablegen_target"):
            self.name_pending_outputs(texts[0], call)
        elif (macro := _OWN_WRAPPER.sub("add_mlir_", call.name)) in _MLIR_MACROS:
            for output, options in _MLIR_MACROS[macro].items():
                td_file = (f"{texts[0]}.td", call.line)
                self._pending.append((td_file, output.format(texts[0]), options.format(texts[:2][-1]).split()))
            self.name_pending_outputs(f"MLIR{texts[0]}IncGen", call)
        elif call.name.endswith(("target_link_libraries", "target_sources", "add_dependencies", *_TARGET_OPTIONS)):
            self._extend(call)
        elif call.name in _DIRECTORY_OPTIONS:
            self.directory_options += self._options(call.name, call.words, call, inherited=False)
        else:
            self._note_prefix(texts)

    def name_pending_outputs(self, name: str, call: CMakeCall | None) -> None:
        """Makes a target of the `mlir_tablegen` calls since the last one."""
        if not self._pending or not call:
            return
        label = self._label(name)
        outputs = self._generate(label, self._pending)
        listings = self._listings(dict.fromkeys(td_file for td_file, _, _ in self._pending), "td_file", call)
        self.targets[name] = Target(label, call.name, "tablegen", self._path, call.line, listings, outputs=outputs)
        self._pending = []

    def _declare(self, call: CMakeCall, kind: TargetKind) -> None:
        sections = call.sections()
        name = call_name(call)
        if "ALIAS" in sections or "${" in name:
            return
        positional = [] if "NAME" in sections else list(call.words[1:])
        files = {attribute: list(sections.get(keyword, ())) for keyword, attribute in _FILE_KEYWORDS.items()}
        files["hdrs"] += sections.get("ADDITIONAL_HEADERS", ())
        files["srcs"] += [word for word in positional if _FILE_NAME.fullmatch(word[0]) and word not in files["hdrs"]]
        deps = [word for keyword in _DEP_KEYWORDS for word in sections.get(keyword, ())]
        header_directories = [self._resolve(text) for text, _ in sections.get("ADDITIONAL_HEADER_DIRS", ())]
        given = [*sections[""], *deps, *(word for words in files.values() for word in words)]
        target = Target(
            self._label(name),
            call.name,
            kind,
            self._path,
            call.line,
            tuple(listing for attribute, words in files.items() for listing in self._listings(words, attribute, call)),
            self._deps(deps, call),
            self._generate(self._label(name), _keyword_outputs(sections)),
            tuple((key, glob) for key in files for glob in self._globs(files[key], call)),
            tuple(filter(None, header_directories)),
            tools=self._deps(sections.get("TOOLS", ()), call),
            testonly="TESTONLY" in sections,
            complete=all(self._resolve(text) for text, _ in given),
            options=self._options("defines", sections.get("DEFINES", ()), call, inherited=True)
            + self._options("copts", sections.get("COPTS", ()), call, inherited=False),
            conditions=(call.condition,),
            alwayslink="ALWAYSLINK" in sections,
        )
        self.targets[name] = _merged(self.targets[name], target) if name in self.targets else target

    def _extend(self, call: CMakeCall) -> None:
        if not (target := self._extended_by(call)):
            return
        words = [word for word in call.words[1:] if word[0] not in (*SCOPES, "BEFORE")]
        if call.name.endswith(_TARGET_OPTIONS):
            options = self._options(call.name, words, call, inherited="PRIVATE" not in dict(call.words))
            self.targets[target.name] = replace(target, options=target.options + options)
            return
        if call.name.endswith("target_sources"):
            globs = tuple(("srcs", glob) for glob in self._globs(words, call))
            listings = self._listings(words, "srcs", call)
            target = replace(target, listings=target.listings + listings, globs=target.globs + globs)
        else:
            words = [word for words in call.sections().values() for word in words][1:]
            target = replace(target, deps=target.deps + self._deps(words, call))
        complete = target.complete and all(self._resolve(text) for text, _ in words)
        self.targets[target.name] = replace(target, complete=complete)

    def _extended_by(self, call: CMakeCall) -> Target | None:
        """A command that declares a target by keywords puts a prefix before its name."""
        name = call.words[0][0]
        if name in self.targets or not call.name.endswith(("target_sources", *_TARGET_OPTIONS)):
            return self.targets.get(name)
        code = (target for target in self.targets.values() if target.kind in CODE_KINDS)
        return next((t for t in code if name.removesuffix(".objects").endswith((f"_{t.name}", f"::{t.name}"))), None)

    def _note_prefix(self, texts: list[str]) -> None:
        for index, text in enumerate(texts):
            if fnmatchcase(text, self._settings.cmake_prefix_variable):
                self.prefix = "".join(texts[index + 1 : index + 2]).replace("/", "::")

    def _generate(self, label: str, outputs: Iterable[tuple[Word, str, Sequence[str]]]) -> tuple[str, ...]:
        made = {
            path: TablegenOutput(td_path, tuple(option for option in options if "${" not in option), label)
            for (td_file, _), name, options in outputs
            if (path := self._resolve(name)) and (td_path := self._resolve(td_file))
        }
        self.generated |= made
        return tuple(made)

    def _conditional(self, words: Iterable[Word], call: CMakeCall) -> list[tuple[str, int, Condition]]:
        return [(*word, condition) for word in words for condition in self._facts.conditions_of(word, call)]

    def _listings(self, words: Iterable[Word], attribute: str, call: CMakeCall) -> tuple[Listing, ...]:
        return tuple(
            Listing(path, text, line, attribute, condition)
            for text, line, condition in self._conditional(words, call)
            if "*" not in text and (path := self._resolve(text))
        )

    def _globs(self, words: Iterable[Word], call: CMakeCall) -> list[Glob]:
        relative = self._relative
        return [
            Glob((relative(text),), tuple(map(relative, self._facts.exclusions.get((text, line), ()))), False, at)
            for text, line, at in self._conditional(words, call)
            if "*" in text and self._resolve(text)
        ]

    def _relative(self, text: str) -> str:
        return posixpath.relpath(self._resolve(text) or text, self._directory or ".")

    def _deps(self, words: Iterable[Word], call: CMakeCall) -> tuple[Dep, ...]:
        found = self._conditional(words, call)
        return tuple(Dep(text, text, line, at) for text, line, at in found if not _FILE_NAME.fullmatch(text))

    def _options(
        self, attribute: str, words: Iterable[Word], call: CMakeCall, *, inherited: bool
    ) -> tuple[CompileOption, ...]:
        return tuple(CompileOption(attribute, *found, inherited) for found in self._conditional(words, call))

    def _resolve(self, text: str) -> str | None:
        """A path from the repository root; None if it depends on a variable from elsewhere."""
        rooted = _ROOT.match(text)
        rest = text[rooted.end() :] if rooted else _HERE.sub("", text)
        if not rest or "$" in rest or rest.startswith("/"):
            return None
        return posixpath.normpath(rest if rooted else posixpath.join(self._directory, rest))

    def _label(self, name: str) -> str:
        return f"//{self._directory}:{name}"


def _merged(first: Target, second: Target) -> Target:
    """A target that is declared in two arms of an `if`."""
    return replace(
        max(first, second, key=lambda target: len(target.listings)),
        listings=first.listings + second.listings,
        deps=first.deps + second.deps,
        globs=first.globs + second.globs,
        conditions=first.conditions + second.conditions,
        options=first.options + second.options,
        complete=first.complete and second.complete,
    )


def _keyword_outputs(sections: dict[str, list[Word]]) -> Iterable[tuple[Word, str, Sequence[str]]]:
    """Yields the files that a TableGen call generates. `OUTS` holds each output after its options."""
    options: list[str] = []
    for text, _ in sections.get("OUTS", ()) if sections.get("TD_FILE") else ():
        if text.startswith("-") or "." not in text:
            options.append(text)
        else:
            yield sections["TD_FILE"][0], text, options
            options = []
