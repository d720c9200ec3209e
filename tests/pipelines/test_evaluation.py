"""Each form in which C++ adds a pass, and the pipeline that it gives."""

import pytest

from pipeline_planner._pipelines.steps import flatten
from tests.pipelines.fixtures import SOURCE, TREE, evaluated, guards, printed, source, tree
from tests.trees import path, project

A, B, C = (f"pm.addPass(create{name}Pass());" for name in "ABC")

NESTING = {
    "pm.addNestedPass<func::FuncOp>(createAPass());": "func.func(a)",
    "pm.nest<toy::KernelOp>().nest<ModuleOp>().addPass(createAPass());": "toy.some.kernel(builtin.module(a))",
    'pm.nest("x.y").addPass(createAPass()); pm.nestAny().addPass(createBPass());': "x.y(a),any(b)",
    f"auto &inner = pm.nest<func::FuncOp>(); {B} inner.addPass(createAPass());": "func.func(a),b",
    "OpPassManager *inner = &pm.nest<func::FuncOp>(); inner->addPass(createAPass());": "func.func(a)",
    f"auto inner = pm.nest<func::FuncOp>(); inner.addPass(createAPass()); {B}": "b",
    "Nest(pm).addPass(createAPass).addPass([] { return createBPass(); });": "func.func(a,b),toy.some.kernel(a,b)",
    "Nest(pm).addPredicatedPass(clOff, createAPass).addPredicatedPass(clOn, createBPass);": (
        "func.func(b),toy.some.kernel(b)"
    ),
    "MultiPipelineNest n(pm); n.nest<func::FuncOp, ModuleOp>(); n.addPass(createAPass);"
    "n.addPassFor<ModuleOp>(createBPass);": "func.func(a),builtin.module(a),builtin.module(b)",
    'OpPassManager body("builtin.module"); body.addPass(createAPass()); pm.addPass(createFixPass(std::move(body)));': (
        "fix{pipeline=builtin.module(a)}"
    ),
    f"{A} pm.addPass(createFuncPass()); pm.addNestedPass<func::FuncOp>(createBPass());": (
        "a,func.func(on-func),func.func(b)"
    ),
}
CONTROL = {
    f"if (clOff) {A} else if (clOn) {B} else {C}": "b",
    f"{A} if (clOn) return; {B}": "a",
    f"switch (clMode) {{ case Mode::Plain: {A} case Mode::Fancy: {B} break; default: {C} }} {A}": "a,b,a",
    f"switch (clMode) {{ default: {C} return; case Mode::Plain: {A} }} {B}": "a,b",
    f"for (int i = 0; i < 3; ++i) {{ if (i == 1) continue; {A} }}": "a,a",
    f"for (int i = 0; i < clCount; i++) {A}": "a,a",
    f"for (auto on : {{true, false, true}}) {{ if (!on) break; {A} }} {B}": "a,b",
    f"do {{ {A} }} while (false);": "a",
    f"bool wanted = false; if (clOn) wanted = true; if (wanted) {A}": "a",
    f"bool wanted = clOff; wanted |= clOn; if (wanted) {A}": "a",
    f"if (clMode < Mode::Wild && clText.empty() && clCount + 1 == 3) {A}": "a",
    "pm.addPass(clOff ? createAPass() : createBPass());": "b",
    f"auto twice = [&](bool on) {{ if (on) {A} {B} }}; twice(true); twice(false);": "a,b,b",
    f"#if 0\n{A}\n#elif defined(NDEBUG)\n{B}\n#else\n{C}\n#endif": "b",
    "MultiOpNest<ModuleOp>(pm).addPass(createAPass)\n#ifndef NDEBUG\n.addPass(createBPass)\n#endif\n"
    ".addPass(createCPass);": "builtin.module(a,c)",
    f'IREE_TRACE_ADD_BEGIN_FRAME_PASS(pm, "x"); {A}': "a",
}
OPTIONS = {
    "pm.addPass(createTunedPass({true, 4}));": "tuned{go-fast=true}",
    "pm.addPass(createTunedPass(TunedPassOptions{.size = 0x10}));": "tuned{tile-size=16}",
    "TunedPassOptions o; o.mode = Mode::Fancy; pm.addPass(createTunedPass(o));": "tuned{mode=fancy}",
    'TunedPassOptions o; o.names = {"x", "y z"}; pm.addPass(createTunedPass(o));': 'tuned{names={x,"y z"}}',
    "TunedPassOptions o; auto copy = o; copy.fast = true; pm.addPass(createTunedPass(o));": "tuned",
    "TunedPassOptions o; auto &same = o; same.fast = true; pm.addPass(createTunedPass(o));": "tuned{go-fast=true}",
    "pm.addPass(createLinalgDetensorizePass({true}));": "linalg-detensorize{aggressive-mode=true}",
}


@pytest.mark.parametrize(("body", "expected"), (NESTING | CONTROL | OPTIONS).items())
def test_form(body, expected):
    assert printed(tree(body)) == expected


def test_helpers_take_arguments_and_the_defaults_of_their_declarations():
    helper = """
    //- ~/Common/Helper.h
    namespace mlir {
    void addHelp(OpPassManager &pm, bool second = true);
    }
    //- ~/Common/Helper.cpp
    using namespace mlir;
    void mlir::addHelp(OpPassManager &pm, bool second) {
      pm.addPass(second ? stage::createBPass() : stage::createAPass());
    }
    """
    found = tree("addHelp(pm); addHelp(pm, false);", "", helper)
    assert guards(found) == [("b", "true"), ("a", "true")]
    assert [call.function for call in evaluated(found).steps[0].chain] == ["mlir::addHelp"]


def test_overloads_and_templates():
    before = f"""
    static void add(OpPassManager &pm) {{ {A} }}
    static void add(OpPassManager &pm, StringRef) {{ {B} }}
    static void add(OpPassManager &pm, int) {{ {C} }}
    template <typename Op> static void under(OpPassManager &pm) {{ pm.addNestedPass<Op>(createAPass()); }}
    """
    body = 'add(pm, 1); add(pm, "x"); add(pm); under<ModuleOp>(pm);'
    assert printed(tree(body, before)) == "c,b,a,builtin.module(a)"


def test_a_static_helper_belongs_to_its_file():
    other = {"~/Other/Passes.cpp": f"namespace mlir::stage {{\nstatic void clean(OpPassManager &pm) {{ {B} }}\n}}"}
    assert printed(tree("clean(pm);", f"static void clean(OpPassManager &pm) {{ {A} }}", other)) == "a"


def test_factories_are_found_by_scope():
    own = """
    //- ~/Stage/Inner/Passes.td
    def CanonicalizerPass : Pass<"inner-canonicalize">;
    //- ~/Stage/Inner/Passes.h
    namespace mlir::stage::inner {
    #define GEN_PASS_DECL
    #include "iree/compiler/Stage/Inner/Passes.h.inc"
    }
    """
    body = "pm.addPass(createCanonicalizerPass()); pm.addPass(inner::createCanonicalizerPass());"
    body += "pm.addPass(short_::createCanonicalizerPass());"
    before = '#include "iree/compiler/Stage/Inner/Passes.h"\nnamespace short_ = stage::inner;'
    assert printed(tree(body, before, own)) == "canonicalize,inner-canonicalize,inner-canonicalize"


def test_a_hand_written_factory_sets_options_through_the_constructor():
    code = """
    //- ~/Stage/Tuned.cpp
    namespace mlir::stage {
    #define GEN_PASS_DEF_TUNEDPASS
    #include "iree/compiler/Stage/Passes.h.inc"
    struct Tuned : impl::TunedPassBase<Tuned> {
      Tuned(int wanted) { this->size = 2 * wanted; }
    };
    std::unique_ptr<Pass> createTunedPass(int wanted) { return std::make_unique<Tuned>(wanted); }
    }
    """
    assert printed(tree("pm.addPass(createTunedPass(clCount));", "", code), count="5") == "tuned{tile-size=10}"


def test_a_hand_written_pass_is_named_by_its_argument():
    before = """
    struct Own : PassWrapper<Own, OperationPass<>> {
      StringRef getArgument() const override { return "own"; }
      void runOnOperation() override {}
    };"""
    assert printed(tree("pm.addPass(std::make_unique<Own>());", before)) == "own"


@pytest.mark.parametrize(
    ("members", "expected"), [("", "builtin.module(a),b"), ("void commitPass();", "b,builtin.module(a)")]
)
def test_a_nest_that_can_be_committed_is_inserted_when_it_ends(members, expected):
    nests = {"~/Utils/Nests.h": f"namespace mlir {{\ntemplate <typename... T>\nstruct MultiOpNest {{ {members} }};\n}}"}
    assert printed(tree(f"MultiOpNest<ModuleOp> n(pm); n.addPass(createAPass); {B}", "", nests)) == expected
    if members:
        body = f"MultiOpNest<ModuleOp> n(pm); n.addPass(createAPass); n.commitPass(); {B}"
        assert printed(tree(body, "", nests)) == "builtin.module(a),b"


def test_guards_name_their_flags_and_keep_what_is_not_known():
    body = f"if (clOff) return; if (clCount > 1 || target.isGPU()) {A} else {B}\n#ifdef EXTRA\n{C}\n#endif"
    assert guards(tree(body)) == [
        ("a", "!--off && (--count > 1 || target.isGPU())"),
        ("b", "!--off && --count <= 1 && !target.isGPU()"),
        ("c", "!--off && defined(EXTRA)"),
    ]


def test_what_unseen_code_may_change_is_not_known():
    body = f"SmallVector<int> found; op.walk([&](int x) {{ found.push_back(x); }}); if (!found.empty()) {A}"
    assert guards(tree(body)) == [("a", "!found.empty()")]


def test_a_loop_over_a_list_flag_is_unrolled_for_its_values():
    found = tree("for (auto name : clNames) pm.addPass(createTunedPass({.names = {name}}));")
    assert printed(found) == ""
    assert printed(found, names="x,y") == "tuned{names={x}},tuned{names={y}}"


def test_strings_decide_guards():
    body = f"std::string s = !clText.empty() && clText[0] == '@' ? clText : \"\"; if (!s.empty()) {A}"
    found = tree(f'{body} if (StringRef(clText).starts_with("x")) {B}')
    assert [printed(found, text=text) for text in ("", "@f", "xy")] == ["", "a", "b"]


def test_hooks_plugins_and_outside_builders_are_slots():
    before = "struct Hooks { std::function<void(OpPassManager &)> before; };"
    body = "Hooks hooks; if (hooks.before) hooks.before(pm); plugin->extend(pm); tosa::addTosaPasses(pm);"
    steps = evaluated(tree(body, before)).steps
    assert [(step.kind, step.name, step.runs) for step in steps] == [
        ("slot", "hooks.before", False),
        ("slot", "plugin.extend", True),
        ("slot", "tosa::addTosaPasses", True),
    ]


def test_upstream_flags_come_from_the_table_or_are_guessed():
    steps = evaluated(tree("pm.addPass(createInlinerPass()); pm.addPass(gpu::createFoldGPUThingsPass());")).steps
    assert [(step.name, step.origin) for step in steps] == [("inline", "upstream"), ("fold-gpu-things", "guessed")]


def test_a_pass_that_is_not_understood_is_a_step_and_a_warning():
    found = tree("pm.addPass(registry.lookup(3));")
    assert [(step.kind, step.name) for step in evaluated(found).steps] == [("unknown", "registry.lookup(3)")]
    assert [message for _, message in found.warnings] == ["cannot tell which pass `registry.lookup(3)` is"]


def test_a_function_may_return_the_lambda_that_is_registered():
    before = f"""
    Builder builderFor(std::string file) {{ return [=](OpPassManager &pm) {{ {A} }}; }}
    void registerAll(std::string file) {{ PassPipelineRegistration<>("made", "", builderFor(file)); }}
    """
    assert printed(tree("", before), "made") == "a"


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: b"\xef\xbb\xbf" + text.encode(),
        lambda text: b"// caf\xe9\n" + text.replace(" ", "\t").rstrip().encode(),
    ],
)
def test_files_as_people_save_them(save):
    found = project(TREE, {SOURCE: save(source(f"#ifdef NDEBUG\nif (clOn) {A}\n#endif\n{B}"))})
    assert printed(found) == "a,b"
    assert not found.warnings


@pytest.mark.parametrize(
    "text",
    [
        source(f"{A}\n<<<<<<< ours\n{B}\n=======\n{C}\n>>>>>>> theirs"),
        source(f"{A}\npm.addPass(createBPass(;\n{C}"),
        source(f"{A}\n{B}").removesuffix("}\n}\n"),
    ],
)
def test_a_damaged_file_gives_a_located_warning_and_the_rest(text):
    found = project(TREE, {SOURCE: text})
    assert next(flatten(evaluated(found).steps)).step.name == "a"
    assert {location.path for location, _ in found.warnings} == {path(SOURCE)}


def test_a_pass_manager_handed_to_a_factory_is_the_body_whatever_the_factory_does():
    before = "std::unique_ptr<Pass> createLoop(OpPassManager body) { print(body); return createFixPass(); }"
    body = 'if (clOff) return; OpPassManager b("x.y"); b.addPass(createAPass()); pm.addPass(createLoop(std::move(b)));'
    assert printed(tree(body, before)) == "fix{pipeline=x.y(a)}"


def test_an_object_that_unseen_code_may_fill_is_not_known():
    body = f"Features seen; op.walk([&](Operation *op) {{ note(op, seen); }}); if (seen.hasLoops) {A}"
    assert guards(tree(body, "struct Features { bool hasLoops = false; };")) == [("a", "hasLoops")]
