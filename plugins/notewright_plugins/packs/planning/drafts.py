"""Planning a surface's note while the handler still has work to do on it, or around it."""

from __future__ import annotations

from collections.abc import Mapping

from notewright.errors import Fault, ValidationError
from notewright.model import Json, JsonObject, Operation, Surface, is_blank, tidy
from notewright.plugin import WriteCall
from notewright_plugins.surfaces.write import write_surface


def draft_note(call: WriteCall, surface: Surface, fields: Mapping[str, Json]) -> str:
    """Plan the note, and return its path. The rules and the lists see it when the call ends.

    Through `call.vault` they would see the plan at once: a note that is still empty, a path where
    it does not stay, or a stand-in template.
    """
    operation = call.pack.all_operations[f"write_{surface.name}"]
    return write_surface(call, surface, _checked(call, operation, fields))


def _checked(call: WriteCall, operation: Operation, fields: Mapping[str, Json]) -> JsonObject:
    """`fields` as the surface's own write would take them, since a spec may ask more of them."""
    faults: list[Fault] = []
    arguments: JsonObject = tidy(dict(fields), operation.input, faults)
    blank = [
        Fault("required", f"{name} is required and cannot be blank", name)
        for name in operation.input.get("required", ())
        if name in arguments and is_blank(arguments[name])
    ]
    unknown, hint = call.governor.vocabularies(call.notes).check(operation.input, arguments)
    for further in (operation.input_faults(arguments), blank, unknown):
        blamed = {fault.field for fault in faults}
        faults += [fault for fault in further if fault.field not in blamed]
    if faults:
        raise ValidationError.of(faults, hint=hint)
    return arguments
