"""Writes an enum's values as a command line spells them, in place of their C++ names."""

from collections.abc import Iterable

from pipeline_planner._pipelines.steps import Setting
from pipeline_planner._pipelines.terms import Apply, Enumerator, Ref, Term, describe

Choices = tuple[tuple[str, Term], ...]


class ValueSpelling:
    def __init__(self, settings: Iterable[Setting]) -> None:
        self._choices = {setting.ref: setting.choices for setting in settings}

    def guard(self, guard: Term) -> str:
        """Empty for a guard that always holds."""
        return "" if guard is True else self.value(guard, ())

    def value(self, term: Term, choices: Choices) -> str:
        """`choices` are those of the option that is given this value."""
        return describe(self._respelled(term, choices))

    def _respelled(self, term: Term, choices: Choices) -> Term:
        if not isinstance(term, Apply):
            return next((Enumerator(text) for text, value in choices if value == term), term)
        if term.operator == "?:":
            condition, *branches = term.operands
            return Apply("?:", (self._respelled(condition, ()), *(self._respelled(b, choices) for b in branches)))
        if term.operator != "list":
            choices = next((self._choices.get(o, ()) for o in term.operands if isinstance(o, Ref)), ())
        return Apply(term.operator, tuple(self._respelled(operand, choices) for operand in term.operands))
