"""A refused refactoring, as text."""

from pipeline_planner._base.errors import Refusal
from pipeline_planner._render.text.terminal import style


def refusal_text(refusal: Refusal) -> str:
    lines = [f"{style(f'Refused ({refusal.kind}):', 'bold', 'red')} {refusal.reason}"]
    lines += [f"  {line}" for line in refusal.evidence]
    if refusal.next_steps:
        lines += ["", style("The way forward:", "bold"), *(f"  {command}" for command in refusal.next_steps)]
    return "\n".join([*lines, "", "Nothing was changed."])
