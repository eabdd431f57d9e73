"""Ranked search, on SQLite's FTS5."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass

from notewright.markdown import Note
from notewright.model import as_list, as_text, is_blank, is_note, stem_of
from notewright.plugin import Indexer, ReadCall, require_intact_row
from notewright_plugins.indexes.canvas import is_canvas
from notewright_plugins.indexes.copies import conflict_copies, warn_of_copies
from notewright_plugins.indexes.fts import prepare_to_fill
from notewright_plugins.indexes.listing import excluded_by_app, is_under, list_files, unread_notes
from notewright_plugins.indexes.query import excerpt, match_expression, mentions, terms_of
from notewright_plugins.indexes.sources import read_leniently
from notewright_plugins.indexes.unread import warn_of_unread
from notewright_plugins.indexes.words import searchable

_CREATION = (
    "CREATE VIRTUAL TABLE words USING fts5(title, properties, body,"
    " tokenize = \"porter unicode61 remove_diacritics 2 categories 'L* N* M* Co'\")",
    "CREATE TRIGGER forget AFTER DELETE ON files BEGIN DELETE FROM words WHERE rowid = old.id; END",
)
_CHECKS = ("INSERT INTO words (words) VALUES ('integrity-check')",)
_INSERTION = "INSERT INTO words (rowid, title, properties, body) VALUES (?, ?, ?, ?)"
_RANKED = (
    "SELECT path, -bm25(words, 8, 2, 1) AS score, value, checksum FROM words"
    " JOIN files ON id = words.rowid WHERE words MATCH ? ORDER BY score DESC, path"
)
_LISTED = "SELECT path, 0.0, value, checksum FROM files ORDER BY path"
# The value of a note, such as one in UTF-16, of which only the name can be read.
_NO_TEXT = "no text"
_Columns = tuple[str, str, str]


@dataclass(frozen=True)
class Hit:
    """A higher `score` is a better match, within one search."""

    path: str
    excerpt: str
    score: float


def search(
    call: ReadCall,
    query: str,
    *,
    folder: str = "",
    among: Collection[str] | None = None,
    limit: int = 20,
) -> list[Hit]:
    """The best notes under `folder` with all the words of `query`.

    Only those `among` some paths count, and an empty query lists them. A `limit` of 0 is none.
    """
    terms = terms_of(query)
    folder = call.notes.locate(folder)
    lists_by_filters = not query.strip() and (among is not None or bool(folder))
    if not terms and not lists_by_filters:
        return []
    listing = list_files(call.notes, [folder])
    paths = [path for path in listing.files if is_note(path)]
    is_excluded = exclusion(call, folder)
    prefix = f"{folder}/" if folder else ""
    copies = conflict_copies(call, paths)
    matching_copies = set()

    def is_shown(path: str) -> bool:
        passes = among is None or path in among
        return passes and path.startswith(prefix) and not is_excluded(path)

    def ask(database: sqlite3.Connection) -> tuple[dict[str, float], list[str]]:
        if terms:
            rows = database.execute(_RANKED, [match_expression(terms)])
        else:
            rows = database.execute(_LISTED)
        best = {}
        with closing(rows):
            for path, score, value, checksum in rows:
                require_intact_row(path, value, checksum)
                if is_shown(path) and path in copies:
                    matching_copies.add(path)
                elif is_shown(path):
                    best[path] = score
                    if len(best) == limit:
                        break
        without_text = database.execute("SELECT path FROM files WHERE value = ?", [_NO_TEXT])
        return best, [path for (path,) in without_text if is_under(path, folder)]

    indexer = Indexer("search", "2", _extract, _store, _CREATION, _CHECKS, parallel=True)
    reading = call.consult(indexer, paths, ask, [folder])
    scores, unread = reading.answer
    warn_of_copies(call, matching_copies)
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


def exclusion(call: ReadCall, folder: str) -> Callable[[str], bool]:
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


def _extract(path: str, data: bytes) -> tuple[str, _Columns]:
    note, fault = read_leniently(path, data)
    values = [item for value in note.properties_or_empty.values() for item in as_list(value)]
    title = " ".join([stem_of(path), *note.markdown.aliases])
    properties = "\n".join(as_text(item) for item in values if not is_blank(item))
    properties = properties or note.frontmatter_text
    columns = searchable(title), searchable(properties), searchable(note.body)
    return _NO_TEXT if fault and not note.text else "", columns


def _store(database: sqlite3.Connection, notes: Iterable[tuple[int, _Columns]]) -> None:
    prepare_to_fill(database, "words")
    for row, columns in notes:
        database.execute(_INSERTION, (row, *columns))
