"""Moves, inserts and removes the TableGen records of passes."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import Span, decode, encode, indentation, starts_line
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._model.components import components
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.passes.index import Pass
from pipeline_planner._model.passes.records import PassRecord, pass_records
from pipeline_planner._model.tablegen.units import tablegen_includes
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.engine.provenance import joined
from pipeline_planner._refactor.steps.cpp.new_files import guard_end
from pipeline_planner._refactor.steps.cpp.understood import require_no_problems
from pipeline_planner._refactor.steps.passes.record_groups import best_section, is_about, neighbours_of
from pipeline_planner._syntax.tablegen.edits import add_include, extent, names_used, own_statement, removal
from pipeline_planner._syntax.tablegen.reader import read_tablegen
from pipeline_planner._syntax.tablegen.sections import RecordSection, sections
from pipeline_planner._syntax.tablegen.tree import Record, TableGenFile, Value

# The share of neighbouring records that must be in order for a group to count as alphabetical.
_MOSTLY = 0.6


def move_record(draft: Draft, pass_: Pass, destination: str, name: str = "", near: str = "") -> None:
    """Moves the record into the file `destination`, as `name`, with its comment and the `let`s that apply to it. A new
    file takes over the sections of the old one.

    Its flag is left to `rename_flags`.
    """
    path, record, name = pass_.definition.path, _records(draft, pass_)[0], name or pass_.name
    _require_unused(draft, pass_)
    before, inlined = _evaluated(draft, path, pass_.name), _inlined_variables(draft, pass_, record)
    text = _standalone(draft, path, record, [Edit(*record.name_value.span, encode(name)), *inlined])
    _include_definitions(draft, path, record, destination)
    draft.edit(path, [removal(draft.text(path), read_for_edit(draft, path), record)])
    title, heading = _old_section(draft, pass_)
    found = _sections(draft, destination)
    if heading and destination not in draft.base and all(section.title != title for section in found):
        _require_free_name(draft, destination, name)
        _append(draft, destination, heading + b"\n" + text)
    else:
        neighbours = neighbours_of(draft.base, pass_, components(draft.project).of(destination)) if found[1:] else ()
        insert_record(draft, destination, name, text, near, title, neighbours)
    short = draft.base.profile.short(destination)
    if _evaluated(draft, destination, name) != before:
        reason = f"the record of {pass_.name} would mean something else in {short}"
        raise Refusal(RefusalKind.BINDING, reason, [str(pass_.definition)])
    draft.step(
        f"Move the record of {pass_.name} to {short}",
        "TableGen generates the factory, base class and registration from it",
    )


def rename_record(draft: Draft, pass_: Pass, name: str) -> None:
    """Renames the record where it stands, so that the diff shows only the name, and where other records use it."""
    _require_free_name(draft, pass_.definition.path, name)
    places = [(pass_.definition.path, record.name_value) for record in _records(draft, pass_)]
    places += _uses(draft, pass_)
    for path in dict.fromkeys(path for path, _ in places):
        draft.edit(path, [Edit(*value.span, encode(name)) for file, value in places if file == path])


def remove_record(draft: Draft, pass_: Pass) -> None:
    """Deletes a pass's record from every arm of an `if` or `#ifdef`, with the `let`s that apply to nothing else."""
    path, count = pass_.definition.path, len(_records(draft, pass_))
    _require_unused(draft, pass_)
    for _ in range(count):
        draft.edit(path, [removal(draft.text(path), read_for_edit(draft, path), _records(draft, pass_)[0])])


def insert_record(
    draft: Draft, path: str, name: str, text: bytes, near: str = "", title: str = "", neighbours: Sequence[str] = ()
) -> None:
    """Puts whole lines of TableGen into the file's `best_section`, in alphabetical order where that keeps to it."""
    _require_free_name(draft, path, name)
    if not (found := _sections(draft, path)):
        _append(draft, path, text)
        return
    data, file = draft.text(path), read_for_edit(draft, path)
    text = text if text.endswith(b"\n") else text + b"\n"
    records = best_section(found, name, title, near, neighbours).records
    # After the record above, and not before the one below, which a loose comment may be about.
    if index := _alphabetical_place([record.name for record in records], name):
        end = extent(data, file, records[index - 1]).end
        draft.edit(path, [insertion(end, (b"\n" if data[:end].endswith(b"\n") else b"\n\n") + text)])
    else:
        draft.edit(path, [insertion(extent(data, file, records[0]).start, text + b"\n")])


def read_for_edit(draft: Draft, path: str) -> TableGenFile:
    file = draft.project.facts(read_tablegen, path)
    require_no_problems(path, file.problems)
    return file


def _records(draft: Draft, pass_: Pass) -> list[Record]:
    """One for each arm of an `if` or `#ifdef` that defines the pass."""
    records = () if pass_.hand_written else read_for_edit(draft, pass_.definition.path).records
    if not (own := [record for record in records if record.name == pass_.name and record.keyword == "def"]):
        reason = f"{pass_.name} has no TableGen record of its own"
        raise Refusal(RefusalKind.UNSUPPORTED, reason, [str(pass_.definition)])
    return own


def _evaluated(draft: Draft, path: str, name: str) -> PassRecord | None:
    """What the record says, apart from its name, its place and its indentation."""
    for found in pass_records(draft.project):
        if (found.definition.path, found.name) == (path, name):
            place, words = found.definition._replace(path="", line=0), " ".join(found.description.split())
            return found._replace(name="", definition=place, span=Span(0, 0), description=words)
    return None


def _uses(draft: Draft, pass_: Pass) -> Iterator[tuple[str, Value]]:
    """Where other records name this one."""
    includes = tablegen_includes(draft.project)
    for path in (path for path in includes.scans if pass_.definition.path in includes.closure(path)):
        for record in draft.project.facts(read_tablegen, path).records:
            if record.name != pass_.name:
                yield from ((path, value) for value in names_used(record) if value.text == pass_.name)


def _require_unused(draft: Draft, pass_: Pass) -> None:
    if uses := [str(draft.location(path, value.start)) for path, value in _uses(draft, pass_)]:
        raise Refusal(RefusalKind.BINDING, f"another TableGen record uses the record {pass_.name}", uses)


def _require_free_name(draft: Draft, path: str, name: str) -> None:
    for record in read_for_edit(draft, path).records:
        if record.name == name:
            reason = f"{draft.base.profile.short(path)} already has a record named {name}"
            raise Refusal(RefusalKind.CONFLICT, reason, [f"{path}:{record.line}"])


def _inlined_variables(draft: Draft, pass_: Pass, record: Record) -> list[Edit]:
    """Writes out the file's `defvar`s that the record reads. Refuses if it needs anything else of its file."""
    data, file = draft.text(pass_.definition.path), read_for_edit(draft, pass_.definition.path)
    variables = {other.name: other.fields[0].value for other in file.records if other.keyword == "defvar"}
    variables |= {field.name: field.value for field in record.enclosing if field.kind == "defvar"}
    local = {other.name for other in file.records if other != record} | variables.keys()
    plain = {name for name, value in variables.items() if local.isdisjoint(inner.text for inner in value.walk())}
    used = [value for value in names_used(record) if value.text in local]
    needs = sorted({value.text for value in used} - plain)
    needs += [f"#ifdef {condition}" for condition in record.conditions]
    needs += [f"the {block.keyword} around it" for block in file.blocks_around(record) if block.keyword != "let"]
    if needs:
        reason = f"the record of {pass_.name} depends on other parts of its file: {', '.join(needs)}"
        raise Refusal(RefusalKind.UNSUPPORTED, reason, [str(pass_.definition)])
    return [Edit(*value.span, variables[value.text].span.of(data)) for value in used]


def _standalone(draft: Draft, path: str, record: Record, edits: Sequence[Edit]) -> bytes:
    """The record's lines with these edits, under a copy of each `let` that it shares with others."""
    data, file = draft.text(path), read_for_edit(draft, path)

    def edited(span: Span) -> bytes:
        inside = [edit for edit in edits if span.covers(edit.start) and edit.text != data[edit.start : edit.end]]
        return draft.excerpt(path, span).edited(
            [Edit(e.start - span.start, e.end - span.start, e.text) for e in inside]
        )

    statement, lines = own_statement(file, record), extent(data, file, record)
    shared = [block for block in reversed(file.blocks_around(record)) if not statement.covers(block.span.start)]
    if not shared:
        return edited(lines)
    indent = indentation(data, statement.start) if starts_line(data, statement.start) else b""
    comment, own = edited(Span(lines.start, statement.start)), edited(Span(statement.start, lines.end))
    heads = [edited(block.head) + b"\n" for block in shared]
    return joined([encode(textwrap.dedent(decode(comment))), *heads, own.replace(b"\n" + indent, b"\n")])


def _include_definitions(draft: Draft, path: str, record: Record, destination: str) -> None:
    """Gives the destination the files of the tree that define the classes and records that this one uses."""
    project, used = draft.project, {value.text for value in names_used(record)}
    includes = tablegen_includes(project)
    seen = set(includes.closure(destination))
    for other in reversed(includes.closure(path)[:-1]):
        if other not in seen and any(one.name in used for one in project.facts(read_tablegen, other).records):
            if any(found.definition.path in set(includes.closure(other)) - seen for found in pass_records(project)):
                reason = f"the record of {record.name} needs {other}, which would bring its own passes along"
                raise Refusal(RefusalKind.UNSUPPORTED, reason, [str(draft.location(path, record.span.start))])
            seen.update(includes.closure(other))
            spelled = include_graph(project).spelling(other)
            draft.edit(destination, add_include(draft.text(destination), read_for_edit(draft, destination), spelled))
            why = f"the record of {record.name} uses what it defines"
            draft.step(f"Include {spelled} in {project.profile.short(destination)}", why)


def _stands_alone(file: TableGenFile, record: Record) -> bool:
    """Whether another record can be put beside it without coming under a `let`, a loop or a condition."""
    return all(own_statement(file, record).covers(block.span.start) for block in file.blocks_around(record))


def _sections(draft: Draft, path: str) -> list[RecordSection]:
    """The sections that can take a record, each with the records beside which it can be put."""
    file = read_for_edit(draft, path)
    usable = [r for r in file.records if r.keyword == "def" and not r.conditions and _stands_alone(file, r)]
    found = (s._replace(records=[r for r in s.records if r in usable]) for s in sections(draft.text(path), file))
    return [section for section in found if section.records]


def _old_section(draft: Draft, pass_: Pass) -> tuple[str, bytes]:
    """The title of the section that a pass was in, and its heading if that would suit another component."""
    data = draft.base.read(path := pass_.definition.path)
    found = sections(data, draft.base.facts(read_tablegen, path))
    for section in found:
        if found[1:] and any(record.name == pass_.name for record in section.records):
            return section.title, b"" if is_about(section.title, pass_.component) else section.heading.of(data)
    return "", b""


def _append(draft: Draft, path: str, text: bytes) -> None:
    data, text = draft.text(path), text if text.endswith(b"\n") else text + b"\n"
    end = guard_end(data)
    draft.edit(path, [insertion(end, text + b"\n") if end else insertion(len(data), b"\n" + text)])


def _alphabetical_place(names: Sequence[str], name: str) -> int:
    """The index that leaves the fewest names on the wrong side; the end, in a list that is not alphabetical."""
    keys, key = [each.casefold() for each in names], name.casefold()
    if sum(a <= b for a, b in pairwise(keys)) < _MOSTLY * (len(keys) - 1):
        return len(keys)

    def misplaced(index: int) -> int:
        return sum(each > key for each in keys[:index]) + sum(each < key for each in keys[index:])

    return min(range(len(keys) + 1), key=misplaced)
