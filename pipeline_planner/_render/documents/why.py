"""Why one part of the tree depends on another, as a JSON document."""

from dataclasses import dataclass
from typing import Literal

from pipeline_planner._base.errors import InputError
from pipeline_planner._model.layering.chains import shortest_chains
from pipeline_planner._model.layering.dependencies import Use, uses
from pipeline_planner._model.layering.tree_parts import find_place
from pipeline_planner._model.project import Project
from pipeline_planner._render.documents.encoding import document

LINK_KINDS: tuple[Literal["include", "dep"], ...] = ("include", "dep")


@dataclass(frozen=True)
class Chain:
    kind: Literal["include", "dep"]
    hops: tuple[Use, ...]


@document("why")
@dataclass(frozen=True)
class WhyDocument:
    from_: str
    to: str
    chains: tuple[Chain, ...]
    """The shortest chains of includes, then those of build deps. Empty when there is no dependency."""


def why_document(project: Project, dependent: str, dependency: str) -> WhyDocument:
    start, goal = find_place(project, dependent), find_place(project, dependency)
    if (start.components, start.member) == (goal.components, goal.member):
        raise InputError(f"{dependent} and {dependency} name the same part of the tree")
    chains = (
        Chain(kind, hops)
        for kind in LINK_KINDS
        for hops in shortest_chains((use for use in uses(project) if use.kind == kind), start, goal)
    )
    return WhyDocument(start.name, goal.name, tuple(chains))
