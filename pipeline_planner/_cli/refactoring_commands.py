"""Makes a command of each refactoring's request. `refactoring_commands.move_pass` is that of `planner move-pass`."""

import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any

from cyclopts import App, CycloptsError, Parameter

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.naming import did_you_mean
from pipeline_planner._cli.options import WORKING_TREE, WorkingTree
from pipeline_planner._cli.overview import DEFAULT_PARAMETER
from pipeline_planner._cli.refactoring import REFACTORING, RefactoringOptions, run_refactoring
from pipeline_planner._refactor.engine.planning import plan
from pipeline_planner._refactor.engine.request import Option, Request, request_names, request_type

_SHARED = [
    inspect.Parameter("options", inspect.Parameter.KEYWORD_ONLY, default=REFACTORING, annotation=RefactoringOptions),
    inspect.Parameter("tree", inspect.Parameter.KEYWORD_ONLY, default=WORKING_TREE, annotation=WorkingTree),
]


def __getattr__(name: str) -> Callable[..., int]:
    if name not in request_names():
        raise AttributeError(name)
    return _command(request_type(name), _SHARED)


def parse_request(words: Sequence[str]) -> Request:
    """The request that a command line makes. It may not say where to plan, or what to do with the plan."""
    name, *arguments = (words[1:] if words[:1] == ["planner"] else words) or [""]
    names = {module.replace("_", "-"): module for module in request_names()}
    if name not in names:
        example = did_you_mean(name, names) or "; a step is one such as `move-pass PASS --to COMPONENT`"
        raise InputError(f"`{name}` is not a refactoring{example}")
    kind = request_type(names[name])
    try:
        return kind.of_arguments(_parsed(kind, [], arguments))
    except CycloptsError:
        _parsed(kind, _SHARED, arguments)
    raise InputError("options that say where to plan or what to do with the plan go to `planner plan`, not a step")


def _parsed(kind: type[Request], shared: list[inspect.Parameter], arguments: list[str]) -> dict[str, Any]:
    app = App(
        default_command=_command(kind, shared), default_parameter=DEFAULT_PARAMETER, help_flags=(), version_flags=()
    )
    return app.parse_args(arguments, exit_on_error=False, print_error=False)[1].arguments


def _command(kind: type[Request], shared: list[inspect.Parameter]) -> Callable[..., int]:
    def command(
        *args: Any, options: RefactoringOptions = REFACTORING, tree: WorkingTree = WORKING_TREE, **named: Any
    ) -> int:
        request = kind.of_arguments(signature.bind(*args, **named).arguments)
        return run_refactoring(options, tree, lambda project: plan(project, request))

    own = []
    for field in kind.described_fields():
        described = Parameter(name=field.option if isinstance(field.mark, Option) else None, help=field.mark.help)
        own.append(field.parameter(Annotated[field.parameter_type, described]))
    signature = inspect.Signature([*own, *shared])
    vars(command)["__signature__"] = signature
    command.__annotations__ = {name: parameter.annotation for name, parameter in signature.parameters.items()}
    command.__doc__ = kind.__doc__
    return command
