"""Resolving the fields of a surface, and the inputs of an operation."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from notewright.errors import Fault, suggestion
from notewright.model import Field, Use, schema_faults, slots_of, tidy, types_of, validator
from notewright_generator.spec.load import At
from notewright_generator.spec.naming import argument_name
from notewright_generator.spec.scope import Scope
from notewright_plugins.cli.operations import flag_of

STORAGE_KEYWORDS = (
    "key",
    "stored",
    "merge",
    "default_from",
    "computed",
    "stamp",
    "sequence",
    "always",
)
_FILLED_BY = ("default", "default_from", "computed", "stamp", "sequence")


@dataclass(frozen=True)
class Declared:
    """One field's keywords, each from the file that set it last."""

    at: At
    keywords: Mapping[str, At]

    def __getitem__(self, keyword: str) -> At:
        return self.keywords.get(keyword) or self.at[keyword]

    def has(self, keyword: str) -> bool:
        value = self[keyword].value
        return value is not None and (value is not False or keyword == "default")


def declare(scope: Scope, declared: Mapping[str, Declared], reserved: frozenset[str]) -> None:
    """Enter each field's name and schema into `scope`."""
    taken: dict[str, str] = {}
    for name, field in declared.items():
        argument = argument_name(name, reserved)
        for spelling in (argument, flag_of(argument)):
            if taken.setdefault(spelling, name) != name:
                field.at.fault(
                    f'"{name}" and "{taken[spelling]}" are both {spelling} in calls '
                    "(rename one, and keep its `key`)",
                    on_key=True,
                )
                break
        scope.names[name] = argument
        scope.schemas[argument] = _schema(scope, name, field) | (
            {"x-name": name} if argument != name else {}
        )


def without_blanks(value: Any) -> Any:
    """A schema less the parts that the shape check reported and blanked."""
    if isinstance(value, list):
        return [without_blanks(item) for item in value if item is not None]
    if isinstance(value, dict):
        return {
            key: item
            if key in ("enum", "const", "default", "examples") and not isinstance(item, dict)
            else without_blanks(item)
            for key, item in value.items()
            if item is not None
        }
    return value


def _schema(scope: Scope, name: str, field: Declared) -> dict[str, Any]:
    schema: dict[str, Any] = without_blanks(
        {
            keyword: at.value
            for keyword, at in field.keywords.items()
            if keyword not in STORAGE_KEYWORDS
        }
    )
    if "type" not in schema and (
        field.has("stamp") or "format" in schema or "vocabulary" in schema
    ):
        schema["type"] = "string"
    if field.has("stamp"):
        schema.setdefault("format", "date")
    if field.has("sequence"):
        schema.setdefault("type", "integer")
    if "null" in (types := types_of(schema)) and len(types) > 1:  # None already omits a field
        others = [each for each in types if each != "null"]
        schema["type"] = others[0] if len(others) == 1 else others
    if (vocabulary := schema.get("vocabulary")) and vocabulary not in scope.vocabularies:
        close = suggestion(vocabulary, scope.vocabularies) or " (declare it in pack.yaml)"
        field["vocabulary"].fault(f'unknown vocabulary "{vocabulary}"{close}')
    for low, high in (("minimum", "maximum"), ("minLength", "maxLength"), ("minItems", "maxItems")):
        if low in schema and high in schema and schema[low] > schema[high]:
            field[low].fault(f"{name} can have no value: its {low} is above its {high}")
    try:
        validator(schema)
    except ValueError as error:
        place = field["pattern"] if "pattern" in schema else field.at
        place.fault(f"{name} is not a valid schema: {getattr(error, 'message', error)}")
        return {}
    if "default" in schema and not _is_clock(schema):
        schema["default"] = checked_value(field["default"], schema, f"the default of {name}")
    return schema


def _is_clock(schema: Mapping[str, Any]) -> bool:
    return schema.get("format") in ("date", "date-time") and schema.get("default") in (
        "today",
        "now",
    )


def checked_value(at: At, schema: Mapping[str, Any], label: str) -> Any:
    faults: list[Fault] = []
    value = tidy(at.value, schema, faults, label)
    for fault in faults or schema_faults({"properties": {label: dict(schema)}}, {label: value}):
        at.fault(fault.message)
    return value


def resolve_fields(
    scope: Scope, declared: Mapping[str, Declared], required: set[str]
) -> list[Field]:
    fields = [_field(scope, name, each, required) for name, each in declared.items()]
    keys: dict[str, str] = {}
    for (name, each), field in zip(declared.items(), fields, strict=True):
        if field.stored and keys.setdefault(field.key, name) != name:
            each["key"].fault(
                f'"{name}" and "{keys[field.key]}" are both stored as {field.key} (change a key)'
            )
        if _depends_on(field.name, field, {f.name: f for f in fields}, set()):
            each["default_from" if field.default_from else "computed"].fault(
                f"{name} is filled in from itself (break the cycle)"
            )
    return fields


def _field(scope: Scope, name: str, declared: Declared, required: set[str]) -> Field:
    argument = scope.names[name]
    schema = dict(scope.schemas[argument])
    fillers = [keyword for keyword in _FILLED_BY if declared.has(keyword)]
    if len(fillers) > 1:
        declared[fillers[1]].fault(
            f"{name} has both {fillers[0]} and {fillers[1]} (keep one)", on_key=True
        )
    field = Field(
        name=argument,
        key=declared["key"].value or name,
        schema=schema,
        required=argument in required,
        stored=declared["stored"].value is not False,
        merge=_merge_rule(scope, name, declared, schema),
        default=schema.get("default"),
        default_from=scope.templates(declared["default_from"], f"{name}'s default_from", ["body"]),
        computed=scope.templates(
            declared["computed"], f"{name}'s computed", ["body", "body_links"]
        ),
        stamp=declared["stamp"].value,
        sequence=bool(declared["sequence"].value),
    )
    if _is_clock(schema):
        del schema["default"]
        clock = "{now}" if schema["format"] == "date-time" else "{today}"
        field = replace(field, default=None, default_from=[clock])
    needs = {
        "stamp": (field.is_date, "format: date or date-time"),
        "sequence": (types_of(schema) == ["integer"], "type: integer"),
        "always": (types_of(schema) == ["array"], "type: array"),
    }
    for keyword, (fits, wanted) in needs.items():
        if declared.has(keyword) and not fits:
            declared[keyword].fault(f"{keyword} needs {wanted}", on_key=True)
    if declared.has("always") and isinstance(schema.get("items", {}), dict):
        items = [checked_value(at, schema.get("items", {}), name) for at in declared["always"]]
        field = replace(field, always=items)
    return field


def _merge_rule(scope: Scope, name: str, declared: Declared, schema: Mapping[str, Any]) -> Use:
    use = scope.use(declared["merge"], "merge_rules")
    if use is None:
        return Use("replace")
    suits = scope.plugins.merge_rule(use.name).types
    if suits and "type" in schema and not set(types_of(schema)) <= set(suits):
        declared["merge"].fault(
            f"{use.name} cannot merge {name} (it needs type: {' or '.join(suits)})"
        )
    return use


def _depends_on(name: str, field: Field, fields: Mapping[str, Field], seen: set[str]) -> bool:
    used = {slot.name for each in (*field.default_from, *field.computed) for slot in slots_of(each)}
    used -= {"today", "now", "caller", "folder"} & {field.name}
    further = [fields[each] for each in used - seen if each in fields]
    seen |= used
    return name in used or any(_depends_on(name, each, fields, seen) for each in further)
