import pytest

from pipeline_planner._rules.run import check
from tests.pipelines.fixtures import tree

ADD = "inner.addPass(createAPass());"


def lost(body, before=""):
    return check(tree(body, before), ["lost-passes"])


@pytest.mark.parametrize(
    ("body", "before"),
    [
        (f"auto inner = pm.nest<ModuleOp>(); {ADD}", ""),
        (f"OpPassManager inner = pm; {ADD}", ""),
        (f"OpPassManager inner(pm.nest<ModuleOp>()); if (clOff) {ADD}", ""),
        ("auto inner = pm.nest<ModuleOp>(); Nest(inner).addPass(createAPass);", ""),
        ("auto inner = pm.nestAny(); fill(inner);", f"void fill(OpPassManager &inner) {{ {ADD} }}"),
        ("fill(pm);", f"void fill(OpPassManager inner) {{ {ADD} }}"),
    ],
)
def test_reported(body, before):
    (finding,) = lost(body, before)
    assert (finding.subject, finding.replacement) == ("inner", "&inner")
    assert [evidence.text for evidence in finding.evidence] == ["a is added to the copy"]


@pytest.mark.parametrize(
    "body",
    [
        f"auto &inner = pm.nest<ModuleOp>(); {ADD}",
        f"auto inner = pm; {ADD} (void)runPipeline(inner, op);",
        f"auto inner = pm; {ADD} pm.addPass(createFixPass(std::move(inner)));",
        f"auto inner = pm; {ADD} cache.keep(inner);",
        f"auto inner = pm; {ADD} pm = inner;",
        f'auto inner = OpPassManager("builtin.module"); {ADD}',
        "auto inner = pm.nest<ModuleOp>();",
    ],
)
def test_not_reported(body):
    assert not lost(body)


def test_a_copy_that_a_helper_of_another_file_fills():
    helper = {"~/Common/Fill.cpp": "namespace mlir {\nvoid fill(OpPassManager &pm) { pm.addPass(createCSEPass()); }\n}"}
    (finding,) = check(tree("auto inner = pm.nestAny(); fill(inner);", "", helper), ["lost-passes"])
    assert finding.evidence[0].path.endswith("Fill.cpp")
