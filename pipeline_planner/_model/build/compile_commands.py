"""The build's compile_commands.json, as commands that can be run again without touching the build."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import decode
from pipeline_planner._base.processes import IS_WINDOWS, split_command
from pipeline_planner._base.records import load_json, read_bytes
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES

DATABASE_FILE = "compile_commands.json"

_SEARCH_OPTIONS = ("-I", "-isystem", "-iquote", "-idirafter")
_LAUNCHERS = frozenset({"ccache", "sccache", "distcc", "icecc"})
# What follows would write into the build, or read a precompiled header that holds the old contents of a changed file.
_DROPPED_WITH_VALUE = frozenset(
    {"-o", "-MF", "-MT", "-MQ", "-MJ", "--serialize-diagnostics", "-serialize-diagnostics", "-include-pch"}
)
_DROPPED = re.compile(
    r"-c|--|-M(M?D|P|[FTQJ].+)|-Wp,-M.*|-o(?!bjc|penmp).+|--output=.*|--?save-temps.*|-ftime-trace.*|-gsplit-dwarf.*"
    r"|-fsave-optimization-record.*|-Winvalid-pch|-f(color-diagnostics|diagnostics-color.*)"
)


@dataclass(frozen=True)
class _Entry:
    directory: str
    file: str
    command: str = ""
    arguments: tuple[str, ...] = ()


class CompileCommand(NamedTuple):
    """A compiler and its flags, without the source and any output."""

    directory: str
    compiler: str
    flags: tuple[str, ...]
    search: tuple[tuple[str, str], ...]  # each option that names a directory of headers, with that made absolute
    forced_includes: tuple[str, ...]

    @property
    def include_directories(self) -> list[str]:
        return [directory for _, directory in self.search]

    @property
    def takes_gcc_options(self) -> bool:
        return _program_name(self.compiler) not in ("cl", "clang-cl")

    def arguments(self, locate: Callable[[str], str]) -> list[str]:
        return [*self.flags, *(word for option, directory in self.search for word in (option, locate(directory)))]


class Database:
    def __init__(self, build_dir: Path, root: Path) -> None:
        self._file = build_dir / DATABASE_FILE
        if not self._file.is_file():
            raise InputError(
                f"{self._file} does not exist; CMake writes it when configured with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON,"
                " and for Bazel an extractor such as hedron_compile_commands does"
            )
        self._entries: dict[str, _Entry] = {}
        for entry in load_json(self._file, list[_Entry]):
            source = build_dir / entry.directory / entry.file
            source = Path(os.path.realpath(source.parent), source.name)
            # Extractors for Bazel also list headers, for editors.
            if source.is_relative_to(root) and not entry.file.endswith(HEADER_SUFFIXES):
                self._entries.setdefault(source.relative_to(root).as_posix(), entry)
        if not self._entries:
            raise InputError(f"{self._file} compiles no file of {root}; it belongs to another tree")

    def __contains__(self, path: str) -> bool:
        return path in self._entries

    def command(self, path: str) -> CompileCommand:
        entry = self._entries[path]
        directory = str(self._file.parent / entry.directory)
        windows = IS_WINDOWS or bool(re.match(r"[A-Za-z]:[/\\]", entry.directory))
        try:
            words = list(_expanded(entry.arguments or split_command(entry.command, windows), directory, windows))
        except ValueError as error:
            raise InputError(f"{self._file}: the command for {path} cannot be read: {error}") from error
        if words and _program_name(words[0]) in _LAUNCHERS:
            del words[0]
        if not words:
            raise InputError(f"{self._file}: the entry for {path} has no command")
        compiler = os.path.join(directory, words[0]) if os.path.dirname(words[0]) else words[0]
        source = os.path.normpath(os.path.join(directory, entry.file))
        others = [word for word in words[1:] if os.path.normpath(os.path.join(directory, word)) != source]
        return _parsed(directory, compiler, others)

    def include_directories(self) -> list[str]:
        """Lists the include directories of one source from each directory."""
        samples = {posixpath.dirname(path): path for path in self._entries}.values()
        return list(dict.fromkeys(found for path in samples for found in self.command(path).include_directories))

    def nearest(self, path: str) -> str:
        """The compiled source that shares the most directories with `path`; of those, one in the same language."""

        def closeness(source: str) -> tuple[int, bool, int]:
            shared = len(posixpath.commonpath([posixpath.dirname(source), posixpath.dirname(path)]))
            return shared, source.endswith(".c") == path.endswith(".c"), -source.count("/")

        return max(sorted(self._entries), key=closeness)


def _program_name(path: str) -> str:
    return PureWindowsPath(path).name.lower().removesuffix(".exe")


def _expanded(words: Sequence[str], directory: str, windows: bool) -> Iterator[str]:
    """Replaces each response file among `words` with its contents."""
    for word in words:
        if word.startswith("@"):
            yield from split_command(decode(read_bytes(Path(directory, word[1:]))), windows)
        else:
            yield word


def _parsed(directory: str, compiler: str, words: Sequence[str]) -> CompileCommand:
    def absolute(path: str) -> str:
        return os.path.realpath(os.path.join(directory, path))

    flags, search, forced = [], [], []
    rest = iter(words)
    values = (word for word in rest if word != "-Xclang")
    for word in rest:
        # CMake hands a precompiled header to clang as `-Xclang OPTION -Xclang FILE`.
        prefix, word = ([word], next(rest, "")) if word == "-Xclang" else ([], word)
        if word in _DROPPED_WITH_VALUE:
            next(values, "")
        elif word == "-include":
            # One that is not found from the directory is searched for like any other include.
            file = next(values, "")
            forced.append(absolute(file) if os.path.exists(absolute(file)) else file)
        elif option := next((option for option in _SEARCH_OPTIONS if word.startswith(option)), None):
            search.append((option, absolute(word.removeprefix(option) or next(values, ""))))
        elif not _DROPPED.fullmatch(word):
            flags += [*prefix, word]
    return CompileCommand(directory, compiler, tuple(flags), tuple(search), tuple(forced))
