"""Ranked search, on SQLite's FTS5."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

from notewright.markdown import Note, fold, wikilink
from notewright.model import Json, as_text, is_blank, is_note, name_of, stem_of
from notewright.plugin import Indexer, ReadCall, require_intact
from notewright_plugins.indexes.canvas import is_canvas
from notewright_plugins.indexes.graph import read_leniently
from notewright_plugins.indexes.listing import excluded_by_app, is_under, list_files, unread_notes
from notewright_plugins.indexes.query import excerpt, match_expression, mentions, terms_of
from notewright_plugins.indexes.unread import warn_of_unread
from notewright_plugins.indexes.words import searchable

_CREATION = (
    "CREATE VIRTUAL TABLE words USING fts5(title, properties, body,"
    " tokenize = \"porter unicode61 remove_diacritics 2 categories 'L* N* M* Co'\")",
    "CREATE TRIGGER forget AFTER DELETE ON files BEGIN DELETE FROM words WHERE rowid = old.id; END",
)
_CHECKS = ("INSERT INTO words (words) VALUES ('integrity-check')",)
_RANKED = (
    "SELECT path, -bm25(words, 8, 2, 1) AS score, value, checksum FROM words"
    " JOIN files ON id = words.rowid WHERE words MATCH ? ORDER BY score DESC, path"
)
_LISTED = "SELECT path, 0.0, value, checksum FROM files ORDER BY path"
# In place of the labels of a note, such as one in UTF-16, of which only the name can be read.
_NO_TEXT = "no text"


@dataclass(frozen=True)
class Hit:
    """A higher `score` is a better match, within one search."""

    path: str
    excerpt: str
    score: float


class _Condition(NamedTuple):
    """A text that a note's labels must have, or must lack."""

    is_wanted: bool
    label: str


def search(
    call: ReadCall,
    query: str,
    *,
    folder: str = "",
    tag: str | Sequence[str] | None = None,
    where: Mapping[str, Json] | None = None,
    limit: int = 20,
    any_word: bool = False,
) -> list[Hit]:
    """The best notes under `folder` with all the words of `query`, or with `any_word` of them.

    An empty query lists the notes that pass the filters. A `limit` of 0 is none.
    """
    terms = terms_of(query, any_word=any_word)
    folder = call.notes.locate(folder)
    conditions = list(_conditions(tag, where or {}))
    lists_by_filters = not query.strip() and bool(conditions or folder)
    if not terms and not lists_by_filters:
        return []
    listing = list_files(call.notes, [folder])
    paths = [path for path in listing.files if is_note(path)]
    is_excluded = _exclusion(call, folder)
    prefix = f"{folder}/" if folder else ""

    def is_shown(path: str, labels: str) -> bool:
        return (
            path.startswith(prefix)
            and all((label in labels) == is_wanted for is_wanted, label in conditions)
            and not is_excluded(path)
        )

    def ask(database: sqlite3.Connection) -> tuple[dict[str, float], list[str]]:
        if terms:
            rows = database.execute(_RANKED, [match_expression(terms, any_word=any_word)])
        else:
            rows = database.execute(_LISTED)
        best = {}
        with closing(rows):
            for path, score, labels, checksum in rows:
                require_intact(path, labels, checksum)
                if is_shown(path, labels):
                    best[path] = score
                    if len(best) == limit:
                        break
        without_text = database.execute("SELECT path FROM files WHERE value = ?", [_NO_TEXT])
        return best, [path for (path,) in without_text if is_under(path, folder)]

    indexer = Indexer("search", "1", _index, _CREATION, _CHECKS)
    reading = call.consult(indexer, paths, ask, [folder])
    scores, unread = reading.answer
    unread += unread_notes(listing.faults + reading.faults)
    hits = []
    for path, data in call.notes.read_many(list(scores)):
        if isinstance(data, bytes):
            note, _ = read_leniently(path, data)
            hits.append(Hit(path, _passage(note, terms), scores[path]))
        else:
            unread.append(path)
    warn_of_unread(call, (path for path in unread if not is_canvas(path) and not is_excluded(path)))
    return hits


def _exclusion(call: ReadCall, folder: str) -> Callable[[str], bool]:
    """What Obsidian leaves out of a search. A caller who names an excluded folder wants it."""
    is_excluded = excluded_by_app(call.notes)
    if folder and is_excluded(f"{folder}/"):
        return lambda path: False
    return is_excluded


def _passage(note: Note, terms: Sequence[str]) -> str:
    """From the body, unless it is empty or only the properties hold the words."""
    body, properties = note.body, note.frontmatter_text
    in_properties = not body.strip() or (mentions(properties, terms) and not mentions(body, terms))
    return excerpt(properties if in_properties else body, terms)


def _index(database: sqlite3.Connection, row: int, path: str, data: bytes) -> str:
    """Stores the note's words, and returns its labels: a line for each tag and property value."""
    note, fault = read_leniently(path, data)
    values = []
    for key, value in note.properties_or_empty.items():
        for item in _items(value):
            values.append((key, item))
    title = " ".join([stem_of(path), *note.markdown.aliases])
    properties = "\n".join(as_text(item) for _, item in values) or note.frontmatter_text
    database.execute(
        "INSERT INTO words (rowid, title, properties, body) VALUES (?, ?, ?, ?)",
        (row, searchable(title), searchable(properties), searchable(note.body)),
    )
    if fault and not note.text:
        return _NO_TEXT
    labels = [_tag_label(name) for name in dict.fromkeys(note.markdown.tags)]
    labels += [_property_label(key, item) for key, item in values]
    return "".join(labels)


def _conditions(tag: str | Sequence[str] | None, where: Mapping[str, Json]) -> Iterator[_Condition]:
    tags = [tag] if isinstance(tag, str) else tag
    for name in tags or ():
        if name.strip("#/ "):
            yield _Condition(True, _tag_label(name))
    for key, value in where.items():
        if is_blank(value):
            yield _Condition(False, _key_label(key))
        for item in _items(value):
            yield _Condition(True, _property_label(key, item))


def _items(value: Json) -> list[Json]:
    items = value if isinstance(value, list) else [value]
    return [item for item in items if not is_blank(item)]


def _tag_label(name: str) -> str:
    """It ends in `/`, so that a parent's label is the start of each child's."""
    tag = fold(name.strip("#/ "))
    escaped = json.dumps(tag)[1:-1]
    return f"\n#{escaped}/"


def _key_label(key: str) -> str:
    return f"\n{json.dumps(fold(key))}="


def _property_label(key: str, value: Json) -> str:
    """A link counts as its note's name, and case is ignored."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = as_text(value).strip()
    link = wikilink(text) if text.startswith("[[") else None
    if link:
        text = name_of(link.target).removesuffix(".md")
    return _key_label(key) + json.dumps(fold(text.removeprefix("#")))
