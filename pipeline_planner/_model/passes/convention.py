"""How the passes of a component are written, learned from most of them, or from a neighbour if it has none."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from pipeline_planner._base.naming import most_common
from pipeline_planner._model.analogy import Analogy, closeness
from pipeline_planner._model.components import Component
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.sources import outline
from pipeline_planner._model.flags.prefixes import common_prefix
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.passes.names import REGISTER_ALL
from pipeline_planner._model.project import Project
from pipeline_planner._model.tablegen.generated import generated_header
from pipeline_planner._profiles.passes import Passes


class PassConvention(NamedTuple):
    component: Component
    namespace: str
    tablegen: str  # the file of the records
    header: str  # declares the passes; where each has a header of its own, it includes those
    registry: str  # the file that defines GEN_PASS_REGISTRATION; empty if none does
    header_for_each: bool = False
    writes_factories: bool = False  # the records have a `let constructor`
    model: Pass | None = None  # a typical pass: one of its own, or else a neighbour's

    def header_for(self, source: str) -> str:
        """The header that declares the passes of a source."""
        stem = posixpath.splitext(posixpath.basename(source))[0]
        return f"{posixpath.dirname(self.header)}/{stem}.h" if self.header_for_each else self.header


def convention_of(project: Project, component: Component) -> PassConvention | None:
    """None if the component has no pass with a record and a header."""
    index = pass_index(project)
    tablegen = index.tablegen_file(component)
    passes = [found for found in index.in_component(component) if found.definition.path == tablegen]
    registry = registry_of(project, tablegen) if tablegen else ""
    header = most_common(found.header for found in passes) or (registry if registry.endswith(".h") else None)
    if not (tablegen and header):
        return None
    own = [p for p in passes if p.source and p.header and _stem(p.header) == _stem(p.source) and p.header != registry]
    for_each = 2 * len(own) > len(passes) and posixpath.dirname(registry) == component.directory
    writes_factories = 2 * sum(bool(found.constructor) for found in passes) > len(passes)
    typical = (found for found in passes if found.source and bool(found.constructor) == writes_factories)
    return PassConvention(
        component,
        index.namespace(component),
        tablegen,
        registry if for_each else header,
        registry,
        for_each,
        writes_factories,
        next(typical, passes[0]),
    )


def neighbour_of(project: Project, component: Component) -> PassConvention | None:
    """The convention of the component after which a new one is best made: among the nearest, one of the usual kind."""
    others = sorted({found.component for found in pass_index(project).all if found.source} - {component})
    found = [each for other in others if (each := convention_of(project, other))]
    if not found:
        return None
    best = max(closeness(each.component.directory, component.directory) for each in found)
    nearest = [each for each in found if closeness(each.component.directory, component.directory) == best]
    by_analogy = {each: like_neighbour(each, component) for each in nearest}
    usual = most_common(each._replace(model=None) for each in by_analogy.values())
    return next(each for each, like in by_analogy.items() if like._replace(model=None) == usual)


def peers_in(project: Project, component: Component) -> list[Pass]:
    """The passes after which a new one in this component is named: its own, or else its neighbour's."""
    own = pass_index(project).in_component(component)
    neighbour = None if own or project.profile.tree.marker else neighbour_of(project, component)
    return pass_index(project).in_component(neighbour.component) if neighbour else own


def like_neighbour(neighbour: PassConvention, component: Component) -> PassConvention:
    """The neighbour's convention with the component's names. A file that is not named after it is shared."""
    analogy = Analogy(neighbour.component.directory, component.directory)
    return neighbour._replace(
        component=component,
        namespace=analogy(neighbour.namespace),
        tablegen=analogy(neighbour.tablegen),
        header=analogy(neighbour.header),
        registry=analogy(neighbour.registry),
    )


def registry_of(project: Project, tablegen: str) -> str:
    """The file that has the generated code which registers a file's passes; empty if none does."""
    graph, generated = include_graph(project), generated_header(project, tablegen)
    includes = ((path, include) for path in graph.includers(generated) for include in graph.of(path))
    found = [path for path, include in includes if include.header == generated and REGISTER_ALL in include.macros]
    return max(found, key=lambda path: len(posixpath.commonprefix([path, tablegen])), default="")


def is_named_for(component: Component, pass_: Pass) -> bool:
    """Whether the directory is there for this pass, as a conversion's is."""
    return bool(pass_.source) and _stem(pass_.source or "").removesuffix("Pass") == _stem(component.directory)


def flag_prefix(project: Project, component: Component) -> str | None:
    """What the flag of a pass in this component starts with, before its own name. None if the neighbours disagree."""
    index = pass_index(project)
    if project.profile.table(Passes).flag_stem:
        return index.prefix(component)
    passes = [found for found in index.in_component(component) if found.flag]
    if len(passes) > 1 and not any(is_named_for(component, found) for found in passes):
        prefix = common_prefix([found.flag for found in passes], component.name)
        return prefix if prefix and not _is_verb(prefix, passes, component) else _no_prefix(passes)
    # One pass shows no habit. Its neighbours may all put their directory's name first, or all nothing.
    others = [found for found in index.all if found.flag]
    best = max(
        (closeness(found.component.directory, component.directory) for found in others if found not in passes),
        default=None,
    )
    near = [p for p in others if p in passes or closeness(p.component.directory, component.directory) == best]
    named = [p for p in near if not is_named_for(p.component, p) and p.flag.startswith(_own_prefix(p.component))]
    return _own_prefix(component) if 2 * len(named) > len(near) else _no_prefix(near)


def code_is_outside_namespace(project: Project, pass_: Pass) -> bool:
    """Whether a pass's class stands after `using namespace`, and only its generated code in the namespace."""
    declarations = outline(project, pass_.source).declarations if pass_.source else ()
    return bool(pass_.namespace) and any(d.name == pass_.class_name and not d.scope for d in declarations)


def _own_prefix(component: Component) -> str:
    return f"{posixpath.basename(component.topic).lower()}-"


def _is_verb(prefix: str, passes: Sequence[Pass], component: Component) -> bool:
    """Whether the shared words say what the passes do, as in `lower-clocks` for LowerClocks, and not whose they are."""
    is_in_names = all(_letters(p.name).startswith(_letters(prefix)) for p in passes if p.flag.startswith(prefix))
    return is_in_names and prefix != _own_prefix(component)


def _no_prefix(passes: Sequence[Pass]) -> str | None:
    """The empty prefix, if most flags are just the names of their passes."""
    plain = sum(_letters(found.flag) == _letters(found.name.removesuffix("Pass")) for found in passes)
    return "" if 2 * plain >= len(passes) else None


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]
