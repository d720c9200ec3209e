"""Reads the files that users keep: TOML and JSON, as people save them, with errors that name the line."""

import json
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import BYTE_ORDER_MARK, decode, printable

T = TypeVar("T")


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
        keys = first["loc"]
        where = f"{'.'.join(map(str, keys))}: " if keys else ""
        raise InputError(f"{name}:{line_of_key(stored_text(name, data), keys)}: {where}{first['msg']}") from error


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
