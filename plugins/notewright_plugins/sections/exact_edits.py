"""Replacing exact text in a note's body."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from notewright.errors import AmbiguousError, Fault, NotFoundError
from notewright.markdown import Note, with_newlines

_LISTED_PLACES = 20


def spliced(note: Note, start: int, end: int, text: str) -> Note:
    """`note` with `text` in place of that range of its body."""
    return note.with_body(note.text[note.body_start : start] + text + note.text[end:])


def apply_edits(note: Note, edits: Sequence[Mapping[str, str]]) -> Note:
    """Replace each `old`, which must occur once in the body, with its `new`, in order."""
    faults = []
    for index, edit in enumerate(edits):
        old = edit["old"]
        if old not in note.body or (old.startswith("\n") and note.newline != "\n"):
            old = with_newlines(old, note.newline)
        places = _places(note.text, old, note.body_start)
        if len(places) == 1:
            new = with_newlines(edit["new"], note.newline)
            note = spliced(note, places[0], places[0] + len(old), new)
        else:
            faults += _faults(note, f"edits[{index}].old", places)
    if any(fault.code == "not_found" for fault in faults):
        raise NotFoundError.of(faults, hint="Read the note again and copy the text exactly.")
    if faults:
        raise AmbiguousError.of(faults, hint="Quote more of the text around it.")
    return note


def _faults(note: Note, field: str, places: list[int]) -> list[Fault]:
    """Why an edit cannot be made, whose text was found at none or several `places`."""
    if not places:
        return [Fault("not_found", f"{field} is not in the body", field, note.path)]
    message = f"{field} occurs more than once"
    lines = sorted({note.line_at(place) for place in places})
    return [Fault("ambiguous", message, field, note.path, line) for line in lines]


def _places(text: str, old: str, start: int) -> list[int]:
    places: list[int] = []
    place = text.find(old, start)
    while place >= 0 and len(places) < _LISTED_PLACES:
        places.append(place)
        place = text.find(old, place + 1)
    return places
