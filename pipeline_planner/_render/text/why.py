"""Why one part of the tree depends on another, as text."""

from collections.abc import Callable

from pipeline_planner._base.naming import counted
from pipeline_planner._model.layering.dependencies import Use
from pipeline_planner._render.documents.why import LINK_KINDS, WhyDocument
from pipeline_planner._render.text.terminal import style, table


def why_text(why: WhyDocument, short: Callable[[str], str], limit: int | None) -> str:
    """Writes the chains of a dependency. `short` abbreviates a path, and `limit` is the most chains of each kind to
    print."""
    if not why.chains:
        return f"{why.from_} does not depend on {why.to}."
    blocks = []
    for kind in LINK_KINDS:
        if chains := [chain.hops for chain in why.chains if chain.kind == kind]:
            length = len(chains[0])
            how = counted(len(chains), kind) if length == 1 else f"{counted(len(chains), 'chain')} of {length} {kind}s"
            heading = f"{why.from_} depends on {why.to} {'directly, ' * (length == 1)}through {how}:"
            rows = [_row(hop, depth, short) for hops in chains[:limit] for depth, hop in enumerate(hops)]
            more = [f"  and {len(chains) - limit} more; --all prints them"] if limit and len(chains) > limit else []
            blocks.append("\n".join([style(heading, "bold"), table(rows, "  "), *more]))
    reasons = dict.fromkeys(hop.reason for chain in why.chains for hop in chain.hops if hop.reason)
    return "\n\n".join([*blocks, *reasons])


def _row(hop: Use, depth: int, short: Callable[[str], str]) -> tuple[str, str]:
    verdict = {"": "", "error": style("  forbidden", "red")}.get(hop.severity, style("  discouraged", "yellow"))
    verb = "includes" if hop.kind == "include" else f"{hop.source.rpartition(':')[2]} depends on"
    target = short(hop.target.removeprefix("//"))
    return f"{'  ' * depth}{short(hop.path)}:{hop.line}", f"{style(verb, 'dim')} {target}{verdict}"
