"""The compiler's flags, and everything about one of them, as text."""

import textwrap
from collections.abc import Callable
from itertools import groupby

from pipeline_planner._base.naming import counted, listed
from pipeline_planner._render.documents.flags import FlagEntry, FlagsDocument, ShowFlagDocument
from pipeline_planner._render.text.show import WIDTH, section
from pipeline_planner._render.text.terminal import style, table


def flags_text(listing: FlagsDocument, short: Callable[[str], str]) -> str:
    blocks = []
    for path, entries in groupby(listing.flags, lambda entry: entry.path):
        lines = [line for entry in entries for line in _lines(entry)]
        blocks.append("\n".join([style(short(path), "bold"), *lines]))
    return "\n\n".join([*blocks, f"{counted(len(listing.flags), 'flag')}." if blocks else "No flags."])


def show_flag_text(shown: ShowFlagDocument, short: Callable[[str], str], everything: bool) -> str:
    facts = {
        "definition": f"{short(shown.path)}:{shown.line}",
        "stored in": "::".join(shown.variable.split("::")[-2:]),
        "type": " or ".join(shown.choices) or shown.type,
        "default": _default(shown),
        "level from": ", else ".join(f"--{flag}" for flag in shown.level_flags),
        "also set by": ", ".join(f"--{flag}" for flag in shown.aliases),
        "deprecated": shown.deprecation,
        "in source of": ", ".join(shown.beside),
    }
    calls = table((call.role, call.pass_, f"{short(call.path)}:{call.line}") for call in shown.calls).splitlines()
    sections = {
        "Calls": calls or ["no pipeline depends on it; other code may read it"],
        "Pipelines": list(shown.pipelines),
        "Tests": [short(test) for test in shown.tests] or ["none names it"],
    }
    blocks = [
        "\n".join([style(f"--{shown.name}", "bold"), *textwrap.wrap(shown.description, WIDTH)]),
        table(((style(name, "dim"), value) for name, value in facts.items() if value), "  "),
        *(section(title, items, everything) for title, items in sections.items() if items),
    ]
    return "\n\n".join(blocks)


def _lines(entry: FlagEntry) -> list[str]:
    roles = {"guards": entry.guards, "configures": entry.configures, "is in the source of": entry.beside}
    head = f"  --{entry.name} = {_default(entry)}" + " (deprecated)" * (entry.deprecation is not None)
    return [head, *(f"      {style(f'{role} {listed(names, 2)}', 'dim')}" for role, names in roles.items() if names)]


def _default(entry: FlagEntry) -> str:
    """The plain default, and each level from which on it is another."""
    pieces, last = [entry.default or "unknown"], entry.default
    for level, value in entry.level_defaults.items():
        pieces += [f"{value or 'unknown'} from {level}"] if value != last else []
        last = value
    return "; ".join(pieces)
