"""Keeps the old names of renamed flags working.

cl::opt<bool> clFoo("new");      ->   ... and cl::alias clFooAlias("old", cl::aliasopt(clFoo));
binder.opt<bool>("new", foo);    ->   ... and binder.opt<bool>("old", foo, Deprecated("use --new instead"));
a pass or a pipeline "new"       ->   ... and a pipeline "old" that warns, and runs it with the options given
"""

import re
from collections import defaultdict
from collections.abc import Mapping

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import encode, indentation, line_end
from pipeline_planner._base.naming import listed
from pipeline_planner._edits.edit import insertion
from pipeline_planner._model.components import components
from pipeline_planner._model.cpp.sources import files_mentioning
from pipeline_planner._model.cpp.symbols import symbols
from pipeline_planner._model.file_kinds import CPP_SUFFIXES, SOURCE_SUFFIXES
from pipeline_planner._model.flags.mentions import mentions_of
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._profiles.pipelines import PipelineConventions
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.flags.definitions import FlagDefinition, definitions_in
from pipeline_planner._refactor.steps.flags.renaming import REGISTER_ALIAS
from pipeline_planner._refactor.steps.options.batch import EditBatch
from pipeline_planner._refactor.steps.options.parameters import fresh_name
from pipeline_planner._refactor.steps.options.session import level_defaults
from pipeline_planner._refactor.steps.options.structs import with_comment
from pipeline_planner._syntax.cpp.parsed import Node, parts, text_of
from pipeline_planner._syntax.cpp.pass_calls import layout
from pipeline_planner._syntax.cpp.pass_calls.chains import CallFile, body_of, concatenated, descendants, span_of

_ALIAS_FUNCTION = f"""\
/// Lets `oldFlag` run the pass or pipeline that is now called `newFlag`.
static void {REGISTER_ALIAS}(StringRef oldFlag, StringRef newFlag) {{
  registerPassPipeline(
      oldFlag, ("Deprecated; use --" + newFlag + " instead.").str(),
      [=](OpPassManager &passManager, StringRef options,
          function_ref<LogicalResult(const Twine &)> errorHandler) {{
        llvm::errs() << "warning: --" << oldFlag << " is deprecated; use --"
                     << newFlag << " instead\\n";
        const PassRegistryEntry *entry = PassInfo::lookup(newFlag);
        if (!entry) {{
          entry = PassPipelineInfo::lookup(newFlag);
        }}
        return entry ? entry->addToPipeline(passManager, options, errorHandler)
                     : errorHandler(newFlag + " is not registered");
      }},
      [](auto) {{}});
}}

"""
_REGISTRATION = re.compile(r"registerPasses\(\);|(?:static )?(?:mlir::)?Pass(?:Pipeline)?Registration<")


def keep_old_flags(draft: Draft) -> None:
    """Adds an alias for each flag that the draft has renamed. No flag may be renamed afterwards."""
    batch, registered = EditBatch(draft), defaultdict[str, dict[str, str]](dict)
    for old, new in draft.renamed_flags.items():
        paths = dict.fromkeys(m.path for m in mentions_of(draft.project, [new]) if draft.project.is_modelled(m.path))
        sources = [path for path in paths if path.endswith(CPP_SUFFIXES)]
        owner = pass_index(draft.project).by_flag.get(new)
        found = [each for path in sources for each in definitions_in(batch.file(path)) if each.flag == new]
        if found and not owner:
            _add_after(batch, found[0].file, found[0].statement, _option_alias(batch, found[0], old))
        else:
            registered[_registering_file(batch, new, owner.definition.path if owner else "", sources)][old] = new
    for path, renames in registered.items():
        _register_aliases(batch, batch.file(path), renames)
    batch.apply()
    if draft.renamed_flags:
        names = listed(draft.renamed_flags)
        draft.step(f"Keep {names} as deprecated", "scripts outside this repository go on working")


def bound_alias(project: Project, callee: bytes, field: str, old: str, new: str, rest: bytes) -> bytes:
    """A binder's call that ties the flag `old` to the field of `new`. `rest` is more arguments, each after a comma."""
    marker = project.profile.table(PipelineConventions).deprecation
    known = [symbol for symbol in symbols(project).named(marker) if symbol.kind == "class"] if marker else []
    warning = f', ::{known[0].qualified}("use --{new} instead")' if known else ""
    return callee + encode(f'("{old}", {field}{warning}, {_description(new)}') + rest + b");"


def _option_alias(batch: EditBatch, definition: FlagDefinition, old: str) -> bytes:
    file, new = definition.file, definition.flag
    if not definition.is_bound:
        if definition.statement.type != "declaration":
            raise definition.refusal("is a member of a class, so it gets no alias; rename it without --deprecate")
        name = fresh_name(file, file.root, f"{definition.variable}Alias")
        target = f"llvm::cl::aliasopt({definition.variable})"
        return encode(f'static llvm::cl::alias {name}("{old}", {_description(new)}, {target});')
    if level_defaults(definition.statement) or definition.kind not in ("opt", "list"):
        cause = "takes part in optimisation levels, which would override what an alias sets"
        raise definition.refusal(f"{cause}; decide whether to rename it without --deprecate")
    dropped = [definition.modifier(name) for name in ("desc", "Hidden", "Required")]
    rest = concatenated(b", " + file.quote(span_of(n)) for n in definition.arguments[2:] if n not in dropped)
    callee = file.quote(span_of(parts(parts(definition.statement)[0])[0]))
    field = text_of(definition.arguments[1])
    return bound_alias(batch.draft.project, callee, field, old, new, rest + b", llvm::cl::Hidden")


def _description(new: str) -> str:
    return f'llvm::cl::desc("Deprecated; use --{new} instead.")'


def _registering_file(batch: EditBatch, flag: str, record: str, naming: list[str]) -> str:
    """The source that registers the passes beside a pass's record, or else the one that registers a pipeline."""
    project = batch.draft.project
    home = components(project).of
    registering = files_mentioning(project, "registerPasses", "PassRegistration", "PassPipelineRegistration")
    for path in (path for path in registering if (home(path) == home(record) if record else path in naming)):
        if path.endswith(SOURCE_SUFFIXES) and _registration(batch.file(path)):
            return path
    reason = f"it is not known where {flag} is registered, so its old name cannot be; go on without --deprecate"
    raise Refusal(RefusalKind.UNSUPPORTED, reason, filter(None, [record]))


def _registration(file: CallFile) -> tuple[Node, Node] | None:
    """The first statement of a function that registers passes or a pipeline, with that function."""
    functions = (node for node in descendants(file.root) if node.type == "function_definition")
    statements = ((statement, function) for function in functions for statement in parts(body_of(function)))
    return next((found for found in statements if _REGISTRATION.match(text_of(found[0]))), None)


def _register_aliases(batch: EditBatch, file: CallFile, renames: Mapping[str, str]) -> None:
    registration = _registration(file)
    assert registration
    statement, function = registration
    if encode(REGISTER_ALIAS) not in file.data:
        batch.add(file.path, insertion(with_comment(file, function).start, encode(_ALIAS_FUNCTION)))
    calls = "\n  ".join(f'{REGISTER_ALIAS}("{old}", "{new}");' for old, new in renames.items())
    _add_after(batch, file, statement, encode(calls))


def _add_after(batch: EditBatch, file: CallFile, statement: Node, text: bytes) -> None:
    if layout.next_line(file.data, statement.end_byte) is None:
        batch.add(file.path, insertion(statement.end_byte, b"\n  " + text + b"\n"))
    else:
        indent = indentation(file.data, statement.start_byte)
        batch.add(file.path, insertion(line_end(file.data, statement.end_byte), indent + text + b"\n"))
