"""`rename-pass`: gives a pass another name, and another flag if asked.

def FooPass : Pass<"a-foo">          ->   def BarPass : Pass<"a-bar">
Foo.cpp: GEN_PASS_DEF_FOOPASS        ->   Bar.cpp: GEN_PASS_DEF_BARPASS
Passes.cpp: addPass(createFooPass)   ->   Passes.cpp: addPass(createBarPass)
test/foo.mlir: --a-foo               ->   test/bar.mlir: --a-bar
"""

import posixpath

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import encode
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import files_mentioning
from pipeline_planner._model.passes.convention import convention_of
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.passes.names import REGISTER_ALL, macros_of
from pipeline_planner._model.project import Project
from pipeline_planner._model.tablegen.generated import generated_header
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.finish import finish, require_refactorable
from pipeline_planner._refactor.engine.plan import Plan
from pipeline_planner._refactor.requests.rename_pass import RenamePass
from pipeline_planner._refactor.steps.cpp.new_files import rename_guard
from pipeline_planner._refactor.steps.cpp.understood import required_source
from pipeline_planner._refactor.steps.flags.renaming import rename_flags
from pipeline_planner._refactor.steps.passes.documentation import warn_of_pass_pages
from pipeline_planner._refactor.steps.passes.records import rename_record
from pipeline_planner._refactor.steps.passes.renaming import (
    pass_name,
    rename_generated,
    rename_in_cpp,
    require_free_name,
    source_name,
)
from pipeline_planner._refactor.steps.tests.lit_tests import rename_tests


def rename_pass(project: Project, request: RenamePass, trial: bool = False) -> Plan:
    require_refactorable(project)
    pass_, name = pass_index(project).find(request.old), request.name
    name = name if name == pass_.name else pass_name(name, pass_index(project).in_component(pass_.component))
    flag = request.flag or pass_.flag
    if (name, flag) == (pass_.name, pass_.flag):
        raise InputError(f"{name} has that name already; give another, or a new --flag")
    if flag and not pass_.flag:
        raise InputError(f"{pass_.name} has no flag to rename")
    draft = Draft(project)
    if name != pass_.name:
        _rename(draft, pass_, name)
    rename_flags(draft, {pass_.flag: flag})
    warn_of_pass_pages(draft, [pass_.definition.path] if name != pass_.name else [])
    title = f"Rename {pass_.name} to {name}" if name != pass_.name else f"Rename {pass_.flag} to {flag}"
    return finish(draft, title, request.allow, trial)


def _rename(draft: Draft, pass_: Pass, name: str) -> None:
    source = required_source(pass_)
    require_free_name(draft.base, pass_.component, pass_.namespace, name)
    if not pass_.hand_written:
        rename_record(draft, pass_, name)
        rename_generated(draft, pass_, pass_.namespace, name)
        draft.step(f"Rename the record {pass_.name} to {name}", "TableGen names the factory and base class after it")
    users = include_graph(draft.base).includers(generated_header(draft.base, pass_.definition.path))
    paths = [
        pass_.source,
        pass_.header,
        *(p for p in files_mentioning(draft.base, *macros_of(pass_.name)) if p in users),
    ]
    rename_in_cpp(draft, pass_, pass_.namespace, name, filter(None, paths))
    _rename_source(draft, pass_, source, name)
    rename_tests(draft, pass_, name)


def _rename_source(draft: Draft, pass_: Pass, source: str, name: str) -> None:
    """A file that is about more than the pass keeps its name."""
    index, new = pass_index(draft.base), posixpath.join(posixpath.dirname(source), source_name(pass_, name))
    is_registry = any(word in bytes(draft.text(source)) for word in (encode(REGISTER_ALL), b"PassPipelineRegistration"))
    if new == source or len(index.in_source(source)) > 1 or is_registry:
        return
    if new in draft:
        draft.warn(f"{new} exists, so {posixpath.basename(source)} keeps its name")
    else:
        draft.move(source, new)
        draft.step(f"Rename {posixpath.basename(source)} to {posixpath.basename(new)}", "it follows the pass")
        _rename_header(draft, pass_, new)


def _rename_header(draft: Draft, pass_: Pass, source: str) -> None:
    """Where each pass has a header, that is named like its source."""
    convention = convention_of(draft.base, pass_.component)
    if convention and convention.header_for_each and pass_.header == convention.header_for(pass_.source or ""):
        draft.move(pass_.header, header := convention.header_for(source))
        rename_guard(draft, header)
