"""Edits that take declarations out of a file, put them into one, or change its namespace."""

import re
from collections.abc import Collection, Iterator

from pipeline_planner._base.locations import Span, encode, indentation, line_end, line_start, starts_line, whole_lines
from pipeline_planner._edits.edit import Edit
from pipeline_planner._syntax.cpp.edits.scopes import namespace_frame
from pipeline_planner._syntax.cpp.namespaces import Namespace, Scope
from pipeline_planner._syntax.cpp.outline import Declaration, Outline
from pipeline_planner._syntax.cpp.scan import read_directives
from pipeline_planner._syntax.cpp.text import blank, blank_comments_and_strings, closing_bracket, with_blank_line

_BANNER = re.compile(rb"^//\s?[=-]{3}[^\n]*\n(?://[^\n]*\n)*?//\s?[=-]{3}[^\n]*\n(?:[ \t]*\r?\n)?", re.MULTILINE)
_LINT_REGION = re.compile(rb"(?m)^[ \t]*// *NOLINTBEGIN[^\n]*\n")
_SPECIFIER = re.compile(rb"\b(?:static|inline)\s+")


def removal_spans(data: bytes, found: Outline, declarations: Collection[Declaration]) -> list[Span]:
    """Finds what is deleted with these declarations: their lines, and the banners, `#if` lines and namespaces left
    empty."""
    extents = [extent_with_banner(data, found, declaration, declarations) for declaration in declarations]
    spans = _joined(data, extents)
    for whole, frame in sorted(_frames(data, found).items(), key=lambda each: each[0].end - each[0].start):
        if any(whole.covers(span.start) for span in spans) and not whole.of(blank(data, [*spans, *frame])).strip():
            spans = _joined(data, [*spans, whole])
    return [with_blank_line(data, span) for span in spans]


def _frames(data: bytes, found: Outline) -> dict[Span, list[Span]]:
    """The lines of each `#if` and namespace that can be deleted when it is empty, with the parts that are not its
    content."""
    frames: dict[Span, list[Span]] = {}
    for block in found.namespaces:
        largest = max(found.namespaces, key=lambda each: len(each.scope))
        # The file's main namespace stays, for the code that may arrive.
        if not block.names or block.scope[:1] != largest.scope[:1]:
            whole = whole_lines(data, Span(block.opening.start, block.closing + 1))
            frames[whole] = [block.opening, Span(block.closing, _whole(data, block).end)]
    for branch in read_directives(data).conditionals:
        frames[branch.whole] = [*branch.directives, Span(line_start(data, branch.whole.end - 1), branch.whole.end)]
    return frames


def extent_with_banner(data: bytes, found: Outline, first: Declaration, leaving: Collection[Declaration]) -> Span:
    """A declaration's lines, with the banner above it if every declaration under that banner is leaving."""
    banners = list(_BANNER.finditer(data))
    above = next((banner for banner in banners if banner.end() == first.extent.start), None)
    if above is None:
        return _without_shared_comment(data, found, first, leaving)
    end = next((banner.start() for banner in banners if banner.start() > above.start()), len(data))
    section = (other for other in found.declarations if above.end() <= other.span.start < end)
    has_generated = b".inc" in data[above.end() : end]
    return (
        first.extent
        if has_generated or any(d not in leaving for d in section)
        else Span(above.start(), first.extent.end)
    )


def banners(data: bytes) -> list[Span]:
    """The framed headings of a file's sections."""
    return [Span(*banner.span()) for banner in _BANNER.finditer(data)]


def empty_banners(data: bytes) -> list[Span]:
    """The banners under which another banner, the end of a namespace or the end of the file follows at once."""
    found = banners(data)
    starts = {banner.start for banner in found}
    ends = ((banner, len(data) - len(data[banner.end :].lstrip())) for banner in found)
    return [banner for banner, end in ends if end in starts or data[end : end + 1] in (b"", b"}")]


def empty_lint_regions(data: bytes) -> list[Span]:
    """Each NOLINTBEGIN line that its NOLINTEND follows at once, with that one."""
    pattern = _LINT_REGION.pattern + rb"\s*// *NOLINTEND[^\n]*\n"
    return [Span(*found.span()) for found in re.finditer(pattern, data)]


def _without_shared_comment(data: bytes, found: Outline, first: Declaration, leaving: Collection[Declaration]) -> Span:
    """A declaration's lines, without a comment that heads a list of declarations of which some stay."""
    start, end, stays = line_start(data, first.span.start), first.extent.end, False
    if opening := _LINT_REGION.search(data, first.extent.start, start):  # it stays with its NOLINTEND
        return Span(opening.end(), end)
    for other in (other for other in found.declarations if other.span.start >= first.span.end):
        if other.span.start != end + len(indentation(data, other.span.start)) or (
            other.body and other.kind != "variable"
        ):
            break
        end, stays = other.extent.end, stays or other not in leaving
    is_own = re.search(rb"\b%s\b|^\s*///" % re.escape(encode(first.name)), data[first.extent.start : start])
    return Span(start, first.extent.end) if stays and first.extent.start < start and not is_own else first.extent


def code_of(data: bytes, declaration: Declaration) -> list[bytes]:
    """Returns a declaration's words, which are equal for two declarations that differ only in layout."""
    return declaration.span.of(data).split()


def end_of(data: bytes, namespace: Namespace) -> int:
    """Where to put something last in the namespace."""
    return line_start(data, namespace.closing) if starts_line(data, namespace.closing) else namespace.closing


def above_heading(data: bytes, offset: int) -> int:
    """Returns `offset`, or the start of the banner that stands directly above it."""
    return next((banner.start() for banner in _BANNER.finditer(data, 0, offset) if banner.end() == offset), offset)


def rename_namespace(data: bytes, found: Outline, old: Scope, new: Scope, nested: bool = False) -> list[Edit] | None:
    """Puts what the file has in `old` into `new`. None if enclosing blocks hold other code and so cannot change."""
    edits = []
    for block in (n for n in found.namespaces if n.names and n.scope[: len(old)] == old and _opens(n, old)):
        outer = block
        for parent in _parents(found, block):
            if _remainder(data, parent.body, [_whole(data, outer)]).strip():
                break
            outer = parent
        kept = outer.scope[: len(outer.scope) - len(outer.names)]
        if new[: len(kept)] != kept or len(new) == len(kept):
            return None
        frame = namespace_frame((*new[len(kept) :], *block.scope[len(old) :]), nested=nested)
        closing = Span(block.closing, _whole(data, outer).end)
        ending = b"\n" if closing.of(data).endswith(b"\n") else b""
        edits.append(Edit(outer.opening.start, block.opening.end, frame[0]))
        edits.append(Edit(*closing, frame[1] + ending))
    return edits


def forward_declaration(data: bytes, type_: Declaration) -> bytes:
    """Writes a forward declaration: `template <typename T> class Box;` for the definition of that class."""
    code = blank_comments_and_strings(data)
    head = code[type_.span.start : specifier_place(data, type_)]
    keyword: bytes = re.findall(rb"\b(?:class|struct|union)\b", code[type_.span.start : type_.name_offset])[-1]
    return re.sub(rb"\s*=[^,>]*", b"", head) + keyword + b" " + encode(type_.name) + b";"


def specifiers(data: bytes, function: Declaration) -> list[Span]:
    """Finds a function's `static` and `inline`."""
    code = blank_comments_and_strings(data)
    return [Span(*found.span()) for found in _SPECIFIER.finditer(code, function.span.start, function.name_offset)]


def specifier_place(data: bytes, declaration: Declaration) -> int:
    """Finds where to insert `static` or `inline`: after any template header and attributes."""
    head = blank_comments_and_strings(data)[declaration.span.start : declaration.name_offset]
    position = 0
    if head.startswith(b"template"):
        depth = 0
        for bracket in re.finditer(rb"[<>]", head):
            depth += 1 if bracket[0] == b"<" else -1
            if depth == 0:
                position = bracket.end()
                break
    lead = re.compile(rb"\s*(?:\[\[.*?\]\]\s*)*", re.DOTALL).match(head, position)
    return declaration.span.start + (lead.end() if lead else position)


def parameter_list(data: bytes, function: Declaration) -> Span:
    """Finds a function's parameter list, with its parentheses."""
    code = blank_comments_and_strings(data)
    opening = code.index(b"(", function.name_offset + len(function.name))
    return Span(opening, (closing_bracket(code, opening) or opening) + 1)


def default_arguments(data: bytes, function: Declaration) -> Iterator[Span]:
    """Each ` = value` in the parameter list."""
    parameters = parameter_list(data, function)
    code = blank_comments_and_strings(data)
    depth, start = 0, None
    for token in re.compile(rb"->|[][(){}<>,]|\s*=").finditer(code, *parameters):
        depth += (token[0] in b"([{<") - (token[0] in b")]}>")
        if token[0].endswith(b"=") and depth == 1 and start is None:
            start = token.start()
        elif start is not None and (depth == 0 or (depth == 1 and token[0] == b",")):
            yield Span(start, token.start())
            start = None


def _opens(namespace: Namespace, scope: Scope) -> bool:
    return len(namespace.scope) - len(namespace.names) < len(scope)


def _parents(found: Outline, block: Namespace) -> list[Namespace]:
    return [n for n in reversed(found.namespaces) if n.names and n.body.covers(block.opening.start)]


def _whole(data: bytes, namespace: Namespace) -> Span:
    rest = data[namespace.closing + 1 : line_end(data, namespace.closing)]
    only_comment = not rest.strip() or rest.lstrip(b"; \t").startswith((b"//", b"/*"))
    return Span(namespace.opening.start, namespace.closing + 1 + len(rest) * only_comment)


def _remainder(data: bytes, whole: Span, holes: list[Span]) -> bytes:
    starts = [whole.start, *(hole.end for hole in holes)]
    ends = [*(hole.start for hole in holes), whole.end]
    return b"".join(data[start:end] for start, end in zip(starts, ends, strict=True))


def _joined(data: bytes, spans: list[Span]) -> list[Span]:
    """Sorts spans, and joins those that only blank lines separate."""
    joined: list[Span] = []
    for span in sorted(spans):
        if joined and not data[joined[-1].end : span.start].strip():
            joined[-1] = Span(joined[-1].start, max(span.end, joined[-1].end))
        else:
            joined.append(span)
    return joined
