"""The names that a C++ file uses and does not declare locally.

Names are read from the tokens, so that those in macro arguments and in code that did not parse count too. The parse
tree only says which of them are local.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from tree_sitter import Node, Query, QueryCursor

from pipeline_planner._base.locations import Lines, Span
from pipeline_planner._syntax.cpp.items import member_names, parse_flat, read_outline, using_of
from pipeline_planner._syntax.cpp.namespaces import Scope
from pipeline_planner._syntax.cpp.outline import DeclarationKind
from pipeline_planner._syntax.cpp.parsed import declared_name, text_of
from pipeline_planner._syntax.cpp.parsing import language
from pipeline_planner._syntax.cpp.settings import CppSettings
from pipeline_planner._syntax.cpp.text import blank, blank_comments_and_strings, directives

_NAME = re.compile(
    rb"(?=[\w.>):-])(?P<member>(?:\.(?<!\.\.)|->|[>)]::)\s*(?:template\s+)?)?"
    rb"(?<![\w'])(?P<name>(?:::)?[A-Za-z_]\w*+(?:::\s*~?[A-Za-z_]\w*+)*+)"
)
_PART = re.compile(rb"~?\w+")
_CALL = re.compile(rb"\s*\(")
_ARGUMENT_TOKEN = re.compile(rb"[][(){},<]")
_TRAILING_RETURN = re.compile(rb"(?:\)|const|mutable|noexcept)\s+$")
_MAX_CALL_BYTES = 4000
KEYWORDS = frozenset(
    """alignas alignof auto bool break case catch char class const const_cast constexpr continue decltype default delete
    do double dynamic_cast else enum explicit extern false final float for friend goto if inline int long mutable
    namespace new noexcept nullptr operator override private protected public reinterpret_cast return short signed
    sizeof static static_assert static_cast struct switch template this thread_local throw true try typedef typename
    union unsigned using virtual void volatile while""".split()  # noqa: SIM905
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
 (enumerator_list) @members
 (using_declaration) @using
 (namespace_alias_definition) @using]
"""
_BLOCKS = frozenset(
    """compound_statement function_definition lambda_expression template_declaration for_statement for_range_loop
    if_statement while_statement switch_statement field_declaration_list catch_clause""".split()  # noqa: SIM905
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


class BlockDeclaration(NamedTuple):
    """A statement in a function that brings in a name from a namespace: a `using`, a namespace alias, or the
    redeclaration of a function or an `extern` variable."""

    kind: DeclarationKind
    name: str
    target: Scope  # empty for a redeclaration
    span: Span
    end: int  # of its block


class FileNames(NamedTuple):
    references: tuple[Reference, ...]  # outside directives
    # Where each local name is in sight, and whether it is a type: only those hide the first part of a qualified name.
    locals: dict[str, list[tuple[int, int, bool]]]
    block_declarations: tuple[BlockDeclaration, ...]

    def is_local(self, parts: Scope, offset: int) -> bool:
        for start, end, is_type in self.locals.get(parts[0], ()):
            if start <= offset < end and (is_type or len(parts) == 1):
                return True
        return False


def read_names(data: bytes, settings: CppSettings) -> FileNames:
    parse = parse_flat(data, settings)
    declared = {
        found.name_offset
        for found in read_outline(data, settings).declarations
        if found.name and not found.qualifier and found.kind != "using" and found.specialised_for is None
    }
    names = _local_names(parse.root)
    code = blank_comments_and_strings(data)
    code = blank(code, [*parse.braces.wrappers, *parse.dead, *(directive.span() for directive in directives(code))])
    references = (reference for reference in names_in(code, names.is_local) if reference.start not in declared)
    return names._replace(references=tuple(references))


def names_in(code: bytes, is_local: Callable[[Scope, int], bool] = lambda *_: False) -> Iterator[Reference]:
    """Every name in `code` that is not a keyword, a member access or a local."""
    lines = Lines(code)
    shared: dict[Scope, Scope] = {}  # one tuple for all uses of a name saves much memory
    for found in _NAME.finditer(code):
        start, end = found.span("name")
        member, spelled = found.groups(b"")
        if b":" in spelled:
            parts = list(_PART.finditer(code, start, end))
            names, offsets = tuple([part[0].decode() for part in parts]), tuple([part.start() for part in parts])
            # `object.Base::member` names its class as any other code would.
            member = member if len(names) == 1 or member.endswith(b"::") else b""
        else:
            names, offsets = (spelled.decode(),), (start,)
        names = shared.setdefault(names, names)
        if names[0] in KEYWORDS or (member and not _is_return_type(code, found.start(), member)):
            continue
        if offsets[0] > start or not is_local(names, start):
            call = _CALL.match(code, end)
            arguments = _count_arguments(code, call.end()) if call else None
            yield Reference(names, offsets, offsets[0] > start, lines.at(start), arguments, bool(call))


def name_at(data: bytes, offset: int, line: int) -> Reference | None:
    """The name that starts at `offset`, whether it is local or not."""
    code = blank_comments_and_strings(data[offset : offset + _MAX_CALL_BYTES])
    found = next(names_in(code), None)
    if found is None or found.start:
        return None
    return found._replace(offsets=tuple(offset + each for each in found.offsets), line=line)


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
                inside = code[start : token.start()]
                return None if b"..." in inside else commas + bool(inside.strip())
            depth -= 1
        elif depth == 0:
            if token[0] == b"<":  # a comma after it may separate template arguments
                return None
            commas += 1
    return None


def _local_names(root: Node) -> FileNames:
    found: dict[str, list[tuple[int, int, bool]]] = defaultdict(list)
    statements = []
    captures = QueryCursor(_locals_query()).captures(root)
    for body in captures.pop("members", ()):
        for member in member_names(body):
            found[member].append((body.start_byte, body.end_byte, member[0].isupper()))
    for node in captures.pop("using", ()):
        if (block := node.parent) and block.type == "compound_statement" and node.named_child_count:
            using = using_of(node)
            span = Span(node.start_byte, node.end_byte)
            statements.append(
                BlockDeclaration(using.kind, using.name.name, using.details["target"], span, block.end_byte)
            )
            if using.kind == "namespace-alias":
                found[using.name.name].append((using.name.offset, using.name.offset + 1, True))
    for role, nodes in captures.items():
        for node in nodes:
            if (name := declared_name(node)) and not name.qualifier and (block := _block_of(node)):
                statement = node.parent or node
                if block.type == "compound_statement" and _redeclares(statement, name.parameters):
                    kind: DeclarationKind = "function" if name.parameters else "variable"
                    span = Span(statement.start_byte, statement.end_byte)
                    statements.append(BlockDeclaration(kind, name.name, (), span, block.end_byte))
                else:
                    found[name.name].append((name.offset, block.end_byte, role == "type"))
    return FileNames((), dict(found), tuple(sorted(statements, key=lambda statement: statement.span)))


def _redeclares(statement: Node, parameters: Node | None) -> bool:
    """Tells `int f(int x);` and `extern int n;` from `Guard g(rewriter);`, which parses as a function too."""
    if statement.type != "declaration":
        return False
    if any(child.type == "storage_class_specifier" and text_of(child) == "extern" for child in statement.children):
        return True

    def is_certain(parameter: Node) -> bool:
        type_, declarator = parameter.child_by_field_name("type"), parameter.child_by_field_name("declarator")
        if type_ is not None and type_.type in ("primitive_type", "sized_type_specifier"):
            return declarator is None or "function" not in declarator.type
        # `a *b` and `a &b` are expressions too, but a variable is seldom capitalised.
        is_type = type_ is not None and text_of(type_).rpartition("::")[2][:1].isupper()
        return declarator is not None and (
            declarator.type == "identifier" or (is_type and "function" not in declarator.type)
        )

    return parameters is not None and all(map(is_certain, parameters.named_children))


def _block_of(name: Node) -> Node | None:
    """The node at whose end a local name leaves scope; None for a name at namespace level, or a friend's."""
    node = name.parent
    is_parameter = node is not None and "parameter" in node.type
    while node is not None and (parent := node.parent) is not None:
        if node.type in _BLOCKS:
            declares_template = node.type == "template_declaration" and not is_parameter
            if not declares_template:
                return node
        elif is_parameter and node.type in ("declaration", "field_declaration", "alias_declaration"):
            return node
        elif node.type == "friend_declaration":
            return None
        node = parent
    return None


@cache
def _locals_query() -> Query:
    return Query(language(), _LOCALS)
