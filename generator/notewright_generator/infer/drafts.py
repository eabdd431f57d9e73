"""Putting the evidence together: a draft of a spec for each kind of note."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from notewright.errors import NotFoundError, suggestion
from notewright.markdown import Note, fold
from notewright.model import Slot, as_list, loosely, parse_moment
from notewright_generator.infer import kinds
from notewright_generator.infer.fields import (
    FieldDraft,
    Values,
    admit,
    field_from,
    gather_values,
    unused_field,
)
from notewright_generator.infer.kinds import Kind
from notewright_generator.infer.layout import Layout
from notewright_generator.infer.schema_files import SchemaFile, lineage
from notewright_generator.infer.survey import (
    DATE_PLACEHOLDER,
    Survey,
    Template,
    folder_of,
    stem_of,
)
from notewright_generator.infer.words import singular_name
from notewright_generator.spec.naming import argument_name, class_name
from notewright_generator.spec.path_dates import name_fault_of, reading_fault
from notewright_plugins.cli.operations import flag_of

_MOST_FIELDS, _RARE_SHARE = 80, 0.01
_DATES_OF_WRITING = ("created", "updated", "modified", "date created", "date modified")


@dataclass
class Draft:
    """A surface as its spec will have it. `origin` says what it was made from."""

    name: str
    kind: Kind
    origin: str
    paths: list[str] = field(default_factory=list)
    fields: dict[str, FieldDraft] = field(default_factory=dict)
    template: Template | None = None
    is_periodic: bool = False

    def add(self, wish: str, draft: FieldDraft) -> str:
        """Enter a field under a name that no other has in Python or as a flag."""
        taken = {fold(flag_of(argument_name(name))) for name in self.fields}
        stem = wish if argument_name(wish) == f"{wish}_" else argument_name(wish)
        name, number = stem, 1
        while fold(flag_of(argument_name(name))) in taken:
            number += 1
            name = f"{stem.rstrip('_')}_{number}"
        self.fields[name] = draft
        return name


class Drafter:
    """`by` is a property, `folder`, or None to find out."""

    def __init__(self, survey: Survey, schemas: Mapping[str, SchemaFile], by: str | None) -> None:
        self._survey, self._schemas, self._by = survey, schemas, by
        self._classes: set[str] = set()
        self._daily = survey.view.app_settings("daily-notes.json")

    def drafts(self, *, with_empty: bool) -> list[Draft]:
        """`with_empty` includes the schema files' kinds that have no note yet."""
        notes = [note for note in self._survey.notes if kinds.can_be_named(folder_of(note))]
        drafts = [each for each in self._imported(notes) if each.kind.notes or with_empty]
        if self._schemas:  # such a vault keeps its own machinery under a leading underscore
            notes = [note for note in notes if not note.path.startswith("_")]
        notes = _less(notes, drafts)
        key = None if self._by == kinds.BY_FOLDER else self._by or kinds.kind_property(notes)
        known = {each for note in notes for each in note.properties}
        if key and key not in known:
            raise NotFoundError(f"no note has the property {key!r}{suggestion(key, known)}")
        drafts += self._daily_notes([n for n in notes if not (key and n.properties.get(key))])
        return drafts + [self._inferred(k) for k in kinds.find_kinds(_less(notes, drafts), key)]

    def _imported(self, notes: Sequence[Note]) -> Iterator[Draft]:
        tops = kinds.grouped(notes, lambda note: folder_of(note).partition("/")[0])
        folders = {singular_name(top): top for top in sorted(tops, reverse=True) if top}
        parents = {each.extends for each in self._schemas.values()}
        for schema in self._schemas.values():
            name = singular_name(schema.name)
            if name not in folders and (schema.name in parents or schema.name == "default"):
                continue
            folder = folders.get(name) or _plural(name or "note")
            kind = Kind(schema.name, tops.get(folder, []), folder)
            draft = Draft(self._name(kind), kind, f"Imported from {schema.path}")
            declared = {k: v for s in lineage(schema, self._schemas) for k, v in s.fields.items()}
            seen = gather_values(kind.notes)
            for key, each in declared.items():
                draft.add(key, _as_stored(each, seen.get(key, Values())))
            if kind.notes:
                draft.paths = Layout(kind, draft.fields, draft.add, is_declared=True).paths()
            else:
                if "title" not in draft.fields:
                    draft.add("title", FieldDraft("title", {"type": "string"}))
                draft.paths = [f"{folder}/{{title|slug}}.md"]
                draft.origin += ". There is no such note yet, so check the path"
            yield draft

    def _daily_notes(self, notes: Sequence[Note]) -> list[Draft]:
        folder = str(self._daily.get("folder") or "").strip("/ ")
        layout = str(self._daily.get("format") or "YYYY-MM-DD")
        if not self._daily or re.search(r"[{}%|]", layout):
            return []
        if name_fault_of(Slot("date", (), layout)) or reading_fault(layout):
            return []
        start = f"{folder}/" * bool(folder)
        dated = [
            note
            for note in notes
            if note.path.startswith(start) and parse_moment(note.path[len(start) : -3], layout)
        ]
        if not dated:
            return []
        kind = Kind("daily", dated, folder)
        draft = Draft(self._name(kind), kind, "Inferred from the Daily notes settings")
        wanted = fold(str(self._daily.get("template") or "").strip("/ ")).removesuffix(".md")
        named = (t for t in self._survey.templates if fold(t.note.path[:-3]) == wanted)
        draft.template = next(named, None)
        self._add_fields(draft)
        draft.paths, draft.is_periodic = Layout(kind, draft.fields, draft.add).daily(layout), True
        return [draft]

    def _inferred(self, kind: Kind) -> Draft:
        where = f"with {kind.key}: {kind.value}" if kind.key else f"in {kind.folder or 'the root'}"
        count = f"{len(kind.notes):,} note{'s' * (len(kind.notes) != 1)}"
        draft = Draft(self._name(kind), kind, f"Inferred from {count} {where}")
        if kind.only_checks:
            draft.origin = f"Lets `lint` find a note whose {kind.key} is missing or misspelt"
            key = kind.key or ""
            values = gather_values(kind.notes)[key]
            draft.add(key, replace(self._field(key, values, len(kind.notes)), required=True))
        else:
            draft.template = self._template_for(kind)
            self._add_fields(draft)
        layout = Layout(kind, draft.fields, draft.add)
        draft.paths, draft.is_periodic = layout.paths(), layout.is_periodic
        return draft

    def _add_fields(self, draft: Draft) -> None:
        kind, view = draft.kind, self._survey.view
        offered = draft.template.offered if draft.template else {}
        seen = gather_values(kind.notes)
        common = sorted(seen, key=lambda key: -seen[key].notes)[:_MOST_FIELDS]
        for key in dict.fromkeys([*offered, *(key for key in seen if key in common)]):
            values = seen.get(key, Values())
            is_rare = values.notes < int(len(kind.notes) * _RARE_SHARE)
            if not key.strip() or (is_rare and key not in offered):
                continue
            if values.notes:
                each = self._field(key, values, len(kind.notes))
            else:
                elsewhere = self._everywhere.get(key, Values())
                each = unused_field(key, offered.get(key), elsewhere, view.property_type(key))
            if key == kind.key:
                if each.keywords.get("type") != "array":
                    continue  # `match` says it all
                each.keywords.get("items", {}).pop("enum", None)
                each.keywords.pop("always", None)
                each.required = False
            is_today = offered.get(key) == DATE_PLACEHOLDER
            admit(each, offered.get(key))
            if each.is_date and (is_today or (each.required and fold(key) in _DATES_OF_WRITING)):
                each.keywords["default"] = "today"
            draft.add(key, each)

    def _field(self, key: str, values: Values, total: int) -> FieldDraft:
        return field_from(key, values, total, self._survey.view.property_type(key))

    @cached_property
    def _everywhere(self) -> dict[str, Values]:
        return gather_values(self._survey.notes)

    def _template_for(self, kind: Kind) -> Template | None:
        """One with the kind's own value and no other, or else one that is named after it."""
        keys = {key for note in kind.notes for key in note.properties}
        name = singular_name(kind.label)

        def is_namesake(template: Template) -> bool:
            stem = re.sub(r"(?i)template|\btpl\b", " ", stem_of(template.note))
            return bool(name) and singular_name(stem) == name

        def values(template: Template) -> list[str]:
            return list(map(loosely, as_list(template.note.properties.get(kind.key or ""))))

        def rank(template: Template) -> tuple[bool, int]:
            own = template.note.properties.keys()
            return is_namesake(template), len(own & keys) - len(own - keys)

        fitting = [
            each
            for each in self._survey.templates
            if kinds.can_be_named(folder_of(each.note))
            and (values(each) == [loosely(kind.value)] if values(each) else is_namesake(each))
        ]
        return max(fitting, key=rank, default=None)

    def _name(self, kind: Kind) -> str:
        stem = singular_name(kind.label) or "kind"
        stem = "pack_note" if stem == "pack" else stem  # pack.yaml is taken
        parent = singular_name(kind.folder.rpartition("/")[0].rpartition("/")[2])[:15]
        wishes = [stem, *([f"{parent}_{stem}"] if parent else [])]
        wishes += (f"{stem}_{number}" for number in range(2, len(self._classes) + 3))
        name = next(wish for wish in wishes if fold(class_name(wish)) not in self._classes)
        self._classes.add(fold(class_name(name)))
        return name


def _less(notes: Sequence[Note], drafts: Sequence[Draft]) -> list[Note]:
    taken = {note.path for draft in drafts for note in draft.kind.notes}
    return [note for note in notes if note.path not in taken]


def _plural(name: str) -> str:
    return "people" if name == "person" else name if name.endswith(("s", "ch")) else f"{name}s"


def _as_stored(declared: FieldDraft, values: Values) -> FieldDraft:
    """A text that the notes have come to hold as a list is a list, which also reads one text."""
    keywords: dict[str, Any] = dict(declared.keywords)
    if values.lists and keywords.get("type") == "string":
        described = {key: keywords.pop(key) for key in ("description",) if key in keywords}
        keywords = {"type": "array", "items": keywords, "merge": "union", **described}
    return replace(declared, keywords=keywords)
