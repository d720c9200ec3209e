"""Puts a value in place of the reads of a flag, and deletes the code that can no longer run."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from pipeline_planner._base.locations import Span, encode
from pipeline_planner._edits.edit import Edit
from pipeline_planner._pipelines import literals, terms
from pipeline_planner._pipelines.steps import Setting
from pipeline_planner._pipelines.terms import Enumerator, Term
from pipeline_planner._profiles.pipelines import PipelineConventions
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.provenance import Origin, Text
from pipeline_planner._refactor.steps.calls.builder_files import (
    call_file,
    drop_if_unused,
    private_declarations,
)
from pipeline_planner._refactor.steps.calls.unused_code import remove_unused_locals
from pipeline_planner._refactor.steps.flags.definitions import FlagDefinition, FlagReference, method_called
from pipeline_planner._refactor.steps.options.parameters import remove_unread_parameters
from pipeline_planner._syntax.cpp.edits.folding import fold, fold_switch, is_tested, literal, operator_of
from pipeline_planner._syntax.cpp.parsed import Node, parts, text_of
from pipeline_planner._syntax.cpp.pass_calls.chains import CallFile, descendants, span_of, string_of
from pipeline_planner._syntax.cpp.pass_calls.variables import words_in

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


def fix_value(draft: Draft, uses: Iterable[FlagReference], flag: Setting, value: Term) -> None:
    """Folds what the value decides. Only a boolean is written out; the reads of another value that decide no condition
    stay. The uses are of the draft as it stands."""
    reads: dict[str, list[tuple[Origin, int]]] = defaultdict(list)
    for use in uses:
        if origin := draft.text(use.file.path).origin_of(use.span.start):
            reads[use.file.path].append((origin, use.span.end - use.span.start))
    for path, own in reads.items():
        before, text = call_file(draft, path), draft.text(path)
        while edits := next(filter(None, _steps(draft, call_file(draft, path), own, flag, value)), None):
            draft.edit(path, edits)
        _remove_unused(draft, before, text, flag.variable.rpartition("::")[2])


def spelled(definition: FlagDefinition, value: Term) -> bytes:
    """A flag's value as C++."""
    if isinstance(value, Enumerator):
        written = (definition.modifier(name) for name in ("values", "init"))
        names = (n for each in written if each for n in descendants(each) if n.type.endswith("identifier"))
        if found := next((node for node in names if _last_name(node) == value), None):
            return definition.file.quote(span_of(found))
    elif isinstance(value, bool | int | float | str):
        return encode(json.dumps(value, ensure_ascii=False))
    raise definition.refusal(f"is still read, and {terms.describe(value)} cannot be written there; fold that by hand")


def _steps(
    draft: Draft, file: CallFile, reads: Sequence[tuple[Origin, int]], flag: Setting, value: Term
) -> Iterator[list[Edit]]:
    """The edits that could be made next, each list on its own."""
    text = draft.text(file.path)
    uses = [
        FlagReference(file, Span(start, start + length))
        for origin, length in reads
        for start in text.offsets_of(origin)
    ]
    if isinstance(value, bool):
        yield [Edit(*(span_of(_whole_read(use.node)) if use.node else use.span), literal(value)) for use in uses]
    for node in filter(None, (use.node for use in uses)):
        yield _decided(file, _whole_read(node), flag, value)
    predicated = draft.base.profile.table(PipelineConventions).predicated_adds
    for node in descendants(file.root):
        # Constants that the code already had are left as they are.
        if node.type in ("true", "false") and text.origin_of(node.start_byte) is None:
            yield fold(file, node, predicated)


def _whole_read(node: Node) -> Node:
    method = method_called(node)
    return method[1] if method and method[0] == "getValue" else node


def _decided(file: CallFile, read: Node, flag: Setting, value: Term) -> list[Edit]:
    """Replaces the comparison or test that a read stands in by its result."""
    outer, method = read.parent, method_called(read)
    if outer is None:
        return []
    if outer.type == "condition_clause" and outer.parent and outer.parent.type == "switch_statement":
        return fold_switch(file, outer.parent, lambda label: _compared("==", value, _constant(label, flag)))
    whole, result = read, terms.truth(value) if is_tested(read) and isinstance(value, int) else None
    if method and method[0] == "empty":
        whole, result = method[1], terms.truth(terms.apply("empty", value))
    elif (name := operator_of(outer)) in _COMPARISONS:
        whole, result = outer, _compared(name, *(value if n == read else _constant(n, flag) for n in parts(outer)))
    return [] if result is None else [Edit(*span_of(whole), literal(result))]


def _compared(operator: str, *operands: Term) -> bool | None:
    # An unsigned flag would compare otherwise with a negative number.
    is_known = all(terms.is_constant(each) and not (isinstance(each, int) and each < 0) for each in operands)
    return terms.truth(terms.apply(operator, *operands)) if is_known else None


def _constant(node: Node, flag: Setting) -> Term:
    if node.type == "number_literal":
        return literals.number(text_of(node))
    if node.type == "string_literal" and "\\" not in text_of(node):
        return string_of(node)
    choices = (choice for _, choice in flag.choices if isinstance(choice, Enumerator))
    named = (choice for choice in choices if node.type.endswith("identifier") and choice == _last_name(node))
    return next(named, terms.Unknown(text_of(node)))


def _last_name(node: Node) -> str:
    return text_of(node).rpartition("::")[2].strip()


def _remove_unused(draft: Draft, before: CallFile, text: Text, own: str) -> None:
    """Deletes the locals, parameters and private declarations that only the deleted code used."""
    path, kept = before.path, draft.text(before.path)

    def is_gone(span: Span) -> bool:
        origin = text.origin_of(span.start)
        return origin is not None and not any(True for _ in kept.offsets_of(origin))

    deleted = [word for word, span in words_in(before, Span(0, len(before.data))) if is_gone(span)]
    words = remove_unused_locals(draft, before, deleted)
    remove_unread_parameters(draft, path, words)
    original = call_file(Draft(draft.base), path)
    spans = [span for word, span in words_in(original, Span(0, len(original.data))) if word in words]
    drop_if_unused(draft, path, {found.name for found in private_declarations(draft.base, path, spans)} - {own})
