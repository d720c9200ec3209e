"""Small stages, written from a few words each."""

import re

from pipeline_planner._compare.comparison import compare
from tests import trees


def stage(name="Early", passes=("Fold", "Sink", "Tile"), body="", above="", fields=None, code=None):
    """A component with these passes, whose builder `buildNAME` has this body. `+Fold;` adds the pass Fold."""
    files = {f"~/{name}/Passes.td": "".join(_record(name, each, (fields or {}).get(each, "")) for each in passes)}
    generated = f'#include "iree/compiler/{name}/Passes.h.inc"'
    header = f'#include "iree/compiler/{name}/Passes.h"\n'
    declaration = f"void build{name}(OpPassManager &pm)"
    files[f"~/{name}/Passes.h"] = _in_namespace(name, f"#define GEN_PASS_DECL\n{generated}\n{declaration};")
    files[f"~/{name}/Passes.h"] = '#include "mlir/Pass/Pass.h"\n' + files[f"~/{name}/Passes.h"]
    files[f"~/{name}/Passes.cpp"] = header + _in_namespace(name, _calls(f"{above}\n{declaration} {{\n{body}\n}}"))
    for each in passes:
        run = f"void runOnOperation() override {{ {(code or {}).get(each, '')} }}"
        definition = f"struct {each}Pass : impl::{each}PassBase<{each}Pass> {{\n  {run}\n}};"
        source = f"#define GEN_PASS_DEF_{each.upper()}PASS\n{generated}\n{definition}"
        files[f"~/{name}/{each}.cpp"] = header + _in_namespace(name, source)
    return files


def flag(variable, name, default="false"):
    return f'static llvm::cl::opt<bool> {variable}("{name}", llvm::cl::init({default}));'


def compared(before, after, moves=()):
    old, new = (trees.project(*side) if isinstance(side, list) else trees.project(side) for side in (before, after))
    return compare(old, new, {trees.path(source): trees.path(target) for source, target in dict(moves).items()})


def _record(component, name, fields):
    return f'def {name}Pass : Pass<"iree-{component.lower()}-{name.lower()}"> {{ {fields} }}\n'


def _in_namespace(name, text):
    return f"namespace mlir::iree_compiler::{name} {{\n{text}\n}}\n"


def _calls(text):
    return re.sub(r"\+([A-Z]\w+);", r"pm.addPass(create\1Pass());", text)
