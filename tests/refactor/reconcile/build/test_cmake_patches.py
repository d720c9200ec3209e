"""What moving a source does to hand-written CMake files that are more than plain lists."""

from inline_snapshot import snapshot

from tests.refactor.reconcile.build.small_tree import CMAKE, outcome

NO_INCLUDE = {"~/A/m.cpp": ""}
FROM_VARIABLE = "add_mlir_library(A\n  ${SRCS}\n)\n"


def in_both_arms(name, *sources):
    words = " ".join(sources)
    arms = (f"  add_mlir_library({name} {words} {last})\n" for last in ("gpu.cpp", "cpu.cpp"))
    text = "if(GPU)\n{}else()\n{}endif()\n".format(*arms)
    return {f"~/{name}/CMakeLists.txt": text, f"~/{name}/gpu.cpp": "", f"~/{name}/cpu.cpp": ""}


def test_a_source_leaves_and_enters_both_arms_of_an_if():
    assert outcome(CMAKE, in_both_arms("A", "a.cpp", "m.cpp"), in_both_arms("B", "b.cpp")) == snapshot("""\
=== A/CMakeLists.txt
 if(GPU)
-  add_mlir_library(A a.cpp m.cpp gpu.cpp)
+  add_mlir_library(A a.cpp gpu.cpp)
 else()
-  add_mlir_library(A a.cpp m.cpp cpu.cpp)
+  add_mlir_library(A a.cpp cpu.cpp)
 endif()
=== B/CMakeLists.txt
 if(GPU)
-  add_mlir_library(B b.cpp gpu.cpp)
+  add_mlir_library(B b.cpp gpu.cpp m.cpp LINK_LIBS Lib)
 else()
-  add_mlir_library(B b.cpp cpu.cpp)
+  add_mlir_library(B b.cpp cpu.cpp m.cpp LINK_LIBS Lib)
 endif()
""")


def test_a_source_keeps_its_if():
    text = f"set(SRCS a.cpp)\nif(GPU)\n  list(APPEND SRCS m.cpp)\nendif()\n{FROM_VARIABLE}"
    assert outcome(CMAKE, NO_INCLUDE, {"~/A/CMakeLists.txt": text}) == snapshot("""\
=== A/CMakeLists.txt
 set(SRCS a.cpp)
-if(GPU)
-  list(APPEND SRCS m.cpp)
-endif()
 add_mlir_library(A
   ${SRCS}
 )
=== B/CMakeLists.txt
+set(_B_OPTIONAL_SRCS)
+if(GPU)
+  list(APPEND _B_OPTIONAL_SRCS "m.cpp")
+endif()
+
 add_mlir_library(B
   b.cpp
+  ${_B_OPTIONAL_SRCS}
 )
""")


def test_a_condition_on_a_local_variable_is_refused():
    text = f"set(FAST ${{GPU}})\nset(SRCS a.cpp)\nif(FAST)\n  list(APPEND SRCS m.cpp)\nendif()\n{FROM_VARIABLE}"
    assert outcome(CMAKE, NO_INCLUDE, {"~/A/CMakeLists.txt": text}) == snapshot("""\
unsupported: m.cpp is listed under a condition that reads FAST, which B/CMakeLists.txt would not see.
A/CMakeLists.txt:1
""")


def test_a_source_leaves_target_sources():
    text = "add_mlir_library(A\n  a.cpp\n)\ntarget_sources(A PRIVATE m.cpp)\n"
    assert outcome(CMAKE, NO_INCLUDE, {"~/A/CMakeLists.txt": text}) == snapshot("""\
=== A/CMakeLists.txt
 add_mlir_library(A
   a.cpp
 )
-target_sources(A PRIVATE m.cpp)
=== B/CMakeLists.txt
 add_mlir_library(B
   b.cpp
+  m.cpp
 )
""")


def test_a_glob_needs_only_the_dep():
    text = "file(GLOB SRCS *.cpp)\nadd_mlir_library(B\n  ${SRCS}\n)\n"
    assert outcome(CMAKE, {"~/B/CMakeLists.txt": text}) == snapshot("""\
=== A/CMakeLists.txt
 add_mlir_library(A
   a.cpp
-  m.cpp
-  LINK_LIBS
-  Lib
 )
=== B/CMakeLists.txt
 file(GLOB SRCS *.cpp)
 add_mlir_library(B
   ${SRCS}
+  LINK_LIBS
+    Lib
 )
""")


def test_a_source_that_was_removed_from_a_glob_stays_out():
    text = f"file(GLOB SRCS *.cpp)\nlist(REMOVE_ITEM SRCS ${{CMAKE_CURRENT_SOURCE_DIR}}/m.cpp)\n{FROM_VARIABLE}"
    assert outcome(CMAKE, NO_INCLUDE, {"~/A/CMakeLists.txt": text}) == snapshot("""\
=== A/CMakeLists.txt
 file(GLOB SRCS *.cpp)
-list(REMOVE_ITEM SRCS ${CMAKE_CURRENT_SOURCE_DIR}/m.cpp)
 add_mlir_library(A
   ${SRCS}
 )
warning: New warning: B/m.cpp: No target lists m.cpp, so it is never compiled. [unlisted-file]
""")


def test_a_source_takes_its_comment_properties_and_macro_along():
    text = (
        "add_mlir_library(A\n  a.cpp\n  # Slow to compile.\n  m.cpp\n)\n"
        "target_compile_definitions(A PRIVATE STRICT=1)\n"
        "set_source_files_properties(m.cpp PROPERTIES COMPILE_OPTIONS -O1)\n"
    )
    assert outcome(CMAKE, {"~/A/CMakeLists.txt": text, "~/A/m.cpp": "#if STRICT\n#endif\n"}) == snapshot("""\
=== A/CMakeLists.txt
 add_mlir_library(A
   a.cpp
-  # Slow to compile.
-  m.cpp
 )
 target_compile_definitions(A PRIVATE STRICT=1)
-set_source_files_properties(m.cpp PROPERTIES COMPILE_OPTIONS -O1)
=== B/CMakeLists.txt
 add_mlir_library(B
   b.cpp
+  # Slow to compile.
+  m.cpp
 )
+
+set_source_files_properties(m.cpp PROPERTIES COMPILE_OPTIONS -O1)
+
+target_compile_definitions(B PRIVATE STRICT=1)
""")
