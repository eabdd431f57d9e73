"""Putting the evidence together: a draft of a spec for each kind of note."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count

from notewright.errors import NotFoundError, suggestion
from notewright.markdown import Note, fold
from notewright.model import (
    Json,
    JsonObject,
    Slot,
    as_list,
    flag_of,
    folder_of,
    loosely,
    name_of,
    parse_moment,
    stem_of,
)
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
from notewright_generator.infer.schema_files import SchemaFile, inherited_fields
from notewright_generator.infer.survey import DATE_PLACEHOLDER, Survey, Template
from notewright_generator.infer.words import plural, singular_name
from notewright_generator.spec.naming import argument_name, class_name
from notewright_generator.spec.path_dates import name_fault_of, reading_fault

_MOST_FIELDS = 80
# A property that a smaller share of a kind's notes has gets no field.
_RARE_SHARE = 0.01
_LONGEST_PARENT_NAME = 15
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
        taken = set(map(_folded_flag, self.fields))
        is_reserved = argument_name(wish) == f"{wish}_"
        stem = wish if is_reserved else argument_name(wish)
        name = stem
        number = 1
        while _folded_flag(name) in taken:
            number += 1
            name = f"{stem.rstrip('_')}_{number}"
        self.fields[name] = draft
        return name


class Drafter:
    """`by` is a property, `folder`, or None to find out."""

    def __init__(self, survey: Survey, schemas: Mapping[str, SchemaFile], by: str | None) -> None:
        self._survey = survey
        self._schemas = schemas
        self._by = by
        self._classes: set[str] = set()
        self._daily = survey.view.app_settings("daily-notes.json")

    def drafts(self, *, with_empty: bool) -> list[Draft]:
        """`with_empty` includes the schema files' kinds that have no note yet."""
        notes = [note for note in self._survey.notes if _can_be_named(note)]
        drafts = [draft for draft in self._imported(notes) if draft.kind.notes or with_empty]
        if self._schemas:  # such a vault keeps its own machinery under a leading underscore
            notes = [note for note in notes if not note.path.startswith("_")]
        notes = _less(notes, drafts)
        key = self._kind_property(notes)
        of_no_kind = [note for note in notes if not (key and note.properties.get(key))]
        if daily := self._daily_notes(of_no_kind):
            drafts.append(daily)
        for kind in kinds.find_kinds(_less(notes, drafts), key):
            drafts.append(self._inferred(kind))
        return drafts

    def _kind_property(self, notes: Sequence[Note]) -> str | None:
        if not self._by:
            return kinds.kind_property(notes)
        if self._by == kinds.BY_FOLDER:
            return None
        known = kinds.keys_of(notes)
        if self._by not in known:
            close = suggestion(self._by, known)
            raise NotFoundError(f"no note has the property {self._by!r}{close}")
        return self._by

    def _imported(self, notes: Sequence[Note]) -> Iterator[Draft]:
        tops = kinds.grouped(notes, kinds.top_folder)
        folders = {singular_name(top): top for top in sorted(tops, reverse=True) if top}
        parents = {schema.extends for schema in self._schemas.values()}
        for schema in self._schemas.values():
            name = singular_name(schema.name)
            is_base = schema.name in parents or schema.name == "default"
            if is_base and name not in folders:
                continue
            folder = folders.get(name) or plural(name or "note")
            yield self._from_schema(schema, Kind(schema.name, tops.get(folder, []), folder))

    def _from_schema(self, schema: SchemaFile, kind: Kind) -> Draft:
        draft = Draft(self._name(kind), kind, f"Imported from {schema.path}")
        seen = gather_values(kind.notes)
        for key, declared in inherited_fields(schema, self._schemas).items():
            draft.add(key, _as_stored(declared, seen.get(key, Values())))
        if kind.notes:
            draft.paths = Layout(kind, draft.fields, draft.add, is_declared=True).paths()
            return draft
        if "title" not in draft.fields:
            draft.add("title", FieldDraft("title", {"type": "string"}))
        draft.paths = [f"{kind.folder}/{{title|slug}}.md"]
        draft.origin += ". There is no such note yet, so check the path"
        return draft

    def _daily_notes(self, notes: Sequence[Note]) -> Draft | None:
        layout = str(self._daily.get("format") or "YYYY-MM-DD")
        if not (self._daily and _can_be_in_path(layout)):
            return None
        folder = self._daily_path("folder")
        dated = [note for note in notes if _is_named_by_date(note, folder, layout)]
        if not dated:
            return None
        kind = Kind("daily", dated, folder)
        draft = Draft(self._name(kind), kind, "Inferred from the Daily notes settings")
        draft.template = self._daily_template()
        self._add_fields(draft)
        draft.paths = Layout(kind, draft.fields, draft.add).daily(layout)
        draft.is_periodic = True
        return draft

    def _daily_path(self, setting: str) -> str:
        return str(self._daily.get(setting) or "").strip("/ ")

    def _daily_template(self) -> Template | None:
        wanted = fold(self._daily_path("template")).removesuffix(".md")
        for template in self._survey.templates:
            if fold(template.note.path) == f"{wanted}.md":
                return template
        return None

    def _inferred(self, kind: Kind) -> Draft:
        draft = Draft(self._name(kind), kind, _origin(kind))
        if kind.only_checks:
            key = kind.key or ""
            checked = self._field(key, gather_values(kind.notes)[key], len(kind.notes))
            draft.add(key, replace(checked, required=True))
        else:
            draft.template = _template_for(kind, self._survey.templates)
            self._add_fields(draft)
        layout = Layout(kind, draft.fields, draft.add)
        draft.paths = layout.paths()
        draft.is_periodic = layout.is_periodic
        return draft

    def _add_fields(self, draft: Draft) -> None:
        kind = draft.kind
        offered = draft.template.offered if draft.template else {}
        seen = gather_values(kind.notes)
        for key in _keys_to_declare(offered, seen, len(kind.notes)):
            if key in seen and seen[key].notes:
                found = self._field(key, seen[key], len(kind.notes))
            else:
                found = self._unused_field(key, offered.get(key))
            if key == kind.key:
                if not found.is_list:
                    continue  # `match` says it all
                _leave_to_match(found)
            admit(found, offered.get(key))
            is_filled_with_today = offered.get(key) == DATE_PLACEHOLDER
            is_date_of_writing = found.required and fold(key) in _DATES_OF_WRITING
            if found.is_date and (is_filled_with_today or is_date_of_writing):
                found.keywords["default"] = "today"
            draft.add(key, found)

    def _field(self, key: str, values: Values, total: int) -> FieldDraft:
        return field_from(key, values, total, self._survey.view.property_type(key))

    def _unused_field(self, key: str, sample: Json) -> FieldDraft:
        elsewhere = self._everywhere.get(key, Values())
        return unused_field(key, sample, elsewhere, self._survey.view.property_type(key))

    @cached_property
    def _everywhere(self) -> dict[str, Values]:
        return gather_values(self._survey.notes)

    def _name(self, kind: Kind) -> str:
        """One whose class no other draft has."""
        name = next(wish for wish in _names_for(kind) if _folded_class(wish) not in self._classes)
        self._classes.add(_folded_class(name))
        return name


def _folded_flag(name: str) -> str:
    return fold(flag_of(argument_name(name)))


def _folded_class(name: str) -> str:
    return fold(class_name(name))


def _names_for(kind: Kind) -> Iterator[str]:
    """The best first, and without end."""
    stem = singular_name(kind.label) or "kind"
    if stem == "pack":  # pack.yaml is taken
        stem = "pack_note"
    yield stem
    parent = singular_name(name_of(folder_of(kind.folder)))[:_LONGEST_PARENT_NAME]
    if parent:
        yield f"{parent}_{stem}"
    for number in count(2):
        yield f"{stem}_{number}"


def _origin(kind: Kind) -> str:
    if kind.only_checks:
        return f"Lets `lint` find a note whose {kind.key} is missing or misspelt"
    notes = "1 note" if len(kind.notes) == 1 else f"{len(kind.notes):,} notes"
    if kind.key:
        return f"Inferred from {notes} with {kind.key}: {kind.value}"
    return f"Inferred from {notes} in {kind.folder or 'the root'}"


def _can_be_named(note: Note) -> bool:
    return kinds.can_be_named(folder_of(note.path))


def _can_be_in_path(layout: str) -> bool:
    """Whether a spec's path can hold the date format `layout`, and give the date back."""
    if re.search(r"[{}%|]", layout):
        return False
    return not (name_fault_of(Slot("date", (), layout)) or reading_fault(layout))


def _is_named_by_date(note: Note, folder: str, layout: str) -> bool:
    start = f"{folder}/" if folder else ""
    if not note.path.startswith(start):
        return False
    spelled = note.path[len(start) : -len(".md")]
    return parse_moment(spelled, layout) is not None


def _less(notes: Sequence[Note], drafts: Sequence[Draft]) -> list[Note]:
    taken: set[str] = set()
    for draft in drafts:
        taken.update(note.path for note in draft.kind.notes)
    return [note for note in notes if note.path not in taken]


def _keys_to_declare(offered: JsonObject, seen: Mapping[str, Values], total: int) -> list[str]:
    """The template's properties, and then those that are common among `total` notes."""
    commonest = sorted(seen, key=lambda key: -seen[key].notes)[:_MOST_FIELDS]
    fewest = int(total * _RARE_SHARE)
    common = [key for key in seen if key in commonest and seen[key].notes >= fewest]
    return [key for key in dict.fromkeys([*offered, *common]) if key.strip()]


def _leave_to_match(listed: FieldDraft) -> None:
    """`match` puts the kind's value into this list, which may then hold any others."""
    listed.keywords.get("items", {}).pop("enum", None)
    listed.keywords.pop("always", None)
    listed.required = False


def _template_for(kind: Kind, templates: Sequence[Template]) -> Template | None:
    """One with the kind's own value and no other, or else one that is named after it."""
    keys = kinds.keys_of(kind.notes)
    name = singular_name(kind.label)

    def is_namesake(template: Template) -> bool:
        stem = re.sub(r"(?i)template|\btpl\b", " ", stem_of(template.note.path))
        return bool(name) and singular_name(stem) == name

    def fits(template: Template) -> bool:
        values = as_list(template.note.properties.get(kind.key or ""))
        if not values:
            return is_namesake(template)
        return list(map(loosely, values)) == [loosely(kind.value)]

    def rank(template: Template) -> tuple[bool, int]:
        own = template.note.properties.keys()
        return is_namesake(template), len(own & keys) - len(own - keys)

    fitting = [each for each in templates if _can_be_named(each.note) and fits(each)]
    return max(fitting, key=rank, default=None)


def _as_stored(declared: FieldDraft, values: Values) -> FieldDraft:
    """A text that the notes have come to hold as a list is a list, which also reads one text."""
    keywords = dict(declared.keywords)
    if not values.lists or keywords.get("type") != "string":
        return replace(declared, keywords=keywords)
    listed = {"type": "array", "items": keywords, "merge": "union"}
    if "description" in keywords:
        listed["description"] = keywords.pop("description")
    return replace(declared, keywords=listed)
