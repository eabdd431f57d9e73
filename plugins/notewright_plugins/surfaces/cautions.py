"""Warnings of properties that can be stored, but will not be taken as they were meant."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from notewright.markdown import Note, fold, is_tag_name
from notewright.model import Surface, as_text, other_spelling
from notewright.plugin import ReadCall


def warn_of_properties(call: ReadCall, note: Note, updates: Mapping[str, object]) -> None:
    """Give the warnings about properties that are about to be set in `note`."""
    for warning in spelling_warnings(note, updates):
        call.warn("letter_case", warning)
    for warning in tag_warnings(updates):
        call.warn("not_a_tag", warning)


def spelling_warnings(note: Note, keys: Iterable[str]) -> Iterator[str]:
    """`Rating` is never taken for `rating`, and never passed over in silence."""
    for key in dict.fromkeys(keys):
        other = other_spelling(note, key)
        if other:
            yield f"{note.path} has {other}, which is not the same as {key}"


def surface_warnings(surface: Surface, note: Note) -> Iterator[str]:
    """The spelling warnings for all the properties that `surface` reads."""
    stored = [field.key for field in surface.fields if field.stored]
    return spelling_warnings(note, [*surface.match, *stored])


def tag_warnings(updates: Mapping[str, object]) -> Iterator[str]:
    """One for each value of the `tags` property that cannot be a tag."""
    for key, value in updates.items():
        if fold(key) != "tags":
            continue
        for item in value if isinstance(value, list) else [value]:
            is_tag = isinstance(item, str) and is_tag_name(item.strip().removeprefix("#"))
            if item is not None and not is_tag:
                yield (
                    f'"{as_text(item)}" cannot be a tag in Obsidian '
                    "(use letters, digits, _, - and /, and not digits alone)"
                )
