import pytest

from tests.compare.stages import compared, stage

LIMIT = 'let options = [Option<"limit", "limit", "int", "{}", "How many.">];'


def outcome(comparison):
    passes = comparison.passes
    moved = [(old.flag, new.flag) for old, new in passes.moved]
    return [found.flag for found in passes.added], [found.flag for found in passes.removed], moved


def test_unrelated_passes_are_added_and_removed():
    comparison = compared(stage(passes=["Fold", "Sink"]), stage(passes=["Fold", "Tile"]))
    assert outcome(comparison) == (["iree-early-tile"], ["iree-early-sink"], [])


def test_a_pass_is_followed_to_another_component_by_its_name():
    before = [stage("Early", ["Fold", "Sink"]), stage("Late", ["Tile"])]
    after = [stage("Early", ["Fold"]), stage("Late", ["Sink", "Tile"])]
    assert outcome(compared(before, after)) == ([], [], [("iree-early-sink", "iree-late-sink")])


@pytest.mark.parametrize(
    ("moves", "summary"), [({"~/Early/Sink.cpp": "~/Early/Lower.cpp"}, ""), ({}, 'let summary = "Moves ops down";')]
)
def test_a_renamed_pass_is_followed_by_its_source_or_its_summary(moves, summary):
    fields = {"Sink": summary, "Lower": summary}
    comparison = compared(stage(passes=["Sink"], fields=fields), stage(passes=["Lower"], fields=fields), moves)
    assert outcome(comparison) == ([], [], [("iree-early-sink", "iree-early-lower")])


def test_a_pass_that_keeps_its_flag_is_still_moved():
    after = stage("Late", ["Sink"])
    after["~/Late/Passes.td"] = after["~/Late/Passes.td"].replace("late", "early")
    comparison = compared(stage("Early", ["Sink"]), after)
    assert outcome(comparison) == ([], [], [("iree-early-sink", "iree-early-sink")])
    assert comparison.passes.renamed_flags == {}


def test_options_and_their_defaults():
    before = stage(fields={"Fold": LIMIT.format(2), "Tile": LIMIT.format("Mode::Fast")})
    after = stage(fields={"Fold": LIMIT.format(3), "Sink": LIMIT.format(1), "Tile": LIMIT.format("Early::Mode::Fast")})
    assert compared(before, after).passes.redefined == (
        ("iree-early-fold", "option limit", "2", "3"),
        ("iree-early-sink", "option limit", None, "1"),
    )


def test_edited_code_names_the_pipelines_that_reach_it_and_a_comment_is_not_code():
    before = stage(body="+Fold; +Sink;", code={"Fold": 'mark("a");', "Sink": "sink();"})
    after = stage(body="+Fold; +Sink;", code={"Fold": 'mark("b");', "Sink": "/* down */ sink( );"})
    edited = compared(before, after).edited_passes
    assert [(found.flag, reaching) for found, reaching in edited] == [("iree-early-fold", ("buildEarly",))]
