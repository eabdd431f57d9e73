"""A call's arguments: tidied, and refused with all of their faults at once."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from notewright.errors import Fault, ValidationError
from notewright.model._template import is_blank
from notewright.model._tidy import plain_json, tidy
from notewright.model._validate import schema_faults

if TYPE_CHECKING:
    from notewright._engine.call import Call

# Under these rules a blank value means "keep what the note has".
_ACCEPT_BLANK = ("non_empty", "keep", "union")


def checked_arguments(call: Call, given: Mapping[str, Any] | None) -> dict[str, Any]:
    schema = call.operation.input
    faults: list[Fault] = []
    if given is not None and not isinstance(given, Mapping):
        raise ValidationError.one("type", "the input must be a map of names to values")
    saved = call.context.settings.defaults(call.pack.name, call.operation.name)
    named = _under_argument_names(plain_json(given or {}, faults), schema, faults)
    unset = {name: value for name, value in saved.items() if named.get(name) is None}
    arguments: dict[str, Any] = tidy(named | unset, schema, faults)
    if call.operation.kind != "write":  # a surface's defaults wait until a note is created
        for name, declared in schema["properties"].items():
            if "default" in declared:
                arguments.setdefault(name, declared["default"])
    blamed = {fault.field for fault in faults}
    faults += (fault for fault in schema_faults(schema, arguments) if fault.field not in blamed)
    blamed = {fault.field for fault in faults}
    faults += (fault for fault in _blank(call, arguments) if fault.field not in blamed)
    hint = ""
    if call.operation.writes and call.pack.vocabularies:
        unknown, hint = call.governor.vocabularies(call.plan).check(schema, arguments)
        faults += (fault for fault in unknown if fault.field not in blamed)
    if faults:
        raise ValidationError.of(faults, hint=hint)
    return arguments


def _under_argument_names(
    given: dict[str, Any], schema: Mapping[str, Any], faults: list[Fault]
) -> dict[str, Any]:
    """A field whose name had to be escaped, such as `class_`, also answers to its own name."""
    declared = schema["properties"]
    escaped = {each["x-name"]: name for name, each in declared.items() if "x-name" in each}
    named: dict[str, Any] = {}
    for name, value in given.items():
        argument = name if name in declared else escaped.get(name, name)
        if argument in named:
            faults.append(Fault("repeated", f"{argument} is given twice", argument))
        named[argument] = value
    return named


def _blank(call: Call, arguments: Mapping[str, Any]) -> list[Fault]:
    if call.operation.surface is None:
        return []
    fields = call.pack.surfaces[call.operation.surface].fields
    lenient = {field.name for field in fields if field.merge.name in _ACCEPT_BLANK}
    return [
        Fault("required", f"{name} is required and cannot be blank", name)
        for name in call.operation.input.get("required", ())
        if name in arguments and is_blank(arguments[name]) and name not in lenient
    ]
