"""Fills in an evaluation's settings: those that the user gave, and the defaults."""

from collections.abc import Iterable, Mapping

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.naming import did_you_mean
from pipeline_planner._pipelines import literals, terms
from pipeline_planner._pipelines.steps import Evaluation, PipelineStep, Setting
from pipeline_planner._pipelines.terms import Ref, Term, Unknown

_BOOLEANS = {"": True, "true": True, "1": True, "false": False, "0": False}

LEVELS = ("O0", "O1", "O2", "O3")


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


def flag_names(setting: Setting) -> tuple[str, ...]:
    """All the flags that can change a setting."""
    return setting.ref.name, *setting.aliases, *setting.level_flags


def flag_values(settings: Iterable[Setting], flags: Mapping[str, str]) -> dict[Ref, Term]:
    """The settings that these flags set: by name, by an alias, or else through an optimisation level."""
    values = {}
    for setting in (each for each in settings if each.ref.kind == "flag"):
        if texts := [text for name, text in flags.items() if name == setting.ref.name or name in setting.aliases]:
            values[setting.ref] = parse_value(setting, ",".join(texts) if setting.type == "list" else texts[-1])
        elif chooser := next((name for name in setting.level_flags if name in flags), None):
            values[setting.ref] = default_at(setting, require_level(chooser, flags[chooser]))
    return values


def default_at(setting: Setting, level: str) -> Term:
    """A flag's default at an optimisation level."""
    return next((value for lowest, value in reversed(setting.levels) if lowest <= level), setting.default)


def require_level(flag: str, text: str) -> str:
    if text not in LEVELS:
        raise InputError(f"--{flag} is one of {', '.join(LEVELS)}, not {text!r}")
    return text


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
            arguments=tuple(terms.substitute(argument, values) for argument in step.arguments),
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
