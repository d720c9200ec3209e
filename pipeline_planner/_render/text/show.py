"""Everything about one pass, as text."""

import textwrap
from collections.abc import Callable, Iterable

from pipeline_planner._render.documents.show import CallEntry, ShowDocument
from pipeline_planner._render.text.terminal import style, table
from pipeline_planner._syntax.cpp.passes.reader import PassOption

WIDTH = 100
_MAX_LISTED = 12


def show_text(shown: ShowDocument, short: Callable[[str], str], everything: bool) -> str:
    """Writes all that is known of a pass. `short` abbreviates a path. Long lists are cut unless `everything` is asked
    for."""
    facts = {
        "name": shown.name + " (written by hand)" * shown.hand_written,
        "component": shown.component,
        "definition": f"{short(shown.path)}:{shown.line}",
        "only with": ", ".join(shown.conditions),
        "source": short(shown.source) if shown.source else "not found",
        "runs on": shown.runs_on or "any op",
        "made by": ", ".join(shown.factories),
        "loads": ", ".join(dialect.rpartition("::")[2] for dialect in shown.dependent_dialects),
    }
    sections = {
        "Options": [_option(option) for option in shown.options],
        "Ops that its source names": table((name, ", ".join(ops)) for name, ops in shown.dialects.items()).splitlines(),
        "Tests": [short(test) for test in shown.tests] or ["none names its flag"],
        "Call sites": [_call(site, short) for site in shown.call_sites] or ["none"],
        "Pipelines": _reaches(shown),
    }
    blocks = [
        "\n".join([style(shown.flag or shown.name, "bold"), *textwrap.wrap(shown.summary, WIDTH)]),
        textwrap.indent(shown.description, "  "),
        table(((style(name, "dim"), value) for name, value in facts.items() if value), "  "),
        *(section(title, items, everything) for title, items in sections.items() if items),
    ]
    return "\n\n".join(filter(None, blocks))


def section(title: str, items: list[str], everything: bool) -> str:
    """A titled list, which is cut unless `everything` is asked for."""
    if not everything and title != "Options" and len(items) > _MAX_LISTED + 1:
        items = [*items[:_MAX_LISTED], f"and {len(items) - _MAX_LISTED} more; --all prints them"]
    return "\n".join([style(title, "bold"), *(textwrap.indent(item, "  ") for item in items)])


def _option(option: PassOption) -> str:
    kind = f"list of {option.type}" if option.is_list else option.type
    heading = f"{option.argument}: {kind}" + (f" = {option.default}" if option.default else "")
    return "\n".join([heading, *(f"  {style(line, 'dim')}" for line in textwrap.wrap(option.description, WIDTH))])


def _call(site: CallEntry, short: Callable[[str], str]) -> str:
    guard = style(f"  if {site.guard}", "yellow") if site.guard else ""
    return f"{short(site.path)}:{site.line}  in {site.function.rpartition('::')[2]}{guard}"


def _reaches(shown: ShowDocument) -> list[str]:
    """Pipelines that run it between the same neighbours are listed together, the registered ones first."""
    alike: dict[str, dict[str, None]] = {}
    for reach in sorted(shown.pipelines, key=lambda reach: (bool(reach.via), reach.kind != "registered")):
        between = f"{reach.before or '(start)'} -> {style('this', 'bold')} -> {reach.after or '(end)'}"
        alike.setdefault("through a pipeline that is built at run time" if reach.via else between, {})[
            reach.pipeline
        ] = None
    return [f"{position}\n{_wrapped(names)}" for position, names in alike.items()]


def _wrapped(names: Iterable[str]) -> str:
    lines = textwrap.wrap(f"in {', '.join(names)}", WIDTH, break_on_hyphens=False, break_long_words=False)
    return "\n".join(f"  {style(line, 'dim')}" for line in lines)
