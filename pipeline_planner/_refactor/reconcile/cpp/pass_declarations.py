"""Keeps in step a header that asks for its passes' declarations one by one, with GEN_PASS_DECL_NAME."""

from pipeline_planner._base.locations import encode
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._model.cpp.sources import scans
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._refactor.engine.draft import Draft

_ALL = "GEN_PASS_DECL"


def reconcile_pass_declarations(draft: Draft) -> None:
    edited = {path for path in draft.changes().written if path.endswith(".td")}
    headers = {p.definition.path: p.header for p in pass_index(draft.base).all if p.definition.path in edited}
    for tablegen, header in headers.items():
        if header and header in draft:
            before, after = _macros(draft.base, tablegen), _macros(draft.project, tablegen)
            _update(draft, header, after - before, before - after)


def _macros(project: Project, tablegen: str) -> set[str]:
    return {f"{_ALL}_{p.name.upper()}" for p in pass_index(project).all if p.definition.path == tablegen}


def _update(draft: Draft, header: str, arrived: set[str], left: set[str]) -> None:
    defines = [define for define in scans(draft.project)[header].defines if define.name.startswith(_ALL)]
    names = {define.name for define in defines}
    edits = [Edit(*define.span) for define in defines if define.name in left]
    for macro in sorted(arrived - names) if defines and _ALL not in names else ():
        place = next((define.span.start for define in defines if define.name > macro), defines[-1].span.end)
        edits.append(insertion(place, encode(f"#define {macro}\n")))
    if edits:
        draft.edit(header, edits)
        draft.step(
            f"Update the {_ALL} macros in {draft.base.profile.short(header)}", "it declares its passes one by one"
        )
