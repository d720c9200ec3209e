"""Tells new findings from those that were there before, wherever their files have moved."""

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from pipeline_planner._model.file_kinds import BAZEL_FILES
from pipeline_planner._rules.finding import SEVERITIES, Finding, Key, reading_order


@dataclass(frozen=True)
class Matching:
    """The findings of two revisions. All but `fixed` are those of the later one."""

    new: tuple[Finding, ...]
    carried: tuple[Finding, ...]
    """Findings that only moved, and deps that serve only such includes."""
    unchanged: tuple[Finding, ...]
    fixed: tuple[Finding, ...]


def match_findings(before: Sequence[Finding], after: Sequence[Finding], renames: Mapping[str, str]) -> Matching:
    """Pairs old and new findings by identity. `renames` maps old paths and flags to new ones. A finding that grew
    graver is new."""
    renames = with_moved_labels(renames, (finding.key for finding in before))
    # Findings can share a key, as two mentions of one flag in a file do. The gravest stands for them.
    in_place = {finding.key: finding for finding in sorted(before, key=reading_order, reverse=True)}
    moved = {key.followed(renames): old for key, old in in_place.items() if key.followed(renames) != key}

    def is_known(finding: Finding, key: Key, earlier: Mapping[Key, Finding]) -> bool:
        return key in earlier and SEVERITIES.index(earlier[key].severity) <= SEVERITIES.index(finding.severity)

    def is_carried(finding: Finding) -> bool:
        served = [Key(finding.rule, identity) for identity in finding.serves]
        return is_known(finding, finding.key, moved) or (
            bool(served) and all(is_known(finding, key, moved) for key in served)
        )

    new: list[Finding] = []
    carried: list[Finding] = []
    unchanged: list[Finding] = []
    for finding in after:
        if is_known(finding, finding.key, in_place):
            unchanged.append(finding)
        else:
            (carried if is_carried(finding) else new).append(finding)

    remaining = {finding.key for finding in after}
    served_now = {Key(finding.rule, identity) for finding in carried for identity in finding.serves}

    def survives(old: Finding) -> bool:
        followed = [Key(old.rule, identity).followed(renames) for identity in old.serves]
        return not remaining.isdisjoint((old.key, old.key.followed(renames))) or not served_now.isdisjoint(followed)

    return Matching(tuple(new), tuple(carried), tuple(unchanged), tuple(old for old in before if not survives(old)))


def with_old_edges_carried(matching: Matching) -> Matching:
    """Counts a refactoring's forbidden include as carried, not new, if its file had one from the same directory."""

    def edge(finding: Finding) -> tuple[str, str] | None:
        is_include = finding.rule == "layering" and finding.identity[:1] == (finding.path,)
        return (finding.path, posixpath.dirname(finding.identity[1])) if is_include else None

    old = {edge(finding) for finding in (*matching.unchanged, *matching.fixed)} - {None}
    kept = old & set(map(edge, matching.new))
    return Matching(
        tuple(finding for finding in matching.new if edge(finding) not in kept),
        (*matching.carried, *(finding for finding in matching.new if edge(finding) in kept)),
        matching.unchanged,
        tuple(finding for finding in matching.fixed if edge(finding) not in kept),
    )


def with_moved_labels(renames: Mapping[str, str], keys: Iterable[Key]) -> dict[str, str]:
    """Adds to `renames` the new name of each label in `keys` whose build file moved."""
    packages = {
        posixpath.dirname(old): posixpath.dirname(new)
        for old, new in renames.items()
        if posixpath.basename(old) in BAZEL_FILES
    }
    extended = dict(renames)
    for label in {part for key in keys for part in key.identity if part.startswith("//")}:
        package, colon, name = label[2:].partition(":")
        if package in packages:
            destination = packages[package]
            # A target that is named after its directory is renamed with it.
            renamed = posixpath.basename(destination) if name == posixpath.basename(package) else name
            extended.setdefault(label, f"//{destination}{colon}{renamed}")
    return extended
