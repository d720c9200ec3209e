"""Classes, and what belongs with them."""


def class_with_members(site):
    site.declare("""
        /// Adds up sizes.
        class Tally {
        public:
          explicit Tally(int start);
          ~Tally();
          struct Entry;
          int total() const;
          operator bool() const;
          static int made;

        private:
          int sum;
        };""")
    site.define("""
        struct Tally::Entry {
          int size = $n;
        };

        int Tally::made = 0;

        Tally::Tally(int start) : sum(start) { ++made; }

        Tally::~Tally() = default;

        int Tally::total() const { return sum + made + Entry().size + $x; }

        Tally::operator bool() const { return sum != 0; }""")
    site.use("@Tally($n).total()", changes_state=True)
    site.movable("Tally")


def inheritance(site):
    site.declare("""
        struct Visitor {
          virtual ~Visitor() {}
          virtual int visit() const;
          int getBias() const { return $n; }
        };

        struct DeepVisitor final : Visitor {
          using Visitor::Visitor;
          int visit() const override;
        };""")
    site.define("int Visitor::visit() const { return $x; }")
    site.define("int DeepVisitor::visit() const { return Visitor::visit() + getBias(); }")
    site.use("@DeepVisitor().visit()")
    site.movable("Visitor", users=[site.header])
    site.movable("DeepVisitor", needs=[site.header])
    site.movable("Visitor", "DeepVisitor")


def friend_class(site):
    site.declare("""
        class Ledger {
          friend class Auditor;
          int total = $n;
        };

        class Auditor {
        public:
          int read(const Ledger &ledger) { return ledger.total; }
        };""")
    site.use("@Auditor().read(@Ledger())")
    site.movable("Ledger", users=[site.header])
    site.movable("Auditor", needs=[site.header])
    site.movable("Ledger", "Auditor")


def friend_function(site):
    site.declare("class Vault {\n  friend int peek(const Vault &vault);\n  int secret = $n;\n};")
    site.declare("int peek(const Vault &vault);")
    site.define("int peek(const Vault &vault) { return vault.secret + $x; }")
    site.use("@peek(@Vault())")
    site.movable("Vault", "peek")
    site.movable("peek", needs=[site.header])


def hidden_friend(site):
    site.declare("""
        struct Offset {
          int bytes;
          friend bool operator==(Offset a, Offset b) { return a.bytes == b.bytes; }
          friend int bytesOf(Offset offset);
        };""")
    site.define("int bytesOf(Offset offset) { return offset.bytes; }")
    site.use("(@Offset{1} == @Offset{1}) + bytesOf(@Offset{$n})")
    site.movable("Offset")


def private_operator(site):
    site.declare("struct Version {\n  int number;\n  bool isOld() const;\n};")
    site.define("static bool operator<(Version a, Version b) { return a.number < b.number; }")
    site.define("bool Version::isOld() const { return *this < Version{5}; }")
    site.use("@Version{$n}.isOld()")
    site.movable("Version")


def type_id(site):
    site.declare("struct FusionState {\n  int count = 0;\n};")
    site.declare("MLIR_DECLARE_EXPLICIT_TYPE_ID($ns::FusionState)", "")
    site.declare("TypeID getFusionStateID();")
    site.define("MLIR_DEFINE_EXPLICIT_TYPE_ID($ns::FusionState)", "")
    site.define("TypeID getFusionStateID() { return TypeID::get<FusionState>(); }")
    site.use(
        site.draw.choice(
            ["TypeID::get<@FusionState>() == @getFusionStateID()", "TypeID::get<@FusionState>().isExplicit()"]
        )
    )
    site.movable("FusionState", users=[site.header, site.source])


def upstream_specialisation(site):
    site.declare("struct Tile {\n  int rows;\n};")
    site.declare(
        """
        template <>
        struct DenseMapInfo<$ns::Tile> {
          using Key = $ns::Tile;
          static unsigned getHashValue(Key tile) { return tile.rows; }
        };""",
        "llvm",
    )
    site.use("llvm::DenseMapInfo<@Tile>::getHashValue({$n})")
    site.movable("Tile")


def class_template(site):
    site.declare("""
        template <typename T, int Size = $n>
        struct Buffer {
          int capacity() const;
        };

        template <typename T, int Size>
        int Buffer<T, Size>::capacity() const {
          return Size + $x;
        }

        template <typename T>
        struct Buffer<T *> {
          int capacity() const { return -1; }
        };""")
    site.use("@Buffer<int>().capacity() * @Buffer<int *>().capacity()")
    site.movable("Buffer")


def deduction_guide(site):
    site.declare(
        "template <typename T>\nstruct Box {\n  Box(T) {}\n  int size = sizeof(T);\n};\nBox(char) -> Box<long>;"
    )
    site.use("@Box('a').size")
    site.movable("Box")


def forward_declared_class(site):
    site.declare("struct Node {\n  int id;\n};")
    other = site.extra_header("NodeQueries.h", "struct Node;\n\ninline int isSet(const Node *node) { return !!node; }")
    site.also_included(other)
    site.use("@Node node{$n};\nreturn @isSet(&node) + node.id;")
    site.movable("Node", users=[other])


def enums(site):
    site.declare("enum Rounding { kDown = $n, kUp };\n\nenum class Mode : char { Fast = $n, Exact };")
    site.declare("inline int operator+(Mode mode) { return 10 * static_cast<int>(mode); }")
    site.use("@kUp + +@Mode::Exact")
    site.movable("Rounding")
    site.movable("Mode")


def aliases(site):
    site.declare("struct Range {\n  using Index = int;\n  Index size = $n;\n};")
    site.declare("using Interval = Range;\ntypedef Range::Index Position;\ntemplate <typename T>\nusing Same = T;")
    site.use("@Same<@Position>(@Interval().size)")
    site.movable("Range", users=[site.header])
    site.movable("Interval", "Position", needs=[site.header])
    site.movable("Same")
