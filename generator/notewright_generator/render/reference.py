"""A pack's reference page."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import Any

from notewright.model import Field, Operation, Surface, types_of
from notewright_generator.render.helpers import describe_input
from notewright_generator.render.text import NOTICE, code, table
from notewright_generator.spec.packs import PackSpec
from notewright_plugins.cli.operations import flag_of


def render_reference(pack: PackSpec, package: str) -> str:
    blocks = [f"<!-- {NOTICE} -->", f"# {pack.name}", pack.settings["description"]]
    facts = {
        "Python": [f"{package}.{pack.name}"],
        "Marker": pack.settings["marker"],
        "Protected": pack.settings["protected"],
        **{
            f"Vocabulary {code(name)}": [source["path"] for source in vocabulary.sources]
            for name, vocabulary in pack.settings["vocabularies"].items()
        },
    }
    blocks.append(_facts(facts))
    if pack.surfaces:
        blocks += [
            "## Surfaces",
            *(block for surface in pack.surfaces for block in _surface(surface)),
        ]
    blocks += [
        "## Operations",
        *(block for each in pack.public_operations for block in _operation(pack, each)),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _facts(facts: Mapping[str, Any]) -> str:
    return "\n".join(
        f"- {name}: {', '.join(map(code, values))}" for name, values in facts.items() if values
    )


def _surface(surface: Surface) -> Iterator[str]:
    yield f"### {surface.name}"
    yield surface.description
    yield _facts(
        {
            "Path": surface.paths,
            "Match": [
                f"{key}: {json.dumps(value, ensure_ascii=False)}"
                for key, value in surface.match.items()
            ],
            "Second write": [surface.idempotency, *["immutable"] * surface.immutable],
            "Gates": [gate.name for gate in surface.gates],
        }
    )
    merges = surface.idempotency in ("append", "merge", "replace")
    rows = [
        (
            code(f.key),
            describe_type(f.schema),
            "yes" * f.required,
            _filled(f),
            f.merge.name * (merges and f.is_argument),
        )
        for f in surface.fields
        if f.stored
    ]
    yield table(("Property", "Type", "Required", "Filled with", "Merge"), rows) if rows else ""


def _filled(field: Field) -> str:
    if field.stamp or field.sequence:
        return f"the date {field.stamp}" if field.stamp else "the next number"
    values = [field.default] if field.default is not None else field.always
    texts = [
        *field.default_from,
        *field.computed,
        *(json.dumps(value, ensure_ascii=False) for value in values),
    ]
    return ", ".join(map(code, texts))


def _operation(pack: PackSpec, operation: Operation) -> Iterator[str]:
    yield f"### {operation.name}"
    manner = "" if not operation.writes else " Preview-first." * (operation.preview_first is True)
    command = f"notewright {pack.name} {operation.name.replace('_', '-')}"
    yield f"{operation.description}{manner} Command: `{command}`."
    required = operation.input.get("required", ())
    rows = [
        (
            code(name),
            code(flag_of(name)),
            describe_type(schema),
            "yes" * (name in required),
            describe_input(schema),
        )
        for name, schema in operation.input["properties"].items()
    ]
    yield table(("Input", "Flag", "Type", "Required", "About"), rows) if rows else ""
    if members := (operation.output or {}).get("properties"):
        yield f"Its `data` holds {', '.join(map(code, members))}."


def describe_type(schema: Any) -> str:
    if not isinstance(schema, Mapping):
        return "any"
    if "enum" in schema:
        return ", ".join(code(str(choice)) for choice in schema["enum"])
    if types_of(schema) == ["array"]:
        return f"list of {describe_type(schema.get('items'))}"
    if members := schema.get("properties"):
        return f"map of {', '.join(map(code, members))}"
    bounds = (
        f" {schema['minimum']} to {schema['maximum']}"
        if {"minimum", "maximum"} <= schema.keys()
        else ""
    )
    return str(schema.get("format") or " or ".join(types_of(schema)) or "any") + bounds
