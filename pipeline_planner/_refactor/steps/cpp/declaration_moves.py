"""Moves declarations from file to file. Their names and includes are left to `reconcile`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import Span, encode, line_start
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._model.cpp.declared import Part, Symbol, is_forward
from pipeline_planner._model.cpp.entities import Entity, entities
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import outline, scans
from pipeline_planner._model.cpp.symbols import meant_by, symbols
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.layout import layout, root_namespace
from pipeline_planner._model.upstream.lookup import announcements_behind, upstream_declares
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.provenance import Text, joined
from pipeline_planner._refactor.steps.cpp.new_files import (
    free_guard,
    guard_end,
    guarded,
    in_namespace,
    licence_header,
)
from pipeline_planner._refactor.steps.cpp.understood import require_understood
from pipeline_planner._syntax.cpp.conditionals import Conditional, enclosing
from pipeline_planner._syntax.cpp.edits import declarations as declaration_edits
from pipeline_planner._syntax.cpp.edits.conditions import under_conditions
from pipeline_planner._syntax.cpp.edits.includes import below_includes
from pipeline_planner._syntax.cpp.edits.scopes import in_namespace_block, namespace_change
from pipeline_planner._syntax.cpp.namespaces import Scope, common_scope, split_name
from pipeline_planner._syntax.cpp.outline import Declaration
from pipeline_planner._syntax.cpp.text import comment_above


class DeclarationMover:
    """Collects edits against the draft as it stands, and makes them all at `commit`. Make new files before this."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._project = draft.project
        self._entities = entities(self._project)
        self._removed: dict[str, list[Part]] = defaultdict(list)
        self._edits: dict[str, list[Edit]] = defaultdict(list)
        self._arrivals: dict[str, list[Part]] = defaultdict(list)

    def remove(self, parts: Iterable[Part]) -> None:
        for part in parts:
            self._require_editable(part)
            self._removed[part.path].append(part)

    def text_of(self, part: Part, edits: Iterable[Edit] = ()) -> Text:
        """The declaration with its comment. Call it after `remove`, so that a banner left empty comes along."""
        self._require_editable(part)
        data, (start, end) = self._draft.text(part.path), self._lines_of(part)
        text = data.part(start, end).edited(Edit(e.start - start, e.end - start, e.text) for e in edits)
        return text if text.endswith(b"\n") else text + b"\n"

    def comment_of(self, part: Part) -> Text:
        start = line_start(self._draft.text(part.path), part.declaration.span.start)
        first = max(part.declaration.extent.start, self._lines_of(part).start)
        return self._draft.excerpt(part.path, Span(min(first, start), start))

    def _lines_of(self, part: Part) -> Span:
        leaving = [other.declaration for other in self._removed[part.path]]
        found = outline(self._project, part.path)
        return declaration_edits.extent_with_banner(self._draft.text(part.path), found, part.declaration, leaving)

    def insert(self, path: str, scope: Scope, texts: Sequence[tuple[Part, bytes]], at: int | None = None) -> None:
        """Puts the texts into namespace `scope` of `path`: `at` an offset, else before their first use, else last."""
        if not texts:
            return
        data, parts = self._draft.text(path), [part for part, _ in texts]
        self._arrivals[path] += parts
        body = joined(self._framed(texts))
        found, conditionals = outline(self._project, path), scans(self._project)[path].conditionals
        if at is None:
            at = self._before_first_use(path, scope, parts)
        if at is None:
            at = end_of_code(self._draft, path, scope)
        if branches := enclosing(conditionals, at):
            at = comment_above(data, branches[0].whole.start)
        blocks = [block for block in found.namespaces if block.opening.end <= at <= block.closing]
        opening, closing = namespace_change(blocks, scope)
        body = joined([opening, b"\n", body, closing, b"\n" * (at < len(data))]) if opening else body
        after_blank = not data[line_start(data, max(at - 1, 0)) : at].strip()
        self._edits[path].append(insertion(at, body if after_blank else b"\n" + body))

    def first_code(self, path: str, scope: Scope) -> int | None:
        found = outline(self._project, path).declarations
        return self._above_first(path, scope, (d for d in found if not d.kind.startswith("using")))

    def commit(self) -> None:
        for path, parts in self._arrivals.items():
            self._edits[path][:0] = self._context(path, parts)
        for path, parts in self._removed.items():
            data, leaving = self._draft.text(path), [part.declaration for part in parts]
            spans = declaration_edits.removal_spans(data, outline(self._project, path), leaving)
            # Text may arrive where other text leaves.
            arriving = (e._replace(start=(at := _outside(e.start, spans)), end=at) for e in self._edits[path])
            self._edits[path] = [*arriving, *(Edit(*span) for span in spans)]
        for path, edits in self._edits.items():
            self._draft.edit(path, edits)
        for path in [path for path, parts in self._removed.items() if parts]:
            delete_if_empty(self._draft, path)

    def _before_first_use(self, path: str, scope: Scope, parts: Collection[Part]) -> int | None:
        arriving = {self._entities.of(part) for part in parts}
        known = [entity for entity in arriving if entity and (entity.is_private or path.endswith(HEADER_SUFFIXES))]
        users = [use.owner for e in known for use in self._entities.users(e) if use.path == path and use.owner]
        return self._above_first(path, scope, users)

    def _above_first(self, path: str, scope: Scope, declarations: Iterable[Declaration]) -> int | None:
        """A place directly in `scope`, above the first of the declarations that lie within it."""
        first = min((d for d in declarations if d.scope[: len(scope)] == scope), key=lambda d: d.span, default=None)
        if first is None:
            return None
        data, blocks = self._draft.text(path), outline(self._project, path).namespaces
        inner = [n for n in blocks if n.body.covers(first.span.start) and (n.anonymous or len(n.scope) > len(scope))]
        return declaration_edits.above_heading(
            data, line_start(data, inner[0].opening.start) if inner else first.extent.start
        )

    def _framed(self, texts: Sequence[tuple[Part, bytes]]) -> Iterator[bytes]:
        """The texts with a blank line after each, under the `#if` and in the anonymous namespace that each had."""
        unique = {(part.path, part.declaration.span): (part, text) for part, text in reversed(texts)}
        for is_anonymous, run in groupby(reversed(unique.values()), lambda each: each[0].declaration.anonymous):
            yield b"namespace {\n\n" if is_anonymous else b""
            placed = ((self._draft.text(part.path), self._branches(part), text) for part, text in run)
            yield from under_conditions(placed, Text.part, gap=b"\n")
            yield b"} // namespace\n\n" if is_anonymous else b""

    def _branches(self, part: Part) -> Sequence[Conditional]:
        return enclosing(scans(self._project)[part.path].conditionals, part.declaration.span.start)

    def _context(self, path: str, parts: Sequence[Part]) -> Iterator[Edit]:
        """Copies the forward declarations and upstream's `using namespace` that the parts had before."""
        has = {(d.scope, d.target) for d in outline(self._project, path).declarations if d.kind == "using-namespace"}
        directives = {
            (d.declaration.scope, d.declaration.target): d
            for p in parts
            if p.path != path
            for d in self._upstream_directives(p)
        }
        missing = [
            in_namespace_block(self._needed_scope(scope, target), self._draft.excerpt(origin, directive.extent))
            for (scope, target), (origin, directive) in directives.items()
            if (scope, target) not in has
        ]
        if missing := [*missing, *self._forward_declarations(path, parts)]:
            at, is_below = below_includes(self._draft.text(path))
            yield insertion(at, joined([b"\n", *missing] if is_below else [*missing, b"\n"]))

    def _forward_declarations(self, path: str, parts: Sequence[Part]) -> Iterator[bytes]:
        """Writes the forward declarations that moved code needs. A header need not include the definition of a class
        that the parts knew only by name."""
        sees = symbols(self._project).scope_of(path).declarations
        arriving = {entity.qualified for part in parts if (entity := self._entities.of(part))}
        uses = (use for part in parts for use in self._entities.uses_in(part))
        meant = (meant_by(use) if use.binding else announcements_behind(self._project, use) for use in uses)
        forward_declared: dict[str, Symbol] = {s[0].qualified: s[0] for s in meant if s and all(map(is_forward, s))}
        for name, symbol in forward_declared.items() if path.endswith(HEADER_SUFFIXES) else ():
            if symbol.declaration and name not in arriving and not sees(name):
                line = self._draft.excerpt(symbol.path, symbol.declaration.extent)
                yield in_namespace_block(symbol.declaration.scope, line) + b"\n"

    def _upstream_directives(self, part: Part) -> Iterator[Part]:
        """Each `using namespace` of upstream's through which the part may find a name."""
        root, found = split_name(root_namespace(self._project)), part.declaration
        names = {use.reference.parts[0] for use in self._entities.uses_in(part) if not use.symbols and not use.binding}
        for other in self._entities.in_file(part.path):
            directive = other.declaration
            if (
                directive.kind != "using-namespace"
                or directive.span > found.span
                or directive.target == root[: len(directive.target)]
            ):
                continue
            homes = ["::".join((*directive.scope[:n], *directive.target)) for n in range(len(directive.scope) + 1)]
            answers = (
                upstream_declares(self._project, part.path, f"{home}::{name}") for home in homes for name in names
            )
            if all(use.binding is None for use in self._entities.uses_in(other)) and any(
                a is not False for a in answers
            ):
                yield other

    def _needed_scope(self, scope: Scope, target: Scope) -> Scope:
        """The namespace of upstream's that a directive in `scope` must stay in for `target` to be found."""
        outer = common_scope(scope, split_name(root_namespace(self._project))[:-1])
        return () if target[0] in (*outer[:1], "llvm", "std") else outer

    def _require_editable(self, part: Part) -> None:
        require_understood(self._project, part.path)
        if not part.declaration.understood:
            raise Refusal(RefusalKind.UNSUPPORTED, f"the declaration at {part} was not understood, so it is not edited")
        if self._branches(part) != enclosing(
            scans(self._project)[part.path].conditionals, part.declaration.span.end - 1
        ):
            raise Refusal(RefusalKind.UNSUPPORTED, f"an #if holds only a part of {part.declaration.name}", [str(part)])


def end_of_code(draft: Draft, path: str, scope: Scope) -> int:
    """The end of the file's last unconditional block of that namespace, or else of the file."""
    data, scan = draft.text(path), scans(draft.project)[path]
    blocks = (b for b in outline(draft.project, path).namespaces if not enclosing(scan.conditionals, b.closing))
    if block := next((b for b in reversed(list(blocks)) if b.scope == scope and not b.anonymous), None):
        return declaration_edits.end_of(data, block)
    return (guard_end(data) if scan.guard else None) or len(data)


def delete_if_empty(draft: Draft, path: str) -> None:
    project = draft.project
    idle = () if path.endswith(HEADER_SUFFIXES) else ("using", "using-namespace", "namespace-alias")
    has_code = any(d.kind not in idle and (d.defines or d.kind != "class") for d in outline(project, path).declarations)
    scan = scans(project)[path]
    has_macros = path.endswith(HEADER_SUFFIXES) and any(define.name != scan.guard for define in scan.defines)
    has_text = any(not include.spelled.endswith(HEADER_SUFFIXES) and not include.angled for include in scan.includes)
    if not (has_code or has_macros or has_text):
        draft.delete(path)
        draft.step(f"Delete {project.profile.short(path)}", "nothing is left in it")


def create_cpp_file(draft: Draft, path: str, scope: Scope, like: str) -> None:
    """An empty header or source, with the licence of the file `like`. A source includes the header of its name."""
    text = in_namespace(draft.base, "::".join(scope), "").replace("\n\n\n", "\n\n")
    if path.endswith(HEADER_SUFFIXES):
        text = guarded(free_guard(draft.project, path), text)
    elif header := next((each for each in layout(draft.project).headers_of(path) if each in draft), None):
        text = f'#include "{include_graph(draft.base).spelling(header, path)}"\n\n{text}'
    like = like if like in draft else draft.new_path(like) or ""
    draft.create(path, encode(licence_header(draft.project, path, like) + text))


def names_of(found: Iterable[Entity]) -> list[str]:
    return list(dict.fromkeys(entity.name for entity in found))


def _outside(offset: int, spans: Iterable[Span]) -> int:
    return next((span.start for span in spans if span.covers(offset)), offset)
