"""Moves the C++ of passes into another component."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import encode
from pipeline_planner._base.naming import listed
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._model.components import components
from pipeline_planner._model.cpp.declared import Part
from pipeline_planner._model.cpp.entities import Entity, entities
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import outline, scans
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES, library_paths
from pipeline_planner._model.layout import layout
from pipeline_planner._model.passes.convention import PassConvention
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.passes.names import DECLARE_ALL, MACRO_PREFIX, definition_macro
from pipeline_planner._model.tablegen.generated import generated_header
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.reconcile.cpp.includes import follow_moved_headers
from pipeline_planner._refactor.steps.cpp.declaration_moves import DeclarationMover, create_cpp_file, names_of
from pipeline_planner._refactor.steps.cpp.new_files import new_year, rename_guard
from pipeline_planner._refactor.steps.cpp.sharing import lower_side, worth_sharing
from pipeline_planner._refactor.steps.cpp.symbol_moves import (
    copy_or_refuse,
    move_to_header,
    move_to_source,
)
from pipeline_planner._refactor.steps.flags.renaming import DEBUG_TYPE
from pipeline_planner._refactor.steps.passes.owned_code import OwnedCode, code_owned_by, holds_only
from pipeline_planner._refactor.steps.passes.renaming import source_name
from pipeline_planner._refactor.steps.passes.sections import (
    above_generated,
    below_declarations,
    declare_pass,
    without_pass_macros,
)
from pipeline_planner._syntax.cpp.edits import declarations as declaration_edits
from pipeline_planner._syntax.cpp.edits.scopes import namespace_frame
from pipeline_planner._syntax.cpp.namespaces import split_name
from pipeline_planner._syntax.cpp.outline import Declaration


def move_pass_code(
    draft: Draft, passes: Sequence[Pass], to: PassConvention, names: Mapping[Pass, str], carry_exports: bool
) -> dict[Pass, str]:
    """Returns the new source of each pass. `passes` are those of the draft's base, all from one component."""
    owned = code_owned_by(draft.project, passes, carry_exports)
    if _share_helpers(draft, owned, to):
        owned = code_owned_by(draft.project, passes, carry_exports)
    return _Mover(draft, passes, to, owned).move(names)


def _share_helpers(draft: Draft, owned: OwnedCode, to: PassConvention) -> bool:
    """Puts the long helpers that both halves of a split source need into a header on the lower side."""
    count = len(draft.steps)
    for source in owned.split_sources:
        shared = worth_sharing(draft.project, [entity for entity in owned.shared if entity.home == source])
        if shared and (side := lower_side(draft.base, source, to.component.directory)):
            home = components(draft.base).of(source) if side == "origin" else to.component
            directory = layout(draft.base).header_directory(home)
            topic = posixpath.splitext(posixpath.basename(source))[0].removesuffix("Pass")
            scope = split_name(shared[0].qualified)[:-1] if side == "origin" else split_name(to.namespace)
            what = f"Share {listed(names_of(shared))} through {draft.base.profile.short(directory)}/{topic}Utils.h"
            draft.step(what, "both halves of the source need this, and it is too long to copy")
            move_to_header(draft, shared, f"{directory}/{topic}Utils.h", scope)
    return len(draft.steps) > count


def _debug_type(data: bytes, absent: Sequence[str], present: Sequence[str]) -> Iterator[Edit]:
    """Updates the `DEBUG_TYPE` of a split source. Each half of a split source is named after a pass that it still
    has."""
    found = DEBUG_TYPE.search(data)
    ending = f"-{found[1].decode()}" if found else ""  # it may be a flag without its prefix
    is_absent, is_present = (any(f"-{flag}".endswith(ending) for flag in flags) for flags in (absent, present))
    if found and present and is_absent and not is_present:
        yield Edit(*found.span(1), encode(present[0]))


class _Mover:
    """Gathers the code into files that hold nothing else, while all names still resolve, and then moves those."""

    def __init__(self, draft: Draft, passes: Sequence[Pass], to: PassConvention, owned: OwnedCode) -> None:
        self._draft = draft
        self._passes = passes
        self._to = to
        self._owned = owned
        self._short = draft.base.profile.short
        self._old_scope, self._new_scope = split_name(passes[0].namespace), split_name(to.namespace)
        self._sources = (*owned.whole_sources, *owned.split_sources)
        self._pass_headers = {pass_.header for pass_ in passes if not pass_.hand_written}
        self._pass_headers.add(pass_index(draft.base).header(passes[0].component))

    def move(self, names: Mapping[Pass, str]) -> dict[Pass, str]:
        moved = {source: self._new_source_path(source, names) for source in self._sources}
        self._to = self._to._replace(header=self._to.header_for(moved[self._passes[0].source or ""]))
        for pass_ in self._passes:
            is_generated = not pass_.hand_written and bool(pass_.options or not pass_.constructor)
            declare_pass(self._draft, self._to, self._to.header, names.get(pass_, pass_.name), is_generated)
        by_home = defaultdict(list)
        for entity in self._owned.own:
            if not entity.is_private:
                by_home[entity.home].append(entity)
        whole = [path for header in by_home if header not in self._pass_headers for path in self._whole_files(header)]
        helpers = {h: found for h, found in by_home.items() if h not in whole and h not in self._pass_headers}
        local = [entity for found in helpers.values() for entity in found if not self._is_defined_in_source(entity)]
        declared = [e for e in self._owned.own if not e.is_private and e.home not in whole and e not in local]
        self._move_helpers(local)
        copies = {source: self._split_off(source) for source in self._owned.split_sources}
        self._move_declarations(declared)
        for source, new_path in moved.items():
            self._move_source(source, new_path, copies.get(source))
        for path in whole:
            self._move_helper_file(path)
        return {pass_: moved[pass_.source or ""] for pass_ in self._passes}

    def _whole_files(self, header: str) -> list[str]:
        """The header and the sources of its definitions, if all in them is the passes' and their names are free."""
        project, known = self._draft.project, entities(self._draft.project)
        paths = {part.path for entity in self._owned.own if entity.home == header for part in known.parts(entity)}
        paths = paths.difference(self._sources)
        fits = all(holds_only(project, path, self._owned.own) and self._beside(path) not in project for path in paths)
        return sorted(paths) if fits else []

    def _is_defined_in_source(self, entity: Entity) -> bool:
        return any(part.path in self._sources for part in entities(self._draft.project).parts(entity))

    def _move_helpers(self, helpers: Sequence[Entity]) -> None:
        if not helpers:
            return
        known = entities(self._draft.project)
        own = [*helpers, *(e for e in self._owned.own if e.is_private and e.home not in self._sources)]
        within = {(part.path, part.declaration.span) for entity in own for part in known.parts(entity)}
        users = {u.path for e in helpers for u in known.users(e) if (u.path, u.owner and u.owner.span) not in within}
        if len(users) == 1 and (source := min(users)) in self._owned.whole_sources:
            move_to_source(self._draft, helpers, source, self._old_scope)
            for entity in helpers:
                self._draft.rename_symbol(entity.qualified, f"{self._to.namespace}::{entity.name}")
            where = posixpath.basename(source)
        else:
            move_to_header(self._draft, helpers, header := self._beside(helpers[0].home), self._new_scope)
            where = self._short(header)
        self._draft.step(f"Move {listed(names_of(helpers))} into {where}", "nothing but the moved code uses this")

    def _split_off(self, source: str) -> bytes:
        """Takes the passes' share out of a source, and returns a copy of the source that has only that share."""
        draft, known = self._draft, entities(self._draft.project)
        data, found = draft.text(source), outline(draft.project, source)
        copy_or_refuse(draft, [entity for entity in self._owned.shared if entity.home == source])
        parts = known.in_file(source)
        going = [part.declaration for part in parts if known.of(part) in self._owned.own]
        needed = [*self._owned.own, *self._owned.shared]
        staying = [
            p.declaration for p in parts if known.of(p) not in needed and p.declaration.kind != "using-namespace"
        ]
        macros = {definition_macro(pass_.name) for pass_ in self._passes}
        all_macros = {d.name for d in scans(draft.project)[source].defines if d.name.startswith(MACRO_PREFIX)}

        def without(leaving: Sequence[Declaration], names: set[str]) -> list[Edit]:
            return [
                *(Edit(*s) for s in declaration_edits.removal_spans(data, found, leaving)),
                *without_pass_macros(draft, source, names),
            ]

        flags = [pass_.flag for pass_ in self._passes if pass_.source == source]
        others = [pass_.flag for pass_ in pass_index(draft.base).in_source(source) if pass_.flag not in flags]
        copy = data.edited([*without(staying, all_macros - macros), *_debug_type(data, others, flags), *new_year(data)])
        draft.edit(source, [*without(going, macros), *_debug_type(data, flags, others or [f"{flags[0]}-utils"])])
        return copy

    def _move_declarations(self, declared: Sequence[Entity]) -> None:
        """Moves what headers that stay declare for the passes. Other definitions are moved beside their header."""
        by_header = defaultdict(list)
        for entity in declared:
            by_header[self._to.header if entity.home in self._pass_headers else self._beside(entity.home)].append(
                entity
            )
        for header, found in by_header.items():
            if header not in self._draft:
                create_cpp_file(self._draft, header, self._new_scope, like=found[0].home)
            known, mover = entities(self._draft.project), DeclarationMover(self._draft)
            parts = [part for entity in found for part in known.parts(entity) if part.path not in self._sources]
            parts.sort(key=lambda part: (part.path, part.declaration.span))
            mover.remove(parts)
            texts = [(part, mover.text_of(part)) for part in parts]
            in_header = [(part, text) for part, text in texts if part.path.endswith(HEADER_SUFFIXES)]
            below = below_declarations(self._draft, header, self._to)
            later = [(part, text) for part, text in in_header if below and self._takes_options(part)]
            earlier = [pair for pair in in_header if pair not in later]
            mover.insert(header, self._new_scope, earlier, above_generated(self._draft, header, self._new_scope))
            mover.insert(header, self._new_scope, later, below)
            mover.insert(
                layout(self._draft.project).source_of(header), self._new_scope, [t for t in texts if t not in in_header]
            )
            mover.commit()
            if parts:
                what = f"Move the declaration of {listed(p.declaration.name for p in parts)} to {self._short(header)}"
                self._draft.step(what, "it belongs to the moved code, and TableGen does not generate it")

    def _takes_options(self, part: Part) -> bool:
        """Whether a declaration names the struct of options that TableGen generates for one of the passes."""
        structs = {f"{pass_.name}Options" for pass_ in self._passes if pass_.options}
        return any(not structs.isdisjoint(use.reference.parts) for use in entities(self._draft.project).uses_in(part))

    def _new_source_path(self, source: str, names: Mapping[Pass, str]) -> str:
        inside = [pass_ for pass_ in self._passes if pass_.source == source]
        name = names.get(inside[0], inside[0].name)
        stem, suffix = name.removesuffix("Pass"), posixpath.splitext(source)[1]
        usual = source_name(inside[0], name) if len(inside) == 1 else posixpath.basename(source)
        others = any(other not in inside for other in pass_index(self._draft.base).in_source(source))
        file_names = (stem + suffix if others else usual, stem + suffix, f"{stem}Pass{suffix}")
        choices = (f"{self._to.component.directory}/{each}" for each in file_names)
        if free := next((path for path in choices if path not in self._draft), None):
            return free
        raise Refusal(
            RefusalKind.CONFLICT, f"{self._beside(usual)} already exists; --rename gives the pass another name"
        )

    def _move_source(self, source: str, new_path: str, copy: bytes | None) -> None:
        draft, old, new = self._draft, self._short(source), self._short(new_path)
        inside = [pass_ for pass_ in self._passes if pass_.source == source]
        if copy is None:
            draft.move(source, new_path)
            draft.step(f"Move {old} to {new}", f"it implements {listed(pass_.name for pass_ in inside)}")
        else:
            draft.create(new_path, copy)
            draft.step(f"Split {new} off {old}", "the rest of that file stays, for other passes or other users")
        self._adopt(new_path, inside[0].definition.path)

    def _move_helper_file(self, path: str) -> None:
        draft, new_path = self._draft, self._beside(path)
        draft.move(path, new_path)
        draft.step(f"Move {self._short(path)} to {self._short(new_path)}", "all of it belongs to the moved code")
        rename_guard(draft, new_path)
        self._adopt(new_path, self._passes[0].definition.path)

    def _adopt(self, path: str, old_tablegen: str) -> None:
        """Gives a moved file the destination's namespace, pass header and generated code."""
        follow_moved_headers(self._draft)
        if not path.endswith(HEADER_SUFFIXES):  # the destination's header declares the passes
            self._draft.edit(path, without_pass_macros(self._draft, path, [DECLARE_ALL]))
        draft, graph = self._draft, include_graph(self._draft.project)
        data, edits = draft.text(path), []
        swaps = {header: self._to.header for header in self._pass_headers if header}
        swaps[generated_header(draft.base, old_tablegen)] = generated_header(draft.project, self._to.tablegen)
        for include in graph.of(path):
            if include.header in swaps:
                start = data.index(spelled := encode(include.spelled), include.span.start)
                edits.append(Edit(start, start + len(spelled), encode(graph.spelling(swaps[include.header], path))))
        if self._old_scope != self._new_scope:
            renaming = self._namespace_edits(path)
            if renaming is None:
                reason = f"{path} mixes the pass with code of an enclosing namespace, so its namespace cannot change"
                raise Refusal(RefusalKind.UNSUPPORTED, reason)
            edits += renaming
            what = f"Put {posixpath.basename(path)} in namespace {self._to.namespace}"
            draft.step(what, f"that is where {self._to.component}'s generated code is declared")
        draft.edit(path, edits)

    def _namespace_edits(self, path: str) -> list[Edit] | None:
        project, nested = self._draft.project, layout(self._draft.base).nests_namespaces
        if self._old_scope:
            found = outline(project, path)
            return declaration_edits.rename_namespace(
                self._draft.text(path), found, self._old_scope, self._new_scope, nested
            )
        # The code is in no namespace, so only what is generated enters one.
        scan, (opening, closing) = scans(project)[path], namespace_frame(self._new_scope, nested=nested)
        edits = []
        for include in scan.includes:
            if defines := [d for d in scan.defines if d.name in include.macros and d.name.startswith(MACRO_PREFIX)]:
                edits += [
                    insertion(defines[0].span.start, opening + b"\n"),
                    insertion(include.span.end, closing + b"\n"),
                ]
        return edits

    def _beside(self, path: str) -> str:
        """The path that a file gets in the destination. A public header stays public."""
        public = layout(self._draft.base).header_directory(self._to.component)
        directory = posixpath.dirname(self._to.header) if library_paths(self._to.header) else public
        return f"{directory if library_paths(path) else self._to.component.directory}/{posixpath.basename(path)}"
