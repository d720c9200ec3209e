"""Moving a pass there and back restores the model, and `undo` restores the bytes. Nothing here compiles."""

from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st

from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.flags import lit_tests
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import open_project
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.textual import textual
from pipeline_planner._rules.run import check
from tests.change_sets import snapshot
from tests.sample_tree import sample_project, sample_repository
from tests.trees import planner

STAGES = ["GlobalOptimization", "DispatchCreation", "Dialect/Flow/Transforms"]
EXIT_REFUSED = 3


@st.composite
def moves(draw):
    found = draw(st.sampled_from([p for p in pass_index(sample_project()).all if p.component.name in STAGES]))
    return found.name, found.component.name, draw(st.sampled_from([s for s in STAGES if s != found.component.name]))


def model(root):
    """A pass's source is known by its targets and not its name, since a file of two passes stays split. The
    files through which its halves share their helpers stay too."""
    project = open_project(root)
    graph, sources = build_graph(project), {found.source for found in pass_index(project).all}
    sources |= set(project.files("Utils.h", "Utils.cpp")) - set(sample_project().files())
    index = pipelines(project)
    evaluations = [index.evaluate(pipeline) for pipeline in index.all]
    return {
        "passes": {
            found.flag: (
                found._replace(definition=found.definition.path, span=None, source=None),
                [target.label for target in graph.owners(found.source)],
                lit_tests.tests_running(project, found.flag),
            )
            for found in pass_index(project).all
        },
        "pipelines": {each.pipeline.name: textual(each.anchor, each.steps) for each in evaluations},
        "targets": {
            label: (set(target.files) - sources, sorted(dep.label for dep in target.deps))
            for label, target in graph.targets.items()
        },
        "findings": sorted((finding.rule, finding.path, finding.subject) for finding in check(project)),
    }


@settings(max_examples=12, phases=[Phase.generate])
@given(moves())
def test_there_and_back(tmp_path_factory, move):
    name, home, away = move
    root = sample_repository(tmp_path_factory.mktemp("sample"))
    before, bytes_before = model(root), snapshot(root)

    there = planner("move-pass", name, "--to", away, "--apply", cwd=root)
    if there.code == EXIT_REFUSED:
        assert snapshot(root) == bytes_before
    assume(there.code != EXIT_REFUSED)
    assert there.code == 0, there.err
    assert pass_index(open_project(root)).find(name).component.name == away
    bytes_between = snapshot(root)

    back = planner("move-pass", name, "--to", home, "--apply", cwd=root)
    assert back.code == 0, back.err
    assert model(root) == before

    for expected in (bytes_between, bytes_before):
        assert planner("undo", cwd=root).code == 0
        assert snapshot(root) == expected
