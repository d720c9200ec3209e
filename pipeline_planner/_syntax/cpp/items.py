"""Reads a file's item tree. It is the one place that decides what a piece of C++ declares."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from tree_sitter import Node

from pipeline_planner._base.locations import Lines, Problem, Span, line_end
from pipeline_planner._syntax.cpp.conditionals import read_conditionals, with_one_branch
from pipeline_planner._syntax.cpp.namespaces import Braces, Scope, imbalance, innermost, read_braces, split_name
from pipeline_planner._syntax.cpp.outline import Declaration, DeclarationKind, Outline
from pipeline_planner._syntax.cpp.parsed import DeclaredName, arity, declared_name, signature, text_of
from pipeline_planner._syntax.cpp.parsing import DEDUCTION_GUIDE, Masked, mask, parse_masked
from pipeline_planner._syntax.cpp.scan import live_directives
from pipeline_planner._syntax.cpp.settings import CppSettings
from pipeline_planner._syntax.cpp.text import blank, blank_comments_and_strings, comment_above

_CLASSES = ("struct_specifier", "class_specifier", "union_specifier")
_TYPES = (*_CLASSES, "enum_specifier")
_DECLARATIONS = ("function_definition", "declaration", "field_declaration", "type_definition")
_SPECIFIERS = frozenset({"static", "inline", "extern", "thread_local", "constexpr"})
_PLAIN_TYPES = ("primitive_type", "sized_type_specifier", "placeholder_type_specifier")
_NOT_LITERAL = re.compile(rb"\b(?!true\b|false\b|nullptr\b)[A-Za-z_]")
_MAX_CLASS_DEPTH = 32
_PARSES_KEPT = 4
_SEMICOLON = re.compile(rb"\s*;")
_REST_OF_LINE = re.compile(rb"[ \t]*(?://[^\n]*|/\*[^\n]*?\*/[ \t]*)?\r?(?:\n|\Z)")
_MACRO_USE = re.compile(rb"([A-Za-z_]\w*)\s*[(;]")
_WORD = re.compile(rb"[A-Za-z_]\w*")


class Parse(NamedTuple):
    """A file's syntax tree, without the namespaces, so that an error in one declaration cannot misplace the others."""

    root: Node
    braces: Braces
    masked: Masked
    dead: list[Span]  # under `#if 0`


class _Found(NamedTuple):
    name: DeclaredName
    kind: DeclarationKind
    defines: bool = True
    details: dict[str, Any] = {}  # noqa: RUF012 - never changed
    members: Node | None = None


# A file's outline, names and definitions are mostly wanted one after the other, and then share a parse.
@lru_cache(maxsize=_PARSES_KEPT)
def read_outline(data: bytes, settings: CppSettings) -> Outline:
    parse = parse_flat(data, settings)
    reader, fault = ItemReader(data, parse), parse.braces.fault
    problems = (Problem(reader.lines.at(fault[0]), fault[1]),) if fault else ()
    return Outline(parse.braces.namespaces, reader.declarations(), problems)


@lru_cache(maxsize=_PARSES_KEPT)
def parse_flat(data: bytes, settings: CppSettings) -> Parse:
    masked = mask(data, settings)
    braces = read_braces(masked.code)
    if b"#" in data and imbalance(masked.code):
        braces = braces._replace(fault=_repeated_bracket(data, masked.code) or braces.fault)
    too_deep = braces.fault and "limit" in braces.fault[1]
    branches = read_conditionals(data, live_directives(data))[0] if b"if 0" in data or b"if 1" in data else ()
    root = parse_masked(b"" if too_deep else blank(masked.text, braces.wrappers)).root_node
    return Parse(root, braces, masked, [Span(branch.start, branch.end) for branch in branches if branch.is_dead])


def _repeated_bracket(data: bytes, code: bytes) -> tuple[int, str] | None:
    """Where the branches of an `#if` each have the same bracket, if that is all that unbalances the code. The parser is
    shown all branches at once, so it misreads such a file."""
    branches = read_conditionals(data, live_directives(data))[0]
    once = with_one_branch(code, branches)
    blanked = (b for b in branches if len(b.directives) > 1 and b.whole.of(once) != b.whole.of(code))
    branch = None if imbalance(once) else min(blanked, key=lambda b: b.whole.end - b.whole.start, default=None)
    return branch and (branch.whole.start, "the branches of this #if share a bracket, which the parser cannot follow")


def member_names(body: Node) -> Iterator[str]:
    """The names that the body of a class or an enum declares, wherever it stands."""
    for node in body.named_children:
        for found in _declared(node):
            inherits_constructors = found.kind == "using" and found.details["target"][:1] == (found.name.name,)
            if found.name.name and "friend" not in found.details.get("specifiers", ()) and not inherits_constructors:
                yield found.name.name
            if found.members and found.details.get("leaks_members"):
                yield from member_names(found.members)


class ItemReader:
    def __init__(self, data: bytes, parse: Parse) -> None:
        self.lines = Lines(data)
        self._data = data
        self._parse = parse
        self._code = parse.masked.code

    def declarations(self) -> tuple[Declaration, ...]:
        found: list[Declaration] = []
        for node in self._parse.root.named_children:
            if node.type != "comment" and self._code[node.start_byte : node.end_byte] != b";":
                found += self._top_level(self._span(node.start_byte, node.end_byte), node)
        for macro in self._parse.masked.statements:
            if not any(other.span.covers(macro.start) for other in found):
                found += self._top_level(self._span(*macro), None)
        live = (each for each in found if not any(span.covers(each.span.start) for span in self._parse.dead))
        return _with_variables_told_apart(sorted(live, key=lambda each: each.span.start))

    def declared_by(self, node: Node, scope: Scope | None = None) -> Iterator[Declaration]:
        """What a node below the top level declares: a statement, in `scope`, or a part of what did not parse."""
        return self._top_level(Span(node.start_byte, node.end_byte), node, scope)

    def _span(self, start: int, end: int) -> Span:
        """Returns a declaration's span with the macros that lead it and the semicolon that ends it, which the parser
        may not have seen."""
        for macro in reversed(self._parse.masked.attributes):
            if macro.end <= start and not self._data[macro.end : start].strip():
                start = macro.start
        semicolon = None if self._data[end - 1] == ord(";") else _SEMICOLON.match(self._data, end)
        return Span(start, semicolon.end() if semicolon else end)

    def _top_level(self, span: Span, node: Node | None, within: Scope | None = None) -> Iterator[Declaration]:
        data, namespaces = self._data, self._parse.braces.namespaces
        own_line = _REST_OF_LINE.match(data, span.end)
        extent = Span(comment_above(data, span.start), line_end(data, span.end) if own_line else span.end)
        namespace = innermost(namespaces, span.start)
        understood = namespace == innermost(namespaces, span.end)
        if node is not None and node.has_error:
            # After an error tree-sitter may end a class at the brace that closes one of its members.
            code = span.of(self._code)
            understood = understood and node.type != "ERROR" and code.count(b"{") == code.count(b"}")
        scope, anonymous = (namespace.scope, namespace.anonymous) if namespace else ((), False)
        for found in (list(_declared(node)) if node else []) or [self._nameless(span, node)]:
            yield self._declaration(found, within or scope, span, extent, anonymous=anonymous, understood=understood)

    def _nameless(self, span: Span, node: Node | None) -> _Found:
        name, macro = DeclaredName("", span.start, (), None), _MACRO_USE.match(self._data, span.start)
        if node is not None and node.type == "static_assert_declaration":
            return _Found(name, "assertion")
        if re.match(rb"(?:extern\s+)?template\s+\w", span.of(self._code)) or DEDUCTION_GUIDE.match(
            self._data, span.start
        ):
            return _Found(name, "instantiation")
        if node is not None and node.type == "linkage_specification" and (inner := node.child_by_field_name("body")):
            functions = [found.name.name for found in _declared(inner) if found.kind == "function"]
            return _Found(name, "other", details={"c_function": functions[0] if len(functions) == 1 else ""})
        if macro:
            body = _span_of(node.child_by_field_name("body")) if node else None
            return _Found(name, "macro", details={"target": (macro[1].decode(),), "body": body})
        return _Found(name, "other")

    def _declaration(self, found: _Found, scope: Scope, span: Span, extent: Span, **inherited: bool) -> Declaration:
        name, details = found.name, {**found.details, **inherited, "qualifier": found.name.qualifier}
        is_template = "template" in details.get("specifiers", ())
        if found.members is not None and len(scope) < _MAX_CLASS_DEPTH:
            inside = (*scope, *name.qualifier, name.name) if name.name else scope
            details["children"] = tuple(
                self._declaration(member, inside, place, place, **inherited)
                for node in found.members.named_children
                for place in [Span(node.start_byte, node.end_byte)]
                for member in _declared(node)
            )
        body = details.get("body")
        is_deduced = b"auto" in self._code[span.start : name.offset]
        end = body.start if body and name.name and not (is_template or is_deduced) else span.end
        if found.kind != "enumerator":
            text = self._data if found.kind in ("macro", "instantiation") else self._code
            details["interface"] = b" ".join(dict.fromkeys(_WORD.findall(text, span.start, end))).decode()
        line = self.lines.at(name.offset)
        return Declaration(name.name, found.kind, scope, span, extent, name.offset, line, found.defines, **details)


def _declared(node: Node) -> Iterator[_Found]:
    specifiers: tuple[str, ...] = ()
    parameters = None
    while node.type in ("template_declaration", "friend_declaration") and node.named_child_count:
        specifiers += (node.type.partition("_")[0],)
        parameters = node.child_by_field_name("parameters") or parameters
        outer, node = node, node.named_children[-1]
        if outer.type == "friend_declaration" and node.type not in _DECLARATIONS and (name := declared_name(node)):
            yield _Found(name, "class", False, {"specifiers": specifiers})
            return
    for found in _declared_plainly(node):
        details = found.details | {"specifiers": (*specifiers, *found.details.get("specifiers", ()))}
        if _is_specialisation(found, parameters):
            written = found.name.arguments or found.name.parameters
            details["specialised_for"] = tuple(re.findall(r"[A-Za-z_]\w*", text_of(written) if written else ""))
        yield found._replace(details=details)


def _is_specialisation(found: _Found, parameters: Node | None) -> bool:
    """Whether a declaration is a specialisation, as are `template <> struct A<int>`, `template <class T> struct A<T *>`
    and `int A<int>::f()`; not `int A<T>::f()`."""
    arguments = found.name.arguments
    if parameters is not None and not parameters.named_child_count:
        return True
    is_own = arguments is not None and arguments.start_byte > found.name.offset
    return is_own or (arguments is not None and parameters is None)


def _declared_plainly(node: Node) -> Iterator[_Found]:
    if node.type in _TYPES:
        yield _type(node)
    elif node.type in ("alias_declaration", "concept_definition", "enumerator"):
        if name := declared_name(node.child_by_field_name("name")):
            yield _Found(name, "enumerator" if node.type == "enumerator" else "alias")
    elif node.type in ("using_declaration", "namespace_alias_definition") and node.named_child_count:
        yield using_of(node)
    elif node.type in _DECLARATIONS:
        type_, declarators = node.child_by_field_name("type"), list(_declarators(node))
        if type_ and type_.type in _TYPES and (type_.child_by_field_name("body") or not declarators):
            yield _type(type_)
        yield from declarators


def using_of(node: Node) -> _Found:
    """A using-declaration, a using-directive or a namespace alias."""
    named = node.named_children[-1]
    details = {"target": split_name(text_of(named)) or ("",)}
    if alias := declared_name(node.child_by_field_name("name")):
        return _Found(alias, "namespace-alias", details=details)
    if any(child.type == "namespace" for child in node.children):
        return _Found(DeclaredName("", node.start_byte, (), None), "using-namespace", details=details)
    if (last := declared_name(named)) and last.name.startswith("operator"):
        details = {"target": (*last.qualifier, last.name)}
    return _Found(DeclaredName(details["target"][-1], node.start_byte, (), None), "using", details=details)


def _type(node: Node) -> _Found:
    name = declared_name(node.child_by_field_name("name")) or DeclaredName("", node.start_byte, (), None)
    body = node.child_by_field_name("body")
    details: dict[str, Any] = {"body": _span_of(body)}
    if node.type == "enum_specifier":
        details["leaks_members"] = not any(child.type in ("class", "struct") for child in node.children)
    for clause in (child for child in node.children if child.type == "base_class_clause"):
        bases = filter(None, map(declared_name, clause.named_children))
        details["bases"] = tuple((*base.qualifier, base.name) for base in bases)
    return _Found(name, "class" if node.type in _CLASSES else "enum", body is not None, details, body)


def _declarators(node: Node) -> Iterator[_Found]:
    words = [text_of(child) for child in node.children if child.type in ("storage_class_specifier", "type_qualifier")]
    specifiers = tuple(word for word in words if word in _SPECIFIERS)
    is_member = node.parent is not None and node.parent.type != "translation_unit"
    typed = node.child_by_field_name("type") is not None
    for declarator in node.children_by_field_name("declarator"):
        if (name := declared_name(declarator)) is None:
            continue
        if node.type == "type_definition":
            yield _Found(name, "alias")
        elif name.parameters is None:
            plain = declarator.child_by_field_name("declarator") if declarator.type == "init_declarator" else None
            end = declarator.end_byte if node.type == "declaration" else node.end_byte - 1
            body = Span((plain or declarator).end_byte, end)
            constant = ("const",) if _is_const(plain or declarator, "const" in words) else ()
            dynamic = ("dynamic",) if "constexpr" not in words and _is_dynamic(node, declarator) else ()
            details: dict[str, Any] = {"specifiers": specifiers + constant + dynamic, "body": body}
            yield _Found(name, "variable", "extern" not in specifiers or plain is not None, details)
        elif typed or name.qualifier or is_member:  # otherwise it is the use of a macro
            details = {"specifiers": specifiers, "body": _span_of(node.child_by_field_name("body"))}
            details |= {"arity": arity(name.parameters), "signature": signature(name.parameters)}
            details["parameter_words"] = tuple(dict.fromkeys(re.findall(r"\b[A-Z]\w*", text_of(name.parameters))))
            yield _Found(name, "function", node.type == "function_definition", details)


def _is_const(declarator: Node | None, is_type_const: bool) -> bool:
    """Whether the variable itself is, which `const char *p` is not."""
    while declarator is not None:
        if declarator.type == "pointer_declarator":
            is_type_const = any(text_of(child) == "const" for child in declarator.named_children[:-1])
        declarator = declarator.child_by_field_name("declarator")
    return is_type_const


def _is_dynamic(declaration: Node, declarator: Node) -> bool:
    """Whether a variable has a constructor, or an initialiser that holds more than literals."""
    type_, value = declaration.child_by_field_name("type"), declarator.child_by_field_name("value")
    is_pointer = b"*" in (declarator.text or b"").partition(b"=")[0]
    is_plain = is_pointer or (type_ is not None and type_.type in _PLAIN_TYPES)
    return not is_plain or (
        value is not None and bool(_NOT_LITERAL.search(blank_comments_and_strings(value.text or b"")))
    )


def _with_variables_told_apart(found: list[Declaration]) -> tuple[Declaration, ...]:
    """Tells variables from the functions that they parse as. `static T name(argument);` parses as a function. It is a
    variable unless the file later defines one."""
    defined = {each.name for each in found if each.defines}
    return tuple(
        each._replace(
            kind="variable",
            specifiers=(*each.specifiers, "dynamic"),
            defines=True,
            body=Span(each.name_offset + len(each.name), each.span.end - 1),
            signature=(),
        )
        if each.kind == "function" and each.internal and each.arity[1] and each.name not in defined
        else each
        for each in found
    )


def _span_of(node: Node | None) -> Span | None:
    return Span(node.start_byte, node.end_byte) if node else None
