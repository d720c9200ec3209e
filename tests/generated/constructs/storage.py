"""Linkage and storage: what must exist once, and what is private to a file."""


def extern_variable(site):
    site.declare("extern int numFolds;\n\nint countFold();")
    site.define("int numFolds = $n;\n\nint countFold() { return ++numFolds; }")
    site.use("int folds = @countFold();\nreturn folds + @numFolds;")
    site.movable("numFolds", users=[site.source])
    site.movable("countFold", needs=[site.header])
    site.movable("numFolds", "countFold")


def inline_variable(site):
    site.declare("inline int numVisits = $n;")
    site.use("++@numVisits", changes_state=True)
    site.movable("numVisits")


def constants(site):
    site.declare('constexpr int kLanes = $n;\nstatic const char kMarker[] = "marker";\nextern const int kBanks;')
    site.define("const int kBanks = $n;")
    site.use("@kLanes + @kMarker[1] + @kBanks")
    site.movable(site.draw.choice(["kLanes", "kMarker"]))
    site.movable("kBanks")


def static_local(site):
    body = "int nextId() {\n  static int last = $n;\n  return ++last;\n}"
    if site.draw.random() < 0.5:
        site.declare(f"inline {body}")
    else:
        site.declare("int nextId();")
        site.define(body)
    site.use("@nextId()", changes_state=True)
    site.movable("nextId")


def state_in_each_source(site):
    site.declare("static inline int nextTick() {\n  static int ticks = 0;\n  return ++ticks;\n}")
    site.use("@nextTick()", changes_state=True)
    site.movable("nextTick")


def private_state(site):
    site.declare("int takeTicket();")
    site.define(site.draw.choice(["static int tickets = $n;", "namespace {\nint tickets = $n;\n} // namespace"]))
    site.define("int takeTicket() { return ++tickets; }")
    site.use("@takeTicket()", changes_state=True)
    site.movable("takeTicket")


def shared_private_state(site):
    site.declare("int pushScope();\nint getScopeDepth();")
    site.define("static int &scopeDepth() {\n  static int depth = 0;\n  return depth;\n}")
    site.define("int pushScope() { return ++scopeDepth(); }\n\nint getScopeDepth() { return scopeDepth(); }")
    site.use("int pushed = @pushScope();\nreturn pushed + 10 * @getScopeDepth();")
    site.movable("pushScope", "getScopeDepth")
    site.movable(*site.draw.choice([["pushScope"], ["getScopeDepth", "pushScope"]]))


def shared_private_helper(site):
    site.declare("int getInnerSize();\nint getOuterSize();")
    site.define(
        "namespace {\nconstexpr int kUnit = $n;\n\nint inUnits(int size) { return size * kUnit; }\n} // namespace"
    )
    site.define("int getInnerSize() { return inUnits($x); }\n\nint getOuterSize() { return inUnits($n); }")
    site.use("@getInnerSize() - @getOuterSize()")
    site.movable("getInnerSize")


def option_of_function(site):
    site.declare("int getTileLimit();")
    site.define('static llvm::cl::opt<int> clTileLimit("iree-tile-limit", llvm::cl::init($n));')
    site.define("int getTileLimit() { return clTileLimit; }")
    site.use("@getTileLimit()")
    site.movable("getTileLimit")


def option_that_nothing_names(site):
    site.declare("int getLegacyLimit();")
    site.define('static llvm::cl::opt<int> clLegacy("iree-legacy", llvm::cl::init($n));')
    site.define("int getLegacyLimit() { return $x; }")
    site.use("@getLegacyLimit()")
    site.movable("getLegacyLimit")


def option_of_pass(site):
    site.private('static llvm::cl::opt<int> clFuseLimit("iree-fuse-limit", llvm::cl::init($n));')
    site.use("int(clFuseLimit)")
    site.movable("clFuseLimit")


def static_variable(site):
    site.private("static int numRewrites = $n;\n\nstatic int countRewrite() { return ++numRewrites; }")
    site.use("int counted = countRewrite();\nreturn counted + numRewrites;")
    site.movable("numRewrites")
    site.movable("numRewrites", "countRewrite")


def static_overloads(site):
    site.private("""
        static int getBitWidth(char);

        static int getBitWidth(int value) { return getBitWidth('a') * 4 + value; }

        static int getBitWidth(char) { return $x; }""")
    site.use("getBitWidth($n)")
    site.movable("getBitWidth")


def anonymous_class(site):
    site.private("""
        namespace {
        struct Matcher {
          int match() const;
        };
        } // namespace

        int Matcher::match() const { return $x; }""")
    site.use("Matcher().match()")
    site.movable("Matcher")


def private_namesakes(site):
    site.declare("int getAlignment();")
    site.define("static int roundUp(int size) { return size + 1; }\n\nint getAlignment() { return roundUp($x); }")
    site.write(site.neighbour, "int getGranule();")
    text = "static int roundUp(int size) { return size + 2; }\n\nint getGranule() { return roundUp($n); }"
    site.write(site.tree.source_of(site.neighbour), text)
    site.observe(site.neighbour, "getGranule")
    site.use("@getAlignment()")
    site.movable("getAlignment", trap=site.neighbour.path)
