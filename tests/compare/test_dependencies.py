from tests.compare.stages import compared


def library(directory, *deps):
    return {f"{directory}/BUILD.bazel": f'cc_library(name = "{directory.split("/")[-1]}", deps = {list(deps)})'}


def edges(dependencies):
    return [(dependency.target, dependency.dep) for dependency in dependencies]


def test_added_and_removed():
    changes = compared(library("compiler/a", "//x:old", "//x"), library("compiler/a", "//x:x", "//x:new")).dependencies
    assert edges(changes.added) == [("//compiler/a:a", "//x:new")]
    assert edges(changes.removed) == [("//compiler/a:a", "//x:old")]


def test_a_moved_package_keeps_its_edges():
    before = [library("compiler/a", "//compiler/b"), library("compiler/b", "//x")]
    after = [library("compiler/a", "//compiler/c"), library("compiler/c", "//x")]
    assert compared(before, after, {"compiler/b/BUILD.bazel": "compiler/c/BUILD.bazel"}).dependencies == ((), ())
