"""The conditions under which a build file lists something: the branches of `select()` and the arms of an `if`."""

from collections.abc import Collection
from typing import NamedTuple

OTHERWISE = ""
"""The test of an `else`. Every `if` has one, written or not."""


class Branch(NamedTuple):
    """One way through a choice, of which exactly one is taken."""

    tests: tuple[str, ...]
    """The keys of a `select()`, or the expressions of an `if` and its `elseif`s, and then OTHERWISE."""
    taken: str

    @property
    def is_select(self) -> bool:
        return OTHERWISE not in self.tests

    def __str__(self) -> str:
        return self.taken or f"not {' or '.join(self.tests[:-1])}"


Condition = tuple[Branch, ...]
"""Branches that are all taken, outermost first. The empty condition always holds."""

ALWAYS: tuple[Condition, ...] = ((),)


def always_holds(alternatives: Collection[Condition]) -> bool:
    """Whether one of the conditions holds whichever branches are taken."""
    if () in alternatives:
        return True
    return any(
        all(always_holds([one[1:] for one in alternatives if one[0] == Branch(tests, test)]) for test in tests)
        for tests in {one[0].tests for one in alternatives}
    )


def simplified(alternatives: Collection[Condition]) -> tuple[Condition, ...]:
    return ALWAYS if always_holds(alternatives) else tuple(dict.fromkeys(alternatives))


def negated(condition: Condition) -> list[Condition]:
    """The alternatives that hold where `condition` does not."""
    return [
        (*condition[:depth], Branch(branch.tests, test))
        for depth, branch in enumerate(condition)
        for test in branch.tests
        if test != branch.taken
    ]


def described(alternatives: Collection[Condition]) -> str:
    return " or ".join(" and ".join(map(str, condition)) for condition in alternatives)
