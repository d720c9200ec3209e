"""Programs that some tests need and a machine may lack."""

import os
import shutil

import pytest


def missing(reason):
    """Skips the test. CI installs everything and sets PLANNER_REQUIRE_TOOLS, so there it fails instead."""
    if os.environ.get("PLANNER_REQUIRE_TOOLS"):
        pytest.fail(reason)
    pytest.skip(reason)


def require(*names):
    """The path of the first of these programs that is installed."""
    return next(filter(None, map(shutil.which, names)), None) or missing(f"{names[0]} is not installed")
