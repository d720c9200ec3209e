"""MLIR's textual syntax for pipelines, as `--dump-pass-pipeline` prints it and `--pass-pipeline` reads it."""

import re
from collections.abc import Iterable, Iterator

from pipeline_planner._pipelines import terms
from pipeline_planner._pipelines.steps import Gap, OptionSetting, PipelineStep, flatten
from pipeline_planner._pipelines.terms import Apply, Enumerator, Term


def textual(anchor: str, steps: Iterable[PipelineStep]) -> str:
    """The passes that are not off. Slots, and the nests that are left empty, do not appear."""
    return f"{anchor}({','.join(_elements(steps))})"


def textual_pass(step: PipelineStep) -> str:
    """Writes a pass as `flag{key=value ...}`, with the options that can be written and differ from their defaults."""
    options = [f"{o.name}={text}" for o in step.options if o.is_changed and o.name and (text := _written(o))]
    if step.ops:
        options.append(f"pipeline={textual(step.ops[0], step.children)}")
    return f"{step.name}{{{' '.join(options)}}}" if options else step.name


def omissions(steps: Iterable[PipelineStep]) -> Iterator[Gap]:
    """What the textual form cannot say about these steps."""
    for step in (placed.step for placed in flatten(steps) if placed.step.runs is not False):
        if step.kind == "slot":
            yield Gap(step.location, f"{step.name} may add passes here, which are not printed")
        if step.kind != "pass":
            continue
        if step.runs is None:
            yield Gap(step.location, f"{step.name} is printed, but runs only if {terms.describe(step.guard)}")
        if step.repeats:
            yield Gap(step.location, f"{step.name} is printed once, but is added {step.repeats}")
        if step.origin == "guessed":
            yield Gap(step.location, f"the flag {step.name} is guessed from {step.factory}")
        if left_out := [o.name or o.field for o in step.options if o.is_changed and not (o.name and option_text(o))]:
            yield Gap(step.location, f"{step.name} is printed without {', '.join(left_out)}, which cannot be written")


def option_text(option: OptionSetting) -> str | None:
    """Writes an option's value for a textual pipeline; None when the value is not known, or has no textual form."""
    return value_text(option.value, option.choices)


def value_text(value: Term, choices: tuple[tuple[str, Term], ...] = ()) -> str | None:
    if isinstance(value, Apply) and value.operator == "list":
        items = [value_text(item, choices) for item in value.operands]
        return None if None in items else ",".join(filter(None, items)) or "{}"
    if spelled := next((text for text, constant in choices if constant == value), None):
        return spelled
    if value is None or not terms.is_constant(value) or isinstance(value, Enumerator):
        return None
    if isinstance(value, str):
        return value if re.fullmatch(r"[^\s,(){}\"']+", value) else _quoted(value)
    return terms.describe(value)


def _written(option: OptionSetting) -> str | None:
    """Writes a list in braces, as MLIR prints it."""
    text, is_list = option_text(option), isinstance(option.value, Apply) and option.value.operands
    return f"{{{text}}}" if text and is_list else text


def _quoted(text: str) -> str | None:
    quote = next((quote for quote in "\"'" if quote not in text), None)
    return f"{quote}{text}{quote}" if quote else None


def _elements(steps: Iterable[PipelineStep]) -> Iterator[str]:
    for step in steps:
        if step.runs is False:
            continue
        if step.kind == "pass":
            yield textual_pass(step)
        elif step.kind == "nest" and (inside := ",".join(_elements(step.children))):
            yield from (f"{op}({inside})" for op in step.ops)
