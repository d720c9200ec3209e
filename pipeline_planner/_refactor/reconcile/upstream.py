"""Which upstream includes a piece of code still needs, when it no longer gets all that it had.

Upstream's headers are not read. A table knows the common names; for the rest, the tree's other files are the evidence.
"""

import posixpath
import re
import tomllib
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pipeline_planner._model.includes import include_graph
from pipeline_planner._model.project import Project
from pipeline_planner._model.sources import cpp_files, files_mentioning, scans
from pipeline_planner._syntax.cpp.references import Reference

_CONVINCING = 0.5
_ENOUGH_USERS = 5


class KnownHeader(NamedTuple):
    declares: re.Pattern[str] | None
    includes: tuple[str, ...]


def upstream_needs(
    project: Project, origin: str | None, names: Iterable[Reference], has: Collection[str]
) -> dict[str, list[str]]:
    """The headers to add to those that a file `has`, with the names that need each.

    The names compiled in the file `origin` of `project`. With None they are new, and only the table can place them.
    """
    had = include_graph(project).upstream(origin) if origin else frozenset()
    present = implied_by(has)
    lost, implied = had - present, implied_by(had)
    if origin and not lost:
        return {}
    # One of MLIR's headers may have brought any other with it.
    may_have_lost_any = origin is None or any(header.startswith("mlir/") for header in lost)
    own_macros = {define.name for define in scans(project)[origin].defines} if origin else set()
    needs: dict[str, list[str]] = defaultdict(list)
    for parts in dict.fromkeys(_significant(name) for name in names if name.called or _may_be_a_type(name)):
        if parts[0] not in own_macros:
            for header in [known] if (known := known_header(parts)) else _likely_headers(project, parts, origin):
                # A header that the tree never includes may not exist in its version of upstream.
                suspect = may_have_lost_any and (header in implied or bool(_reaching(project, header)))
                if header not in present and (header in lost or suspect):
                    needs[header].append("::".join(parts))
    return {
        header: found for header, found in sorted(needs.items()) if header not in implied_by(needs.keys() - {header})
    }


def known_header(parts: tuple[str, ...]) -> str | None:
    spellings = ["::".join(parts[:length]) for length in range(1, len(parts) + 1)]
    spellings += [f"llvm::{spelling}" for spelling in spellings]
    patterns = ((header, known.declares) for header, known in known_headers().items() if known.declares)
    return next((header for header, pattern in patterns if any(map(pattern.fullmatch, spellings))), None)


def implied_by(headers: Iterable[str]) -> set[str]:
    """These headers, and those that they are known to include."""
    found, todo = set(), list(headers)
    while todo:
        if (header := todo.pop()) not in found:
            found.add(header)
            todo += known_headers()[header].includes if header in known_headers() else ()
    return found


@cache
def known_headers() -> dict[str, KnownHeader]:
    table = tomllib.loads(Path(__file__).with_name("upstream_headers.toml").read_text(encoding="utf-8"))
    return {
        header: KnownHeader(re.compile(row["declares"]) if "declares" in row else None, tuple(row.get("includes", ())))
        for header, row in table.items()
    }


def _significant(name: Reference) -> tuple[str, ...]:
    return name.parts[1:] if name.parts[0] == "mlir" and len(name.parts) > 1 else name.parts


def _may_be_a_type(name: Reference) -> bool:
    """A bare lower-case word that is not called is a variable or a member that lookup could not see."""
    return len(name.parts) > 1 or name.parts[0][0].isupper() or "_" in name.parts[0]


def _likely_headers(project: Project, parts: tuple[str, ...], origin: str | None) -> list[str]:
    """The headers, of those that the file `origin` had, that most likely declare the name."""
    graph = include_graph(project)
    had = graph.upstream(origin) if origin else frozenset()
    direct = had.intersection(include.spelled for include in graph.of(origin or ""))
    is_namespaced = len(parts) > 1 and parts[0].islower()
    name = parts[1] if is_namespaced else parts[0]
    if named := [header for header in had if Path(header).stem == name]:
        return named
    if prefixed := [header for header in had if name.startswith(re.sub(r"/|\.h$", "_", header))]:
        return [max(prefixed, key=len)]  # C libraries name things after their headers: a/b.h has a_b_t
    users, everyone = set(files_mentioning(project, name)), len(cpp_files(project))

    def evidence(header: str) -> tuple[float, str]:
        """How much more often the name's users reach the header than files in general do."""
        reaching = _reaching(project, header)
        return len(users & reaching) / max(len(users), 1) - len(reaching) / everyone, header

    directory = f"/{parts[0].replace('_', '')}/"
    of_dialect = {h for h in had if is_namespaced and h.startswith("mlir/Dialect/") and directory in h.lower()}
    if candidates := of_dialect & direct or of_dialect:
        # Few users are thin evidence, so every header of the dialect that all of them reach stays.
        return [max(candidates, key=evidence), *(h for h in sorted(candidates) if users <= _reaching(project, h))]
    best = max(had, key=evidence, default=None)
    if best and len(users) >= _ENOUGH_USERS and evidence(best)[0] > _CONVINCING:
        return [best]
    # Without evidence, the code keeps every header that its old file, or that file's own header, asked for.
    own_header = f"{posixpath.splitext(origin or '')[0]}.h"
    asked = had.intersection(include.spelled for include in graph.of(own_header)) | direct
    return sorted(header for header in asked if "/" in header and header.startswith("llvm/") == (parts[0] == "llvm"))


def _reaching(project: Project, header: str) -> set[str]:
    """The files that include an upstream header, directly or through the tree's headers."""
    graph = include_graph(project)

    def includers() -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in cpp_files(project):
            for include in graph.of(path):
                found[include.spelled].append(path)
        return found

    direct = project.memo(_reaching, includers)[header]
    return project.memo((_reaching, header), lambda: graph.dependents(*direct).union(direct))
