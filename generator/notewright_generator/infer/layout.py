"""The path templates that describe where a kind's notes lie."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from itertools import product

from notewright.markdown import Note, file_name, slug
from notewright.model import (
    JsonObject,
    format_moment,
    is_blank,
    join_path,
    moment_pattern,
    parse_moment,
    stem_of,
)
from notewright_generator.infer.fields import FieldDraft
from notewright_generator.infer.kinds import Kind, by_folder, grouped, top_folder
from notewright_generator.spec.scope import literal

_DAY = "YYYY-MM-DD"
_NAME_LAYOUTS = (_DAY, "GGGG-[W]WW", "YYYY-MM", "YYYY-[Q]Q", "YYYY_MM_DD", "YYYY.MM.DD")
_FOLDER_LAYOUTS = (_DAY, "YYYY", "YYYY-MM", "MM", "MM-MMMM", "MM MMMM", "MMMM")
_DATED = re.compile(r"(?P<date>\d{4}-\d\d-\d\d)(?P<gap> - |[ _-])(?P<rest>.+)")
_FEWEST_FOR_PATTERN = 3
_MOST_LISTED_FOLDERS = 4
_SAMPLE = 200
# The share of notes that must follow a pattern.
_USUAL_SHARE = 0.9

# Part of each note's path, by note.
_Parts = Sequence[tuple[Note, str]]
# Whether a note and its part follow a pattern.
_Test = Callable[[Note, str], bool]
# A field's value in a note.
_Reader = Callable[[Note], object]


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
        self._kind = kind
        self._fields = fields
        self._add = add
        self._is_declared = is_declared
        self._added: dict[str, str] = {}
        self._dates: dict[str, _Reader] = {}
        for name, field in self._usable().items():
            if field.is_date:
                self._dates[name] = _property(field.key)
        self.is_periodic = False

    def daily(self, layout: str) -> list[str]:
        """The path of the Daily notes plugin."""
        self.is_periodic = True
        name = _date_slot(self._own_date(), layout)
        return [join_path(literal(self._kind.folder), f"{name}.md")]

    def paths(self) -> list[str]:
        """The commonest first, since a new note takes the first whose fields it has."""
        names = self._names([(note, stem_of(note.path)) for note in self._kind.notes])
        paths = [
            join_path(folder, f"{name}.md") for name, folder in product(names, self._folders())
        ]
        return list(dict.fromkeys(paths))

    def _folders(self) -> list[str]:
        groups = []
        for top, under in self._by_top().items():
            for notes in grouped(under, lambda note: note.path.count("/")).values():
                groups.append((top, notes))
        groups.sort(key=lambda group: -len(group[1]))
        folders = [self._folder(top, notes) for top, notes in groups]
        if self._kind.folder:
            # A folder that takes an optional field must be tried before the one that needs none.
            folders.sort(key=lambda folder: "{subfolder" not in folder)
        return folders

    def _by_top(self) -> dict[str, list[Note]]:
        """The notes, by the part of their folder that a template spells out."""
        kind = self._kind
        if kind.key is None:
            return grouped(kind.notes, lambda _: kind.folder)
        folders = by_folder(kind.notes)
        if len(folders) <= _MOST_LISTED_FOLDERS or kind.only_checks:
            return folders
        return grouped(kind.notes, top_folder)

    def _folder(self, top: str, notes: Sequence[Note]) -> str:
        """For notes that all lie equally deep under `top`."""
        template = literal(top)
        first = len(top.split("/")) if top else 0
        for depth in range(first, notes[0].path.count("/")):
            parts = [(note, note.path.split("/")[depth]) for note in notes]
            piece = self._date_folder(parts) or self._property_slot(parts)
            template = join_path(template, piece or self._subfolder(parts, level=depth - first + 1))
        return template

    def _subfolder(self, parts: _Parts, level: int) -> str:
        names = {text for _, text in parts}
        if len(names) == 1:
            return literal(names.pop())
        wish = "subfolder" if level == 1 else f"subfolder_{level}"
        return _slot(self._own(wish, {}))

    def _names(self, stems: _Parts) -> list[str]:
        """A kind that is known by a property has notes of any name, so it gets a second one."""
        if self._kind.only_checks:
            return [self._title(stems)]
        for layout in _NAME_LAYOUTS:
            if self._holds(stems, _is_date_in(layout)):
                self.is_periodic = True
                slot = _date_slot(self._date_of(stems, layout), layout)
                return [slot, *self._other_names(stems, _is_date_in(layout))]
        if self._holds(stems, _starts_with_date("")):
            return self._dated_names(stems)
        return [self._title(stems)]

    def _dated_names(self, stems: _Parts) -> list[str]:
        """For names such as `2031-01-09 Talk`."""
        dates, rests = [], []
        gaps: Counter[str] = Counter()
        for note, text in stems:
            if found := _DATED.fullmatch(text):
                dates.append((note, found["date"]))
                rests.append((note, found["rest"]))
                gaps[found["gap"]] += 1
        gap = gaps.most_common(1)[0][0]
        name = _slot(self._date_of(dates, _DAY)) + gap + self._title(rests)
        return [name, *self._other_names(stems, _starts_with_date(gap))]

    def _other_names(self, stems: _Parts, fits: _Test) -> list[str]:
        if not self._kind.key:
            return []
        others = [(note, text) for note, text in stems if not fits(note, text)]
        return [self._title(others)] if others else []

    def _title(self, parts: _Parts) -> str:
        if slot := self._property_slot(parts):
            return slot
        title = self._fields.get("title")
        if title and title.is_stored:
            name = self._own("file_name", {"default_from": "{title}"})
        else:
            name = self._own("title", {})
        is_slug = _has_hyphens(parts) and self._holds(parts, lambda _, text: text == slug(text))
        return _slot(name, "|slug" if is_slug else "")

    def _property_slot(self, parts: _Parts) -> str | None:
        forms = [("", file_name), ("|slug", slug)]
        if _has_hyphens(parts) or self._is_declared:
            forms.reverse()
        for name, field in self._usable().items():
            if field.keywords.get("type") != "string" or "format" in field.keywords:
                continue
            for ending, form in forms:
                if self._holds(parts, _spells(_property(field.key), form)):
                    return _slot(name, ending)
        return None

    def _date_folder(self, parts: _Parts) -> str | None:
        for layout in _FOLDER_LAYOUTS:
            name = self._date_spelled_by(parts, layout)
            # A folder of another form would leave its notes unclaimed.
            pattern = re.compile(moment_pattern(layout), re.IGNORECASE)
            if name and all(pattern.fullmatch(text) for _, text in parts):
                return _date_slot(name, layout)
        return None

    def _date_spelled_by(self, parts: _Parts, layout: str) -> str | None:
        for name, read in self._dates.items():
            if self._holds(parts, _spells(read, _formatter(layout))):
                return name
        return None

    def _date_of(self, parts: _Parts, layout: str) -> str:
        """The field for the date that `parts` spell: a property that agrees, or one of its own."""
        if name := self._date_spelled_by(parts, layout):
            return name
        moments = {note.path: parse_moment(text, layout) for note, text in parts}
        name = self._own_date()
        self._dates = {name: lambda note: moments.get(note.path), **self._dates}
        return name

    def _own_date(self) -> str:
        return self._own("date", {"format": "date", "default": "today"})

    def _own(self, wish: str, keywords: JsonObject) -> str:
        """The name of a field that only the path holds. It is added when it is first needed."""
        if wish not in self._added:
            keywords = {"type": "string", **keywords, "stored": False}
            draft = FieldDraft(wish, keywords, remark="read from the path")
            self._added[wish] = self._add(wish, draft)
        return self._added[wish]

    def _usable(self) -> dict[str, FieldDraft]:
        return {name: field for name, field in self._fields.items() if self._can_name(field)}

    def _can_name(self, field: FieldDraft) -> bool:
        """A path makes its fields required, so it can only use those that every note has."""
        changes = field.keywords.get("stamp") == "updated"
        if changes or not field.is_stored or field.key == self._kind.key:
            return False
        if field.required:
            return True
        return not any(is_blank(note.properties.get(field.key)) for note in self._kind.notes)

    def _holds(self, parts: _Parts, test: _Test) -> bool:
        fewest = 1 if self._is_declared else _FEWEST_FOR_PATTERN
        if len(parts) < fewest:
            return False
        stride = 1 + len(parts) // _SAMPLE
        sample = parts[::stride]
        passed = sum(test(note, text) for note, text in sample)
        return passed >= len(sample) * _USUAL_SHARE


def _has_hyphens(parts: _Parts) -> bool:
    return any("-" in text for _, text in parts)


def _property(key: str) -> _Reader:
    return lambda note: note.properties.get(key)


def _spells(read: _Reader, form: Callable[[str], str]) -> _Test:
    def test(note: Note, text: str) -> bool:
        value = read(note)
        if isinstance(value, datetime):
            value = value.isoformat()
        return isinstance(value, str) and form(value) == text

    return test


def _formatter(layout: str) -> Callable[[str], str]:
    def formatted(text: str) -> str:
        try:
            return format_moment(datetime.fromisoformat(text), layout)
        except ValueError:
            return ""

    return formatted


def _is_date_in(layout: str) -> _Test:
    return lambda _, text: parse_moment(text, layout) is not None


def _starts_with_date(gap: str) -> _Test:
    return lambda _, text: bool(_DATED.fullmatch(text)) and text.startswith(gap, len(_DAY))


def _slot(name: str, ending: str = "") -> str:
    return "{" + name + ending + "}"


def _date_slot(name: str, layout: str) -> str:
    return _slot(name) if layout == _DAY else _slot(name, f":{layout}")
