import re

import pytest

from pipeline_planner._base.errors import Refusal
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.passes.records import insert_record, move_record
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
