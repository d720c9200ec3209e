"""Fills in an evaluation's settings: those that the user gave, and the defaults."""

from collections.abc import Iterable, Mapping

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.naming import did_you_mean
from pipeline_planner._pipelines import literals, terms
from pipeline_planner._pipelines.steps import Evaluation, PipelineStep, Setting
from pipeline_planner._pipelines.terms import Ref, Term, Unknown

_BOOLEANS = {"": True, "true": True, "1": True, "false": False, "0": False}


def assignments(texts: Iterable[str]) -> dict[str, str]:
    """Parses `NAME=VALUE` arguments. A name that is given twice makes a list, as it does for the compiler."""
    values: dict[str, list[str]] = {}
    for text in texts:
        name, _, value = text.lstrip("-").partition("=")
        if not name:
            raise InputError(f"expected NAME=VALUE, found {text!r}")
        values.setdefault(name, []).append(value)
    return {name: ",".join(same) for name, same in values.items()}


def parse_value(setting: Setting, text: str) -> Term:
    """What `text` on a command line means for this setting."""
    if setting.type == "list":
        items = [_scalar(setting, item) for item in text.split(",") if item]
        return terms.Apply("list", tuple(items))
    return _scalar(setting, text)


def filled_in(evaluation: Evaluation, given: Mapping[Ref, Term]) -> Evaluation:
    values = {setting.ref: given.get(setting.ref, setting.default) for setting in evaluation.settings}
    # A parameter without a default stays as it is, so that it can still be named.
    values = {ref: value for ref, value in values.items() if not isinstance(value, Unknown)}
    return evaluation._replace(steps=_substitute(evaluation.steps, values), values=tuple(values.items()))


def _substitute(steps: Iterable[PipelineStep], values: Mapping[Ref, Term]) -> tuple[PipelineStep, ...]:
    return tuple(
        step._replace(
            guard=terms.substitute(step.guard, values),
            children=_substitute(step.children, values),
            options=tuple(option._replace(value=terms.substitute(option.value, values)) for option in step.options),
            condition=step.guard,
        )
        for step in steps
    )


def _scalar(setting: Setting, text: str) -> Term:
    name = terms.describe(setting.ref)
    if setting.choices:
        choices = dict(setting.choices)
        if text not in choices:
            raise InputError(f"{name} is one of {', '.join(choices)}, not {text!r}{did_you_mean(text, choices)}")
        return choices[text]
    if setting.type == "bool":
        if text.lower() not in _BOOLEANS:
            raise InputError(f"{name} is true or false, not {text!r}")
        return _BOOLEANS[text.lower()]
    if setting.type in ("int", "float"):
        value = literals.number(text)
        if not isinstance(value, int if setting.type == "int" else int | float):
            raise InputError(f"{name} is a {'whole ' * (setting.type == 'int')}number, not {text!r}")
        return value
    # A type with a parser of its own, such as a byte size, whose default is a number.
    return literals.number(text) if isinstance(setting.default, int) and text.isdecimal() else text
