import pytest

from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.cpp.symbols import names_from, symbols
from tests.sample_tree import sample_project
from tests.trees import path, project

ROOT = "mlir::iree_compiler::"
HEADERS = """
//- ~/A/A.h
namespace mlir::iree_compiler::A {
int f(int);
struct Box { int size(); };
namespace Inner { int f(int); }
}
//- ~/B/B.h
#include "iree/compiler/A/A.h"
namespace mlir::iree_compiler {
int size();
namespace B { int g(); }
}
//- ~/C/C.h
namespace mlir::iree_compiler { int unseen(); }
"""


def tree(code):
    return project(
        HEADERS, {"~/U.cpp": f'#include "iree/compiler/B/B.h"\nnamespace mlir::iree_compiler {{\n{code}\n}}'}
    )


@pytest.mark.parametrize(
    ("code", "meaning"),
    [
        ("int n = A::f(1);", "A::f"),
        ("namespace A::Inner { int n = f(1); }", "A::Inner::f"),
        ("namespace B { int n = A::Inner::f(1); }", "A::Inner::f"),
        ("using namespace A;\nint n = f(1);", "A::f"),
        ("namespace I = A::Inner;\nint n = I::f(1);", "A::Inner::f"),
        ("int n = A::Box::size;", "A::Box"),
        ("int n = f(1);", None),
        ("int n = unseen();", None),
        ("int n = later();\nint later();", None),
        ("namespace A { int n = f(1, 2); }", None),
    ],
)
def test_the_last_name_means(code, meaning):
    binding = symbols(tree(code)).bindings(path("~/U.cpp"))[-1].binding
    assert (binding and binding.qualified.removeprefix(ROOT)) == meaning


def test_a_member_hides_a_function_inside_its_class():
    uses = symbols(tree("int A::Box::other() { return size(); }")).bindings(path("~/U.cpp"))
    assert [use.reference.spelled for use in uses] == ["A::Box::other"]


def test_an_include_is_needed_for_what_it_declares_or_alone_brings():
    uses = names_from(tree("int n = A::f(B::g());"), path("~/U.cpp"), path("~/B/B.h"))
    assert [use.reference.spelled for use in uses] == ["A::f", "B::g"]


def test_generated_names_resolve_to_their_records():
    source = path("~/Dialect/Flow/Transforms/InitializeEmptyTensors.cpp")
    [symbol] = symbols(sample_project()).resolve(source, f"{ROOT}IREE::Flow", "Flow::ExecutableOp")
    assert symbol.path == path("~/Dialect/Flow/IR/FlowOps.h")
    assert symbol.location.path == path("~/Dialect/Flow/IR/FlowOps.td")


@pytest.mark.parametrize(
    "spelled", ["iree/compiler/A/A.h", "compiler/src/iree/compiler/A/A.h", "../A/A.h", "compiler/A/A.h"]
)
def test_each_spelling_of_an_include_finds_the_header(spelled):
    graph = include_graph(project(HEADERS, {"~/B/U.cpp": f'#include "{spelled}"\n'}))
    assert graph.of(path("~/B/U.cpp"))[0].header == path("~/A/A.h")
