"""Finds the passes that are plain structs, with a method that names them and one that applies them."""

import re
from typing import NamedTuple

from pipeline_planner._base.locations import Span, decode, line_start
from pipeline_planner._syntax.cpp.bodies.definitions import Definition, read_definitions
from pipeline_planner._syntax.cpp.bodies.nodes import BodyNode, last_name, spell
from pipeline_planner._syntax.cpp.passes.reader import PassOption
from pipeline_planner._syntax.cpp.settings import CppSettings
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings, closing_bracket, comment_above

_COMMENT_MARKS = re.compile(r"^[ \t]*(?:/\*+|\*+/|\*|//+)|\*+/\s*$", re.MULTILINE)


class PassShape(NamedTuple):
    """What makes a struct a pass."""

    name_method: str
    apply_method: str
    ir_types: tuple[str, ...]

    def is_apply(self, function: Definition) -> bool:
        types = [last_name(parameter.children[0].text) for parameter in function.members]
        is_named = function.kind == "function" and function.name == self.apply_method
        return is_named and len(types) == 1 and types[0] in self.ir_types


class PassStruct(NamedTuple):
    name: str
    namespace: str
    line: int
    span: Span
    comment: str
    fields: tuple[PassOption, ...]
    applied_to: tuple[str, ...]  # the types that its apply methods take


class StructCode(NamedTuple):
    structs: tuple[PassStruct, ...]
    # By qualified struct, which another file may define:
    names: dict[str, str]  # the literal that its name method returns
    applied: frozenset[str]  # those whose apply method has its body here


def read_pass_structs(data: bytes, settings: CppSettings, shape: PassShape) -> StructCode | None:
    apply, types = re.escape(shape.apply_method), "|".join(map(re.escape, shape.ir_types))
    if not re.search(rf"{apply}\s*\(\s*(?:const\s+)?(?:\w*::)*(?:{types})\b[^,()]*\)".encode(), data):
        return None
    by_name = read_definitions(data, settings, rf"\b{re.escape(shape.name_method)}\s*\(\s*\)\s*(?:const|\{{)").by_name
    applies = [each for each in by_name.get(shape.apply_method, ()) if shape.is_apply(each)]
    namers = [each for each in by_name.get(shape.name_method, ()) if each.kind == "function" and not each.members]
    owners = {each.scope for each in applies} & {each.scope for each in namers}
    structs = (each for same in by_name.values() for each in same if each.kind == "struct" and each.qualified in owners)
    code = blank_comments_and_strings(data)
    return StructCode(
        tuple(_struct(data, code, each, applies) for each in structs),
        {each.scope: name for each in namers if each.value and (name := _returned_literal(each.value))},
        frozenset(each.scope for each in applies if each.value),
    )


def _struct(data: bytes, code: bytes, struct: Definition, applies: list[Definition]) -> PassStruct:
    end = (closing_bracket(code, code.find(b"{", struct.start)) or len(code) - 1) + 1
    above = line_start(data, max(0, line_start(data, struct.start) - 1))
    start = above if code[above : struct.start].lstrip().startswith(b"template") else struct.start
    comment = _COMMENT_MARKS.sub("", decode(data[comment_above(data, start) : start]))
    fields = tuple(map(_field, struct.members))
    taken = {last_name(each.members[0].children[0].text) for each in applies if each.scope == struct.qualified}
    comment = "\n".join(line.strip() for line in comment.strip().splitlines()).removeprefix("@brief ")
    return PassStruct(struct.name, struct.scope, struct.line, Span(start, end), comment, fields, tuple(sorted(taken)))


def _field(member: BodyNode) -> PassOption:
    written, *initial = member.children
    if initial and initial[0].kind in ("braces", "list") and len(initial[0].children) < 2:
        initial = list(initial[0].children)
    type_name = spell(written) + "*" * ("pointer" in member.traits)
    return PassOption(member.text, member.text, type_name, spell(initial[0]) if initial else "", "")


def _returned_literal(body: BodyNode) -> str:
    match body.children:
        case [BodyNode(kind="return", children=[BodyNode(kind="string", text=text)])]:
            return text
    return ""
