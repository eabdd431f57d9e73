"""Deciding on an inbox item: promote it to a surface, or drop it with a reason."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from notewright._engine.call import Call
from notewright._storage.addresses import find_note, free_path
from notewright.errors import UnreadableError, ValidationError, suggestion
from notewright.markdown import Note
from notewright.model import Operation, claims, join, property_fields, render_body, with_computed
from notewright.plugin import hookimpl
from notewright_plugins.sections import section_edits

_STRUCTURED = re.compile(r"```json\s(\{.*\})\s+```", re.DOTALL)


def promote(call: Call) -> dict[str, Any]:
    """Write the item through its target's own writer, and remove it, in one plan."""
    item = _item(call)
    staged = property_fields(call.pack.surfaces[call.options["surface"]], item)
    writer = _writer(call, call.arguments.get("surface") or staged.get("suggested_surface"))
    accepted = writer.input["properties"]
    text, payload = _payload(item, call.options["payload_heading"])
    body_argument = call.pack.surfaces[writer.surface or ""].body.argument
    carried = {
        name: staged[name] for name in call.options["carry"] if name in staged and name in accepted
    }
    for field in call.pack.surfaces[call.options["surface"]].fields:
        if field.always and field.name in carried:  # what marks it as an inbox item stays behind
            carried[field.name] = [each for each in carried[field.name] if each not in field.always]
    if "title" not in writer.input.get("required", ()):
        carried.pop("title", None)  # the target derives a better one
    payload = {k: v for k, v in payload.items() if k in accepted or k not in staged}
    given = {**carried, body_argument: text or None, **payload, **call.arguments.get("fields", {})}
    call.subject = call.delegate(writer.name, given).subject
    written = call.plan.note(call.subject or "")
    if text and written and not _has_taken(call, written, text):
        # A merge keeps the target's body, and the item is about to go.
        call.warnings[:] = [each for each in call.warnings if "given was not used" not in each]
        surface = call.written[written.path]
        extended, relative = section_edits.append(written, text), call.relative(written.path)
        call.plan.put(with_computed(surface, relative, extended, call.template_values))
    call.plan.remove(item.path)
    return {"promoted": item.path, "surface": writer.surface}


def drop(call: Call) -> dict[str, Any]:
    """Move the item out of sight, for good, with the reason at its end."""
    item = _item(call)
    below_inbox = call.relative(item.path).partition("/")[2]
    target = free_path(
        call, join(call.base, f"{call.options['folder']}/{below_inbox}"), hidden=True
    )
    reason = render_body(call.options["entry"], {**call.template_values, **call.arguments})
    call.plan.move(item.path, target)
    call.plan.put(_with_reason(Note(target, item.text), reason))
    call.subject = target
    return {"dropped": item.path}


def _has_taken(call: Call, written: Note, text: str) -> bool:
    body = " ".join(written.body.split())
    if " ".join(text.split()) in body:
        return True
    # An append may put the text in two places, and leaves out a footnote that is there already.
    before = call.plan.below.note(written.path)
    has_changed = before is None or before.body != written.body
    return has_changed and all(" ".join(line.split()) in body for line in text.splitlines())


def _with_reason(item: Note, reason: str) -> Note:
    try:
        return section_edits.append(item, reason)
    except (UnreadableError, ValidationError):  # an item that ends in open code can be dropped too
        return item.with_body(
            section_edits.as_lines(f"{reason.rstrip()}\n\n", item.newline) + item.body
        )


def _item(call: Call) -> Note:
    note = find_note(call, call.arguments["note"])
    if not claims(call.pack.surfaces[call.options["surface"]], call.relative(note.path), note):
        raise ValidationError.one(
            "not_inbox", f"is not an {call.options['surface']} item", field="note", path=note.path
        )
    return note


def _writer(call: Call, surface: str | None) -> Operation:
    writers = {
        operation.surface or "": operation
        for operation in call.pack.operations.values()
        if operation.kind == "write" and operation.surface != call.options["surface"]
    }
    if surface not in writers:
        problem = (
            f"unknown surface {surface!r}" if surface else "the item suggests no surface; name one"
        )
        raise ValidationError.one(
            "surface", problem + suggestion(surface or "", writers), field="surface"
        )
    return writers[surface]


def _payload(item: Note, heading: str) -> tuple[str, dict[str, Any]]:
    """The item's text, or its fields if it was staged as a map. The payload runs to the end."""
    start = next((h.end for h in item.markdown.headings if h.text == heading), item.body_start)
    text = item.text[start:].strip("\r\n")
    if found := _STRUCTURED.match(text):
        try:
            return text[found.end() :].strip("\r\n"), json.loads(found[1])
        except ValueError as error:
            raise ValidationError.one(
                "payload", f"its payload is not JSON: {error}", path=item.path
            ) from None
    return text, {}


@hookimpl
def notewright_handlers() -> Mapping[str, Any]:
    return {"inbox.promote": promote, "inbox.drop": drop}
