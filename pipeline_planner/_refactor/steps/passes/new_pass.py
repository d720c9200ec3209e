"""Writes the record and the code of a pass that does nothing yet, in the manner of its neighbours."""

import json

from pipeline_planner._base.locations import encode
from pipeline_planner._edits.edit import insertion
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.passes.convention import PassConvention, code_is_outside_namespace
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.passes.names import definition_macro
from pipeline_planner._model.tablegen.generated import generated_header
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.cpp.declaration_moves import end_of_code
from pipeline_planner._refactor.steps.cpp.new_files import in_namespace, licence_header
from pipeline_planner._refactor.steps.passes.records import insert_record
from pipeline_planner._refactor.steps.passes.sections import above_generated, declare_pass
from pipeline_planner._syntax.cpp.namespaces import split_name

_SECTION = '#define {macro}\n#include "{generated}"\n'
_CLASS = """\
namespace {{

struct {class_name} final : {qualifier}impl::{name}Base<{class_name}> {{
  void runOnOperation() override {{
    // TODO: Transform getOperation().
  }}
}};

}} // namespace
"""
_FACTORY = """
{result} {qualifier}{factory}() {{
  return std::make_unique<{class_name}>();
}}
"""


def factory_name(to: PassConvention, name: str) -> str:
    """The unqualified function that makes the new pass."""
    with_suffix = to.writes_factories and to.model and to.model.factory.endswith("Pass")
    return f"create{name.removesuffix('Pass')}Pass" if with_suffix else f"create{name}"


def write_record(draft: Draft, to: PassConvention, name: str, flag: str, summary: str, near: str) -> None:
    head = to.model.span.of(draft.base.read(to.model.definition.path)).partition(b"{")[0] if to.model else b""
    is_wrapped = bool(draft.base.profile.tree.marker) or b"\n" in head.strip()
    lines = [f'def {name} :\n    Pass<"{flag}", ""> {{' if is_wrapped else f'def {name} : Pass<"{flag}"> {{']
    lines.append(f"  let summary = {json.dumps(summary, ensure_ascii=False)};")
    if to.writes_factories:
        lines.append(f'  let constructor = "{to.namespace}::{factory_name(to, name)}()";')
    insert_record(draft, to.tablegen, name, encode("\n".join([*lines, "}\n"])), near)
    draft.step(f"Add the record {name} with the flag {flag}", "it runs on any op; narrow that once you know its needs")


def write_code(draft: Draft, to: PassConvention, name: str) -> None:
    base, directory = draft.base, to.component.directory
    plain = f"{directory}/{name.removesuffix('Pass')}.cpp"
    path = f"{directory}/{name}.cpp" if plain in draft else plain
    header = to.header_for(path)
    declare_pass(draft, to, header, name, is_generated=not to.writes_factories)
    is_outside = to.model is not None and code_is_outside_namespace(base, to.model)
    has_plain_class = name.endswith("Pass") or (to.model is not None and to.model.class_name == to.model.name)
    is_in_mlir = to.namespace.startswith("mlir") and not is_outside
    names = {
        "name": name,
        "class_name": name if has_plain_class else f"{name}Pass",
        "qualifier": f"{to.namespace}::" * is_outside,
        "factory": factory_name(to, name),
        "result": "std::unique_ptr<Pass>" if is_in_mlir else "std::unique_ptr<mlir::Pass>",
    }
    spelling = include_graph(draft.project).spelling
    section = _SECTION.format(
        macro=definition_macro(name), generated=spelling(generated_header(draft.project, to.tablegen), path)
    )
    code = (_CLASS + _FACTORY * to.writes_factories).format(**names)
    if is_outside:
        text = in_namespace(base, to.namespace, section).replace("\n\n", "\n") + f"\n{code}"
    else:
        text = in_namespace(base, to.namespace, f"{section}\n{code}")
    like = [*(found.source for found in pass_index(base).in_component(to.component)), to.model and to.model.source]
    licence = licence_header(draft.project, path, *like, header)
    draft.create(path, encode(f'{licence}#include "{spelling(header, path)}"\n\n{text}'))
    draft.step(f"Write {base.profile.short(path)}", "it compiles, and leaves the IR as it is")
    if to.writes_factories:
        scope = split_name(to.namespace)
        at = above_generated(draft, header, scope) or end_of_code(draft, header, scope)
        gap = "" if draft.text(header)[:at].endswith((b"\n\n", b"\n\r\n")) else "\n"
        line = encode(f"{names['result']} {names['factory']}();\n")
        draft.edit(
            header,
            [
                insertion(at - 1, line)
                if _ends_a_list(draft.text(header), at)
                else insertion(at, encode(gap) + line + b"\n")
            ],
        )
        draft.step(
            f"Declare {names['factory']} in {base.profile.short(header)}",
            "the neighbours write their factories by hand",
        )


def _ends_a_list(data: bytes, at: int) -> bool:
    """Whether two factories on lines of their own, and then a blank line, stand just before `at`."""
    *lines, blank = data[:at].splitlines()[-3:]
    return len(lines) == 2 and not blank and all(b" create" in line and line.endswith(b");") for line in lines)
