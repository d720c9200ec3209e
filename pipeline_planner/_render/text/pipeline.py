"""The answers of `planner pipeline`, as text."""

import posixpath
from collections.abc import Callable, Iterator
from itertools import groupby

from pipeline_planner._base.naming import counted
from pipeline_planner._render.documents.pipeline import (
    Coverage,
    PipelineAnswer,
    PipelineList,
    ShownCondition,
    ShownSetting,
    ShownStep,
)
from pipeline_planner._render.text.terminal import style, table, unstyled, warning_text

Shorten = Callable[[str], str]
_Line = tuple[str, ShownStep | None]  # with the step whose place it shows
_Mark = str | ShownCondition  # the header of a loop, or a condition

_PLACE_COLUMN = 72
_HEADINGS = {
    "registered": "Registered pipelines",
    "builder": "Builder functions",
    "runtime": "Functions that build and run a pipeline themselves",
}
_STATUSES = {
    "understood": "understood",
    "llvm": "add to one of LLVM's own pass managers",
    "nest": "are inside the nest classes, whose behaviour is built in",
    "silent": "are in macros that add nothing in an ordinary build",
    "test": "are in unit tests, which are not evaluated",
    "not-understood": "not understood",
}


def listing_text(found: PipelineList, short: Shorten) -> str:
    sections = []
    for kind, heading in _HEADINGS.items():
        rows = [
            (
                p.name,
                counted(p.passes, "pass", "passes") if p.is_complete else "not evaluated",
                style(f"{short(p.path)}:{p.line}", "dim"),
            )
            for p in found.pipelines
            if p.kind == kind
        ]
        if rows:
            sections.append(f"{style(heading, 'bold')}\n{table(rows, '  ')}")
    kinds = {pipeline.kind for pipeline in found.pipelines}
    if "registered" in kinds and "builder" not in kinds:
        sections.append("A builder function can be named too; --all lists those.")
    return "\n\n".join(sections) or "No pipeline was found."


def pipeline_text(answer: PipelineAnswer, short: Shorten) -> str:
    pipeline = answer.pipeline
    leaves = [step for step in _all(answer.steps) if step.kind == "pass"]
    states = (("run", True), ("off", False), ("decided at run time", None))
    counts = [f"{count} {label}" for label, runs in states if (count := sum(step.runs is runs for step in leaves))]
    lines = [
        f"{style(pipeline.name, 'bold')}  {style(f'{short(pipeline.path)}:{pipeline.line}', 'dim')}",
        *filter(None, [pipeline.description]),
        f"{counted(len(leaves), 'pass', 'passes')}{': ' * bool(counts)}{', '.join(counts)}",
        "",
        style(answer.anchor, "cyan"),
    ]
    home = posixpath.dirname(pipeline.path)
    for text, step in _tree(answer.steps, "", ""):
        if step:
            path = posixpath.basename(step.path) if posixpath.dirname(step.path) == home else short(step.path)
            text += " " * max(2, _PLACE_COLUMN - len(unstyled(text))) + style(f"{path}:{step.line}", "dim")
        lines.append(text)
    for kind, heading in (
        ("flag", "Flags (--set)"),
        ("option", "Options (--option)"),
        ("parameter", "Parameters (--option)"),
    ):
        if rows := [_setting_row(setting, short) for setting in answer.settings if setting.kind == kind]:
            lines += ["", style(heading, "bold"), table(rows, "  ")]
    return "\n".join(lines)


def coverage_text(found: Coverage, short: Shorten) -> str:
    rows = [(f"{found.counts[status]:>5}", text) for status, text in _STATUSES.items() if status in found.counts]
    gaps = (f"{short(gap.path)}:{gap.line}: {warning_text(gap.message)}" for gap in found.not_understood)
    return "\n".join([f"{counted(found.places, 'place adds', 'places add')} a pass", table(rows), *gaps])


def _all(steps: list[ShownStep]) -> Iterator[ShownStep]:
    for step in steps:
        yield step
        yield from _all(step.steps)


def _tree(steps: list[ShownStep], indent: str, outer_loop: str) -> Iterator[_Line]:
    def marks(step: ShownStep) -> list[_Mark]:
        return [*([step.repeats] if step.repeats != outer_loop else []), *(step.guard.conditions if step.guard else [])]

    return _grouped([(marks(step), step) for step in steps], indent)


def _grouped(rows: list[tuple[list[_Mark], ShownStep]], indent: str) -> Iterator[_Line]:
    """Groups adjacent steps that share a loop or their first condition below one line that states it."""
    runs = [(first, list(same)) for first, same in groupby(rows, key=lambda row: row[0][:1])]
    groups = [group for first, same in runs for group in ([same] if first else [[row] for row in same])]
    for group in groups:
        branch, inner = ("└─ ", "   ") if group is groups[-1] else ("├─ ", "│  ")
        marks, step = group[0]
        if not marks:
            yield from _step(step, indent + branch, indent + inner)
            continue
        shared = 1
        while (
            shared < len(marks)
            and not isinstance(marks[0], str)
            and all(m[: shared + 1] == marks[: shared + 1] for m, _ in group)
        ):
            shared += 1
        yield indent + branch + _header(marks[:shared]), None
        yield from _grouped([(rest[shared:], each) for rest, each in group], indent + inner)


def _header(marks: list[_Mark]) -> str:
    conditions = [mark for mark in marks if isinstance(mark, ShownCondition)]
    if not conditions:
        return style(str(marks[0]), "yellow")
    texts = [
        f"({c.text})" if len(conditions) > 1 and (" || " in c.text or " ? " in c.text) else c.text for c in conditions
    ]
    holds = {condition.holds for condition in conditions}
    state = (
        style("off", "red")
        if False in holds
        else style("not known", "yellow")
        if None in holds
        else style("on", "green")
    )
    return f"{style('if ' + ' && '.join(texts), 'yellow')}  [{state}]"


def _step(step: ShownStep, lead: str, indent: str) -> Iterator[_Line]:
    label = _label(step)
    if step.runs is False:
        label = style(unstyled(label) + " (off)" * (step.kind == "pass"), "dim")
    yield lead + label, step if step.kind != "nest" else None
    below = indent + ("│  " if step.steps else "   ")
    for option in step.options:
        if not option.is_default and step.runs is not False:
            value = option.value if option.is_known else f"<{option.value}>"
            yield below + style(f"{option.name or option.field} = {value}", "blue"), None
    for inner in step.at_run_time:
        yield (
            below + style(f"{'runs' if step.kind == 'pass' or inner.is_certain else 'may be'} {inner.name}", "cyan"),
            None,
        )
        yield from _tree(inner.steps or [], below, "")
    yield from _tree(step.steps, indent, step.repeats)


def _label(step: ShownStep) -> str:
    if step.kind == "nest":
        return style(f"on {', '.join(step.ops)}", "cyan")
    if step.kind == "slot":
        return style(f"open slot: {step.name}", "yellow")
    if step.kind == "unknown":
        return style(f"not understood: {step.name}", "red")
    return step.name + (style(f" (flag guessed from {step.factory})", "yellow") if step.origin == "guessed" else "")


def _setting_row(setting: ShownSetting, short: Shorten) -> tuple[str, str, str]:
    value = "not known" if setting.value is None else setting.value
    if setting.is_given:
        value = style(value, "bold") + (f" (default {setting.default})" if setting.default else "")
    return setting.name, value, style(f"{short(setting.path)}:{setting.line}", "dim")
