"""The code that a draft moved between targets, and the compiler options that it has on each side."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from pipeline_planner._model.build.cmake_mirror import cmake_owners
from pipeline_planner._model.build.kept_deps import files_naming, names_macro
from pipeline_planner._model.build.needs import compilers_of
from pipeline_planner._model.build.packages import CompileOption, Target
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.file_kinds import CPP_SUFFIXES, SOURCE_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.draft import Draft

GivenOption = tuple[Target, CompileOption]
"""An option, after the target that gives it."""


class MovedCode(NamedTuple):
    """Text that one build system compiled in one target, and now compiles in another or under another name."""

    old_path: str
    path: str
    text: bytes
    origin: Target
    target: Target

    def changed_options(self, base: Project, project: Project) -> tuple[list[GivenOption], list[GivenOption]]:
        """The options that it loses, and those that it gains."""
        if self.origin.label == self.target.label:
            return [], []
        had, has = _options(base, self.origin, self.old_path), _options(project, self.target, self.path)
        return _missing(had, has), _missing(has, had)

    def reads(self, project: Project, macro: str) -> bool:
        """Whether its text names the macro; for a file that moved whole, or a header that it includes."""
        is_whole = self.old_path not in project
        return names_macro(self.text, macro) or (is_whole and bool(files_naming(project, [self.path], macro)))


def moved_code(draft: Draft, changed: Collection[str]) -> Iterator[MovedCode]:
    for path in sorted(path for path in changed if path.endswith(CPP_SUFFIXES) and path in draft):
        text, pieces = draft.text(path), defaultdict(list)
        for run in text.runs:
            if run.origin.path != path and run.origin.path.endswith(CPP_SUFFIXES):
                pieces[run.origin.path].append(text[run.start : run.start + run.length])
        for old_path, parts in pieces.items():
            for origin, target in zip(_compilers(draft.base, old_path), _compilers(draft.project, path), strict=True):
                if origin and target:
                    yield MovedCode(old_path, path, b"\n".join(parts), origin, target)


def _compilers(project: Project, path: str) -> list[Target | None]:
    """The file's target in Bazel, and in CMake."""
    known = compilers_of(build_graph(project), path)
    bazel, cmake = ([target for target in known if target.is_cmake == wanted] for wanted in (False, True))
    found = (bazel, cmake or cmake_owners(project, path))
    return [max(targets, key=lambda target: len(target.sources), default=None) for targets in found]


def _options(project: Project, target: Target, path: str) -> list[GivenOption]:
    """Lists the compile options of a file; for a header, only those that reach the files that include it."""
    graph = build_graph(project)
    own = [(target, option) for option in target.options if option.inherited or path.endswith(SOURCE_SUFFIXES)]
    below = filter(None, map(graph.targets.get, sorted(graph.reached(dep.label for dep in target.deps))))
    return own + [(library, option) for library in below for option in library.options if option.inherited]


def _missing(options: list[GivenOption], among: list[GivenOption]) -> list[GivenOption]:
    present = {option.definition or option.text for _, option in among}
    return [(owner, option) for owner, option in options if (option.definition or option.text) not in present]
