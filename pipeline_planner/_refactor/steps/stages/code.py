"""Moves the head of a builder into a new component, with the helpers, options and registrations that it needs."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import Span, encode, whole_lines
from pipeline_planner._base.naming import listed
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._model.components import components
from pipeline_planner._model.cpp.sources import outline
from pipeline_planner._model.cpp.symbols import symbols
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.steps import Pipeline
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.calls.builder_files import (
    call_file,
    delete_declarations,
    drop_if_unused,
    private_declarations,
)
from pipeline_planner._refactor.steps.cpp.new_files import as_private_as_before, guard_end, namespace_lines
from pipeline_planner._refactor.steps.passes.components import NewComponent
from pipeline_planner._refactor.steps.stages.cut import Cut
from pipeline_planner._syntax.cpp.namespaces import split_name
from pipeline_planner._syntax.cpp.outline import Declaration
from pipeline_planner._syntax.cpp.parsed import Node
from pipeline_planner._syntax.cpp.pass_calls.chains import CallFile, ancestors, concatenated, span_of
from pipeline_planner._syntax.cpp.pass_calls.cutting import tidied
from pipeline_planner._syntax.cpp.pass_calls.variables import manager_parameter, parameters_of, uses_in, words_in
from pipeline_planner._syntax.cpp.storage import holds_state
from pipeline_planner._syntax.cpp.text import comment_above


class Head(NamedTuple):
    """What leaves the old builder's file. Spans are of the file as it was cut."""

    cut: Cut
    parameters: list[Node]  # those of the old builder that the new one needs
    helpers: list[Declaration]  # that a header declares, and that only the head calls
    registrations: dict[Pipeline, Span]  # of the pipelines that only run those or private helpers
    needs: list[Declaration]  # the private declarations that all of that uses

    @property
    def spans(self) -> list[Span]:
        return [self.cut.head, *self.registrations.values(), *(helper.span for helper in self.helpers)]


def head_of(project: Project, cut: Cut) -> Head:
    path, declared = cut.file.path, outline(project, cut.file.path)
    used = {use.declaration for statement in cut.statements for use in uses_in(statement)}
    parameters = [p for p in parameters_of(cut.function) if p in used or p == manager_parameter(cut.function)]

    def functions(in_head: bool) -> set[Declaration]:
        entries = (entry for entry in cut.run.entries if cut.in_head(entry) == in_head)
        frames = {frame for entry in entries for frame in entry.frames[len(cut.run.prefix) + 1 :]}
        return {found for frame in frames if frame.path == path and (found := declared.declaration_at(frame.offset))}

    own = sorted(functions(True) - functions(False), key=lambda function: function.span)
    registrations = dict(_registrations(project, cut, {function.name for function in own}))
    helpers = [function for function in own if _header_declarations(project, function)]
    head = Head(cut, parameters, helpers, registrations, [])
    return head._replace(needs=private_declarations(project, path, [*head.spans, *map(span_of, parameters)]))


def move_head(draft: Draft, head: Head, new: NewComponent, builder: str) -> list[Span]:
    """Returns the spans of the code that is no longer in the old file."""
    project, file = draft.project, head.cut.file
    leaving = [*(helper.extent for helper in head.helpers), *head.registrations.values(), head.cut.head]
    draft.edit(file.path, tidied(file.data, [Edit(*span) for span in leaving]))
    dropped = drop_if_unused(draft, file.path, {declaration.name for declaration in head.needs})
    shared = [found for found in head.needs if holds_state(file.data, found) and found.name not in dropped]
    taken = sorted((d for d in (*head.needs, *head.helpers) if d not in shared), key=lambda found: found.span)
    parameters = concatenated([piece for node in head.parameters for piece in (b", ", file.quote(span_of(node)))][1:])
    signature = encode(f"void {builder}(") + parameters + b")"
    definition = signature + b" {\n" + file.quote(head.cut.head) + b"}\n"
    _write_source(draft, head, new, taken, definition)
    _write_header(draft, project, head, new, signature + b";\n")
    for variable in shared:
        _share(draft, file.path, variable.name)
    moved = [found for found in taken if found.name in dropped or found in head.helpers]
    if moved:
        draft.step(f"Move {listed((found.name for found in moved), most=20)} with them", "only those calls use them")
    if copied := [found.name for found in taken if found not in moved]:
        draft.step(f"Copy {listed(copied, most=20)}", "they are private to their file, and both stages use them")
    return [*head.spans, *(found.span for found in moved)]


def _registrations(project: Project, cut: Cut, builders: Collection[str]) -> Iterator[tuple[Pipeline, Span]]:
    for pipeline in pipelines(project).all:
        is_here = pipeline.kind == "registered" and pipeline.location.path == cut.file.path
        is_leaving = is_here and pipeline.builder.rpartition("::")[2] in builders
        if is_leaving and (statement := registration_statement(cut.file, pipeline)):
            data = cut.file.data
            yield (
                pipeline,
                Span(comment_above(data, statement.start_byte), whole_lines(data, span_of(statement)).end),
            )


def registration_statement(file: CallFile, pipeline: Pipeline) -> Node | None:
    node = file.root.descendant_for_byte_range(pipeline.offset, pipeline.offset + 1)
    around = [node, *ancestors(node)] if node else []
    return next((outer for outer in around if outer.type in ("declaration", "expression_statement")), None)


def _header_declarations(project: Project, function: Declaration) -> list[tuple[str, Declaration]]:
    """The declarations of a function in headers."""
    found = symbols(project).named("::".join(("", *function.scope, function.name)))
    return [
        (symbol.path, symbol.declaration)
        for symbol in found
        if symbol.declaration and symbol.path.endswith(HEADER_SUFFIXES)
        if symbol.declaration.signature == function.signature
    ]


def _write_source(draft: Draft, head: Head, new: NewComponent, taken: Sequence[Declaration], builder: bytes) -> None:
    quote = head.cut.file.quote

    def pasted(declaration: Declaration) -> bytes:
        return as_private_as_before(declaration, quote(declaration.extent)) + b"\n"

    blocks = outline(draft.project, new.source).namespaces
    outside = blocks[0].opening.start
    # The first line of code is in the innermost named block, after a blank line.
    inside = max(block.opening.end for block in blocks if block.names) + len(b"\n\n")
    draft.edit(
        new.source,
        [
            insertion(outside, _directives(draft, head, new) + concatenated(pasted(f) for f in taken if not f.scope)),
            insertion(inside, concatenated(pasted(found) for found in taken if found.scope) + builder + b"\n"),
        ],
    )


def _directives(draft: Draft, head: Head, new: NewComponent) -> bytes:
    """Lets a source outside MLIR's namespace name what the old builder's did, and what registers a pipeline."""
    if split_name(new.namespace)[0] == "mlir":
        return b""
    found = outline(draft.base, head.cut.file.path).declarations
    used = ("::".join(each.target) for each in found if each.kind == "using-namespace" and not each.scope)
    upstream = dict.fromkeys(["mlir", *(name for name in used if name.partition("::")[0] in ("mlir", "llvm"))])
    return encode("".join(f"using namespace {name};\n" for name in upstream) + "\n")


def _write_header(draft: Draft, before: Project, head: Head, new: NewComponent, builder: bytes) -> None:
    declared = [found for helper in head.helpers for found in _header_declarations(before, helper)]
    texts = [draft.excerpt(path, declaration.extent) + b"\n" for path, declaration in declared]
    for path in {path for path, _ in declared}:
        delete_declarations(draft, path, [declaration for home, declaration in declared if home == path])
    text = draft.text(new.header)
    comment = b"// Adds the passes of this stage, in their order.\n"
    draft.edit(
        new.header,
        [
            insertion(text.index(b"\n\nnamespace ") + 1, b'#include "mlir/Pass/PassManager.h"\n'),
            # Below the place where the types of the passes' options arrive, which these declarations may use.
            insertion(text.index(encode(f"void {new.register}(")), concatenated([*texts, comment, builder, b"\n"])),
        ],
    )


def _share(draft: Draft, path: str, name: str) -> None:
    """An option registers its flag once, so the old stage keeps it and declares it in its header."""
    variable = next(found for found in outline(draft.project, path).declarations if found.name == name)
    header = pass_index(draft.base).header(components(draft.base).of(path))
    file = call_file(draft, path)
    words = words_in(file, Span(variable.span.start, variable.name_offset))
    static = next(
        (Span(own.start, after.start) for (word, own), (_, after) in pairwise(words) if word == "static"), None
    )
    if header is None or variable.anonymous or variable.kind != "variable":
        reason = f"both stages would read {name}, which is private to {path}"
        raise Refusal(RefusalKind.BINDING, reason, [f"{path}:{variable.line}"])
    named = Span(variable.span.start, variable.name_offset + len(name))
    without_static = [Edit(*static)] if static else []
    declaration, data = b"extern " + file.quote_edited(named, without_static) + b";\n", draft.text(header)
    if blocks := [block for block in outline(draft.project, header).namespaces if block.scope == variable.scope]:
        draft.edit(header, [insertion(blocks[-1].closing, declaration + b"\n")])
    else:
        opening, closing = namespace_lines(draft.base, variable.scope)
        draft.edit(header, [insertion(guard_end(data) or len(data), opening + declaration + closing + b"\n")])
    draft.edit(path, without_static)
    draft.step(
        f"Declare {name} in {draft.base.profile.short(header)}", "both stages read it, and it can exist only once"
    )
