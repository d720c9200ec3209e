"""Adds and removes the sections of generated code: GEN_PASS macros, and the include that they select from."""

from collections.abc import Collection, Iterator

from pipeline_planner._base.locations import encode, line_end
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import outline, scans
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.passes.convention import PassConvention
from pipeline_planner._model.passes.index import Pass
from pipeline_planner._model.passes.names import DECLARE_ALL, MACRO_PREFIX, declaration_macro
from pipeline_planner._model.tablegen.generated import generated_header
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.cpp.declaration_moves import create_cpp_file, delete_if_empty, end_of_code
from pipeline_planner._refactor.steps.cpp.new_files import include_edits
from pipeline_planner._syntax.cpp.edits.declarations import above_heading
from pipeline_planner._syntax.cpp.edits.scopes import namespace_change
from pipeline_planner._syntax.cpp.namespaces import Scope, scope_at, split_name
from pipeline_planner._syntax.cpp.text import comment_above, with_blank_line

PASS_HEADER = "mlir/Pass/Pass.h"


def declare_pass(draft: Draft, to: PassConvention, header: str, name: str, is_generated: bool) -> None:
    """Makes `header` the one that declares the pass, and lets the code that registers the pass see it.

    `is_generated` says whether TableGen declares anything for it: a factory, or a struct of options.
    """
    if header not in draft:
        create_cpp_file(draft, header, split_name(to.namespace), like=to.model.header or "" if to.model else "")
        draft.step(f"Create {draft.base.profile.short(header)}", f"each pass of {to.component} has a header")
    if PASS_HEADER not in include_graph(draft.project).upstream(header) and not _sections(draft, header, to):
        draft.edit(header, include_edits(draft, header, upstream=[PASS_HEADER]))
    if is_generated or header not in draft.base:
        _select(draft, to, header, declaration_macro(name))
    if to.registry and header not in include_graph(draft.project).reached(to.registry):
        draft.edit(to.registry, include_edits(draft, to.registry, [header]))
        short = draft.base.profile.short
        draft.step(f"Include {short(header)} in {short(to.registry)}", f"the code that registers {name} is there")


def undeclare_pass(draft: Draft, pass_: Pass, but: str = "") -> None:
    """Stops asking the pass's old file of records for its declarations, in every header `but` one. A header that has
    nothing else is deleted."""
    generated = generated_header(draft.base, pass_.definition.path)
    for path in (path for path in include_graph(draft.project).includers(generated) if path != but):
        draft.edit(path, without_pass_macros(draft, path, [declaration_macro(pass_.name)]))
    if pass_.header and pass_.header in draft and pass_.header in draft.changes().written:
        delete_if_empty(draft, pass_.header)


def without_pass_macros(draft: Draft, path: str, macros: Collection[str]) -> Iterator[Edit]:
    """Drops these GEN_PASS macros, and each include of generated code that they alone select from."""
    scan, data = scans(draft.project)[path], draft.text(path)
    for include in scan.includes:
        above = (d for d in scan.defines if d.name in include.macros and d.span.end <= include.span.start)
        selecting = [define for define in above if define.name.startswith(MACRO_PREFIX)]
        if selecting and all(define.name in macros for define in selecting):
            start = selecting[0].span.start
            start = comment_above(data, start) if path.endswith(HEADER_SUFFIXES) else start
            yield Edit(*with_blank_line(data, include.span._replace(start=start)))
        else:
            yield from (Edit(*define.span) for define in selecting if define.name in macros)


def above_generated(draft: Draft, header: str, scope: Scope) -> int | None:
    """The place above a header's generated code, which may use what is declared by hand. None if the end of the
    namespace comes before that."""
    first = next((d for d in scans(draft.project)[header].defines if d.name.startswith(MACRO_PREFIX)), None)
    data, blocks = draft.text(header), outline(draft.project, header).namespaces
    if first is None or any(block.scope == scope and block.closing < first.span.start for block in blocks):
        return None
    return above_heading(data, comment_above(data, first.span.start))


def below_declarations(draft: Draft, header: str, to: PassConvention) -> int | None:
    """The place below a header's generated declarations, for code that uses a struct of options. None if it has none of
    its own."""
    generated = generated_header(draft.project, to.tablegen)
    sections = (include for include in include_graph(draft.project).of(header) if include.header == generated)
    ends = [each.span.end for each in sections if any(macro.startswith(DECLARE_ALL) for macro in each.macros)]
    if not ends:
        return None
    next_line = line_end(data := draft.text(header), ends[-1])
    return ends[-1] if data[ends[-1] : next_line].strip() else next_line


def _sections(draft: Draft, header: str, to: PassConvention) -> list[tuple[str, ...]]:
    """The macros of each section of the header that is generated from the convention's records."""
    generated = generated_header(draft.project, to.tablegen)
    return [i.macros for i in include_graph(draft.project).of(header) if i.header == generated and i.macros]


def _select(draft: Draft, to: PassConvention, header: str, macro: str) -> None:
    graph, scope = include_graph(draft.project), split_name(to.namespace)
    selected = {
        name
        for path in graph.reached(header) & scans(draft.project).keys()
        for macros in _sections(draft, path, to)
        for name in macros
    }
    if DECLARE_ALL in selected or macro in selected:
        return
    blocks = outline(draft.project, header).namespaces
    others = [
        define
        for define in scans(draft.project)[header].defines
        if define.name.startswith(DECLARE_ALL)
        and define.name in selected
        and scope_at(blocks, define.span.start) == scope
    ]
    line = encode(f"#define {macro}\n")
    if others:
        draft.edit(
            header, [insertion(next((d.span.start for d in others if d.name > macro), others[-1].span.end), line)]
        )
    else:
        at = above_generated(draft, header, scope) or end_of_code(draft, header, scope)
        opening, closing = namespace_change([b for b in blocks if b.opening.end <= at <= b.closing], scope)
        include = encode(f'#include "{graph.spelling(generated_header(draft.project, to.tablegen), header)}"\n')
        gap = b"" if draft.text(header)[:at].endswith((b"\n\n", b"\n\r\n")) else b"\n"
        draft.edit(header, [insertion(at, gap + opening + line + include + closing + b"\n")])
    if header in draft.base:
        draft.step(f"Define {macro} in {draft.base.profile.short(header)}", "it declares its passes one by one")
