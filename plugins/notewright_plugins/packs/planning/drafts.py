"""Planning a surface's note while the handler still has work to do on it, or around it."""

from __future__ import annotations

from collections.abc import Mapping

from notewright.model import Json, Surface
from notewright.plugin import WriteCall
from notewright_plugins.surfaces.write import write_surface


def draft_note(call: WriteCall, surface: Surface, fields: Mapping[str, Json]) -> str:
    """Plan the note, and return its path. The rules and the lists see it when the call ends.

    Through `call.vault` they would see the plan at once: a note that is still empty, a path where
    it does not stay, or a stand-in template.
    """
    operation = call.pack.all_operations[f"write_{surface.name}"]
    return write_surface(call, surface, call.checked_input(operation, fields))
