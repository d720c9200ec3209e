"""Checks the whole outcome of a refactoring: its patch, or its refusal.

Write `snapshot()` as the expectation, run pytest with `--inline-snapshot=create,fix`, and read what it fills in.
"""

import re
import shlex

import pytest

from pipeline_planner._base.errors import Refusal
from pipeline_planner._cli.refactoring_commands import parse_request
from pipeline_planner._edits.patch import git_patch
from pipeline_planner._refactor.engine.planning import plan
from tests.trees import ROOT


def plan_of(tree, request):
    """Plans `request`, a command line without `planner`, on the project `tree`."""
    return plan(tree, parse_request(shlex.split(request)))


def check_patch(tree, request, expected, only=""):
    """Asserts that the plan has exactly this diff, followed by these warnings. `only` is a pattern of paths to show."""
    assert _plan_text(plan_of(tree, request), only) == expected


def check_refusal(tree, request, expected):
    """Asserts that the request is refused with exactly this kind, reason, evidence and next steps."""
    with pytest.raises(Refusal) as caught:
        plan_of(tree, request)
    assert _refusal_text(caught.value) == expected


def outcome_of(make_plan, only=""):
    """What `check_patch` or `check_refusal` would compare, for a plan that no request makes."""
    try:
        return _plan_text(make_plan(), only)
    except Refusal as refusal:
        return _refusal_text(refusal)


def _plan_text(planned, only):
    return diff_of(planned, only) + "".join(f"warning: {_short(warning)}\n" for warning in planned.warnings)


def _refusal_text(refusal):
    lines = [f"{refusal.kind}: {refusal.reason}", *refusal.evidence, *(f"$ {step}" for step in refusal.next_steps)]
    return _short("".join(f"{line}\n" for line in lines))


def diff_of(planned, only=""):
    """The plan's patch with one heading for each file, and no line numbers, which any edit of a fixture would shift."""
    sections = []
    for section in git_patch(planned.changes).decode().split("diff --git ")[1:]:
        old, new = (_short(name[2:]) for name in section.partition("\n")[0].split(" "))
        if not re.search(only, new):
            continue
        header, _, hunks = section.partition("\n@@")
        state = " (new)" if "\nnew file" in header else " (deleted)" if "\ndeleted file" in header else ""
        lines = re.sub(r"(?m)^@@.*", "@@", f"@@{hunks}").split("\n")[1:-1] if state != " (deleted)" else []
        sections += [f"=== {old if old == new else f'{old} -> {new}'}{state}", *(line.rstrip(" ") for line in lines)]
    return "".join(f"{line}\n" for line in sections)


def _short(text):
    return text.replace(f"{ROOT}/", "")
