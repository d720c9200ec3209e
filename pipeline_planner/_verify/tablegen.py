"""Regenerates the TableGen output that a plan affects."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from pipeline_planner._model.build.packages import TablegenOutput
from pipeline_planner._model.build.targets import tablegen_outputs
from pipeline_planner._model.project import Project
from pipeline_planner._model.tablegen.units import tablegen_includes
from pipeline_planner._verify.outcome import Check, Status, status_of_failure
from pipeline_planner._verify.toolchain import Ran, Toolchain, run_tool
from pipeline_planner._verify.views import View


def affected_outputs(before: Project, after: Project) -> dict[str, TablegenOutput]:
    """Finds the generated files that are new, are made in another way, or are made from a changed file."""
    old = tablegen_outputs(before)

    def is_affected(path: str, output: TablegenOutput) -> bool:
        if path not in old or (old[path].td_file, old[path].options) != (output.td_file, output.options):
            return True
        inputs = (file for project in (before, after) for file in tablegen_includes(project).closure(output.td_file))
        return any(file in after.changed for file in inputs)

    return {path: output for path, output in sorted(tablegen_outputs(after).items()) if is_affected(path, output)}


def regenerate(before: View, after: View, toolchain: Toolchain) -> Iterator[Check]:
    """Writes the stand-ins of `after`."""
    old = tablegen_outputs(before.project)
    for path in sorted(old.keys() - tablegen_outputs(after.project).keys()):
        # The build still has this file, and the plan must not get by on it.
        after.stand_in(path).write_text('#error "nothing generates this file any more"\n', encoding="ascii")
    for path, output in affected_outputs(before.project, after.project).items():
        ran = _generate(after, output, after.stand_in(path), toolchain)
        if ran is None:
            yield Check("tablegen", path, Status.NOT_RUN, "no mlir-tblgen was found; name it with --tblgen")
        elif ran.succeeded:
            yield Check("tablegen", path, Status.PASSED)
        else:
            earlier = _generate(before, old[path], after.stand_in(path), toolchain) if path in old else None
            complaint = earlier.output if earlier and not earlier.succeeded else None
            yield Check("tablegen", path, status_of_failure(ran.output, complaint), after.tidy(ran.output))


def _generate(view: View, output: TablegenOutput, destination: Path, toolchain: Toolchain) -> Ran | None:
    # A .td file includes its like from where the C++ beside it includes headers.
    command = toolchain.database.command(toolchain.database.nearest(output.td_file))
    if (tblgen := toolchain.tblgen(command)) is None:
        return None
    directories = [view.sources / posixpath.dirname(output.td_file), *map(view.locate, command.include_directories)]
    # Bazel takes an option and its value in one string too.
    options = [word for option in output.options for word in re.split(r"\s+(?=-)|(?<=^-[ID])\s+", option.strip())]
    includes = [f"-I{directory}" for directory in directories]
    return run_tool([tblgen, *options, *includes, view.sources / output.td_file, "-o", destination], view.sources)
