"""What an evaluation can ask of the tree. Its result holds for as long as the answers to those questions do."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import TypeVar

from pipeline_planner._model.file_kinds import CPP_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query_of
from pipeline_planner._model.queries.inputs import Files, NamedFiles
from pipeline_planner._model.queries.tracked import TrackedQueries
from pipeline_planner._pipelines.catalog import Catalog
from pipeline_planner._pipelines.definition_index import DefinitionIndex, definition_index
from pipeline_planner._source.facts import code_version, digest

T = TypeVar("T")

EVALUATED_FILES = Files((*CPP_SUFFIXES, ".td", ".inc"))


class PipelineQueries:
    """Answers questions about the pipelines of a file, or remembers the answers."""

    def __init__(self, definitions: DefinitionIndex, catalog: Catalog) -> None:
        self._definitions = definitions
        self._catalog = catalog
        self._project = project = definitions.project
        readers: dict[str, Callable[[str], object]] = {
            "file": self._content,
            "name": lambda name: [
                (*at, definitions.scans[at[0]].is_interesting) for at in definitions.files_declaring(name)
            ],
            "declares": lambda at: _outline(project, at.partition(" ")[2]).get(at.partition(" ")[0]),
            "nests": lambda _: sorted(definitions.nest_names()),
            "macros": lambda _: definitions.header_macros(),
            "pass": catalog.named,
            "upstream": catalog.upstream,
            "op": catalog.tree_ops,
            "includes": lambda path: sorted(catalog.headers_of(path)) if path in project else None,
        }
        fingerprint = cache(lambda: digest(EVALUATED_FILES.fingerprint(project), catalog.submodule))
        self._tracked = TrackedQueries(project, readers, fingerprint)
        version = code_version("_base", "_syntax", "_profiles", "_model", "_pipelines")
        self._version = digest(version, project.profile.fingerprint)

    def answer(self, path: str, question: object, compute: Callable[[], T]) -> T:
        key = self._key(path, question)
        found: T | None = self._tracked.get(key)
        if found is None:
            self._definitions.queries = {("file", path)}
            found = compute()
            self._tracked.put(key, set(self._definitions.queries), {"": found, "files": frozenset(self.files_read())})
        return found

    def files(self, path: str, question: object) -> frozenset[str] | None:
        """The files that a remembered answer rests on, without loading that answer."""
        found: frozenset[str] | None = self._tracked.get(self._key(path, question), "files")
        return found

    def files_read(self) -> Iterator[str]:
        """Yields the files that the current computation has read."""
        for kind, subject in list(self._definitions.queries):
            if kind == "file":
                yield subject
            elif kind == "pass":
                yield from (known.definition for _, known in self._catalog.named(subject))

    def _key(self, path: str, question: object) -> str:
        return digest(self._version, self._content(path), question)

    def _content(self, path: str) -> object:
        return self._project.source.blob_ids([path]) if path in self._project else None


@query_of(NamedFiles(lambda _, path: [path]), stored=True)
def _outline(project: Project, path: str) -> dict[str, str]:
    """Kept apart from the file's definitions, which take much longer to load."""
    return definition_index(project).outline(path) if path in project else {}
