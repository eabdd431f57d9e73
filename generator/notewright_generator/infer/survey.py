"""Reading a vault once: its notes' properties, its templates, and what cannot be read."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from notewright.errors import Fault, NotewrightError, NotFoundError
from notewright.markdown import Note
from notewright.model import JsonObject, is_blank, is_note
from notewright.plugin import Notes
from notewright_generator.faults import faults_at

_PLACEHOLDER = re.compile(r"\{\{([^{}\n]*)\}\}|<%(?:(?!%>|<%)[^\n])*+%>")
# What the core Templates plugin fills in, and so can we.
_FILLABLE = re.compile(r"(?:date|time|title) *(?::.*)?", re.IGNORECASE)
_TEMPLATE_FOLDER = re.compile(r"(?:^|/)[\W\d_]{0,8}templates/", re.IGNORECASE)
_PROGRESS_EVERY = 500
# What stands in a template's properties for a placeholder, which is no YAML.
DATE_PLACEHOLDER = "1111-11-11"
_OTHER_PLACEHOLDER = "notewright0other"


@dataclass(frozen=True)
class Template:
    """`is_plain` is false if only Templater, inside Obsidian, can fill it."""

    note: Note
    is_plain: bool

    @property
    def offered(self) -> JsonObject:
        """Its properties. One whose value is only known when it is filled in is None."""
        offered = {}
        for key, value in self.note.properties.items():
            offered[key] = None if _OTHER_PLACEHOLDER in str(value) else value
        return offered


@dataclass
class Survey:
    """Each of `notes` is cut off after its frontmatter."""

    view: Notes
    notes: list[Note] = field(default_factory=list)
    templates: list[Template] = field(default_factory=list)
    unreadable: list[Fault] = field(default_factory=list)


def usual_keys(notes: Sequence[Note]) -> set[str]:
    """The properties that at least half of `notes` fill in."""
    counts: Counter[str] = Counter()
    for note in notes:
        counts.update(key for key, value in note.properties.items() if not is_blank(value))
    return {key for key, count in counts.items() if count * 2 >= len(notes)}


def survey_vault(
    view: Notes, folders: Sequence[str], progress: Callable[[str, int, int], None] | None
) -> Survey:
    """Of the notes under `folders`, or of all. Templates are taken from the whole vault."""
    survey = Survey(view)
    starts = tuple(_start_of_paths(view, folder) for folder in folders or [""])
    everything = [path for path in view.walk() + view.stubbed() if is_note(path)]
    templates = {path for path in everything if _is_template(view, path)}
    paths = [path for path in everything if path in templates or path.startswith(starts)]
    for done, (path, data) in enumerate(view.read_many(paths), 1):
        if isinstance(data, NotewrightError):
            survey.unreadable += faults_at(path, data)
        elif path in templates:
            with suppress(NotewrightError):  # a template need not be a sound note
                survey.templates.append(_template(Note.from_bytes(path, data)))
        else:
            _add_note(survey, path, data)
        if progress and (done % _PROGRESS_EVERY == 0 or done == len(paths)):
            progress("reading", done, len(paths))
    return survey


def _add_note(survey: Survey, path: str, data: bytes) -> None:
    try:
        note = Note.from_bytes(path, data)
        survey.notes.append(_parsed(path, note.text[: note.body_start]))
    except NotewrightError as error:
        survey.unreadable += faults_at(path, error)


def _parsed(path: str, frontmatter: str) -> Note:
    note = Note(path, frontmatter)
    note.properties  # noqa: B018 - raises if the frontmatter is broken
    return note


def _start_of_paths(view: Notes, folder: str) -> str:
    """What the path of each note under `folder` starts with."""
    located = view.locate(folder)
    if located and view.kind_of(located) != "folder":
        raise NotFoundError(
            f"the vault has no folder {folder!r}", hint="Name it from the vault's root."
        )
    return f"{located}/" if located else ""


def _is_template(view: Notes, path: str) -> bool:
    """Where the settings name no template folder, one is known by its name."""
    return view.is_template(path) if view.template_folders else bool(_TEMPLATE_FOLDER.search(path))


def _template(note: Note) -> Template:
    def stand_in(found: re.Match[str]) -> str:
        is_date = (found[1] or "").strip().lower() in ("date", "date:yyyy-mm-dd")
        return DATE_PLACEHOLDER if is_date else _OTHER_PLACEHOLDER

    filled = _parsed(note.path, _PLACEHOLDER.sub(stand_in, note.text[: note.body_start]))
    placeholders = _PLACEHOLDER.findall(note.text)
    can_be_filled = all(_FILLABLE.fullmatch(inner.strip()) for inner in placeholders)
    return Template(filled, is_plain=can_be_filled and "<%" not in note.text)
