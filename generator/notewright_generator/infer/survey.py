"""Reading a vault once: its notes' properties, its templates, and what cannot be read."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from notewright.errors import Fault, NotewrightError, NotFoundError
from notewright.markdown import Note
from notewright.model import is_blank, is_note
from notewright.plugin import Notes

_PLACEHOLDER = re.compile(r"\{\{([^{}\n]*)\}\}|<%(?:(?!%>|<%)[^\n])*+%>")
_TEMPLATE_FOLDER = re.compile(r"(?:^|/)[\W\d_]{0,8}templates/", re.IGNORECASE)
_PROGRESS_EVERY = 500
# What stands in a template's properties for a placeholder, which is no YAML.
DATE_PLACEHOLDER, _OTHER_PLACEHOLDER = "1111-11-11", "notewright0other"


@dataclass(frozen=True)
class Template:
    """`is_plain` is false if only Templater, inside Obsidian, can fill it."""

    note: Note
    is_plain: bool

    @property
    def offered(self) -> dict[str, Any]:
        """Its properties. One whose value is only known when it is filled in is None."""
        properties = self.note.properties.items()
        return {key: None if _OTHER_PLACEHOLDER in str(v) else v for key, v in properties}


@dataclass
class Survey:
    """Each of `notes` is cut off after its frontmatter."""

    view: Notes
    notes: list[Note] = field(default_factory=list)
    templates: list[Template] = field(default_factory=list)
    unreadable: list[Fault] = field(default_factory=list)


def folder_of(note: Note) -> str:
    return note.path.rpartition("/")[0]


def stem_of(note: Note) -> str:
    return note.path.rpartition("/")[2][:-3]


def usual_keys(notes: Sequence[Note]) -> set[str]:
    """The properties that at least half of `notes` fill in."""
    counts = Counter(k for note in notes for k, v in note.properties.items() if not is_blank(v))
    return {key for key, count in counts.items() if count * 2 >= len(notes)}


def survey_vault(
    view: Notes, folders: Sequence[str], progress: Callable[[str, int, int], None] | None
) -> Survey:
    """Of the notes under `folders`, or of all. Templates are taken from the whole vault."""
    survey = Survey(view)
    starts = tuple(f"{_existing(view, folder)}/".lstrip("/") for folder in folders) or ("",)
    everything = [path for path in view.walk() + view.stubbed() if is_note(path)]
    templates = {path for path in everything if _is_template(view, path)}
    paths = [path for path in everything if path in templates or path.startswith(starts)]
    for done, (path, data) in enumerate(view.read_many(paths), 1):
        try:
            if isinstance(data, NotewrightError):
                raise data
            note = Note.from_bytes(path, data)
            if path in templates:
                survey.templates.append(_template(note))
            else:
                head = Note(path, note.text[: note.body_start])
                head.properties  # noqa: B018 - raises if the frontmatter is broken
                survey.notes.append(head)
        except NotewrightError as error:
            faults = error.details or [Fault(error.code, error.message)]
            if path not in templates or error is data:  # a template need not be a sound note
                survey.unreadable += (replace(fault, path=path) for fault in faults)
        if progress and (done % _PROGRESS_EVERY == 0 or done == len(paths)):
            progress("reading", done, len(paths))
    return survey


def _existing(view: Notes, folder: str) -> str:
    located = view.locate(folder)
    if located and view.kind_of(located) != "folder":
        raise NotFoundError(
            f"the vault has no folder {folder!r}", hint="Name it from the vault's root."
        )
    return located


def _is_template(view: Notes, path: str) -> bool:
    """Where the settings name no template folder, one is known by its name."""
    return view.is_template(path) if view.template_folders else bool(_TEMPLATE_FOLDER.search(path))


def _template(note: Note) -> Template:
    def stand_in(found: re.Match[str]) -> str:
        is_date = (found[1] or "").strip().lower() in ("date", "date:yyyy-mm-dd")
        return DATE_PLACEHOLDER if is_date else _OTHER_PLACEHOLDER

    filled = Note(note.path, _PLACEHOLDER.sub(stand_in, note.text[: note.body_start]))
    filled.properties  # noqa: B018 - a template that is no YAML even so is of no use
    fillable = re.compile(r"(?:date|time|title) *(?::.*)?", re.IGNORECASE)
    inner = (found[1] or "" for found in _PLACEHOLDER.finditer(note.text))
    is_plain = "<%" not in note.text and all(fillable.fullmatch(each.strip()) for each in inner)
    return Template(filled, is_plain)
