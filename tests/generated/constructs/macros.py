"""Macros, conditional regions and header guards."""

from tests.generated.layout import LIBRARIES, guard_of


def macro_read_by_if(site):
    config = site.extra_header("Config.h", "#define SAMPLE_FAST_PATH 1", "", LIBRARIES[0])
    site.declare("int getPathCost();")
    site.source.need(config)
    site.define("""
        int getPathCost() {
        #if SAMPLE_FAST_PATH
          return $x;
        #else
          return -1;
        #endif
        }""")
    site.use("@getPathCost()")
    site.movable("getPathCost")


def macro_read_by_user(site):
    site.also_included(site.extra_header("Features.h", "#define SAMPLE_HAS_TILING", ""))
    test = site.draw.choice(["ifdef SAMPLE_HAS_TILING", "if defined(SAMPLE_HAS_TILING) && 1"])
    site.use(f"int tiles = 0;\n#{test}\ntiles = $n;\n#endif\nreturn tiles;")


def macro_beside_function(site):
    site.declare("#define SAMPLE_HAS_STRIDES 1")
    site.declare("inline int getStride() { return $x; }")
    site.use("int stride = @getStride();\n#if SAMPLE_HAS_STRIDES\nstride += 100;\n#endif\nreturn stride;")
    site.movable("getStride")


def macro_redefined(site):
    site.declare("int getFirstAxis();\nint getLastAxis();")
    site.define("""
        #define AXIS 1
        int getFirstAxis() { return AXIS + $x; }
        #undef AXIS

        #define AXIS 2
        int getLastAxis() { return AXIS * 100; }""")
    site.use("@getFirstAxis() + @getLastAxis()")
    site.movable("getFirstAxis")
    site.movable("getLastAxis")


def macro_of_destination(site):
    site.declare("int getDepth();")
    site.define("#define DIM 1\nint getDepth() { return DIM + $x; }")
    site.write(site.neighbour, "int getHeight();")
    site.write(site.tree.source_of(site.neighbour), "#define DIM 0\nint getHeight() { return DIM; }")
    site.observe(site.neighbour, "getHeight")
    site.use("@getDepth()")
    site.movable("getDepth", trap=site.neighbour.path)


def macro_that_would_leak(site):
    site.private("#define TILE $n\n\ntemplate <typename T>\nstatic int inTiles(T size) {\n  return size / TILE;\n}")
    site.write(site.neighbour, "int getTileCount();")
    reader = "int getTileCount() {\n#ifdef TILE\n  return -1;\n#else\n  return $n;\n#endif\n}"
    site.write(site.tree.source_of(site.neighbour), reader)
    site.observe(site.neighbour, "getTileCount")
    site.use("inTiles(90)")
    site.movable("inTiles", trap=site.neighbour.path)


def macro_commented_out(site):
    site.declare("int getPadding();")
    site.define("""
        // #define PADDING 100
        #define PADDING $n
        /*
        #undef PADDING
        #define PADDING 200
        */
        int getPadding() { return PADDING; }""")
    site.use("@getPadding()")
    site.movable("getPadding")


def macro_that_pastes(site):
    cases = "#define SAMPLE_CASE(suite, name) static int suite##_##name()"
    site.also_included(site.extra_header("Cases.h", cases, "", LIBRARIES[0]))
    site.declare("struct Suite {\n  int size = $n;\n};")
    site.declare("int runSuite();")
    site.source.need(site.suppliers[0])
    site.define("SAMPLE_CASE(Suite, First) { return Suite().size; }\n\nint runSuite() { return Suite_First(); }")
    site.use("@runSuite() + @Suite().size")
    site.movable("Suite", users=[site.source])


def macro_that_calls(site):
    site.declare("int clampRank(int rank);")
    site.declare("#define SAMPLE_CLAMP(rank) ::$ns::clampRank(rank)")
    site.define("int clampRank(int rank) { return rank > 4 ? $x : rank; }")
    site.use("SAMPLE_CLAMP($n)")
    site.movable("clampRank", users=[site.header])


def macro_of_header(site):
    site.declare("#define SAMPLE_TWICE(value) (2 * (value))")
    site.declare("inline int getDoubleWidth() { return SAMPLE_TWICE($x); }")
    site.use("@getDoubleWidth() + SAMPLE_TWICE($n)")
    site.movable("getDoubleWidth", needs=[site.header])


def macros_nested(site):
    site.declare("int getArea();")
    site.define("#define SIDE $n\n#define AREA (SIDE * SIDE)\n\nint getArea() { return AREA; }")
    site.use("@getArea()")
    site.movable("getArea")


def macro_before_class(site):
    site.declare("class LLVM_LIBRARY_VISIBILITY Counter {\npublic:\n  int next();\n};")
    site.define("int Counter::next() { return $x; }")
    site.use("@Counter().next()")
    site.movable("Counter")


def debug_type(site):
    site.owner.define_debug_type()
    # Where two passes share the file, either's flag is a fair DEBUG_TYPE once they are parted.
    shared = sum(found.file is site.owner.file for found in site.tree.passes) > 1
    site.private(f"""
        template <typename T>
        static int trace(T value) {{
          llvm::outs() << DEBUG_TYPE{"[0]" if shared else ""} << "\\n";
          return value;
        }}""")
    site.use("trace($n)")
    site.movable("trace")


def region_at_end_of_destination(site):
    site.declare("int getBatchSize();")
    site.define("int getBatchSize() { return $x; }")
    region = f"#ifndef NDEBUG\nnamespace {site.neighbour.component.namespace} {{\nvoid dumpBatches()%s\n}}\n#endif"
    site.write(site.neighbour, region % ";", "")
    site.write(site.tree.source_of(site.neighbour), region % " {}", "")
    site.use("@getBatchSize()")
    site.movable("getBatchSize", trap=site.neighbour.path)


def definition_in_both_arms(site):
    site.declare("int getCheckLevel();")
    site.define("""
        #ifdef NDEBUG
        int getCheckLevel() { return $n; }
        #else
        int getCheckLevel() { return -1; }
        #endif""")
    site.use("@getCheckLevel()")
    site.movable("getCheckLevel")


def disabled_code(site):
    site.declare("int getUnrollFactor();")
    site.define("#if 0\nint getUnrollFactor() { return -1; }\n#endif\n\nint getUnrollFactor() { return $x; }")
    site.use("@getUnrollFactor()")
    site.movable("getUnrollFactor")


def guard_taken(site):
    wanted = f"{site.component.directory}/Shape.h"
    ranks = site.extra_header("Ranks.h", "inline int getMaxRank() { return $n; }")
    ranks.guard = guard_of(wanted)
    site.also_included(ranks)
    site.declare("inline int getRowCount() { return $x; }")
    site.use("@getRowCount() + @getMaxRank()")
    site.movable("getRowCount", trap=wanted)
