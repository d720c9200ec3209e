"""Verifies one move of move_sweep.py, and keeps the result so that a sweep can resume."""

import json
import shlex
from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from pathlib import Path
from random import Random
from textwrap import indent

from benchmarks.sweep_moves import Move
from pipeline_planner._model.build.compile_commands import Database
from pipeline_planner._model.project import Project
from pipeline_planner._render.text.refusal import refusal_text
from pipeline_planner._render.text.terminal import unstyled
from pipeline_planner._render.text.verification import verification_text
from pipeline_planner._verify.outcome import Check, Status, Verification
from pipeline_planner._verify.run import verify_changes
from pipeline_planner._verify.selection import Selection
from pipeline_planner._verify.toolchain import Toolchain

OUTCOMES = {
    "verified": "every check ran and passed",
    "partly verified": "the plan has more sources than --max-sources, and those that were compiled passed",
    "failed": "a check failed because of the plan",
    "broken before": "a file of the plan fails its check without the plan too",
    "unchecked": "nothing was compiled, or a check could not be run",
    "refused": "no command was planned",
    "crashed": "the planner raised an exception",
}
# An edit of more bytes than this moves code, rather than an include or a qualifier.
_LARGE_EDIT = 200


@dataclass
class Record:
    name: str
    kind: str
    upstream: bool
    planner: str
    """The revision of the planner that made it."""
    command: str
    outcome: str = "unchecked"
    detail: str = ""
    refusal_kind: str = ""
    refusal_reason: str = ""
    """Of the first command that was tried."""
    with_prerequisites: bool = False
    changes_order: bool = False
    sources: int = 0
    """How many a full verification would compile."""
    compiled: int = 0
    broken: list[str] = field(default_factory=list)
    """The sources that do not compile without the plan."""

    @property
    def planned(self) -> bool:
        return self.outcome not in ("refused", "crashed")


def record_of(move: Move, kind: str, upstream: bool, planner: str) -> Record:
    record = Record(move.name, kind, upstream, planner, shlex.join(move.command))
    if move.plan:
        record.with_prerequisites, record.changes_order = bool(move.plan.parts), move.plan.changes_order
    elif move.crash:
        record.outcome, record.detail = "crashed", move.crash
    else:
        command, first = move.refusals[0]
        record.command, record.refusal_kind, record.refusal_reason = shlex.join(command), first.kind, first.reason
        commands: dict[str, list[str]] = {}
        for command, refusal in move.refusals:
            commands.setdefault(unstyled(refusal_text(refusal)), []).append(shlex.join(command))
        texts = ("\n".join([*alike, indent(text, "  ")]) for text, alike in commands.items())
        record.outcome, record.detail = "refused", "\n".join(texts)
    return record


@dataclass
class Verifier:
    toolchain: Toolchain
    selection: Selection
    max_sources: int | None

    def verify(self, project: Project, move: Move, record: Record, known_broken: Collection[str]) -> None:
        """Fills in the record. A plan that needs a source of `known_broken` is not worth compiling."""
        changes = move.plan.changes
        growth = {path: abs(len(change.after) - len(change.before)) for path, change in changes.written.items()}
        origins = {path: change.old_path for path, change in changes.written.items()}

        def rank(source: str) -> tuple[bool, bool, bool, float]:
            tie_break = Random(f"{move.name} {source}").random()
            return source in project, growth.get(source, 0) < _LARGE_EDIT, source not in growth, tie_break

        def select(before: Project, after: Project, database: Database) -> list[str]:
            sources = sorted(self.selection(before, after, database), key=rank)
            record.sources = len(sources)
            record.broken = sorted({origins.get(source, source) for source in sources}.intersection(known_broken))
            return [] if record.broken else sources[: self.max_sources]

        checks = verify_changes(project, changes, self.toolchain, select)
        compiles = [check for check in checks if check.kind == "compile"]
        record.compiled = sum(check.status is not Status.NOT_RUN for check in compiles)
        notes = [f"{source} is known not to compile" for source in record.broken]
        record.outcome = outcome_of(checks, record.sources, bool(record.broken))
        failing = (check.subject for check in compiles if check.status is Status.ALREADY_FAILING)
        record.broken += [origins.get(source) or source for source in failing]
        if others := tuple(check for check in checks if check.status is not Status.PASSED):
            notes.append(unstyled(verification_text(Verification(others))))
        record.detail = "\n".join(notes)


def outcome_of(checks: Collection[Check], sources: int, is_known_broken: bool = False) -> str:
    """`sources` is how many a full verification would compile."""
    statuses = {check.status for check in checks}
    compiles = [check.status for check in checks if check.kind == "compile"]
    if Status.FAILED in statuses:
        return "failed"
    if is_known_broken or Status.ALREADY_FAILING in statuses:
        return "broken before"
    if set(compiles) != {Status.PASSED}:
        return "unchecked"
    if len(compiles) < sources:
        return "partly verified"
    return "verified" if statuses == {Status.PASSED} else "unchecked"


class Log:
    """A file with the sweep's settings on its first line, and a record on each other. The last of a name counts."""

    def __init__(self, path: Path | None, settings: dict[str, object]) -> None:
        self._path = path
        self.records: dict[tuple[str, str], Record] = {}
        if path is None or not path.exists():
            self._append(settings)
            return
        first, *rest = map(json.loads, path.read_text(encoding="utf-8").splitlines())
        if first != settings:
            raise SystemExit(f"{path} is the log of a sweep with other settings: {first}")
        self.records = {(record.kind, record.name): record for record in (Record(**fields) for fields in rest)}

    def add(self, record: Record) -> None:
        self.records[record.kind, record.name] = record
        self._append(asdict(record))

    @property
    def broken(self) -> set[str]:
        return {source for record in self.records.values() for source in record.broken}

    def _append(self, fields: dict[str, object]) -> None:
        if self._path:
            with self._path.open("a", encoding="utf-8") as file:
                file.write(json.dumps(fields) + "\n")
