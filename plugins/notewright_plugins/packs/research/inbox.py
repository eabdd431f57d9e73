"""Deciding on an inbox item: promote it to a surface, or drop it with a reason."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from notewright.errors import UnreadableError, ValidationError, suggestion
from notewright.markdown import Note
from notewright.model import (
    Json,
    Operation,
    claims,
    join,
    property_fields,
    render_body,
    with_computed,
)
from notewright.plugin import Handler, WriteCall, hookimpl
from notewright.results import WriteResult
from notewright_plugins.sections import section_edits

_STRUCTURED = re.compile(r"```json\s(\{.*\})\s+```", re.DOTALL)


def promote(call: WriteCall, given: Mapping[str, Json]) -> dict[str, Any]:
    """Write the item through its target's own writer, and remove it, in one plan."""
    item = _item(call)
    staged = property_fields(call.pack.surfaces[call.options["surface"]], item)
    writer = _writer(call, given.get("surface") or staged.get("suggested_surface"))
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
    arguments = {**carried, body_argument: text or None, **payload, **given.get("fields", {})}
    result = call.vault.run(call.pack, writer.name, arguments)
    call.subject = result.path
    if text:
        _keep_text(call, writer, result, text, was_given=arguments[body_argument] == text)
    call.plan.remove(item.path)
    return {"promoted": item.path, "surface": writer.surface}


def drop(call: WriteCall, given: Mapping[str, Json]) -> dict[str, Any]:
    """Move the item out of sight, for good, with the reason at its end."""
    item = _item(call)
    below_inbox = call.relative(item.path).partition("/")[2]
    target = call.notes.free_path(
        join(call.base, f"{call.options['folder']}/{below_inbox}"), hidden=True
    )
    reason = render_body(call.options["entry"], {**call.template_values, **given})
    call.plan.move(item.path, target)
    call.plan.put(_with_reason(Note(target, item.text), reason))
    call.subject = target
    return {"dropped": item.path}


def _keep_text(
    call: WriteCall, writer: Operation, result: WriteResult, text: str, *, was_given: bool
) -> None:
    """Append the item's text unless the write took it: a merge keeps the target's own body."""
    written = call.notes.note(result.path or "")
    if written is None or " ".join(text.split()) in " ".join(written.body.split()):
        return
    # An append may put the text in two places, and a gate may rewrite it.
    is_unused = any(warning.code in ("body_unused", "exists") for warning in result.warnings)
    if was_given and not is_unused:
        return
    call.withdraw_warnings("body_unused")
    surface = call.pack.surfaces[writer.surface or ""]
    extended = section_edits.append(written, text)
    extended = with_computed(surface, call.relative(written.path), extended, call.template_values)
    call.plan.put(extended, "granted" if result.action == "created" else "edit", surface=surface)


def _with_reason(item: Note, reason: str) -> Note:
    try:
        return section_edits.append(item, reason)
    except (UnreadableError, ValidationError):  # an item that ends in open code can be dropped too
        return item.with_body(
            section_edits.as_lines(f"{reason.rstrip()}\n\n", item.newline) + item.body
        )


def _item(call: WriteCall) -> Note:
    note = call.notes.find_note(call.given["note"])
    if not claims(call.pack.surfaces[call.options["surface"]], call.relative(note.path), note):
        raise ValidationError.one(
            "not_inbox", f"is not an {call.options['surface']} item", field="note", path=note.path
        )
    return note


def _writer(call: WriteCall, surface: str | None) -> Operation:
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
def notewright_operations() -> Mapping[str, Handler]:
    return {"inbox.promote": Handler.writing(promote), "inbox.drop": Handler.writing(drop)}
