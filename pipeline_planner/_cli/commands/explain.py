from pipeline_planner._render.text.findings import rules_text
from pipeline_planner._render.text.terminal import emit
from pipeline_planner._rules.catalog import RULES, find_rule, page_of


def command(rule: str | None = None, /) -> None:
    """Print a rule's page: what it finds, why that matters and how to fix it.

    Example: `planner explain layering`

    Parameters
    ----------
    rule
        The rule's name. Without one, the rules are listed.
    """
    emit(rules_text(RULES.values()) if rule is None else page_of(find_rule(rule)).rstrip("\n"))
