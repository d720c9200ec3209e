"""The kinds of file that the model cannot do without, and that its cache depends on."""

import pytest

from pipeline_planner._model.layering.dependencies import uses
from pipeline_planner._model.project import open_project
from pipeline_planner._source.source import MAX_FILE_BYTES, FileTooLarge
from tests.trees import write_tree


@pytest.mark.parametrize("name", ["big.hpp", "big.cxx"])
def test_an_oversized_file_of_code_stops_the_analysis(tmp_path, name):
    root = write_tree(tmp_path, {"WORKSPACE": "", f"a/{name}": b" " * (MAX_FILE_BYTES + 1)})
    with pytest.raises(FileTooLarge, match=name):
        uses(open_project(root))


def test_naming_the_workspace_renews_the_cached_dependencies(tmp_path):
    builds = {"a/BUILD": 'cc_library(name = "a", deps = ["@own//b"])', "b/BUILD": 'cc_library(name = "b")'}
    root = write_tree(tmp_path, builds, {"WORKSPACE": ""})
    assert uses(open_project(root)) == []
    write_tree(root, {"WORKSPACE": 'workspace(name = "own")'})
    assert [(use.source, use.target) for use in uses(open_project(root))] == [("//a:a", "//b:b")]
