"""Legal C++ that is easy to misread. The answer is right, or says that it is not known.

In an expectation `a?` is a pass that may not run, `...` is a slot or an unknown step, and `!` is a warning.
"""

import pytest

from pipeline_planner._pipelines.steps import flatten
from tests.pipelines.fixtures import evaluated, guards, printed, tree
from tests.trees import path

A, B, C = (f"pm.addPass(create{name}Pass());" for name in "ABC")
OFF, IF_ON = "bool on = false;", f"if (on) {A}"
HELPER = f"static void addA(OpPassManager &pm) {{ {A} }}"
ADD_B = f"void add(OpPassManager &pm) {{ {B} }}"
STATE = "struct State { bool on = false; void set(int x) { on = x; } };"


def outcome(body, before="", *others):
    evaluation = evaluated(tree(body, before, *others))
    steps = (placed.step for placed in flatten(evaluation.steps) if placed.step.runs is not False)
    words = (s.name + "?" * (s.runs is None or bool(s.repeats)) if s.kind == "pass" else "..." for s in steps)
    return " ".join([*words, *("!" if evaluation.warnings else "")])


UNSEEN_CODE = [
    (f"{OFF} llvm::decide(on); {IF_ON}", "", "a?"),
    (f"{OFF} llvm::decide(&on); {IF_ON}", "", "a?"),
    (f"{OFF} bool *p = &on; llvm::decide(p); {IF_ON}", "", "a?"),
    (f"{OFF} llvm::decide(std::ref(on)); {IF_ON}", "", "a?"),
    (f"{OFF} target.decide(on); {IF_ON}", "", "a?"),
    (f"{OFF} llvm::Decider decider(on); {IF_ON}", "", "a?"),
    (f"{OFF} llvm::watch(&on); on = false; llvm::trigger(); {IF_ON}", "", "a?"),
    (f"{OFF} bool yes = true; std::swap(on, yes); {IF_ON}", "", "a?"),
    (f"{OFF} int n; std::tie(on, n) = llvm::pair(); {IF_ON}", "", "a?"),
    (f"{OFF} stream >> on; {IF_ON}", "", "a?"),
    (f"{OFF} auto set = [&] {{ on = true; }}; llvm::call([&] {{ set(); }}); {IF_ON}", "", "a?"),
    (f"{OFF} llvm::call([&] {{ llvm::decide(on); }}); {IF_ON}", "", "a?"),
    (f"{OFF} llvm::decide(on); if (on) return; llvm::decide(on); {IF_ON}", "", "a?"),
    (f"if (llvm::coin()) return; if (llvm::coin()) {A}", "", "a?"),
    (f"{OFF} decide(llvm::x(), on); {IF_ON}", "static void decide(int x, bool &out) { out = x; }", "a?"),
    (f"{OFF} note(llvm::x(), on); {IF_ON}", "static void note(int x, bool copy) { copy = x; }", ""),
    (f"const bool on = true; llvm::note(on); {IF_ON}", "", "a"),
    (f"llvm::note(clOn); if (clOn) {A}", "", "a"),
    (f"State s; llvm::decide(s.on); if (s.on) {A}", STATE, "a?"),
    (f"State s; s.set(llvm::x()); if (s.on) {A}", STATE, "a?"),
    (f"TunedPassOptions o; llvm::fill(o); if (o.fast) {A}", "", "a?"),
    (f"SmallVector<int> v = {{1}}; v.pop_back(); if (v.empty()) {A}", "", "a?"),
    (f"SmallVector<int> v = {{0}}; v[0] = 1; if (v[0]) {A}", "", "a?"),
    (f"SmallVector<int> v = {{0}}; for (int &x : v) x = 1; if (v[0]) {A}", "", "a?"),
    (f"if (llvm::Traits<int>::value) {A} if (llvm::wantsPass) {B}", "", "a? b?"),
]
MANAGERS = [
    ("llvm::call([&] { addA(pm); });", HELPER, "a?"),
    ("llvm::Filler filler(pm);", "", "..."),
    ("llvm::fill({&pm, 1});", "", "..."),
    ("Holder holder{pm}; llvm::fill(holder);", "struct Holder { OpPassManager &pm; };", "..."),
    ("Holder h{pm}; h.add(llvm::x());", f"struct Holder {{ OpPassManager &pm; void add(int) {{ {A} }} }};", "a"),
    ("Last last{pm};", f"struct Last {{ OpPassManager &pm; ~Last() {{ {A} }} }};", "..."),
    ("AddA add; add(pm);", f"struct AddA {{ void operator()(OpPassManager &pm) {{ {A} }} }};", "a"),
    ("pm << createAPass();", "", "..."),
    ("(pm.*method)(createAPass());", "", "... !"),
    ("llvm::current().addPass(createAPass());", "", "!"),
    (f"{A} if (clOn) pm.clear(); {B}", "", "b"),
    (f"{A} if (clOff) pm.clear(); {B}", "", "a b"),
    (f"{A} auto *p = &pm; p = &pm.nest<func::FuncOp>(); p->addPass(createBPass());", "", "a b"),
    ("gPM = &pm; add();", "static OpPassManager *gPM;\nstatic void add() { gPM->addPass(createAPass()); }", "a"),
    ("add(pm, llvm::x());", f"void add(OpPassManager &pm, int) {{ {A} }}\nvoid add(OpPassManager &pm, T) {{}}", "a !"),
    ("add<X, Y>(pm);", "template <class... P> void add(OpPassManager &pm) { (pm.addPass(P()), ...); }", "... !"),
    (f"({{ {A} }});", "", "a"),
]
MACROS = [
    ("ADD(createAPass);", "#define ADD(f) pm.addPass(f())", "... !"),
    (f"{B}\nADD(createAPass)\n{C}", "#define ADD(f) pm.addPass(f());", "b ... c !"),
    ("OUTER;", "#define INNER addA(pm)\n#define OUTER INNER", "... !"),
    (f"SKIP_IF(clOn); {A}", "#define SKIP_IF(c) if (c) return", "... a? !"),
    ("NEVER(pm.addPass(createAPass()));", "#define NEVER(x) (void)0", "... a? ... !"),
    (f"UNLESS(clOn) {{ {A} }}", "#define UNLESS(c) if (!(c))", "... ... !"),
    (f"{OFF} ENABLE(); {IF_ON}", "#define ENABLE() on = true", "a?"),
    (A, "#define createAPass createBPass", "... a? !"),
    (f'{A}\n#include "More.inc"\n{B}', "", "a ... b !"),
    (f"#ifdef EXTRA\nif (clOff)\n#endif\n{A}", "", "... !"),
    (f"bool on = true; LOG(TITLE); {IF_ON}", '#define LOG(x) llvm::dbgs() << x\n#define TITLE "t"', "a"),
    (
        "add(pm);",
        f"#if 0\nvoid add(OpPassManager &pm) {{ {A} }}\n#else\n{ADD_B}\n#endif",
        "b",
    ),
    (IF_ON, "#ifdef EXTRA\nconst bool on = true;\n#else\nconst bool on = false;\n#endif", "a?"),
]
CONTROL = [
    (f"if (clOn) goto skip; {A} skip: {B}", "", "b"),
    (f"if (clOff) goto skip; {A} skip: {B}", "", "a b"),
    (f"for (int i = 0; i < 3; ++i) {{ {A} if (i == 1) goto done; }} {B} done:; {C}", "", "a a c"),
    (f"int i = 0; again: {A} if (++i < 2) goto again;", "", "a ... !"),
    (f"goto in; if (clOff) {{ in: {A} }}", "", "... !"),
    (f"try {{ {A} }} catch (...) {{ {B} }} {C}", "", "a? b? c"),
    (f"try {{ throw 1; }} catch (int) {{ {B} }} {C}", "", "... b? c !"),
    (f"bool first = true; for (auto x : llvm::all()) {{ if (!first) {A} first = false; }}", "", "a?"),
    (f"for (auto x : llvm::all()) return; {A}", "", "a?"),
    (f"while (llvm::more()) return; {A}", "", "a?"),
    (f"for (int i = 0, j = 2; i < j; ++i, --j) {A}", "", "a"),
    (f"int i = 0; while (i++ < 2) {A}", "", "a a"),
    (f"int i = 1; if ((i += 1) == 2) {A}", "", "a"),
    ("pm.addPass(createAPass()), pm.addPass(createBPass());", "", "a b"),
    (f"switch (1) {{ case 0: {{ case 1: {A} }} }}", "", "... !"),
]
VARIABLES = [
    (f"{OFF} auto f = [on, &pm] {{ {IF_ON} }}; on = true; f();", "", ""),
    (f"{OFF} auto f = [=, &pm] {{ {IF_ON} }}; on = true; f();", "", ""),
    (f"{OFF} auto f = [&, on] {{ {IF_ON} }}; on = true; f();", "", ""),
    (f"{OFF} auto f = [&on, &pm] {{ {IF_ON} }}; on = true; f();", "", "a"),
    (f"{OFF} auto f = [&pm, x = on] {{ if (x) {A} }}; on = true; f();", "", ""),
    (f"{OFF} auto f = [&x = on] {{ x = true; }}; f(); {IF_ON}", "", "a"),
    (f"{OFF} auto f = [on, &pm]() mutable {{ {IF_ON} on = true; }}; f(); f(); if (on) {B}", "", "a"),
    (f"auto f = [n = 0, &pm]() mutable {{ if (!n++) {A} }}; auto g = f; f(); g(); f();", "", "a a"),
    (f"auto f = [pm]() mutable {{ {A} }}; f();", "", "!"),
    (f"{OFF} bool *p = &on; *p = true; {IF_ON}", "", "a"),
    (f"{OFF} bool other = false, *p = &on; p = &other; *p = true; {IF_ON} if (p) {B}", "", "b"),
    (f"{OFF} set(&on); {IF_ON}", "static void set(bool *out) { *out = true; }", "a"),
    (f"State s; set(s.on); if (s.on) {A}", f"{STATE}\nstatic void set(bool &out) {{ out = true; }}", "a"),
    (f"State s; bool &r = s.on; r = true; if (s.on) {A}", STATE, "a"),
    (f"State s; auto &[r] = s; r = true; if (s.on) {A}", STATE, "a?"),
    (f"{OFF} bool other; (clOn ? on : other) = true; {IF_ON}", "", "a?"),
    (f"{OFF} Ref r{{on}}; r.to = true; {IF_ON}", "struct Ref { bool &to; };", "a"),
    (
        f"Child c; if (c.on) {A}",
        "struct P { bool on; P(bool x) : on(x) {} };\nstruct Child : P { Child() : P(1) {} };",
        "a",
    ),
    ("once(pm); once(pm);", f"void once(OpPassManager &pm) {{ static bool on; if (on) return; on = true; {A} }}", "a?"),
    (f"static State s; if (s.on) {A} s.on = true;", STATE, "!"),
    (f"static bool on = true; {IF_ON}", "", "a"),
    (f"on = true; {IF_ON}", "static bool on = false;", "a"),
    (IF_ON, "static bool on = true;", "a"),
    (IF_ON, "static bool on = false;\nvoid enable() { on = true; }", "a?"),
    (IF_ON, "bool on = false;", "a?"),
    (f"on = false; enable(llvm::x()); {IF_ON}", "static bool on;\nvoid enable(int x) { on = x; }", "a?"),
    (f"if (state.on) {A}", f"{STATE}\nstatic State state;\nvoid enable() {{ state.set(1); }}", "a?"),
    (f"clOff = true; if (clOff) {A} clOn.setValue(false); if (clOn) {B}", "", "a"),
    (f"int n = 0.5; if (n) {A} if ((int)0.5) {B} bool on = 2; if (on == 1) {C}", "", "c"),
    (f"unsigned n = 0; --n; if (n > 0) {A}", "", "a?"),
    (f"std::optional<bool> on = false; {IF_ON} if (*on) {B} if (on.value_or(true)) {C}", "", "a"),
    (f"bool all[] = {{false, true}}; for (bool on : all) {IF_ON}", "", "a"),
    (f"if (E::X == E::Y) {A}", "enum class E { X, Y = X };", "a"),
    ("add<true>(pm); add<false>(pm);", f"template <bool on> void add(OpPassManager &pm) {{ {IF_ON} }}", "a"),
]


@pytest.mark.parametrize(("body", "before", "expected"), [*UNSEEN_CODE, *MANAGERS, *MACROS, *CONTROL, *VARIABLES])
def test_right_or_not_known(body, before, expected):
    assert outcome(body, before) == expected


def test_the_macro_of_a_header_is_warned_of_where_it_is_used():
    found = tree(f"{A}\nBAIL;", "", {"~/Utils/Macros.h": "#define BAIL return\n"})
    ((location, message),) = evaluated(found).gaps
    assert found.read(location.path).splitlines()[location.line - 1] == b"BAIL;"
    assert location.path == path("~/Stage/Passes.cpp")
    assert message == "the macro BAIL is not followed, so the passes here may be others"


def test_two_calls_with_the_same_text_are_two_values():
    assert guards(tree(f"if (next()) {A} else if (next()) {B} if (next()) {C}")) == [
        ("a", "next()"),
        ("b", "!next() && next()'"),
        ("c", "next()"),
    ]


def test_options_that_unseen_code_may_set_are_not_printed_as_defaults():
    found = tree("TunedPassOptions o; o.size = 8; llvm::fill(o); pm.addPass(createTunedPass(o));")
    assert printed(found) == "tuned"
    assert all(option.is_changed for option in evaluated(found).steps[0].options)
