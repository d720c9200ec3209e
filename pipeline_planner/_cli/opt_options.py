"""The options of the commands that run the user's `opt` tool."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from cyclopts import Group, Parameter, validators

from pipeline_planner._cli.options import Flags, PipelineOptions
from pipeline_planner._experiments.opt_tool import OptTool
from pipeline_planner._render.text.terminal import emit, warning_text

Seconds = Annotated[float, Parameter(validator=validators.Number(gt=0, lte=10**6))]


TRYING = Group("Running the opt tool", sort_key=3)


def _running(help: str) -> Parameter:
    return Parameter(help=help, group=TRYING)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class OptOptions:
    opt: Annotated[str, _running("The opt tool to run, by its name or path.")] = "iree-opt"
    opt_arg: Annotated[
        tuple[str, ...], _running("One more argument for the tool, such as `--opt-arg=--split-input-file`.")
    ] = ()
    flags: Annotated[Flags, Parameter(group=TRYING)] = ()
    options: Annotated[PipelineOptions, Parameter(group=TRYING)] = ()
    timeout: Annotated[Seconds, _running("Seconds that one run of the tool may take.")] = OptTool.timeout

    @property
    def tool(self) -> OptTool:
        return OptTool(self.opt, self.opt_arg, self.timeout)


OPT = OptOptions()


def print_tool_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        emit(warning_text(warning), sys.stderr)
