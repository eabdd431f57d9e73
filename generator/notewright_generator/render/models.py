"""The pydantic model of each surface, through datamodel-code-generator."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from notewright.model import Surface, types_of
from notewright_generator.render.text import NOTICE
from notewright_generator.spec.naming import class_name
from notewright_generator.spec.packs import PackSpec

_PLACE = {
    "path": {"type": "string", "description": "The note's path in the vault."},
    "version": {"type": "string", "description": "A hash of its bytes, to pass in `versions`."},
}


def render_models(pack: PackSpec) -> str:
    import datamodel_code_generator as generator
    from datamodel_code_generator.format import DatetimeClassType, Formatter

    source = generator.generate(
        {"$defs": {class_name(surface.name): _model_schema(surface) for surface in pack.surfaces}},
        input_file_type=generator.InputFileType.JsonSchema,
        output_model_type=generator.DataModelType.PydanticV2BaseModel,
        target_python_version=generator.PythonVersion.PY_311,
        custom_file_header=f"# {NOTICE}",
        formatters=[Formatter.BUILTIN],
        enum_field_as_literal=generator.LiteralType.All,
        output_datetime_class=DatetimeClassType.Datetime,
        allow_population_by_field_name=False,
        field_constraints=True,
        skip_root_model=True,
        strict_nullable=True,
        use_annotated=True,
        use_double_quotes=True,
        use_schema_description=True,
        use_standard_collections=True,
        use_title_as_name=True,
        use_type_alias=True,
        use_union_operator=True,
    )
    return f"{str(source).rstrip()}\n"


def _model_schema(surface: Surface) -> dict[str, Any]:
    name = class_name(surface.name)
    fields = {
        field: _typed(schema, f"{name}{class_name(field)}Value")
        for field, schema in surface.schema["properties"].items()
    }
    return {
        "title": name,
        # The class's docstring is written raw, so it must not be able to end early.
        "description": re.sub(r'[\\"]', "'", "".join(filter(str.isprintable, surface.description))),
        "type": "object",
        "properties": {**_PLACE, **fields, "body": {"type": "string"}},
        "required": [*_PLACE, *surface.schema["required"], "body"],
    }


def _typed(schema: Any, title: str) -> dict[str, Any]:
    """Only what decides a Python type. The runtime's validator has checked the rest."""
    if not isinstance(schema, Mapping):
        return {}
    kept = {key: schema[key] for key in ("type", "enum") if key in schema}
    if schema.get("format") in ("date", "date-time") and "enum" not in schema:
        kept["format"] = schema["format"]
    if "array" in types_of(schema):
        kept["items"] = _typed(schema.get("items"), title)
        kept["items"].pop("description", None)
    if types_of(schema) == ["object"] and schema.get("properties"):
        members = {
            key: _typed(each, f"{title}{class_name(key)}")
            for key, each in schema["properties"].items()
        }
        required = [key for key in schema.get("required", ()) if key in members]
        return {
            **kept,
            "title": title,
            "properties": members,
            "required": required,
            "additionalProperties": True,
        }
    if "object" in types_of(schema):
        kept["additionalProperties"] = _typed(schema.get("additionalProperties"), title) or True
        if isinstance(kept["additionalProperties"], dict):
            kept["additionalProperties"].pop("description", None)
    return kept | ({"description": schema["description"]} if "description" in schema else {})
