"""Finds the C++ that belongs to some passes, and so is moved or deleted with them."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from pipeline_planner._model.components import components
from pipeline_planner._model.cpp.declared import Part
from pipeline_planner._model.cpp.entities import Entity, entities
from pipeline_planner._model.cpp.sources import scans
from pipeline_planner._model.cpp.symbols import NameUse
from pipeline_planner._model.file_kinds import GENERATED_SUFFIX
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.passes.names import REGISTER_ALL
from pipeline_planner._model.project import Project
from pipeline_planner._model.tablegen.record_names import record_uses
from pipeline_planner._refactor.steps.cpp.understood import require_understood, required_source


@dataclass(frozen=True)
class OwnedCode:
    whole_sources: tuple[str, ...]  # sources of the passes in which nothing stays
    split_sources: tuple[str, ...]  # the others
    own: tuple[Entity, ...]  # all that is moved or deleted: classes, factories, option types, helpers wherever they are
    shared: tuple[Entity, ...]  # private code of the split sources that both sides need
    exports: tuple[Entity, ...]  # what the sources define for other code too; it is in `own` only if carried

    def parts(self, project: Project) -> list[Part]:
        return [part for entity in self.own for part in entities(project).parts(entity)]


def code_owned_by(
    project: Project, passes: Sequence[Pass], carry_exports: bool = False, removing: bool = False
) -> OwnedCode:
    """Finds the C++ that belongs to these passes. When `removing`, the calls must be gone already, and an option type
    that something else uses stays.

    Unless exports are carried, no header is torn in two for code that depends on its old component anyway."""
    owned = _owned(project, passes, carry_exports, removing, ())
    if carry_exports or removing or not _needs_its_component(project, passes, owned):
        return owned
    staying: set[str] = set()
    while torn := _torn_headers(project, passes, owned) - staying:
        staying |= torn
        owned = _owned(project, passes, carry_exports, removing, staying)
    return owned


def _owned(
    project: Project, passes: Sequence[Pass], carry_exports: bool, removing: bool, libraries: Collection[str]
) -> OwnedCode:
    """`libraries` are headers that keep all but what one of the sources defines for itself alone."""
    known = entities(project)

    def is_exported(entity: Entity) -> bool:
        inside = {part.path for part in known.parts(entity)} if entity.home in libraries else sources
        return any(use.path not in inside for use in known.users(entity))

    sources = list(dict.fromkeys(_source(project, pass_) for pass_ in passes))
    staying = [other for other in pass_index(project).all if other not in passes]
    shared_sources = {other.source for other in staying}.intersection(sources)

    own = dict.fromkeys(entity for pass_ in passes for entity in _core(project, pass_))
    types = _option_types(project, passes, list(own), staying)
    own |= dict.fromkeys(_unused_elsewhere(project, types, own) if removing else types)
    defined = {known.of(part): None for path in sources if path not in shared_sources for part in known.in_file(path)}
    public = [entity for entity in defined if entity and not entity.is_private and entity not in own]
    exports = list(filter(is_exported, public))
    exports += known.reachable((p for e in exports for p in known.parts(e)), lambda e: e in public and e not in exports)
    own |= dict.fromkeys(entity for entity in public if carry_exports or entity not in exports)
    split = shared_sources | {part.path for entity in exports if entity not in own for part in known.parts(entity)}
    whole = [path for path in sources if path not in split]

    homes = {pass_.component for pass_ in passes}

    def may_follow(entity: Entity) -> bool:
        in_component = components(project).of(entity.home) in homes and entity.home not in libraries
        return entity not in own and in_component and not _is_of_pipeline(project, entity, sources)

    roots = [*(p for entity in own for p in known.parts(entity)), *(p for path in whole for p in known.in_file(path))]
    own |= dict.fromkeys(known.serving_only(roots, may_follow))
    roots = [part for entity in own for part in known.parts(entity) if part.path in split]
    shared = known.may_use(roots, lambda e: e.is_private and e.home in split and e not in own)
    return OwnedCode(tuple(whole), tuple(p for p in sources if p in split), tuple(own), tuple(shared), tuple(exports))


def holds_only(project: Project, path: str, own: Collection[Entity]) -> bool:
    """Whether a file has nothing of its own once `own` is gone."""
    known = entities(project)
    parts = (part for part in known.in_file(path) if not part.declaration.kind.startswith(("using", "namespace")))
    named = [known.of(p) for p in parts if p.declaration.defines or p.declaration.kind not in ("class", "enum")]
    generated = any(include.spelled.endswith(GENERATED_SUFFIX) for include in scans(project)[path].includes)
    return bool(named) and not generated and all(entity in own for entity in named)


def _needs_its_component(project: Project, passes: Sequence[Pass], owned: OwnedCode) -> bool:
    known, homes, headers = entities(project), {p.component for p in passes}, {p.header for p in passes}
    parts = [*owned.parts(project), *(part for path in owned.whole_sources for part in known.in_file(path))]
    needed = (e for e in known.needed_by(parts) if not e.is_private and e not in owned.own and e.home not in headers)
    return any(components(project).of(entity.home) in homes for entity in needed)


def _torn_headers(project: Project, passes: Sequence[Pass], owned: OwnedCode) -> set[str]:
    """The headers, other than those of the passes, that would lose some of their declarations and keep others."""
    headers = {entity.home for entity in owned.own if not entity.is_private} - {pass_.header for pass_ in passes}
    return {header for header in headers if not holds_only(project, header, owned.own)}


def _source(project: Project, pass_: Pass) -> str:
    require_understood(project, source := required_source(pass_))
    return source


def _core(project: Project, pass_: Pass) -> Iterator[Entity]:
    """Yields a pass's class, and the functions of its source that make or register it."""
    known = entities(project)
    parts = known.in_file(_source(project, pass_))
    classes = {
        known.of(part) for part in parts if pass_.class_name in (part.declaration.name, *part.declaration.qualifier)
    }
    factories = {factory.rpartition("::")[2] for factory in pass_.factories}
    for part in parts:
        name, entity = part.declaration.name, known.of(part)
        is_maker = re.match("create|register", name) or part.declaration.kind == "variable"
        if entity and (entity in classes or name in factories or (is_maker and classes & {*known.needed_by([part])})):
            yield entity


def _option_types(project: Project, passes: Sequence[Pass], core: list[Entity], staying: list[Pass]) -> list[Entity]:
    """What the pass header declares for these passes' options and factories alone. Their callers use it too."""
    known, headers = entities(project), {pass_.header for pass_ in passes}
    named = [
        entity for pass_ in passes for found in record_uses(project, pass_) for entity in known.meant_by(found.use)
    ]
    declared = [part for entity in core for part in known.parts(entity) if part.path in headers]
    declared += [part for entity in named if entity.home in headers for part in known.parts(entity)]
    types = [*named, *known.reachable(declared, lambda entity: entity.home in headers)]
    others = {other.source for other in staying} - {pass_.source for pass_ in passes}
    spelled = {
        word
        for other in staying
        if other.header in headers
        for o in other.options
        for word in re.findall(r"\w+", o.type)
    }
    return [
        entity
        for entity in types
        if entity.home in headers and entity.name not in spelled
        if not any(use.path in others for use in known.users(entity))
    ]


def _unused_elsewhere(project: Project, types: list[Entity], core: Collection[Entity]) -> list[Entity]:
    known = entities(project)

    def is_leaving(use: NameUse) -> bool:
        return use.owner is not None and known.of(Part(use.path, use.owner)) in (*core, *types)

    unused = [entity for entity in types if all(map(is_leaving, known.users(entity)))]
    return types if unused == types else _unused_elsewhere(project, unused, core)


def _is_of_pipeline(project: Project, entity: Entity, sources: Collection[str]) -> bool:
    """Whether an entity is part of a pipeline. A pipeline stays with its component even if only one pass runs it."""
    paths = {part.path for part in entities(project).parts(entity)}.difference(sources)
    return any(REGISTER_ALL in include.macros for path in paths for include in scans(project)[path].includes)
