"""The frame around new code: licence, include guard and namespace, as the files beside it have them."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import chain, count

from pipeline_planner._base.locations import BYTE_ORDER_MARK, decode, encode
from pipeline_planner._edits.edit import Edit, apply_edits
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.macros import macros
from pipeline_planner._model.cpp.sources import scans
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._syntax.cpp.outline import Declaration

_OPENING_COMMENT = re.compile(rb"(?://(?!\s*[=-]{3})[^\n]*\n)+|/\*.*?\*/[ \t\r]*\n", re.DOTALL)
_YEARS = re.compile(rb"(?i)copyright\s+(?:\(c\)\s+)?(\d{4}(?:\s*[-,]\s*\d{4})*)")
_LEGAL = re.compile(rb"copyright|licen[cs]e|spdx", re.IGNORECASE)


def licence_header(project: Project, *paths: str | None) -> str:
    """The licence comment that the first of these files to have one opens with, for this year, and a blank line."""
    for path in filter(None, paths):
        found = _OPENING_COMMENT.match(project.read(path).removeprefix(BYTE_ORDER_MARK))
        if found and _LEGAL.search(found[0]):
            return decode(apply_edits(found[0], new_year(found[0]))).replace("\r\n", "\n").removesuffix("//\n") + "\n"
    return ""


def new_year(data: bytes) -> list[Edit]:
    """Puts this year into the copyright line that a new file has taken over from an old one."""
    opening = _OPENING_COMMENT.match(data)
    found = _YEARS.search(data, 0, opening.end()) if opening else None
    return [Edit(*found.span(1), b"%d" % date.today().year)] if found else []


def include_guard(spelled: str, ending: str = "_H_") -> str:
    """Names a header's guard: `A_B_PASSES_H_` for `a/b/Passes.h`."""
    return re.sub(r"\W", "_", spelled.rpartition(".")[0]).upper() + ending


def free_guard(project: Project, spelled: str) -> str:
    """The usual guard of a new header, with a number if a macro of the tree has that name."""
    guards = (include_guard(spelled, ending) for ending in chain(["_H_"], (f"_{n}_H_" for n in count(2))))
    return next(guard for guard in guards if guard not in macros(project).named)


def rename_guard(draft: Draft, header: str) -> None:
    """Gives a moved header the guard of its new path."""
    found = scans(draft.project).get(header)
    spelled = include_graph(draft.base).spelling(header)
    if found and found.guard and found.guard.rstrip("_") != include_guard(spelled).rstrip("_"):
        guard = encode(free_guard(draft.project, spelled))
        words = re.finditer(rb"\b%s\b" % encode(found.guard), draft.text(header))
        draft.edit(header, [Edit(*word.span(), guard) for word in words])


def in_namespace(namespace: str, body: str) -> str:
    return f"namespace {namespace} {{\n\n{body}\n}} // namespace {namespace}\n" if namespace else body


def as_private_as_before(declaration: Declaration, text: bytes) -> bytes:
    """A declaration's text, in an anonymous namespace if it comes from one."""
    return b"namespace {\n" + text + b"} // namespace\n" if declaration.anonymous else text


def guard_end(data: bytes) -> int | None:
    """Where the `#endif` that closes the file starts."""
    found = re.search(rb"^#endif[^\n]*\s*\Z", data, re.MULTILINE)
    return found.start() if found else None


def namespace_lines(scope: Sequence[str]) -> tuple[bytes, bytes]:
    """What `in_namespace` puts before and after a body, for text that must keep its provenance."""
    opening, _, closing = encode(in_namespace("::".join(scope), "\0")).partition(b"\0")
    return opening, closing
