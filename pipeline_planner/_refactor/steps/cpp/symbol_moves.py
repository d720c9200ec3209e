"""Gives functions, types and constants a new home: a header with its source, or the one source that uses them."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import Span
from pipeline_planner._base.naming import listed, most_common
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.cpp.declared import Part, qualified_name
from pipeline_planner._model.cpp.entities import Entity, entities
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import outline
from pipeline_planner._model.cpp.symbols import symbols
from pipeline_planner._model.cpp.usual_namespaces import namespace_for
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.layout import layout
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.provenance import Text
from pipeline_planner._refactor.steps.cpp.declaration_moves import (
    DeclarationMover,
    create_cpp_file,
    names_of,
)
from pipeline_planner._refactor.steps.cpp.publishing import (
    has_earlier_declaration,
    header_edits,
    is_splittable,
    must_move_whole,
    split_definition,
)
from pipeline_planner._refactor.steps.cpp.sharing import lower_side, worth_sharing
from pipeline_planner._syntax.cpp.edits import declarations as declaration_edits
from pipeline_planner._syntax.cpp.namespaces import Scope
from pipeline_planner._syntax.cpp.storage import holds_state

_Texts = list[tuple[Part, bytes]]


class SharedHelperRefusal(Refusal):
    """The refusal for when code that moves and code that stays both need `shared`, which is private and cannot be
    copied."""

    def __init__(self, shared: Entity, reason: str, evidence: Iterable[str]) -> None:
        super().__init__(RefusalKind.BINDING, reason, evidence)
        self.shared = shared


def move_to_header(draft: Draft, moving: Sequence[Entity], header: str, scope: Scope = ()) -> None:
    """Moves declarations to `header` and definitions to its source, with the private helpers that they need."""
    scope = scope or namespace_for(draft.project, header, moving)
    source = _source_for(draft, header)
    moving = _with_attached(draft, moving)
    staying = [part for entity in moving for part in _parts_that_stay(draft, entity, header, scope)]
    moving = _with_what_headers_need(draft, _with_shared(draft, moving, header, staying))
    parts, private, copied = _with_private_helpers(draft, moving, staying)
    exposed = [part for part in parts if part.path.endswith(HEADER_SUFFIXES) or must_move_whole(draft, part)]
    if header not in draft:
        create_cpp_file(draft, header, scope, like=parts[0].path)
        draft.step(f"Create {draft.base.profile.short(header)}", f"in namespace {'::'.join(scope)}")
    if source not in draft and len(exposed) < len(parts):
        create_cpp_file(draft, source, scope, like=parts[0].path)

    known, mover = entities(draft.project), DeclarationMover(draft)
    # What is private to the header's own source stays there, and only loses its `static`.
    in_place = [
        p for p in parts if p.path == source and p not in exposed and _is_private(draft, p) and is_splittable(p)
    ]
    mover.remove(
        part for part in (*parts, *private) if part.path not in (header, source) or part in (*exposed, *in_place)
    )
    replaced = _private_namesakes(draft, parts, header, scope)
    mover.remove(replaced)
    qualifier = _usual_qualifier(draft, source, scope, [p for p in (*parts, *private, *copied) if p not in exposed])
    in_header: _Texts = []
    in_source: _Texts = []
    for part in sorted((*parts, *private, *copied), key=lambda p: (p.path, p.declaration.span)):
        entity = known.of(part)
        public = part._replace(declaration=part.declaration._replace(anonymous=False))
        if part in exposed:
            in_header.append((public, mover.text_of(part, header_edits(draft, part))))
        elif entity in moving and entity and entity.is_private and is_splittable(part):
            declaration, definition = split_definition(draft, mover, part, qualifier)
            in_header += [] if has_earlier_declaration(draft, part) else [(public, declaration)]
            if part in in_place and part.declaration.defines:
                mover.insert(
                    source, () if qualifier else scope, [(public, definition)], at=part.declaration.extent.start
                )
            elif part.declaration.defines:
                in_source.append((public, definition))
        elif part.path != source:
            in_source.append((public if entity in moving else part, mover.text_of(part)))
    mover.insert(header, scope, in_header)
    present = _identical_helpers(draft, source, in_source)
    mover.insert(source, () if qualifier else scope, [(part, text) for part, text in in_source if part not in present])
    mover.commit()
    _record(draft, moving, scope)
    for path, copy in replaced:
        draft.rename_symbol(qualified_name(copy), qualified_name(copy))
        draft.step(f"Delete {copy.name} from {draft.base.profile.short(path)}", "it is a copy of the one that arrives")


def move_to_source(draft: Draft, moving: Sequence[Entity], source: str, scope: Scope = ()) -> None:
    """Makes them private to `source`, where they must have their only uses."""
    scope = scope or namespace_for(draft.project, source, moving)
    moving = _with_attached(draft, moving)
    parts, private, copied = _with_private_helpers(draft, moving)
    mover = DeclarationMover(draft)
    leaving = [part for part in (*parts, *private) if part.path != source]
    mover.remove(leaving)
    order = sorted(
        (*leaving, *copied), key=lambda p: (not p.path.endswith(HEADER_SUFFIXES), p.path, p.declaration.span)
    )
    texts = list(_as_private(draft, mover, [part for part in order if part.path != source], parts))
    # Moved code comes first in the file, so of two identical helpers that is the one to keep.
    mover.remove(_identical_helpers(draft, source, texts).values())
    mover.insert(source, scope, texts, mover.first_code(source, scope))
    mover.commit()
    _record(draft, moving, scope)


def copy_or_refuse(draft: Draft, shared: Sequence[Entity]) -> None:
    """Copies the private helpers that both moving and staying code need. Refuses if they have state or an identity."""
    known = entities(draft.project)
    for entity in shared:
        if forward_declared := known.forward_declarations(entity):
            reason = f"the moved code needs the definition of {entity.name}, which {entity.home} keeps to itself"
            evidence = [f"{forward_declared[0]}: declared for other code, so a copy would be another type"]
            raise SharedHelperRefusal(entity, reason, [*evidence, f"{known.parts(entity)[0]}: defined here"])
        for part in known.parts(entity):
            if holds_state(draft.text(part.path), part.declaration):
                users = dict.fromkeys(f"{use.path}:{use.reference.line}: used here" for use in known.users(entity))
                reason = f"{entity.name} holds state that is shared by code that moves and code that stays"
                raise SharedHelperRefusal(entity, reason, [f"{part}: defined here", *users])
    if code := [e for e in shared if known.parts(e)[0].declaration.kind in ("function", "class")]:
        where = draft.base.profile.short(code[0].home)
        draft.warn(f"{listed(names_of(code))}: copied, since code that stays in {where} needs the same private code")


def _usual_qualifier(draft: Draft, source: str, scope: Scope, parts: Sequence[Part]) -> Scope:
    """How a source in LLVM's style, which opens no namespace, qualifies its definitions of what is in `scope`. Empty if
    it has another style, or if the parts were not written in that one."""
    if source not in draft or any(part.declaration.scope for part in parts):
        return ()
    found, here = outline(draft.project, source), symbols(draft.project).scope_of(source)
    if any(block.scope == scope for block in found.namespaces):
        return ()
    named = (d.qualifier for d in found.declarations if d.qualifier and not d.scope and here.home_of(d) == scope)
    return most_common(named) or ()


def _source_for(draft: Draft, header: str) -> str:
    """The source that is named after a header, or else the one that defines most of its functions."""
    source, known = layout(draft.project).source_of(header), entities(draft.project)
    if source in draft or header not in draft:
        return source
    declared = (known.of(part) for part in known.in_file(header) if part.declaration.kind == "function")
    defining = (part.path for entity in declared if entity for part in known.parts(entity) if part.declaration.defines)
    return most_common(path for path in defining if _is_beside(draft, path, header)) or source


def _parts_that_stay(draft: Draft, entity: Entity, header: str, scope: Scope) -> Iterator[Part]:
    """A source's own redeclarations, which the header replaces, and a function's definition that is beside a header
    without a source of its own."""
    has_no_source = header in draft and layout(draft.project).source_of(header) not in draft
    for part in entities(draft.project).parts(entity) if entity.home.endswith(HEADER_SUFFIXES) else ():
        if part.declaration.kind == "function" and not part.path.endswith(HEADER_SUFFIXES):
            is_at_home = has_no_source and _is_beside(draft, part.path, header) and part.declaration.scope == scope
            if not part.declaration.defines or (is_at_home and not part.declaration.qualifier):
                yield part


def _is_beside(draft: Draft, source: str, header: str) -> bool:
    """Whether one library compiles the source and offers the header."""
    graph = build_graph(draft.project)
    return not source.endswith(HEADER_SUFFIXES) and not set(graph.owners(source)).isdisjoint(graph.owners(header))


def _with_private_helpers(
    draft: Draft, moving: Sequence[Entity], staying: Sequence[Part] = ()
) -> tuple[list[Part], list[Part], list[Part]]:
    """The entities' own parts, followed by their `private_helpers`."""
    parts = [part for entity in moving for part in entities(draft.project).parts(entity) if part not in staying]
    return parts, *private_helpers(draft, parts, moving)


def private_helpers(draft: Draft, parts: Sequence[Part], moving: Sequence[Entity]) -> tuple[list[Part], list[Part]]:
    """The private helpers that move with `parts`, and those that are copied because other code needs them too."""
    known = entities(draft.project)

    def is_helper(entity: Entity) -> bool:
        return entity.is_private and entity not in moving

    own = known.serving_only(parts, lambda entity: is_helper(entity) and not known.forward_declarations(entity))
    shared = [entity for entity in known.may_use(parts, is_helper) if entity not in own]
    copy_or_refuse(draft, shared)
    if own:
        draft.step(f"Take along {listed(names_of(own))}", "only the moved code uses these private helpers")
    return [p for entity in own for p in known.parts(entity)], [p for e in shared for p in known.parts(e)]


def _is_private(draft: Draft, part: Part) -> bool:
    entity = entities(draft.project).of(part)
    return entity is not None and entity.is_private


def _with_shared(draft: Draft, moving: Sequence[Entity], header: str, staying: Sequence[Part]) -> list[Entity]:
    """Adds the long private helpers that staying code needs too, if that code may use the header."""
    known = entities(draft.project)
    parts = [part for entity in moving for part in known.parts(entity) if part not in staying]

    def is_helper(entity: Entity) -> bool:
        return entity.is_private and entity not in moving

    own = known.serving_only(parts, is_helper)
    needing = [*parts, *(part for entity in own for part in known.parts(entity))]
    shared = worth_sharing(draft.project, [e for e in known.needed_by(needing) if is_helper(e) and e not in own])
    shared = [e for e in shared if lower_side(draft.project, e.home, posixpath.dirname(header)) == "destination"]
    if shared:
        draft.step(
            f"Make {listed(names_of(shared))} public too",
            "code that stays needs it as well, and it is too long to copy",
        )
    return [*moving, *shared]


def _with_attached(draft: Draft, moving: Sequence[Entity]) -> list[Entity]:
    known = entities(draft.project)
    attached = [function for entity in moving for function in known.attached(entity) if function not in moving]
    if attached:
        draft.step(
            f"Take along {listed(names_of(attached))}", "calls find it through the type, so it shares its namespace"
        )
    return [*moving, *attached]


def _with_what_headers_need(draft: Draft, moving: Sequence[Entity]) -> list[Entity]:
    """What arrives in a header cannot use anything that stays private."""
    known, found = entities(draft.project), list(moving)
    for entity in found:
        for part in (part for part in known.parts(entity) if not part.path.endswith(HEADER_SUFFIXES)):
            if must_move_whole(draft, part):
                needed = known.may_use([part], lambda other: other.is_private, transitive=False)
            else:
                body = part.declaration.body if entity.is_private and is_splittable(part) else Span(0, 0)
                head = (use for use in known.uses_in(part) if not body or use.reference.start < body.start)
                needed = [other for use in head for other in known.meant_by(use) if other.is_private]
            found += [other for other in dict.fromkeys(needed) if other not in found]
    if promoted := found[len(moving) :]:
        draft.step(f"Make {listed(names_of(promoted))} public too", "what goes into the header uses it")
    return found


def _as_private(
    draft: Draft, mover: DeclarationMover, order: Sequence[Part], public: Sequence[Part]
) -> Iterator[tuple[Part, bytes]]:
    """Yields the text of each part for a source in which all become private. A function's declaration stays only for
    its defaults or an early use; otherwise its comment moves down."""
    known = entities(draft.project)
    comments: dict[tuple[Entity | None, tuple[str, ...]], Text] = {}
    for index, part in enumerate(order):
        data, found, entity = draft.text(part.path), part.declaration, known.of(part)
        own = [other.declaration for other in known.parts(entity)] if entity else []
        # A member cannot be `static`, nor can a function that a class has befriended.
        is_member = any(other.kind == "class" for other in own) and bool(found.qualifier)
        is_friend = any(friend.name == found.name for _, other in order for friend in other.friends) or (
            entity is not None and any(use.role == "friend" for use in known.users(entity))
        )
        if part not in public or found.kind != "function" or is_member or is_friend:
            yield part, mover.text_of(part)
            continue
        later = (i for i, p in enumerate(order) if i > index and known.of(p) == entity and p.declaration.defines)
        defined = next((i for i in later if order[i].declaration.signature == found.signature), None)
        is_used_early = entity in known.needed_by(p for p in order[:defined] if known.of(p) != entity)
        if not found.defines and defined and found.arity[0] == found.arity[1] and not is_used_early:
            comments[entity, found.signature] = mover.comment_of(part)
            continue
        # A specialisation has the linkage of its template.
        is_private = found.is_static or found.specialised_for is not None
        edits = [] if is_private else [insertion(declaration_edits.specifier_place(data, found), b"static ")]
        if found.qualifier:
            edits.append(Edit(data.rindex(found.qualifier[0].encode(), 0, found.name_offset), found.name_offset))
        comment = comments.get((entity, found.signature), b"")
        repeats = comment.split() == mover.comment_of(part).split()
        yield part, (b"" if repeats else comment) + mover.text_of(part, edits)


def _identical_helpers(draft: Draft, source: str, texts: _Texts) -> dict[Part, Part]:
    """Maps each moved private helper that `source` has too, word for word, to the one that is there."""

    def code(part: Part) -> tuple[bytes, ...]:
        return tuple(declaration_edits.code_of(draft.text(part.path), part.declaration))

    present = {code(part): part for part in entities(draft.project).in_file(source)} if source in draft else {}
    return {part: present[code(part)] for part, _ in texts if code(part) in present}


def _private_namesakes(draft: Draft, parts: Sequence[Part], header: str, scope: Scope) -> list[Part]:
    """The private functions that arriving ones would clash with, and that have the same code."""

    def code(part: Part) -> list[bytes]:
        words = declaration_edits.code_of(draft.text(part.path), part.declaration)
        return list(dropwhile((b"static", b"inline").__contains__, words))

    functions = [part for part in parts if part.declaration.kind == "function" and part.declaration.defines]
    names = ("::".join(("", *scope, part.declaration.name)) for part in functions)
    namesakes = (s for name in dict.fromkeys(names) for s in symbols(draft.project).named(name))
    private = [Part(s.path, s.declaration) for s in namesakes if s.declaration and s.declaration.internal]
    seeing = [p for p in private if p not in parts and header in include_graph(draft.project).reached(p.path)]
    return [part for part in seeing if code(part) in map(code, functions)]


def _record(draft: Draft, moving: Sequence[Entity], scope: Scope) -> None:
    for entity in moving:
        draft.rename_symbol(entity.qualified, "::".join((*scope, entity.name)))
