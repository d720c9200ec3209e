"""Ops, attributes and types whose stored form changed in TableGen."""

from collections.abc import Collection
from typing import NamedTuple

from pipeline_planner._base.locations import Location
from pipeline_planner._model.project import Project
from pipeline_planner._syntax.tablegen.reader import read_tablegen
from pipeline_planner._syntax.tablegen.tree import Record, Value

# An op's `arguments` are its operands and attributes; `parameters` belong to an attribute or a type.
STORED_FIELDS = ("arguments", "results", "parameters")

Entries = dict[str, tuple[str, ...]]
"""The words of the type of each entry of such a field, by the entry's name."""


class DefinitionChange(NamedTuple):
    """A change to the stored form of an op, attribute or type. If the three lists of entries are empty, their order
    changed."""

    record: str
    field: str
    location: Location
    added: tuple[str, ...]
    removed: tuple[str, ...]
    retyped: tuple[str, ...]


def compare_definitions(before: Project, after: Project, changed: Collection[str]) -> tuple[DefinitionChange, ...]:
    old, new = _records(before, changed), _records(after, changed)
    found = []
    for name in sorted(old.keys() & new.keys()):
        path, record = new[name]
        for field in STORED_FIELDS:
            was, now = _entries(old[name][1], field), _entries(record, field)
            if change := definition_change(name, field, Location(path, record.line), was, now):
                found.append(change)
    return tuple(found)


def definition_change(
    record: str, field: str, location: Location, was: Entries, now: Entries
) -> DefinitionChange | None:
    if list(was.items()) == list(now.items()):
        return None
    added = tuple(entry for entry in now if entry not in was)
    removed = tuple(entry for entry in was if entry not in now)
    retyped = tuple(entry for entry in now if was.get(entry, now[entry]) != now[entry])
    return DefinitionChange(record, field, location, added, removed, retyped)


def _records(project: Project, changed: Collection[str]) -> dict[str, tuple[str, Record]]:
    files = project.facts_of(read_tablegen, [path for path in project.files(".td") if path in changed])
    return {record.name: (path, record) for path, file in files.items() for record in file.records if record.name}


def _entries(record: Record, name: str) -> Entries:
    """Each `Type:$name` of a field, by name. One that is not a plain list is a single entry."""
    field = record.field(name)
    if field is None:
        return {}
    dags = [value for value in field.value.walk() if value.kind == "dag"]
    entries = [entry for dag in dags for entry in dag.items[1:]] if dags else [field.value]
    return {entry.text.lstrip("$") or f"#{index}": _type(entry) for index, entry in enumerate(entries)}


def _type(entry: Value) -> tuple[str, ...]:
    """Returns the words of an entry's type, less the documentation: a string with spaces that is not a class's first
    argument."""
    values = entry.walk()
    later_arguments = (item for value in values if value.kind == "instance" for item in value.items[1:])
    prose = {item.start for item in later_arguments if item.kind == "string" and (" " in item.text or not item.text)}
    return tuple(value.text for value in values if value.start not in prose)
