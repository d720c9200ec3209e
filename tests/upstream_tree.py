"""Upstream's headers for tests: the installed ones, or a few that a test writes."""

from pathlib import Path

from tests.tools import missing


def installed_headers():
    headers = Path("/usr/lib/llvm-22/include")
    return headers if (headers / "mlir").is_dir() else missing("MLIR 22's headers are not installed")
