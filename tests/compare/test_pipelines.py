import pytest

from pipeline_planner._compare.sentences import pipeline_sentences
from tests.compare.stages import compared, flag, stage

FAST = flag("clFast", "fast")
CHOOSE = "static void choose(OpPassManager &pm, bool sink = false) { if (sink) { +Sink; } else { +Tile; } }"
LIMIT = {"Fold": 'let options = [Option<"limit", "limit", "int", "2", "How many.">];'}


def said(before, after, moves=()):
    sentences = pipeline_sentences(compared(before, after, moves).pipelines)
    return [sentence.replace("iree-early-", "").replace("`", "") for sentence in sentences]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("+Fold;", "+Fold; +Sink;", "gains sink"),
        ("+Fold; +Sink;", "+Sink;", "loses fold"),
        ("+Fold; +Sink;", "+Fold; +Sink; +Fold;", "gains fold"),
        ("+Fold; +Sink; +Tile;", "+Sink; +Tile; +Fold;", "runs fold after tile instead of first"),
        ("+Fold;", "+Fold; if (clFast) { +Sink; }", "gains sink (when --fast)"),
        ("+Fold; +Sink;", "if (!clFast) { +Fold; +Sink; }", "runs fold and sink when !--fast instead of always"),
        ("if (clFast) { +Fold; } else { +Sink; +Fold; }", "+Fold;", "loses sink"),
        ("+Fold;", "if (clFast) { +Fold; } else { +Sink; +Fold; }", "gains sink (when !--fast)"),
        (
            "if (clFast) { +Fold; +Sink; +Fold; +Sink; }",
            "+Fold; if (clFast) { +Sink; +Fold; } +Sink;",
            "runs fold and sink always instead of when --fast",
        ),
        ("choose(pm);", "choose(pm, true);", "gains sink; loses tile"),
        ("+Fold;", "pm.addPass(createFoldPass({3}));", "gives fold limit=3"),
        (
            "pm.addPass(createFoldPass({3}));",
            "pm.addPass(createFoldPass({4}));",
            "gives fold limit=4 instead of limit=3",
        ),
        ("pm.addPass(createFoldPass({3}));", "pm.addPass(createFoldPass({2}));", "no longer gives fold limit=3"),
        (
            "+Fold;",
            "pm.addNestedPass<func::FuncOp>(createFoldPass());",
            "runs fold on func.func instead of the outermost op",
        ),
    ],
)
def test_one_change(before, after, expected):
    old, new = (stage(body=body, above=f"{FAST}\n{CHOOSE}", fields=LIMIT) for body in (before, after))
    assert said(old, new) == [f"buildEarly {expected}."]


def test_a_helpers_change_is_said_once_for_its_callers_too():
    helper = "static void addCleanup(OpPassManager &pm) {{ {} }}"
    before, after = (stage(body="+Tile; addCleanup(pm);", above=helper.format(b)) for b in ("+Fold;", "+Fold; +Sink;"))
    assert said(before, after) == ["addCleanup gains sink. Likewise buildEarly."]


def test_a_default_changes_the_pipeline_but_not_its_order():
    before, after = (stage(body="if (clFast) { +Fold; }", above=flag("clFast", "fast", on)) for on in ("false", "true"))
    assert said(before, after) == ["buildEarly has --fast default to true instead of false."]
    comparison = compared(before, after)
    assert not comparison.pipelines[0].changes_order
    assert comparison.flags.defaults == (("fast", "false", "true"),)


def test_renaming_a_pass_a_flag_or_a_helper_changes_no_pipeline():
    helper = "static void {}(OpPassManager &pm) {{ if (clFast) {{ +{}; }} }}"
    before = stage(passes=["Sink"], body="addOld(pm);", above=FAST + helper.format("addOld", "Sink"))
    after = stage(
        passes=["Lower"], body="addNew(pm);", above=flag("clFast", "quick") + helper.format("addNew", "Lower")
    )
    comparison = compared(before, after, {"~/Early/Sink.cpp": "~/Early/Lower.cpp"})
    assert comparison.pipelines == ()
    assert comparison.flags == ((), (), {"fast": "quick"}, ())


def test_a_relocated_pass_leaves_under_its_old_flag_and_arrives_under_its_new_one():
    before = stage("Early", ["Fold", "Sink"], "+Fold; +Sink;")
    after = [stage("Early", ["Fold"], "+Fold;"), stage("Late", ["Sink"], "+Sink;")]
    assert said(before, after) == ["buildEarly loses sink.", "buildLate is new, with iree-late-sink."]


def test_one_more_round_in_a_repetitive_pipeline_is_no_reordering():
    before, after = (stage(body="+Tile; " + "+Fold; +Sink; " * rounds + "+Tile; +Fold;") for rounds in (3, 4))
    [change] = compared(before, after).pipelines
    assert [step.kind for step in change.steps] == ["added", "added"]


def test_a_caller_of_two_changed_helpers_is_only_named():
    helpers = "static void first(OpPassManager &pm) {{ {} }}\nstatic void second(OpPassManager &pm) {{ {} }}"
    bodies = ("+Fold; +Sink;", "+Tile;"), ("+Sink;", "+Tile; +Fold;")
    before, after = (stage(body="first(pm); second(pm);", above=helpers.format(*each)) for each in bodies)
    assert said(before, after) == ["first loses fold.", "second gains fold.", "These changes also reach buildEarly."]


def test_long_guards_are_shown_from_where_they_differ():
    flags = "\n".join(flag(f"cl{n}", f"a-rather-long-flag-{n}") for n in range(12))
    shared = " && ".join(f"cl{n}" for n in range(10))
    before, after = (stage(body=f"if ({shared} && {last}) {{ +Fold; }}", above=flags) for last in ("cl10", "cl11"))
    assert said(before, after) == [
        "buildEarly runs fold when … --a-rather-long-flag-11 instead of when … --a-rather-long-flag-10."
    ]
