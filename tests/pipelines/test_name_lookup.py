"""Which definition the evaluator takes a name for."""

import pytest

from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._pipelines.coverage import adding_places
from pipeline_planner._pipelines.index import pipelines
from tests.pipelines.fixtures import printed, tree

A, B = (f"(OpPassManager &pm) {{ pm.addPass(stage::create{name}Pass()); }}\n" for name in "AB")
TWO = f"namespace one {{\nvoid add{A}}}\nnamespace two {{\nvoid add{B}}}\n"
OTHER_FILES = f"""
//- ~/Other/Helper.h
namespace mlir::other {{
struct Helper {{
  void add(OpPassManager &pm);
}};
}}
//- ~/Other/Helper.cpp
using namespace mlir;
using namespace other;
void Helper::add{B}
"""

CASES = {
    "a directive of another namespace": (
        "add(pm);",
        f"{TWO}namespace far {{ using namespace one; }}\nusing namespace two;",
    ),
    "a directive of another function": (
        "using namespace two; add(pm);",
        f"{TWO}void far(OpPassManager &pm) {{ using namespace one; add(pm); }}",
    ),
    "a directive that leads to another": (
        "add(pm);",
        f"{TWO}namespace via {{ using namespace two; }}\nusing namespace via;",
    ),
    "a using-declaration": ("add(pm);", f"{TWO}using two::add;"),
    "a namespace alias": ("other::add(pm);", f"{TWO}namespace other = two;"),
    "an alias of a class": ("Alias::add(pm);", f"struct S {{ static void add{B}}};\nusing Alias = S;"),
    "a typedef": ("Alias s; s.add(pm);", f"struct S {{ void add{B}}};\ntypedef S Alias;"),
    "a macro before the class's name": ("S s; s.add(pm);", f"struct SOME_EXPORT S {{ void add{B}}};"),
    "a definition under #if 0": ("add(pm);", f"#if 0\nvoid add{A}#else\nvoid add{B}#endif"),
    "a method that is defined after using-directives": ("other::Helper helper; helper.add(pm);", ""),
}


@pytest.mark.parametrize(("body", "before"), CASES.values(), ids=CASES)
def test_the_right_function_is_called(body, before):
    assert printed(tree(body, before, OTHER_FILES)) == "b"


def test_each_function_has_its_own_aliases():
    body = "using Local = MultiOpNest<{}>; Local(pm).addPass(createAPass);"
    earlier = f"void earlier(OpPassManager &pm) {{ {body.format('toy::KernelOp')} }}"
    assert printed(tree(body.format("func::FuncOp") + " earlier(pm);", earlier)) == "func.func(a),toy.some.kernel(a)"


def test_dead_code_has_no_pipeline_and_is_not_a_gap():
    project = tree("pm.addPass(createBPass());", f"#if 0\nvoid add{A}#endif")
    assert [pipeline.name for pipeline in pipelines(project).all] == ["build"]
    assert [place.status for place in adding_places(project)] == ["silent", "understood"]


def test_a_conversion_operator_is_a_function():
    hook = "Hooks::operator Other() const { return [](OpPassManager &pm) { pm.addPass(createAPass()); }; }"
    names = [pipeline.name for pipeline in pipelines(tree("", f"struct Hooks {{}};\n{hook}")).all]
    assert sorted(names) == ["Hooks::operator", "build"]


def test_a_pass_is_found_behind_a_macro_with_its_qualified_factory_and_not_in_dead_code():
    written = "struct {} : PassWrapper<Hand, OperationPass<>> {{\n"
    written += '  StringRef getArgument() const override {{ return "{}"; }}\n}};\n'
    source = f"namespace mlir {{\n#if 0\n{written.format('Old', 'old')}#endif\n{written.format('EXPORT Hand', 'hand')}"
    source += "std::unique_ptr<Pass> stage::createHandPass() { return std::make_unique<Hand>(); }\n}\n"
    passes = pass_index(tree("", "", {"~/Stage/Hand.cpp": source})).all
    assert [(p.name, p.flag, p.factory) for p in passes if p.hand_written] == [
        ("Hand", "hand", "mlir::stage::createHandPass")
    ]
