"""The catalog that the runtime reads, and each surface's JSON Schema for other tools."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any

from notewright.model import CATALOG_FORMAT, Surface
from notewright_generator.render.text import NOTICE, json_text
from notewright_generator.spec.packs import PackSpec

_DIALECT = "https://json-schema.org/draft/2020-12/schema"


def catalog_of(pack: PackSpec) -> dict[str, Any]:
    settings = {key: value for key, value in pack.settings.items() if value}
    entries = {"surfaces": pack.surfaces, "operations": list(pack.operations.values())}
    return {
        "$comment": NOTICE,
        "format": CATALOG_FORMAT,
        "pack": pack.name,
        **_plain(settings | entries),
    }


def render_catalog(pack: PackSpec) -> str:
    return json_text(catalog_of(pack))


def render_schemas(pack: PackSpec) -> dict[str, str]:
    return {
        f"schemas/{surface.name}.json": json_text(_frontmatter_schema(surface))
        for surface in pack.surfaces
    }


def _frontmatter_schema(surface: Surface) -> dict[str, Any]:
    stored = [field for field in surface.fields if field.stored]
    return {
        "$schema": _DIALECT,
        "$comment": NOTICE,
        "title": surface.name,
        "description": surface.description,
        "type": "object",
        "properties": {field.key: field.schema for field in stored},
        "required": [field.key for field in stored if field.required],
    }


def _plain(value: Any) -> Any:
    """Dataclasses as JSON, less the members that have their default."""
    if dataclasses.is_dataclass(value):
        members = {}
        for member in dataclasses.fields(value):
            default = (
                member.default
                if member.default_factory is dataclasses.MISSING
                else member.default_factory()
            )
            item = getattr(value, member.name)
            if item != default and not (default == () and item == []):
                members[member.name] = _plain(item)
        return members
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, (list, tuple)) else value
