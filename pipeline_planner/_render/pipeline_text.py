"""The answers of `planner pipeline`, as text."""

import posixpath
from collections.abc import Callable, Iterator
from itertools import groupby

from pipeline_planner._base.naming import counted
from pipeline_planner._render.pipeline import Coverage, PipelineAnswer, PipelineList, ShownSetting, ShownStep
from pipeline_planner._render.terminal import style, table, unstyled

Shorten = Callable[[str], str]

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
            (p.name, counted(p.passes, "pass", "passes"), style(f"{short(p.path)}:{p.line}", "dim"))
            for p in found.pipelines
            if p.kind == kind
        ]
        if rows:
            sections.append(f"{style(heading, 'bold')}\n{table(rows, '  ')}")
    if {pipeline.kind for pipeline in found.pipelines} == {"registered"}:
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
    gaps = (
        f"{short(gap.path)}:{gap.line}: {style('warning:', 'yellow')} {gap.message}" for gap in found.not_understood
    )
    return "\n".join([f"{counted(found.places, 'place adds', 'places add')} a pass", table(rows), *gaps])


def _all(steps: list[ShownStep]) -> Iterator[ShownStep]:
    for step in steps:
        yield step
        yield from _all(step.steps)


def _tree(steps: list[ShownStep], indent: str, outer_loop: str) -> Iterator[tuple[str, ShownStep | None]]:
    """Each line, with the step whose place it shows. Neighbours under one condition share a line that states it."""
    groups = [(header, list(group)) for header, group in groupby(steps, key=lambda step: _header(step, outer_loop))]
    rows = [(header, group) for header, same in groups for group in ([same] if header else [[step] for step in same])]
    for position, (header, group) in enumerate(rows):
        branch, inner = ("└─ ", "   ") if position == len(rows) - 1 else ("├─ ", "│  ")
        if not header:
            yield from _step(group[0], indent + branch, indent + inner)
            continue
        yield indent + branch + header, None
        for step in group:
            branch, below = ("└─ ", "   ") if step is group[-1] else ("├─ ", "│  ")
            yield from _step(step, indent + inner + branch, indent + inner + below)


def _header(step: ShownStep, outer_loop: str) -> str:
    parts = [style(step.repeats, "yellow")] if step.repeats != outer_loop else []
    if step.guard:
        state = {True: style("on", "green"), False: style("off", "red"), None: style("not known", "yellow")}[step.runs]
        parts.append(f"{style(f'if {step.guard.text}', 'yellow')}  [{state}]")
    return ", ".join(parts)


def _step(step: ShownStep, lead: str, indent: str) -> Iterator[tuple[str, ShownStep | None]]:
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
        yield below + style(f"{'runs' if step.kind == 'pass' else 'may be'} {inner.name}", "cyan"), None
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
