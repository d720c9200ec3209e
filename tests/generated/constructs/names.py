"""Functions, and the ways in which names are declared and found."""

from tests.generated.layout import ROOT_NAMESPACE


def plain_function(site):
    site.declare("/// Returns the rank.\nint getRank(int extra);")
    site.define("int getRank(int extra) { return extra + $x + $x; }")
    site.use("@getRank($n)")
    site.movable("getRank")


def overloads(site):
    site.declare("int measure(int size);\nint measure(const char *text);\ninline int measure() { return measure(1); }")
    site.define("int measure(int size) { return size + $x; }\n\nint measure(const char *text) { return text[0]; }")
    site.use('@measure() + @measure("a")')
    site.movable("measure")


def default_argument(site):
    site.declare("constexpr int kDefaultStep = $n;\n\nint advance(int from, int step = kDefaultStep);")
    site.define("int advance(int from, int step) { return from + step + $x; }")
    site.use("@advance($n)")
    site.movable("advance", needs=[site.header])
    site.movable("kDefaultStep", users=[site.header])


def explicit_instantiation(site):
    site.declare("template <typename T>\nint sizeInBits(T value);")
    site.define("""
        template <typename T>
        int sizeInBits(T value) {
          return 8 * sizeof(value) + $x;
        }

        template int sizeInBits<int>(int value);
        template int sizeInBits(char value);""")
    site.use("@sizeInBits(1) + @sizeInBits<char>(1)")
    site.movable("sizeInBits")


def function_specialisation(site):
    site.declare("template <typename T>\nint getTypeCode() {\n  return 0;\n}\n\ntemplate <>\nint getTypeCode<char>();")
    site.define("template <>\nint getTypeCode<char>() {\n  return $x;\n}")
    site.use("@getTypeCode<char>() + @getTypeCode<int>()")
    site.movable("getTypeCode")


def function_pointer(site):
    site.declare("auto negate(int value) noexcept -> int;\n\nusing Callback = int (*)(int);")
    site.define("auto negate(int value) noexcept -> int { return -value; }")
    site.use("@Callback callback = &@negate;\nreturn callback($n);")
    site.movable("negate")
    site.movable("Callback")


def qualified_definition(site):
    site.declare("int getLoopCount();\nint getTripCount();")
    scope = site.draw.choice(["", "mlir"])
    qualifier = site.component.namespace.removeprefix(f"{ROOT_NAMESPACE}::").removeprefix("mlir::")
    if not scope:
        site.define("using namespace mlir;\nusing namespace mlir::iree_compiler;", "")
    elif qualifier != "iree_compiler":
        qualifier = f"iree_compiler::{qualifier}"
    site.define(f"int {qualifier}::getLoopCount() {{ return $x; }}", scope)
    site.define(f"int {qualifier}::getTripCount() {{ return getLoopCount() * $n; }}", scope)
    site.use("@getTripCount() + @getLoopCount()")
    site.movable("getLoopCount", users=[site.source])
    site.movable("getTripCount", needs=[site.header])


def local_redeclaration(site):
    site.declare("int getSeed(int salt);")
    site.define("int getSeed(int salt) { return salt + $x; }")
    other = site.extra_header(
        "Noise.h", "inline int getNoise() {\n  int getSeed(int salt);\n  return getSeed(1) + $n;\n}"
    )
    site.also_included(other)
    site.use("@getNoise() + @getSeed(2)")
    site.movable("getSeed", users=[other])


def redeclaration_in_source(site):
    site.declare("int getBudget();")
    site.define("int getBudget() { return $x; }")
    other = site.extra_header("Spending.h", "int getSpent();")
    site.also_included(other)
    spender = site.tree.source_of(other)
    site.write(spender, "int getBudget();\n\nint getSpent() { return getBudget() - $n; }")
    site.use("@getSpent()")
    site.movable("getBudget", users=[spender])


def using_declaration_in_header(site):
    site.declare(
        "namespace detail {\ninline int getSlack() { return $n; }\n} // namespace detail\nusing detail::getSlack;"
    )
    site.declare("inline int getMargin() { return getSlack() + detail::getSlack(); }")
    site.use("@getMargin() + @getSlack()")
    site.movable("getMargin", needs=[site.header])


def upstream_through_using(site):
    site.declare("int getShift();")
    way, call = site.draw.choice(
        [("using llvm::Log2_32;", ""), ("using namespace llvm;", ""), ("namespace support = ::llvm;", "support::")]
    )
    site.source.need_upstream_of("Log2_32")
    site.define(f"{way}\n\nint getShift() {{ return {call}Log2_32(64) + $x; }}")
    site.use("@getShift()")
    site.movable("getShift")


def name_captured_at_destination(site):
    site.declare("inline int getLimit() { return 1; }\n\nint getHeadroom();")
    site.define("int getHeadroom() { return getLimit() + $x; }")
    site.write(site.neighbour, "inline int getLimit() { return 1000; }")
    site.use("@getHeadroom()")
    site.movable("getHeadroom", needs=[site.header], trap=site.neighbour.path)


def upstream_name_captured(site):
    site.declare("inline int getSteps() { return floorDiv(90, $n); }")
    if site.neighbour.component.namespace != ROOT_NAMESPACE:
        site.write(site.neighbour, "inline int floorDiv(int, int) { return -1; }")
    site.use("@getSteps()")
    site.movable("getSteps", trap=site.neighbour.path)


def arriving_name_captures(site):
    site.declare("inline int ceilDiv(int, int) { return -1; }")
    site.write(site.neighbour, "inline int getChunks() { return ceilDiv(90, $n); }")
    site.observe(site.neighbour, "getChunks")
    if site.neighbour.component.level < site.component.level:
        site.header.need(site.neighbour)
        site.declare(f"inline int countChunks() {{ return {site.neighbour.component.namespace}::getChunks(); }}")
        site.use(f"::{site.component.namespace}::ceilDiv(1, 1) + @countChunks()")
        site.movable("ceilDiv", trap=site.neighbour.path)


def names_that_only_look_alike(site):
    site.declare("int getCount();")
    site.define("int getCount() { return $x; }")
    site.use("""
        struct Local {
          int getCount() { return 1; }
          int twice() { return 2 * getCount(); }
        };
        int sum = @getCount() + Local().twice() + sizeof("getCount");
        {
          auto getCount = [] { return 100; };
          sum += getCount();
        }
        return sum;""")
    site.movable("getCount")
