"""The pydantic model of each surface, through datamodel-code-generator."""

from __future__ import annotations

import re
from collections.abc import Mapping

from notewright.model import JsonObject, Schema, Surface, types_of
from notewright_generator.render.text import NOTICE
from notewright_generator.spec.naming import class_name
from notewright_generator.spec.packs import PackSpec

_PLACE = {
    "path": {"type": "string", "description": "The note's path in the vault."},
    "version": {"type": "string", "description": "A hash of its bytes, to pass in `versions`."},
}


def render_models(pack: PackSpec) -> str:
    """The source of `_models.py`, not yet formatted."""
    # Heavy, and commands that only resolve specs import this package too.
    import datamodel_code_generator as generator
    from datamodel_code_generator.format import DatetimeClassType

    schemas = {class_name(surface.name): _model_schema(surface) for surface in pack.surfaces}
    source = generator.generate(
        {"$defs": schemas},
        input_file_type=generator.InputFileType.JsonSchema,
        output_model_type=generator.DataModelType.PydanticV2BaseModel,
        target_python_version=generator.PythonVersion.PY_311,
        custom_file_header=f"# {NOTICE}",
        formatters=[],  # each of its own reads settings from the working folder
        enum_field_as_literal=generator.LiteralType.All,
        output_datetime_class=DatetimeClassType.Datetime,
        allow_population_by_field_name=False,
        field_constraints=True,
        skip_root_model=True,
        strict_nullable=True,
        use_annotated=True,
        use_schema_description=True,
        use_standard_collections=True,
        use_title_as_name=True,
        use_type_alias=True,
        use_union_operator=True,
    )
    return str(source)


def _model_schema(surface: Surface) -> JsonObject:
    name = class_name(surface.name)
    fields = {}
    for field, schema in surface.schema["properties"].items():
        fields[field] = _described(schema, f"{name}{class_name(field)}Value")
    # The class's docstring is written raw, so it must not be able to end early.
    printable = "".join(filter(str.isprintable, surface.description))
    return {
        "title": name,
        "description": re.sub(r'[\\"]', "'", printable),
        "type": "object",
        "properties": {**_PLACE, **fields, "body": {"type": "string"}},
        "required": [*_PLACE, *surface.schema["required"], "body"],
    }


def _described(schema: object, title: str) -> JsonObject:
    """`_typed`, with the description, unless that would become a class's raw docstring."""
    typed = _typed(schema, title)
    if isinstance(schema, Mapping) and "description" in schema and "properties" not in typed:
        typed["description"] = schema["description"]
    return typed


def _typed(schema: object, title: str) -> JsonObject:
    """Only what decides a Python type. The runtime's validator has checked the rest."""
    if not isinstance(schema, Mapping):
        return {}
    typed = {key: schema[key] for key in ("type", "enum") if key in schema}
    if schema.get("format") in ("date", "date-time") and "enum" not in schema:
        typed["format"] = schema["format"]
    types = types_of(schema)
    if "array" in types:
        typed["items"] = _typed(schema.get("items"), title)
    if types == ["object"] and schema.get("properties"):
        typed |= _nested_model(schema, title)
    elif "object" in types:
        typed["additionalProperties"] = _typed(schema.get("additionalProperties"), title) or True
    return typed


def _nested_model(schema: Schema, title: str) -> JsonObject:
    members = {}
    for key, each in schema["properties"].items():
        members[key] = _described(each, title + class_name(key))
    return {
        "title": title,
        "properties": members,
        "required": [key for key in schema.get("required", ()) if key in members],
        "additionalProperties": True,
    }
