"""Creates a component for passes. Its build files are left to `reconcile_builds`."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import decode, encode, indentation
from pipeline_planner._edits.edit import insertion
from pipeline_planner._model.components import Component, components
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import files_mentioning, scans
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._profiles.lifecycle import Lifecycle
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.calls.builder_files import call_file
from pipeline_planner._refactor.steps.cpp.new_files import in_namespace, include_guard, licence_header
from pipeline_planner._syntax.cpp.parsed import Node, declared_name, parts
from pipeline_planner._syntax.cpp.pass_calls import layout
from pipeline_planner._syntax.cpp.pass_calls.chains import CallFile, body_of, descendants, plain_call
from pipeline_planner._syntax.cpp.scan import live_directives

_TABLEGEN = """\
#ifndef {guard}
#define {guard}

include "mlir/Pass/PassBase.td"

#endif // {guard}
"""
_HEADER = """\
#ifndef {guard}
#define {guard}

#include "mlir/Pass/Pass.h"

{body}
#endif // {guard}
"""
_DECLARATIONS = """\
#define GEN_PASS_DECL
#include "{generated}"{pragma}

void {register}();
"""
_REGISTRATION = """\
namespace {{
#define GEN_PASS_REGISTRATION
#include "{generated}"{pragma}
}} // namespace

void {register}() {{ registerPasses(); }}
"""


class NewComponent(NamedTuple):
    component: Component
    namespace: str
    tablegen: str
    header: str
    source: str
    register: str  # the unqualified function that registers its passes


def component_named(project: Project, name: str) -> Component:
    """The component that a user wants to create, named from the source root or the repository root."""
    name = project.profile.short(project.profile.tree.aliases.get(name, name).rstrip("/"))
    if not all(_is_identifier(word) and word[0] != "_" for word in name.split("/")):
        raise InputError(f"{name!r} cannot name a component: use a path below the source root, such as Codegen/Foo")
    return components(project).at(project.profile.from_source_root(name))


def create_component(draft: Draft, component: Component, like: Component, namespace: str = "") -> NewComponent:
    """Writes Passes.td, Passes.h and Passes.cpp in the manner of the component `like`, and registers the passes."""
    base, index = draft.base, pass_index(draft.base)
    namespace = namespace.removeprefix("::") or index.namespace(component)
    if not all(map(_is_identifier, namespace.split("::"))):
        raise InputError(f"{namespace!r} is not a C++ namespace")
    tablegen, header, source = (f"{component.directory}/Passes.{suffix}" for suffix in ("td", "h", "cpp"))
    new = NewComponent(
        component, namespace, tablegen, header, source, f"register{registration_name(base, component)}Passes"
    )
    licence = licence_header(base, index.header(like), index.tablegen_file(like))
    spelled = include_graph(base).spelling(header)
    names = {"generated": f"{spelled}.inc", "pragma": _pragma(base, index.header(like)), "register": new.register}
    declarations = in_namespace(namespace, _DECLARATIONS.format(**names))
    texts = {
        tablegen: _TABLEGEN.format(guard=include_guard(spelled, _guard_ending(base, index.tablegen_file(like)))),
        header: _HEADER.format(guard=include_guard(spelled), body=declarations),
        source: f'#include "{spelled}"\n\n' + in_namespace(namespace, _REGISTRATION.format(**names)),
    }
    for path, text in texts.items():
        draft.create(path, encode(licence + text))
    draft.step(f"Create {component.name} with Passes.td, Passes.h and Passes.cpp", f"in namespace {namespace}")
    _register(draft, new, index.namespace(like))
    return new


def registration_name(project: Project, component: Component) -> str:
    """The last words of a component's path that no other component's registration is named after."""
    words = [word[0].upper() + word[1:] for word in component.topic.split("/")]
    names = ["".join(words[start:]) for start in reversed(range(len(words)))]
    return next((name for name in names if not files_mentioning(project, f"register{name}Passes")), names[-1])


def _register(draft: Draft, new: NewComponent, neighbour: str) -> None:
    profile = draft.base.profile
    path = profile.from_source_root(profile.table(Lifecycle).registration_file)
    file = call_file(draft, path) if path in draft else None
    calls = list(_registering_calls(file)) if file else []
    if not (file and calls):
        draft.warn(f"nothing calls {new.register}() yet: call it where the tools register their passes")
        return
    beside = [call for call in calls if call[1] and f"::{neighbour}".endswith(f"::{call[1]}")] or calls
    statement = beside[-1][0]
    text = indentation(file.data, statement.start_byte) + encode(f"::{new.namespace}::{new.register}();\n")
    gap = layout.next_line(file.data, statement.end_byte)
    draft.edit(path, [insertion(gap, text) if gap else insertion(statement.end_byte, b"\n" + text)])
    draft.step(f"Call {new.register} in {posixpath.basename(path)}", "a flag works only once its pass is registered")


def _registering_calls(file: CallFile) -> Iterator[tuple[Node, str]]:
    """Each statement `a::registerX();` that runs whenever its function does, with its qualifier."""
    for function in (node for node in descendants(file.root) if node.type == "function_definition"):
        for statement in parts(body_of(function)):
            called = declared_name(plain_call(statement))
            is_conditional = called and layout.conditionals(file.data, function.start_byte, statement.start_byte)
            if called and called.name.startswith("register") and not is_conditional:
                yield statement, "::".join(called.qualifier)


def _is_identifier(word: str) -> bool:
    return word.isascii() and word.isidentifier()


def _pragma(project: Project, header: str | None) -> str:
    """The comment that the neighbour puts on its include of generated code."""
    includes = scans(project)[header].includes if header else ()
    lines = (decode(i.span.of(project.read(header))) for i in includes if header and i.spelled.endswith(".h.inc"))
    endings = (line.partition('.h.inc"')[2].rstrip() for line in lines)
    return next((ending for ending in endings if ending.lstrip().startswith("//")), "")


def _guard_ending(project: Project, tablegen: str | None) -> str:
    lines = (decode(found[0]).split() for found in live_directives(project.read(tablegen))) if tablegen else ()
    guards = (words[1] for words in lines if words[0] == "#ifndef" and len(words) > 1 and "PASSES" in words[1])
    return next((guard.rpartition("PASSES")[2] for guard in guards), "_TD_")
