"""The frame around new code: licence, include guard, includes and namespace, as the files beside it have them."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import chain, count

from pipeline_planner._base.locations import BYTE_ORDER_MARK, decode, encode
from pipeline_planner._edits.edit import Edit, apply_edits
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.macros import macros
from pipeline_planner._model.cpp.sources import scans
from pipeline_planner._model.layout import layout
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._syntax.cpp.edits.includes import add_includes
from pipeline_planner._syntax.cpp.edits.scopes import namespace_frame
from pipeline_planner._syntax.cpp.namespaces import split_name
from pipeline_planner._syntax.cpp.outline import Declaration

TITLE = re.compile(rb"//===-+ *(?P<name>[\w.-]+\.\w+)?(?P<about>.*?) *-*(?P<mode>\*- \S+ -\*-)?===//(?=\r?\n)")
"""The first line of a file in LLVM's style."""

_OPENING_COMMENT = re.compile(rb"(?://(?!\s*[=-]{3})[^\n]*\n)+|/\*.*?\*/[ \t\r]*\n", re.DOTALL)
_BELOW_TITLE = re.compile(rb"\r?\n(?://(?!===)[^\n]*\n)+//===-+===//\r?\n")
_YEARS = re.compile(rb"(?i)copyright\s+(?:\(c\)\s+)?(\d{4}(?:\s*[-,]\s*\d{4})*)")
_LEGAL = re.compile(rb"copyright|licen[cs]e|spdx", re.IGNORECASE)


def licence_header(project: Project, new_path: str, *paths: str | None) -> str:
    """The licence comment that the first of `paths` to have one opens with, for this year, and a blank line."""
    for path in filter(None, paths):
        data = project.read(path).removeprefix(BYTE_ORDER_MARK)
        title = TITLE.match(data)
        found = _BELOW_TITLE.match(data, title.end()) if title else _OPENING_COMMENT.match(data)
        if found and _LEGAL.search(found[0]):
            first = title_line(title, posixpath.basename(new_path) if title["name"] else "", "") if title else ""
            text = decode(apply_edits(found[0], new_year(found[0]))).replace("\r\n", "\n")
            return first + (text if title else text.removesuffix("//\n")) + "\n"
    return ""


def title_line(like: re.Match[bytes], name: str, about: str) -> str:
    """A title of the same width as the one that `TITLE` found."""
    ending = f"{decode(like['mode'] or b'')}===//"
    return (f"//===- {name}{about} -" if name else "//===-").ljust(len(like[0]) - len(ending), "-") + ending


def new_year(data: bytes) -> list[Edit]:
    """Puts this year into the copyright line that a new file has taken over from an old one."""
    opening = _OPENING_COMMENT.match(data)
    found = _YEARS.search(data, 0, opening.end()) if opening else None
    return [Edit(*found.span(1), b"%d" % date.today().year)] if found else []


def free_guard(project: Project, header: str) -> str:
    """The usual guard of a new header, with a number if a macro of the tree has that name."""
    start, _, ending = layout(project).guard(header).rpartition("_H")
    guards = (f"{start}{number}_H{ending}" for number in chain([""], (f"_{n}" for n in count(2))))
    return next(guard for guard in guards if guard not in macros(project).named)


def rename_guard(draft: Draft, header: str) -> None:
    """Gives a moved header the guard of its new path."""
    found = scans(draft.project).get(header)
    if found and found.guard and found.guard.rstrip("_") != layout(draft.base).guard(header).rstrip("_"):
        guard = encode(free_guard(draft.project, header))
        words = re.finditer(rb"\b%s\b" % encode(found.guard), draft.text(header))
        draft.edit(header, [Edit(*word.span(), guard) for word in words])


def guarded(guard: str, body: str) -> str:
    return f"#ifndef {guard}\n#define {guard}\n\n{body}\n#endif // {guard}\n"


def include_edits(
    draft: Draft, path: str, headers: Iterable[str] = (), upstream: Iterable[str] = (), own: str | None = None
) -> list[Edit]:
    """Adds includes of the tree's headers and of upstream's. The one that is spelled `own` stays at the top."""
    graph = include_graph(draft.project)
    comments = dict(map(graph.upstream_line, upstream))
    return add_includes(draft.text(path), [*(graph.spelling(h, path) for h in headers), *comments], own, comments)


def in_namespace(project: Project, namespace: str, body: str) -> str:
    opening, closing = namespace_frame(split_name(namespace), nested=layout(project).nests_namespaces)
    return f"{decode(opening)}\n\n{body}\n{decode(closing)}\n" if namespace else body


def as_private_as_before(declaration: Declaration, text: bytes) -> bytes:
    """A declaration's text, in an anonymous namespace if it comes from one."""
    return b"namespace {\n" + text + b"} // namespace\n" if declaration.anonymous else text


def guard_end(data: bytes) -> int | None:
    """Where the `#endif` that closes the file starts."""
    found = re.search(rb"^#endif[^\n]*\s*\Z", data, re.MULTILINE)
    return found.start() if found else None


def namespace_lines(project: Project, scope: Sequence[str]) -> tuple[bytes, bytes]:
    """What `in_namespace` puts before and after a body, for text that must keep its provenance."""
    opening, _, closing = encode(in_namespace(project, "::".join(scope), "\0")).partition(b"\0")
    return opening, closing
