"""Edits of a BUILD file that leave it as buildifier would print it, and touch nothing else.

A rule is found by its name. A list is an attribute, or `EXCLUDE`: that of the glob in the rule's `srcs`.
"""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Sequence

from pipeline_planner._base.locations import Span, encode, indentation, line_end, line_start, starts_line, whole_lines
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._syntax.bazel.parsing import Parsed, function_name

EXCLUDE = "exclude"

_INDENT = b"    "
_ORDER_COMMENT = re.compile(rb"#.*\b(do not sort|keep sorted)", re.IGNORECASE)
# Buildifier's order of attributes; the others come between these two groups, alphabetically.
_FIRST_ATTRIBUTES = ("name", "size", "timeout", "testonly", "src", "srcs", "out", "outs", "hdrs", "include")
_LAST_ATTRIBUTES = ("exports", "runtime_deps", "deps", "implementation", "implements", "alwayslink")


class NotEditableError(Exception):
    """The rule or the entry is not written out in a form that can be changed on its own."""


def sort_key(text: str) -> tuple[int, list[str]]:
    """Buildifier's order: plain names, `:`, `//`, `@`, each compared in parts between `.` and `:`."""
    phase = next((index for index, start in enumerate((":", "//", "@"), 1) if text.startswith(start)), 0)
    return phase, re.split("[.:]", text)


def add_entry(data: bytes, rule: str, attribute: str, text: str, comment: bytes = b"") -> list[Edit]:
    """Adds to the part of the list that holds under every condition."""
    file = _File(data)
    call = file.holder(rule, attribute)
    keyword = _keyword(call, attribute)
    if keyword is None:
        return file.add_attribute(call, attribute, text, comment)
    lists = [node for node, conditional in file.lists(keyword.value) if not conditional]
    if not lists:
        start = file.span(keyword.value).start
        return [insertion(start, _list([_quoted(text)], indentation(data, start), comment) + b" + ")]
    return file.insert(lists[0], text, comment)


def remove_entry(data: bytes, rule: str, attribute: str, text: str) -> list[Edit]:
    """Removes it from every branch of a `select()`. An attribute that is left empty goes too."""
    file = _File(data)
    keyword = _keyword(file.holder(rule, attribute), attribute)
    found = [node for node, _ in file.lists(keyword.value) if text in _texts(node)] if keyword else []
    if not keyword or not found:
        raise NotEditableError(f"{text} is computed, or shared with another rule")
    if found == [keyword.value] and set(_texts(found[0])) == {text} and file.owns_lines(file.span(keyword)):
        return [Edit(*file.with_comments_above(whole_lines(data, file.span(keyword))))]
    return [edit for node in found for edit in file.remove(node, text)]


def trailing_comment(data: bytes, line: int) -> bytes:
    """The comment after the one list entry on a line."""
    text = data.split(b"\n")[line - 1]
    found = re.fullmatch(rb"""\s*(?:\w+ = \[)?(?:"[^"]*"|'[^']*')\]?,?\s*(#.*?)\s*""", text)
    return found[1] if found else b""


def call_text(data: bytes, rule: str) -> bytes:
    file = _File(data)
    return file.span(file.rule(rule)).of(data).replace(b"\r\n", b"\n")


def emptied(rule: bytes, name: str, kept: Sequence[str]) -> bytes:
    """The text of a rule under a new name, with only the `kept` attributes, and the glob that checks its `srcs`."""
    file = _File(rule)
    call = file.calls()[0]
    lines = [b"name = %s" % _quoted(name)]
    for keyword in call.keywords:
        match keyword:
            case ast.keyword(arg="srcs", value=ast.Call(args=[listed, *_]) as glob) if include := _keyword(
                glob, "include"
            ):
                opening = rule[file.span(keyword).start : file.span(listed).start]
                opening += b"" if b"\n" in opening else b"\n" + 2 * _INDENT
                lines.append(b"%s[],\n%s,\n%s)" % (opening, 2 * _INDENT + file.span(include).of(rule), _INDENT))
            case ast.keyword(arg=attribute) if attribute in kept:
                lines.append(file.span(keyword).of(rule))
    return b"%s(\n%s)" % (file.span(call.func).of(rule), b"".join(_INDENT + line + b",\n" for line in lines))


def preamble(data: bytes) -> bytes:
    """The comment that opens the file and its `package()` call: what a new package takes over from a neighbour."""
    file = _File(data)
    comment = re.match(rb"(?:#.*\n)+(?=\r?\n)", data[line_start(data, 0) :])
    parts = [comment[0]] if comment else []
    parts += [file.span(call).of(data) + b"\n" for call in file.calls() if function_name(call) == "package"]
    return b"\n".join(parts).replace(b"\r\n", b"\n")


def remove_rule(data: bytes, rule: str) -> list[Edit]:
    file = _File(data)
    return [file.removal(file.rule(rule))]


def add_load(data: bytes, module: str, name: str) -> list[Edit]:
    file = _File(data)
    loads = [call for call in file.calls() if function_name(call) == "load" and call.args]
    for call in loads:
        if _text(call.args[0]) == module:
            return file.rewrite_load(call, sorted({name, *filter(None, map(_text, call.args[1:]))}))
    line = b"load(%s, %s)\n" % (_quoted(module), _quoted(name))
    if not loads:
        first = file.statements[0] if file.statements else None
        start = file.span(first).start if first else len(data)
        return [insertion(start, line + b"\n" if file.statements or not data else b"\n" + line)]
    earlier = [call for call in loads if _load_key(_text(call.args[0]) or "") < _load_key(module)]
    return [insertion(line_end(data, file.span(earlier[-1]).end) if earlier else file.span(loads[0]).start, line)]


def remove_unused_loads(data: bytes, names: Iterable[str]) -> list[Edit]:
    file = _File(data)
    unused = {name for name in names if not file.uses(name)}
    edits = []
    for call in file.calls():
        loaded = [text for text in map(_text, call.args[1:]) if text]
        if function_name(call) == "load" and not unused.isdisjoint(loaded) and not call.keywords:
            kept = [name for name in loaded if name not in unused]
            edits += file.rewrite_load(call, kept) if kept else [Edit(*whole_lines(data, file.span(call)))]
    loads = [call for call in file.calls() if function_name(call) == "load"]
    if edits and len(loads) == sum(not edit.text for edit in edits):
        edits.append(Edit(edits[-1].end, line_end(data, edits[-1].end)))
    return edits


class _File(Parsed):
    def calls(self) -> list[ast.Call]:
        return [s.value for s in self.statements if isinstance(s, ast.Expr) and isinstance(s.value, ast.Call)]

    def rule(self, name: str) -> ast.Call:
        if self.problems:
            raise NotEditableError(f"line {self.problems[0].line} was not understood")
        for call in self.calls():
            if (keyword := _keyword(call, "name")) and _text(keyword.value) == name:
                return call
        raise NotEditableError(f"the rule {name} is made by a macro or a loop")

    def holder(self, rule: str, attribute: str) -> ast.Call:
        call = self.rule(rule)
        if attribute != EXCLUDE:
            return call
        sources = _keyword(call, "srcs")
        for node in ast.walk(sources) if sources else ():
            if isinstance(node, ast.Call) and function_name(node).endswith("glob"):
                return node
        raise NotEditableError(f"the glob of {rule} is written elsewhere")

    def uses(self, name: str) -> int:
        nodes = (node for statement in self.statements for node in ast.walk(statement))
        return sum(isinstance(n, ast.Name) and n.id == name and isinstance(n.ctx, ast.Load) for n in nodes)

    def lists(self, value: ast.expr) -> Iterator[tuple[ast.List, bool]]:
        """The literal lists that make up a value, each with whether it is conditional."""
        todo = [(value, False)]
        while todo:
            node, conditional = todo.pop()
            match node:
                case ast.List():
                    yield node, conditional
                case ast.BinOp(left=left, op=ast.Add(), right=right):
                    todo += [(right, conditional), (left, conditional)]
                case ast.Call(args=[ast.Dict(values=branches), *_]):
                    todo += [(branch, True) for branch in branches]
                case ast.Call(args=[listed, *_]) if function_name(node).endswith("_glob"):
                    todo.append((listed, conditional))
                case ast.Name(id=name) if self.uses(name) == 1:
                    todo += [(value, conditional) for value in self._assigned(name, node.lineno)]

    def _assigned(self, name: str, before_line: int) -> Iterator[ast.expr]:
        for statement in self.statements:
            match statement:
                case ast.Assign(targets=[ast.Name(id=target)], value=value) if target == name:
                    if (statement.end_lineno or 0) < before_line:
                        yield value

    def owns_lines(self, span: Span) -> bool:
        after = self.data[span.end : line_end(self.data, span.end)]
        return starts_line(self.data, span.start) and after.split(b"#")[0].strip() in (b"", b",")

    def with_comments_above(self, lines: Span) -> Span:
        start = lines.start
        while start > line_start(self.data, 0):
            above = line_start(self.data, start - 1)
            if not self.data[above:start].lstrip().startswith(b"#"):
                break
            start = above
        return Span(start, lines.end)

    def removal(self, call: ast.Call) -> Edit:
        """Of a statement, with the blank line that would be left over."""
        lines = whole_lines(self.data, self.span(call))
        start, end = self.with_comments_above(lines)
        above = line_start(self.data, max(start - 1, 0))
        if not self.data[end : line_end(self.data, end)].strip() and not self.data[above:start].strip():
            return Edit(above, end) if start else Edit(start, line_end(self.data, end))
        return Edit(start, end)

    def rewrite_load(self, call: ast.Call, names: Sequence[str]) -> list[Edit]:
        words = [self.span(call.args[0]).of(self.data), *map(_quoted, names)]
        words += [self.span(keyword).of(self.data) for keyword in call.keywords]
        if call.lineno == call.end_lineno:
            return [Edit(*self.span(call), b"load(%s)" % b", ".join(words))]
        return [Edit(*self.span(call), b"load(\n%s)" % b"".join(_INDENT + word + b",\n" for word in words))]

    def add_attribute(self, call: ast.Call, name: str, text: str, comment: bytes) -> list[Edit]:
        arguments: list[ast.expr | ast.keyword] = [*call.args, *call.keywords]
        earlier = [a for a in arguments if not isinstance(a, ast.keyword) or _rank(a.arg or "") < _rank(name)]
        anchor = self.span((earlier or arguments)[-1])
        if not self.owns_lines(anchor):
            return [insertion(anchor.end, b", %s = [%s]" % (encode(name), _quoted(text)))]
        indent = indentation(self.data, anchor.start)
        line = b"%s%s = %s,\n" % (indent, encode(name), _list([_quoted(text)], indent, comment))
        return [*self._comma_after(anchor), insertion(line_end(self.data, anchor.end), line)]

    def insert(self, node: ast.List, text: str, comment: bytes) -> list[Edit]:
        """After the greatest entry that sorts before it: right in a list that is sorted in runs, or nearly so."""
        spans = [self.span(element) for element in node.elts]
        whole = self.span(node)
        lead = self.with_comments_above(whole_lines(self.data, Span(whole.start, whole.start + 1))).start
        order = _ORDER_COMMENT.search(self.data, lead, spans[0].start if spans else whole.end)
        keys = [(sort_key(t), index) for index, t in enumerate(_texts(node)) if t and sort_key(t) <= sort_key(text)]
        position = len(spans) if order and order[1].lower() == b"do not sort" else max(keys, default=(0, -1))[1] + 1
        if not spans or not all(map(self.owns_lines, spans)):
            entries = [span.of(self.data) for span in spans]
            entries.insert(position, _quoted(text))
            return [self._reprint(node, entries, comment, position)]
        line = indentation(self.data, spans[0].start) + _quoted(text) + b"," + (comment and b"  " + comment) + b"\n"
        if position:
            return [
                *self._comma_after(spans[position - 1]),
                insertion(line_end(self.data, spans[position - 1].end), line),
            ]
        first = whole_lines(self.data, spans[0])
        return [insertion(first.start if order else self.with_comments_above(first).start, line)]

    def remove(self, node: ast.List, text: str) -> list[Edit]:
        spans = [self.span(element) for element in node.elts]
        kept = [span for span, other in zip(spans, _texts(node), strict=True) if other != text]
        if not kept:
            return [Edit(*self.span(node), b"[]")]
        if not all(map(self.owns_lines, spans)):
            return [self._reprint(node, [span.of(self.data) for span in kept], b"", 0)]
        return [self._entry_removal(span, spans) for span in spans if span not in kept]

    def _entry_removal(self, span: Span, spans: Sequence[Span]) -> Edit:
        """A comment above the entry goes with it, unless it also heads the entries that follow."""
        lines = whole_lines(self.data, span)
        if any(line_start(self.data, other.start) == lines.end for other in spans):
            return Edit(*lines)
        start = self.with_comments_above(lines).start
        if _ORDER_COMMENT.search(self.data, start, lines.start):
            return Edit(*lines)
        above = line_start(self.data, start - 1)
        if not self.data[above:start].strip():
            return Edit(above, lines.end)
        following = line_end(self.data, lines.end)
        return Edit(
            start, following if span == spans[0] and not self.data[lines.end : following].strip() else lines.end
        )

    def _reprint(self, node: ast.List, entries: Sequence[bytes], comment: bytes, commented: int) -> Edit:
        """A list that was on one line. Its comment, which follows the bracket, stays there."""
        span = self.span(node)
        if b"#" in re.sub(rb'"[^"]*"', b"", span.of(self.data)):
            raise NotEditableError(f"the list at line {node.lineno} mixes comments with several entries on a line")
        return Edit(*span, _list(entries, indentation(self.data, span.start), comment, commented))

    def _comma_after(self, span: Span) -> list[Edit]:
        return [] if self.data[span.end :].lstrip(b" \t").startswith(b",") else [insertion(span.end, b",")]


def _list(entries: Sequence[bytes], indent: bytes, comment: bytes = b"", commented: int = 0) -> bytes:
    if len(entries) == 1 and not comment:
        return b"[%s]" % entries[0]
    lines = [
        b"%s%s,%s\n" % (indent + _INDENT, entry, b"  " + comment if comment and index == commented else b"")
        for index, entry in enumerate(entries)
    ]
    return b"[\n%s%s]" % (b"".join(lines), indent)


def _rank(attribute: str) -> tuple[int, str]:
    if attribute in _FIRST_ATTRIBUTES:
        return _FIRST_ATTRIBUTES.index(attribute) - len(_FIRST_ATTRIBUTES), ""
    return (_LAST_ATTRIBUTES.index(attribute) + 1, "") if attribute in _LAST_ATTRIBUTES else (0, attribute)


def _load_key(module: str) -> tuple[bool, bool, list[str]]:
    """Other repositories first, this package last."""
    return not module.startswith("@"), module.startswith(":"), module.lower().split(":")


def _keyword(call: ast.Call, name: str) -> ast.keyword | None:
    return next((keyword for keyword in call.keywords if keyword.arg == name), None)


def _text(node: ast.expr) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def _texts(node: ast.List) -> list[str | None]:
    return [_text(element) for element in node.elts]


def _quoted(text: str) -> bytes:
    return encode(json.dumps(text, ensure_ascii=False))
