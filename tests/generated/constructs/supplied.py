"""What a header supplies without being named."""


def operator_in_other_header(site):
    site.declare("struct Extent {\n  int size;\n};")
    other = site.supplier("ExtentMath.h", "inline int operator*(Extent a, Extent b) { return a.size * b.size; }")
    site.use("@Extent{$n} * @Extent{$n}")
    site.movable("Extent", users=[other])


def printing_operator(site):
    site.declare("struct Label {\n  int id;\n};")
    site.declare("llvm::raw_ostream &operator<<(llvm::raw_ostream &os, Label label);")
    site.define(
        'llvm::raw_ostream &operator<<(llvm::raw_ostream &os, Label label) {\n  return os << label.id << "\\n";\n}'
    )
    site.use("llvm::outs() << @Label{$n};\nreturn 0;")
    site.movable("Label")


def specialisation_in_other_header(site):
    site.declare("template <typename T>\nstruct Width {\n  static constexpr int bits = 0;\n};")
    other = site.supplier("CharWidth.h", "template <>\nstruct Width<char> {\n  static constexpr int bits = 8;\n};")
    site.use("@Width<char>::bits + @Width<int>::bits")
    site.movable("Width", users=[other])


def upstream_specialisation_in_other_header(site):
    site.declare("struct Slot {\n  int index;\n};")
    text = "template <>\nstruct DenseMapInfo<$ns::Slot> {\n  static unsigned getHashValue($ns::Slot) { return $n; }\n};"
    other = site.supplier("SlotInfo.h", text, "llvm")
    site.use("llvm::DenseMapInfo<@Slot>::getHashValue({$n})")
    site.movable("Slot", users=[other])


def function_found_at_instantiation(site):
    site.declare("struct Job {\n  int steps;\n};")
    site.declare("template <typename T>\nint totalCost(T item) {\n  return costOf(item) + $n;\n}")
    other = site.supplier("JobCost.h", "inline int costOf(Job job) { return job.steps; }")
    site.use("@totalCost(@Job{$n})")
    site.movable("totalCost")
    site.movable("Job", users=[other])


def function_found_by_argument(site):
    site.declare("struct Span {\n  int length;\n};")
    site.declare("Span makeSpan();\n\nint lengthOf(Span span);")
    site.define("Span makeSpan() { return {$x}; }\n\nint lengthOf(Span span) { return span.length; }")
    site.use("lengthOf(@makeSpan())")
    site.movable("lengthOf", needs=[site.header])
    site.movable("Span", users=[site.header])
    site.movable("Span", "makeSpan", "lengthOf")


def better_overload_in_other_header(site):
    site.declare("inline int getScore(long) { return 1; }")
    site.supplier("IntScore.h", "inline int getScore(int) { return 2; }")
    site.use("@getScore($n) * 10 + @getScore(1L)")
    site.movable("getScore")


def type_behind_auto(site):
    layout = site.extra_header("Layout.h", "struct Layout {\n  int rows;\n};")
    site.also_included(layout)
    site.declare("struct Layout;\nLayout *getLayout();")
    site.source.need(layout)
    site.define("Layout *getLayout() {\n  static Layout layout{$n};\n  return &layout;\n}")
    site.use(site.draw.choice(["auto *layout = @getLayout();\nreturn layout->rows;", "@getLayout()->rows"]))
    site.movable("getLayout", needs=[layout])
    site.movable("Layout", file=layout, users=[site.header, site.source])


def _list_header(site, name, text):
    file = site.extra_header(name, text, "")
    file.guard = ""
    return file


def include_inside_enum(site):
    kinds = _list_header(site, "Kinds.h", "KIND(Dense)\nKIND(Sparse)")
    site.declare(f"""
        enum class Kind {{
        #define KIND(name) name,
        #include "iree/compiler/{kinds.path}"
        #undef KIND
        }};""")
    site.use("static_cast<int>(@Kind::Sparse)")
    site.movable("Kind", needs=[kinds])


def include_inside_body(site):
    weights = _list_header(site, "Weights.h", "WEIGHT($n)\nWEIGHT($n)")
    site.declare("int sumWeights();")
    site.define(f"""
        int sumWeights() {{
          int sum = 0;
        #define WEIGHT(value) sum += value;
        #include "iree/compiler/{weights.path}"
        #undef WEIGHT
          return sum;
        }}""")
    site.use("@sumWeights()")
    site.movable("sumWeights", needs=[weights])


def literal_operator(site):
    site.declare('constexpr int operator""_kb(unsigned long long size) { return 1024 * size; }')
    site.declare("int getBufferSize();")
    site.define("int getBufferSize() { return $n_kb; }")
    site.use("@getBufferSize()")
    site.movable("getBufferSize", needs=[site.header])


def range_found_by_loop(site):
    site.declare("struct Sizes {\n  int values[2];\n};")
    text = """
        inline int *begin(Sizes &sizes) { return sizes.values; }
        inline int *end(Sizes &sizes) { return sizes.values + 2; }"""
    other = site.supplier("SizesRange.h", text)
    site.use("@Sizes sizes{{$n, $n}};\nint sum = 0;\nfor (int size : sizes) {\n  sum += size;\n}\nreturn sum;")
    site.movable("Sizes", users=[other])
