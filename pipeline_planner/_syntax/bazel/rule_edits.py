"""Edits of whole rules and loads in a BUILD file, which leave it as buildifier would print it."""

import ast
import re
from collections.abc import Iterable, Sequence

from pipeline_planner._base.locations import line_end, line_start, whole_lines
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._syntax.bazel.edited_file import INDENT, EditedFile, keyword_of, quoted, text_of
from pipeline_planner._syntax.bazel.parsing import function_name


def call_text(data: bytes, rule: str) -> bytes:
    file = EditedFile(data)
    return file.span(file.rule(rule)).of(data).replace(b"\r\n", b"\n")


def emptied(rule: bytes, name: str, kept: Sequence[str]) -> bytes:
    """The text of a rule under a new name, with only the `kept` attributes, and the glob that checks its `srcs`."""
    file = EditedFile(rule)
    call = file.calls()[0]
    lines = [b"name = %s" % quoted(name)]
    for keyword in call.keywords:
        match keyword:
            case ast.keyword(arg="srcs", value=ast.Call(args=[listed, *_]) as glob) if include := keyword_of(
                glob, "include"
            ):
                opening = rule[file.span(keyword).start : file.span(listed).start]
                opening += b"" if b"\n" in opening else b"\n" + 2 * INDENT
                lines.append(b"%s[],\n%s,\n%s)" % (opening, 2 * INDENT + file.span(include).of(rule), INDENT))
            case ast.keyword(arg=attribute) if attribute in kept:
                lines.append(file.span(keyword).of(rule))
    return b"%s(\n%s)" % (file.span(call.func).of(rule), b"".join(INDENT + line + b",\n" for line in lines))


def preamble(data: bytes) -> bytes:
    """The comment that opens the file and its `package()` call: what a new package takes over from a neighbour."""
    file = EditedFile(data)
    comment = re.match(rb"(?:#.*\n)+(?=\r?\n)", data[line_start(data, 0) :])
    parts = [comment[0]] if comment else []
    parts += [file.span(call).of(data) + b"\n" for call in file.calls() if function_name(call) == "package"]
    return b"\n".join(parts).replace(b"\r\n", b"\n")


def remove_rule(data: bytes, rule: str) -> list[Edit]:
    file = EditedFile(data)
    return [file.removal(file.rule(rule))]


def add_load(data: bytes, module: str, name: str) -> list[Edit]:
    file = EditedFile(data)
    loads = [call for call in file.calls() if function_name(call) == "load" and call.args]
    for call in loads:
        if text_of(call.args[0]) == module:
            return _rewrite_load(file, call, sorted({name, *filter(None, map(text_of, call.args[1:]))}))
    line = b"load(%s, %s)\n" % (quoted(module), quoted(name))
    if not loads:
        first = file.statements[0] if file.statements else None
        start = file.span(first).start if first else len(data)
        return [insertion(start, line + b"\n" if file.statements or not data else b"\n" + line)]
    earlier = [call for call in loads if _load_key(text_of(call.args[0]) or "") < _load_key(module)]
    return [insertion(line_end(data, file.span(earlier[-1]).end) if earlier else file.span(loads[0]).start, line)]


def remove_unused_loads(data: bytes, names: Iterable[str]) -> list[Edit]:
    file = EditedFile(data)
    unused = {name for name in names if not file.uses(name)}
    edits = []
    for call in file.calls():
        loaded = [text for text in map(text_of, call.args[1:]) if text]
        if function_name(call) == "load" and not unused.isdisjoint(loaded) and not call.keywords:
            kept = [name for name in loaded if name not in unused]
            edits += _rewrite_load(file, call, kept) if kept else [Edit(*whole_lines(data, file.span(call)))]
    loads = [call for call in file.calls() if function_name(call) == "load"]
    if edits and len(loads) == sum(not edit.text for edit in edits):
        edits.append(Edit(edits[-1].end, line_end(data, edits[-1].end)))
    return edits


def _rewrite_load(file: EditedFile, call: ast.Call, names: Sequence[str]) -> list[Edit]:
    words = [file.span(call.args[0]).of(file.data), *map(quoted, names)]
    words += [file.span(keyword).of(file.data) for keyword in call.keywords]
    if call.lineno == call.end_lineno:
        return [Edit(*file.span(call), b"load(%s)" % b", ".join(words))]
    return [Edit(*file.span(call), b"load(\n%s)" % b"".join(INDENT + word + b",\n" for word in words))]


def _load_key(module: str) -> tuple[bool, bool, list[str]]:
    """Other repositories first, this package last."""
    return not module.startswith("@"), module.startswith(":"), module.lower().split(":")
