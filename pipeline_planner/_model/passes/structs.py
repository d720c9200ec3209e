"""The passes of a tree that keeps them in lists, and the environment variables that steer those lists."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, NamedTuple

from pipeline_planner._base.locations import Location, decode, encode, line_at
from pipeline_planner._model.cpp.sources import cpp_files, cpp_settings, files_mentioning
from pipeline_planner._model.file_kinds import CODE_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query
from pipeline_planner._profiles.lists import ListConvention
from pipeline_planner._profiles.pipelines import PipelineConventions
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings

if TYPE_CHECKING:
    from pipeline_planner._syntax.cpp.passes.structs import PassShape, PassStruct


class LocatedStruct(NamedTuple):
    struct: "PassStruct"
    path: str
    own_name: str  # what its name method returns; empty unless that is a literal
    source: str | None  # the file that has the body of its apply method
    runs_on: str


def uses_lists(project: Project) -> bool:
    return bool(project.profile.table(ListConvention).pass_type)


def pass_shape(convention: ListConvention) -> "PassShape":
    from pipeline_planner._syntax.cpp.passes.structs import PassShape

    return PassShape(convention.name_method, convention.apply_method, tuple(convention.ir_types))


def pass_structs(project: Project) -> Iterator[LocatedStruct]:
    from pipeline_planner._syntax.cpp.passes.structs import read_pass_structs

    convention = project.profile.table(ListConvention)
    paths = [path for path in project.files(*CODE_SUFFIXES) if not _is_test(project, path)]
    read = project.facts_of(read_pass_structs, paths, cpp_settings(project), pass_shape(convention))
    files = {path: code for path, code in read.items() if code}
    for path, code in files.items():
        for struct in code.structs:
            qualified = f"{struct.namespace}::{struct.name}".lstrip(":")
            # The class that holds any pass has the same methods, and so have its own helpers.
            if convention.pass_type not in qualified.split("::"):
                name = next((files[p].names[qualified] for p in (path, *files) if qualified in files[p].names), "")
                source = next((p for p in (path, *files) if qualified in files[p].applied), None)
                units = sorted({convention.ir_types[taken] for taken in struct.applied_to})
                yield LocatedStruct(struct, path, name, source, ", ".join(units))


def tests_naming(project: Project, namespace: str, name: str) -> list[str]:
    """The C++ tests that make an object of this struct."""
    return [
        path
        for path in files_mentioning(project, name)
        if _is_test(project, path) and namespace.endswith(project.facts(_read_qualifiers, path, name))
    ]


@query
def environment_variables(project: Project) -> dict[str, Location]:
    """Where each is first declared."""
    macro = project.profile.table(ListConvention).variable_macro
    paths = [path for path in cpp_files(project) if macro and not _is_test(project, path)]
    declared = reversed(project.facts_of(_read_macro_arguments, paths, macro).items())
    return {name: Location(path, line) for path, found in declared for name, line in found}


def _is_test(project: Project, path: str) -> bool:
    return any(fnmatchcase(path, pattern) for pattern in project.profile.table(PipelineConventions).tests)


def _read_qualifiers(data: bytes, name: str) -> tuple[str, ...]:
    made = re.finditer(rb"\b((?:\w+::)*)%s\s*[{<]" % re.escape(encode(name)), blank_comments_and_strings(data))
    return tuple(sorted({decode(found[1]).removesuffix("::") for found in made}))


def _read_macro_arguments(data: bytes, macro: str) -> tuple[tuple[str, int], ...]:
    code = blank_comments_and_strings(data) if encode(macro) in data else b""
    uses = re.finditer(rb"^[ \t]*%s\(\s*(\w+)" % re.escape(encode(macro)), code, re.MULTILINE)
    return tuple((decode(use[1]), line_at(data, use.start())) for use in uses)
