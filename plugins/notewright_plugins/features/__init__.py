"""What ties a surface's notes to others: `listed_in`, `supersede` and `identified_by`.

The runtime calls these steps for the surfaces that declare them.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from notewright._engine.call import Call
from notewright.model import Surface
from notewright.plugin import hookimpl
from notewright_plugins.features.kin import is_linked_by_path, link_to, previous_path, same_note
from notewright_plugins.features.lists import keep_lists, listing_path
from notewright_plugins.features.superseding import older_note, supersede


def links(call: Call, surface: Surface, path: str, values: Mapping[str, Any]) -> dict[str, str]:
    """The links that the note about to be written at `path` can use, by their template names."""
    governor, targets = call.governor, {}
    for listing in reversed(surface.listed_in):
        if holder := listing_path(call, governor, surface, listing, values, needed=True):
            targets["listed_in"] = holder
    wants_previous = "{previous}" in (surface.body.template or "")
    if wants_previous and (previous := previous_path(call, surface, path)):
        targets["previous"] = previous
    for field in surface.fields:  # a field of the same name comes first
        targets.pop(field.name, None)
    if surface.supersede and surface.supersede.by in values:
        older = older_note(call, surface, surface.supersede, values).path
        if targets.get("previous") == older:
            del targets["previous"]
        targets[surface.supersede.by] = older
    return {
        name: link_to(call.plan, target, beside=path, whole=is_linked_by_path(call, target))
        for name, target in targets.items()
    }


@hookimpl
def notewright_handlers() -> Mapping[str, Any]:
    return {
        "upkeep.links": links,
        "upkeep.lists": keep_lists,
        "upkeep.same_note": same_note,
        "upkeep.supersede": supersede,
    }
