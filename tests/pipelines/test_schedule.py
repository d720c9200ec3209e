import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_planner._base.errors import InputError
from pipeline_planner._pipelines.schedule import Schedule, ScheduledPass, parse_schedule

FUNCTIONS = ("func.func", "util.initializer")


def test_neighbours_share_a_nest_and_each_op_gets_them_all():
    passes = (
        ScheduledPass("a", ("x=1", "y=2"), (FUNCTIONS,)),
        ScheduledPass("b", (), (FUNCTIONS,)),
        ScheduledPass("c"),
        ScheduledPass("d", (), (("outer",), ("inner",))),
        ScheduledPass("e", (), (("outer",),)),
    )
    assert Schedule("root", passes).text == (
        "root(func.func(a{x=1 y=2},b),util.initializer(a{x=1 y=2},b),c,outer(inner(d),e))"
    )


@pytest.mark.parametrize(
    ("text", "normal"),
    [
        ("m()", "m()"),
        ("m(a,f(b,g(c)),d)", "m(a,f(b,g(c)),d)"),
        ("m(\n  a{  x=1\n y=2 },\n  f(\n  ),\n  f( b )\n)\n", "m(a{x=1 y=2},f(b))"),
        ("m(a{pipeline=m(b{x=1 y=2},c) n=3})", "m(a{pipeline=m(b{x=1 y=2},c) n=3})"),
        ('m(a{name="} (,"},b{list={1, 2}})', 'm(a{name="} (,"},b{list={1, 2}})'),
    ],
)
def test_reads_what_the_tool_takes_and_what_it_dumps(text, normal):
    assert parse_schedule(text).text == normal


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cse,canonicalize", "character 4: it must start with the op"),
        ("m(a", "character 4: expected `,` or `\\)`"),
        ("m(a b)", "character 5: expected"),
        ("m(a{x=1)", "character 4: this `{` is never closed"),
        ("m(a))", "text follows"),
        ("m(" * 5000, "more than 100 nests"),
    ],
    ids=range(6),
)
def test_malformed_text_is_located(text, message):
    with pytest.raises(InputError, match=message):
        parse_schedule(text)


@given(st.text("ab=,(){}\" '", max_size=25).map("m({})".format))
def test_any_text_is_refused_or_reads_back_the_same(text):
    schedule = None
    with contextlib.suppress(InputError):
        schedule = parse_schedule(text)
    if schedule:
        assert [p.flag for p in parse_schedule(schedule.text).passes] == [p.flag for p in schedule.passes]
