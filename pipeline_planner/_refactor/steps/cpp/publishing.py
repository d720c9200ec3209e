"""Rewrites what was private to a source so that a header can offer it, and the program still has it once."""

from pipeline_planner._base.locations import Span, encode, line_start
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._model.cpp.declared import Part
from pipeline_planner._model.cpp.entities import entities
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.provenance import Text
from pipeline_planner._refactor.steps.cpp.declaration_moves import DeclarationMover
from pipeline_planner._syntax.cpp.edits import declarations as declaration_edits
from pipeline_planner._syntax.cpp.namespaces import Scope
from pipeline_planner._syntax.cpp.storage import is_constant, runs_at_start
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings


def must_move_whole(draft: Draft, part: Part) -> bool:
    """Whether a part of something private must be in the header as it stands, since no declaration would do."""
    entity, found = entities(draft.project).of(part), part.declaration
    if entity is None or not entity.is_private or found.kind == "instantiation":
        return False
    if (found.is_template and not _is_full_specialisation(draft, part)) or "constexpr" in found.specifiers:
        return True
    if found.qualifier and found.kind in ("function", "variable"):
        return "inline" in found.specifiers or _is_deduced(draft, part)
    if found.kind == "variable":
        return is_constant(found) or not _can_be_extern(draft, part)
    return found.kind != "function" or found.is_template or _is_deduced(draft, part)


def is_splittable(part: Part) -> bool:
    return part.declaration.kind in ("function", "variable") and not part.declaration.qualifier


def header_edits(draft: Draft, part: Part) -> list[Edit]:
    """Gives a part that moves whole into a header the linkage that a header needs. A plain constant may stay
    `static`."""
    data, found = draft.text(part.path), part.declaration
    if part.path.endswith(HEADER_SUFFIXES) or not is_splittable(part):
        return []
    if found.kind == "variable" and is_constant(found) and not runs_at_start(found):
        return []
    edits = [Edit(*span) for span in declaration_edits.specifiers(data, found)]
    is_implied = (found.is_template and not _is_full_specialisation(draft, part)) or "constexpr" in found.specifiers
    return edits if is_implied else [insertion(declaration_edits.specifier_place(data, found), b"inline "), *edits]


def split_definition(draft: Draft, mover: DeclarationMover, part: Part, qualifier: Scope = ()) -> tuple[Text, Text]:
    """A public declaration, which takes the comment and a function's defaults, and a definition with `qualifier`
    before its name."""
    data, found = draft.text(part.path), part.declaration
    plain = [Edit(*span) for span in declaration_edits.specifiers(data, found)]
    start = line_start(data, found.span.start)
    comment = (
        Edit(start - len(mover.comment_of(part)), start)
        if found.extent.start < start
        else Edit(found.span.start, found.span.start)
    )
    if found.kind == "variable":
        external = (
            []
            if "extern" in found.specifiers
            else [insertion(declaration_edits.specifier_place(data, found), b"extern ")]
        )
        declaration, definition = [*external, Edit(*(found.body or Span(0, 0)))], [comment]
    else:
        declaration = [Edit(len(data[: found.body.start].rstrip()), found.span.end, b";")] if found.body else []
        definition = [Edit(*span) for span in declaration_edits.default_arguments(data, found)]
        definition += [] if has_earlier_declaration(draft, part) else [comment]
    definition += [insertion(found.name_offset, encode(f"{'::'.join(qualifier)}::"))] if qualifier else []
    return mover.text_of(part, [*declaration, *plain]), mover.text_of(part, [*definition, *plain])


def has_earlier_declaration(draft: Draft, part: Part) -> bool:
    """Whether it is the definition of a function or variable that its file has declared above."""
    known, found = entities(draft.project), part.declaration
    above = (other for _, other in known.in_file(part.path) if other.span < found.span and other.name == found.name)
    same = [other.defines for other in above if (other.scope, other.signature) == (found.scope, found.signature)]
    return found.defines and same.count(False) > same.count(True)


def _can_be_extern(draft: Draft, part: Part) -> bool:
    """A variable that another's initialiser reads must be initialised first, which only `inline` can promise."""
    known, found, data = entities(draft.project), part.declaration, draft.text(part.path)
    others = [other for other in known.in_file(part.path) if other != part]
    if _is_deduced(draft, part) or b"[]" in found.span.of(data) or any(o.span == found.span for _, o in others):
        return False
    starting = [other for other in others if runs_at_start(other.declaration)] if runs_at_start(found) else []
    return known.of(part) not in known.reachable(starting, lambda e: any(p.path == part.path for p in known.parts(e)))


def _is_deduced(draft: Draft, part: Part) -> bool:
    found = part.declaration
    code = blank_comments_and_strings(draft.text(part.path)[: found.body.start if found.body else found.span.end])
    has_auto = b"auto" in code[found.span.start : found.name_offset].replace(b"(", b" ").replace(b")", b" ").split()
    return has_auto and b"->" not in code[found.name_offset :]


def _is_full_specialisation(draft: Draft, part: Part) -> bool:
    return b"".join(part.declaration.span.of(draft.text(part.path)).split()).startswith(b"template<>")
