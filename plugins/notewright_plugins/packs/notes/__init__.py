"""Reading, editing and trashing any note."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from notewright._engine.call import Call
from notewright._storage.addresses import find_note, find_path, free_path
from notewright.errors import LimitError, UnreadableError, ValidationError
from notewright.markdown import version_of
from notewright.plugin import hookimpl
from notewright_plugins.indexes import linking_notes
from notewright_plugins.packs.notes.frontmatter import set_frontmatter
from notewright_plugins.sections import own_text as sections
from notewright_plugins.sections import section_edits

_LINKING_NOTES_NAMED = 10


def read_note(call: Call) -> dict[str, Any]:
    note = find_note(call, call.arguments["note"])
    try:
        frontmatter = note.properties
    except (UnreadableError, LimitError) as error:
        call.warn(error.message)
        frontmatter = {}
    if "\r" in note.text and "\n" not in note.text:
        call.warn(
            f"{note.path} ends its lines with a lone carriage return, so it reads as one line"
        )
    return {
        "path": note.path,
        "frontmatter": frontmatter,
        "body": note.body,
        "version": version_of(note.text.encode()),
        "tags": list(dict.fromkeys(note.markdown.tags)),
        "links": [
            {
                "target": link.target,
                "resolved": call.plan.resolve(link.target, note.path),
                "line": note.line_at(link.start),
                "embed": link.embed,
            }
            for link in note.markdown.links
        ],
    }


def edit_note(call: Call) -> None:
    arguments = call.arguments
    if ("edits" in arguments) == ("content" in arguments) or (
        "edits" in arguments and arguments.keys() & {"heading", "mode"}
    ):
        message = "give either edits, or content with its heading and mode"
        raise ValidationError.one("either", message, field="edits")
    mode, heading = arguments.get("mode", "append"), arguments.get("heading", "").strip()
    if "content" in arguments and not heading and mode == "replace":
        raise ValidationError.one("required", "replace needs a heading", field="heading")
    note = find_note(call, arguments["note"])
    call.subject = note.path
    if "edits" in arguments:
        call.plan.put(sections.apply_edits(note, arguments["edits"]))
        return
    section = sections.find_section(note, heading) if heading else None
    if heading and section is None:
        call.warn(section_edits.missing_section_warning(note, heading))
        note, section = section_edits.add_section(note, heading)
    if section and section.heading and mode == "replace":
        if sections.subsections_of(note, section.heading):
            call.warn(f"the subsections of {heading!r} were kept")
        call.plan.put(section_edits.replace_section(note, section, arguments["content"]))
    else:
        call.plan.put(section_edits.append(note, arguments["content"], section))


def trash_note(call: Call) -> None:
    path = find_path(call, call.arguments["note"])
    if sources := [source for source in linking_notes(call, path) if source != path]:
        more = len(sources) - _LINKING_NOTES_NAMED
        named = ", ".join(sources[:_LINKING_NOTES_NAMED]) + f" and {more} more" * (more > 0)
        call.warn(f"links to {path} will break in: {named}")
    call.subject = free_path(call, f".trash/{path.rpartition('/')[2]}", " {n}", hidden=True)
    call.plan.move(path, call.subject)


@hookimpl
def notewright_handlers() -> Mapping[str, Any]:
    return {
        "notes.read_note": read_note,
        "notes.set_frontmatter": set_frontmatter,
        "notes.edit_note": edit_note,
        "notes.trash_note": trash_note,
    }
