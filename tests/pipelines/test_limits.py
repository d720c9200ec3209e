"""Input beyond anything real is refused quickly, and no input crashes the evaluator."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_planner._base.errors import InputError
from pipeline_planner._pipelines import terms
from pipeline_planner._pipelines.coverage import adding_places
from pipeline_planner._pipelines.flags import compiler_flags
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._render.documents.encoding import to_json
from pipeline_planner._render.documents.pipeline import pipeline_answer
from pipeline_planner._render.text.pipeline import pipeline_text
from tests.pipelines.fixtures import SOURCE, TREE, evaluated, printed, source, tree
from tests.pipelines.test_evaluation import CONTROL, NESTING, OPTIONS
from tests.pipelines.test_settings import DRIVER, STAGE, WHOLE
from tests.trees import project

ADD = "pm.addPass(createAPass());"
DOUBLING = "".join(f"static void f{n + 1}(OpPassManager &pm) {{ f{n}(pm); f{n}(pm); }}\n" for n in range(25))


@pytest.mark.parametrize(
    ("body", "before", "cause"),
    [
        ("if (again()) build(pm);", "", "its calls nest more than 32 deep"),
        ("f25(pm);", f"static void f0(OpPassManager &pm) {{ {ADD * 20} }}\n{DOUBLING}", "more than 10,000 steps"),
        ("f25(pm);", f"static void f0(OpPassManager &pm) {{ {'1;' * 50} }}\n{DOUBLING}", "200,000 operations"),
        ("{" * 110 + ADD + "}" * 110, "", "its code nests more than 100 deep"),
        (f"if ({'!' * 3000}clOn) {ADD}", "", "its code nests more than 100 deep"),
        ("pm" + ".nest<ModuleOp>()" * 50 + ".addPass(createAPass());", "", "its steps nest more than 32 deep"),
        ("".join(f"if (x{n}()) return; {ADD}" for n in range(3000)), "", "200,000 operations"),
    ],
    ids=["recursion", "steps", "operations", "blocks", "expression", "nests", "guards"],
)
def test_past_a_limit_the_answer_is_a_located_refusal(body, before, cause):
    with pytest.raises(InputError, match=rf"Passes\.cpp:\d+: evaluation of mlir::stage::build stopped: .*{cause}"):
        evaluated(tree(body, before))


def test_a_long_chain_is_not_deep():
    assert printed(tree("MultiOpNest<ModuleOp>(pm)" + ".addPass(createAPass)" * 2000 + ";")).count("a") == 2000


def test_a_condition_that_doubles_is_cut_short():
    body = "int n = clCount;" + "n = n * n;" * 60 + f"if (n) {ADD}"
    assert evaluated(tree(body)).steps[0].runs is None


def test_a_pass_that_is_one_of_too_many_is_not_understood():
    body = "auto p = createAPass();" + "".join(f"p = x{n}() ? p : (y() ? p : createBPass());" for n in range(60))
    assert "unknown" in {step.kind for step in evaluated(tree(f"{body} pm.addPass(std::move(p));")).steps}


def ask_everything(text):
    found = project(TREE, DRIVER, {SOURCE: text})
    index = pipelines(found)
    adding_places(found)
    compiler_flags(found)
    for pipeline in index.all:
        try:
            answer = pipeline_answer(index, pipeline, {}, {}, True)
        except InputError as error:
            assert "stopped" in str(error)
        else:
            assert pipeline.name in pipeline_text(answer, str)
            assert to_json(answer)


BODIES = [*NESTING, *CONTROL, *OPTIONS, WHOLE]
TOKEN = re.compile(r'"[^"\n]*"|\w+|::|\s+|.')
WORDS = sorted({token for text in (*BODIES, STAGE, source("")) for token in TOKEN.findall(text)})


@given(
    st.lists(st.sampled_from(BODIES), min_size=1, max_size=3),
    st.lists(st.tuples(st.integers(0, 2000), st.integers(0, 3), st.sampled_from(["", *WORDS])), max_size=6),
)
def test_mangled_code_never_crashes(bodies, damage):
    tokens = TOKEN.findall(source("\n".join(f"{{\n{body}\n}}" for body in bodies), STAGE))
    for position, length, word in damage:
        start = -1 - position % len(tokens)
        tokens[start : start + length or None] = [word]
    ask_everything("".join(tokens))


CONDITIONS = st.recursive(
    st.sampled_from(["clOn", "clOff", "true", "false", "x"]),
    lambda inner: (
        inner.map("(!{})".format) | st.builds("({} {} {})".format, inner, st.sampled_from(["&&", "||", "=="]), inner)
    ),
    max_leaves=4,
)
PROGRAMS = st.recursive(
    st.sampled_from([("add", "a"), ("add", "b"), ("add", "c"), ("return",)]) | st.tuples(st.just("set"), CONDITIONS),
    lambda inner: st.tuples(st.just("if"), CONDITIONS, st.lists(inner, max_size=3), st.lists(inner, max_size=2)),
    max_leaves=10,
)


def as_cpp(statements):
    spellings = {
        "add": lambda flag: f"pm.addPass(create{flag.upper()}Pass());",
        "return": lambda: "return;",
        "set": lambda value: f"x = {value};",
        "if": lambda test, then, otherwise: f"if ({test}) {{ {as_cpp(then)} }} else {{ {as_cpp(otherwise)} }}",
    }
    return " ".join(spellings[kind](*rest) for kind, *rest in statements)


def run(statements, variables, added):
    """A plain interpreter. Returns whether the function returned."""
    for kind, *rest in statements:
        if kind == "add":
            added += rest
            continue
        if kind == "return":
            return True
        python = rest[0].replace("&&", "and").replace("||", "or").replace("!", "not ")
        value = eval(python, {"true": True, "false": False}, variables)
        if kind == "set":
            variables["x"] = value
        elif run(rest[1] if value else rest[2], variables, added):
            return True
    return False


@given(st.lists(PROGRAMS, max_size=5))
def test_one_symbolic_evaluation_agrees_with_running_the_code_under_each_setting(statements):
    found = tree(f"bool x = false; {as_cpp(statements)}")
    for on, off in [(False, False), (False, True), (True, False), (True, True)]:
        added = []
        run(statements, {"clOn": on, "clOff": off, "x": False}, added)
        assert printed(found, on=terms.describe(on), off=terms.describe(off)) == ",".join(added)
