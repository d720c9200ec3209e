"""What a submodule's move changes in the upstream ops, attributes, types and passes that the tree uses."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pipeline_planner._base.locations import Location, decode
from pipeline_planner._compare.definitions import STORED_FIELDS, DefinitionChange, Entries, definition_change
from pipeline_planner._compare.passes import Redefinition, redefinitions
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import cpp_files, files_mentioning
from pipeline_planner._model.passes.records import PassRecord, pass_record
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import file_index, query
from pipeline_planner._model.queries.inputs import Files
from pipeline_planner._model.tablegen.backends import op_class
from pipeline_planner._model.tablegen.operators import Dag
from pipeline_planner._model.tablegen.records import Records, ResolvedDef
from pipeline_planner._model.tablegen.units import derived_from, tablegen_includes
from pipeline_planner._profiles.pipelines import PipelineConventions
from pipeline_planner._profiles.profile import GENERIC, Profile
from pipeline_planner._source.git import GitError, git
from pipeline_planner._source.revision import Revision

_DOTTED_NAME = re.compile(rb"(?<![\w.])[#!]?[a-z_]\w*+(?:\.\w++)++")
_SIGILS = {"Op": "", "AttrDef": "#", "TypeDef": "!"}


class UpstreamChanges(NamedTuple):
    """The changes in one submodule's TableGen files, to what the tree uses."""

    path: str
    definitions: tuple[DefinitionChange, ...]
    removed_definitions: tuple[str, ...]  # by their names in the IR
    removed_passes: tuple[str, ...]
    renamed_passes: dict[str, str]
    redefined_passes: tuple[Redefinition, ...]


class _Stored(NamedTuple):
    """An op, an attribute or a type."""

    record: str
    ir_name: str  # `arith.addf`, `#arith.fastmath`
    namespace: str
    class_name: str
    location: Location
    fields: dict[str, Entries]


class _Definitions(NamedTuple):
    stored: dict[str, _Stored]
    passes: dict[str, PassRecord]  # by factory


def compare_upstream(before: Project, after: Project, path: str, commits: tuple[str, str]) -> UpstreamChanges | None:
    """Compares a submodule's two commits. None unless the objects of both are at hand."""
    try:
        repository = next((each for each in _repositories(after, path) if _has_commits(each, commits)), None)
        if repository is None:
            return None
        listing = git(repository, "diff-tree", "-r", "-z", "--name-only", *commits, "--", "*.td")
    except GitError:
        return None
    changed = set(decode(listing).split("\0"))
    profile = _profile_of(after, path)
    old, new = (_contents(Project(Revision(repository, c), profile, after.store), changed, after) for c in commits)
    definitions = (
        change._replace(location=Location(f"{path}/{now.location.path}", now.location.line))
        for key, now in sorted(new.stored.items())
        if key in old.stored
        for field in STORED_FIELDS
        if (
            change := definition_change(
                now.record, field, now.location, old.stored[key].fields[field], now.fields[field]
            )
        )
        and _is_used(after, now)
    )
    removed = (
        was.ir_name for key, was in sorted(old.stored.items()) if key not in new.stored and _is_used(before, was)
    )
    by_flag = {record.flag: record for record in new.passes.values()}
    pairs = [
        (was, new.passes.get(factory) or by_flag.get(was.flag))
        for factory, was in sorted(old.passes.items())
        if files_mentioning(before, factory)
    ]
    return UpstreamChanges(
        path,
        tuple(definitions),
        tuple(removed),
        tuple(was.flag for was, now in pairs if now is None),
        {was.flag: now.flag for was, now in pairs if now and now.flag != was.flag},
        tuple(change for was, now in pairs if now for change in redefinitions(now.flag, was, now)),
    )


def _repositories(project: Project, path: str) -> Iterator[Path]:
    """Where a submodule's objects may be: in its checkout, or where git keeps those of one that is not checked out."""
    root = project.source.root
    if (root / path / ".git").exists():
        yield root / path
    modules = root / decode(git(root, "rev-parse", "--git-common-dir")).strip() / "modules"
    text = decode(project.read(".gitmodules")) if ".gitmodules" in project else ""
    names = re.findall(rf'\[submodule "([^"]+)"\][^\[]*?\bpath\s*=\s*{re.escape(path)}\s*$', text, re.MULTILINE)
    yield from (modules / name for name in (*names, path) if ".." not in name and (modules / name / "HEAD").is_file())


def _has_commits(repository: Path, commits: tuple[str, str]) -> bool:
    asked = "".join(f"{commit}^{{tree}}\n" for commit in commits).encode()
    return b"missing" not in git(repository, "cat-file", "--batch-check", stdin=asked)


def _profile_of(project: Project, path: str) -> Profile:
    """Limits a submodule to the directories of its pass files, where the tree's profile names them."""
    patterns = (p for p in project.profile.table(PipelineConventions).submodules if p.startswith(f"{path}/"))
    roots = [posixpath.dirname(pattern.removeprefix(f"{path}/").partition("*")[0]) for pattern in patterns]
    config = f'replace = ["tree.roots"]\n[tree]\nroots = {roots!r}\n' if roots else ""
    return Profile(GENERIC, config.encode(), project.store.cache)


def _contents(upstream: Project, changed: set[str], tree: Project) -> _Definitions:
    """What the changed files define, and the files that include one and lie beside a header that the tree includes."""
    includes, graph = tablegen_includes(upstream), include_graph(tree)
    used = tuple({f"/{posixpath.dirname(spelled)}" for path in cpp_files(tree) for spelled in graph.upstream(path)})
    contents = _Definitions({}, {})
    for path in includes.scans:
        is_reached = f"/{posixpath.dirname(path)}".endswith(used) and not changed.isdisjoint(includes.closure(path))
        if (path in changed or is_reached) and "/test/" not in f"/{path}":
            own = derived_from(upstream, path, _defined_in)
            contents.stored.update(own.stored)
            contents.passes.update(own.passes)
    return contents


def _defined_in(records: Records, path: str) -> _Definitions:
    own = ((kind, found) for kind in _SIGILS for found in records.deriving(kind) if found.path == path)
    passes = (pass_record(found) for found in records.deriving("PassBase") if found.path == path and found.record)
    stored = (_stored(kind, found) for kind, found in own)
    return _Definitions({each.ir_name: each for each in stored}, {each.factory_name: each for each in passes})


def _stored(kind: str, found: ResolvedDef) -> _Stored:
    dialect = found.definition("opDialect" if kind == "Op" else "dialect").text("name")
    class_name = op_class(found).name if kind == "Op" else found.text("cppClassName")
    mnemonic = found.text("opName" if kind == "Op" else "mnemonic") or class_name
    fields = {field: _entries(found.get(field)) for field in STORED_FIELDS}
    location = Location(found.path, found.line)
    return _Stored(
        found.name, f"{_SIGILS[kind]}{dialect}.{mnemonic}", found.text("cppNamespace"), class_name, location, fields
    )


def _entries(value: object) -> Entries:
    pairs = zip(value.names, value, strict=True) if isinstance(value, Dag) else ()
    return {name or f"#{index}": _type(entry) for index, (name, entry) in enumerate(pairs)}


def _type(entry: object) -> tuple[str, ...]:
    """What of an entry's type shows in bytecode: whether it is optional or a list, and the class of an attribute."""
    if not isinstance(entry, ResolvedDef):
        return (str(entry),)
    if "Arg" in entry.classes or "Res" in entry.classes:
        return _type(entry.get("constraint"))
    shape = sorted(entry.classes & {"Optional", "Variadic", "VariadicOfVariadic", "OptionalAttr", "Property"})
    if "TypeConstraint" in entry.classes:
        return tuple(shape)
    return (*shape, entry.text("storageType").strip() or entry.text("cppType") or entry.name)


def _is_used(project: Project, found: _Stored) -> bool:
    """Whether the tree's C++ names its class, or its MLIR files spell it."""
    namespace = found.namespace.rpartition("::")[2]
    qualified = re.compile(rf"\b{re.escape(namespace)}::{re.escape(found.class_name)}\b".encode())
    opened = re.compile(rf"\bnamespace\s+(?:[\w:]*::)?{re.escape(namespace)}\b".encode())
    texts = (project.read(path) for path in files_mentioning(project, found.class_name))
    return any(qualified.search(text) or opened.search(text) for text in texts) or found.ir_name in _ir_names(project)


@query
def _ir_names(project: Project) -> set[str]:
    index = file_index(project, _read_dotted_names, Files((".mlir",), everywhere=True))
    return {name for names in index.values() for name in names.split()}


def _read_dotted_names(data: bytes) -> str:
    return decode(b" ".join(sorted(set(_DOTTED_NAME.findall(data)))))
