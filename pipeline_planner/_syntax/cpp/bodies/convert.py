"""Reduces tree-sitter's nodes for expressions and statements to `Node`s."""

import re
from collections.abc import Callable
from typing import Final, cast

from tree_sitter import Node as Parsed

from pipeline_planner._base.locations import decode
from pipeline_planner._syntax.cpp.bodies.nodes import NOTHING, BodyNode, NodeKind
from pipeline_planner._syntax.cpp.parsed import parts

MAX_NESTING = 100
TOO_DEEP: Final = "too-deep"

_LONGEST_TEXT = 120
_LEAF_NAMES = frozenset({"identifier", "type_identifier", "field_identifier", "namespace_identifier", "primitive_type"})
_TEMPLATES = frozenset({"template_type", "template_function", "template_method"})
_NAMES = _LEAF_NAMES | _TEMPLATES | {"qualified_identifier", "dependent_name", "sized_type_specifier"}
_POSTFIX = {"call_expression": "function", "field_expression": "argument", "subscript_expression": "argument"}
_INDIRECT = frozenset({"reference_declarator", "pointer_declarator"})
_ABSTRACT_INDIRECT = frozenset({"abstract_reference_declarator", "abstract_pointer_declarator"})
_CASTS = frozenset({"static_cast", "const_cast", "reinterpret_cast"})
_ESCAPES = {"n": "\n", "t": "\t", "\n": ""}
_TRAITS = {"const": "const", "constexpr": "const", "static": "static", "thread_local": "static"}
_UNEVALUATED = frozenset({"sizeof_expression", "alignof_expression", "decltype", "static_assert_declaration"})
_KEYWORD_OPERATORS = {"and": "&&", "or": "||", "not": "!"}


def inner_declarator(parsed: Parsed) -> Parsed | None:
    return parsed.child_by_field_name("declarator") or next(iter(parts(parsed)), None)


class Converter:
    def __init__(self, data: bytes, on_type: Callable[[Parsed], None]) -> None:
        """Makes a converter for one file. `on_type` is told of each struct, enum and alias that a body declares."""
        self._data = data
        self._on_type = on_type
        self._depth = 0

    def text(self, parsed: Parsed) -> str:
        return decode(self._data[parsed.start_byte : parsed.end_byte])

    def node(self, parsed: Parsed, kind: NodeKind, text: str = "", *children: BodyNode) -> BodyNode:
        return BodyNode(kind, text, children, parsed.start_byte, parsed.end_byte, parsed.start_point[0] + 1)

    def convert(self, parsed: Parsed | None) -> BodyNode:
        if parsed is None:
            return NOTHING
        if self._depth >= MAX_NESTING:
            return self.node(parsed, TOO_DEEP, "...")
        self._depth += 1
        kind = parsed.type
        method = self.name if kind in _NAMES else self._chain if kind in _POSTFIX else getattr(self, f"_{kind}", None)
        converted: BodyNode = method(parsed) if method else self._verbatim(parsed, "other")
        self._depth -= 1
        return converted

    def name(self, parsed: Parsed) -> BodyNode:
        if parsed.type in _LEAF_NAMES:
            return self.node(parsed, "name", self.text(parsed))
        words, arguments, pending = [], [], [parsed]
        while pending:
            part = pending.pop()
            if part.type == "template_argument_list":
                arguments += self.all(part)
            elif part.type in _TEMPLATES or part.type in ("qualified_identifier", "dependent_name"):
                pending += reversed(parts(part))
            else:
                words.append("operator" if part.type == "operator_cast" else self.text(part))
        rooted = "::" if self._data.startswith(b"::", parsed.start_byte) else ""
        return self.node(parsed, "name", rooted + "::".join(words), *arguments)

    def all(self, parsed: Parsed | None) -> list[BodyNode]:
        return [self.convert(child) for child in parts(parsed)]

    def field(self, parsed: Parsed, name: str) -> BodyNode:
        return self.convert(parsed.child_by_field_name(name))

    def variables(self, parsed: Parsed) -> list[BodyNode]:
        """What a declaration, a field or a parameter declares."""
        kind = self.field(parsed, "type")
        declarators = parsed.children_by_field_name("declarator")
        if not declarators:
            return [self.node(parsed, "declare", "", kind)] if "parameter" in parsed.type else []
        value = parsed.child_by_field_name("default_value") or parsed.child_by_field_name("value")
        specifiers = (c for c in parsed.children if c.type in ("type_qualifier", "storage_class_specifier"))
        traits = tuple(filter(None, (_TRAITS.get(self.text(specifier)) for specifier in specifiers)))
        value = value if len(declarators) == 1 else None
        return [variable for declarator in declarators for variable in self._variables(declarator, kind, value, traits)]

    def parameters(self, declarator: Parsed | None) -> tuple[BodyNode, ...]:
        declared = parts(declarator.child_by_field_name("parameters")) if declarator else []
        found = (variable for parameter in declared for variable in self.variables(parameter))
        return tuple(variable for variable in found if variable.children[0].text != "void" or variable.kind == "bind")

    def initialiser(self, parsed: Parsed) -> BodyNode:
        kinds: dict[str, NodeKind] = {"argument_list": "call", "initializer_list": "braces"}
        return (
            self.node(parsed, kinds[parsed.type], "", *self.all(parsed))
            if parsed.type in kinds
            else self.convert(parsed)
        )

    def _variables(
        self, declarator: Parsed, kind: BodyNode, value: Parsed | None, traits: tuple[str, ...]
    ) -> list[BodyNode]:
        initial = [self.initialiser(value)] if value else []
        form: NodeKind = "declare"
        while declarator.type not in _NAMES:
            if declarator.type == "init_declarator" and (value := declarator.child_by_field_name("value")):
                initial = [self.initialiser(value)]
            elif declarator.type == "function_declarator":
                # `Guard g(rewriter);` parses as a function.
                arguments = [self._as_argument(part) for part in parts(declarator.child_by_field_name("parameters"))]
                initial = [self.node(declarator, "call", "", *arguments)]
            elif declarator.type in _INDIRECT or declarator.type in _ABSTRACT_INDIRECT:
                form = "bind"
                traits += ("pointer",) if "pointer" in declarator.type else ()
            elif declarator.type == "array_declarator":
                traits += ("array",)
            if declarator.type == "structured_binding_declarator" or not (inner := inner_declarator(declarator)):
                whole = self.node(declarator, form, "", kind, *initial)._replace(traits=traits)
                names = (self.node(part, "declare", self.text(part), NOTHING) for part in parts(declarator))
                return [whole, *(name._replace(traits=("unpacked",)) for name in names)]
            declarator = inner
        return [self.node(declarator, form, self.name(declarator).text, kind, *initial)._replace(traits=traits)]

    def _as_argument(self, parameter: Parsed) -> BodyNode:
        head, declarator = self.field(parameter, "type"), parameter.child_by_field_name("declarator")
        if declarator is None:
            return head
        if declarator.type == "abstract_function_declarator" and self._depth < MAX_NESTING:
            self._depth += 1
            arguments = [self._as_argument(part) for part in parts(declarator.child_by_field_name("parameters"))]
            self._depth -= 1
            return self.node(parameter, "chain", "", head, self.node(declarator, "call", "", *arguments))
        if declarator.type == "parenthesized_declarator":
            inside = self.node(declarator, "call", "", *self.all(declarator))
            return self.node(parameter, "chain", "", head, inside)
        return self._verbatim(parameter, "other")

    def _verbatim(self, parsed: Parsed, kind: NodeKind) -> BodyNode:
        end = min(parsed.end_byte, parsed.start_byte + 4 * _LONGEST_TEXT)
        text = " ".join(decode(self._data[parsed.start_byte : end]).split())[:_LONGEST_TEXT]
        names, pending = {}, [] if parsed.type in _UNEVALUATED else [parsed]
        while pending:
            part = pending.pop()
            pending += part.named_children
            if part.type in _LEAF_NAMES:
                names[self.text(part)] = self.name(part)
        return self.node(parsed, kind, text, *names.values())

    def _chain(self, parsed: Parsed) -> BodyNode:
        links: list[BodyNode] = []
        head: Parsed | None = parsed
        while head and head.type in _POSTFIX:
            following = head.child_by_field_name(_POSTFIX[head.type])
            if any(child.type in (".*", "->*") for child in head.children):
                return self._verbatim(parsed, "other")
            if head.type == "subscript_expression":
                links.append(self.node(head, "index", "", *self.all(head.child_by_field_name("indices"))))
            elif head.type == "field_expression":
                links.append(self._member(head, None))
            elif following and following.type == "field_expression":
                links.append(self._member(following, head))
                following = following.child_by_field_name("argument")
            else:
                links.append(self.node(head, "call", "", *self.all(head.child_by_field_name("arguments"))))
            head = following
        first = self.convert(head)
        links.reverse()
        if first.kind == "name" and first.text in _CASTS and len(links[0].children) == 1:
            brackets = links.pop(0)
            first = brackets._replace(kind="cast", children=((*first.children, NOTHING)[0], *brackets.children))
        return self.node(parsed, "chain", "", first, *links) if links else first

    def _member(self, access: Parsed, call: Parsed | None) -> BodyNode:
        member, dot = self.field(access, "field"), access.child_by_field_name("operator") or access
        children: tuple[BodyNode, ...] = ()
        if call:
            types = member._replace(kind="list", text="")
            children = (types, *self.all(call.child_by_field_name("arguments")))
        end = (call or access).end_byte
        return BodyNode("method" if call else "field", member.text, children, dot.start_byte, end, member.line)

    def _operator(self, parsed: Parsed) -> str:
        operator = parsed.child_by_field_name("operator")
        return _KEYWORD_OPERATORS.get(operator.type, operator.type) if operator else ""

    def _string_literal(self, parsed: Parsed) -> BodyNode:
        quoted = self.text(parsed).lstrip("uUL8")[1:-1]
        return self.node(parsed, "string", re.sub(r"\\(.)", lambda m: _ESCAPES.get(m[1], m[1]), quoted, flags=re.S))

    def _raw_string_literal(self, parsed: Parsed) -> BodyNode:
        contents = (self.text(part) for part in parts(parsed) if part.type == "raw_string_content")
        return self.node(parsed, "string", "".join(contents))

    def _concatenated_string(self, parsed: Parsed) -> BodyNode:
        return self.node(parsed, "string", "".join(piece.text for piece in self.all(parsed)))

    def _number_literal(self, parsed: Parsed) -> BodyNode:
        # The parser is given `0` in place of a default argument `{}`.
        text = self.text(parsed)
        return self.node(parsed, "list") if text == "{" else self.node(parsed, "number", text)

    def _true(self, parsed: Parsed) -> BodyNode:
        return self.node(parsed, "boolean", parsed.type)

    def _null(self, parsed: Parsed) -> BodyNode:
        return self.node(parsed, "null", "nullptr")

    def _this(self, parsed: Parsed) -> BodyNode:
        return self.node(parsed, "this", "this")

    def _placeholder_type_specifier(self, parsed: Parsed) -> BodyNode:
        return self.node(parsed, "name", "auto")

    def _type_descriptor(self, parsed: Parsed) -> BodyNode:
        return self.field(parsed, "type")

    def _parenthesized_expression(self, parsed: Parsed) -> BodyNode:
        return self.convert(next(iter(parts(parsed)), None))

    def _cast_expression(self, parsed: Parsed) -> BodyNode:
        return self.node(parsed, "cast", "", self.field(parsed, "type"), self.field(parsed, "value"))

    def _comma_expression(self, parsed: Parsed) -> BodyNode:
        return self.node(parsed, "binary", ",", self.field(parsed, "left"), self.field(parsed, "right"))

    def _initializer_list(self, parsed: Parsed) -> BodyNode:
        return self.node(parsed, "list", "", *self.all(parsed))

    def _initializer_pair(self, parsed: Parsed) -> BodyNode:
        designator = parsed.child_by_field_name("designator") or parsed
        return self.node(parsed, "designated", self.text(designator).lstrip(". "), self.field(parsed, "value"))

    def _compound_literal_expression(self, parsed: Parsed) -> BodyNode:
        value = parsed.child_by_field_name("value") or parsed.child_by_field_name("arguments")
        link = self.initialiser(value) if value else self.node(parsed, "call")
        return self.node(parsed, "chain", "", self.field(parsed, "type"), link)

    def _unary_expression(self, parsed: Parsed) -> BodyNode:
        node = self.node(parsed, "unary", self._operator(parsed), self.field(parsed, "argument"))
        if parsed.children[-1].type not in ("++", "--"):
            return node
        node, operand = node._replace(traits=("postfix",)), node.children[0]
        # The grammar reads `!n++` as `(!n)++`.
        is_misread = operand.kind == "unary" and operand.start == node.start
        return operand._replace(children=(node._replace(children=operand.children),)) if is_misread else node

    def _binary_expression(self, parsed: Parsed) -> BodyNode:
        kind: NodeKind = "assign" if parsed.type == "assignment_expression" else "binary"
        return self.node(parsed, kind, self._operator(parsed), self.field(parsed, "left"), self.field(parsed, "right"))

    def _conditional_expression(self, parsed: Parsed) -> BodyNode:
        operands = (self.field(parsed, name) for name in ("condition", "consequence", "alternative"))
        return self.node(parsed, "conditional", "", *operands)

    def _lambda_expression(self, parsed: Parsed) -> BodyNode:
        parameters = self.node(parsed, "group", "", *self.parameters(parsed.child_by_field_name("declarator")))
        listed = parsed.child_by_field_name("captures") or parsed
        default, captures = "", []
        for capture in parts(listed):
            is_shared = "&" in (capture.children[0].type if capture.children else "", _before(capture))
            form: NodeKind = "bind" if is_shared else "declare"
            if capture.type == "lambda_default_capture":
                default = self.text(capture)
            elif capture.type == "lambda_capture_initializer":
                name, value = self.field(capture, "left").text, self.field(capture, "right")
                captures.append(self.node(capture, form, name, self.node(capture, "name", "auto"), value))
            elif capture.type == "identifier":
                captures.append(self.node(capture, form, self.text(capture), NOTHING))
        captured = self.node(listed, "group", default, *captures)
        return self.node(parsed, "lambda", "", parameters, self.field(parsed, "body"), captured)

    def _compound_statement(self, parsed: Parsed) -> BodyNode:
        return self.node(parsed, "block", "", *self.all(parsed))

    def _init_statement(self, parsed: Parsed) -> BodyNode:
        return self.node(parsed, "group", "", *self.all(parsed))

    def _expression_statement(self, parsed: Parsed) -> BodyNode:
        if parsed.has_error:
            return self._ERROR(parsed)
        return self.node(parsed, "do", "", *self.all(parsed))

    def _declaration(self, parsed: Parsed) -> BodyNode:
        return self.node(parsed, "group", "", *self.variables(parsed))

    def _struct_specifier(self, parsed: Parsed) -> BodyNode:
        self._on_type(parsed)
        return self.field(parsed, "name")

    def _condition(self, parsed: Parsed) -> tuple[BodyNode, BodyNode]:
        """What is declared in the brackets of an `if`, `switch` or `while`, and the value that they test."""
        clause = parsed.child_by_field_name("condition")
        if clause is None or clause.type != "condition_clause":
            return NOTHING, self.convert(clause)
        before, value = self.field(clause, "initializer"), self.field(clause, "value")
        if value.kind == "group" and value.children:
            variable = value.children[0]._replace(kind="name", children=())
            return value._replace(children=(before, *value.children)), variable
        return before, value

    def _if_statement(self, parsed: Parsed) -> BodyNode:
        branches = self.field(parsed, "consequence"), self.field(parsed, "alternative")
        return self.node(parsed, "if", "", *self._condition(parsed), *branches)

    def _switch_statement(self, parsed: Parsed) -> BodyNode:
        return self.node(parsed, "switch", "", *self._condition(parsed), *self.all(parsed.child_by_field_name("body")))

    def _case_statement(self, parsed: Parsed) -> BodyNode:
        label = [] if parsed.child_by_field_name("value") else [self.node(parsed, "null")]
        return self.node(parsed, "case", "", *label, *self.all(parsed))

    def _for_range_loop(self, parsed: Parsed) -> BodyNode:
        variables = self.variables(parsed)
        name = variables[0].text if variables else ""
        loop = self.node(parsed, "each", name, self.field(parsed, "right"), self.field(parsed, "body"))
        if any(variable.kind == "bind" and "const" not in variable.traits for variable in variables):
            loop = loop._replace(traits=("writable",))
        before = [self.field(parsed, "initializer")] if parsed.child_by_field_name("initializer") else []
        return self.node(parsed, "block", "", *before, *variables[1:], loop) if before or variables[1:] else loop

    def _for_statement(self, parsed: Parsed) -> BodyNode:
        before, condition, update, body = (
            self.field(parsed, n) for n in ("initializer", "condition", "update", "body")
        )
        return self.node(parsed, "loop", "", before, condition, update, body)

    def _while_statement(self, parsed: Parsed) -> BodyNode:
        form = "do" if parsed.type == "do_statement" else ""
        return self.node(parsed, "loop", form, *self._condition(parsed), NOTHING, self.field(parsed, "body"))

    def _return_statement(self, parsed: Parsed) -> BodyNode:
        return self.node(parsed, cast(NodeKind, parsed.type.partition("_")[0]), "", *self.all(parsed))

    def _try_statement(self, parsed: Parsed) -> BodyNode:
        handlers = (self.field(part, "body") for part in parts(parsed) if part.type == "catch_clause")
        return self.node(parsed, "try", "", self.field(parsed, "body"), *handlers)

    def _goto_statement(self, parsed: Parsed) -> BodyNode:
        label, *rest = parts(parsed) or [parsed]
        kind: NodeKind = "goto" if parsed.type == "goto_statement" else "label"
        return self.node(parsed, kind, self.text(label), *map(self.convert, rest))

    def _ERROR(self, parsed: Parsed) -> BodyNode:
        return self._verbatim(parsed, "broken")

    _char_literal = _string_literal
    _false = _true
    _new_expression = _compound_literal_expression
    _pointer_expression = _update_expression = _unary_expression
    _assignment_expression = _binary_expression
    _else_clause = _attributed_statement = _init_statement
    _class_specifier = _enum_specifier = _alias_declaration = _using_declaration = _struct_specifier
    _do_statement = _while_statement
    _break_statement = _continue_statement = _throw_statement = _return_statement
    _labeled_statement = _goto_statement


def _before(parsed: Parsed) -> str:
    return parsed.prev_sibling.type if parsed.prev_sibling else ""
