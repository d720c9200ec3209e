"""Writes a new call as its neighbours are written: on the right op, and under a flag if one is asked for."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pipeline_planner._base.errors import InputError, Refusal, RefusalKind
from pipeline_planner._base.locations import encode
from pipeline_planner._base.naming import did_you_mean
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._model.cpp.sources import outline
from pipeline_planner._model.layout import root_namespace
from pipeline_planner._pipelines.catalog import FUNCTION_OP, MODULE_OP, KnownPass
from pipeline_planner._pipelines.flags import compiler_flags
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.steps import Setting
from pipeline_planner._profiles.pipelines import PipelineConventions
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.calls.builder_files import option_flag
from pipeline_planner._refactor.steps.calls.factories import Factory
from pipeline_planner._refactor.steps.calls.insertion_point import InsertionPoint
from pipeline_planner._refactor.steps.calls.named_calls import call_index
from pipeline_planner._refactor.steps.calls.schedule import Level, run_of
from pipeline_planner._refactor.steps.flags.renaming import require_free_flag
from pipeline_planner._syntax.cpp.pass_calls.chains import call_at, span_of
from pipeline_planner._syntax.cpp.pass_calls.copying import CopiedCalls
from pipeline_planner._syntax.cpp.pass_calls.variables import declared_names, parameters_of, type_of

_OPTION = """\
static llvm::cl::opt<bool> {variable}(
    "{flag}", llvm::cl::desc("Runs {name}."), llvm::cl::init(false));
"""


class Receiver(NamedTuple):
    """What a call is added to."""

    text: bytes
    method: bytes
    takes_constructor: bool
    level: Level


def receiver_for(draft: Draft, point: InsertionPoint, name: str, factory: Factory, op: str | None) -> Receiver:
    """A pass manager at the point that runs on `op`, on the pass's own op, or else on what its neighbour does."""
    wanted = _op_named(draft, op) if op else factory.op
    if factory.op not in ("", wanted):
        raise InputError(f"{name} runs only on {factory.op}, not on {wanted}")
    functions = _function_ops(draft) if factory.is_for_functions else set()
    if functions and wanted and wanted not in functions:
        raise InputError(f"{name} runs only on function-like ops, and {wanted} is not known to be one")
    receivers = list(_receivers(point))
    for receiver in receivers:
        ops = set(point.run.ops_at(receiver.level))
        if ops == {wanted} if wanted else not functions or ops <= functions:
            return receiver
    wanted = wanted or (FUNCTION_OP if functions else "")
    for receiver in (each for each in receivers if wanted and not each.takes_constructor and b"<" not in each.method):
        if (below := way_down(draft, point, receiver.level, wanted)) is not None:
            nests = b"".join(_nest(point, each) for each in below)
            head, _, last = nests.rpartition(b".nest")
            is_typed = last.startswith(b"<")
            text, method = (head, b".addNestedPass" + last[:-2]) if is_typed else (nests, b".addPass")
            return Receiver(receiver.text + text, method, False, (*receiver.level, *((each,) for each in below)))
    raise Refusal(RefusalKind.CALL, f"no pass manager {point.described} can run {name} on {wanted or 'anything'}")


def written_call(draft: Draft, receiver: Receiver, factory: Factory, condition: bytes) -> CopiedCalls:
    argument = factory.argument(receiver.takes_constructor)
    predicated = draft.base.profile.table(PipelineConventions).predicated_adds
    if condition and predicated and receiver.takes_constructor and receiver.method == b".addPass":
        link = encode(f".{predicated[0]}(") + condition + b", " + argument + b")"
    else:
        link = receiver.method + b"(" + argument + b")"
        if condition:
            return CopiedCalls(b"if (" + condition + b") {\n" + receiver.text + link + b";\n}")
    return CopiedCalls(receiver.text + link + b";", receiver.text, link)


def condition_for(draft: Draft, point: InsertionPoint, flag: str, name: str) -> tuple[bytes, list[Edit]]:
    """The C++ that reads a flag or a pipeline option at the point, and the edits that declare a new flag."""
    base, file, flag = draft.base, point.file, flag.lstrip("-")
    declarations = outline(base, file.path).declarations
    options = [
        each for each in declarations if option_flag(file.data, each) and each.span.end <= point.function.start_byte
    ]
    declared = compiler_flags(base, [file.path])
    for option in (each for each in options if option_flag(file.data, each) == flag):
        _require_boolean(next(each for each in declared if each.ref.name == flag))
        return encode(option.name), []
    readable = dict(_readable_fields(draft, point))
    if flag in readable:
        _require_boolean(readable[flag][0])
        return encode(readable[flag][1]), []
    if other := next((each for each in compiler_flags(base) if each.ref.name == flag), None):
        names = (
            ", ".join(sorted(s.ref.name for s in (*declared, *(s for s, _ in readable.values())) if s.type == "bool"))
            or "none"
        )
        reason = f"--{flag} cannot be read {point.described}; the flags and options that can are: {names}"
        raise Refusal(RefusalKind.CALL, reason, [str(other.location)])
    require_free_flag(base, flag)
    words = flag.removeprefix(_shared_prefix(flag)).split("-")
    variable = "cl" + "".join(word.capitalize() for word in words)
    if not variable.isidentifier() or any(each.name == variable for each in declarations):
        raise Refusal(RefusalKind.CONFLICT, f"the flag's variable cannot be called {variable} in {file.path}")
    text = encode(_OPTION.format(variable=variable, flag=flag, name=name))
    known = [*readable, *(option_flag(file.data, each) for each in options)]
    draft.step(
        f"Declare the flag --{flag}, which is off by default", f"there is no such flag yet{did_you_mean(flag, known)}"
    )
    if options:
        return encode(variable), [insertion(options[-1].extent.end, b"\n" + text)]
    builder = outline(base, file.path).declaration_at(point.function.start_byte)
    return encode(variable), [insertion(builder.extent.start if builder else point.function.start_byte, text + b"\n")]


def _shared_prefix(flag: str) -> str:
    """The part of a flag that names its tree and component, which variables leave out."""
    head, enable, _ = flag.partition("enable-")
    return head if enable else flag[: flag.find("-") + 1] if flag.count("-") > 1 else ""


def _require_boolean(setting: Setting) -> None:
    if setting.type != "bool":
        raise InputError(
            f"{setting.location}: --if takes a flag that is true or false, and {setting.ref.name} is not one"
        )


def _readable_fields(draft: Draft, point: InsertionPoint) -> Iterator[tuple[str, tuple[Setting, str]]]:
    """The options and flags that are fields of the function's parameters, by name, each with the C++ that reads it."""
    index, site = call_index(draft.base).by_site, point.neighbours[0].frames[len(point.prefix)]
    settings = pipelines(draft.base).symbolic(index[site].holder).settings if site in index else ()
    for setting in settings:
        *_, struct, field = ["", *setting.variable.split("::")]
        for parameter in parameters_of(point.function):
            if struct and type_of(parameter).rpartition("::")[2] == struct and declared_names(parameter):
                yield setting.ref.name, (setting, f"{declared_names(parameter)[0]}.{field}")


def _receivers(point: InsertionPoint) -> Iterator[Receiver]:
    """The neighbour's own first, then the variables in reach, then what the function's other calls make of those."""
    managers, file = list(point.managers()), point.file
    calls = [*filter(None, [point.anchor]), None, *point.own_calls()]
    for each in calls:
        if each is None:
            yield from (Receiver(m.name, b".addPass", m.takes_constructor, m.level) for m in managers)
            continue
        entry, (chain, link) = each
        if each == point.anchor or (chain.manager and file.text(chain.manager) in [m.name for m in managers]):
            method = encode(f".{link.method}") + file.quote(span_of(link.nest)) if link.nest else b".addPass"
            yield Receiver(file.quote(chain.receiver), method, link.takes_constructor, entry.level)


def _levels(draft: Draft) -> set[Level]:
    """Each way in which the tree nests ops, from the op of the pipeline."""
    runs = (run_of(draft.base, pipeline) for pipeline in pipelines(draft.base).all)
    return {((run.op,), *entry.level) for run in runs for entry in run.order}


def _function_ops(draft: Draft) -> set[str]:
    """`func.func`, and the ops that the tree nests on together with it."""
    return {FUNCTION_OP, *(op for level in _levels(draft) for ops in level if FUNCTION_OP in ops for op in ops)}


def _op_named(draft: Draft, name: str) -> str:
    """The op that a user named as the IR or as C++ does."""
    if "." not in name:
        namespace = root_namespace(draft.base)
        name = (
            pipelines(draft.base).catalog.anchor_of(KnownPass("", "", "tree", anchor=name, namespace=namespace)) or name
        )
    known = {MODULE_OP, FUNCTION_OP, *(op for level in _levels(draft) for ops in level for op in ops)}
    if not re.fullmatch(r"\w+(\.\w+)+", name):
        raise InputError(f"{name!r} is not the name of an op{did_you_mean(name, known)}")
    if name not in known:
        draft.warn(f"no pipeline runs a pass on {name} yet{did_you_mean(name, known)}")
    return name


def way_down(draft: Draft, point: InsertionPoint, level: Level, op: str) -> tuple[str, ...] | None:
    """The ops to nest on, from `level` to `op`. A nest visits only the ops directly below its own."""
    start, levels = point.run.ops_at(level), _levels(draft)
    ways = {
        (*(ops[0] for ops in each[low + 1 : high]), op)
        for each in levels
        for low in range(len(each))
        for high in range(low + 1, len(each))
        if each[low] == start and op in each[high]
    }
    is_new = not any(op in ops for each in levels for ops in each)
    return min(sorted(ways), key=len) if ways else (op,) if is_new and FUNCTION_OP not in start else None


def _nest(point: InsertionPoint, op: str) -> bytes:
    """Nests by the op's class where the file shows how to spell that, else by its name."""
    file = point.file
    for entry in (e for e in point.run.order if e.site.path == file.path and e.level[-1:] == ((op,),)):
        if (call := call_at(file, entry.site.offset)) and call.link.nest:
            return b".nest" + file.quote(span_of(call.link.nest)) + b"()"
    return b".nest<func::FuncOp>()" if op == FUNCTION_OP and b"func::FuncOp" in file.data else encode(f'.nest("{op}")')
