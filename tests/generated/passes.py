"""Passes, the pipelines that run them, and the program that runs those."""

import re
from dataclasses import dataclass, field
from textwrap import dedent, indent

from tests.generated.layout import DRIVER, LIBRARIES, STAGES, Component, File

STEMS = ["FoldCasts", "SinkReshapes", "HoistLoads", "SplitLoops", "PackTiles", "DropUnits", "FuseOps", "PadRows"]
CAPTURING_NAME = "TidyPass"
"""A pass that is given this name may meet a local variable that has its factory's name."""


@dataclass(eq=False)
class Pass:
    stem: str
    component: Component
    file: File
    reach: int
    """The highest level whose code it uses."""
    scheduler: Component
    statements: list = field(default_factory=list)
    option: str = ""
    """Its record's option, if it has one."""
    arguments: str = ""
    after_class: str = ""

    @property
    def name(self):
        return f"{self.stem}Pass"

    @property
    def flag(self):
        return self.component.prefix + hyphenated(self.stem)

    @property
    def guard_flag(self):
        return f"iree-guard-{self.stem.lower()}"

    def define_debug_type(self):
        if not any("define DEBUG_TYPE" in text for _, text in self.file.pieces):
            self.file.pieces.insert(0, ("", f'#define DEBUG_TYPE "{self.flag}"'))


def hyphenated(stem):
    return re.sub(r"(?<!^)(?=[A-Z])", "-", stem).lower()


def start_passes(tree):
    """Makes two passes in each stage, to which constructs then add statements."""
    draw = tree.draw
    for index, stem in enumerate(draw.sample(STEMS, 2 * len(STAGES))):
        stage, is_first = STAGES[index // 2], index % 2 == 0
        file = tree.passes[-1].file if not is_first and draw.random() < 0.2 else tree.file(stage, f"{stem}.cpp")
        reach = stage.level if is_first else draw.choice(LIBRARIES[1 : stage.level + 1]).level
        found = Pass(stem, stage, file, reach, draw.choice([stage, stage, DRIVER, *STAGES[index // 2 :]]))
        file.need(tree.file(stage, "Passes.h"))
        file.write(f"#define GEN_PASS_DEF_{found.name.upper()}\n{_generated_include(stage)}")
        if draw.random() < 0.4:
            found.define_debug_type()
        draw.choice([_no_option, _no_option, _number_option, _enum_option, _hand_written_factory])(tree, found)
        tree.passes.append(found)


def _no_option(tree, found):
    pass


def _number_option(tree, found):
    found.option = 'Option<"depth", "depth", "int", /*default=*/"3", "How deep to look.">'
    found.statements.append('llvm::outs() << "depth " << depth << "\\n";')


def _enum_option(tree, found):
    name = f"{found.component.namespace}::{found.stem}Order"
    tree.file(found.component, "Passes.h").write(f"enum class {found.stem}Order {{ Forward, Backward }};")
    found.option = f'Option<"order", "order", "{name}", /*default=*/"{name}::Backward", "Which way to go.">'
    found.statements.append(f'llvm::outs() << "order " << (order == {found.stem}Order::Backward) << "\\n";')


def _hand_written_factory(tree, found):
    _number_option(tree, found)
    signature = f"std::unique_ptr<Pass> create{found.name}(int depth)"
    tree.file(found.component, "Passes.h").write(f"{signature};")
    found.after_class = f"{signature} {{\n  return std::make_unique<{found.name}>({found.name}Options{{depth}});\n}}"
    found.arguments = "7"


def finish_passes(tree):
    """Writes the classes and the pipelines, and returns the text of each stage's records."""
    for found in tree.passes:
        body = indent("\n".join(found.statements), "    ")
        head = f"struct {found.name} : impl::{found.name}Base<{found.name}> {{\n  using Base::Base;"
        found.file.write(
            f"namespace {{\n{head}\n\n  void runOnOperation() override {{\n{body}\n  }}\n}};\n}} // namespace"
        )
        if found.after_class:
            found.file.write(found.after_class)
    for stage in STAGES:
        _write_stage(tree, stage)
    _write_driver(tree)
    return {f"{stage.directory}/Passes.td": _records(tree, stage) for stage in STAGES}


def _generated_include(stage):
    return f'#include "iree/compiler/{stage.directory}/Passes.h.inc"'


def _records(tree, stage):
    records = ['include "mlir/Pass/PassBase.td"\n']
    for found in sorted(tree.passes, key=lambda found: found.name):
        if found.component == stage:
            options = f"  let options = [\n    {found.option},\n  ];\n" if found.option else ""
            records.append(f'def {found.name} : Pass<"{found.flag}", ""> {{\n  let summary = "Prints.";\n{options}}}\n')
    return "\n".join(records)


def _write_stage(tree, stage):
    header = tree.file(stage, "Passes.h")
    builder = f"void build{stage.name}PassPipeline(OpPassManager &passManager)"
    header.includes["mlir/Pass/Pass.h"] = '#include "mlir/Pass/Pass.h"'
    header.write(
        f"{builder};\n\n#define GEN_PASS_DECL\n{_generated_include(stage)}\n\nvoid register{stage.name}Passes();"
    )
    source = tree.source_of(header)
    source.write(f"{builder} {{\n{_calls(tree, source)}  passManager.addPass(createCSEPass());\n}}")
    source.write(f"namespace {{\n#define GEN_PASS_REGISTRATION\n{_generated_include(stage)}\n}} // namespace")
    source.write(f"void register{stage.name}Passes() {{ registerPasses(); }}")


def _write_driver(tree):
    source = tree.file(DRIVER, "Pipelines.cpp")
    for stage in STAGES:
        source.need(tree.file(stage, "Passes.h"))
    stages = "".join(f"  {s.namespace}::build{s.name}PassPipeline(passManager);\n" for s in reversed(STAGES))
    source.write(f"void buildCompilerPassPipeline(OpPassManager &passManager) {{\n{stages}{_calls(tree, source)}}}")
    preamble = "".join(f"  {stage.namespace}::register{stage.name}Passes();\n" for stage in STAGES)
    for header, function in tree.bystanders:
        source.need(header)
        preamble += f'  llvm::outs() << "{function} " << {header.component.namespace}::{function}() << "\\n";\n'
    run = """\
        mlir::registerPass(mlir::createCSEPass());
        mlir::OpPassManager passManager;
        mlir::iree_compiler::buildCompilerPassPipeline(passManager);
        passManager.runAllBut(argc > 1 ? argv[1] : "");
    """
    source.write(f"int main(int argc, char **argv) {{\n{preamble}{indent(dedent(run), '  ')}}}", "")


def _calls(tree, source):
    calls = []
    for found in tree.passes:
        if found.scheduler == source.component:
            source.need(tree.file(found.component, "Passes.h"))
            own = found.component == source.component
            qualifier = "" if own else f"{found.component.namespace.removeprefix(f'{DRIVER.namespace}::')}::"
            way = tree.draw.choice([_plain_call, _guarded_call, _call_in_lambda, _call_beside_local, _call_by_using])
            calls.append(indent(dedent(way(found, qualifier, source)).strip(), "  ") + "\n")
    return "".join(calls)


def _plain_call(found, qualifier, source):
    return f"passManager.addPass({qualifier}create{found.name}({found.arguments}));"


def _guarded_call(found, qualifier, source):
    source.write(f'static llvm::cl::opt<bool> clGuard{found.stem}("{found.guard_flag}", llvm::cl::init(true));')
    return f"if (clGuard{found.stem}) {{\n  {_plain_call(found, qualifier, source)}\n}}"


def _call_in_lambda(found, qualifier, source):
    if "depth" not in found.option:
        return _plain_call(found, qualifier, source)
    return f"""
        {{
          int depth = 5;
          auto addPasses = [depth](OpPassManager &nested) {{
            nested.addPass({qualifier}create{found.name}({qualifier}{found.name}Options{{depth}}));
            nested.addPass(createCSEPass());
          }};
          addPasses(passManager);
        }}"""


def _call_beside_local(found, qualifier, source):
    return f"""
        {{
          auto create{CAPTURING_NAME} = [] {{ return createCSEPass(); }};
          passManager.addPass(create{CAPTURING_NAME}());
          {_plain_call(found, qualifier, source)}
        }}"""


def _call_by_using(found, qualifier, source):
    if qualifier:
        source.write(f"using {qualifier}create{found.name};")
    return _plain_call(found, "", source)
