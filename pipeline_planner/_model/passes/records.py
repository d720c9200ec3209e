"""The passes that TableGen files define, before they are matched with their C++."""

import re
import textwrap
from typing import NamedTuple

from pipeline_planner._base.locations import Location, Span
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query_of
from pipeline_planner._model.queries.inputs import Files
from pipeline_planner._model.tablegen.records import Records, ResolvedDef
from pipeline_planner._model.tablegen.units import derived_from, tablegen_includes
from pipeline_planner._syntax.cpp.passes.reader import PassOption

_BASE_CLASS = re.compile(r"(Interface)?Pass<(.*)>", re.DOTALL)


class PassRecord(NamedTuple):
    name: str
    flag: str
    definition: Location
    span: Span
    anchor: str
    on_interface: bool
    summary: str
    description: str
    constructor: str
    options: tuple[PassOption, ...]
    dependent_dialects: tuple[str, ...]
    conditions: tuple[str, ...]

    @property
    def factory_name(self) -> str:
        """The unqualified function that makes the pass."""
        called = re.search(r"(\w+)\s*\(", self.constructor)
        return called[1] if called else f"create{self.name}"


@query_of(Files((".td",)))
def pass_records(project: Project) -> list[PassRecord]:
    includes = tablegen_includes(project)
    return [
        record
        for path in includes.scans
        if any(includes.scans[included].names_pass_class for included in includes.closure(path))
        for record in derived_from(project, path, _defined_in)
    ]


def _defined_in(records: Records, path: str) -> list[PassRecord]:
    # Both branches of an #ifdef may define a pass; the first stands for it.
    found: dict[str, PassRecord] = {}
    for definition in records.deriving("PassBase"):
        if definition.path == path and definition.name not in found:
            found[definition.name] = pass_record(definition)
    return list(found.values())


def pass_record(definition: ResolvedDef) -> PassRecord:
    assert definition.record, "a def in a file has one"
    base = _BASE_CLASS.search(definition.text("baseClass"))
    return PassRecord(
        name=definition.name,
        flag=definition.text("argument"),
        definition=Location(definition.path, definition.line),
        span=definition.record.span,
        anchor=base[2].strip() if base else "",
        on_interface=bool(base and base[1]),
        summary=" ".join(definition.text("summary").split()),
        description=textwrap.dedent(definition.text("description")).strip(),
        constructor=definition.text("constructor").strip(),
        options=tuple(_option(o) for o in definition.elements("options") if isinstance(o, ResolvedDef)),
        dependent_dialects=tuple(d for d in definition.elements("dependentDialects") if isinstance(d, str)),
        conditions=definition.record.conditions,
    )


def _option(option: ResolvedDef) -> PassOption:
    return PassOption(
        name=option.text("cppName"),
        argument=option.text("argument"),
        type=option.text("type"),
        default=option.text("defaultValue"),
        description=" ".join(option.text("description").split()),
        is_list="ListOption" in option.classes,
        extra=" ".join(option.text("additionalOptFlags").split()),
    )
