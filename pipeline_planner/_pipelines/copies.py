"""Finds the passes that are lost to copies of pass managers, reading as little of the tree as that takes."""

from collections.abc import Iterable, Iterator

from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.catalog import Catalog
from pipeline_planner._pipelines.definition_index import DefinitionIndex, definition_index
from pipeline_planner._pipelines.entries import pipelines_in
from pipeline_planner._pipelines.evaluation import evaluate
from pipeline_planner._pipelines.steps import Evaluation, LostPasses
from pipeline_planner._syntax.cpp.bodies.name_scan import read_possible_copies


class _CatalogWithoutOps(Catalog):
    """Guesses the names of the tree's ops. A lost pass is lost whatever it runs on, and reading the ops is slow."""

    def tree_ops(self, word: str) -> dict[str, str]:
        return {}


def lost_passes(project: Project, paths: Iterable[str]) -> Iterator[LostPasses]:
    for path, offsets in project.facts_of(read_possible_copies, paths).items():
        evaluations = _evaluate_around(DefinitionIndex(project, [path]), path, offsets) if offsets else []
        if any(each.hands_on_a_copy for each in evaluations):
            evaluations = _evaluate_around(definition_index(project), path, offsets)
        lost = {each.location: each for e in evaluations for each in e.lost if each.location.path == path}
        yield from (lost[location] for location in sorted(lost))


def _evaluate_around(seen: DefinitionIndex, path: str, offsets: tuple[int, ...]) -> list[Evaluation]:
    definitions = (found.definition for found in seen.in_file(path))
    spans = [
        (d.start, d.value.end) for d in definitions if d.value and any(d.start <= o < d.value.end for o in offsets)
    ]
    catalog = _CatalogWithoutOps(seen)
    found = pipelines_in(seen, catalog, path) if spans else ()
    return [evaluate(seen, catalog, p) for p in found if any(start <= p.offset < end for start, end in spans)]
