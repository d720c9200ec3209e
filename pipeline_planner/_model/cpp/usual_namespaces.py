"""The namespace that code takes in a file, going by what is there and beside it."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Sequence

from pipeline_planner._model.cpp.declared import declared_in, is_forward
from pipeline_planner._model.cpp.entities import Entity
from pipeline_planner._model.cpp.sources import outline
from pipeline_planner._model.file_kinds import CPP_SUFFIXES, HEADER_SUFFIXES
from pipeline_planner._model.layout import root_namespace
from pipeline_planner._model.project import Project
from pipeline_planner._syntax.cpp.namespaces import Scope, common_scope, split_name


def namespace_for(project: Project, path: str, moving: Iterable[Entity]) -> Scope:
    """The namespace for code that moves to `path`: its own if that is in use there, and no wider than the usual one."""
    usual, scopes = namespace_of(project, path), {split_name(entity.qualified.rpartition("::")[0]) for entity in moving}
    beside = project.files_in(posixpath.dirname(path), *CPP_SUFFIXES)
    files = declared_in(project, [path] if path in project else beside).values()
    used = {split_name(s.qualified)[:-1] for file in files for s in file.symbols if not is_forward(s)}
    own = scopes.pop() if len(scopes) == 1 else ()
    root = split_name(root_namespace(project))
    # Upstream looks for some code, such as an op's traits, in a namespace of its own.
    is_upstreams = own[:1] in (("mlir",), ("llvm",)) and common_scope(own, root) not in (own, root)
    is_wider = own != usual and common_scope(own, usual) == own
    return own if is_upstreams or (own in used and not is_wider) else usual


def namespace_of(project: Project, path: str) -> Scope:
    """The namespace that most of a file's declarations are in; for a new or empty file, its neighbours'."""
    if path in project and (own := _usual_namespace(project, [path])):
        return own
    directory = path
    while directory := posixpath.dirname(directory):
        below = project.files_below(directory, *CPP_SUFFIXES)
        beside = project.files_in(directory, *CPP_SUFFIXES)
        headers = [other for other in beside or below if other.endswith(HEADER_SUFFIXES)]
        if usual := _usual_namespace(project, headers or beside):
            return usual
    return split_name(root_namespace(project))


def _usual_namespace(project: Project, paths: Sequence[str]) -> Scope:
    root = split_name(root_namespace(project))
    votes: Counter[Scope] = Counter()
    for path, declared in declared_in(project, paths).items():
        written = [s.declaration.scope for s in declared.symbols if s.declaration and not is_forward(s)]
        generated = [split_name(s.qualified)[:-1] for s in declared.symbols if s.generated_from]
        blocks = sorted((block.scope for block in outline(project, path).namespaces), key=len)
        # What is written says where to write more; what is generated says what a directory is about.
        scopes = (written or generated if len(paths) == 1 else written + generated) or blocks[-1:]
        own = Counter(scope for scope in scopes if scope[: len(root)] == root)
        votes.update(scope for scope, _ in own.most_common(1))
    return next((scope for scope, _ in votes.most_common(1)), ())
