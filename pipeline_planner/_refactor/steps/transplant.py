"""Moves declarations from file to file. Their names and includes are left to `reconcile`."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import Span, decode, encode, line_start
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._model.declared import Symbol, declared_in, is_forward
from pipeline_planner._model.entities import Entity, Part, entities
from pipeline_planner._model.file_kinds import GENERATED_SUFFIX, HEADER_SUFFIXES
from pipeline_planner._model.includes import include_graph
from pipeline_planner._model.project import Project
from pipeline_planner._model.sources import cpp_files, outline, scans
from pipeline_planner._model.symbols import meant_by, symbols
from pipeline_planner._refactor.draft import Draft
from pipeline_planner._refactor.provenance import Text, joined
from pipeline_planner._refactor.steps.flags import USES_DEBUG_TYPE
from pipeline_planner._refactor.steps.neighbours import (
    guard_end,
    in_namespace,
    include_guard,
    licence_header,
    namespace_lines,
)
from pipeline_planner._refactor.steps.understood import require_understood
from pipeline_planner._syntax.cpp import code_edits
from pipeline_planner._syntax.cpp.include_edits import leading_includes
from pipeline_planner._syntax.cpp.namespaces import Namespace, Scope, split_name
from pipeline_planner._syntax.cpp.outline import Declaration
from pipeline_planner._syntax.cpp.scope_edits import is_conditional


class Transplant:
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
        data, leaving = self._draft.text(part.path), [p.declaration for p in self._removed[part.path]]
        start, end = code_edits.extent_with_banner(data, outline(self._project, part.path), part.declaration, leaving)
        text = data.part(start, end).edited(Edit(e.start - start, e.end - start, e.text) for e in edits)
        return text if text.endswith(b"\n") else text + b"\n"

    def comment_of(self, part: Part) -> Text:
        start = line_start(self._draft.text(part.path), part.declaration.span.start)
        return self._draft.excerpt(part.path, Span(min(part.declaration.extent.start, start), start))

    def insert(self, path: str, scope: Scope, texts: Sequence[tuple[Part, bytes]], at: int | None = None) -> None:
        """Puts the texts into namespace `scope` of `path`: `at` an offset, else before their first use, else last."""
        if not texts:
            return
        data, parts = self._draft.text(path), [part for part, _ in texts]
        self._arrivals[path] += parts
        body = joined(_in_anonymous_namespaces(texts))
        if at is None:
            at = self._before_first_use(path, scope, parts)
        if at is None and (block := self._last_block(path, scope)):
            at = code_edits.end_of(data, block)
        if at is None:
            opening, closing = namespace_lines(scope)
            at, body = guard_end(data) or len(data), opening + body + closing.lstrip(b"\n")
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
            spans = code_edits.removal_spans(data, outline(self._project, path), leaving)
            # Text may arrive where other text leaves.
            arriving = (e._replace(start=(at := _outside(e.start, spans)), end=at) for e in self._edits[path])
            self._edits[path] = [*arriving, *(Edit(*span) for span in spans)]
        for path, edits in self._edits.items():
            self._draft.edit(path, edits)
        for path in self._removed:
            self._delete_if_empty(path)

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
        return code_edits.above_heading(data, line_start(data, inner[0].opening.start) if inner else first.extent.start)

    def _last_block(self, path: str, scope: Scope) -> Namespace | None:
        blocks = outline(self._project, path).namespaces
        return next((block for block in reversed(blocks) if block.scope == scope and not block.anonymous), None)

    def _context(self, path: str, parts: Sequence[Part]) -> Iterator[Edit]:
        """Copies the macros, forward declarations and upstream's `using namespace` that the parts had before."""
        lines: dict[str, Text] = {}
        for origin in dict.fromkeys(part.path for part in parts if part.path != path):
            text = b" ".join(p.declaration.span.of(self._draft.text(origin)) for p in parts if p.path == origin)
            for name, span in (*self._macros_used(origin, text), *self._upstream_usings(origin)):
                lines.setdefault(name, self._draft.excerpt(origin, span))
        has = {define.name for define in scans(self._project)[path].defines} | dict(self._upstream_usings(path)).keys()
        missing = [text for name, text in lines.items() if name not in has]
        if missing := [*missing, *self._announcements(path, parts)]:
            data = self._draft.text(path)
            includes, blocks = leading_includes(data), outline(self._project, path).namespaces
            if includes:
                yield insertion(includes[-1].span.end, joined([b"\n", *missing]))
            else:
                yield insertion(line_start(data, blocks[0].opening.start) if blocks else 0, joined([*missing, b"\n"]))

    def _announcements(self, path: str, parts: Sequence[Part]) -> Iterator[Text]:
        """A header need not include the definition of a class that the parts knew only by name."""
        sees = symbols(self._project).scope_of(path).declarations
        arriving = {entity.qualified for part in parts if (entity := self._entities.of(part))}
        meant = (meant_by(use) for part in parts for use in self._entities.uses_in(part) if use.binding)
        announced: dict[str, Symbol] = {s[0].qualified: s[0] for s in meant if s and all(map(is_forward, s))}
        for name, symbol in announced.items() if path.endswith(HEADER_SUFFIXES) else ():
            if symbol.declaration and name not in arriving and not sees(name):
                opening, closing = namespace_lines(symbol.declaration.scope)
                line = self._draft.excerpt(symbol.path, symbol.declaration.extent)
                yield joined([opening.rstrip(b"\n"), b"\n", line, closing.lstrip(b"\n"), b"\n"])

    def _macros_used(self, origin: str, text: bytes) -> list[tuple[str, Span]]:
        data, words = self._draft.text(origin), set(re.findall(r"\w+", decode(text)))
        used = []
        for define in reversed(scans(self._project)[origin].defines):
            if define.name in words or (define.name == "DEBUG_TYPE" and words & USES_DEBUG_TYPE):
                used.append((define.name, define.span))
                words.update(re.findall(r"\w+", decode(define.span.of(data))))
        return used[::-1]

    def _upstream_usings(self, path: str) -> Iterator[tuple[str, Span]]:
        root = split_name(self._project.profile.tree.root_namespace)
        for part in self._entities.in_file(path):
            found = part.declaration
            is_upstream = all(use.binding is None for use in self._entities.uses_in(part))
            if found.kind == "using-namespace" and is_upstream and found.target != root[: len(found.target)]:
                yield "::".join(found.target), found.extent

    def _require_editable(self, part: Part) -> None:
        require_understood(self._project, part.path)
        if not part.declaration.understood:
            raise Refusal(RefusalKind.UNSUPPORTED, f"the declaration at {part} was not understood, so it is not edited")
        if is_conditional(self._draft.text(part.path), part.declaration.span.start):
            raise Refusal(RefusalKind.UNSUPPORTED, f"{part.declaration.name} is under an #if", [str(part)])

    def _delete_if_empty(self, path: str) -> None:
        project = self._draft.project
        idle = ("using", "using-namespace", "namespace-alias")
        has_code = any(
            d.kind not in idle and (d.defines or d.kind != "class") for d in outline(project, path).declarations
        )
        has_macros = path.endswith(HEADER_SUFFIXES) and len(scans(project)[path].defines) > 1
        if not (
            has_code or has_macros or any(i.spelled.endswith(GENERATED_SUFFIX) for i in include_graph(project).of(path))
        ):
            self._draft.delete(path)
            self._draft.step(f"Delete {project.profile.short(path)}", "nothing is left in it")


def create_cpp_file(draft: Draft, path: str, scope: Scope, like: str) -> None:
    """An empty header or source, with the licence of the file `like`. A source includes the header of its name."""
    graph = include_graph(draft.base)
    body = in_namespace("::".join(scope), "").replace("\n\n\n", "\n\n")
    if path.endswith(HEADER_SUFFIXES):
        guard = include_guard(graph.spelling(path))
        text = f"#ifndef {guard}\n#define {guard}\n\n{body}\n#endif // {guard}\n"
    else:
        text = f'#include "{graph.spelling(posixpath.splitext(path)[0])}.h"\n\n{body}'
    draft.create(path, encode(licence_header(draft.project, like) + text))


def namespace_of(project: Project, path: str) -> Scope:
    """The namespace that most of a file's declarations are in; for a new or empty file, its neighbours'."""
    if path in project and (own := _usual_namespace(project, [path])):
        return own
    directory = path
    while directory := posixpath.dirname(directory):
        below = [other for other in cpp_files(project) if other.startswith(f"{directory}/")]
        beside = [other for other in below if posixpath.dirname(other) == directory]
        headers = [other for other in beside or below if other.endswith(HEADER_SUFFIXES)]
        if usual := _usual_namespace(project, headers or beside):
            return usual
    return split_name(project.profile.tree.root_namespace)


def names_of(found: Iterable[Entity]) -> list[str]:
    return list(dict.fromkeys(entity.name for entity in found))


def _usual_namespace(project: Project, paths: Sequence[str]) -> Scope:
    root = split_name(project.profile.tree.root_namespace)
    votes: Counter[Scope] = Counter()
    for path, declared in declared_in(project, paths).items():
        written = [s.declaration.scope for s in declared.symbols if s.declaration and not is_forward(s)]
        generated = [split_name(s.qualified)[:-1] for s in declared.symbols if s.generated_from]
        blocks = sorted((block.scope for block in outline(project, path).namespaces), key=len)
        # What is written says where to write more; what is generated says what a directory is about.
        scopes = (written or generated if len(paths) == 1 else written + generated) or blocks[-1:]
        own = Counter(scope for scope in scopes if scope[: len(root)] == root)
        votes.update(scope for scope, _ in own.most_common(1))
    return next((scope for scope, _ in votes.most_common(1)), ())


def _in_anonymous_namespaces(texts: Sequence[tuple[Part, bytes]]) -> Iterator[bytes]:
    """The texts with a blank line after each, those from an anonymous namespace in one again."""
    is_open = False
    for part, text in texts:
        if part.declaration.anonymous != is_open:
            yield b"} // namespace\n\n" if is_open else b"namespace {\n\n"
            is_open = not is_open
        yield text + b"\n"
    if is_open:
        yield b"} // namespace\n\n"


def _outside(offset: int, spans: Iterable[Span]) -> int:
    return next((span.start for span in spans if span.covers(offset)), offset)
