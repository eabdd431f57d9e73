"""Setting and removing the properties of any note."""

from __future__ import annotations

from notewright._planning.addresses import find_note
from notewright._planning.call import Call
from notewright._text.names import fold
from notewright._text.properties import set_properties


def set_frontmatter(call: Call) -> None:
    note, updates = find_note(call, call.arguments["note"]), call.arguments["set"]
    declared = {
        field.key
        for _, surface in call.governance.surfaces(note)
        for field in surface.fields
        if field.is_date
    }
    typed = {key for key in updates if call.plan.stored.property_type(key) in ("date", "datetime")}
    spellings = {fold(key): key for key in note.properties}
    for key in updates.keys() - note.properties.keys():
        if fold(key) in spellings:
            call.warn(f"{note.path} has {spellings[fold(key)]}, which is not the same as {key}")
    call.subject = note.path
    call.plan.put(set_properties(note, updates, dates=declared | typed))
