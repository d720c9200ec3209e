"""What a command line runs, and how two commands or revisions differ, as text."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from pipeline_planner._base.naming import counted, listed
from pipeline_planner._compare.commands import PlaceChange, place_name
from pipeline_planner._compare.sentences import redefinition_sentence, step_clauses
from pipeline_planner._render.documents.command import CommandAnswer, CommandDiff, CommandFlag, PhasePart
from pipeline_planner._render.text.sections import sentence_text
from pipeline_planner._render.text.terminal import style, table

_LONGEST_VALUE = 40


def command_text(answer: CommandAnswer) -> str:
    target = f" for {listed(answer.backends)}" if answer.backends else ""
    has_backends = any(part.backend for part in answer.phases)
    notes = list(answer.notes)
    if has_backends and not answer.backends:
        notes.append("The command names no known back end, so the input chooses among them all")
    sections = {
        "Phases": table(_phase_rows(answer.phases, bool(answer.backends)), "  "),
        "Flags": table(map(_flag_row, answer.flags), "  "),
        "Differences from the defaults": _changes_text(answer.differences) or "  None.",
        "Notes": "\n".join(f"  {sentence_text(note)}." for note in notes),
    }
    heading = f"{style(answer.pipeline.name, 'bold')}{target}: {_counts(answer.phases)}"
    return "\n\n".join([heading, *_titled(sections), "--expand lists each pass."])


def command_diff_text(diff: CommandDiff) -> str:
    sections = {
        "Pipelines": _changes_text(diff.differences),
        "Passes": "\n".join(f"  {sentence_text(redefinition_sentence(change))}" for change in diff.redefined),
    }
    return "\n\n".join(_titled(sections)) or "Both run the same passes with the same options."


def _titled(sections: dict[str, str]) -> list[str]:
    return [f"{style(title, 'bold')}\n{text}" for title, text in sections.items() if text]


def _changes_text(changes: Sequence[PlaceChange]) -> str:
    lines = []
    for change in changes:
        if change.strategy and change.is_whole:
            verb = "is ruled out" if change.steps[0].kind == "removed" else "becomes possible"
            lines.append(f"  {place_name(change.place)} {verb}, with {counted(len(change.steps), 'step')}")
            continue
        lines.append(f"  {place_name(change.place)}")
        lines += (f"    {sentence_text(clause)}" for clause in step_clauses(change.steps))
    return "\n".join(lines)


def _phase_rows(parts: Sequence[PhasePart], with_strategies: bool) -> Iterator[tuple[str, str]]:
    """A row for each phase, back end and strategy. With every back end listed, their strategies would be too many."""
    for phase, same in groupby(parts, key=lambda part: part.phase):
        in_phase = list(same)
        yield phase or "all", _counts([part for part in in_phase if not part.backend and not part.strategy])
        for backend in dict.fromkeys(part.backend for part in in_phase):
            own = [part for part in in_phase if part.backend == backend]
            strategies = [part for part in own if part.strategy and (with_strategies or not backend)]
            if backend:
                yield f"  {style(backend, 'cyan')}", _counts([part for part in own if part not in strategies])
            indent = "    " if backend else "  "
            yield from ((indent + style(f"if {part.strategy}", "yellow"), _counts([part])) for part in strategies)


def _counts(parts: Sequence[PhasePart]) -> str:
    runs, undecided = sum(part.runs for part in parts), sum(part.undecided for part in parts)
    slots = sum(part.open_slots for part in parts)
    texts = (counted(runs, "pass runs", "passes run"), f"{undecided} undecided", counted(slots, "open slot"))
    return ", ".join(text for text, count in zip(texts, (runs, undecided, slots), strict=True) if count) or "no pass"


def _flag_row(flag: CommandFlag) -> tuple[str, str, str]:
    remarks = [
        f"from --{flag.set_by}" if flag.set_by else "",
        f"deprecated for --{flag.stands_for}" if flag.stands_for else "",
        style("not in this revision", "red")
        if flag.is_missing
        else ""
        if flag.decides_steps
        else "no known effect on the steps",
    ]
    value = flag.value if len(flag.value) <= _LONGEST_VALUE else f"{flag.value[: _LONGEST_VALUE - 1]}…"
    return flag.name, value, "; ".join(filter(None, remarks))
