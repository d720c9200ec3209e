"""Passes that are structs, and pipelines that are lists of them."""

import pytest
from inline_snapshot import snapshot

from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.terms import describe, describe_guard
from tests.list_tree import TREE, fuse, in_namespace, target
from tests.trees import project


def tree(*changes):
    return project(TREE, *changes, profile="migraphx")


def line(step):
    options = ", ".join(f"{option.field}={describe(option.value)}" for option in step.options)
    parts = ("?" * (step.kind != "pass") + step.name, options and f"{{{options}}}", describe_guard(step.guard))
    return " ".join(filter(None, (*parts[:2], parts[2] and f"if {parts[2]}", step.repeats and f"[{step.repeats}]")))


def shown(*changes, name="gpu::target::get_passes"):
    index = pipelines(tree(*changes))
    evaluation = index.symbolic(index.find(name))
    return [*map(line, evaluation.steps), *(f"warning: {gap.message}" for gap in evaluation.warnings)]


def test_a_pass_is_a_struct_with_both_methods():
    others = """
        /** Counts the ops. It changes
         *  nothing. */
        template <class T>
        struct count { std::string name() const; void apply(program& p) const {} };
        std::string count::name() const { return "count_ops"; }
        struct unnamed { std::string name() const { return T::name(); } void apply(module&) const {} };
        struct matcher { std::string name() const { return "m"; } void apply(module& m, const result& r) const; };
        struct pass { std::string name() const; void apply(module& m) const; };
    """
    index = pass_index(
        tree({"src/others.hpp": in_namespace(others), "test/own.cpp": TREE["src/targets/cpu/lowering.hpp"]})
    )
    assert [(p.flag, p.name, p.component.name, p.source, p.anchor) for p in index.all] == snapshot(
        [
            ("split", "split", "include/migraphx", None, "module"),
            ("tidy", "tidy", "include/migraphx", None, "module"),
            ("fold", "fold", "src", "src/fold.cpp", "module"),
            ("fuse", "fuse", "src", "src/fuse.cpp", "module"),
            ("count_ops", "count", "src", "src/others.hpp", "program"),
            ("", "unnamed", "src", "src/others.hpp", "module"),
            ("cpu::lowering", "lowering", "targets/cpu", None, "module"),
            ("gpu::lowering", "lowering", "targets/gpu", None, "module"),
        ]
    )
    assert (index.find("count").summary, index.find("count").description) == ("Counts the ops.", "It changes\nnothing.")
    assert index.find("gpu::lowering").namespace == "migraphx::gpu"


def test_a_list_keeps_its_conditions_and_options():
    body = """return {
        migraphx::fold{3, options.fast_math},
        fold{.fast = ctx.is_fast()},
        enable_pass(disabled(MIGRAPHX_SPLIT{}) and ctx.is_new(), split{}),
        enable_pass(false, tidy{}),
    #ifndef _WIN32
        lowering{},
    #else
        cpu::lowering{},
    #endif
    #if HAS_FUSION
        fuse{},
    #endif
        ctx.is_big() ? pass{split{}} : pass{tidy{}},
    };"""
    assert shown(target(body)) == snapshot(
        [
            "fold {depth=3, fast=options.fast_math}",
            "fold {fast=ctx.is_fast()}",
            "split if !MIGRAPHX_SPLIT && ctx.is_new()",
            "tidy if false",
            "gpu::lowering",
            "cpu::lowering if false",
            "fuse if HAS_FUSION",
            "split if ctx.is_big()",
            "tidy if !ctx.is_big()",
        ]
    )


def test_a_test_of_a_variable_means_what_this_revision_defines():
    older = "\nMIGRAPHX_DECLARE_ENV_VAR(MIGRAPHX_SPLIT)\nbool disabled(const char* name) { return is_zero(name); }"
    listed = target("return {enable_pass(disabled(MIGRAPHX_SPLIT{}), split{})};")
    assert shown(listed, {"src/env.cpp": in_namespace(older)}) == ["split if disabled(MIGRAPHX_SPLIT{})"]


FACTORY = """
struct factory
{
    context* ctx = nullptr;
    compile_options options;
    std::vector<pass> early() const { return {tidy{}, fold{.fast = options.fast_math}}; }
    std::vector<pass> late(int level) const { return {enable_pass(level > 1, lowering{})}; }
};
static void add_tidy(std::vector<pass>& passes) { passes.push_back(tidy{}); }
"""


@pytest.mark.parametrize(
    "joining",
    [
        """std::vector<std::vector<pass>> parts = {f.early(), f.late(2)};
        std::vector<pass> all;
        std::copy(parts.begin(), parts.end(), join_back_inserter(all));""",
        """std::vector<pass> all;
        for(const auto& part : {f.early(), f.late(2)}) all.insert(all.end(), part.begin(), part.end());""",
        """std::vector<std::vector<pass>> parts{f.early()};
        parts.push_back(f.late(2));
        std::vector<pass> all;
        std::copy(parts.begin(), parts.end(), join_back_inserter(all));""",
        """std::vector<pass> all{split{}};
        all = f.early();
        all.push_back(lowering{});""",
        """fold made;
        made.fast = options.fast_math;
        std::vector<pass> all = {tidy{}, made, lowering{}};""",
        """auto all = f.late(2);
        auto first = f.early();
        all.insert(all.begin(), first.begin(), first.end());""",
        """std::vector<pass> all{};
        add_tidy(all);
        all.insert(all.end(), {fold{.fast = options.fast_math}, lowering{}});""",
    ],
)
def test_lists_are_joined(joining):
    body = f"factory f{{&ctx, options}};\n{joining}\nif(ctx.is_big()) all.push_back(split{{}});\nreturn all;"
    assert shown(target(body, FACTORY)) == [
        "tidy",
        "fold {fast=options.fast_math}",
        "gpu::lowering",
        "split if ctx.is_big()",
    ]


def test_each_return_gives_its_list():
    body = (
        "if(options.fast_math) return std::vector<pass>{fold{}};\nstd::vector<pass> all{tidy{}, split{}};\nreturn all;"
    )
    assert shown(target(body)) == snapshot(
        ["fold if options.fast_math", "tidy if !options.fast_math", "split if !options.fast_math"]
    )


@pytest.mark.parametrize(
    "body",
    [
        "return {tidy{}, from_elsewhere()};",
        "return {from_elsewhere{}};",
        "return ctx.passes();",
        "std::vector<pass> all{tidy{}}; all = ctx.passes(); return all;",
        "std::vector<pass> all{tidy{}}; all.erase(all.begin()); return all;",
        "std::vector<pass> all{tidy{}, fold{}}; std::reverse(all.begin(), all.end()); return all;",
        "std::vector<pass> all{tidy{}, fold{}}; all[0] = split{}; return all;",
        "std::vector<pass> all{tidy{}, fold{}}; all.back() = split{}; return all;",
        "std::vector<pass> all{tidy{}, fold{}}; for(auto& p : all) p = split{}; return all;",
        "std::vector<pass> all{tidy{}}; extend(all); return all;",
        "std::vector<pass> all(3, tidy{}); return all;",
        "return {tidy{}, fold{\n#if A\n1\n#else\n2\n#endif\n}};",
        "return {tidy{}, fold{ ] };",
    ],
)
def test_what_is_not_understood_shows(body):
    assert any(text.startswith(("?", "warning")) for text in shown(target(body)))


def test_a_pass_runs_others():
    helpers = """
static void clean(module& m) { run_passes(m, {tidy{}, fold{}}); }
static fold deep() { return {9}; }"""
    body = """
        if(twice) clean(mpm.get_module());
        mpm.get_module().repeat_while_changes(4, [&] { mpm.run_pass(deep()); });
        for(int i = 0; i < 8; i++) { if(not found(mpm)) break; mpm.run_pass(split{}); }
        each_module(mpm, [&](module& m) { tidy{}.apply(m); });
        mpm.run_pass(chosen());"""
    assert shown(fuse(body, helpers), name="fuse::apply") == snapshot(
        [
            "tidy if twice",
            "fold if twice",
            "fold {depth=9} [repeat_while_changes(4)]",
            "split if found(mpm) [while i < 8]",
            "tidy if each_module calls back",
            "?mpm.run_pass(chosen())",
            "warning: cannot tell which passes `mpm.run_pass(chosen())` holds",
        ]
    )


def test_an_inner_pipeline_takes_the_options_of_its_step():
    index = pipelines(tree(target("return {fuse{true}, fuse{}};")))
    steps = index.evaluate(index.find("get_passes")).steps
    inner = [index.evaluate_behind(step, *index.behind(step), {}).steps for step in steps]
    assert [[each.name for each in steps if each.runs] for steps in inner] == [["fold", "split"], ["fold"]]


def test_a_function_that_the_pass_is_not_seen_to_call_is_undecided():
    index = pipelines(tree(fuse("match(mpm, finder{});", "struct finder { void on(module& m) { tidy{}.apply(m); } };")))
    step = index.evaluate(index.find("get_passes")).steps[1]
    assert list(map(line, index.evaluate_behind(step, *index.behind(step), {}).steps)) == snapshot(
        ["tidy if the pass calls finder::on"]
    )


def test_variables_switch_passes_on_and_off():
    read = tree()
    index = pipelines(read)
    flags = {"MIGRAPHX_SPLIT": "1", "MIGRAPHX_DISABLE_PASSES": "tidy,lowering"}
    steps = index.evaluate(index.find("get_passes"), flags).steps
    assert [step.name for step in steps if step.runs] == ["fuse", "split", "gpu::lowering"]
    assert [message for _, message in read.warnings] == snapshot(
        ["MIGRAPHX_DISABLE_PASSES takes exact names, and no pass is 'lowering'"]
    )
