"""Where a helper of Codegen's goes when DispatchCreation needs it."""

import pytest

from pipeline_planner._model.cpp.entities import entities
from pipeline_planner._refactor.recovery.helper_groups import with_what_they_need
from pipeline_planner._refactor.recovery.homes import explained, ranked_homes
from pipeline_planner._refactor.recovery.topics import title_for
from tests.build_files import includes
from tests.trees import path, project

USER = "~/DispatchCreation/User.cpp"
SHAPE = "int getPaddedShape(PadInfo info)"


def code(text, *headers):
    return f"{includes(*headers)}namespace mlir::iree_compiler {{\n{text}\n}}\n"


def homes(*fixtures, header="Utils", others="int a();\nint b();", body="return 1;", head=SHAPE):
    own, name = f"~/Codegen/Common/{header}.h", head.partition("(")[0].split()[-1]
    files = {
        own: code(f"{head};\n{others}"),
        f"~/Codegen/Common/{header}.cpp": code(f"{head} {{ {body} }}", own),
        USER: code(f"int use() {{ return {name}(0); }}", own),
        "~/Utils/StringUtils.h": code("int trim();"),
        "~/Dialect/LinalgExt/Utils/Utils.h": code("int isGather();"),
        "~/Dialect/LinalgExt/Transforms/Transforms.h": code("void populateFoldReshapePatterns(int patterns);"),
    }
    tree = project(files, *fixtures)
    return ranked_homes(tree, with_what_they_need(tree, entities(tree).named(name)), path(USER))


def commands(*fixtures, **parts):
    return [str(home.request).removeprefix("planner ") for home in homes(*fixtures, **parts)]


def test_an_unrelated_header_is_no_home():
    assert commands() == ["move-symbol getPaddedShape --to Utils/PaddedShapeUtils.h --create"]


def test_a_header_on_the_topic_comes_before_a_new_one():
    found = homes({"~/Utils/ShapeUtils.h": code("int rank();")})
    assert explained(found[0], found) == (
        "Utils lies below all that use it. ShapeUtils.h is about Shape too. The runner-up is a new Utils/PaddedShapeUtils.h."
    )


def test_a_helper_on_linalg_ops_belongs_in_linalg_ext():
    assert homes(body="return isa<linalg::GenericOp>(info);")[0].header == "Dialect/LinalgExt/Utils/Utils.h"


def test_a_pattern_joins_the_dialects_patterns():
    found = homes(head="void populateFoldSlicePatterns(int patterns)", body="add<linalg::BroadcastOp>(patterns);")
    assert [home.header for home in found[:2]] == [
        "Dialect/LinalgExt/Transforms/Transforms.h",
        "Dialect/LinalgExt/Utils/Utils.h",
    ]


def test_a_small_header_on_one_topic_moves_whole_before_a_header_is_made():
    assert commands(header="Tiling") == [
        "move-file Codegen/Common/Tiling.h Codegen/Common/Tiling.cpp --to Utils",
        "move-symbol getPaddedShape --to Utils/PaddedShapeUtils.h --create",
    ]


def test_nothing_is_torn_out_of_a_header_that_is_built_on_it():
    topical = {"~/Utils/ShapeUtils.h": code("int rank();")}
    found = homes(topical, header="Tiling", others="int a(decltype(getPaddedShape) f);\nint b();")
    assert [home.header for home in found[:2]] == ["Utils/Tiling.h", "Utils/ShapeUtils.h"]


def test_a_header_that_half_of_the_users_include():
    own = "~/DispatchCreation/User.h"
    users = {
        own: code("int use();"),
        USER: code("int use() { return getPaddedShape(0); }", own, "~/Codegen/Common/Utils.h"),
        "~/Tools/Tool.cpp": code("int tool() { return getPaddedShape(0); }", own, "~/Codegen/Common/Utils.h"),
    }
    assert homes(users)[0].reason == "2 of the 2 files that use it include DispatchCreation/User.h."


@pytest.mark.parametrize(
    ("names", "types", "title"),
    [
        (["isOutsideDispatch"], ["DispatchRegionOp"], "Dispatch"),
        (["getTransposedType", "createTranspose"], ["TransposeOp"], "Transpose"),
        (["createAsyncGroups"], [], "AsyncGroups"),
    ],
)
def test_a_new_header_is_named_for_the_topic(names, types, title):
    assert title_for(names, types) == title
