"""The rules by name. Each is the module of that name, with `find(project, scope)`, and has a page in docs/rules."""

from pathlib import Path
from typing import NamedTuple

from pipeline_planner._base.naming import choose
from pipeline_planner._rules.finding import Severity


class Rule(NamedTuple):
    name: str
    severity: Severity
    """The gravest severity that the rule gives, unless the profile says otherwise."""
    summary: str


RULES = {
    rule.name: rule
    for rule in (
        Rule("layering", "error", "An include or dep that the layer rules forbid"),
        Rule("cycle", "error", "Build targets that depend on each other"),
        Rule("link-cycle", "warning", "A library that needs a definition from one that depends on it"),
        Rule("dangling-dep", "error", "A dep on a target that does not exist"),
        Rule("missing-dep", "error", "An include whose target is not among the deps"),
        Rule("unused-dep", "warning", "A dep that nothing in its target needs"),
        Rule("cmake-drift", "error", "A CMakeLists.txt that disagrees with its Bazel file"),
        Rule("unlisted-file", "error", "A source or test that no build target lists"),
        Rule("missing-file", "error", "A listed file that does not exist"),
        Rule("stale-flag", "error", "A pass flag that no longer exists"),
        Rule("lost-passes", "error", "Passes added to a copy of a pass manager, which never run"),
        Rule("dependent-dialect", "warning", "A pass that creates ops of a dialect that it does not declare"),
        Rule("flag-prefix", "warning", "A pass whose flag has another component's prefix"),
        Rule("unscheduled-pass", "note", "A pass that nothing adds to a pipeline"),
        Rule("untested-pass", "note", "A pass that no lit test runs"),
        Rule("placement", "note", "A pass in a dialect's own component that works on none of its ops"),
    )
}


def find_rule(name: str) -> Rule:
    return choose("rule", name, RULES.values(), lambda rule: [rule.name], lambda rule: rule.name)


def page_of(rule: Rule) -> str:
    """The rule's manual page. A wheel holds a copy of docs/rules beside this file."""
    here = Path(__file__).parent
    pages = here / "pages" if (here / "pages").is_dir() else here.parent.parent / "docs" / "rules"
    return (pages / f"{rule.name}.md").read_text(encoding="utf-8")
