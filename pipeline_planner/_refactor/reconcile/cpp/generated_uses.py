"""C++ names in TableGen files other than those of passes. They reach the compiler through generated code, whose
scope is not modelled, so they are matched by spelling."""

import re

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import decode, encode
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.build.targets import tablegen_outputs
from pipeline_planner._model.cpp.declared import Symbol
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import file_index, query
from pipeline_planner._model.queries.inputs import Files
from pipeline_planner._model.tablegen.units import tablegen_includes
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.reconcile.cpp.tracing import Tracer
from pipeline_planner._refactor.steps.cpp.new_files import include_edits
from pipeline_planner._syntax.cpp.references import names_in
from pipeline_planner._syntax.cpp.scan import read_words
from pipeline_planner._syntax.cpp.text import blank

_PROSE = re.compile(rb'//[^\n]*|let\s+(?:summary|description)\s*=\s*(?:\[\{.*?\}\]|"[^\n]*)', re.DOTALL)
_CUSTOM = re.compile(rb"\bcustom<\s*(\w+)\s*>")
_NATIVE_TRAIT = re.compile(rb'Native\w*Trait<\s*"\Z')


@query
def generated_words(project: Project, path: str) -> frozenset[str]:
    """The words of the TableGen files behind the generated code that `path` includes."""
    words = project.facts_of(_read_generated_words, _tablegen_behind(project, path))
    return frozenset(word for text in words.values() for word in decode(text).split())


def _read_generated_words(data: bytes) -> bytes:
    """An assembly format's `custom<Name>` calls `parseName` and `printName`."""
    return read_words(data) + b"".join(
        b"parse%s print%s " % (name, name) for name in sorted(set(_CUSTOM.findall(data)))
    )


def reconcile_generated_uses(draft: Draft) -> None:
    """Respells moved names in TableGen, and includes their new header wherever the generated code is compiled."""
    _supply_generated_patterns(draft)
    tracer = Tracer(draft)
    moves = [(old, new) for old in tracer.displaced if old.declaration for new in tracer.follow(old)[:1]]
    if not moves:
        return
    words = file_index(draft.base, _read_generated_words, Files((".td",)))
    for old, new in dict.fromkeys(moves):
        for td_file in (path for path, text in words.items() if f" {old.name} ".encode() in text and path in draft):
            compiled_in = _compiled_in(draft.base, td_file, old)
            if compiled_in and (_respell(draft, td_file, old, new) | _is_custom_directive(draft, td_file, old, new)):
                _include(draft, compiled_in, new, td_file)


def _supply_generated_patterns(draft: Draft) -> None:
    """Gives a file with generated rewrite patterns the includes of a header that it loses, since the ops that those
    patterns name are not traced."""
    base, short = draft.base, draft.base.profile.short
    graph, outputs = include_graph(base), tablegen_outputs(base)
    for header in sorted(h for h in draft.changes().removed if h.endswith(HEADER_SUFFIXES) and not draft.new_path(h)):
        offered = [include for include in graph.of(header) if include.header not in outputs and not include.conditional]
        for old in sorted(graph.dependents(header)):
            included = [include.header for include in graph.of(old) if include.header]
            has_patterns = any(outputs[each].defines_patterns for each in included if each in outputs)
            if not (header in included and has_patterns and (path := draft.new_path(old))):
                continue
            now = include_graph(draft.project)
            kept = (draft.new_path(include.header) for include in offered if include.header)
            headers = [each for each in kept if each and each not in now.reached(path)]
            upstream = [i.spelled for i in offered if not i.header and i.spelled not in now.upstream(path)]
            draft.edit(path, include_edits(draft, path, headers, upstream))
            for added in (*headers, *upstream):
                why = f"its generated patterns may need it, and had it through {short(header)}"
                draft.step(f"Include {short(added)} in {short(path)}", why)


def _respell(draft: Draft, td_file: str, old: Symbol, new: Symbol) -> bool:
    """Whether the file names the symbol."""
    data = draft.text(td_file)
    code = blank(data, (prose.span() for prose in _PROSE.finditer(data)))
    spans = []
    for name in names_in(code):
        length = name.parts.index(old.name) + 1 if old.name in name.parts else 0
        if length and f"::{old.qualified}".endswith("::" + "::".join(name.parts[:length])):
            is_bare_word = len(name.parts) == 1 and not name.called and not old.name[0].isupper()
            spans += [] if is_bare_word else [(name.start, name.offsets[length - 1] + len(old.name))]
    if spans and new.qualified != old.qualified:
        if trait := next((start for start, _ in spans if _NATIVE_TRAIT.search(data, 0, start)), None):
            reason = f"TableGen takes the trait {old.name} from its namespace, so that and its name must stay"
            raise Refusal(RefusalKind.BINDING, reason, [str(draft.location(td_file, trait))])
        draft.edit(td_file, [Edit(start, end, encode(f"::{new.qualified}")) for start, end in spans])
        draft.step(f"Write ::{new.qualified} in {draft.base.profile.short(td_file)}", "its generated code names it")
    return bool(spans)


def _is_custom_directive(draft: Draft, td_file: str, old: Symbol, new: Symbol) -> bool:
    """Whether an assembly format calls the function. Nothing can qualify or rename that call."""
    uses = (
        use
        for use in _CUSTOM.finditer(draft.text(td_file))
        if old.name in (f"parse{decode(use[1])}", f"print{decode(use[1])}")
    )
    if (use := next(uses, None)) is None:
        return False
    home = new.qualified.removesuffix(new.name)
    if new.name != old.name or not old.qualified.startswith(home):
        reason = f"an assembly format calls {old.name}, and would not find {new.qualified}"
        raise Refusal(RefusalKind.BINDING, reason, [str(draft.location(td_file, use.start()))])
    return True


def _include(draft: Draft, paths: list[str], symbol: Symbol, td_file: str) -> None:
    short = draft.base.profile.short
    for path in filter(None, map(draft.new_path, paths)):
        graph = include_graph(draft.project)
        if symbol.path not in graph.reached(path):
            draft.edit(path, include_edits(draft, path, [symbol.path]))
            why = f"the code generated from {short(td_file)} names {symbol.name}"
            draft.step(f"Include {short(symbol.path)} in {short(path)}", why)


def _compiled_in(project: Project, td_file: str, symbol: Symbol) -> list[str]:
    """The files that include the code generated from `td_file` and could see `symbol`, the lowest first."""
    graph = include_graph(project)
    users = (
        path for path in {symbol.path, *graph.dependents(symbol.path)} if td_file in _tablegen_behind(project, path)
    )
    return sorted(users, key=lambda path: (len(graph.reached(path)), path))


def _tablegen_behind(project: Project, path: str) -> set[str]:
    outputs = (tablegen_outputs(project).get(include.header or "") for include in include_graph(project).of(path))
    roots = {output.td_file for output in outputs if output and "pass" not in " ".join(output.options)}
    closures = (file for root in roots for file in tablegen_includes(project).closure(root))
    return {file for file in closures if any(file.rpartition("/")[0] == root.rpartition("/")[0] for root in roots)}
