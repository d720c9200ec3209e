import pytest

from pipeline_planner._rules.run import check
from tests.trees import project

CREATE = "affine::AffineApplyOp::create(b, loc);"


def found(body=CREATE, declared="", members="", anchor="", other=()):
    tree = {
        "~/A/Passes.td": f'def FooPass : Pass<"foo", "{anchor}"> {{ let dependentDialects = [{declared}]; }}',
        "~/A/Foo.cpp": '#include "iree/compiler/A/Utils.h"\n'
        '#define GEN_PASS_DEF_FOOPASS\n#include "iree/compiler/A/Passes.h.inc"\n'
        f"struct FooPass : impl::FooPassBase<FooPass> {{\n{members}\nvoid runOnOperation() {{ {body} }}\n}};",
        "~/A/Utils.h": "SmallVector<affine::AffineForOp> gatherLoops(Operation *op);",
    }
    return [finding.subject for finding in check(project(tree, dict(other)), ["dependent-dialect"])]


def override(body):
    return f"void getDependentDialects(DialectRegistry &registry) const override {{ {body} }}"


@pytest.mark.parametrize(
    "case",
    [
        {"declared": '"gpu::GPUDialect"'},
        {"body": "affine::AffineApplyOp made = b.create<mlir::affine::AffineApplyOp>(loc);"},
        {"body": "b.replaceOpWithNewOp<affine::AffineApplyOp>(cast<scf::ForOp>(op));"},
        {"declared": '"affine::AffineDialect"', "members": override("registry.insert<gpu::GPUDialect>();")},
    ],
)
def test_nothing_loads_the_dialect(case):
    assert found(**case) == ["affine::AffineApplyOp"]


@pytest.mark.parametrize(
    "case",
    [
        {"declared": '"::mlir::affine::AffineDialect"'},
        {"declared": '"AffineDialect"'},
        {"declared": '"linalg::LinalgDialect"'},
        {"members": override("registry.insert<affine::AffineDialect>();")},
        {"members": override("registerEverything(registry);")},
        {"body": f"if (isa<affine::AffineMinOp>(op)) {CREATE}"},
        {"body": f"for (auto loop : gatherLoops(op)) {CREATE}"},
        {
            "body": f"if (isMarked(op)) {CREATE}",
            "other": {"~/A/Utils.cpp": "bool isMarked(Operation *op) {\n  return isa<affine::MarkAttr>(of(op));\n}\n"},
        },
        {"anchor": "affine::AffineForOp"},
        {
            "declared": '"Own::OwnDialect"',
            "other": {
                "~/Own/Own.td": 'def Own_Dialect : Dialect {\n let cppNamespace = "::Own";\n'
                'let dependentDialects = ["tensor::TensorDialect"]; }'
            },
        },
        {
            "declared": '"Own::OwnDialect"',
            "other": {
                "~/Own/OwnDialect.cpp": "namespace Own {\nvoid OwnDialect::initialize() {"
                " getContext()->loadDialect<affine::AffineDialect>(); }\n}"
            },
        },
    ],
)
def test_something_loads_it(case):
    assert found(**case) == []
