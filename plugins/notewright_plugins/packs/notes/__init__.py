"""Reading, editing and trashing any note."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from notewright.errors import LimitError, UnreadableError, ValidationError
from notewright.markdown import version_of
from notewright.model import Json
from notewright.plugin import (
    Handler,
    ReadCall,
    WriteCall,
    hookimpl,
)
from notewright.plugin import Lookup as Lookup
from notewright.plugin import MarkerCheck as MarkerCheck
from notewright.plugin import Presenter as Presenter
from notewright.plugin import Protection as Protection
from notewright.plugin import VaultFinder as VaultFinder
from notewright_plugins.indexes import linking_notes
from notewright_plugins.packs.notes.frontmatter import set_frontmatter
from notewright_plugins.sections import own_text as sections
from notewright_plugins.sections import section_edits

_LINKING_NOTES_NAMED = 10


def read_note(call: ReadCall, given: Mapping[str, Json]) -> dict[str, Any]:
    note = call.notes.find_note(given["note"])
    try:
        frontmatter = note.properties
    except (UnreadableError, LimitError) as error:
        call.warn(error.code, error.message)
        frontmatter = {}
    if "\r" in note.text and "\n" not in note.text:
        call.warn(
            "line_ends",
            f"{note.path} ends its lines with a lone carriage return, so it reads as one line",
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
                "resolved": call.notes.resolve(link.target, note.path),
                "line": note.line_at(link.start),
                "embed": link.embed,
            }
            for link in note.markdown.links
        ],
    }


def edit_note(call: WriteCall, given: Mapping[str, Json]) -> None:
    arguments = given
    if ("edits" in arguments) == ("content" in arguments) or (
        "edits" in arguments and arguments.keys() & {"heading", "mode"}
    ):
        message = "give either edits, or content with its heading and mode"
        raise ValidationError.one("either", message, field="edits")
    mode, heading = arguments.get("mode", "append"), arguments.get("heading", "").strip()
    if "content" in arguments and not heading and mode == "replace":
        raise ValidationError.one("required", "replace needs a heading", field="heading")
    note = call.notes.find_note(arguments["note"])
    call.subject = note.path
    if "edits" in arguments:
        call.plan.put(sections.apply_edits(note, arguments["edits"]))
        return
    section = sections.find_section(note, heading) if heading else None
    if heading and section is None:
        call.warn("section_added", section_edits.missing_section_warning(note, heading))
        note, section = section_edits.add_section(note, heading)
    if section and section.heading and mode == "replace":
        if sections.subsections_of(note, section.heading):
            call.warn("subsections_kept", f"the subsections of {heading!r} were kept")
        call.plan.put(section_edits.replace_section(note, section, arguments["content"]))
    else:
        call.plan.put(section_edits.append(note, arguments["content"], section))


def trash_note(call: WriteCall, given: Mapping[str, Json]) -> None:
    path = call.notes.find(given["note"])
    if sources := [source for source in linking_notes(call, path) if source != path]:
        more = len(sources) - _LINKING_NOTES_NAMED
        named = ", ".join(sources[:_LINKING_NOTES_NAMED]) + f" and {more} more" * (more > 0)
        call.warn("dead_link", f"links to {path} will break in: {named}")
    call.subject = call.plan.trash(path)


@hookimpl
def notewright_operations() -> Mapping[str, Handler]:
    return {
        "notes.read_note": Handler.reading(read_note),
        "notes.set_frontmatter": Handler.writing(set_frontmatter),
        "notes.edit_note": Handler.writing(edit_note),
        "notes.trash_note": Handler.writing(trash_note),
    }
