import pytest

from pipeline_planner._compare.sentences import definition_sentence
from tests.compare.stages import compared


def op(arguments, field="arguments"):
    return {"~/Ops.td": f'def AddOp : Op<"add"> {{ let {field} = (ins {arguments}); }}'}


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("I32:$a", "I32:$a, UnitAttr:$fast", ["gain `fast`"]),
        ("I32:$a, I32:$b", "Optional<I32>:$a", ["lose `b`; change the type of `a`"]),
        ("I32:$a, I32:$b", "I32:$b, I32:$a", ["are reordered"]),
        ("I32:$a", "\n  I32 : $a // left\n", []),
        ('Arg<I32, "the left">:$a', 'Arg<I32, "the left side">:$a', []),
    ],
)
def test_arguments(before, after, expected):
    changes = compared(op(before), op(after)).definitions
    assert [definition_sentence(change) for change in changes] == [f"The arguments of `AddOp` {e}." for e in expected]


def test_an_attributes_parameters():
    [change] = compared(op('"unsigned int":$n', "parameters"), op('"long int":$n', "parameters")).definitions
    assert (change.field, change.retyped) == ("parameters", ("n",))
