"""Edits of the lists in a BUILD file that leave it as buildifier would print it, and touch nothing else.

A rule is found by its name. A list is an attribute, or `EXCLUDE`: that of a glob among the rule's files.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from pipeline_planner._base.locations import encode, line_start, whole_lines
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._source.delegation import delegated
from pipeline_planner._syntax.bazel import cst
from pipeline_planner._syntax.bazel.brackets import INDENT, Brackets, indented, one_per_line
from pipeline_planner._syntax.bazel.edited_file import EditedFile, NotEditableError, ValuePart
from pipeline_planner._syntax.bazel.nodes import (
    argument,
    branches_of,
    callee,
    keyword_of,
    name_of,
    string,
    text_of,
    texts_of,
)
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


@delegated
def add_entry(data: bytes, rule: str, attribute: str, text: str, comments: Comments = NO_COMMENTS) -> list[Edit]:
    """Adds to the part of the list that holds under every condition."""
    file = _Lists(data)
    call = file.holders(rule, attribute, text)[0]
    keyword = keyword_of(call, attribute)
    if keyword is None:
        indent = file.indent(_argument_before(call, attribute))
        return [file.add_attribute(call, attribute, _list([], indent, text, comments))]
    return file.add_to_value(keyword.value, text, comments)


@delegated
def add_to_branch(data: bytes, rule: str, attribute: str, text: str, branch: Branch, comments: Comments) -> list[Edit]:
    """Adds to a branch of the `select()` that has the same keys, which is written if there is none."""
    file = _Lists(data)
    call = file.rule(rule)
    keyword = keyword_of(call, attribute)
    for part in file.parts(keyword.value) if keyword else ():
        branches = dict(branches_of(part.node))
        if not part.conditional and branches.keys() == set(branch.tests):
            return file.add_to_value(branches[branch.taken], text, comments)
    indent = file.indent(keyword or call.args[-1])
    entry = _list([], indent + INDENT, text, comments)
    rows = [cst.DictElement(string(test), entry if test == branch.taken else cst.List([])) for test in branch.tests]
    select = cst.Call(cst.Name("select"), [cst.Arg(one_per_line(cst.Dict(rows), indent))])
    if keyword is None:
        return [file.add_attribute(call, attribute, select)]
    value = keyword.value
    if isinstance(value, cst.IfExp) and not value.lpar:
        value = value.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])
    return [file.replacement(keyword.value, cst.BinaryOperation(value, cst.Add(), select))]


@delegated
def add_beside(data: bytes, rule: str, attribute: str, text: str, sibling: str, comments: Comments) -> list[Edit]:
    """Adds wherever `sibling` is: in the same variables and branches."""
    file = _Lists(data)
    edits = []
    for node, _, statement in file.holding(rule, attribute, sibling, shared=True):
        if isinstance(node, cst.List):
            edits.append(file.insert(node, text, comments))
        elif statement:
            copy = statement.deep_replace(node, string(text))
            edits.append(insertion(file.comment_start(statement), comments.around(b"", file.code(copy))))
    return edits


@delegated
def remove_entry(data: bytes, rule: str, attribute: str, text: str, *, shared: bool = False) -> list[Edit]:
    """Removes it from every branch, and with `shared` also from variables that other rules read.

    An attribute or a statement that is left with nothing is deleted too.
    """
    file = _Lists(data)
    owners = {
        keyword.value: (call, index)
        for call in file.holders(rule, attribute, text)
        for index, keyword in enumerate(call.args)
        if name_of(keyword) == attribute
    }
    edits = []
    for node, _, statement in file.holding(rule, attribute, text, shared=shared):
        emptied = not isinstance(node, cst.List) or set(texts_of(node)) == {text}
        call, index = owners.get(node, (None, 0))
        if emptied and statement:
            edits.append(file.removal(statement))
        elif emptied and call and (arguments := Brackets(call)).owns_lines(index):
            arguments.delete(index)
            edits.append(file.replacement(call, arguments.node()))
        elif isinstance(node, cst.List):
            edits.append(file.remove(node, text))
    return edits


class _Lists(EditedFile):
    def holders(self, rule: str, attribute: str, text: str) -> list[cst.Call]:
        """The calls that can have the attribute: the rule, or its globs, first those for files like `text`."""
        call = self.rule(rule)
        if attribute != EXCLUDE:
            return [call]
        nodes = (part.node for item in call.args for part in self.parts(item.value, shared=True))
        globs = [node for node in nodes if isinstance(node, cst.Call) and callee(node).endswith("glob")]
        if not globs:
            raise NotEditableError(f"the glob of {rule} is written elsewhere")
        pattern = encode(f"*.{text.rpartition('.')[2]}")
        return sorted(globs, key=lambda glob: pattern not in self.code(glob))

    def holding(self, rule: str, attribute: str, text: str, *, shared: bool) -> list[ValuePart]:
        keywords = filter(None, (keyword_of(call, attribute) for call in self.holders(rule, attribute, text)))
        found = [
            part
            for keyword in keywords
            for part in self.parts(keyword.value, shared=shared)
            if (text in texts_of(part.node) if isinstance(part.node, cst.List) else text_of(part.node) == text)
        ]
        if not found:
            raise NotEditableError(f"{text} is computed, or shared with another rule")
        return found

    def add_to_value(self, value: cst.BaseExpression, text: str, comments: Comments) -> list[Edit]:
        for node, conditional, _ in self.parts(value):
            if isinstance(node, cst.List) and not conditional:
                return [self.insert(node, text, comments)]
        if isinstance(value, cst.IfExp):
            return [edit for arm in (value.body, value.orelse) for edit in self.add_to_value(arm, text, comments)]
        entry = _list([], self.indent(value), text, comments)
        return [self.replacement(value, cst.BinaryOperation(entry, cst.Add(), value))]

    def add_attribute(self, call: cst.Call, name: str, value: cst.BaseExpression) -> Edit:
        arguments, index = Brackets(call), call.args.index(_argument_before(call, name))
        if callee(call) == "glob" and len(call.args) == 1 and not name_of(call.args[0]) and not arguments.owns_lines(0):
            deeper = [cst.Arg(indented(call.args[0].value)), argument(name, indented(value))]
            return self.replacement(call, one_per_line(call.with_changes(args=deeper), self.indent(call)))
        arguments.insert_after(index, argument(name, value))
        return self.replacement(call, arguments.node())

    def insert(self, node: cst.List, text: str, comments: Comments) -> Edit:
        """Inserts after the greatest entry that sorts before it: right in a list that is sorted in runs, or nearly."""
        entries, span = Brackets(node), self.span(node)
        lead = comment_start(self.data, line_start(self.data, span.start))
        order = ORDER_COMMENT.search(self.data, lead, self.span(node.elements[0]).start if node.elements else span.end)
        keys = [(sort_key(t), index) for index, t in enumerate(texts_of(node)) if t and sort_key(t) <= sort_key(text)]
        unsorted = order and order[1].lower() == b"do not sort"
        position = len(node.elements) if unsorted else max(keys, default=(0, -1))[1] + 1
        if not _has_line_per_entry(entries):
            return self._reprint(node, _list(node.elements, self.indent(node), text, comments, position))
        skip = 0 if position else len(entries.lines_above(0)) - self._own_comments(node.elements[0])
        entries.insert_line(position, cst.Element(string(text)), entries.indent(0), comments, skip)
        return self.replacement(node, entries.node())

    def remove(self, node: cst.List, text: str) -> Edit:
        """Removes each entry `text`, with its own comment and the blank line that set it apart."""
        entries = Brackets(node)
        kept = [element for element in node.elements if text_of(element.value) != text]
        if not kept:
            return self.replacement(node, cst.List([], lpar=node.lpar, rpar=node.rpar))
        if not _has_line_per_entry(entries):
            return self._reprint(node, _list(kept, self.indent(node)))
        for element in node.elements:
            if element not in kept:
                index = entries.items.index(element)
                above, below = entries.lines_above(index), entries.lines_above(index + 1)
                own = self._own_comments(element)
                ends_group = bool(below) or index + 1 == len(entries.items)
                blank_above = ends_group and own < len(above) and not above[-own - 1].comment
                blank_below = not blank_above and index == 0 and bool(below) and not below[0].comment
                entries.delete_line(index, own + blank_above, blank_below)
        return self.replacement(node, entries.node())

    def _own_comments(self, element: cst.BaseElement) -> int:
        """How many of the comment lines above an entry are about it alone."""
        lines = whole_lines(self.data, self.span(element.value))
        return self.data.count(b"\n", own_comment_start(self.data, lines), lines.start)

    def _reprint(self, node: cst.List, new: cst.BaseExpression) -> Edit:
        """Replaces a list that has no line for each entry. A comment after its closing bracket stays there."""
        if Brackets(node).has_comments():
            raise NotEditableError(f"the list at line {self.line(node)} mixes comments with several entries on a line")
        return self.replacement(node, new.with_changes(lpar=node.lpar, rpar=node.rpar))


def _has_line_per_entry(entries: Brackets) -> bool:
    return bool(entries.items) and all(map(entries.owns_lines, range(len(entries.items))))


def _list(
    elements: Sequence[cst.BaseElement],
    indent: str,
    text: str | None = None,
    comments: Comments = NO_COMMENTS,
    position: int = 0,
) -> cst.BaseExpression:
    """A list as buildifier prints it: the `elements`, and the entry `text` at `position`."""
    added = [] if text is None else [cst.Element(string(text))]
    if len(every := [*elements, *added]) == 1 and comments == NO_COMMENTS:
        return cst.List([cst.Element(every[0].value)])
    entries = Brackets(cst.List(elements))
    entries.lay_out(indent)
    for element in added:
        entries.insert_line(position, element, indent + INDENT, comments)
    return entries.node()


def _argument_before(call: cst.Call, attribute: str) -> cst.Arg:
    """The argument that a new attribute follows."""
    if not call.args:
        raise NotEditableError(f"{callee(call)}() has no arguments")
    earlier = [item for item in call.args if not (item.keyword or item.star) or _rank(name_of(item)) < _rank(attribute)]
    return (earlier or call.args)[-1]


def _rank(attribute: str) -> tuple[int, str]:
    if attribute in _FIRST_ATTRIBUTES:
        return _FIRST_ATTRIBUTES.index(attribute) - len(_FIRST_ATTRIBUTES), ""
    return (_LAST_ATTRIBUTES.index(attribute) + 1, "") if attribute in _LAST_ATTRIBUTES else (0, attribute)
