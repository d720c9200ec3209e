"""The `[rules]` table: which rules run, how grave their findings are, and where they do not apply."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class RuleSettings:
    TABLE = "rules"

    severity: dict[str, str] = field(default_factory=dict)
    """Rule name to `error`, `warning`, `note` or `off`."""
    exclude: tuple[str, ...] = ()
    """Patterns of paths, from the repository root, where nothing is reported."""
