"""The body of a surface's note: new, replaced, patched or appended to."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Any

from notewright.errors import NotFoundError
from notewright.markdown import Note, set_properties, with_newlines
from notewright.model import format_moment, is_note, path_fields, render_body, render_text
from notewright_plugins.sections import own_text as sections
from notewright_plugins.sections import section_edits

if TYPE_CHECKING:
    from notewright.model import Surface
    from notewright.plugin import ReadCall

_PLACEHOLDER = re.compile(r"\{\{ *(date|time|title) *(?::([^{}\n]*))?\}\}", re.IGNORECASE)
_SLOT = re.compile(r"\{[^{}]*\}")
_TITLE_STAND_IN = "notewright0title"


def starting_note(call: ReadCall, surface: Surface, path: str, values: Mapping[str, Any]) -> Note:
    """An empty note, or the vault's own template with Obsidian's placeholders filled."""
    name = render_text(surface.body.start_from or "", values)
    if not name:
        return Note(path, "")
    template = call.notes.note(call.locate(name if is_note(name) else f"{name}.md", hidden=True))
    if template is None:
        raise NotFoundError(
            f"a new {surface.name} starts from the template {name}, which is not in the vault"
        )
    now = call.now
    dates = [values[f.name] for f in path_fields(surface) if f.is_date and values.get(f.name)]
    moment = datetime.combine(datetime.fromisoformat(dates[0]), now.time()) if dates else now
    return filled_template(call, template, path, moment)


def filled_template(call: ReadCall, template: Note, path: str, moment: datetime) -> Note:
    title = path.rpartition("/")[2].removesuffix(".md")
    settings = call.notes.app_settings("templates.json")
    layouts = {
        "date": settings.get("dateFormat") or "YYYY-MM-DD",
        "time": settings.get("timeFormat") or "HH:mm",
    }

    def fill(text: str, title: str) -> str:
        return _PLACEHOLDER.sub(
            lambda found: (
                title
                if (kind := found[1].lower()) == "title"
                else format_moment(moment, (found[2] or str(layouts[kind])).strip())
            ),
            text,
        )

    if "<%" in template.text:
        call.warn("templater", f"{template.path} has Templater tags, which only Obsidian can run")
    # A title may mean something to YAML, so it goes into properties as a value, not as source.
    head = fill(template.text[: template.body_start], _TITLE_STAND_IN)
    note = Note(template.path, head + fill(template.body, title))
    titled = {key: _titled(value, title) for key, value in note.properties.items() if value}
    return Note(path, set_properties(note, titled).text)


def _titled(value: Any, title: str) -> Any:
    if isinstance(value, list):
        return [_titled(item, title) for item in value]
    if isinstance(value, dict):
        return {key: _titled(item, title) for key, item in value.items()}
    return value.replace(_TITLE_STAND_IN, title) if isinstance(value, str) else value


def first_body(surface: Surface, note: Note, values: Mapping[str, Any], policy: str) -> Note:
    """The body of a new note, after whatever its template from the vault gave it."""
    body = surface.body
    if body.template is not None:
        holds_text = "{body" in body.template
        note = section_edits.append(note, _framed(body.template, values))
        if holds_text:
            return note
    if note.body.strip() or body.heading or (body.entry and policy == "append"):
        return appended(surface, note, values)
    return note.with_body(note.body + _text(note, values))


def replaced(surface: Surface, note: Note, values: Mapping[str, Any]) -> Note:
    """With a `heading`, only that section is the surface's to replace."""
    if surface.body.heading:
        note, section = _section(surface.body.heading, note, values)
        return section_edits.replace_section(note, section, values["body"])
    template = surface.body.template
    if template is None:
        return section_edits.replace_body(note, _text(note, values))
    fresh = note.with_body(with_newlines(_framed(template, values), note.newline))
    if "{body" not in template:
        fresh = appended(surface, fresh, values)
    return section_edits.replace_body(note, fresh.body, _comments_of(template))


def _comments_of(template: str) -> list[re.Pattern[str]]:
    """The comments that end a template, whatever values an earlier write put in them."""
    frame = Note("", f"\n{template}")
    patterns = []
    for aside in sections.whole_body(frame).trailing:
        fixed_parts = _SLOT.split(aside.source(frame).strip())
        # One with no words of its own could not be told from a person's.
        if aside.kind == "comment" and re.search(r"\w", "".join(fixed_parts)):
            patterns.append(re.compile(".*".join(map(re.escape, fixed_parts))))
    return patterns


def appended(surface: Surface, note: Note, values: Mapping[str, Any]) -> Note:
    content = render_body(surface.body.entry, values) if surface.body.entry else values.get("body")
    if not (content or "").strip():
        return note
    section = None
    if surface.body.heading:
        note, section = _section(surface.body.heading, note, values)
    return section_edits.append(note, content or "", section)


def _framed(template: str, values: Mapping[str, Any]) -> str:
    """A body that was read back has the template's own blocks around it: they are written once."""
    head, slot, tail = template.partition("\n\n{body}\n")
    if not (slot and values.get("body")):
        return render_body(template, values)
    text = values["body"].replace("\r\n", "\n").strip("\n") + "\n"
    whole = text
    for block in render_body(head, values).strip("\n").split("\n\n"):
        rest = text.removeprefix(f"{block}\n")
        if rest != text and (block.startswith("#") or rest.startswith("\n")):
            text = rest.lstrip("\n")
    trailing = ""
    if ending := render_body(tail, values):
        text, trailing = _split_at_ending(text, ending)
    return render_body(template, values if text == whole else {**values, "body": text}) + trailing


def _split_at_ending(text: str, ending: str) -> tuple[str, str]:
    """What is above the template's `ending`, and the footnotes or data that were put below it."""
    above, found, below = text.rpartition(f"\n{ending}")
    rest = sections.whole_body(Note("", f"\n{below}"))
    return (above, below) if found and rest.start == rest.end else (text, "")


def _section(heading: str, note: Note, values: Mapping[str, Any]) -> tuple[Note, sections.Section]:
    address = render_text(heading, values) or heading
    section = sections.find_section(note, address)
    if section:
        return note, section
    # A `#` in a value is text. Only the spec's own names a parent to add.
    return section_edits.add_section(note, address, adds_parents="#" in heading.lstrip("# "))


def _text(note: Note, values: Mapping[str, Any]) -> str:
    text: str = values.get("body") or ""
    if note.newline == "\n" and not note.body:  # nothing to follow: the caller's line ends stay
        return text if not text or text.endswith("\n") else text + "\n"
    return section_edits.as_lines(text, note.newline)
