"""Edits of the lists in a BUILD file that leave it as buildifier would print it, and touch nothing else.

A rule is found by its name. A list is an attribute, or `EXCLUDE`: that of a glob among the rule's files.
"""

import ast
import re
from collections.abc import Sequence

from pipeline_planner._base.locations import Span, encode, indentation, line_end, line_start, whole_lines
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._syntax.bazel.edited_file import (
    INDENT,
    EditedFile,
    NotEditableError,
    ValuePart,
    keyword_of,
    quoted,
    text_of,
    texts_of,
)
from pipeline_planner._syntax.bazel.parsing import function_name
from pipeline_planner._syntax.build.comments import (
    NO_COMMENTS,
    ORDER_COMMENT,
    Comments,
    comment_start,
    own_comment_start,
)
from pipeline_planner._syntax.build.conditions import Branch

EXCLUDE = "exclude"

# Buildifier's order of attributes; the others come between these two groups, alphabetically.
_FIRST_ATTRIBUTES = ("name", "size", "timeout", "testonly", "src", "srcs", "out", "outs", "hdrs", "include")
_LAST_ATTRIBUTES = ("exports", "runtime_deps", "deps", "implementation", "implements", "alwayslink")


def sort_key(text: str) -> tuple[int, list[str]]:
    """Buildifier's order: plain names, `:`, `//`, `@`, each compared in parts between `.` and `:`."""
    phase = next((index for index, start in enumerate((":", "//", "@"), 1) if text.startswith(start)), 0)
    return phase, re.split("[.:]", text)


def add_entry(data: bytes, rule: str, attribute: str, text: str, comments: Comments = NO_COMMENTS) -> list[Edit]:
    """Adds to the part of the list that holds under every condition."""
    file = _Lists(data)
    call = file.holders(rule, attribute, text)[0]
    keyword = keyword_of(call, attribute)
    if keyword is None:
        return file.add_attribute(call, attribute, text, comments)
    return file.add_to_value(keyword.value, text, comments)


def add_to_branch(data: bytes, rule: str, attribute: str, text: str, branch: Branch, comments: Comments) -> list[Edit]:
    """Adds to a branch of the `select()` that has the same keys, which is written if there is none."""
    file = _Lists(data)
    call = file.rule(rule)
    keyword = keyword_of(call, attribute)
    for part in file.parts(keyword.value) if keyword else ():
        match part.node:
            case ast.Call(args=[ast.Dict(keys=keys, values=values), *_]) if not part.conditional:
                branches = {key and text_of(key): value for key, value in zip(keys, values, strict=True)}
                if branches.keys() == set(branch.tests):
                    return file.add_to_value(branches[branch.taken], text, comments)
    indent = indentation(data, file.span(keyword or call.keywords[-1]).start)
    entry = _list([quoted(text)], indent + INDENT, comments)
    lines = (b"%s%s: %s,\n" % (indent + INDENT, quoted(t), entry if t == branch.taken else b"[]") for t in branch.tests)
    select = b"select({\n%s%s})" % (b"".join(lines), indent)
    if keyword is None:
        return file.add_attribute_value(call, attribute, select)
    start, end = file.span(keyword.value)
    if isinstance(keyword.value, ast.IfExp):
        return [insertion(start, b"("), insertion(end, b") + " + select)]
    return [insertion(end, b" + " + select)]


def add_beside(data: bytes, rule: str, attribute: str, text: str, sibling: str, comments: Comments) -> list[Edit]:
    """Adds wherever `sibling` is: in the same variables and branches."""
    file = _Lists(data)
    edits = []
    for part in file.holding(rule, attribute, sibling, shared=True):
        if isinstance(part.node, ast.List):
            edits += file.insert(part.node, text, comments)
        elif part.statement:
            whole, word = file.span(part.statement), file.span(part.node)
            statement = data[whole.start : word.start] + quoted(text) + data[word.end : whole.end]
            edits.append(insertion(comment_start(data, whole.start), comments.around(b"", statement)))
    return edits


def remove_entry(data: bytes, rule: str, attribute: str, text: str, *, shared: bool = False) -> list[Edit]:
    """Removes it from every branch, and with `shared` also from variables that other rules read.

    An attribute or a statement that is left with nothing goes too.
    """
    file = _Lists(data)
    keywords = {k.value: k for call in file.holders(rule, attribute, text) if (k := keyword_of(call, attribute))}
    edits = []
    for node, _, statement in file.holding(rule, attribute, text, shared=shared):
        emptied = not isinstance(node, ast.List) or set(texts_of(node)) == {text}
        if emptied and statement:
            edits.append(file.removal(statement))
        elif emptied and node in keywords and file.owns_lines(file.span(keywords[node])):
            lines = whole_lines(data, file.span(keywords[node]))
            edits.append(Edit(comment_start(data, lines.start), lines.end))
        elif isinstance(node, ast.List):
            edits += file.remove(node, text)
    return edits


class _Lists(EditedFile):
    def holders(self, rule: str, attribute: str, text: str) -> list[ast.Call]:
        """The calls that can have the attribute: the rule, or its globs, first those for files like `text`."""
        call = self.rule(rule)
        if attribute != EXCLUDE:
            return [call]
        nodes = (part.node for keyword in call.keywords for part in self.parts(keyword.value, shared=True))
        globs = [node for node in nodes if isinstance(node, ast.Call) and function_name(node).endswith("glob")]
        if not globs:
            raise NotEditableError(f"the glob of {rule} is written elsewhere")
        pattern = encode(f"*.{text.rpartition('.')[2]}")
        return sorted(globs, key=lambda glob: pattern not in self.span(glob).of(self.data))

    def holding(self, rule: str, attribute: str, text: str, *, shared: bool) -> list[ValuePart]:
        keywords = filter(None, (keyword_of(call, attribute) for call in self.holders(rule, attribute, text)))
        found = [
            part
            for keyword in keywords
            for part in self.parts(keyword.value, shared=shared)
            if (text in texts_of(part.node) if isinstance(part.node, ast.List) else text_of(part.node) == text)
        ]
        if not found:
            raise NotEditableError(f"{text} is computed, or shared with another rule")
        return found

    def add_to_value(self, value: ast.expr, text: str, comments: Comments) -> list[Edit]:
        for node, conditional, _ in self.parts(value):
            if isinstance(node, ast.List) and not conditional:
                return self.insert(node, text, comments)
        if isinstance(value, ast.IfExp):
            return [edit for arm in (value.body, value.orelse) for edit in self.add_to_value(arm, text, comments)]
        start = self.span(value).start
        return [insertion(start, _list([quoted(text)], indentation(self.data, start), comments) + b" + ")]

    def add_attribute(self, call: ast.Call, name: str, text: str, comments: Comments) -> list[Edit]:
        indent = indentation(self.data, self._attribute_before(call, name).start)
        return self.add_attribute_value(call, name, _list([quoted(text)], indent, comments))

    def add_attribute_value(self, call: ast.Call, name: str, value: bytes) -> list[Edit]:
        anchor, indent = self._attribute_before(call, name), indentation(self.data, self.span(call).start)
        if self.owns_lines(anchor):
            line = b"%s%s = %s,\n" % (indentation(self.data, anchor.start), encode(name), value)
            return [*self._comma_after(anchor), insertion(line_end(self.data, anchor.end), line)]
        if function_name(call) == "glob" and len(call.args) == 1 and not call.keywords:
            patterns = anchor.of(self.data).replace(b"\r\n", b"\n").replace(b"\n", b"\n" + INDENT)
            lines = [patterns, b"%s = %s" % (encode(name), value.replace(b"\n", b"\n" + INDENT))]
            body = b"".join(indent + INDENT + line + b",\n" for line in lines)
            return [Edit(*self.span(call), b"glob(\n%s%s)" % (body, indent))]
        return [insertion(anchor.end, b", %s = %s" % (encode(name), value))]

    def _attribute_before(self, call: ast.Call, name: str) -> Span:
        arguments: list[ast.expr | ast.keyword] = [*call.args, *call.keywords]
        earlier = [a for a in arguments if not isinstance(a, ast.keyword) or _rank(a.arg or "") < _rank(name)]
        return self.span((earlier or arguments)[-1])

    def insert(self, node: ast.List, text: str, comments: Comments) -> list[Edit]:
        """After the greatest entry that sorts before it: right in a list that is sorted in runs, or nearly so."""
        spans = [self.span(element) for element in node.elts]
        whole = self.span(node)
        lead = comment_start(self.data, line_start(self.data, whole.start))
        order = ORDER_COMMENT.search(self.data, lead, spans[0].start if spans else whole.end)
        keys = [(sort_key(t), index) for index, t in enumerate(texts_of(node)) if t and sort_key(t) <= sort_key(text)]
        position = len(spans) if order and order[1].lower() == b"do not sort" else max(keys, default=(0, -1))[1] + 1
        if not spans or not all(map(self.owns_lines, spans)):
            entries = [span.of(self.data) for span in spans]
            entries.insert(position, quoted(text))
            return [self._reprint(node, entries, comments, position)]
        line = comments.around(indentation(self.data, spans[0].start), quoted(text) + b",")
        if position:
            return [
                *self._comma_after(spans[position - 1]),
                insertion(line_end(self.data, spans[position - 1].end), line),
            ]
        first = whole_lines(self.data, spans[0])
        return [insertion(own_comment_start(self.data, first), line)]

    def remove(self, node: ast.List, text: str) -> list[Edit]:
        spans = [self.span(element) for element in node.elts]
        kept = [span for span, other in zip(spans, texts_of(node), strict=True) if other != text]
        if not kept:
            return [Edit(*self.span(node), b"[]")]
        if not all(map(self.owns_lines, spans)):
            return [self._reprint(node, [span.of(self.data) for span in kept], NO_COMMENTS, 0)]
        return [self._entry_removal(span, spans) for span in spans if span not in kept]

    def _entry_removal(self, span: Span, spans: Sequence[Span]) -> Edit:
        """With its own comment, and the blank line that set it apart."""
        lines = whole_lines(self.data, span)
        start = own_comment_start(self.data, lines)
        if any(line_start(self.data, other.start) == lines.end for other in spans):
            return Edit(start, lines.end)
        above = line_start(self.data, start - 1)
        if not self.data[above:start].strip():
            return Edit(above, lines.end)
        following = line_end(self.data, lines.end)
        return Edit(
            start, following if span == spans[0] and not self.data[lines.end : following].strip() else lines.end
        )

    def _reprint(self, node: ast.List, entries: Sequence[bytes], comments: Comments, commented: int) -> Edit:
        """A list that was on one line. Its comment, which follows the bracket, stays there."""
        span = self.span(node)
        if b"#" in re.sub(rb'"[^"]*"', b"", span.of(self.data)):
            raise NotEditableError(f"the list at line {node.lineno} mixes comments with several entries on a line")
        return Edit(*span, _list(entries, indentation(self.data, span.start), comments, commented))

    def _comma_after(self, span: Span) -> list[Edit]:
        return [] if self.data[span.end :].lstrip(b" \t").startswith(b",") else [insertion(span.end, b",")]


def _list(entries: Sequence[bytes], indent: bytes, comments: Comments, commented: int = 0) -> bytes:
    if len(entries) == 1 and comments == NO_COMMENTS:
        return b"[%s]" % entries[0]
    lines = [
        (comments if index == commented else NO_COMMENTS).around(indent + INDENT, entry + b",")
        for index, entry in enumerate(entries)
    ]
    return b"[\n%s%s]" % (b"".join(lines), indent)


def _rank(attribute: str) -> tuple[int, str]:
    if attribute in _FIRST_ATTRIBUTES:
        return _FIRST_ATTRIBUTES.index(attribute) - len(_FIRST_ATTRIBUTES), ""
    return (_LAST_ATTRIBUTES.index(attribute) + 1, "") if attribute in _LAST_ATTRIBUTES else (0, attribute)
