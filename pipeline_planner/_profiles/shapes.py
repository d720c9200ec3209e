"""Builds frozen dataclasses from TOML values. Every command reads a profile, and pydantic is slow to import."""

import dataclasses
import types
from collections.abc import Mapping
from functools import cache
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from pipeline_planner._base.naming import did_you_mean

Keys = tuple[str | int, ...]

_TYPE_NAMES = {str: "a string", int: "a whole number", bool: "true or false", float: "a number"}


class ShapeError(Exception):
    def __init__(self, keys: Keys, message: str) -> None:
        super().__init__(f"{'.'.join(map(str, keys))}: {message}" if keys else message)
        self.keys = keys


def build(shape: Any, value: Any, keys: Keys = ()) -> Any:
    """`value` as a `shape`: a dataclass, `tuple[X, ...]`, a mapping, `Literal`, `X | None` or a scalar."""
    origin, arguments = get_origin(shape), get_args(shape)
    if dataclasses.is_dataclass(shape):
        return _build_dataclass(shape, _expect(dict, "a table", value, keys), keys)
    if origin is tuple:
        items = enumerate(_expect(list, "a list", value, keys))
        return tuple(build(arguments[0], item, (*keys, index)) for index, item in items)
    if origin in (dict, Mapping):
        return {k: build(arguments[1], v, (*keys, k)) for k, v in _expect(dict, "a table", value, keys).items()}
    if origin in (types.UnionType, Union):
        return build(arguments[0], value, keys)
    if origin is Literal:
        if value not in arguments:
            raise ShapeError(keys, f"expected {' or '.join(map(repr, arguments))}, found {value!r}")
        return value
    return _expect(shape, _TYPE_NAMES[shape], value, keys)


def _build_dataclass(shape: Any, table: dict[str, Any], keys: Keys) -> Any:
    fields = {field.name: field for field in dataclasses.fields(shape)}
    for key in table:
        if key not in fields:
            raise ShapeError((*keys, key), f"unknown key{did_you_mean(key, fields)}")
    for name, field in fields.items():
        if name not in table and field.default is field.default_factory is dataclasses.MISSING:
            raise ShapeError(keys, f"the key {name!r} is missing")
    return shape(**{key: build(_hints(shape)[key], value, (*keys, key)) for key, value in table.items()})


@cache
def _hints(shape: Any) -> dict[str, Any]:
    return get_type_hints(shape)


def _expect(kind: type, description: str, value: Any, keys: Keys) -> Any:
    if type(value) is not kind:
        raise ShapeError(keys, f"expected {description}, found {value!r}")
    return value
