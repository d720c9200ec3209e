import pytest

from pipeline_planner._base.locations import Span
from pipeline_planner._syntax.lit.flag_text import argument_span, pipeline_entry_span


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("opt --my-x %s", "opt %s"),
        ('opt --my-x="a=1 b=2" --b', "opt --b"),
        ('["--my-x=1", "--b"]', '["--b"]'),
        ('["--a", "--my-x"]', '["--a"]'),
        ('"--my-x --b"', '"--b"'),
        ('"--a --my-x"', '"--a"'),
        ('PEEL = "--my-x=peel"', 'PEEL = "--my-x=peel"'),
        ('if "--my-x" in flags:', 'if "--my-x" in flags:'),
        ('{"--my-x": 1, "--b": 2}', '{"--my-x": 1, "--b": 2}'),
        ('["--my-x=" + level]', '["--my-x=" + level]'),
        ('FLAGS = ["--my-x"]', "FLAGS = []"),
        ('// RUN: opt \\\n// RUN:   "--my-x=a b" %s', "// RUN: opt \\\n// RUN: %s"),
        ("m(f(my-x{a=1}, b))", "m(f(b))"),
        ("m(f(a,my-x))", "m(f(a))"),
        ("m(a, f(g(my-x)), b)", "m(a, b)"),
        ("m(f(my-x))", "m()"),
        ("m(a, \\\n// RUN:   my-x)", "m(a)"),
        ("see my-x, or `--my-x`", "see my-x, or `--my-x`"),
    ],
)
def test_a_flag_is_taken_out_with_its_value_and_separator(before, after):
    data = before.encode()
    word = Span(start := data.index(b"my-x"), start + 4)
    span = argument_span(data, word) or pipeline_entry_span(data, word) or Span(0, 0)
    assert (data[: span.start] + data[span.end :]).decode() == after
