"""JSON output. A document is a dataclass, so that printing one needs no pydantic and its schema can be generated."""

import dataclasses
import json
from collections.abc import Callable, Mapping
from enum import Enum
from typing import Any, TypeVar

from pipeline_planner._base.locations import printable

SCHEMA_VERSION = 1

T = TypeVar("T")

DOCUMENTS: dict[str, type] = {}


def document(name: str) -> Callable[[type[T]], type[T]]:
    """Marks the dataclass that a command prints. Its schema is schemas/NAME.json."""

    def register(shape: type[T]) -> type[T]:
        DOCUMENTS[name] = shape
        return shape

    return register


def to_data(answer: object) -> dict[str, Any]:
    return {"schema_version": SCHEMA_VERSION, **plain(answer)}


def to_json(answer: object) -> str:
    return json.dumps(to_data(answer), indent=2)


def plain(value: Any) -> Any:
    """Converts `value` to JSON's types. A field named `from_` gives the key `from`; a named tuple becomes an object."""
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, str):
        return value if value.isascii() else printable(value)
    if dataclasses.is_dataclass(value):
        return {field.name.rstrip("_"): plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, Mapping):
        return {plain(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value
