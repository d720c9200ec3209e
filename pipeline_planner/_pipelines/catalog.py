"""The passes and ops that a pipeline can name: the tree's own, and upstream's."""

import posixpath
import re
import tomllib
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pipeline_planner._model.flags.prefixes import hyphenated
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.passes.records import PassRecord, pass_record
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query_of
from pipeline_planner._model.queries.inputs import REAL_TREE
from pipeline_planner._model.tablegen.records import Records
from pipeline_planner._pipelines import literals
from pipeline_planner._pipelines.definition_files import LookupContext
from pipeline_planner._pipelines.definition_index import DefinitionIndex
from pipeline_planner._pipelines.literals import TypeKind
from pipeline_planner._pipelines.terms import Enumerator, Term, Unknown
from pipeline_planner._profiles.pipelines import PipelineConventions
from pipeline_planner._source.source import blob_id
from pipeline_planner._syntax.cpp.bodies.nodes import last_name
from pipeline_planner._syntax.cpp.namespaces import enclosing_prefixes, split_name
from pipeline_planner._syntax.cpp.passes.reader import PassOption
from pipeline_planner._syntax.tablegen.reader import read_tablegen

FUNCTION_OP = "func.func"
MODULE_OP = "builtin.module"

_CHOICE = re.compile(r'clEnumValN\s*\(\s*(?:::)?(?:\w+\s*::\s*)*(\w+)\s*,\s*"([^"]*)"')


class OptionSpec(NamedTuple):
    field: str
    name: str
    default: Term = Unknown("its default")
    kind: TypeKind = ""
    choices: tuple[tuple[str, Term], ...] = ()


class KnownPass(NamedTuple):
    flag: str
    factory: str
    origin: Literal["tree", "upstream", "guessed"]
    options: tuple[OptionSpec, ...] = ()
    anchor: str = ""  # the C++ op or interface, as written
    is_generated: bool = True  # TableGen writes its factory
    namespace: str = ""
    header: str = ""
    definition: str = ""  # the file


class Catalog:
    def __init__(self, definitions: DefinitionIndex) -> None:
        self._definitions = definitions
        self._project = definitions.project
        self._named: dict[str, list[tuple[str, KnownPass]]] = {}

    def named(self, word: str) -> list[tuple[str, KnownPass]]:
        """Finds the tree's passes that have this unqualified C++ name, each with the qualified one: that of a factory,
        an options struct, a generated base class or a hand-written class."""
        self._definitions.queries.add(("pass", word))
        if word not in self._named:
            self._named[word] = [(qualified, _known(found)) for qualified, found in self._by_word.get(word, ())]
        return self._named[word]

    def in_tree(self, spelled: str, place: LookupContext) -> KnownPass | None:
        """The pass that `spelled` names at `place`, by C++ scope."""
        return self._definitions.remembered(("pass", spelled, place), lambda: self._in_tree(spelled, place))

    def upstream(self, word: str) -> KnownPass | None:
        """The upstream pass with this factory or options struct."""
        self._definitions.queries.add(("upstream", word))
        if word.endswith("Options"):
            stem = f"create{word.removesuffix('Options')}"
            return self.upstream(stem) or self.upstream(f"{stem}Pass")
        if word in self.submodule:
            return self.submodule[word]
        if flag := upstream_table()["passes"].get(word):
            options = upstream_table()["options"].get(flag, {})
            return KnownPass(flag, word, "upstream", tuple(OptionSpec(*pair) for pair in options.items()))
        return None

    def outside(self, spelled: str) -> KnownPass:
        """The pass of a factory that is not in the tree. Most flags are the factory's name, hyphenated."""
        word = last_name(spelled)
        known = self.upstream(word) or KnownPass(hyphenated(re.sub("^create|Pass$", "", word)), word, "guessed")
        return known._replace(factory=spelled)

    def tree_ops(self, word: str) -> dict[str, str]:
        """The names in the IR of the tree's ops with this class name, by qualified class."""
        from pipeline_planner._model.tablegen.generated import operations_named

        self._definitions.queries.add(("op", word))
        return {name: operation.name for name, operation in operations_named(self._project, word).items()}

    def op_name(self, spelled: str, place: LookupContext) -> str:
        def chosen(names: Iterable[str]) -> str:
            return self._definitions.choose(spelled, place, names)

        return self._definitions.remembered(("op", spelled, place), lambda: self._op_name(spelled, chosen))

    def anchor_of(self, known: KnownPass) -> str:
        """The op that a pass is bound to; empty when it runs on any, or on an interface."""
        from pipeline_planner._model.cpp.candidates import choose

        if not known.anchor.endswith("Op"):
            return ""
        return self._op_name(known.anchor, lambda names: choose(names, known.namespace, known.anchor))

    def _in_tree(self, spelled: str, place: LookupContext) -> KnownPass | None:
        word = last_name(spelled)
        named = [(q, k) for q, k in self.named(word) if not (self.upstream(word) and self._is_hidden(k, place.path))]
        candidates = dict(named)
        for qualified, known in named:
            # A `let constructor` may leave out the outer namespaces.
            if split_name(qualified)[:1] != split_name(known.namespace)[:1]:
                for prefix in (*enclosing_prefixes(known.namespace), *enclosing_prefixes(place.scope)):
                    candidates.setdefault(prefix + qualified, known)
                if spelled.endswith(f"::{qualified}"):
                    candidates.setdefault(spelled.removeprefix("::"), known)
        return candidates.get(self._definitions.choose(spelled, place, candidates))

    def _is_hidden(self, known: KnownPass, path: str) -> bool:
        """Whether `path` cannot see the tree's pass, and so means upstream's of the same name."""
        is_near = not known.header or posixpath.dirname(known.header) == posixpath.dirname(path)
        return not is_near and known.header not in self.headers_of(path)

    def headers_of(self, path: str) -> frozenset[str]:
        from pipeline_planner._model.cpp.includes import include_graph

        self._definitions.queries.add(("includes", path))
        return include_graph(self._project).reached(path)

    def _op_name(self, spelled: str, chosen: Callable[[Iterable[str]], str]) -> str:
        upstream = {name: op for name, op in upstream_table()["ops"].items() if last_name(name) == last_name(spelled)}
        known = upstream | self.tree_ops(last_name(spelled))
        if name := known.get(chosen(known)):
            return str(name)
        *namespaces, word = spelled.removeprefix("::").removeprefix("mlir::").split("::")
        if name := upstream_table()["ops"].get("::".join(["mlir", *namespaces, word])):
            return str(name)
        mnemonic = hyphenated(word.removesuffix("Op")).replace("-", "_")
        return ".".join([*(namespace.lower() for namespace in namespaces[-1:]), mnemonic])

    @cached_property
    def _by_word(self) -> dict[str, list[tuple[str, Pass]]]:
        by_word: dict[str, list[tuple[str, Pass]]] = {}
        for found in pass_index(self._project).all:
            own = [found.name] if found.hand_written else [f"{found.name}Options", f"{found.name}Base"]
            for qualified in filter(None, (found.factory, *(f"{found.namespace}::{name}".lstrip(":") for name in own))):
                by_word.setdefault(last_name(qualified), []).append((qualified, found))
        return by_word

    @property
    def submodule(self) -> dict[str, KnownPass]:
        """The passes of the checked-out submodules and vendored directories, by factory."""
        return _submodule_passes(self._project)


@query_of(REAL_TREE)
def _submodule_passes(project: Project) -> dict[str, KnownPass]:
    conventions = project.profile.table(PipelineConventions)
    source, patterns = project.source, conventions.submodules
    root = source.root
    paths = sorted(file.relative_to(root).as_posix() for p in patterns if _is_inside(p) for file in root.glob(p))
    files = {path: data for path in paths if (data := source.read_upstream(path))}
    blobs = {path: blob_id(data) for path, data in files.items()}
    read = project.store.facts(_read_upstream_passes, (), blobs, files.__getitem__)
    directories = tuple(posixpath.join(directory, "") for directory in conventions.vendored)
    vendored = (path for path in source.paths if path.endswith("/Passes.td") and path.startswith(directories))
    passes: dict[str, KnownPass] = {}
    for records in (read | project.facts_of(_read_upstream_passes, vendored)).values():
        for record in records:
            factory = record.factory_name
            passes.setdefault(factory, KnownPass(record.flag, factory, "upstream", option_specs(record.options)))
    return passes


def upstream_flags() -> frozenset[str]:
    """The flags in the table of upstream's common passes."""
    return frozenset(upstream_table()["passes"].values())


def upstream_factories() -> dict[str, tuple[str, str]]:
    """The table's factories by their unqualified name, each with its name below `mlir::` and its header."""
    return {last_name(name): (name, header) for header, names in upstream_table()["headers"].items() for name in names}


def upstream_with_defaults() -> list[str]:
    """The table's factories whose only overload that needs no arguments has default ones."""
    return list(upstream_table()["factories"]["with_defaults"])


def upstream_anchor(flag: str) -> str:
    """The C++ op or interface that the table binds an upstream pass to; empty for any op."""
    return str(upstream_table()["anchors"].get(flag, ""))


def _is_inside(pattern: str) -> bool:
    return bool(pattern) and not pattern.startswith("/") and ".." not in pattern.split("/")


def _read_upstream_passes(data: bytes) -> list[PassRecord]:
    records = Records([("upstream", read_tablegen(data))])
    return [pass_record(definition) for definition in records.deriving("PassBase") if definition.record]


def _known(found: Pass) -> KnownPass:
    return KnownPass(
        flag=found.step_name,
        factory=found.factory,
        origin="tree",
        options=option_specs(found.options),
        anchor=found.anchor,
        is_generated=not found.hand_written and not found.constructor,
        namespace=found.namespace,
        header=found.header or "",
        definition=found.definition.path,
    )


def option_specs(options: tuple[PassOption, ...]) -> tuple[OptionSpec, ...]:
    specs = []
    for option in options:
        choices = tuple((text, Enumerator(name)) for name, text in _CHOICE.findall(option.extra))
        kind = "list" if option.is_list else "enum" if choices else literals.kind_of_type(option.type)
        default = literals.constant(option.default) if option.default.strip() else literals.zero_of(kind)
        specs.append(OptionSpec(option.name, option.argument, default, kind, choices))
    return tuple(specs)


@cache
def upstream_table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("upstream.toml").read_text(encoding="utf-8"))
