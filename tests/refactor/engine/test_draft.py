import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_planner._base.errors import Refusal
from pipeline_planner._base.locations import Span
from pipeline_planner._edits.edit import Edit, apply_edits, insertion
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.provenance import Origin, Text
from tests.trees import project


def draft():
    return Draft(project({"a": "one\ntwo\n", "b": "x\r\n"}))


def test_an_excerpt_remembers_its_origin_through_edits_and_moves():
    changed = draft()
    changed.edit("b", [insertion(0, b"new " + changed.excerpt("a", Span(4, 8)))])
    changed.move("b", "c")
    assert changed.project.read("c") == b"new two\r\nx\r\n"
    assert [changed.text("c").origin_of(offset) for offset in (0, 4, 9)] == [None, Origin("a", 4), Origin("b", 0)]
    assert changed.changes().moves == {"b": "c"}


def test_there_and_back_is_no_change():
    changed = draft()
    changed.move("a", "c")
    changed.move("c", "a")
    changed.edit("b", [Edit(0, 1, b"x")])
    assert list(changed.changes()) == []


def test_a_file_is_not_overwritten():
    with pytest.raises(Refusal, match="b already exists"):
        draft().move("a", "b")


def test_overlapping_edits_are_a_fault():
    with pytest.raises(ValueError, match="overlapping"):
        apply_edits(b"abc", [Edit(0, 2, b"x"), Edit(1, 3, b"y")])


@given(
    st.binary(max_size=30),
    st.lists(st.tuples(st.integers(0, 30), st.integers(0, 5), st.binary(max_size=3)), max_size=5),
)
def test_every_byte_with_an_origin_is_that_byte(original, edits):
    text = Text.original("a", original)
    for start, length, new in edits:
        text = text.edited([Edit(min(start, len(text)), min(start + length, len(text)), new)])
    origins = {offset: text.origin_of(offset) for offset in range(len(text))}
    assert all(text[offset] == original[origin.offset] for offset, origin in origins.items() if origin)
    assert apply_edits(original, []) == original
