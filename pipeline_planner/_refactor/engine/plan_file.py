"""A plan as a JSON file. It holds each touched file whole, so it can be shown, verified and applied later."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.files import replace_file
from pipeline_planner._base.records import parse_json, read_bytes, validated
from pipeline_planner._edits.changes import EXECUTABLE_FILE, REGULAR_FILE, ChangeSet, FileChange
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.plan import Plan, Step
from pipeline_planner._source.transaction import refuse_stale

PLAN_VERSION = 1

Encoding = Literal["utf-8", "latin-1"]


@dataclass(frozen=True)
class StoredFile:
    """A created file has no `old_path`, a deleted one no `new_path`. `encoding` turns both texts into bytes."""

    old_path: str | None
    new_path: str | None
    executable: bool
    encoding: Encoding
    before: str
    after: str


@dataclass(frozen=True)
class StoredPlan:
    """What `--plan` writes and `planner apply` reads."""

    title: str
    steps: list[Step]
    files: list[StoredFile]
    warnings: list[str] = field(default_factory=list)
    effects: list[str] = field(default_factory=list)
    renamed_flags: dict[str, str] = field(default_factory=dict)
    changes_order: bool = False
    parts: list["StoredPlan"] = field(default_factory=list)


def save_plan(plan: Plan, path: Path) -> None:
    record = {"schema_version": PLAN_VERSION, **asdict(_stored(plan))}
    replace_file(path, f"{json.dumps(record, indent=2)}\n".encode())


def load_plan(path: Path) -> Plan:
    data = read_bytes(path)
    if data.startswith((b"diff --git ", b"From ")):
        raise InputError(f"{path}:1: this is a patch, which git applies; --plan writes a plan")
    record = parse_json(str(path), data)
    if not isinstance(record, dict) or "schema_version" not in record:
        raise InputError(f"{path}:1: not a plan; a refactoring writes one with --plan FILE")
    if (version := record["schema_version"]) != PLAN_VERSION:
        raise InputError(f"{path}:1: this release reads plans of version {PLAN_VERSION}, not {version!r}")
    return _plan(validated(str(path), data, record, StoredPlan), path)


def require_fresh(project: Project, plan: Plan) -> None:
    """Refuses a plan that was made for other contents than the project's files have."""
    expected = {change.old_path: change.before for change in plan.changes if change.old_path}
    refuse_stale(
        [
            *(f"{path} is gone" for path in expected if path not in project),
            *(f"{path} was edited" for path in expected if path in project and project.read(path) != expected[path]),
            *(f"{path} already exists" for path in plan.changes.written if path in project and path not in expected),
        ]
    )


def _stored(plan: Plan) -> StoredPlan:
    return StoredPlan(
        plan.title,
        list(plan.steps),
        [_stored_file(change) for change in plan.changes],
        list(plan.warnings),
        list(plan.effects),
        dict(plan.renamed_flags),
        plan.changes_order,
        [_stored(part) for part in plan.parts],
    )


def _stored_file(change: FileChange) -> StoredFile:
    encoding: Encoding = "utf-8"
    try:
        texts = change.before.decode(encoding), change.after.decode(encoding)
    except UnicodeDecodeError:
        encoding = "latin-1"  # It gives every byte a character, whatever the file's real encoding is.
        texts = change.before.decode(encoding), change.after.decode(encoding)
    return StoredFile(change.old_path, change.new_path, change.mode == EXECUTABLE_FILE, encoding, *texts)


def _plan(stored: StoredPlan, origin: Path) -> Plan:
    for paths in ([file.old_path for file in stored.files], [file.new_path for file in stored.files]):
        _check_paths([path for path in paths if path is not None], origin)
    return Plan(
        title=stored.title,
        steps=tuple(stored.steps),
        changes=ChangeSet(_change(file, origin) for file in stored.files),
        warnings=tuple(stored.warnings),
        effects=tuple(stored.effects),
        renamed_flags=stored.renamed_flags,
        changes_order=stored.changes_order,
        parts=tuple(_plan(part, origin) for part in stored.parts),
    )


def _check_paths(paths: list[str], origin: Path) -> None:
    seen = set()
    for path in paths:
        if "\0" in path or {"", ".", "..", ".git"}.intersection(path.casefold().split("/")):
            raise InputError(f"{origin}: {path!r} is not the path of a file in the work tree")
        if path in seen:
            raise InputError(f"{origin}: {path} is changed twice")
        seen.add(path)


def _change(file: StoredFile, origin: Path) -> FileChange:
    if file.old_path is None and file.new_path is None:
        raise InputError(f"{origin}: a file has neither an old_path nor a new_path")
    try:
        before, after = file.before.encode(file.encoding), file.after.encode(file.encoding)
    except UnicodeEncodeError as error:
        raise InputError(f"{origin}: the text of {file.new_path or file.old_path} is not {file.encoding}") from error
    return FileChange(file.old_path, file.new_path, before, after, EXECUTABLE_FILE if file.executable else REGULAR_FILE)
