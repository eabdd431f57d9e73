"""The path templates that describe where a kind's notes lie."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any

from notewright.markdown import Note, file_name, slug
from notewright.model import format_moment, is_blank, moment_pattern, parse_moment
from notewright_generator.infer.fields import FieldDraft
from notewright_generator.infer.kinds import Kind, grouped
from notewright_generator.infer.survey import folder_of, stem_of

_DAY = "YYYY-MM-DD"
_NAME_LAYOUTS = (_DAY, "GGGG-[W]WW", "YYYY-MM", "YYYY-[Q]Q", "YYYY_MM_DD", "YYYY.MM.DD")
_FOLDER_LAYOUTS = (_DAY, "YYYY", "YYYY-MM", "MM", "MM-MMMM", "MM MMMM", "MMMM")
_DATED = re.compile(r"(\d{4}-\d\d-\d\d)( - |[ _-])(.+)")
_FEWEST_FOR_PATTERN, _MOST_LISTED_FOLDERS, _SAMPLE = 3, 4, 200
# Part of each note's path, by note.
Parts = Sequence[tuple[Note, str]]


def literal(text: str) -> str:
    return re.sub("[{}]", r"\g<0>\g<0>", text)


class Layout:
    """Finds a kind's `paths`, and adds to `fields` those that only a path holds.

    `add` enters a field under a free name. With `is_declared`, even one note is evidence.
    """

    def __init__(
        self,
        kind: Kind,
        fields: Mapping[str, FieldDraft],
        add: Callable[[str, FieldDraft], str],
        *,
        is_declared: bool = False,
    ) -> None:
        self._kind, self._fields, self._add = kind, fields, add
        self._fewest = 1 if is_declared else _FEWEST_FOR_PATTERN
        self._added: dict[str, str] = {}
        self._dates: dict[str, Callable[[Note], Any]] = {
            name: _property(each.key) for name, each in self._usable() if each.is_date
        }
        self.is_periodic = False

    def daily(self, layout: str) -> list[str]:
        """The path of the Daily notes plugin."""
        self.is_periodic = True
        folder = f"{literal(self._kind.folder)}/" * bool(self._kind.folder)
        return [f"{folder}{_date_slot(self._own_date(), layout)}.md"]

    def paths(self) -> list[str]:
        """The commonest first, since a new note takes the first whose fields it has."""
        kind = self._kind
        names = self._names([(note, stem_of(note)) for note in kind.notes])
        counts = Counter(map(folder_of, kind.notes))
        tops = grouped(kind.notes, lambda note: self._top(note, len(counts)))
        depths = [
            (top, notes)
            for top, under in tops.items()
            for notes in grouped(under, lambda note: note.path.count("/")).values()
        ]
        depths.sort(key=lambda each: -len(each[1]))
        folders = [self._folder(top, notes) for top, notes in depths]
        # A folder that takes an optional field must be tried before the one that needs none.
        folders.sort(key=lambda folder: "{subfolder" not in folder or not kind.folder)
        return list(dict.fromkeys(f"{folder}{name}.md" for name in names for folder in folders))

    def _top(self, note: Note, folder_count: int) -> str:
        """The part of the note's folder that a template spells out."""
        if self._kind.key is None:
            return self._kind.folder
        is_few = folder_count <= _MOST_LISTED_FOLDERS or self._kind.only_checks
        return folder_of(note) if is_few else folder_of(note).partition("/")[0]

    def _folder(self, top: str, notes: Sequence[Note]) -> str:
        pieces = [literal(top)] * bool(top)
        first = len(top.split("/")) if top else 0
        for depth in range(first, notes[0].path.count("/")):
            parts = [(note, note.path.split("/")[depth]) for note in notes]
            is_fixed = len({text for _, text in parts}) == 1
            own = f"subfolder{f'_{depth - first + 1}' * (depth > first)}"
            pieces.append(
                self._date_folder(parts)
                or self._property_slot(parts)
                or (literal(parts[0][1]) if is_fixed else f"{{{self._own(own, {})}}}")
            )
        return "".join(f"{piece}/" for piece in pieces)

    def _names(self, stems: Parts) -> list[str]:
        """A kind that is known by a property has notes of any name, so it gets a second one."""
        if self._kind.only_checks:
            return [self._title(stems)]
        for layout in _NAME_LAYOUTS:
            if self._holds(stems, _is_date_in(layout)):
                self.is_periodic = True
                slot = _date_slot(self._date_of(stems, layout), layout)
                return [slot, *self._other_names(stems, _is_date_in(layout))]
        if not self._holds(stems, lambda _, text: _DATED.fullmatch(text)):
            return [self._title(stems)]
        dated = [(note, found) for note, text in stems if (found := _DATED.fullmatch(text))]
        gap = Counter(found[2] for _, found in dated).most_common(1)[0][0]
        date = self._date_of([(note, found[1]) for note, found in dated], _DAY)
        rest = self._title([(note, found[3]) for note, found in dated])
        others = self._other_names(
            stems, lambda _, t: _DATED.fullmatch(t) and t[10:].startswith(gap)
        )
        return [f"{{{date}}}{gap}{rest}", *others]

    def _other_names(self, stems: Parts, fits: Callable[[Note, str], Any]) -> list[str]:
        others = [each for each in stems if not fits(*each)] if self._kind.key else []
        return [self._title(others)] if others else []

    def _title(self, parts: Parts) -> str:
        if slot := self._property_slot(parts):
            return slot
        is_slug = self._holds(parts, lambda _, text: text == slug(text))
        ending = "|slug" * (is_slug and any("-" in text for _, text in parts))
        stored = self._fields.get("title")
        if stored is None or stored.keywords.get("stored") is False:
            return f"{{{self._own('title', {})}{ending}}}"
        return f"{{{self._own('file_name', {'default_from': '{title}'})}{ending}}}"

    def _property_slot(self, parts: Parts) -> str | None:
        has_hyphens = any("-" in text for _, text in parts)
        forms = [("|slug", slug), ("", file_name)]
        for name, each in self._usable():
            if each.keywords.get("type") == "string" and each.keywords.get("format") is None:
                for ending, form in forms if has_hyphens or self._fewest == 1 else forms[::-1]:
                    if self._holds(parts, _spells(_property(each.key), form)):
                        return f"{{{name}{ending}}}"
        return None

    def _date_folder(self, parts: Parts) -> str | None:
        for layout in _FOLDER_LAYOUTS:
            # A folder of another form would leave its notes unclaimed.
            pattern = re.compile(moment_pattern(layout), re.IGNORECASE)
            for name, read in self._dates.items():
                if self._holds(parts, _spells(read, _formatter(layout))) and all(
                    pattern.fullmatch(text) for _, text in parts
                ):
                    return _date_slot(name, layout)
        return None

    def _date_of(self, parts: Parts, layout: str) -> str:
        """The field for the date that `parts` spell: a property that agrees, or one of its own."""
        for name, read in self._dates.items():
            if self._holds(parts, _spells(read, _formatter(layout))):
                return name
        moments = {note.path: parse_moment(text, layout) for note, text in parts}
        name = self._own_date()
        self._dates = {name: lambda note: moments.get(note.path), **self._dates}
        return name

    def _own_date(self) -> str:
        return self._own("date", {"format": "date", "default": "today"})

    def _own(self, wish: str, keywords: Mapping[str, Any]) -> str:
        if wish not in self._added:
            draft = FieldDraft(wish, {"type": "string", **keywords, "stored": False})
            draft.remark = "read from the path"
            self._added[wish] = self._add(wish, draft)
        return self._added[wish]

    def _usable(self) -> list[tuple[str, FieldDraft]]:
        """A path makes its fields required, so it can only use those that are."""
        return [
            (name, each)
            for name, each in self._fields.items()
            if each.keywords.get("stored") is not False
            and each.keywords.get("stamp") != "updated"
            and each.key != self._kind.key
            and (each.required or self._all_have(each.key))
        ]

    def _all_have(self, key: str) -> bool:
        return not any(is_blank(note.properties.get(key)) for note in self._kind.notes)

    def _holds(self, parts: Parts, test: Callable[[Note, str], Any]) -> bool:
        sample = parts[:: 1 + len(parts) // _SAMPLE]
        passed = sum(bool(test(*each)) for each in sample)
        return len(parts) >= self._fewest and passed >= len(sample) * 0.9


def _property(key: str) -> Callable[[Note], Any]:
    return lambda note: note.properties.get(key)


def _spells(read: Callable[[Note], Any], form: Callable[[str], str]) -> Callable[[Note, str], bool]:
    def test(note: Note, text: str) -> bool:
        value = read(note)
        value = value.isoformat() if isinstance(value, datetime) else value
        return isinstance(value, str) and form(value) == text

    return test


def _formatter(layout: str) -> Callable[[str], str]:
    def formatted(text: str) -> str:
        try:
            return format_moment(datetime.fromisoformat(text), layout)
        except ValueError:
            return ""

    return formatted


def _is_date_in(layout: str) -> Callable[[Note, str], Any]:
    return lambda _, text: parse_moment(text, layout)


def _date_slot(name: str, layout: str) -> str:
    return f"{{{name}}}" if layout == _DAY else f"{{{name}:{layout}}}"
