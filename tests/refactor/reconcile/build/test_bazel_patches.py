"""What moving a source does to BUILD files that are more than plain lists."""

import pytest
from inline_snapshot import snapshot

from tests.build_files import build, includes, rule
from tests.refactor.reconcile.build.small_tree import BAZEL, library, outcome

SOURCES = 'srcs = ["a.cpp", "m.cpp"]'
DEPS = 'deps = ["~/Lib"]'
LIB = ('srcs = ["lib.cpp"]', 'hdrs = ["lib.h"]')
READS_STRICT = {"~/A/m.cpp": "#if STRICT\n#endif\n"}


def select(entry):
    return f'select({{\n        "//config:gpu": ["{entry}"],\n        "//conditions:default": [],\n    }})'


def test_a_source_and_its_dep_keep_their_select():
    optional = library("A", f'srcs = ["a.cpp"] + {select("m.cpp")}', f"deps = {select('~/Lib')}")
    assert outcome(BAZEL, optional) == snapshot("""\
=== A/BUILD.bazel
 iree_compiler_cc_library(
     name = "A",
     srcs = ["a.cpp"] + select({
-        "//config:gpu": ["m.cpp"],
+        "//config:gpu": [],
         "//conditions:default": [],
     }),
     deps = select({
-        "//config:gpu": ["//compiler/src/iree/compiler/Lib"],
+        "//config:gpu": [],
         "//conditions:default": [],
     }),
 )
=== B/BUILD.bazel

 iree_compiler_cc_library(
     name = "B",
-    srcs = ["b.cpp"],
+    srcs = ["b.cpp"] + select({
+        "//config:gpu": ["m.cpp"],
+        "//conditions:default": [],
+    }),
+    deps = select({
+        "//config:gpu": ["//compiler/src/iree/compiler/Lib"],
+        "//conditions:default": [],
+    }),
 )
""")


def test_a_dep_leaves_its_select_once_it_is_always_needed():
    assert outcome(BAZEL, library("B", 'srcs = ["b.cpp"]', f"deps = {select('~/Lib')}")) == snapshot("""\
=== A/BUILD.bazel
     name = "A",
     srcs = [
         "a.cpp",
-        "m.cpp",
     ],
-    deps = ["//compiler/src/iree/compiler/Lib"],
 )
=== B/BUILD.bazel

 iree_compiler_cc_library(
     name = "B",
-    srcs = ["b.cpp"],
-    deps = select({
-        "//config:gpu": ["//compiler/src/iree/compiler/Lib"],
+    srcs = [
+        "b.cpp",
+        "m.cpp",
+    ],
+    deps = ["//compiler/src/iree/compiler/Lib"] + select({
+        "//config:gpu": [],
         "//conditions:default": [],
     }),
 )
""")


@pytest.mark.parametrize("mutation", ['SRCS.append("m.cpp")', 'SRCS.extend(["m.cpp"])', 'SRCS += ["m.cpp"]'])
def test_a_source_leaves_a_mutated_list(mutation):
    mutated = library("A", "srcs = SRCS", DEPS, before=f'SRCS = ["a.cpp"]\n\n{mutation}\n\n')
    assert outcome(BAZEL, mutated).replace(mutation, "MUTATION") == snapshot("""\
=== A/BUILD.bazel

 SRCS = ["a.cpp"]

-MUTATION
-
 iree_compiler_cc_library(
     name = "A",
     srcs = SRCS,
-    deps = ["//compiler/src/iree/compiler/Lib"],
 )
=== B/BUILD.bazel

 iree_compiler_cc_library(
     name = "B",
-    srcs = ["b.cpp"],
+    srcs = [
+        "b.cpp",
+        "m.cpp",
+    ],
+    deps = ["//compiler/src/iree/compiler/Lib"],
 )
""")


def test_a_source_leaves_a_filegroup():
    group = rule("extra", "filegroup", srcs="m.cpp") + "\n"
    assert outcome(BAZEL, library("A", 'srcs = ["a.cpp", ":extra"]', DEPS, before=group)) == snapshot("""\
=== A/BUILD.bazel
 package(features = ["layering_check"])
-
-filegroup(
-    name = "extra",
-    srcs = ["m.cpp"],
-)

 iree_compiler_cc_library(
     name = "A",
-    srcs = ["a.cpp", ":extra"],
-    deps = ["//compiler/src/iree/compiler/Lib"],
+    srcs = ["a.cpp"],
 )
=== B/BUILD.bazel

 iree_compiler_cc_library(
     name = "B",
-    srcs = ["b.cpp"],
+    srcs = [
+        "b.cpp",
+        "m.cpp",
+    ],
+    deps = ["//compiler/src/iree/compiler/Lib"],
 )
""")


def test_globs_need_only_the_deps():
    globbed = library("A", 'srcs = glob(["*.cpp"])', DEPS) | library("B", 'srcs = glob(["*.cpp"])')
    assert outcome(BAZEL, globbed) == snapshot("""\
=== A/BUILD.bazel
 iree_compiler_cc_library(
     name = "A",
     srcs = glob(["*.cpp"]),
-    deps = ["//compiler/src/iree/compiler/Lib"],
 )
=== B/BUILD.bazel
 iree_compiler_cc_library(
     name = "B",
     srcs = glob(["*.cpp"]),
+    deps = ["//compiler/src/iree/compiler/Lib"],
 )
""")


def test_a_source_that_was_excluded_stays_out_of_a_glob():
    globbed = library("A", 'srcs = glob(["*.cpp"], exclude = ["m.cpp"])') | library("B", 'srcs = glob(["*.cpp"])')
    assert outcome(BAZEL, globbed) == snapshot("""\
=== A/BUILD.bazel

 iree_compiler_cc_library(
     name = "A",
-    srcs = glob(["*.cpp"], exclude = ["m.cpp"]),
+    srcs = glob(["*.cpp"], exclude = []),
 )
=== B/BUILD.bazel

 iree_compiler_cc_library(
     name = "B",
-    srcs = glob(["*.cpp"]),
+    srcs = glob(
+        ["*.cpp"],
+        exclude = ["m.cpp"],
+    ),
 )
""")


def test_a_conditional_source_is_taken_out_of_a_glob():
    optional = library("A", f'srcs = ["a.cpp"] + {select("m.cpp")}') | library("B", 'srcs = glob(["*.cpp"])')
    assert outcome(BAZEL, {"~/A/m.cpp": ""}, optional) == snapshot("""\
=== A/BUILD.bazel
 iree_compiler_cc_library(
     name = "A",
     srcs = ["a.cpp"] + select({
-        "//config:gpu": ["m.cpp"],
+        "//config:gpu": [],
         "//conditions:default": [],
     }),
 )
=== B/BUILD.bazel

 iree_compiler_cc_library(
     name = "B",
-    srcs = glob(["*.cpp"]),
+    srcs = glob(
+        ["*.cpp"],
+        exclude = ["m.cpp"],
+    ) + select({
+        "//config:gpu": ["m.cpp"],
+        "//conditions:default": [],
+    }),
 )
""")


def test_the_comment_of_a_dep_goes_with_it():
    commented = library("A", SOURCES, 'deps = [\n        # For the tables.\n        "~/Lib",\n    ]')
    assert outcome(BAZEL, commented) == snapshot("""\
=== A/BUILD.bazel

 iree_compiler_cc_library(
     name = "A",
-    srcs = ["a.cpp", "m.cpp"],
-    deps = [
-        # For the tables.
-        "//compiler/src/iree/compiler/Lib",
-    ],
+    srcs = ["a.cpp"],
 )
=== B/BUILD.bazel

 iree_compiler_cc_library(
     name = "B",
-    srcs = ["b.cpp"],
+    srcs = [
+        "b.cpp",
+        "m.cpp",
+    ],
+    deps = [
+        # For the tables.
+        "//compiler/src/iree/compiler/Lib",
+    ],
 )
""")


def test_a_dep_that_is_marked_keep_stays():
    marked = library("A", SOURCES, 'deps = [\n        "~/Lib",  # keep\n    ]')
    assert outcome(BAZEL, marked) == snapshot("""\
=== A/BUILD.bazel

 iree_compiler_cc_library(
     name = "A",
-    srcs = ["a.cpp", "m.cpp"],
+    srcs = ["a.cpp"],
     deps = [
         "//compiler/src/iree/compiler/Lib",  # keep
     ],
=== B/BUILD.bazel

 iree_compiler_cc_library(
     name = "B",
-    srcs = ["b.cpp"],
+    srcs = [
+        "b.cpp",
+        "m.cpp",
+    ],
+    deps = ["//compiler/src/iree/compiler/Lib"],
 )
""")


def test_an_alwayslink_dep_stays():
    assert outcome(BAZEL, library("Lib", *LIB, "alwayslink = True")) == snapshot("""\
=== A/BUILD.bazel
     name = "A",
     srcs = [
         "a.cpp",
-        "m.cpp",
     ],
     deps = ["//compiler/src/iree/compiler/Lib"],
 )
=== B/BUILD.bazel

 iree_compiler_cc_library(
     name = "B",
-    srcs = ["b.cpp"],
+    srcs = [
+        "b.cpp",
+        "m.cpp",
+    ],
+    deps = ["//compiler/src/iree/compiler/Lib"],
 )
""")


def test_of_two_ways_to_an_alwayslink_library_one_stays():
    tree = {"~/A/m.cpp": includes("~/Lib/lib.h", "~/C/c.h"), "~/C/c.h": "", "~/Hooks/hooks.cpp": ""}
    tree |= library("A", SOURCES, 'deps = ["~/C", "~/Lib"]') | library("C", 'hdrs = ["c.h"]', 'deps = ["~/Hooks"]')
    tree |= library("Lib", *LIB, 'deps = ["~/Hooks"]') | library("Hooks", 'srcs = ["hooks.cpp"]', "alwayslink = True")
    assert outcome(BAZEL, tree, moves={"~/A/m.cpp": None}) == snapshot("""\
=== A/BUILD.bazel

 iree_compiler_cc_library(
     name = "A",
-    srcs = ["a.cpp", "m.cpp"],
-    deps = ["//compiler/src/iree/compiler/C", "//compiler/src/iree/compiler/Lib"],
+    srcs = ["a.cpp"],
+    deps = ["//compiler/src/iree/compiler/Lib"],
 )
""")


def test_leaving_an_alwayslink_library_and_its_options_is_warned_of():
    linked = library("A", SOURCES, 'copts = ["-fno-rtti"]', "alwayslink = True")
    assert outcome(BAZEL, {"~/A/m.cpp": ""}, linked).partition("warning: ")[2] == snapshot("""\
The code from m.cpp leaves an alwayslink library: the linker may drop what it registers at start-up.
warning: The code from m.cpp was compiled with -fno-rtti (copts in A/BUILD.bazel), which B does not have.
""")


def test_a_macro_that_would_change_another_source_is_refused():
    strict = READS_STRICT | {"~/B/b.cpp": "#ifdef STRICT\n#endif\n"}
    assert outcome(BAZEL, strict, library("A", SOURCES, 'local_defines = ["STRICT=1"]')) == snapshot("""\
binding: The code from m.cpp reads the macro STRICT, and defining STRICT=1 where it goes would change b.cpp.
A/BUILD.bazel:6: local_defines STRICT=1
""")


def test_a_source_takes_a_public_macro_along_as_a_private_one():
    assert outcome(BAZEL, READS_STRICT, library("A", SOURCES, 'defines = ["STRICT=1"]')) == snapshot("""\
=== A/BUILD.bazel

 iree_compiler_cc_library(
     name = "A",
-    srcs = ["a.cpp", "m.cpp"],
+    srcs = ["a.cpp"],
     defines = ["STRICT=1"],
 )
=== B/BUILD.bazel

 iree_compiler_cc_library(
     name = "B",
-    srcs = ["b.cpp"],
+    srcs = [
+        "b.cpp",
+        "m.cpp",
+    ],
+    local_defines = ["STRICT=1"],
 )
""")


def test_a_macro_that_a_header_would_spread_to_other_targets_is_refused():
    tree = {"~/A/m.h": READS_STRICT["~/A/m.cpp"], "~/C/c.cpp": "#ifdef STRICT\n#endif\n"}
    tree |= library("A", SOURCES, 'hdrs = ["m.h"]', 'defines = ["STRICT=1"]', DEPS)
    tree |= library("C", 'srcs = ["c.cpp"]', 'deps = ["~/B"]')
    assert outcome(BAZEL, tree, moves={"~/A/m.h": "~/B/m.h"}) == snapshot("""\
binding: The code from m.h reads the macro STRICT, and defining STRICT=1 where it goes would change c.cpp.
A/BUILD.bazel:7: defines STRICT=1
""")


def test_a_macro_that_only_the_destination_defines_is_refused():
    assert outcome(BAZEL, READS_STRICT, library("B", 'srcs = ["b.cpp"]', 'copts = ["-DSTRICT"]')) == snapshot("""\
binding: The code from m.cpp reads the macro STRICT, and STRICT is defined where it goes, and was not.
B/BUILD.bazel:9: copts -DSTRICT
""")


def test_a_package_group_that_admits_the_destination_is_enough():
    group = rule("friends", "package_group", packages="~/A ~/B/...")
    tree = {"~/Lib/BUILD.bazel": build(group, rule("Lib", srcs="lib.cpp", hdrs="lib.h", visibility=":friends"))}
    assert outcome(BAZEL, tree) == outcome(BAZEL)


def test_a_private_header_is_exported_to_a_target_that_already_has_the_dep():
    tree = library("Lib", 'srcs = ["lib.cpp", "lib.h"]') | library("B", 'srcs = ["b.cpp"]', DEPS)
    assert outcome(BAZEL, tree) == snapshot("""\
=== A/BUILD.bazel
     name = "A",
     srcs = [
         "a.cpp",
-        "m.cpp",
     ],
-    deps = ["//compiler/src/iree/compiler/Lib"],
 )
=== B/BUILD.bazel

 iree_compiler_cc_library(
     name = "B",
-    srcs = ["b.cpp"],
+    srcs = [
+        "b.cpp",
+        "m.cpp",
+    ],
     deps = ["//compiler/src/iree/compiler/Lib"],
 )
=== Lib/BUILD.bazel

 iree_compiler_cc_library(
     name = "Lib",
-    srcs = ["lib.cpp", "lib.h"],
+    srcs = ["lib.cpp"],
+    hdrs = ["lib.h"],
 )
""")
