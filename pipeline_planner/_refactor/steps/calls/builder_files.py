"""A pipeline's source file in a draft: its calls, and the declarations that only that file can see."""

import textwrap
from collections.abc import Collection, Iterable, Iterator
from functools import cache

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.graphs import reachable
from pipeline_planner._base.locations import Location, Span, decode, line_at
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._model.cpp.macros import macros
from pipeline_planner._model.cpp.sources import cpp_settings, files_mentioning, outline
from pipeline_planner._model.cpp.symbols import NameUse, meant_by, symbols
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._syntax.cpp.edits.declarations import specifier_place
from pipeline_planner._syntax.cpp.namespaces import Scope, read_braces, scope_at
from pipeline_planner._syntax.cpp.outline import Declaration
from pipeline_planner._syntax.cpp.parsed import Node, declared_name, parts
from pipeline_planner._syntax.cpp.parsing import mask, parse_cpp
from pipeline_planner._syntax.cpp.pass_calls.chains import (
    CallFile,
    ChainedCall,
    ancestors,
    call_at,
    function_at,
    string_of,
)
from pipeline_planner._syntax.cpp.pass_calls.cutting import tidied
from pipeline_planner._syntax.cpp.pass_calls.effects import effects_of
from pipeline_planner._syntax.cpp.pass_calls.unused import MAYBE_UNUSED, is_optional
from pipeline_planner._syntax.cpp.pass_calls.variables import declarator_of
from pipeline_planner._syntax.cpp.settings import CppSettings

_OPTION_CLASSES = ("opt", "list", "bits")
_OUTSIDE_MODIFIERS = frozenset({"location", "callback"})  # through which an option reaches code that does not name it
_LONGEST_QUOTE = 60


def call_file(draft: Draft, path: str) -> CallFile:
    """The file as it stands now. Later edits to the draft do not show in it."""
    text = draft.text(path)
    return _parsed(draft.base, path, text)._replace(quote=lambda span: text.part(*span))


def quoted(file: CallFile, node: Node) -> str:
    """Quotes code for a message."""
    return f"`{textwrap.shorten(decode(file.text(node)), _LONGEST_QUOTE, placeholder=' ...')}`"


def location_in(file: CallFile, offset: int) -> Location:
    return Location(file.path, line_at(file.data, offset))


def required_call(file: CallFile, offset: int) -> ChainedCall:
    if call := call_at(file, offset):
        return call
    raise _not_understood(file, offset)


def required_function(file: CallFile, offset: int) -> Node:
    if (function := function_at(file, offset)) and not function.has_error:
        return function
    raise _not_understood(file, offset)


def option_flag(data: bytes, declaration: Declaration) -> str:
    """The flag that a `cl::opt` declares; empty for any other declaration."""
    text = bytes(declaration.span.of(data))
    nodes = parts(parse_cpp(text, CppSettings()).root_node) if declaration.kind == "variable" and b"cl" in text else []
    type_ = declared_name(nodes[0].child_by_field_name("type")) if nodes else None
    if type_ is None or type_.qualifier[-1:] != ("cl",) or type_.name not in _OPTION_CLASSES:
        return ""
    declarator = declarator_of(nodes[0], declaration.name)
    arguments = parts(declarator.child_by_field_name("value")) if declarator else []
    return next(filter(None, map(string_of, arguments)), "")


def private_declarations(project: Project, path: str, spans: Iterable[Span]) -> list[Declaration]:
    """What the code in `spans` needs, directly or not, of the things that no header declares; in the file's order."""
    uses = [use for use in symbols(project).bindings(path) if use.symbols and all(s.path == path for s in use.symbols)]
    declarations = outline(project, path).declarations

    def needed_in(span: Span) -> list[Declaration]:
        meant = {key for use in uses if span.covers(use.reference.start) for key in _meant(use)}
        return [d for d in declarations if _key(d) in meant and not d.qualifier]

    found = set(reachable((d for span in spans for d in needed_in(span)), lambda d: needed_in(d.span)))
    return [declaration for declaration in declarations if declaration in found]


def drop_if_unused(draft: Draft, path: str, names: Collection[str]) -> set[str]:
    """Deletes those of these private declarations that nothing uses and that have no other effect, and marks those
    that only some builds use. Returns the names that are gone."""
    if not names:
        return set()
    project, file = draft.project, call_file(draft, path)
    named = [found for found in outline(project, path).declarations if found.name in names]
    uses = [use for use in symbols(project).bindings(path) if any(s.path == path for s in use.symbols)]
    places = {found: [use.reference.start for use in uses if _key(found) in _meant(use)] for found in named}
    unused = [found for found in named if _is_removable(project, file, found)]

    def outside(found: Declaration) -> list[int]:
        return [offset for offset in places[found] if not any(other.span.covers(offset) for other in unused)]

    while used := list(filter(outside, unused)):
        unused = [found for found in unused if found not in used]
    edits = tidied(file.data, [Edit(*extent) for extent in {found.extent for found in unused}])
    for found in (found for found in named if found not in unused):
        is_warned_of = found.internal and found.kind in ("function", "variable") and not option_flag(file.data, found)
        is_marked = MAYBE_UNUSED.strip() in found.span.of(file.data)
        if is_warned_of and not is_marked and all(is_optional(file, found.span.start, at) for at in outside(found)):
            edits.append(insertion(specifier_place(file.data, found), MAYBE_UNUSED))
        if found.kind == "variable" and not outside(found) and (effect := _effect_of(file, found)):
            place, cause = draft.location(path, found.name_offset), f"{quoted(file, effect)} may have another effect"
            draft.warn(f"{place}: nothing reads {found.name} any more; it stays, since {cause}")
    draft.edit(path, dict.fromkeys(edits))
    return set(names) - {found.name for found in named if found not in unused}


def delete_declarations(draft: Draft, path: str, declarations: Iterable[Declaration]) -> None:
    draft.edit(path, tidied(draft.text(path), [Edit(*found.extent) for found in declarations]))


def _parsed(base: Project, path: str, data: bytes) -> CallFile:
    root = parse_cpp(bytes(data), cpp_settings(base)).root_node
    namespaces = cache(lambda: read_braces(mask(bytes(data), cpp_settings(base)).code).namespaces)

    def definitions(name: Node) -> list[tuple[CallFile, Node]]:
        named = declared_name(name)
        if named is None or path not in base:
            return []
        spelled = "::".join((*named.qualifier, named.name))
        found = symbols(base).resolve(path, scope_at(namespaces(), name.start_byte), spelled)
        return [
            each for qualified in dict.fromkeys(s.qualified for s in found) for each in _bodies(base, qualified, path)
        ]

    return CallFile(path, data, root, lambda span: span.of(data), definitions, lambda word: _macros_naming(base, word))


def _bodies(base: Project, qualified: str, user: str) -> Iterator[tuple[CallFile, Node]]:
    """The definitions of a function as the file `user` sees it; for a class, of its constructors and destructor."""
    name = qualified.rpartition("::")[2]
    for each in (qualified, f"{qualified}::{name}", f"{qualified}::~{name}"):
        for symbol in symbols(base).named(f"::{each}"):
            found, path = symbol.declaration, symbol.path
            if found is None or (found.internal and path != user and not path.endswith(HEADER_SUFFIXES)):
                continue
            for own in (own for own in (found, *found.children) if own.kind == "function" and own.body):
                if own.name.removeprefix("~") == name:
                    file = _original(base, path)
                    yield from ((file, node) for node in filter(None, [function_at(file, own.span.end - 1)]))


@query
def _original(base: Project, path: str) -> CallFile:
    return _parsed(base, path, base.read(path))


def _macros_naming(base: Project, word: str) -> set[str]:
    return macros(base).leading_to([word]) if word else set()


def _is_removable(project: Project, file: CallFile, found: Declaration) -> bool:
    """Whether a declaration can be deleted. It cannot if it shares its statement, has an effect, or may be declared
    `extern` in another file."""
    others = (other for other in outline(project, file.path).declarations if other.span == found.span)
    is_linked = found.kind in ("function", "variable") and not found.internal and "const" not in found.specifiers
    mentioning = (path for path in files_mentioning(project, found.name) if path != file.path) if is_linked else ()
    is_shared = any(
        not d.defines and d.name == found.name for p in mentioning for d in outline(project, p).declarations
    )
    return all(other == found for other in others) and not is_shared and not _effect_of(file, found)


def _effect_of(file: CallFile, found: Declaration) -> Node | None:
    """What initialising a variable may do besides. Registering an option's flag does not count."""
    leaf = file.root.descendant_for_byte_range(found.name_offset, found.name_offset + 1)
    statement = next((outer for outer in ancestors(leaf) if outer.type == "declaration"), None) if leaf else None
    if found.kind != "variable" or statement is None:
        return None
    effects = [effect.node for effect in effects_of(file, statement)]
    if option_flag(file.data, found):
        effects = [n for n in effects if (callee := declared_name(parts(n)[0])) and callee.name in _OUTSIDE_MODIFIERS]
    return next(iter(effects), None)


def _key(declaration: Declaration) -> tuple[str, Scope, tuple[str, ...]]:
    """The same for a declaration and its definition, and not for overloads."""
    return declaration.name, declaration.scope, declaration.signature


def _meant(use: NameUse) -> set[tuple[str, Scope, tuple[str, ...]]]:
    via = use.binding.via if use.binding else ()
    return {_key(symbol.declaration) for symbol in (*meant_by(use), *via) if symbol.declaration}


def _not_understood(file: CallFile, offset: int) -> Refusal:
    reason = "the code that adds this pass was not understood, so it is not edited"
    return Refusal(RefusalKind.UNSUPPORTED, reason, [str(location_in(file, offset))])
