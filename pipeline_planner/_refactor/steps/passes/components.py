"""Creates a component for passes, in the manner of a neighbour."""

import posixpath
from typing import NamedTuple

from pipeline_planner._base.errors import InputError, Refusal, RefusalKind
from pipeline_planner._base.locations import decode, encode
from pipeline_planner._base.naming import listed
from pipeline_planner._model.components import Component, components
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import files_mentioning, scans
from pipeline_planner._model.file_kinds import HEADER_SUFFIXES
from pipeline_planner._model.layout import layout, root_namespace
from pipeline_planner._model.passes.convention import PassConvention, convention_of, like_neighbour, neighbour_of
from pipeline_planner._model.passes.names import DECLARE_ALL, REGISTER_ALL
from pipeline_planner._model.project import Project
from pipeline_planner._model.tablegen.generated import generated_header, register_function
from pipeline_planner._profiles.lifecycle import Lifecycle
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.reconcile.build.copying import copy_pass_rules
from pipeline_planner._refactor.steps.cpp.new_files import free_guard, guarded, in_namespace, licence_header
from pipeline_planner._refactor.steps.passes.registration import add_registration
from pipeline_planner._refactor.steps.passes.sections import PASS_HEADER
from pipeline_planner._syntax.cpp.scan import live_directives

_SECTION = '#define {macro}\n#include "{generated}"{pragma}\n'
_REGISTRATION = """\
namespace {{
{section}}} // namespace

void {register}() {{ {generated}(); }}
"""


class NewComponent(NamedTuple):
    component: Component
    namespace: str
    tablegen: str
    header: str
    source: str  # for its pipeline; it exists only where a source registers the passes
    register: str  # the unqualified function that registers its passes
    convention: PassConvention


def component_named(project: Project, name: str) -> Component:
    """The component that a user wants to create, named from the source root or the repository root."""
    name = project.profile.short(project.profile.tree.aliases.get(name, name).rstrip("/"))
    *above, last = name.split("/")
    if not all(_is_identifier(word) and word[0] != "_" for word in (*(w.replace("-", "") for w in above), last)):
        raise InputError(f"{name!r} cannot name a component: use a path below the source root, such as Codegen/Foo")
    return components(project).at(project.profile.from_source_root(name))


def find_component(project: Project, name: str, create: bool) -> Component:
    try:
        return components(project).find(name)
    except InputError as error:
        if create:
            return component_named(project, name)
        raise InputError(f"{error}\n--create makes a new component.") from error


class NoPassesThere(Refusal):
    """The destination exists, and needs --create to take passes."""


def prepare_component(
    draft: Draft, component: Component, create: bool, namespace: str, like: Component | None = None
) -> PassConvention:
    """How a component that is to get passes writes them. With `create`, one that has none is made ready first."""
    if found := convention_of(draft.base, component):
        if namespace not in ("", found.namespace):
            raise InputError(
                f"--namespace is for a new component, and the passes of {component} are in {found.namespace}"
            )
        return found
    if not create:
        raise NoPassesThere(RefusalKind.UNSUPPORTED, f"{component} has no passes yet, and so no Passes.td")
    return create_component(draft, component, like, namespace).convention


def create_component(
    draft: Draft, component: Component, like: Component | None, namespace: str = "", with_source: bool = False
) -> NewComponent:
    """Writes the file of records, the header and the registration. `with_source` puts that into a Passes.cpp."""
    base, is_prescribed = draft.base, bool(draft.base.profile.table(Lifecycle).registration_file)
    model = (convention_of(base, like) if like and is_prescribed else None) or neighbour_of(base, component)
    to = _prescribed(base, component, model) if is_prescribed else _learned(base, component, model)
    to = to._replace(namespace=namespace.removeprefix("::") or to.namespace)
    if not all(map(_is_identifier, to.namespace.split("::"))):
        raise InputError(f"{to.namespace!r} is not a C++ namespace")
    source, is_new_group = f"{component.directory}/Passes.cpp", not (model and to.tablegen == model.tablegen)
    if is_new_group and (with_source or not to.registry.endswith(HEADER_SUFFIXES)):
        to = to._replace(registry=source)
    if is_new_group:
        _write_records(draft, to, model)
    if model and not is_prescribed:
        copy_pass_rules(draft, model, to)
    register = _write_code(draft, to, model, source if with_source or to.registry == source else "", is_new_group)
    names = listed(
        posixpath.basename(path) for path in (to.tablegen, to.header, source) if path not in base and path in draft
    )
    draft.step(f"Create {component.name} with {names}", f"in namespace {to.namespace}")
    if register:
        add_registration(draft, f"{to.namespace}::{register}", model)
    return NewComponent(component, to.namespace, to.tablegen, to.header, source, register, to)


def registration_name(project: Project, component: Component) -> str:
    """The last words of a component's path that no other component's registration is named after."""
    words = [word[0].upper() + word[1:] for word in component.topic.replace("-", "").split("/")]
    names = ["".join(words[start:]) for start in reversed(range(len(words)))]
    return next((name for name in names if not files_mentioning(project, f"register{name}Passes")), names[-1])


def _prescribed(project: Project, component: Component, model: PassConvention | None) -> PassConvention:
    """A profile that names the place of registration also fixes the files and the namespace."""
    tablegen, header, source = (f"{component.directory}/Passes.{suffix}" for suffix in ("td", "h", "cpp"))
    namespace = f"{root_namespace(project)}::{posixpath.basename(component.topic)}".lstrip(":")
    return PassConvention(component, namespace, tablegen, header, source, model=model.model if model else None)


def _learned(project: Project, component: Component, model: PassConvention | None) -> PassConvention:
    if model is None:
        raise Refusal(RefusalKind.UNSUPPORTED, f"the tree has no component with passes that {component} could be like")
    to = like_neighbour(model, component)
    if to.header == model.header:  # the name of its directory is not in its header's path
        to = to._replace(header=f"{layout(project).header_directory(component)}/{posixpath.basename(model.header)}")
    is_shared = to.tablegen == model.tablegen
    return (
        to._replace(registry=model.registry)
        if is_shared
        else to._replace(registry=to.registry if to.registry != model.registry else to.header)
    )


def _write_records(draft: Draft, to: PassConvention, model: PassConvention | None) -> None:
    base, text = draft.base, 'include "mlir/Pass/PassBase.td"\n'
    guard = layout(base).guard(to.tablegen).rpartition("_H")[0] + _guard_ending(base, model.tablegen if model else "")
    licence = licence_header(base, to.tablegen, *((model.header, model.tablegen) if model else ()))
    draft.create(to.tablegen, encode(licence.replace("-*- C++ -*-", "-" * 11) + guarded(guard, text)))


def _write_code(draft: Draft, to: PassConvention, model: PassConvention | None, source: str, is_new_group: bool) -> str:
    """Writes the header, and `source` if one is named. Returns the function that registers the new passes, if any."""
    base, graph = draft.base, include_graph(draft.project)
    generated = graph.spelling(generated_header(draft.project, to.tablegen), to.header)
    like = (model.header, model.tablegen) if model else ()

    def section(macro: str) -> str:
        return _SECTION.format(macro=macro, generated=generated, pragma=_pragma(base, model.header if model else ""))

    parts = [section(DECLARE_ALL)] if is_new_group and not to.header_for_each else []
    register = register_function(draft.project, to.tablegen) if is_new_group else ""
    if source:
        own = f"register{registration_name(base, to.component)}Passes"
        wrapper = _REGISTRATION.format(section=section(REGISTER_ALL), register=own, generated=register)
        # The generated function may have the wrapper's name, and must then be in another namespace.
        if own == register:
            wrapper = _REGISTRATION.format(
                section=section(REGISTER_ALL), register=(own := f"registerAll{own[8:]}"), generated=register
            )
        body = in_namespace(base, to.namespace, wrapper if is_new_group else f"void {own}() {{}}\n")
        draft.create(
            source,
            encode(f'{licence_header(base, source, *like)}#include "{graph.spelling(to.header, source)}"\n\n{body}'),
        )
        parts.append(f"void {(register := own)}();\n")
    elif is_new_group:
        parts.append(section(REGISTER_ALL))
    include = '#include "{}"{}\n\n'.format(*graph.upstream_line(PASS_HEADER))
    body = in_namespace(base, to.namespace, "\n".join(parts)).replace("\n\n\n", "\n\n")
    draft.create(
        to.header, encode(licence_header(base, to.header, *like) + guarded(free_guard(base, to.header), include + body))
    )
    return register


def _is_identifier(word: str) -> bool:
    return word.isascii() and word.isidentifier()


def _pragma(project: Project, header: str) -> str:
    """The comment that the neighbour puts on its include of generated code."""
    includes = scans(project)[header].includes if header else ()
    lines = (decode(i.span.of(project.read(header))) for i in includes if i.spelled.endswith(".h.inc"))
    endings = (line.partition('.h.inc"')[2].rstrip() for line in lines)
    return next((ending for ending in endings if ending.lstrip().startswith("//")), "")


def _guard_ending(project: Project, tablegen: str) -> str:
    """What follows the file's name in the neighbour's guard."""
    lines = (decode(found[0]).split() for found in live_directives(project.read(tablegen))) if tablegen else ()
    stem = posixpath.basename(tablegen).removesuffix(".td").upper()
    guards = (words[1] for words in lines if words[0] == "#ifndef" and len(words) > 1 and stem in words[1])
    return next((guard.rpartition(stem)[2] for guard in guards), "_TD_")
