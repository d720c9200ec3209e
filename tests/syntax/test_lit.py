import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_planner._syntax.lit.flag_words import read_flag_words
from pipeline_planner._syntax.lit.run_lines import read_lit


@pytest.mark.parametrize(
    ("command", "flags"),
    [
        ("opt --my-a -my-b=1 %s | FileCheck --check-prefix=X %s", "my-a my-b check-prefix"),
        ("not opt --my-a 2>&1", "my-a"),
        ('opt --pass-pipeline="builtin.module(func.func(my-a{k=v n=a-b}, cse))"', "pass-pipeline my-a cse"),
        ("opt --pass-pipeline 'any(my-a)' --my-b", "pass-pipeline my-a my-b"),
        ("opt -pass-pipeline='m(loop{pipeline=f(my-a)},%{more})'", "pass-pipeline loop my-a"),
        ("opt \\\r\n// RUN: --pass-pipeline='m(my-a, \\\r\n// RUN: my-b)'", "pass-pipeline my-a my-b"),
    ],
)
def test_flags_of_a_command(command, flags):
    data = f"// a note on --my-c\n// RUN: {command}\nbody --my-d".encode()
    (found,) = read_lit(data).commands
    assert [use.flag for use in found.flags] == flags.split()
    assert all(use.span.of(data) == use.flag.encode() for use in found.flags)
    assert found.span.of(data) == f"// RUN: {command}\n".encode()


def test_deleting_the_first_command_would_keep_a_byte_order_mark():
    data = b"\xef\xbb\xbf// RUN: opt --my-a\nbody\n"
    assert read_lit(data).commands[0].span.of(data) == b"// RUN: opt --my-a\n"


def test_flag_words_are_whole_words():
    text = b'--my-a-b, "my-c" other-my-d army-e my-f.mlir "\\nmy-g" my-prefix-{x} mystery'
    assert read_flag_words(text, ("my-",)) == ("my-a-b", "my-c", "my-f", "my-g", "my-prefix-")
    assert read_flag_words(b"--cse cse-more my-cse", ("cse",)) == ("cse",)
    assert read_flag_words(b"\0" + text, ("my-",)) == ()


@given(st.lists(st.sampled_from([*b"RUN: --pass-pipeline= -a a-b ( ) { } \" ' \\ | = % \xff".split(), b" ", b"\n"])))
def test_any_text_gives_flags_at_their_spans(pieces):
    data = b"".join(pieces)
    assert all(use.span.of(data) == use.flag.encode() for use in read_lit(data).flags)
