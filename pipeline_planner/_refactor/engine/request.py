"""What every request has. Its class is the one description of a refactoring's arguments, from which the command
line, step files and `api` are derived."""

import inspect
import pkgutil
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields
from importlib import import_module
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self, get_args, get_origin, get_type_hints

from pipeline_planner._base.commands import Command
from pipeline_planner._refactor import requests

Topic = Literal["passes", "code", "pipelines"]


class Argument(NamedTuple):
    """Marks a field that is given by position. A tuple takes all the positions that are left."""

    help: str


class Option(NamedTuple):
    """Marks a field that is given by name. A tuple may be given several times."""

    help: str
    name: str = ""  # with its dashes, where it is not the field's


class RequestField(NamedTuple):
    name: str
    type: Any
    mark: Argument | Option
    default: Any  # `inspect.Parameter.empty` if it is required

    @property
    def is_repeated(self) -> bool:
        return get_origin(self.type) is tuple

    @property
    def option(self) -> str:
        return getattr(self.mark, "name", "") or f"--{self.name.replace('_', '-')}"

    def parameter(self, annotation: Any) -> inspect.Parameter:
        """The field as a function's parameter."""
        if isinstance(self.mark, Option):
            return inspect.Parameter(
                self.name, inspect.Parameter.KEYWORD_ONLY, default=self.default, annotation=annotation
            )
        kind = inspect.Parameter.VAR_POSITIONAL if self.is_repeated else inspect.Parameter.POSITIONAL_ONLY
        return inspect.Parameter(self.name, kind, annotation=annotation)

    @property
    def parameter_type(self) -> Any:
        return get_args(self.type)[0] if isinstance(self.mark, Argument) and self.is_repeated else self.type


@dataclass(frozen=True)
class Request(Command):
    """A refactoring as a user asks for it. A subclass's docstring is its help, and its module's name its command."""

    TOPIC: ClassVar[Topic]  # where `planner --help` lists it

    allow: Annotated[tuple[str, ...], Option("Go ahead despite new errors of this rule: `layering`.")] = field(
        default=(), kw_only=True
    )

    @classmethod
    def module_name(cls) -> str:
        return cls.__module__.rpartition(".")[2]

    @classmethod
    def described_fields(cls) -> list[RequestField]:
        """Its own fields in their order, and then `allow`."""
        hints = get_type_hints(cls, include_extras=True)
        return [
            RequestField(
                f.name, *get_args(hints[f.name]), inspect.Parameter.empty if f.default is MISSING else f.default
            )  # type: ignore[call-arg]
            for f in sorted(fields(cls), key=lambda f: f.name == "allow")
        ]

    @classmethod
    def of_arguments(cls, arguments: Mapping[str, Any]) -> Self:
        """Builds one from a call's arguments. A repeated field takes one string, several, or KEY=VALUE as a mapping."""
        repeated = {each.name for each in cls.described_fields() if each.is_repeated}
        values = {
            each.name: () for each in cls.described_fields() if each.is_repeated and isinstance(each.mark, Argument)
        }
        return cls(**values | {name: _as_tuple(v) if name in repeated else v for name, v in arguments.items()})

    def words(self) -> list[str]:
        arguments, options, switches = [self.module_name().replace("_", "-")], [], []
        for each in self.described_fields():
            value = getattr(self, each.name)
            given = value if each.is_repeated else () if value == each.default else (value,)
            if isinstance(each.mark, Argument):
                arguments += given
            elif each.type is bool:
                switches += [each.option] * len(given)
            else:
                options += [word for one in given for word in _option_words(each.option, one)]
        return [*arguments, *options, *switches]


def request_names() -> list[str]:
    """The module names of all the refactorings."""
    return [module.name for module in pkgutil.iter_modules(requests.__path__)]


def request_type(name: str) -> type[Request]:
    """The class in the module `name`, such as MovePass in move_pass."""
    found: type[Request] = getattr(import_module(f"{requests.__name__}.{name}"), name.title().replace("_", ""))
    return found


def _as_tuple(value: Any) -> tuple[str, ...]:
    if isinstance(value, Mapping):
        return tuple(f"{key}={each}" for key, each in value.items())
    return (value,) if isinstance(value, str) else tuple(value or ())


def _option_words(option: str, value: str) -> list[str]:
    return [f"{option}={value}"] if value.startswith("-") else [option, value]
