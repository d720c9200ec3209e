"""The edits that simplify code around a constant, one step at a time.

x && true                        ->   x
if (false) a(); else b();        ->   b();
.addPredicatedPass(true, make)   ->   .addPass(make)
switch (B) { case B: b(); break; ... }   ->   b();
"""

from collections.abc import Callable, Collection, Sequence

from tree_sitter import Node

from pipeline_planner._base.locations import Span, line_start
from pipeline_planner._edits.edit import Edit
from pipeline_planner._syntax.cpp.parsed import parts, text_of
from pipeline_planner._syntax.cpp.pass_calls import layout
from pipeline_planner._syntax.cpp.pass_calls.chains import (
    CallFile,
    ancestors,
    call_at,
    concatenated,
    descendants,
    function_around,
    span_of,
)
from pipeline_planner._syntax.cpp.pass_calls.cutting import cut, deletion, statement_start, tidied
from pipeline_planner._syntax.cpp.pass_calls.effects import effects_of
from pipeline_planner._syntax.cpp.pass_calls.selection import LOOPS, Selection, branches
from pipeline_planner._syntax.cpp.pass_calls.variables import (
    ALIASES,
    BLOCKS,
    declared_names,
    has_specifier,
    hidden_mentions,
    mentions_of,
    scope_of,
    type_of,
)

_JUMPS = ("return_statement", "break_statement", "continue_statement")
_LOGICAL = ("&&", "||", "!")
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


def literal(value: bool) -> bytes:
    return b"true" if value else b"false"


def operator_of(node: Node | None) -> str:
    is_operation = node is not None and node.type in ("binary_expression", "unary_expression")
    found = node.child_by_field_name("operator") if node and is_operation else None
    return found.type if found else ""


def is_tested(node: Node) -> bool:
    """Whether only the truth of an expression is used."""
    outer = node.parent
    if outer is None or outer.type == "parenthesized_expression":
        return outer is not None and is_tested(outer)
    is_switch = outer.parent is not None and outer.parent.type == "switch_statement"
    is_condition = (outer.type == "condition_clause" and not is_switch) or outer.child_by_field_name(
        "condition"
    ) == node
    return is_condition or operator_of(outer) in _LOGICAL


def fold(file: CallFile, constant: Node, predicated_adds: Collection[str]) -> list[Edit]:
    """The next step around a `true` or a `false`; none if the code cannot be made simpler."""
    outer, value = constant.parent, constant.type == "true"
    if outer is None or outer.has_error:
        return []
    if outer.type == "parenthesized_expression":
        return [Edit(*span_of(outer), literal(value))]
    if operator_of(outer):
        return _fold_operator(file, outer, constant)
    if outer.type == "conditional_expression" and parts(outer)[0] == constant and len(parts(outer)) == 3:
        return [Edit(*span_of(outer), file.quote(span_of(parts(outer)[1 if value else 2])))]
    if outer.type == "condition_clause" and outer.parent and outer.parent.type == "if_statement":
        return _fold_if(file, outer.parent, value) if len(parts(outer)) == 1 else []
    if outer.type == "init_declarator" and outer.parent:
        return _fold_local(file, outer.parent, value)
    call = call_at(file, constant.start_byte)
    if call is None or call.link.method not in predicated_adds or call.link.arguments[0] != constant:
        return []
    if value:
        return [Edit(call.link.span.start, call.link.arguments[1].start_byte, b".addPass(")]
    return cut(file, Selection(file, function_around(call.chain.statement) or file.root, {call.link.span: call}))


def fold_switch(file: CallFile, switch: Node, matches: Callable[[Node], bool | None]) -> list[Edit]:
    """Keeps only what runs of a `switch`. `matches` says whether a label has the value; None if that is not known."""
    cases = parts(switch.child_by_field_name("body"))
    labels = [case.child_by_field_name("value") for case in cases]
    verdicts = [label is not None and matches(label) for label in labels]
    if None in verdicts or any(case.type != "case_statement" for case in cases):
        return []
    first = verdicts.index(True) if True in verdicts else labels.index(None) if None in labels else len(cases)
    kept: list[Node] = []
    for statement in (s for case, label in list(zip(cases, labels, strict=True))[first:] for s in _case(case, label)):
        kept += [] if statement.type == "break_statement" else [statement]
        if statement.type in _JUMPS:
            break
    breaks = (node for statement in kept for node in descendants(statement) if node.type == "break_statement")
    if any(
        next(o for o in ancestors(b) if o.type in ("switch_statement", "do_statement", *LOOPS)) == switch
        for b in breaks
    ):
        return []
    return _replace(file, switch, kept)


def _case(case: Node, label: Node | None) -> list[Node]:
    own = [node for node in parts(case) if node != label]
    own = parts(own[0]) + own[1:] if own and own[0].type == "compound_statement" else own
    return [node for node in own if text_of(node) not in ("[[fallthrough]];", "LLVM_FALLTHROUGH;")]


def _fold_operator(file: CallFile, operation: Node, constant: Node) -> list[Edit]:
    name, value, whole = operator_of(operation), constant.type == "true", span_of(operation)
    if name == "!":
        return [Edit(*whole, literal(not value))]
    other = next(node for node in parts(operation) if node != constant)
    if name in ("==", "!=") and other.type in ("true", "false"):
        return [Edit(*whole, literal((other.type == constant.type) == (name == "==")))]
    if name not in _LOGICAL:
        return []
    if value == (name == "||"):
        is_evaluated = other.start_byte < constant.start_byte
        return [] if is_evaluated and effects_of(file, other) else [Edit(*whole, literal(value))]
    inner = parts(other)[0] if other.type == "parenthesized_expression" else other
    if operation.parent and operation.parent.type in ("condition_clause", "parenthesized_expression"):
        other = inner
    is_boolean = inner.type in ("true", "false") or operator_of(inner) in (*_LOGICAL, *_COMPARISONS)
    is_predicate = (call := call_at(file, whole.start)) is not None and call.link.arguments[0] == operation
    declaration = operation.parent and operation.parent.parent
    is_stored = declaration is not None and declaration.type == "declaration" and type_of(declaration) == "bool"
    text = file.quote(span_of(other))
    is_plain = is_boolean or is_predicate or is_stored or is_tested(operation)
    return [Edit(*whole, text if is_plain else b"static_cast<bool>(" + text + b")")]


def _fold_if(file: CallFile, statement: Node, value: bool) -> list[Edit]:
    kept = branches(statement)[0 if value else 1]
    outer = statement.parent
    if outer and outer.type == "else_clause" and outer.parent and not _has_directive(file, statement):
        then = branches(outer.parent)[0] or outer
        return [Edit(*span_of(statement), file.quote(span_of(kept))) if kept else Edit(then.end_byte, outer.end_byte)]
    return _replace(
        file, statement, parts(kept) if kept and kept.type == "compound_statement" else [kept] if kept else []
    )


def _replace(file: CallFile, statement: Node, kept: Sequence[Node]) -> list[Edit]:
    """Puts some of a statement's own statements in its place. What follows a jump among them can no longer run."""
    block = statement.parent
    if (
        block is None
        or _has_directive(file, statement)
        or any(n.type == "labeled_statement" for n in descendants(block))
    ):
        return []
    in_block = block.type in BLOCKS
    if not kept:
        is_last_case = block.type == "case_statement" and parts(block)[-1] == statement
        if not in_block or is_last_case:
            return [Edit(*span_of(statement), b"{}")]
        return tidied(file.data, [deletion(file, statement_start(file, statement), statement.end_byte)])
    runs: list[list[Node]] = []
    for node in kept:
        runs += [] if runs and runs[-1][-1].parent == node.parent else [[]]
        runs[-1].append(node)
    text = concatenated([piece for run in runs for piece in (b"\n", file.quote(_with_comments(file, run)))][1:])
    if not in_block or any(node.type in ("declaration", "using_declaration", *ALIASES) for node in kept):
        text = b"{\n" + text + b"\n}"
    elif layout.next_line(file.data, statement.end_byte) is None:
        text += b"\n"
    end = statement.end_byte
    if in_block and kept[-1].type in _JUMPS and not layout.has_directive(file.data, end, parts(block)[-1].end_byte):
        end = parts(block)[-1].end_byte
    return [Edit(statement.start_byte, end, text)]


def _with_comments(file: CallFile, run: Sequence[Node]) -> Span:
    first, end = run[0], run[-1].end_byte
    while first.prev_sibling and first.prev_sibling.type == "comment":
        first = first.prev_sibling
    return Span(first.start_byte, end + len(layout.trailing_comment(file.data, end)))


def _has_directive(file: CallFile, statement: Node) -> bool:
    return layout.has_directive(file.data, line_start(file.data, statement.start_byte) + 1, statement.end_byte)


def _fold_local(file: CallFile, local: Node, value: bool) -> list[Edit]:
    """Puts a local's value in place of its uses, if they all only test it or it is `const`."""
    names = declared_names(local)
    if len(names) != 1 or type_of(local) not in ("bool", "auto") or not function_around(local):
        return []
    mentions = mentions_of(local, names[0])
    is_constant = has_specifier(local, "const", "constexpr")
    is_fixed = all(is_tested(m) or (is_constant and m.parent and m.parent.type == "argument_list") for m in mentions)
    if not is_fixed or scope_of(local).type not in BLOCKS or any(hidden_mentions(file, scope_of(local), names[0])):
        return []
    gone = tidied(file.data, [deletion(file, statement_start(file, local), local.end_byte)])
    return [*gone, *(Edit(*span_of(mention), literal(value)) for mention in mentions)]
