"""Generates schemas/ from the documents: `python -m pipeline_planner._render.schemas`."""

import importlib
import json
import pkgutil
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from pipeline_planner import _render
from pipeline_planner._render.documents.encoding import DOCUMENTS, SCHEMA_VERSION


class _AsPrinted(GenerateJsonSchema):
    """Describes values as `encoding.plain` prints them."""

    def dataclass_args_schema(self, schema: Any) -> JsonSchemaValue:
        described = super().dataclass_args_schema(schema)
        described["properties"] = {key.rstrip("_"): value for key, value in described["properties"].items()}
        described["required"] = list(described["properties"])
        return described

    def arguments_schema(self, schema: Any) -> JsonSchemaValue:
        return self.kw_arguments_schema(schema["arguments_schema"], None)

    def named_tuple_schema(self, schema: Any) -> JsonSchemaValue:
        properties = {field["name"]: self.generate_inner(field["schema"]) for field in schema["fields"]}
        return {"type": "object", "properties": properties, "required": list(properties)}


def schemas() -> dict[str, str]:
    """The text of each schema, by its file name."""
    for module in pkgutil.walk_packages(_render.__path__, f"{_render.__name__}."):
        importlib.import_module(module.name)
    return {f"{name}.json": json.dumps(_schema(shape), indent=2) + "\n" for name, shape in sorted(DOCUMENTS.items())}


def _schema(shape: type) -> dict[str, Any]:
    schema = TypeAdapter(shape).json_schema(schema_generator=_AsPrinted)
    schema["properties"] = {"schema_version": {"const": SCHEMA_VERSION}, **schema.get("properties", {})}
    schema["required"] = ["schema_version", *schema.get("required", [])]
    return {"$schema": _AsPrinted.schema_dialect, **schema}


if __name__ == "__main__":
    for file_name, text in schemas().items():
        Path("schemas", file_name).write_text(text, encoding="utf-8")
