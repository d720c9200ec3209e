"""The colours that DOT and Mermaid share."""

from typing import NamedTuple


class Paint(NamedTuple):
    fill: str
    line: str
    meaning: str


ROLES = {
    "stage": Paint("#dbeafe", "#2563eb", "stage"),
    "driver": Paint("#e9eef5", "#94a3b8", "driver or plugin"),
    "backend": Paint("#ede9fe", "#7c3aed", "back end"),
    "dialect": Paint("#d1fae5", "#059669", "shared dialect"),
    "library": Paint("#ecfeff", "#0891b2", "shared library"),
    "other": Paint("#f8fafc", "#64748b", "component"),
    "pass": Paint("#ffffff", "#64748b", "pass"),
}
CHANGES = {
    "left": Paint("#e9eef5", "#64748b", "was here"),
    "arrived": Paint("#dbeafe", "#1d4ed8", "moves here"),
    "added": Paint("#d1fae5", "#047857", "new"),
    "removed": Paint("#fee2e2", "#b91c1c", "deleted"),
    "changed": Paint("#fef3c7", "#b45309", "changed"),
}
SEVERITIES = {"error": "#dc2626", "warning": "#d97706"}
INK, FAINT_INK, EDGE, FRAME, BAND = "#0f172a", "#556378", "#8b9ab0", "#cbd5e1", "#f6f8fb"


def paint(role: str) -> Paint:
    return ROLES.get(role, ROLES["pass"])
