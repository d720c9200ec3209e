"""The answer of `planner suggest`, as text."""

from textwrap import fill

from pipeline_planner._advice.suggestions import Advice, RankedCandidate, Rejection, Stack
from pipeline_planner._advice.trials import Gain
from pipeline_planner._base.commands import command_line
from pipeline_planner._base.naming import counted, listed
from pipeline_planner._render.text.terminal import style
from pipeline_planner._rules.finding import Finding

_WIDTH = 100
_INDENT = "    "


def suggest_text(advice: Advice, stack: Stack | None, with_rejected: bool) -> str:
    blocks = [_suggestion_text(number, found) for number, found in enumerate(advice.suggestions, start=1)]
    blocks = blocks or ["Nothing to suggest."]
    if not advice.has_layer_rules:
        blocks.append(f"This tree has no layer rules. `{command_line('init')}` proposes those that it nearly keeps.")
    blocks += map(_unresolved_text, advice.unresolved)
    if with_rejected:
        blocks += [_rejection_text("Tried, and not offered", rejection) for rejection in advice.rejected]
    elif advice.rejected:
        blocks.append(f"{counted(len(advice.rejected), 'other move was', 'other moves were')} tried; see --rejected.")
    if stack:
        blocks += [_rejection_text("Left out of the series", rejection) for rejection in stack.skipped]
        blocks.append(_stack_text(stack, advice.layering_errors))
    return "\n\n".join(blocks)


def gain_text(gain: Gain) -> str:
    counts = ((gain.errors, "error"), (gain.warnings, "warning"), (max(gain.edges, 0), "dep"))
    removed = [counted(count, noun) for count, noun in counts if count]
    parts = [f"removes {listed(removed)}"] if removed else []
    parts += [f"adds {counted(len(gain.added), 'warning')}"] if gain.added else []
    parts += [f"adds {counted(-gain.edges, 'dep')}"] if gain.edges < 0 else []
    parts.append(f"touches {counted(gain.files, 'file')}")
    parts += [f"renames {listed(gain.renamed_flags)}"] if gain.renamed_flags else []
    text = "; ".join(parts)
    return f"{text[0].upper()}{text[1:]}."


def _suggestion_text(number: int, suggestion: RankedCandidate) -> str:
    candidate, first = suggestion.candidate, f"{number}.".ljust(len(_INDENT))
    why = _filled(candidate.why, first)
    lines = [style(gain_text(suggestion.gain), "dim"), style(str(candidate.action), "bold")]
    return "\n".join([why, *(_INDENT + line for line in lines)])


def _unresolved_text(finding: Finding) -> str:
    heading = f"No command for the {finding.severity} at {finding.path}:{finding.line}, on {finding.subject}"
    lines = [_filled(finding.obstacle or "", _INDENT), *(_filled(c, f"{_INDENT}- ") for c in finding.choices)]
    return "\n".join([heading, *lines])


def _filled(text: str, first: str) -> str:
    return fill(
        text,
        _WIDTH,
        initial_indent=first,
        subsequent_indent=" " * len(first),
        break_on_hyphens=False,
        break_long_words=False,
    )


def _rejection_text(heading: str, rejection: Rejection) -> str:
    return f"{heading}: {rejection.action}\n{_INDENT}{rejection.reason}"


def _stack_text(stack: Stack, errors: int) -> str:
    gain = stack.gain
    added_errors = sum(finding.severity == "error" for finding in gain.added)
    return (
        f"The series of {counted(len(stack.taken), 'suggestion')} removes {gain.errors} of the "
        f"{counted(errors, 'layering error')}, adds {counted(added_errors, 'error')}, "
        f"renames {counted(len(gain.renamed_flags), 'flag')} and touches {counted(gain.files, 'file')}."
    )
