"""Reads the files that users keep: TOML and JSON, as people save them, with errors that name the line."""

import dataclasses
import json
import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import BYTE_ORDER_MARK, decode, printable
from pipeline_planner._base.naming import did_you_mean

T = TypeVar("T")
Keys = tuple[str | int, ...]
"""The way to a nested value, such as `("layers", "rules", 0)`."""

# By pydantic's type of error. Its own messages speak of Python's or JSON's types.
_EXPECTED = {
    "bool_type": "true or false",
    "dataclass_type": "a table",
    "dict_type": "a table",
    "float_type": "a number",
    "int_type": "a whole number",
    "string_type": "a string",
    "tuple_type": "a list",
}


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def stored_text(name: str, data: bytes) -> str:
    """The text of a stored file in UTF-8, UTF-16 or Latin-1."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        text = data.decode("utf-16", "replace")
    else:
        text = printable(decode(data.removeprefix(BYTE_ORDER_MARK)))
    if marker := re.search(r"^<{7}(?: |\r?$)", text, re.MULTILINE):
        raise InputError(f"{name}:{_line_at(text, marker.start())}: unresolved merge conflict")
    return text


def parse_toml(name: str, data: bytes) -> dict[str, Any]:
    text = stored_text(name, data)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r" \(at (?:line (\d+), column \d+|end of document)\)$", str(error))
        line = place[1] if place and place[1] else _line_at(text, len(text.rstrip()))
        raise InputError(f"{name}:{line}: {str(error)[: place.start() if place else None]}") from error
    except RecursionError as error:
        raise InputError(f"{name}: nested too deeply") from error


def parse_json(name: str, data: bytes) -> Any:
    try:
        return json.loads(stored_text(name, data))
    except json.JSONDecodeError as error:
        raise InputError(f"{name}:{error.lineno}: not valid JSON: {error.msg}") from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{name}: not valid JSON: {error}") from error


def validated(name: str, data: bytes, value: Any, shape: type[T]) -> T:
    """`value`, which was parsed from `data`, as an instance of the dataclass or pydantic model `shape`."""
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(shape).validate_python(value)
    except ValidationError as error:
        first = error.errors()[0]
        raise error_at(name, data, first["loc"], first["msg"]) from error


def require_shape(name: str, data: bytes, value: Any, shape: type) -> None:
    """Raises unless `value` fits the dataclass `shape` exactly: no key is unknown, and no value needs converting."""
    from pydantic import TypeAdapter, ValidationError

    # Only in JSON does pydantic's strict mode take a table for a dataclass. A date becomes null, which never fits.
    document = json.dumps(value, ensure_ascii=False, default=lambda _: None).encode(errors="replace")
    try:
        TypeAdapter(shape).validate_json(document, strict=True, extra="forbid")
    except ValidationError as error:
        # A misspelt key is also a missing one, and the misspelling says more.
        first = min(error.errors(), key=lambda found: found["type"] == "missing")
        raise error_at(name, data, *_cause(first, value, shape)) from error


def _cause(error: Mapping[str, Any], value: Any, shape: type) -> tuple[Keys, str]:
    """The place and the wording of one of pydantic's errors."""
    keys, kind = error["loc"], error["type"]
    if kind == "missing":
        return keys[:-1], f"the key {keys[-1]!r} is missing"
    if kind == "unexpected_keyword_argument":
        known = [field.name for field in dataclasses.fields(reduce(_member_shape, keys[:-1], shape))]
        return keys, f"unknown key{did_you_mean(keys[-1], known)}"
    expected = error["ctx"]["expected"].replace(", ", " or ") if kind == "literal_error" else _EXPECTED.get(kind)
    try:
        found = reduce(getitem, keys, value)
    except KeyError:  # a key that is not valid Unicode
        found = error["input"]
    return keys, f"expected {expected}, found {found!r}" if expected else error["msg"]


def instance_of(shape: Any, value: Any) -> Any:
    """A value that is known to fit `shape`, with dataclasses for its tables and tuples for its lists.

    It checks nothing, and so does without pydantic, whose import takes as long as a quick question.
    """
    if isinstance(value, list):
        return tuple(instance_of(_member_shape(shape, 0), item) for item in value)
    if isinstance(value, dict):
        members = {key: instance_of(_member_shape(shape, key), item) for key, item in value.items()}
        return members if get_origin(shape) else shape(**members)
    return value


def _member_shape(shape: Any, key: str | int) -> Any:
    """The type of a dataclass's field, a tuple's items or a mapping's values."""
    if dataclasses.is_dataclass(shape):
        return shape.__annotations__[str(key)]
    return get_args(shape)[0 if isinstance(key, int) else 1]


def error_at(name: str, data: bytes, keys: Keys, cause: str) -> InputError:
    """An error that names the file, the line and the key."""
    where = f"{'.'.join(map(str, keys))}: " if keys else ""
    return InputError(f"{name}:{line_of_key(stored_text(name, data), keys)}: {where}{cause}")


def load_json(path: Path, shape: type[T]) -> T:
    data = read_bytes(path)
    return validated(str(path), data, parse_json(str(path), data), shape)


def line_of_key(text: str, keys: Sequence[str | int]) -> int:
    """The line of a nested key in TOML or JSON, or of the nearest key above it. The parsers keep no positions."""
    position = 0
    for index, key in enumerate(keys):
        if isinstance(key, int):
            position = _nth_entry(text, position, keys[:index], key)
        elif found := re.compile(rf"^[^#\n]*?(?<![\w-])({re.escape(key)})[\"']?\s*[]=:.]", re.MULTILINE).search(
            text, text.rfind("\n", 0, position) + 1
        ):
            position = found.start(1)
    return _line_at(text, position)


def _nth_entry(text: str, position: int, list_keys: Sequence[str | int], index: int) -> int:
    dotted = re.escape(".".join(map(str, list_keys)))
    starts = [header.start() for header in re.finditer(rf"^[ \t]*\[\[\s*{dotted}\s*]]", text, re.MULTILINE)]
    if not starts:
        depth = 0
        for token in re.compile(r'"(?:\\.|[^"\\\n])*"|[][{}]').finditer(text, text.find("[", position) + 1):
            if depth == 0 and token[0] not in "]}":
                starts.append(token.start())
            depth += (token[0] in "[{") - (token[0] in "]}")
            if depth < 0 or len(starts) > index:
                break
    return starts[index] if index < len(starts) else position


def _line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1
