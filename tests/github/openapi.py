"""Checks a request against GitHub's OpenAPI description, from the npm package @octokit/openapi."""

import json
import os
import re
from functools import cache
from pathlib import Path
from typing import Any

from jsonschema import Draft4Validator


@cache
def description() -> dict[str, Any] | None:
    """The file that GITHUB_OPENAPI names; .ci/install.d/github.sh fetches it."""
    path = os.environ.get("GITHUB_OPENAPI")
    return json.loads(Path(path).read_bytes()) if path else None


def violations(method: str, path: str, query: dict[str, str], body: Any) -> list[str]:
    """What is wrong with the request. Unlike GitHub, this also objects to fields that are not described."""
    api = description()
    if api is None:
        return []
    template = _template(path)
    operation = api["paths"].get(template, {}).get(method.lower())
    if operation is None:
        return [f"no operation {method} {path}"]

    found = []
    segments = {name.strip("{}"): value for name, value in zip(template.split("/"), path.split("/"), strict=True)}
    parameters = {p["name"]: p for p in map(_resolved, operation.get("parameters", []))}
    found += [f"unknown parameter {name}" for name in query if name not in parameters]
    for name, value in (segments | query).items():
        if name in parameters:
            schema = _resolved(parameters[name]["schema"])
            found += _errors(schema, int(value) if schema["type"] == "integer" and value.isdecimal() else value)
    if request := operation.get("requestBody"):
        found += _errors(request["content"]["application/json"]["schema"], body)
    elif body is not None:
        found.append("the operation takes no body")
    return [f"{method} {path}: {violation}" for violation in found]


@cache
def _template(path: str) -> str:
    """The most literal path template that matches."""
    matching = (name for name in description()["paths"] if _matches(name, path))
    return min(matching, key=lambda name: name.count("{"), default="")


def _matches(template: str, path: str) -> bool:
    return template.count("/") == path.count("/") and all(
        re.fullmatch(r"\{.*\}", expected) or expected == given
        for expected, given in zip(template.split("/"), path.split("/"), strict=True)
    )


def _errors(schema: dict[str, Any], value: Any) -> list[str]:
    return [error.message for error in Draft4Validator(_closed(schema)).iter_errors(value)]


def _closed(schema: dict[str, Any]) -> dict[str, Any]:
    schema = dict(_resolved(schema))
    if "items" in schema:
        schema["items"] = _closed(schema["items"])
    if "properties" in schema:
        schema["properties"] = {name: _closed(field) for name, field in schema["properties"].items()}
        schema["additionalProperties"] = False
    return schema


def _resolved(node: dict[str, Any]) -> dict[str, Any]:
    if "$ref" not in node:
        return node
    target = description()
    for key in node["$ref"].split("/")[1:]:
        target = target[key]
    return target
