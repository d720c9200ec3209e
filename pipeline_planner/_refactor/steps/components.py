"""Creates a component for passes. Its build files are left to `reconcile_builds`."""

import posixpath
import re
from typing import NamedTuple

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import decode, encode, line_end
from pipeline_planner._edits.edit import insertion
from pipeline_planner._model.components import Component, components
from pipeline_planner._model.includes import include_graph
from pipeline_planner._model.passes import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._model.sources import files_mentioning
from pipeline_planner._profiles.lifecycle import Lifecycle
from pipeline_planner._refactor.draft import Draft
from pipeline_planner._refactor.steps.neighbours import in_namespace, include_guard, licence_header

_REGISTERING = re.compile(rb"^([ \t]+)((?:\w+::)*)register\w+\(\);", re.MULTILINE)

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
    if not re.fullmatch(r"[A-Za-z]\w*(?:/[A-Za-z]\w*)*", name, re.ASCII):
        raise InputError(f"{name!r} cannot name a component: use a path below the source root, such as Codegen/Foo")
    return components(project).at(project.profile.from_source_root(name))


def create_component(draft: Draft, component: Component, like: Component, namespace: str = "") -> NewComponent:
    """Writes Passes.td, Passes.h and Passes.cpp in the manner of the component `like`, and registers the passes."""
    base, index = draft.base, pass_index(draft.base)
    namespace = namespace.removeprefix("::") or index.namespace(component)
    if not re.fullmatch(r"[A-Za-z_]\w*(?:::[A-Za-z_]\w*)*", namespace, re.ASCII):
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
    calls = list(_REGISTERING.finditer(draft.text(path))) if path in draft else []
    if not calls:
        draft.warn(f"nothing calls {new.register}() yet: call it where the tools register their passes")
        return
    beside = [call for call in calls if call[2] and f"{neighbour}::".endswith(decode(call[2]))] or calls
    text = beside[-1][1] + encode(f"::{new.namespace}::{new.register}();\n")
    draft.edit(path, [insertion(line_end(draft.text(path), beside[-1].end()), text)])
    draft.step(f"Call {new.register} in {posixpath.basename(path)}", "a flag works only once its pass is registered")


def _pragma(project: Project, header: str | None) -> str:
    """The comment that the neighbour puts on its include of generated code."""
    found = header and re.search(rb'\.h\.inc"([ \t]*//[^\r\n]*)', project.read(header))
    return decode(found[1]) if found else ""


def _guard_ending(project: Project, tablegen: str | None) -> str:
    found = tablegen and re.search(rb"#ifndef \w*PASSES(\w*)", project.read(tablegen))
    return decode(found[1]) if found else "_TD_"
