"""Lets two stages read one `cl::opt`.

A/Passes.cpp: static cl::opt<bool> clFoo("a-foo");   ->   B/Passes.h:   extern cl::opt<bool> clFoo;
                                                          B/Passes.cpp: cl::opt<bool> clFoo("a-foo");
"""

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.components import Component, components
from pipeline_planner._model.cpp.entities import entities
from pipeline_planner._model.cpp.sources import outline
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.calls.builder_files import delete_declarations
from pipeline_planner._refactor.steps.cpp.symbol_moves import move_to_header


def share_option(draft: Draft, name: str, old: str, new: str) -> None:
    """Replaces an option of the file `old`, and its copy in `new`, by one in the component that both can depend on. The
    flag keeps its name."""
    base, short = draft.base, draft.base.profile.short
    origin, destination = map(components(base).of, (old, new))
    home = origin if depends_on(base, destination, origin) else destination
    delete_declarations(draft, new, [found for found in outline(draft.project, new).declarations if found.name == name])
    header = pass_index(base).header(home)
    own = [entity for entity in entities(draft.project).named(name) if entity.home == old]
    if header is None or len(own) != 1:
        reason = f"calls in {short(old)} and {short(new)} would both read {name}; decide which header is to declare it"
        raise Refusal(RefusalKind.CALL, reason, [old])
    move_to_header(draft, own, header)
    draft.step(f"Declare {name} in {short(header)}", "calls in both stages read it, and a flag is registered once")


def depends_on(project: Project, user: Component, used: Component) -> bool:
    """Whether a library of one component is among the deps of the other, directly or not."""
    graph = build_graph(project)
    reached = graph.reached(target.label for target in graph.targets_in(user.directory) if not target.is_test)
    return any(target.label in reached for target in graph.targets_in(used.directory) if target.kind == "library")
