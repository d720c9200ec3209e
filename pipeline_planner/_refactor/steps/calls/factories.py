"""How to write a new call of a pass: its factory, and the header that declares it."""

from typing import NamedTuple

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import encode
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.symbols import symbols
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.upstream.requirements import reached_by, unconditional_includes
from pipeline_planner._pipelines.catalog import KnownPass, upstream_anchor, upstream_factories, upstream_with_defaults
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.calls.builder_files import call_file
from pipeline_planner._refactor.steps.calls.named_calls import call_index
from pipeline_planner._refactor.steps.cpp.new_files import include_edits
from pipeline_planner._syntax.cpp.parsed import Node, declared_name, parts
from pipeline_planner._syntax.cpp.pass_calls.chains import CallFile, call_at, descendants, span_of
from pipeline_planner._syntax.cpp.pass_calls.variables import use_of


class Factory(NamedTuple):
    name: bytes
    takes_no_parameters: bool  # one with default arguments cannot be handed to a nest by its name
    op: str = ""  # the op that its pass is bound to, by its name in the IR
    is_for_functions: bool = False  # whether its pass is bound to the interface of function-like ops
    header: str = ""  # upstream's; `finish` finds the tree's own

    def argument(self, as_constructor: bool) -> bytes:
        if not as_constructor:
            return self.name + b"()"
        return self.name if self.takes_no_parameters else b"[] { return " + self.name + b"(); }"


class _Precedent(NamedTuple):
    """A call in the tree that gives the factory no arguments."""

    file: CallFile
    name: Node
    is_constructor: bool


def factory_of(draft: Draft, flag: str, file: CallFile) -> Factory:
    """The factory of the tree's or upstream's pass, as `file` has to write it."""
    base = draft.base
    own = next((found for found in pass_index(base).all if found.step_name == flag), None)
    precedents = sorted(_precedents(draft, flag), key=lambda each: each.file.path != file.path)
    factory = _own_factory(draft, own, precedents) if own else _upstream_factory(draft, flag, file, precedents)
    anchor = own.anchor if own else upstream_anchor(flag)
    known = KnownPass(flag, "", "tree", anchor=anchor, namespace=own.namespace if own else "mlir")
    return factory._replace(
        op=pipelines(base).catalog.anchor_of(known),
        is_for_functions=anchor.endswith("FunctionOpInterface"),
        takes_no_parameters=factory.takes_no_parameters or any(each.is_constructor for each in precedents),
    )


def include_header(draft: Draft, path: str, header: str, why: str) -> None:
    """Includes one of upstream's headers, unless the file has it."""
    if header and header not in reached_by(draft.base, unconditional_includes(draft.base, path)):
        own = include_graph(draft.base).spelling(f"{path.rpartition('.')[0]}.h")
        draft.edit(path, include_edits(draft, path, upstream=[header], own=own))
        draft.step(f"Include {header} in {draft.base.profile.short(path)}", why)


def _own_factory(draft: Draft, pass_: Pass, precedents: list[_Precedent]) -> Factory:
    is_generated = not (pass_.hand_written or pass_.constructor)
    declared = symbols(draft.base).named(f"::{pass_.factory}") if pass_.factory and not is_generated else []
    is_plain = is_generated or any(each.declaration and not each.declaration.signature for each in declared)
    if not pass_.factory or not (is_plain or precedents or pass_.constructor.replace(" ", "").endswith("()")):
        reason = (
            f"{pass_.name} has no factory that can be called without arguments, so its call has to be written by hand"
        )
        raise Refusal(RefusalKind.CALL, reason, [str(pass_.definition)])
    return Factory(encode(f"::{pass_.factory}"), is_plain)


def _upstream_factory(draft: Draft, flag: str, file: CallFile, precedents: list[_Precedent]) -> Factory:
    """The tree's own calls and its submodule know the factory's name at this revision, which the table may not."""
    catalog, table = pipelines(draft.base).catalog, upstream_factories()
    if precedents and precedents[0].file.path == file.path:
        return Factory(file.quote(span_of(precedents[0].name)), False)
    called = [named.name for each in precedents if (named := declared_name(each.name))]
    checked_out = [word for word, known in catalog.submodule.items() if known.flag == flag]
    listed = [word for word in table if (known := catalog.upstream(word)) and known.flag == flag]
    word = next(iter(called or checked_out or listed), "")
    if word in table:
        name, header = table[word]
        namespace = name.rpartition("::")[0]
        is_habit = bool(namespace) and encode(f"{namespace}::") in file.data.replace(
            encode(f"mlir::{namespace}::"), b""
        )
        return Factory(
            encode(name if is_habit else f"mlir::{name}"), word not in upstream_with_defaults(), header=header
        )
    if precedents:
        return Factory(precedents[0].file.quote(span_of(precedents[0].name)), False)
    reason = f"it is not known which header declares the factory of {flag}; write one call of it by hand"
    raise Refusal(RefusalKind.UNSUPPORTED, reason)


def _precedents(draft: Draft, flag: str) -> list[_Precedent]:
    sites = [call.site for call in call_index(draft.base).by_name.get(flag, [])]
    files, found = {path: call_file(draft, path) for path in {site.path for site in sites}}, []
    for path, offset in sites:
        argument = call.link.arguments[-1] if (call := call_at(files[path], offset)) else None
        if argument and argument.type in ("identifier", "qualified_identifier"):
            found += [_Precedent(files[path], argument, True)] if _is_factory(argument) else []
        elif argument:
            calls = [node for node in descendants(argument) if node.type == "call_expression"]
            if len(calls) == 1 and not parts(parts(calls[0])[-1]) and _is_factory(parts(calls[0])[0]):
                found.append(_Precedent(files[path], parts(calls[0])[0], False))
    return found


def _is_factory(name: Node) -> bool:
    named = declared_name(name) if name.type != "field_expression" else None
    return named is not None and named.name.startswith("create") and use_of(name).declaration is None
