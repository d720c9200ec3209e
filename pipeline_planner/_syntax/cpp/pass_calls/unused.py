"""The locals, aliases and lambda captures that nothing reads, which compilers warn of, and the edits that end that.

int n = clCount;                   ->   (gone)
Options o; o.size = 4;             ->   (gone)
int id = takeNextId();             ->   [[maybe_unused]] int id = takeNextId();
[&a, b] { return a; }              ->   [&a] { return a; }
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from tree_sitter import Node

from pipeline_planner._base.locations import Span
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._syntax.cpp.parsed import parts, text_of
from pipeline_planner._syntax.cpp.pass_calls import layout
from pipeline_planner._syntax.cpp.pass_calls.chains import (
    CallFile,
    ancestors,
    body_of,
    descendants,
    function_around,
    holds,
    read_chain,
    span_of,
)
from pipeline_planner._syntax.cpp.pass_calls.cutting import cut
from pipeline_planner._syntax.cpp.pass_calls.effects import effects_of, root_of
from pipeline_planner._syntax.cpp.pass_calls.selection import Selection
from pipeline_planner._syntax.cpp.pass_calls.variables import (
    ALIASES,
    BLOCKS,
    declarator_of,
    declared_names,
    hidden_mentions,
    mentions_of,
    scope_of,
    type_of,
    use_of,
    uses_in,
)
from pipeline_planner._syntax.cpp.passes.call_names import is_factory

MAYBE_UNUSED = b"[[maybe_unused]] "


class Unused(NamedTuple):
    """A name that is not read, with the next edits towards its removal."""

    name: str
    node: Node
    edits: list[Edit]
    kept_for: Node | None = None  # the call or assignment that has another effect, if the name is only marked
    possible_members: frozenset[str] = frozenset()  # for a captured `this`, the names that may need it


def unused_names(file: CallFile, names: Collection[str]) -> Iterator[Unused]:
    """Finds the unused ones among `names`, in all the functions of the file."""
    for node in descendants(file.root):
        if node.type == "lambda_expression":
            yield from _unused_captures(file, node, names)
        elif node.type in ("declaration", "for_range_loop", *ALIASES):
            function = function_around(node)
            own = [name for name in declared_names(node) if name in names] if function else []
            yield from filter(None, (_unused_local(file, function, node, name) for name in own if function))


def is_optional(file: CallFile, declaration: int, mention: int) -> bool:
    """Whether some build compiles the first offset and not the second: in a debug macro, `assert` or `#if`."""
    leaf = file.root.descendant_for_byte_range(mention, mention + 1)
    if leaf is None or leaf.child_count or layout.conditionals(file.data, declaration, mention):
        return True
    return any(outer.type == "call_expression" and text_of(parts(outer)[0]) == "assert" for outer in ancestors(leaf))


def _unused_local(file: CallFile, function: Node, local: Node, name: str) -> Unused | None:
    declarator = declarator_of(local, name)
    if declarator is None or any(child.type == "attribute_declaration" for child in local.children):
        return None
    is_unpacked = any(node.type == "structured_binding_declarator" for node in descendants(declarator))
    together = declared_names(local) if is_unpacked else [name]
    mentions = [node for each in together for node in mentions_of(local, each) if not _is_captured(node)]
    hidden = [offset for each in together for offset in hidden_mentions(file, scope_of(local), each)]
    writers = Selection(file, function, supporting=set(_pure_writers(file, local, mentions)))
    left = [node for node in mentions if not writers.removes(node)]
    read = [node.start_byte for node in left if not _assignment_to(node)]
    if not all(is_optional(file, local.start_byte, offset) for offset in (*read, *hidden)):
        return None
    if not (left or hidden) and writers.supporting:
        return Unused(name, local, cut(file, writers))
    effects = [*(effect.node for effect in effects_of(file, local)), *filter(None, map(_assignment_to, left))]
    if not (left or hidden or effects) and local.parent and local.parent.type in BLOCKS:
        declarators = [span_of(node) for node in local.children_by_field_name("declarator")]
        if len(declarators) > 1:
            return Unused(name, local, [_without(declarators, declarators.index(span_of(declarator)))])
        return Unused(name, local, cut(file, Selection(file, function, supporting={local})))
    is_loop = local.type == "for_range_loop"
    return Unused(name, local, [_marked(local)], None if read or hidden or is_loop else next(iter(effects), None))


def _marked(local: Node) -> Edit:
    if local.type == "alias_declaration":
        return insertion(parts(local)[0].end_byte, b" " + MAYBE_UNUSED.strip())
    return insertion((parts(local)[0] if local.type == "for_range_loop" else local).start_byte, MAYBE_UNUSED)


def _pure_writers(file: CallFile, local: Node, mentions: list[Node]) -> Iterator[Node]:
    """The statements that change the local and nothing else. What is added to a nest changes its pass manager too."""
    is_nest = not type_of(local).endswith("PassManager")
    for mention in mentions:
        statement = next((outer for outer in ancestors(mention) if outer.type.endswith("statement")), None)
        if statement and statement.type == "expression_statement" and len(declared_names(local)) == 1:
            effects = effects_of(file, statement)
            is_pure = all(effect.variable == local and effect.is_certain for effect in effects)
            if effects and is_pure and not (is_nest and read_chain(statement)):
                yield statement


def _assignment_to(mention: Node) -> Node | None:
    """The statement `mention = value;` or `++mention;`, unless it is a reference or a pointer that is followed."""
    statement = next((outer for outer in ancestors(mention) if outer.type == "expression_statement"), None)
    change = parts(statement)[0] if statement else None
    if change is None or change.type not in ("assignment_expression", "update_expression"):
        return None
    use = use_of(mention)
    declarator = use.declaration and declarator_of(use.declaration, use.name)
    is_indirect = declarator is not None and text_of(declarator).startswith(("&", "*"))
    return statement if root_of(parts(change)[0]) == mention and not is_indirect else None


def _is_captured(mention: Node) -> bool:
    return mention.parent is not None and mention.parent.type == "lambda_capture_specifier"


def _unused_captures(file: CallFile, function: Node, names: Collection[str]) -> Iterator[Unused]:
    listed, body = function.child_by_field_name("captures"), body_of(function)
    captures = parts(listed)
    spans = [
        Span(before.start_byte if before and before.type in ("&", "*") else capture.start_byte, capture.end_byte)
        for capture in captures
        for before in [capture.prev_sibling]
    ]
    for index, capture in enumerate(captures):
        name = text_of(capture.child_by_field_name("left") or capture)
        if capture.type == "this":
            free = (use.name for use in uses_in(body) if use.declaration is None and use.node.type == "identifier")
            members = frozenset(each for each in free if not is_factory(each))
            if edits := _without_this(file, body, spans, index, may_be_used=bool(members)):
                yield Unused(name, capture, edits, None, members)
        elif name in names and not effects_of(file, capture) and not any(hidden_mentions(file, body, name)):
            inner = (use for use in uses_in(function) if use.name == name and use.node.start_byte > capture.end_byte)
            if not any(u.declaration in (None, capture) or not holds(function, u.declaration or body) for u in inner):
                yield Unused(name, capture, [_without(spans, index)])


def _without_this(file: CallFile, body: Node, spans: list[Span], index: int, *, may_be_used: bool) -> list[Edit]:
    """A name that the function does not declare may be a member. `[&]` captures `this` only if one is."""
    written = [file.text(span) for span in spans]
    if any(node.type == "this" for node in descendants(body)) or written[index] != b"this" or b"=" in written:
        return []
    if b"&" in written or not (may_be_used or any(hidden_mentions(file, body))):
        return [_without(spans, index)]
    kept = [s for s, text in zip(spans, written, strict=True) if text != b"this" and (text[:1] != b"&" or b"=" in text)]
    captures = b"&"
    for span in kept:
        captures += b", " + file.quote(span)
    return [Edit(spans[0].start, spans[-1].end, captures)]


def _without(items: list[Span], index: int) -> Edit:
    """Deletes one of a list, with its comma."""
    if index + 1 < len(items):
        return Edit(items[index].start, items[index + 1].start)
    return Edit(items[index - 1].end if index else items[index].start, items[index].end)
