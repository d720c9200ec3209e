import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from pipeline_planner._render.text.markdown import bullets, code, fenced, prose

MARKUP = [*"`*_~[]()<>!#@&\\|:$-+.\n\r ", "a", "1", "```", "www.", "http://", "GH-1", "<!--", "@team", " `x` "]
awkward = st.lists(st.sampled_from(MARKUP), max_size=14).map("".join)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Flow doesn't need it (any more).", "Flow doesn't need it (any more)."),
        ("needs @llvm-project//mlir:IR, see #12.", "needs `@llvm-project//mlir:IR`, see `#12`."),
        ("gained `a-pass`, when (`a && b`)", "gained `a-pass`, when (`a && b`)"),
        ("<img src=x> __bold__", "`<img` `src=x>` `__bold__`"),
        ("1. first\n# second", "1\\. first `#` second"),
    ],
)
def test_prose(text, expected):
    assert prose(text) == expected


@given(awkward)
def test_no_text_becomes_markup_or_a_mention(text):
    [paragraph] = [t for t in MarkdownIt().parse(f"{prose(text)} and {code(text)}") if t.type == "inline"]
    assert {token.type for token in paragraph.children} <= {"text", "code_inline"}
    plain = " ".join(token.content for token in paragraph.children if token.type == "text")
    assert not any(sign in plain for sign in ("@", "#", "/", "www.h", "GH-", "$", "~", "|", "<"))


@given(awkward)
def test_no_text_closes_its_fence(text):
    assert [token.type for token in MarkdownIt().parse(fenced(text, "suggestion"))] == ["fence"]


def test_an_empty_suggestion_has_no_line():
    assert fenced("", "suggestion") == "```suggestion\n```"
    assert fenced("\n", "suggestion") == "```suggestion\n\n```"


def test_a_list_is_cut_with_a_count():
    assert bullets(["one", "two", "three"], 25) == "- one\n- two\n- and 1 more"
