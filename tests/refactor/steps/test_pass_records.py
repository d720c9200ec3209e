import re

import pytest

from pipeline_planner._base.errors import Refusal
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.passes.records import insert_record, move_record, remove_record
from tests.trees import path, project

OLD, NEW = path("~/A/Passes.td"), path("~/B/Passes.td")
BANNER = "//===----===//\n// Late\n//===----===//\n"


def tablegen(*entries):
    records = (f'def {entry} : Pass<"{entry.lower()}">;\n' if entry.isalpha() else entry for entry in entries)
    return (
        '#ifndef G\n#define G\n\ninclude "mlir/Pass/PassBase.td"\n\n' + "".join(f"{r}\n" for r in records) + "#endif\n"
    )


@pytest.mark.parametrize(
    ("entries", "near", "order"),
    [
        ([], "", "M"),
        (["A", "Z"], "", "AMZ"),
        (["N", "Z"], "", "MNZ"),
        (["A", "B", "Y", "C", "D", "N", "O"], "", "ABYCDMNO"),
        (["Z", "P", "A"], "", "ZPAM"),
        (["A", "B", BANNER, "C", "Z"], "", "ABMCZ"),
        (["A", "B", BANNER, "C", "Z"], "Z", "ABCMZ"),
    ],
)
def test_a_record_goes_where_the_file_would_have_it(entries, near, order):
    draft = Draft(project({NEW: tablegen(*entries)}))
    insert_record(draft, NEW, "M", b'def M : Pass<"m">;\n', near)
    text = draft.text(NEW).decode()
    assert "".join(re.findall(r"\ndef (\w)", text)) == order
    assert "\n\n\n" not in text and text.endswith(";\n\n#endif\n")


def test_a_record_moves_with_its_comment_and_takes_its_new_name():
    base = project({OLD: tablegen("A", '// Why.\ndef X : Pass<"x">;\n', "Z"), NEW: tablegen("B", "Y")})
    draft = Draft(base)
    move_record(draft, pass_index(base).find("x"), NEW, "C")
    assert draft.text(OLD).decode() == tablegen("A", "Z")
    assert draft.text(NEW).decode() == tablegen("B", '// Why.\ndef C : Pass<"x">;\n', "Y")


@pytest.mark.parametrize(
    ("entries", "reason"),
    [
        (['class Mine<string f> : Pass<f>;\ndef X : Mine<"x">;\n'], "depends on other parts of its file: Mine"),
        (['def Y : Pass<"x">;\n'], "already has a record named Y"),
    ],
)
def test_a_record_that_cannot_move_is_refused(entries, reason):
    base = project({OLD: tablegen(*entries), NEW: tablegen("Y")})
    with pytest.raises(Refusal, match=reason):
        move_record(Draft(base), pass_index(base).find("x"), NEW)


def banner(title):
    return BANNER.replace("Late", title)


def moved(old, new, *flags):
    """Both files after the move. Without `new`, the destination is a new file."""
    base = project({OLD: tablegen(*old), **({NEW: tablegen(*new)} if new else {})})
    draft = Draft(base)
    if not new:
        draft.create(NEW, tablegen().encode())
    for flag in flags:
        move_record(draft, pass_index(base).find(flag), NEW)
    return draft.text(OLD).decode(), draft.text(NEW).decode()


def test_a_new_file_takes_over_the_sections_and_no_empty_one_stays():
    early, late, general = map(banner, ("Early", "Late", "General A passes"))
    old, new = moved([early, "B", "C", late, "D", "E", general, "F", "G"], None, "b", "c", "e", "g")
    assert old == tablegen(late, "D", general, "F")
    assert new == tablegen(early, "B", "C", "G", late, "E")


@pytest.mark.parametrize(
    ("title", "name", "section"),
    [("Late", "Tile", 1), ("Mine", "FoldGlobals", 2), ("Mine", "VerifyTiles", 0), ("Mine", "Tile", 3)],
    ids=["same title", "word of a title", "word of its records", "catch-all"],
)
def test_a_record_joins_the_section_that_suits_it(title, name, section):
    groups = [("Checks", "VerifyInput"), ("Late", "Lower"), ("Globals", "Hoist"), ("General passes", "Print")]
    entries = [entry for heading, record in groups for entry in (banner(heading), record)]
    _, new = moved([banner(title), name, banner("Rest"), "Z"], entries, name.lower())
    assert new.partition(f"def {name} ")[0].count("//===") == 2 * (section + 1)


def test_a_record_does_not_come_between_a_loose_comment_and_what_follows():
    note = "// TODO: delete this one.\n"
    assert moved(["M"], ["A", note, "Z"], "m")[1] == tablegen("A", "M", note, "Z")


def test_a_comment_on_several_passes_is_a_heading():
    run = '// Test passes.\ndef M : Pass<"m">;\n'
    old, new = moved([run, "N"], ["B", '// Test passes.\ndef A : Pass<"a">;\n'], "m")
    assert old == tablegen("// Test passes.\n", "N")
    assert new == tablegen("B", "M", '// Test passes.\ndef A : Pass<"a">;\n')


def test_a_comment_that_only_mentions_passes_is_the_records_own():
    own = '// Replaces two passes.\ndef M : Pass<"m">;\n'
    assert moved([own, "N"], ["A"], "m") == (tablegen("N"), tablegen("A", own))


@pytest.mark.parametrize(
    ("entries", "left"),
    [
        (["A", BANNER, "X"], ["A"]),
        ([banner("Early"), "X", BANNER, "Z"], [BANNER, "Z"]),
        ([BANNER, "X", "Z"], [BANNER, "Z"]),
        ([BANNER, "X", "// TODO: add more.\n"], [BANNER, "// TODO: add more.\n"]),
    ],
)
def test_a_banner_is_removed_with_the_last_thing_under_it(entries, left):
    draft = Draft(base := project({OLD: tablegen(*entries)}))
    remove_record(draft, pass_index(base).find("x"))
    assert draft.text(OLD).decode() == tablegen(*left)
