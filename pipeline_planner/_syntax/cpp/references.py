"""The names that a C++ file uses and does not declare locally.

Names are read from the tokens, so that those in macro arguments and in code that did not parse count too. The parse
tree only says which of them are local.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from tree_sitter import Node, Query, QueryCursor

from pipeline_planner._base.locations import Lines, Span
from pipeline_planner._syntax.cpp.namespaces import Scope, split_name
from pipeline_planner._syntax.cpp.outline import member_names, outline_of, parse_flat
from pipeline_planner._syntax.cpp.parsed import declared_name
from pipeline_planner._syntax.cpp.parsing import language
from pipeline_planner._syntax.cpp.settings import CppSettings
from pipeline_planner._syntax.cpp.text import blank, blank_comments_and_strings, closing_bracket, directives

_NAME = re.compile(
    rb"(?P<member>(?:\.(?<!\.\.)|->|[>)]::)\s*(?:template\s+)?)?"
    rb"(?<![\w'])(?P<name>(?:::)?[A-Za-z_]\w*+(?:::\s*~?[A-Za-z_]\w*+)*+)"
)
_PART = re.compile(rb"~?\w+")
_DEFINED_MACRO = re.compile(rb"#\s*define\s+\w+(?:\([^)]*\))?")
_CALL = re.compile(rb"\s*\(")
_ARGUMENT_TOKEN = re.compile(rb"[][(){},<]")
_TRAILING_RETURN = re.compile(rb"(?:\)|const|mutable)\s+$")
_LOCAL_DIRECTIVE = re.compile(rb"[ \t{]using\s+namespace\s+([\w:]+)\s*;")
_MAX_CALL_BYTES = 4000
_KEYWORDS = frozenset(
    """alignas alignof auto bool break case catch char class const const_cast constexpr continue decltype default delete
    do double dynamic_cast else enum explicit extern false final float for friend goto if inline int long mutable
    namespace new noexcept nullptr operator override private protected public reinterpret_cast return short signed
    sizeof static static_assert static_cast struct switch template this throw true try typedef typename union unsigned
    using virtual void volatile while""".split()  # noqa: SIM905
)
_LOCALS = """
[(declaration declarator: (_) @value)
 (parameter_declaration declarator: (_) @value)
 (optional_parameter_declaration declarator: (_) @value)
 (variadic_parameter_declaration declarator: (_) @value)
 (for_range_loop declarator: (_) @value)
 (structured_binding_declarator (identifier) @value)
 (lambda_capture_initializer left: (_) @value)
 (alias_declaration name: (_) @type)
 (type_definition declarator: (_) @type)
 (type_parameter_declaration (type_identifier) @type)
 (variadic_type_parameter_declaration (type_identifier) @type)
 (optional_type_parameter_declaration name: (_) @type)
 (struct_specifier name: (type_identifier) @type body: (_))
 (class_specifier name: (type_identifier) @type body: (_))
 (enum_specifier name: (type_identifier) @type body: (_))
 (field_declaration_list) @members
 (enumerator_list) @members]
"""
_BLOCKS = frozenset(
    """compound_statement function_definition lambda_expression template_declaration for_statement for_range_loop
    if_statement while_statement switch_statement field_declaration_list""".split()  # noqa: SIM905
)


class Reference(NamedTuple):
    parts: Scope  # `a::b::c`, up to any template arguments
    offsets: tuple[int, ...]  # of each part
    absolute: bool  # it starts with `::`
    line: int
    arguments: int | None = None  # how many it is called with, where that is certain
    called: bool = False

    @property
    def start(self) -> int:
        return self.offsets[0] - 2 * self.absolute

    @property
    def end(self) -> int:
        return self.offsets[-1] + len(self.parts[-1])

    @property
    def spelled(self) -> str:
        return "::" * self.absolute + "::".join(self.parts)


class _Local(NamedTuple):
    visible: Span
    is_type: bool  # only these hide the first part of a qualified name


def read_references(data: bytes, settings: CppSettings) -> tuple[Reference, ...]:
    root, braces = parse_flat(data, settings)
    outline = outline_of(data, root, braces)
    declared = {d.name_offset for d in outline.declarations if d.name and not d.qualifier and d.kind != "using"}
    locals_ = _locals(root)
    code = blank_comments_and_strings(data)
    code = blank(code, [*braces.wrappers, *map(_without_names, directives(code))])
    return tuple(
        reference
        for reference in names_in(code)
        if reference.start not in declared and not _is_local(reference, locals_.get(reference.parts[0], ()))
    )


def local_directives(data: bytes) -> list[tuple[Scope, Span]]:
    """Each indented `using namespace`, as one in a function is: its namespace, and the rest of its block."""
    if not _LOCAL_DIRECTIVE.search(data):
        return []
    code, found = blank_comments_and_strings(data), []
    for directive in _LOCAL_DIRECTIVE.finditer(code):
        rest = closing_bracket(b"{" + code[directive.end() :], 0) or len(code)
        found.append((split_name(directive[1].decode()), Span(directive.end(), directive.end() + rest)))
    return found


def names_in(code: bytes) -> Iterator[Reference]:
    """Every name in `code` that is neither a keyword nor a member access."""
    lines = Lines(code)
    for found in _NAME.finditer(code):
        start, end = found.span("name")
        if (member := found["member"]) and not _is_return_type(code, found.start(), member):
            continue
        parts = list(_PART.finditer(code, start, end))
        names = tuple(part[0].decode() for part in parts)
        if names[0] not in _KEYWORDS:
            call = _CALL.match(code, end)
            offsets = tuple(part.start() for part in parts)
            arguments = _count_arguments(code, call.end()) if call else None
            yield Reference(names, offsets, offsets[0] > start, lines.at(start), arguments, bool(call))


def _is_return_type(code: bytes, arrow: int, member: bytes) -> bool:
    spaced = member.startswith(b"->") and member[2:3].isspace()
    return spaced and _TRAILING_RETURN.search(code[max(arrow - 120, 0) : arrow]) is not None


def _count_arguments(code: bytes, start: int) -> int | None:
    depth = commas = 0
    for token in _ARGUMENT_TOKEN.finditer(code, start, start + _MAX_CALL_BYTES):
        if token[0] in b"([{":
            depth += 1
        elif token[0] in b")]}":
            if depth == 0:
                return commas + bool(code[start : token.start()].strip())
            depth -= 1
        elif depth == 0:
            if token[0] == b"<":  # a comma after it may separate template arguments
                return None
            commas += 1
    return None


def _without_names(directive: re.Match[bytes]) -> tuple[int, int]:
    """The part of a preprocessor line that uses no C++ names: all but a macro's body."""
    macro = _DEFINED_MACRO.match(directive.string, directive.start())
    return (macro or directive).span()


def _is_local(reference: Reference, candidates: "list[_Local] | tuple[()]") -> bool:
    plain = len(reference.parts) == 1
    return not reference.absolute and any(
        (plain or local.is_type) and local.visible.covers(reference.start) for local in candidates
    )


def _locals(root: Node) -> dict[str, list[_Local]]:
    found: dict[str, list[_Local]] = defaultdict(list)
    captures = QueryCursor(_locals_query()).captures(root)
    for body in captures.pop("members", ()):
        for member in member_names(body):
            found[member].append(_Local(Span(body.start_byte, body.end_byte), is_type=False))
    for role, nodes in captures.items():
        for node in nodes:
            if (name := declared_name(node)) and not name.qualifier and (block := _block_of(node)):
                found[name.name].append(_Local(Span(name.offset, block.end_byte), role == "type"))
    return found


def _block_of(name: Node) -> Node | None:
    """The node at whose end a local name goes out of sight; None for a name at namespace level."""
    node = name.parent
    is_parameter = node is not None and "parameter" in node.type
    while node is not None and (parent := node.parent) is not None:
        if node.type in _BLOCKS:
            declares_template = node.type == "template_declaration" and not is_parameter
            if not declares_template:
                return node
        elif is_parameter and node.type in ("declaration", "field_declaration", "alias_declaration"):
            return node
        node = parent
    return None


@cache
def _locals_query() -> Query:
    return Query(language(), _LOCALS)
