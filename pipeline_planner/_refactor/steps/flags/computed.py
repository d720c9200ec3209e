"""Sets the flags that TableGen computes, which no search for their text finds."""

from collections.abc import Iterator, Mapping

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import encode
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.passes.records import PassRecord, pass_records
from pipeline_planner._model.project import Project
from pipeline_planner._model.tablegen.upstream import upstream_classes
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.passes.records import read_for_edit
from pipeline_planner._syntax.tablegen.edits import add_override
from pipeline_planner._syntax.tablegen.tree import Record

_FLAG_FIELD = "argument"


def record_flags(project: Project) -> dict[tuple[str, str], str]:
    """The flag of each pass record, by its file and its name."""
    return {(found.definition.path, found.name): found.flag for found in pass_records(project)}


def set_record_flags(draft: Draft, wanted: Mapping[tuple[str, str], str]) -> None:
    """Edits each record whose flag is not the wanted one."""
    for found in pass_records(draft.project):
        key = found.definition.path, found.name
        if (flag := wanted.get(key, found.flag)) != found.flag:
            _set_flag(draft, found, flag)
            if record_flags(draft.project).get(key) != flag:
                reason = f"the flag of {found.name} is computed in {key[0]}, and cannot be set to {flag} on its own"
                raise Refusal(RefusalKind.UNSUPPORTED, reason, [str(draft.location(key[0], found.span.start))])
            draft.step(f"Write the flag {flag} into the record {found.name}", "TableGen computed it from parts")


def _set_flag(draft: Draft, found: PassRecord, flag: str) -> None:
    path = found.definition.path
    records = [r for r in read_for_edit(draft, path).records if r.name == found.name and r.keyword == "def"]
    draft.edit(path, [next(_ways(draft.text(path), record, found.flag, flag)) for record in records])


def _ways(data: bytes, record: Record, old: str, new: str) -> Iterator[Edit]:
    """The edits that give a record the new flag, plainest first."""
    literal = encode(f'"{new}"')
    if field := record.field(_FLAG_FIELD):
        yield Edit(*field.span, b"let %s = %s;" % (encode(_FLAG_FIELD), literal))
    for base in () if any(outer.name == _FLAG_FIELD for outer in record.enclosing) else record.bases:
        if base.items and upstream_classes().record(base.text) and base.items[0].kind != "argument":
            yield Edit(*base.items[0].span, literal)
        # A class of the tree that puts a prefix before its argument.
        for part in (item for item in base.items if item.kind == "string" and item.text and old.endswith(item.text)):
            if new.startswith(prefix := old.removesuffix(part.text)):
                yield Edit(*part.span, encode(f'"{new.removeprefix(prefix)}"'))
    yield add_override(data, record, _FLAG_FIELD, literal)
