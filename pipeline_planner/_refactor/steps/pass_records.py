"""Moves, inserts and removes the TableGen records of passes."""

from collections.abc import Sequence
from itertools import pairwise

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import Span, encode, line_end, whole_lines
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._model.passes import Pass
from pipeline_planner._refactor.draft import Draft
from pipeline_planner._refactor.steps.neighbours import guard_end
from pipeline_planner._refactor.steps.understood import require_no_problems
from pipeline_planner._syntax.cpp.text import comment_above, is_banner, with_blank_line
from pipeline_planner._syntax.tablegen.reader import read_tablegen
from pipeline_planner._syntax.tablegen.tree import Record, TableGenFile

# The share of neighbouring records that must be in order for a group to count as alphabetical.
_MOSTLY = 0.6


def move_record(draft: Draft, pass_: Pass, destination: str, name: str = "") -> None:
    """Moves the record and its comment into the file `destination`, as `name`. Its flag is left to `rename_flags`."""
    path, record = pass_.definition.path, _record(draft, pass_)
    _require_self_contained(draft, pass_, record)
    extent = _extent(draft.text(path), record)
    text = draft.excerpt(path, extent)
    if name and name != pass_.name:
        start, end = record.name_value.span
        text = text.edited([Edit(start - extent.start, end - extent.start, encode(name))])
    _delete(draft, path, record)
    insert_record(draft, destination, name or pass_.name, text)
    draft.step(
        f"Move the record of {pass_.name} to {draft.base.profile.short(destination)}",
        "TableGen generates the factory, base class and registration from it",
    )


def rename_record(draft: Draft, pass_: Pass, name: str) -> None:
    """Renames the record where it stands, so that the diff shows only the name."""
    _require_free_name(draft, pass_.definition.path, name)
    draft.edit(pass_.definition.path, [Edit(*_record(draft, pass_).name_value.span, encode(name))])


def remove_record(draft: Draft, pass_: Pass) -> None:
    _delete(draft, pass_.definition.path, _record(draft, pass_))


def insert_record(draft: Draft, path: str, name: str, text: bytes, near: str = "") -> None:
    """Puts whole lines of TableGen among the file's records: in the group of the record `near`, else in the first, and
    in alphabetical order where that group keeps to it."""
    _require_free_name(draft, path, name)
    data = draft.text(path)
    text = text if text.endswith(b"\n") else text + b"\n"
    records = [r for r in _read(draft, path).records if r.keyword == "def" and not r.conditions and not _is_nested(r)]
    if not records:
        end = guard_end(data)
        draft.edit(path, [insertion(end, text + b"\n") if end else insertion(len(data), b"\n" + text)])
        return
    groups = _groups(data, records)
    group = next((group for group in groups if any(record.name == near for record in group)), groups[0])
    index = _alphabetical_place([record.name for record in group], name)
    if index < len(group):
        draft.edit(path, [insertion(_extent(data, group[index]).start, text + b"\n")])
    else:
        end = _extent(data, group[-1]).end
        draft.edit(path, [insertion(end, (b"\n" if data[:end].endswith(b"\n") else b"\n\n") + text)])


def _read(draft: Draft, path: str) -> TableGenFile:
    file = draft.project.facts(read_tablegen, path)
    require_no_problems(path, file.problems)
    return file


def _record(draft: Draft, pass_: Pass) -> Record:
    record = None if pass_.hand_written else _read(draft, pass_.definition.path).record(pass_.name)
    if record is None:
        reason = f"{pass_.name} has no TableGen record of its own"
        raise Refusal(RefusalKind.UNSUPPORTED, reason, [str(pass_.definition)])
    return record


def _require_free_name(draft: Draft, path: str, name: str) -> None:
    for record in _read(draft, path).records:
        if record.name == name:
            reason = f"{draft.base.profile.short(path)} already has a record named {name}"
            raise Refusal(RefusalKind.CONFLICT, reason, [f"{path}:{record.line}"])


def _require_self_contained(draft: Draft, pass_: Pass, record: Record) -> None:
    local = {other.name for other in _read(draft, pass_.definition.path).records if other != record}
    values = (inner for value in (*record.bases, *(field.value for field in record.fields)) for inner in value.walk())
    needs = sorted({value.text for value in values if value.kind in ("name", "instance")} & local)
    needs += [f"#ifdef {condition}" for condition in record.conditions]
    needs += [f"the {field.kind} around it" for field in record.enclosing if field.kind != "defvar"]
    if needs:
        reason = f"the record of {pass_.name} depends on other parts of its file: {', '.join(needs)}"
        raise Refusal(RefusalKind.UNSUPPORTED, reason, [str(pass_.definition)])


def _is_nested(record: Record) -> bool:
    return any(field.kind != "defvar" for field in record.enclosing)


def _extent(data: bytes, record: Record) -> Span:
    return Span(comment_above(data, record.span.start), whole_lines(data, record.span).end)


def _delete(draft: Draft, path: str, record: Record) -> None:
    data = draft.text(path)
    draft.edit(path, [Edit(*with_blank_line(data, _extent(data, record)))])


def _groups(data: bytes, records: Sequence[Record]) -> list[list[Record]]:
    """The runs of records between section banners."""
    groups = [[records[0]]]
    for above, record in pairwise(records):
        between = data[line_end(data, above.span.end - 1) : record.span.start]
        if any(map(is_banner, between.splitlines())):
            groups.append([])
        groups[-1].append(record)
    return groups


def _alphabetical_place(names: Sequence[str], name: str) -> int:
    """The index that leaves the fewest names on the wrong side; the end, in a list that is not alphabetical."""
    keys, key = [each.casefold() for each in names], name.casefold()
    if sum(a <= b for a, b in pairwise(keys)) < _MOSTLY * (len(keys) - 1):
        return len(keys)

    def misplaced(index: int) -> int:
        return sum(each > key for each in keys[:index]) + sum(each < key for each in keys[index:])

    return min(range(len(keys) + 1), key=misplaced)
