import pytest

from pipeline_planner._base.errors import InputError
from pipeline_planner._model.components import components
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.passes.components import component_named, create_component
from tests.sample_tree import sample_project
from tests.trees import path

LICENCE = b"// Copyright The Sample's Authors\n// Licensed to all.\n\n"


def test_a_component_is_written_like_its_neighbour_and_registered_beside_it():
    header = path("~/DispatchCreation/Passes.h")
    base = sample_project({header: LICENCE.strip() + b"\n//===---===//\n// About.\n" + sample_project().read(header)})
    draft = Draft(base)
    new = create_component(draft, component_named(base, "FooBar"), components(base).find("DispatchCreation"))
    assert all(draft.text(file).startswith(LICENCE + b"#") for file in (new.tablegen, new.header, new.source))
    assert b"#ifndef IREE_COMPILER_FOOBAR_PASSES_TD_" in draft.text(new.tablegen)
    registered = b"CreationPipelines();\n  ::mlir::iree_compiler::FooBar::registerFooBarPasses();\n"
    assert registered in draft.text(path("~/Tools/init_iree_passes.h"))


@pytest.mark.parametrize("name", ["../Out", "/abs", "a b", ""])
def test_a_component_is_named_by_a_plain_path(name):
    with pytest.raises(InputError, match="cannot name a component"):
        component_named(sample_project(), name)
