"""Edits of whole rules and loads in a BUILD file, which leave it as buildifier would print it."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Sequence

from pipeline_planner._base.locations import line_start
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._source.delegation import delegated
from pipeline_planner._syntax.bazel import cst
from pipeline_planner._syntax.bazel.brackets import INDENT, Brackets, one_per_line
from pipeline_planner._syntax.bazel.edited_file import EditedFile
from pipeline_planner._syntax.bazel.nodes import argument, callee, keyword_of, name_of, positional, string, text_of
from pipeline_planner._syntax.bazel.parsing import Parsed, function_name


@delegated
def call_text(data: bytes, rule: str | int) -> bytes:
    file = EditedFile(data)
    return file.code(file.rule(rule)).replace(b"\r\n", b"\n")


@delegated
def emptied(rule: bytes, name: str, kept: Sequence[str]) -> bytes:
    """The text of a rule under a new name, with only the `kept` attributes, and the glob that checks its `srcs`."""
    file = EditedFile(rule)
    call = next(iter(file.calls()))
    attributes = [argument("name", string(name))]
    for item in call.args:
        glob = item.value if name_of(item) == "srcs" and isinstance(item.value, cst.Call) else None
        if glob and positional(glob) and (include := keyword_of(glob, "include")):
            arguments = Brackets(glob.with_changes(args=[cst.Arg(cst.List([])), include]))
            arguments.lay_out(INDENT)
            arguments.keep_opening_of(Brackets(glob))
            attributes.append(item.with_changes(value=arguments.node()))
        elif name_of(item) in kept:
            attributes.append(item)
    return file.code(one_per_line(cst.Call(call.func, attributes), ""))


@delegated
def preamble(data: bytes) -> bytes:
    """The comment that opens the file and its `package()` call: what a new package takes over from a neighbour."""
    file = Parsed(data)  # the neighbour is only read, and need not be understood whole
    comment = re.match(rb"(?:#.*\n)+(?=\r?\n)", data[line_start(data, 0) :])
    parts = [comment[0]] if comment else []
    for statement in file.statements:
        match statement:
            case ast.Expr(value=ast.Call() as call) if function_name(call) == "package":
                parts.append(file.span(call).of(data) + b"\n")
    return b"\n".join(parts).replace(b"\r\n", b"\n")


@delegated
def remove_rule(data: bytes, rule: str | int) -> list[Edit]:
    file = EditedFile(data)
    return [file.removal(file.calls()[file.rule(rule)])]


@delegated
def add_load(data: bytes, module: str, name: str) -> list[Edit]:
    file = EditedFile(data)
    loads = _loads(file)
    for call in loads:
        source, *names = (text_of(value) or "" for value in positional(call))
        if source == module:
            arguments = Brackets(call)
            arguments.insert_after(sum(other < name for other in names), cst.Arg(string(name)))
            return [] if name in names else [file.replacement(call, arguments.node())]
    line = file.code(cst.Call(cst.Name("load"), [cst.Arg(string(module)), cst.Arg(string(name))])) + b"\n"
    if earlier := [loads[call] for call in loads if _load_key(text_of(call.args[0].value) or "") < _load_key(module)]:
        end = file.lines_of(earlier[-1]).end
        return [insertion(end, line if data.endswith(b"\n", 0, end) else b"\n" + line)]
    if loads:
        return [insertion(file.span(next(iter(loads))).start, line)]
    if file.module.body:
        return [insertion(file.span(file.module.body[0]).start, line + b"\n")]
    return [insertion(len(data), b"\n" + line if data else line + b"\n")]


@delegated
def remove_unused_loads(data: bytes, names: Collection[str]) -> list[Edit]:
    file = EditedFile(data)
    unused = {name for name in names if not file.uses(name)}
    loads = _loads(file)
    edits, deleted = [], []
    for call, statement in loads.items():
        arguments = Brackets(call)
        for index, value in reversed(list(enumerate(positional(call)))):
            if index and text_of(value) in unused:
                arguments.delete(index)
        if len(arguments.items) == len(call.args):
            continue
        if len(arguments.items) > 1:
            edits.append(file.replacement(call, arguments.node()))
        else:
            edits.append(Edit(*file.lines_of(statement)))
            deleted.append(statement)
    if deleted and len(deleted) == len(loads):
        _, below = file.lines_around(deleted[-1])
        edits += [Edit(*file.span(line)) for line in below[:1] if not line.comment]
    return edits


def _loads(file: EditedFile) -> dict[cst.Call, cst.Expr]:
    return {call: statement for call, statement in file.calls().items() if callee(call) == "load" and positional(call)}


def _load_key(module: str) -> tuple[bool, bool, list[str]]:
    """Other repositories first, this package last."""
    return not module.startswith("@"), module.startswith(":"), module.lower().split(":")
