"""Compares the planner's reading of a tree's TableGen with LLVM's own tools.

    python benchmarks/tablegen_agreement.py path/to/tree -I /usr/lib/llvm-22/include --names

Each pass is compared with `llvm-tblgen --dump-json`, field by field. With --names, the C++ names that the planner
expects in each generated header are compared with those that `mlir-tblgen` writes. Exits 1 on any difference.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

from pipeline_planner._model.build.targets import tablegen_outputs
from pipeline_planner._model.cpp.sources import cpp_settings
from pipeline_planner._model.passes.records import pass_records
from pipeline_planner._model.project import open_project
from pipeline_planner._model.tablegen.generated import generated_names
from pipeline_planner._syntax.cpp.items import read_outline

# What generated headers announce or specialise, and so do not introduce.
_UPSTREAM = re.compile(r"(mlir|llvm)::(AsmParser|AsmPrinter|FieldParser|DenseMapInfo)\b|.*operator")


class Rejected(Exception):
    """The tool itself cannot read the file, as when the tree needs another release of MLIR."""


def run_tool(command, project, td_file, include_dirs):
    root = project.source.root
    own = [root / directory for directory in project.profile.tree.include_dirs]
    includes = [f"-I{directory}" for directory in (*include_dirs, *own, (root / td_file).parent)]
    done = subprocess.run([*command, *includes, root / td_file], capture_output=True)
    if done.returncode:
        raise Rejected(next((line for line in done.stderr.decode().splitlines() if "error" in line), "failed"))
    return done.stdout


def pass_differences(project, td_file, tool, include_dirs):
    """Every `#ifdef` of a pass is taken, as the planner lists those passes too."""
    records = [record for record in pass_records(project) if record.definition.path == td_file]
    macros = sorted({f"-D{macro}" for record in records for macro in record.conditions if not macro.startswith("!")})
    dump = json.loads(run_tool([tool, "--dump-json", *macros], project, td_file, include_dirs))
    names = (n for n in dump["!instanceof"].get("PassBase", []) if Path(td_file).name in dump[n]["!locs"][-1])
    theirs = {name: _dumped_fields(dump, dump[name]) for name in names}
    ours = {record.name: _read_fields(record) for record in records}
    for name in sorted(theirs.keys() ^ ours.keys()):
        yield f"{name}: only {'tblgen' if name in theirs else 'the planner'} has it"
    for name in sorted(theirs.keys() & ours.keys()):
        for field, value in theirs[name].items():
            if ours[name][field] != value:
                yield f"{name}.{field}: tblgen has {value!r}, the planner {ours[name][field]!r}"


def _dumped_fields(dump, record):
    options = [dump[option["def"]] for option in record["options"]]
    return {
        "flag": record["argument"],
        "line": int(record["!locs"][-1].rpartition(":")[2]),
        "base": record["baseClass"],
        "summary": record["summary"].split(),
        "description": record["description"].split(),
        "constructor": record["constructor"].strip(),
        "dialects": tuple(record["dependentDialects"]),
        "options": [
            (
                *(option[key] for key in ("cppName", "argument", "type", "defaultValue")),
                " ".join(option["description"].split()),
                "ListOption" in option["!superclasses"],
                " ".join(option["additionalOptFlags"].split()),
            )
            for option in options
        ],
    }


def _read_fields(record):
    return {
        "flag": record.flag,
        "line": record.definition.line,
        "base": f"::mlir::{'Interface' if record.on_interface else 'Operation'}Pass<{record.anchor}>",
        "summary": record.summary.split(),
        "description": record.description.split(),
        "constructor": record.constructor,
        "dialects": record.dependent_dialects,
        "options": [tuple(option) for option in record.options],
    }


def name_differences(project, output, tool, include_dirs):
    """With every section of the header switched on."""
    header = run_tool([tool, *output.options], project, output.td_file, include_dirs)
    macros = {macro.decode() for macro in re.findall(rb"#ifdef (\w+)", header)}
    if b"#error" in header:
        macros.discard("GEN_PASS_CLASSES")
    declarations = read_outline(header, cpp_settings(project)).declarations
    written = {"::".join((*found.scope, found.name)) for found in declarations if found.name and not found.qualifier}
    theirs = {name for name in written if not _UPSTREAM.match(name)}
    expected = generated_names(project, output.td_file, output.options, macros)
    ours = {f"{found.namespace or ''}::{found.name}".lstrip(":") for found in expected}
    for name in sorted(theirs ^ ours):
        yield f"{name}: only {'tblgen' if name in theirs else 'the planner'} has it"


def find_tool(name):
    return shutil.which(f"{name}-22") or name


def compare(what, differences_by_file):
    """Prints the differences and a tally, and returns whether there were none."""
    tally = Counter()
    for path, differences in differences_by_file.items():
        try:
            lines = list(differences)
            tally["differ" if lines else "agree"] += 1
        except Rejected as error:
            lines = [f"not compared: {error}"]
            tally["rejected"] += 1
        print("".join(f"{path}: {line}\n" for line in lines), end="")
    print(f"{what}: {tally['agree']} agree, {tally['differ']} differ, {tally['rejected']} rejected by the tool")
    return not tally["differ"]


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=Path)
    parser.add_argument("-I", dest="include_dirs", action="append", default=[], help="where MLIR's .td files are")
    parser.add_argument("--llvm-tblgen", default=find_tool("llvm-tblgen"))
    parser.add_argument("--mlir-tblgen", default=find_tool("mlir-tblgen"))
    parser.add_argument("--names", action="store_true", help="also compare the names in generated headers")
    options = parser.parse_args(arguments)
    project, includes = open_project(options.tree), options.include_dirs
    # Chosen by their text, so that a file in which the planner finds nothing is compared too.
    files = [path for path in project.files(".td") if re.search(rb"PassBase\.td|Pass\s*<", project.read(path))]
    passes = {path: pass_differences(project, path, options.llvm_tblgen, includes) for path in files}
    agrees = compare(f"{len(files)} pass files, {len(pass_records(project))} passes", passes)
    if options.names:
        outputs = {path: made for path, made in tablegen_outputs(project).items() if "-decls" in " ".join(made.options)}
        names = {path: name_differences(project, made, options.mlir_tblgen, includes) for path, made in outputs.items()}
        agrees &= compare(f"{len(outputs)} generated headers", names)
    return 0 if agrees else 1


if __name__ == "__main__":
    sys.exit(main())
